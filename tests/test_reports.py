import re

import pytest
from conftest import HATE, KIND, SPANISH, run, write_csv

pytest.importorskip("matplotlib")

MARKUP = "<script>alert(1)</script>"
ARABIC = "@someone يا غبي يا حمار"


@pytest.fixture
def table(tmp_path):
    rows = [
        [f"{HATE} {MARKUP}", "no"],
        [ARABIC, "yes"],
        [ARABIC, "no"],
        [KIND, MARKUP],
        [SPANISH, "no"],
        [HATE, "yes"],
    ]
    return write_csv(tmp_path / "in.csv", [["text", "verdict"], *rows])


def report_of(*arguments, folder):
    done = run(*arguments, "--report", folder / "report.html")
    assert done.returncode == 0, done.stderr
    page = (folder / "report.html").read_text("utf-8")
    assert "<svg" in page
    assert "<script" not in page
    assert not re.search(r'(?:src|href)="(?!#)|url\((?!#)', page)
    return page, done.stdout


@pytest.mark.parametrize(
    ("arguments", "shown"),
    [
        (
            ["evaluate", "--label", "verdict", "--positive", "yes", "--compare", "fast"],
            "Is the difference real?",
        ),
        (["profile", "--label", "verdict"], "Texts with conflicting labels"),
        (["scan", "--mode", "fast"], "Unknown language"),
    ],
)
def test_pages_are_offline_escaped_and_veil_texts(table, arguments, shown):
    page, printed = report_of(*arguments, table, folder=table.parent)
    assert shown in page
    assert "&lt;script&gt;" in page
    assert re.search(rf'<td class="veiled">.*<span dir="rtl">{ARABIC}</span>', page)
    assert arguments[0] == "scan" or shown in printed


def test_the_audit_page(corpora_folder, tmp_path):
    page, printed = report_of("audit", "--mode", "fast", "--sample", 4, folder=tmp_path)
    for title in (
        "Arabic HateCheck, by group",
        "False alarms by identity word",
        "Disguised English",
    ):
        assert title in page
        assert title in printed


def test_a_report_overwrites_nothing_unasked(table):
    done = run("profile", table, "--label", "verdict", "--report", table, "--force")
    assert (done.returncode, "never overwritten" in done.stderr) == (2, True)
