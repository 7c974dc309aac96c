import datetime
import errno
import gzip
import io
import json
import os
import subprocess
import time

import pytest
from conftest import HATE, KIND, RUDE, SPANISH, command, csv_rows, run, write_csv
from python_calamine import CalamineWorkbook

from hatesieve import Detector, HatesieveError, InputError
from hatesieve.scanning import ScanOptions, scan_file
from hatesieve.scanning.journal import Journal

OURS = "label hate offensive insult threat profanity severe targets share sentence language error"
ROWS = [["007", KIND], ["NA", f"{KIND} {HATE}"], ["1234567890123456789", RUDE], ["-5", SPANISH]]


@pytest.fixture
def table(tmp_path):
    return write_csv(tmp_path / "in.csv", [["id", "text"], *ROWS])


@pytest.fixture
def long_table(tmp_path):
    texts = [KIND, HATE, RUDE]
    rows = ([n, f"{texts[n % 3]} Number {n}."] for n in range(12_000))
    return write_csv(tmp_path / "long.csv", [["id", "text"], *rows])


def scanned(path, detector, **options):
    output = io.BytesIO()
    scan_file(path, output, detector, ScanOptions(**options))
    content = output.getvalue().decode()
    return (
        list(map(json.loads, content.split("\n")[:-1])) if content[:1] == "{" else csv_rows(content)
    )


def test_every_row_and_column_stays_and_ours_follow(table):
    done = run("scan", table)
    rows = csv_rows(done.stdout)
    assert list(rows[0]) == ["id", "text", *OURS.split()]
    assert [[row["id"], row["text"]] for row in rows] == ROWS
    assert [row["label"] for row in rows] == ["clean", "hate", "offensive", "unknown"]
    assert (rows[1]["sentence"], rows[1]["targets"]) == (HATE, "ethnicity")
    assert "4 rows" in done.stderr
    assert "1 hate, 1 offensive, 1 clean, 1 unknown" in done.stderr
    assert done.returncode == 0


def test_a_clash_prefixes_all_of_our_columns(tmp_path, fast):
    path = write_csv(tmp_path / "in.csv", [["text", "Label"], [KIND, "mine"]])
    (row,) = scanned(path, fast)
    assert list(row) == ["text", "Label", *(f"hs_{name}" for name in OURS.split())]


def test_standard_input_and_a_console_that_is_not_utf8():
    environment = os.environ | {"PYTHONIOENCODING": "cp1252", "LC_ALL": "C"}
    done = run("scan", "-", "--mode", "fast", stdin=f"{KIND}\nصباح الخير\n", env=environment)
    assert [row["text"] for row in csv_rows(done.stdout)] == [KIND, "صباح الخير"]
    assert (
        "صباح الخير" in run("check", "--mode", "fast", stdin="صباح الخير", env=environment).stdout
    )


def test_json_lines_come_out_as_they_went_in(tmp_path, fast):
    line = '{"n": 1.10, "big": 12345678901234567890123, "post": {"body": "hi \\ud83d"}'
    (tmp_path / "in.jsonl").write_text(f"{line}}}\n{{}}\nbroken\n")
    summary = scan_file(tmp_path / "in.jsonl", tmp_path / "out.jsonl", fast)
    lines = (tmp_path / "out.jsonl").read_text().splitlines()
    assert lines[0].startswith(line)
    _, empty, broken = map(json.loads, lines)
    assert (empty["label"], empty["hate"], empty["error"]) == (
        "error",
        None,
        "The field post.body is missing.",
    )
    assert (broken["unparsed_line"], summary.labels["error"]) == ("broken", 2)


def test_formulas_are_defused_in_csv_unless_exact(tmp_path, fast):
    path = write_csv(tmp_path / "in.csv", [["=n", "text"], ["-5", f"=1+1 {RUDE}"], ["+1.5", "@me"]])
    first, second = scanned(path, fast)
    assert (first["'=n"], second["'=n"], second["text"]) == ("-5", "+1.5", "'@me")
    assert first["text"] == first["sentence"] == f"'=1+1 {RUDE}"
    assert scanned(path, fast, exact=True)[1]["text"] == "@me"


def test_csv_files_start_with_the_mark_that_excel_needs(table, tmp_path, fast):
    scan_file(table, tmp_path / "out.csv.gz", fast)
    assert gzip.decompress((tmp_path / "out.csv.gz").read_bytes()).startswith(b"\xef\xbb\xbfid,")


