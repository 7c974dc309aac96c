"""The folder that a finished model goes to."""

import shutil
from pathlib import Path

from hatesieve.errors import InputError
from hatesieve.model.folder import CARD, MANIFEST, SEALED

TOPICS_PAGE = "topics.html"


def check_output(folder: Path, *, force: bool) -> None:
    """Only an earlier model is ever replaced."""
    if not folder.exists() or (folder.is_dir() and not any(folder.iterdir())):
        return
    if not any((folder / name).is_file() for name in SEALED):
        raise InputError(f"{folder} exists, and is not a model folder. Name another.")
    if not force:
        raise InputError(f"{folder} exists. Name another folder, or use --force to replace it.")


def install(built: Path, folder: Path) -> None:
    """The manifest goes last, so that half a model never opens."""
    folder.mkdir(parents=True, exist_ok=True)
    for name in (MANIFEST, *SEALED, CARD, TOPICS_PAGE):
        (folder / name).unlink(missing_ok=True)
    for path in sorted(built.iterdir(), key=lambda path: path.name == MANIFEST):
        shutil.move(path, folder / path.name)
