"""hatesieve serve"""

import threading
import webbrowser
from pathlib import Path
from typing import Annotated

from typer import Option

from hatesieve.cli.options import ModelOptions, listed, with_option_groups
from hatesieve.cli.terminal import tell
from hatesieve.errors import InputError


@with_option_groups
def serve(
    scoring: ModelOptions,
    host: Annotated[str, Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, Option(help="0 picks a free one.")] = 8000,
    open_page: Annotated[bool, Option("--open", help="Open the page in a browser.")] = False,
    api_key: Annotated[
        str | None, Option(envvar="HATESIEVE_API_KEY", help="Require this key.")
    ] = None,
    no_key: Annotated[
        bool, Option("--no-key", help="Let anyone who can reach the address use it.")
    ] = False,
    allow_host: Annotated[
        list[str] | None, Option(metavar="NAME", help="A proxy's name for this server.")
    ] = None,
    feedback: Annotated[
        Path | None, Option(metavar="FILE", help="Keep corrections in this .jsonl or .csv.")
    ] = None,
) -> None:
    """Serve our API, Perspective's, and a page for reviewing texts and files."""
    from hatesieve.server.app import create_app, listen, run
    from hatesieve.server.feedback import Feedback
    from hatesieve.server.guard import Access, is_loopback

    local = is_loopback(host)
    if not (local or api_key or no_key):
        raise InputError(
            f"Others can reach {host}. Set HATESIEVE_API_KEY, or pass --no-key to let anyone in."
        )
    names = [name.lower() for name in listed(allow_host)]
    access = Access(api_key or None, names if local or names else None)
    corrections, detector = Feedback(feedback) if feedback else None, scoring.detector()
    listener = listen(host, port)
    shown = "localhost" if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
    address = f"http://{shown}:{listener.getsockname()[1]}"

    def ready() -> None:
        tell(f"Listening on {address}")
        if open_page:  # A browser that runs in the terminal would block.
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()

    run(create_app(detector, access, corrections, ready), listener)