def test_xlsx_stores_text_as_text(tmp_path, fast):
    rows = [["007", "=1+1"], ["1234567890123456789", "<r>a & b</r>"]]
    scan_file(write_csv(tmp_path / "in.csv", [["id", "text"], *rows]), tmp_path / "out.xlsx", fast)
    _, *cells = (
        CalamineWorkbook.from_path(tmp_path / "out.xlsx")
        .get_sheet_by_index(0, load_merged_cells=False)
        .to_python()
    )
    assert [row[:2] for row in cells] == rows
    assert cells[0][3] == fast.check("=1+1").scores["hate"]


def test_xlsx_refuses_a_cell_that_it_would_cut(tmp_path, fast):
    path = write_csv(tmp_path / "in.csv", [["text"], ["word " * 7000]])
    with pytest.raises(InputError, match="32,767"):
        scan_file(path, tmp_path / "out.xlsx", fast)
    assert not (tmp_path / "out.xlsx").exists()


def test_parquet_keeps_its_types_when_sorted_and_filtered(tmp_path, fast):
    pa = pytest.importorskip("pyarrow")
    from pyarrow import parquet

    when = pa.array([1, 2, 3], pa.timestamp("ns"))
    source = pa.table({"id": [2**62, None, 3], "when": when, "text": [KIND, None, HATE]})
    parquet.write_table(
        source.append_column("day", pa.array([datetime.date.today()] * 3)), tmp_path / "in.parquet"
    )
    options = ScanOptions(sort=True, keep=["id", "when", "text"], drop=["offensive"])
    scan_file(tmp_path / "in.parquet", tmp_path / "out.parquet", fast, options)
    written = parquet.read_table(tmp_path / "out.parquet")
    assert written.select(source.column_names) == source.take([2, 0, 1])
    assert written["row"].to_pylist() == [3, 1, 2]


def test_sort_only_drop_and_keep(table, default):
    ordered = scanned(table, default, sort=True)
    assert [(row["row"], row["label"]) for row in ordered] == [
        ("2", "hate"),
        ("3", "offensive"),
        ("4", "unknown"),
        ("1", "clean"),
    ]
    assert [row["id"] for row in scanned(table, default, only=["hate", "unknown"])] == ["NA", "-5"]
    assert len(scanned(table, default, drop=["hate"])) == 3
    assert len(scanned(table, default, drop=["hate"], min_share=0.6)) == 4
    assert list(scanned(table, default, keep=["ID"], format="jsonl")[0])[:2] == ["id", "label"]


def test_a_row_that_cannot_be_scored_stays_and_shows_in_the_status(tmp_path):
    path = write_csv(tmp_path / "in.csv", [["id", "text"], [1, "a" * 1_100_000], [2, KIND]])
    done = run("scan", path, "--mode", "fast", "--only", "hate", "--keep", "id")
    (row,) = csv_rows(done.stdout)
    assert (row["id"], row["label"], row["hate"], done.returncode) == ("1", "error", "", 3)
    assert "1 MB" in row["error"]
    assert "1 row(s) could not be scored" in done.stderr


def test_keep_lists_its_columns(table):
    done = run("scan", "--keep", "text", "id", table, "--mode", "fast")
    assert done.stdout.startswith("text,id,label,")


def test_fail_on(table, tmp_path):
    assert run("scan", table, "--mode", "fast", "--fail-on", "hate,offensive").returncode == 1
    kind = write_csv(tmp_path / "kind.csv", [["text"], [KIND]])
    assert run("scan", kind, "--mode", "fast", "--fail-on", "hate").returncode == 0


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing.csv"], "no such file"),
        (["in.csv", "--column", "body"], "It has: 'id', 'text'"),
        (["in.csv", "--threshold", "0.8"], "hate=0.8"),
        (["in.csv", "--only", "hat"], "There are: hate"),
        (["in.csv", "--format", "xlsx"], "-o"),
        (["in.csv", "-o", "in.csv", "--force"], "never overwritten"),
    ],
)
def test_mistakes_get_one_line(table, arguments, message):
    done = run("scan", *arguments, "--mode", "fast", cwd=table.parent)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert message in done.stderr


def test_a_finished_output_needs_force(table, tmp_path, fast):
    output = tmp_path / "out.csv"
    output.write_text("mine")
    with pytest.raises(InputError, match="--force"):
        scan_file(table, output, fast)
    assert output.read_text() == "mine"
    scan_file(table, output, fast, force=True)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in.csv", "out.csv"]


