"""The command line. Each command is a thin file, and imports what it needs when it runs."""

import io
import os
import sys
from typing import Annotated

import typer

from hatesieve import __version__
from hatesieve.cli import (
    audit,
    build_model,
    check,
    corpora,
    evaluate,
    profile,
    reproduce,
    scan,
    serve,
    train,
)
from hatesieve.cli.terminal import ExitStatus, complain
from hatesieve.errors import HatesieveError

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command()(check.check)
app.command(cls=scan.ScanCommand)(scan.scan)
app.command()(serve.serve)
app.command()(train.train)
app.command()(evaluate.evaluate)
app.command()(audit.audit)
app.command()(profile.profile)
app.command()(reproduce.reproduce)
app.add_typer(corpora.app, name="corpora")
app.command()(build_model.build_model)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"hatesieve {__version__}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Find hate speech in English and Arabic text, on your own machine."""


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # A pipe gets UTF-8 whatever the locale; a console keeps its own, and never fails on it.
            stream.reconfigure(
                encoding=None if stream.isatty() else "utf-8", errors="backslashreplace"
            )
    try:
        app(prog_name="hatesieve")
    except BrokenPipeError:  # As under `| head`.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(ExitStatus.FAILED)
    except (HatesieveError, OSError) as error:
        complain(error)
        sys.exit(ExitStatus.FAILED)
