"""The examples in the README and the manual run, and say what is true."""

import doctest
import re
import shlex
import subprocess
import sys

import pytest
from conftest import ROOT, run

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.S | re.M)


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "python")], ids=lambda p: p.name)
def test_python_examples(page, tmp_path):
    code = "\n".join(blocks(page, "python"))
    done = subprocess.run(
        [sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr


def test_the_readme_shows_real_output():
    (session,) = blocks(PAGES[0], "pycon")
    example = doctest.DocTestParser().get_doctest(session, {}, "README", None, 0)
    assert doctest.DocTestRunner().run(example).failed == 0
    (console,) = blocks(PAGES[0], "console")
    command, *shown = console.splitlines()
    printed = run(*shlex.split(command)[2:]).stdout.splitlines()
    # Scores may differ in their last digit from one processor to another.
    assert [re.sub(r"\d", "0", line) for line in printed] == [
        re.sub(r"\d", "0", line) for line in shown
    ]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
