import csv
import datetime
import gzip
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from xlsxwriter import Workbook

from hatesieve import InputError
from hatesieve.tables import ReadOptions, open_table
from hatesieve.tables.columns import find_column, find_text_column
from hatesieve.tables.source import zstd
from hatesieve.tables.table import cell_text

HEADER = ["id", "text", "note"]
ROWS = [
    ["007", 'She said "no", and left;\nthen came back', "NA"],
    ["1234567890123456789", "A café au lait, s’il vous plaît", "2024-01-02"],
    ["3", "tabs\tand | bars", ""],
]
ARABIC_ROWS = [["1", "شكرا على المقال الجميل", "x"], ["2", "صباح الخير يا أصدقاء", "y"]]


def delimited(rows, delimiter=",", ending="\r\n"):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator=ending).writerows(rows)
    return text.getvalue()


def read(path, **options):
    with open_table(path, ReadOptions(**options)) as table:
        chunks = list(table.chunks)
        rows = [list(map(cell_text, row)) for c in chunks for row in zip(*c.columns, strict=True)]
        return table.columns, rows


@pytest.fixture
def saved(tmp_path):
    def save(content, name="in.csv"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


@pytest.mark.parametrize("delimiter", ",;\t|")
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
def test_separators_and_encodings(saved, delimiter, encoding):
    assert read(saved(delimited([HEADER, *ROWS], delimiter).encode(encoding))) == (HEADER, ROWS)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1256"])
def test_arabic_encodings(saved, encoding):
    assert read(saved(delimited([HEADER, *ARABIC_ROWS]).encode(encoding))) == (HEADER, ARABIC_ROWS)


def test_the_encoding_is_judged_where_it_first_shows(saved):
    rows = [["1", "plain words", ""]] * 40_000 + ROWS
    assert read(saved(delimited([HEADER, *rows]).encode("cp1252")))[1][-2] == ROWS[1]


def test_one_bad_byte_does_not_turn_utf8_into_mojibake(saved):
    with pytest.raises(InputError, match="--encoding"):
        read(saved(delimited([HEADER, *ARABIC_ROWS]).encode() + b"3,\xff,z\r\n"))


@pytest.mark.parametrize(
    "above",
    ["Export of May\n\n", "Comments,,\n,,\n", "Report\nExported:,today\n", "sep=,\n", "\n \n"],
)
def test_titles_and_empty_rows(saved, above):
    content = above + delimited([HEADER, ROWS[0], [], ["", "", ""], *ROWS[1:], ["", "", ""]])
    assert read(saved(content)) == (HEADER, ROWS)


@pytest.mark.parametrize(("suffix", "pack"), [(".gz", gzip.compress), (".zst", zstd.compress)])
def test_compression(saved, suffix, pack):
    packed = pack(delimited([HEADER, *ROWS]).encode())
    assert read(saved(packed, "in.csv" + suffix)) == (HEADER, ROWS)
    with pytest.raises(InputError, match="cut short"):
        read(saved(packed[:-20], "cut.csv" + suffix))


@pytest.mark.parametrize(
    ("content", "name", "expected"),
    [
        ("Text\nhello, you\nwell,then\n", "in.csv", (["Text"], [["hello, you"], ["well,then"]])),
        ('text\n"two\nlines"\n""\n', "in.csv", (["text"], [["two\nlines"], [""]])),
        ("hello, you\nwell, then\n", "in.csv", (["text"], [["hello, you"], ["well, then"]])),
        ('"a\n\nb" c\n', "in.txt", (["text"], [['"a'], ['b" c']])),
        (
            "1,a b c\n2,d e f\n",
            "in.csv",
            (["column1", "column2"], [["1", "a b c"], ["2", "d e f"]]),
        ),
        ("key,said\n1,a b c\n", "in.csv", (["key", "said"], [["1", "a b c"]])),
        (
            'id\ttext\n1\t"open\n2\tshut"\n',
            "in.tsv",
            (["id", "text"], [["1", '"open'], ["2", 'shut"']]),
        ),
        ("id,text\n1\n2,b,,\n", "in.csv", (["id", "text"], [["1", ""], ["2", "b"]])),
        ("id,text\r1,a\r2,b\r", "in.csv", (["id", "text"], [["1", "a"], ["2", "b"]])),
        ("id,text\n1,a\rb\n", "in.csv", (["id", "text"], [["1", "a\rb"]])),
        ('id, text\n1, "a, b"\n', "in.csv", (["id", "text"], [["1", "a, b"]])),
        ('[{"text": "a"}]', "in.jsonl", (["text"], [["a"]])),
        ('key,said\n1,"a, b, c, d"\n', "in.csv", (["key", "said"], [["1", "a, b, c, d"]])),
        ("first\nnice, post\n", "in.txt", (["text"], [["first"], ["nice, post"]])),
        ("id,text\n", "in.csv", (["id", "text"], [])),
        ("", "in.csv", (["text"], [])),
    ],
)
def test_shapes(saved, content, name, expected):
    assert read(saved(content, name)) == expected


def test_an_unclosed_quote_is_named_and_not_merged(saved):
    path = saved('id,text\n1,"open\n2,next\n')
    with pytest.raises(InputError, match=r"line 2.*--no-quotes"):
        read(path)
    assert read(path, quotes=False)[1] == [["1", '"open'], ["2", "next"]]


def test_surplus_cells_are_kept_and_reported(saved):
    with open_table(saved("id,text\n1,fine\n2,one,two\n3,fine\n")) as table:
        assert table.sample.columns[1][1] == "one,two"
        assert list(table.sample.problems) == [1]


def test_a_very_long_cell(saved):
    rows = [["1", "word " * 500_000, ""], ROWS[0]]
    assert read(saved(delimited([HEADER, *rows])))[1] == rows


cells = st.text(st.sampled_from('ab ,;\t|"\n\r0é\u2028س'), max_size=8)


@given(st.lists(st.tuples(cells, cells), max_size=6), st.sampled_from(",;\t|"))
def test_any_cells_come_back(tmp_path_factory, pairs, delimiter):
    rows = [[str(number), *pair] for number, pair in enumerate(pairs)]
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_bytes(delimited([HEADER, *rows], delimiter).encode())
    assert read(path) == (HEADER, rows)


def test_json_lines_with_uneven_fields_and_a_broken_line(saved):
    path = saved('{"id": 1.10, "text": "a"}\n\n{"text": "b", "tags": [1]}\n{oops\n', "in.jsonl")
    columns, rows = read(path)
    assert columns == ["id", "text", "tags", "unparsed_line"]
    assert rows == [["1.10", "a", "", ""], ["", "b", "[1]", ""], ["", "", "", "{oops"]]


@pytest.mark.parametrize("wrap", [lambda rows: rows, lambda rows: {"count": 1, "items": rows}])
def test_json_with_a_dotted_path(saved, wrap):
    path = saved(json.dumps(wrap([{"id": 1, "post": {"body": "a b c"}}]), indent=1), "in.json")
    with open_table(path) as table:
        assert find_column(table, "post.body").cells(table.sample) == ["a b c"]
        assert find_text_column(table, None).name == "post.body"


def test_workbooks(tmp_path):
    with Workbook(tmp_path / "in.xlsx") as book:
        book.add_worksheet("Notes").write(0, 0, "nothing here")
        sheet = book.add_worksheet("Data")
        for number, row in enumerate([["May"], [], HEADER, ["007", "a b", 3]]):
            sheet.write_row(number, 0, row)
        sheet.write_row(4, 0, [1.5, "نص"])
        sheet.write(4, 2, datetime.date(2024, 1, 2), book.add_format({"num_format": "yyyy-mm-dd"}))
    expected = [["007", "a b", "3"], ["1.5", "نص", "2024-01-02"]]
    assert read(tmp_path / "in.xlsx", sheet="data") == (HEADER, expected)
    with pytest.raises(InputError, match="--sheet: 'Notes', 'Data'"):
        read(tmp_path / "in.xlsx")


@pytest.mark.parametrize(
    ("content", "found"),
    [
        ("ID, Comment Text \n1,hi\n", " Comment Text "),
        ("id,said\n1,one two three\n", "said"),
        ("comments,said\n12,one two three\n", "said"),
        ("comment,sentence\na b c,d e f\n", "comment"),
        ("body,text\na b c,d e f\n", "text"),
    ],
)
def test_the_text_column_is_found(saved, content, found):
    with open_table(saved(content)) as table:
        assert find_text_column(table, None).name == found


def test_doubt_about_a_column_lists_them(saved):
    with open_table(saved("title,answer\na b c,d e f\n")) as table:
        with pytest.raises(InputError, match="--column: 'title', 'answer'"):
            find_text_column(table, None)
        with pytest.raises(InputError, match=r"no column 'body'\. It has: 'title', 'answer'"):
            find_column(table, "body")
        assert find_column(table, " ANSWER") == find_column(table, "2")


@pytest.mark.parametrize(
    ("name", "count"),
    [
        ("osact4/OSACT2020-sharedTask-train.txt", 7000),
        ("osact4/OSACT2020-sharedTask-test-tweets.txt", 2000),
        ("osact5/OSACT2022-sharedTask-train.txt", 8887),
        ("lhsab/L-HSAB", 5846),
        ("thsab/T-HSAB.xlsx", 6024),
        ("davidson/labeled_data.csv", 24783),
        ("dynahate/train_20000_rs1.csv", 20000),
        ("goemotions/test.tsv", 5427),
        ("olid/train_text.txt", 11916),
        ("cad/cad_v1_1_train.tsv", 13584),
        ("gab_hate/ghc_test.tsv", 5510),
        ("hasoc2019/english_dataset.tsv", 5852),
        ("dziriofn/final_abusive.json", 1334),
        ("tatoeba/ara.txt", 12176),
    ],
)
def test_real_files_lose_no_row(corpora_folder, name, count):
    with open_table(corpora_folder / name) as table:
        chunks = list(table.chunks)
    assert (sum(map(len, chunks)), sum(len(chunk.problems) for chunk in chunks)) == (count, 0)
