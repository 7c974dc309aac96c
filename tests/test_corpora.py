import hashlib
import io
import json
import threading
import zipfile
from collections import Counter
from dataclasses import replace
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from conftest import run

from hatesieve import HatesieveError, InputError
from hatesieve.corpora import corpora, corpus
from hatesieve.corpora.fetch import content_checksum, fetch
from hatesieve.corpora.registry import CorpusFile


@pytest.mark.parametrize("name", corpora())
def test_each_reader_gives_the_published_count(corpora_folder, name):
    rows = corpus(name).read()
    assert len(rows) == corpus(name).rows
    assert any(row.split == "test" for row in rows)
    assert all(row.labels.get("offensive", 1) >= row.labels.get("hate", 0) for row in rows)


def test_osact4_has_its_published_splits_and_labels(corpora_folder):
    counts = Counter()
    for row in corpus("osact4").read():
        counts.update(
            {(row.split, name): value for name, value in {**row.labels, "all": 1}.items()}
        )
    assert [counts["train", name] for name in ("all", "hate")] == [7000, 361]
    assert [counts["test", name] for name in ("all", "offensive", "hate")] == [2000, 402, 101]


def test_the_checksums_are_those_of_the_files(corpora_folder):
    assert [
        fetch(replace(c, files=tuple(replace(f, url="") for f in c.files)))
        for c in corpora().values()
    ] == [0] * 33


@pytest.fixture
def served(tmp_path, monkeypatch):
    """A folder that a loopback server serves, and a corpus of one file from it."""
    (folder := tmp_path / "served").mkdir()
    monkeypatch.setenv("HATESIEVE_DATA", str(tmp_path / "data"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    server = ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)
    )
    threading.Thread(target=server.serve_forever, daemon=True).start()

    def with_checksum(checksum):
        file = CorpusFile("olid/file", checksum, f"http://127.0.0.1:{server.server_port}/file")
        return replace(corpus("olid"), files=(file,))

    yield folder / "file", with_checksum, tmp_path / "data" / "olid"
    server.shutdown()
    server.server_close()


def test_fetch_downloads_once_and_repairs_damage(served):
    source, with_checksum, target = served
    source.write_bytes(b"content")
    small = with_checksum(hashlib.sha256(b"content").hexdigest())
    assert [fetch(small), fetch(small)] == [1, 0]
    (target / "file").write_bytes(b"damaged")
    assert fetch(small) == 1
    assert (target / "file").read_bytes() == b"content"


def test_fetch_keeps_nothing_wrong(served):
    source, with_checksum, target = served
    with pytest.raises(HatesieveError, match="404"):
        fetch(with_checksum("0" * 64))
    source.write_bytes(b"tampered")
    with pytest.raises(HatesieveError, match="checksum"):
        fetch(with_checksum("0" * 64))
    assert list(target.iterdir()) == []


def test_an_archive_is_checked_by_its_content(served):
    source, with_checksum, _ = served

    def pack(members):
        content = io.BytesIO()
        with zipfile.ZipFile(content, "w") as archive:
            for name, text in members.items():
                archive.writestr(f"root/{name}", text)
        source.write_bytes(content.getvalue())

    pack({"all_files/1.txt": "one"})
    archived = with_checksum(content_checksum(source))
    pack({"all_files/1.txt": "two"})
    with pytest.raises(HatesieveError, match="checksum"):
        fetch(archived)
    pack({"README.md": "more", "all_files/1.txt": "one"})
    assert fetch(archived) == 1


def test_absent_and_unknown_corpora_say_what_to_do(tmp_path, monkeypatch):
    monkeypatch.setenv("HATESIEVE_DATA", str(tmp_path))
    with pytest.raises(InputError, match="corpora fetch olid"):
        corpus("olid").read()
    listed = json.loads(run("corpora", "list", "--json").stdout)
    assert [(each["name"], each["present"]) for each in listed] == [
        (name, False) for name in corpora()
    ]
    assert "There are: dynahate" in run("corpora", "fetch", "nothing").stderr
