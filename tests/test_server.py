import json
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from conftest import HATE, KIND, RUDE, run
from serving import serving

from hatesieve.tables import open_table

pytest.importorskip("fastapi")


@pytest.fixture(scope="module")
def server():
    with serving() as running:
        yield running


def test_one_text_or_many_score_as_in_python(server, default):
    texts = [HATE, KIND, "", "يا غبي", f"😀 {KIND} {HATE} " * 20]
    expected = [result.to_dict() for result in default.check_many(texts)]
    assert server.request("/v1/check", {"texts": texts})[1] == {"results": expected}
    with ThreadPoolExecutor(16) as pool:
        replies = pool.map(lambda text: server.request("/v1/check", {"text": text})[1], texts * 8)
        assert list(replies) == expected * 8


def test_a_check_is_answered_and_counted_alike_however_it_is_sent(server, default):
    def counted():
        line = 'hatesieve_requests_total{route="/v1/check",status="200"} '
        return float(server.request("/metrics")[1].decode().partition(line)[2].split()[0])

    def slowly():
        yield body[:9]
        time.sleep(0.1)
        yield body[9:]

    body, expected = json.dumps({"text": HATE}).encode(), default.check(HATE).to_dict()
    assert server.request("/v1/check", body)[1] == expected
    before, charset = counted(), {"Content-Type": "application/json; charset=utf-8"}
    for content, headers in ((body, {}), (slowly(), {}), (body, charset)):
        assert server.request("/v1/check", content, headers)[1] == expected
    assert counted() == before + 3


def test_health_model_docs_and_metrics(server):
    assert [server.request(path)[0] for path in ("/health", "/ready", "/docs", "/")] == [200] * 4
    assert server.request("/v1/model")[1]["labels"] == ["hate", "offensive", "clean"]
    assert "/v1/check" in server.request("/openapi.json")[1]["paths"]
    server.request("/secret-words")
    metrics = server.request("/metrics")[1].decode()
    assert 'hatesieve_requests_total{route="/health",status="200"}' in metrics
    assert "secret-words" not in metrics


@pytest.mark.parametrize(
    ("body", "status"),
    [
        ("{", 422),
        (b"\xff\xfe\xfd", 400),
        ({}, 422),
        ({"text": 5}, 422),
        ({"text": "a", "texts": []}, 422),
        ({"texts": ["a"] * 1001}, 422),
        ({"text": "a" * 1_100_000}, 413),
    ],
    ids=range(7),
)
def test_bad_requests_get_our_error_shape(server, body, status):
    found, content, _ = server.request("/v1/check", body)
    assert (found, sorted(content["error"])) == (status, ["code", "message"])


def test_a_large_body_is_refused_unread(server):
    connection = server.connection()
    connection.request("POST", "/v1/check", headers={"Content-Length": str(10**10)})
    assert connection.getresponse().status == 413
    assert server.request("/v1/check", iter([b" " * 2**20] * 9))[0] == 413


def test_foreign_hosts_and_origins_are_refused(server):
    for headers, status in (
        ({"Host": "example.org"}, 403),
        ({"Origin": "https://example.org"}, 403),
        ({"Origin": "null"}, 403),
        ({"Origin": server.address}, 200),
        ({"Host": "localhost:8000"}, 200),
    ):
        assert server.request("/v1/check", {"text": KIND}, headers)[0] == status


def test_another_address_needs_a_key():
    done = run("serve", "--host", "0.0.0.0")
    assert (done.returncode, "--no-key" in done.stderr) == (2, True)


def test_a_key_is_required_and_never_logged():
    with serving("--api-key", "sesame", "--mode", "fast") as server:
        body = {"text": HATE}
        assert server.request("/v1/check", body)[0] == 401
        assert server.request("/v1/check?key=wrong", body)[0] == 401
        assert server.request("/v1/check?key=sesame", body)[0] == 200
        assert server.request("/v1/check", body, {"Authorization": "Bearer sesame"})[0] == 200
        assert (server.request("/health")[0], server.request("/metrics")[0]) == (200, 401)


def test_overload_gets_429_while_short_texts_pass_and_sigterm_finishes_the_rest():
    long_text = " ".join([*(f"{RUDE} Number {n}." for n in range(300)), *[KIND] * 2000])
    with serving() as server, ThreadPoolExecutor(8) as pool:
        replies = [
            pool.submit(server.request, "/v1/check", {"text": long_text[: 95_000 - n]})
            for n in range(8)
        ]
        while not any(reply.done() for reply in replies):
            time.sleep(0.01)
        assert server.request("/v1/check", {"text": HATE})[1]["label"] == "hate"
        assert not all(reply.done() for reply in replies)
        server.process.terminate()
        outcomes = {
            (status, headers["Retry-After"]) for status, _, headers in (r.result() for r in replies)
        }
        assert outcomes == {(200, None), (429, "1")}


def test_nothing_is_kept_without_the_flag(server):
    assert server.request("/v1/feedback", {"text": KIND, "label": "hate"})[1] == {"stored": False}


@pytest.mark.parametrize("name", ["feedback.jsonl", "feedback.csv"])
def test_corrections_form_a_table_across_restarts(tmp_path, name):
    path, text = tmp_path / name, 'two\nlines, "quoted"'
    with serving("--feedback", path, "--mode", "fast") as server:
        assert server.request("/v1/feedback", {"text": text, "label": "clean"})[1] == {
            "stored": True
        }
        assert server.request("/v1/feedback", {"text": text, "label": "spam"})[0] == 422
        server.process.kill()
    with serving("--feedback", path, "--mode", "fast") as server:
        for attribute in ("IDENTITY_ATTACK", "DELETED"):
            body = {
                "comment": {"text": HATE},
                "attributeScores": {attribute: {"summaryScore": {"value": 1}}},
            }
            assert server.request("/v1alpha1/comments:suggestscore", body)[0] == 200
    with open_table(path) as table:
        columns = dict(zip(table.columns, map(list, table.sample.columns), strict=True))
    assert (columns["text"], columns["label"]) == ([text, HATE, HATE], ["clean", "hate", ""])
    assert json.loads(columns["suggested"][2]) == {"DELETED": 1}


def test_feedback_never_appends_to_another_file(tmp_path):
    (tmp_path / "mine.csv").write_text("id,text\n")
    assert (
        "something other than corrections"
        in run("serve", "--feedback", tmp_path / "mine.csv").stderr
    )


def test_schemathesis_finds_no_server_error(server, tmp_path):
    pytest.importorskip("schemathesis")
    checks = "not_a_server_error,response_schema_conformance"
    arguments = [
        "run",
        f"{server.address}/openapi.json",
        "--checks",
        checks,
        "--seed",
        "0",
        "-n",
        "40",
    ]
    program = [sys.executable, "-c", "from schemathesis.cli import schemathesis; schemathesis()"]
    done = subprocess.run([*program, *arguments], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
