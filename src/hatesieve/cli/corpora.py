"""hatesieve corpora"""

import json
from typing import Annotated

import typer

from hatesieve.cli.options import JsonOption
from hatesieve.cli.terminal import ExitStatus, complain, print_table, tell
from hatesieve.errors import HatesieveError

app = typer.Typer(
    no_args_is_help=True, help="The public corpora. HATESIEVE_DATA names their folder."
)


@app.command("list")
def list_corpora(as_json: JsonOption = False) -> None:
    """Show each corpus, its licence, what it may be used for, and whether it is here."""
    from hatesieve.corpora import corpora, data_folder

    fields = ("name", "language", "rows", "use", "source", "licence")
    records = [
        {field: getattr(c, field) for field in fields} | {"present": c.is_present()}
        for c in corpora().values()
    ]
    if as_json:
        print(json.dumps(records))
        return
    rows = (
        [*(str(record[field]) for field in fields), "yes" if record["present"] else "no"]
        for record in records
    )
    print_table([*fields, "present"], rows, title=f"Corpora in {data_folder()}")


@app.command("fetch")
def fetch_corpora(
    names: Annotated[
        list[str] | None, typer.Argument(help="By default, all (120 MB).", show_default=False)
    ] = None,
) -> None:
    """Download and verify corpora. They hold hateful text, and each has its own terms."""
    from hatesieve.corpora import corpora, corpus
    from hatesieve.corpora.fetch import fetch

    failed = False
    for chosen in [corpus(name) for name in names or corpora()]:
        try:
            count = fetch(chosen)
            tell(
                f"{chosen.name}: {f'fetched {count} file(s)' if count else 'already here'}. "
                f"Licence: {chosen.licence}."
            )
        except HatesieveError as error:
            complain(error)
            failed = True
    if failed:
        raise typer.Exit(ExitStatus.FAILED)
