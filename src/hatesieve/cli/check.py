"""hatesieve check"""

import json
import os
import sys
from collections.abc import Iterator
from typing import Annotated

import typer

from hatesieve.cli.options import JsonOption, ModelOptions, with_option_groups
from hatesieve.cli.terminal import ExitStatus, complain, inert, one_line
from hatesieve.detector import MAX_TEXT_BYTES, Detector, check_size
from hatesieve.errors import InputError, TextTooLongError
from hatesieve.result import Result


def _arriving_lines() -> Iterator[list[str]]:
    """The lines of standard input in batches, as they come: a live feed is answered at once."""
    rest = b""
    try:
        while block := os.read(sys.stdin.fileno(), 1 << 16):
            *lines, rest = (rest + block).split(b"\n")
            # A line over the limit is refused whole, so no more of it than that need be held.
            rest = rest if len(rest) <= MAX_TEXT_BYTES + 1 else b"." * (MAX_TEXT_BYTES + 2)
            yield [_decoded(line) for line in lines]
        yield [_decoded(rest)] if rest else []
    except UnicodeDecodeError as error:
        raise InputError(
            "Standard input is not UTF-8. `hatesieve scan -` reads other encodings."
        ) from error


def _decoded(line: bytes) -> str:
    line = line.removesuffix(b"\r")
    return line.decode("utf-8-sig" if len(line) <= MAX_TEXT_BYTES else "latin-1")


def _described(text: str, result: Result, detector: Detector) -> str:
    scores = "  ".join(f"{label} {result.scores[label]:.2f}" for label in detector.manifest.labels)
    targets = f"[{', '.join(result.targets)}]  " if result.targets else ""
    worst = max(result.spans, key=lambda span: span.score, default=None)
    shown = text[worst.start : worst.end] if worst else text[:400]
    return inert(f"{result.label:<9}  {scores}  {targets}") + one_line(shown, 100)


def _refusal(text: str) -> str | None:
    try:
        check_size(text)
    except TextTooLongError as error:
        return str(error)
    return None


@with_option_groups
def check(
    scoring: ModelOptions,
    texts: Annotated[list[str] | None, typer.Argument(metavar="TEXT", show_default=False)] = None,
    as_json: JsonOption = False,
) -> None:
    """Score texts given as arguments, or as lines of standard input."""
    detector = scoring.detector()
    refused = False
    for batch in [texts] if texts and texts != ["-"] else _arriving_lines():
        refusals = list(map(_refusal, batch))
        results = detector.check_many(
            text for text, refusal in zip(batch, refusals, strict=True) if not refusal
        )
        for text, refusal in zip(batch, refusals, strict=True):
            if refusal:
                refused = True
                complain(refusal)
                print(json.dumps({"label": "error", "error": refusal}) if as_json else "error")
            else:
                result = next(results)
                print(
                    json.dumps(result.to_dict()) if as_json else _described(text, result, detector)
                )
        sys.stdout.flush()
    if refused:
        raise typer.Exit(ExitStatus.INCOMPLETE)
