import pytest
from conftest import HATE, KIND, RUDE, SPANISH
from hypothesis import given, settings
from hypothesis import strategies as st
from serving import serving

pytest.importorskip("fastapi")
discovery = pytest.importorskip("googleapiclient.discovery")

ANALYZE = "/v1alpha1/comments:analyze?key=sesame"


@pytest.fixture(scope="module")
def server():
    with serving("--api-key", "sesame") as running:
        yield running


def client_of(server, key="sesame"):
    address = f"{server.address}/$discovery/rest?version=v1alpha1"
    return discovery.build(
        "commentanalyzer",
        "v1alpha1",
        developerKey=key,
        discoveryServiceUrl=address,
        static_discovery=False,
        cache_discovery=False,
    )


def asking(text, *attributes, **more):
    wanted = {name: {} for name in attributes or ["TOXICITY"]}
    return {"comment": {"text": text}, "requestedAttributes": wanted, **more}


def summary(reply, attribute="TOXICITY"):
    return reply["attributeScores"][attribute]["summaryScore"]["value"]


def test_googles_client_analyses_and_suggests(server, default):
    comments = client_of(server).comments()
    reply = comments.analyze(
        body=asking(HATE, "IDENTITY_ATTACK", "THREAT", clientToken="t")
    ).execute()
    scores = default.check(HATE).scores
    assert (summary(reply, "IDENTITY_ATTACK"), summary(reply, "THREAT")) == (
        scores["hate"],
        scores["threat"],
    )
    assert (reply["languages"], reply["detectedLanguages"], reply["clientToken"]) == (
        ["en"],
        ["en"],
        "t",
    )
    (span,) = reply["attributeScores"]["THREAT"]["spanScores"]
    assert (span["begin"], span["end"]) == (0, len(HATE))
    body = {
        "comment": {"text": KIND},
        "attributeScores": {"APPROVED": {"summaryScore": {"value": 1}}},
    }
    assert comments.suggestscore(body=body).execute()["detectedLanguages"] == ["en"]


def test_googles_client_sends_batches_whose_parts_fail_alone(server):
    client, answers = client_of(server), {}
    batch = client.new_batch_http_request(
        lambda name, reply, error: answers.update({name: reply or error})
    )
    for number in range(300):
        batch.add(
            client.comments().analyze(body=asking(f"{RUDE} يا {number}")),
            request_id=f"{number} " + "long " * 30,
        )
    batch.add(client.comments().analyze(body=asking("")), request_id="empty")
    batch.add(client_of(server, "wrong").comments().analyze(body=asking(KIND)), request_id="key")
    batch.execute()
    assert answers.pop("empty").error_details[0]["errorType"] == "COMMENT_EMPTY"
    assert answers.pop("key").error_details[0]["errorType"] == "API_KEY_INVALID"
    assert len([reply for reply in answers.values() if summary(reply) > 0.5]) == 300


def test_coral_names_english_for_an_arabic_comment(server):
    body = asking(
        "يا غبي يا حمار", "TOXICITY", "SEVERE_TOXICITY", languages=["en"], doNotStore=True
    )
    status, reply, _ = server.request(ANALYZE, body)
    assert (status, reply["detectedLanguages"], summary(reply) > 0.8) == (200, ["ar"], True)


def test_discourse_sends_markup_short_texts_and_snake_case(server):
    for text, toxic in (
        (f'[quote="a, post:1"]\n{KIND}\n[/quote]\n**Fuck you**, you stupid idiot.', True),
        ("ok", False),
    ):
        body = {
            "comment": {"text": text},
            "requested_attributes": {"TOXICITY": {"score_type": "PROBABILITY"}},
            "session_id": "1",
        }
        assert (summary(server.request(ANALYZE, body)[1]) > 0.9) == toxic


def test_span_offsets_count_utf16_units_and_thresholds_filter(server):
    text = f"😀 {KIND} {RUDE}"
    body = asking(text, spanAnnotations=True)
    body["requestedAttributes"] = {
        "INSULT_EXPERIMENTAL": {"scoreThreshold": 0.5},
        "THREAT": {"scoreThreshold": 0.5},
    }
    (attribute,) = server.request(ANALYZE, body)[1]["attributeScores"].values()
    (span,) = attribute["spanScores"]
    assert text.encode("utf-16-le")[2 * span["begin"] : 2 * span["end"]].decode("utf-16-le") == RUDE


def test_unsupported_attributes_can_be_dropped(server):
    body = asking(KIND, "TOXICITY", "SPAM", dropUnsupportedAttributes=True)
    assert list(server.request(ANALYZE, body)[1]["attributeScores"]) == ["TOXICITY"]


@pytest.mark.parametrize(
    ("body", "kind"),
    [
        (asking(""), "COMMENT_EMPTY"),
        (asking("a" * 1_100_000), "COMMENT_TOO_LONG"),
        ({"comment": {"text": KIND}}, "NO_REQUESTED_ATTRIBUTES"),
        (asking(SPANISH), "LANGUAGE_NOT_SUPPORTED_BY_ATTRIBUTE"),
        (asking(KIND, "FLIRTATION"), "INVALID_REQUEST"),
        (asking(KIND) | {"comment": {"text": KIND, "type": "HTML"}}, "INVALID_REQUEST"),
        ("not json", "INVALID_REQUEST"),
    ],
    ids=range(7),
)
def test_errors_have_googles_shape(server, body, kind):
    status, reply, _ = server.request(ANALYZE, body)
    error = reply["error"]
    assert (status, error["code"], error["status"], error["details"][0]["errorType"]) == (
        400,
        400,
        "INVALID_ARGUMENT",
        kind,
    )


def test_no_key_is_permission_denied(server):
    status, reply, _ = server.request(ANALYZE.partition("?")[0], asking(KIND))
    assert (status, reply["error"]["status"]) == (403, "PERMISSION_DENIED")


KEYS = [
    "comment",
    "text",
    "requestedAttributes",
    "TOXICITY",
    "scoreThreshold",
    "languages",
    "attributeScores",
    "summaryScore",
    "value",
]
any_json = st.recursive(
    st.none() | st.floats() | st.text(st.characters(), max_size=5),
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(KEYS), inner, max_size=4)
    ),
)


@settings(max_examples=80)
@given(
    st.dictionaries(st.sampled_from(KEYS), any_json), st.sampled_from(["analyze", "suggestscore"])
)
def test_any_body_is_answered_or_refused(server, changes, method):
    assert server.request(ANALYZE.replace("analyze", method), asking(KIND) | changes)[0] in (
        200,
        400,
    )


@settings(max_examples=60)
@given(
    st.lists(
        st.sampled_from(
            [
                b"--b",
                b"\n",
                b"\n\n",
                b"\xff",
                b"Content-ID: <\xe9>",
                f"POST {ANALYZE}".encode(),
                b"{}",
            ]
        )
    )
)
def test_any_batch_is_answered_or_refused(server, pieces):
    headers = {"Content-Type": "multipart/mixed; boundary=b"}
    assert server.request("/batch", b"--b\n" + b"".join(pieces) + b"--b--", headers)[0] in (
        200,
        400,
    )