def scan_until_the_disk_fills(path, output, detector, monkeypatch):
    record, calls = Journal.record, iter(range(3))

    def torn(journal, verdicts):
        if next(calls, None) is None:
            journal._file.write(b"\x40\0\0\0half")
            raise OSError(errno.ENOSPC, "No space left on device")
        record(journal, verdicts)

    with monkeypatch.context() as patch:
        patch.setattr(Journal, "record", torn)
        with pytest.raises(HatesieveError, match=r"No space left.*resumes"):
            scan_file(path, output, detector)
    assert not output.exists()


@pytest.mark.parametrize("suffix", ["csv", "jsonl.gz", "parquet", "xlsx"])
def test_a_resumed_scan_ends_with_the_same_bytes(long_table, tmp_path, fast, monkeypatch, suffix):
    whole, resumed = tmp_path / f"whole.{suffix}", tmp_path / f"resumed.{suffix}"
    scan_file(long_table, whole, fast)
    scan_until_the_disk_fills(long_table, resumed, fast, monkeypatch)
    assert 4000 < scan_file(long_table, resumed, fast).resumed < 12_000
    assert resumed.read_bytes() == whole.read_bytes()


def test_a_changed_input_or_setting_starts_afresh(long_table, tmp_path, fast, monkeypatch):
    scan_until_the_disk_fills(long_table, tmp_path / "a.csv", fast, monkeypatch)
    stricter = Detector(mode="fast", thresholds={"hate": 0.99})
    assert scan_file(long_table, tmp_path / "a.csv", stricter).resumed == 0
    scan_until_the_disk_fills(long_table, tmp_path / "b.csv", fast, monkeypatch)
    long_table.write_bytes(long_table.read_bytes().replace(b"bread", b"toast"))
    assert scan_file(long_table, tmp_path / "b.csv", fast).resumed == 0


def test_a_killed_scan_on_several_processes_resumes(tmp_path, fast):
    rows = ([n, f"{HATE if n % 50 == 0 else KIND} {n}"] for n in range(150_000))
    path, output = write_csv(tmp_path / "in.csv", [["id", "text"], *rows]), tmp_path / "out.csv"
    arguments = ["scan", path, "-o", output, "--mode", "fast", "--threads", 2]
    journal = tmp_path / ".out.csv.journal"
    with subprocess.Popen(command(*arguments)) as process:
        while process.poll() is None and not (journal.exists() and journal.stat().st_size > 5000):
            time.sleep(0.005)
        process.kill()
    assert not output.exists()
    assert "from an earlier run" in run(*arguments).stderr
    scan_file(path, tmp_path / "whole.csv", fast)
    assert output.read_bytes() == (tmp_path / "whole.csv").read_bytes()


def test_many_inputs_give_one_output_each_and_finished_ones_are_skipped(tmp_path):
    (tmp_path / "in" / "deep").mkdir(parents=True)
    write_csv(tmp_path / "in" / "a.csv", [["text"], [HATE]])
    (tmp_path / "in" / "a.txt").write_text(KIND)
    (tmp_path / "in" / "broken.json").write_text("[")
    (tmp_path / "in" / "deep" / "b.jsonl").write_text(json.dumps({"text": KIND}))
    first = run("scan", "in", "-o", "out", "--mode", "fast", cwd=tmp_path)
    assert (first.returncode, "broken.json is not valid JSON" in first.stderr) == (2, True)
    outputs = {path: path.stat().st_mtime_ns for path in (tmp_path / "out").rglob("[!.]*.*")}
    names = sorted(path.relative_to(tmp_path / "out").as_posix() for path in outputs)
    assert names == ["a.csv.csv", "a.txt.csv", "deep/b.jsonl"]
    (tmp_path / "in" / "broken.json").unlink()
    again = run("scan", "in/**/*", "-o", "out", "--mode", "fast", "--fail-on", "hate", cwd=tmp_path)
    assert (again.returncode, "3 rows (3 from an earlier run)" in again.stderr) == (1, True)
    assert {path: path.stat().st_mtime_ns for path in outputs} == outputs


def test_check_shows_control_characters_and_refuses_only_the_long_line():
    done = run("check", "--mode", "fast", stdin=f"a\x1b[2Jb\n{'x' * 3_000_000}\n{HATE}")
    shown, refused, hateful = done.stdout.splitlines()
    assert shown.endswith("a\\x1b[2Jb")
    assert (refused, hateful.split()[0], done.returncode) == ("error", "hate", 3)
