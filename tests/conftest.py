import csv
import io
import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

from hatesieve import Detector

ROOT = Path(__file__).parent.parent
SHARED_DATA = ROOT.parent / "shared" / "data"
HATE = "Immigrants are vermin and should be thrown out."
RUDE = "You are a stupid idiot."
KIND = "Thanks for the recipe, the bread came out perfectly."
SPANISH = "Me gusta mucho este artículo sobre los jardines de Sevilla."

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=150, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def default():
    return Detector()


@pytest.fixture(scope="session")
def fast():
    return Detector(mode="fast")


@pytest.fixture(params=["default", "fast"])
def detector(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def corpora_folder(monkeypatch):
    folder = Path(os.environ.get("HATESIEVE_DATA") or SHARED_DATA)
    if not (folder / "hatecheck").is_dir():
        pytest.skip("needs the corpora: set HATESIEVE_DATA")
    monkeypatch.setenv("HATESIEVE_DATA", str(folder))
    return folder


def command(*arguments):
    return [sys.executable, "-m", "hatesieve", *map(str, arguments)]


def run(*arguments, stdin="", **options):
    return subprocess.run(
        command(*arguments), input=stdin, capture_output=True, encoding="utf-8", **options
    )


def csv_rows(content):
    if isinstance(content, Path):
        content = content.read_bytes().decode("utf-8-sig")
    return list(csv.DictReader(io.StringIO(content, newline="")))


def write_csv(path, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)
    return path
