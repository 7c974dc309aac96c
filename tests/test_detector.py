"""The design's promises, in both modes."""

import itertools
import json
import os
import pickle
import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from conftest import HATE, KIND, RUDE, SPANISH, csv_rows, run, write_csv
from hypothesis import given, settings
from hypothesis import strategies as st

from hatesieve import Detector, InputError, TextTooLongError
from hatesieve.detector import MAX_TEXT_BYTES

PLANTS = ["roses", "tomatoes", "beans", "tulips", "herbs", "ferns", "apple trees", "lettuces"]
ADVICE = [
    "Water the {} early in the morning, before the sun is high.",
    "A layer of compost keeps the {} moist through the summer.",
    "In autumn, cut the {} back and clear the fallen leaves.",
    "Most {} like a sheltered spot with well-drained soil.",
    "Give the young {} plenty of room to spread their roots.",
]
TEXTS = [HATE, KIND, RUDE, SPANISH, "", "يا غبي يا حمار", f"{KIND} {HATE} " * 5, "a\0b \ud800"]


def gardening(words):
    chance = random.Random(0)
    return [chance.choice(ADVICE).format(chance.choice(PLANTS)) for _ in range(words // 11)]


def test_a_result_has_every_field(detector):
    result = detector.check(HATE)
    assert (result.label, result.language, result.share) == ("hate", "en", 1)
    assert list(result.scores) == ["hate", "offensive", "insult", "threat", "profanity", "severe"]
    assert result.scores["offensive"] >= result.scores["hate"]
    assert next(iter(result.targets)) == "ethnicity"
    assert [(span.start, span.end) for span in result.spans] == [(0, len(HATE))]
    with pytest.raises(AttributeError):
        result.label = "clean"


def test_only_hate_has_targets(detector):
    rude, kind = detector.check_many([RUDE, KIND])
    assert (rude.label, rude.targets, len(rude.spans)) == ("offensive", {}, 1)
    assert (kind.label, kind.targets, kind.spans, kind.share) == ("clean", {}, [], 0)


@pytest.mark.parametrize("place", [0, 0.5, 1])
def test_all_of_a_long_text_is_read(detector, place):
    sentences = gardening(3000)
    sentences.insert(int(place * len(sentences)), HATE)
    text = " ".join(sentences)
    result = detector.check(text)
    assert result.label == "hate"
    assert [text[span.start : span.end] for span in result.spans] == [HATE]
    assert result.share == pytest.approx(len(HATE) / len(text), rel=0.1)


def test_a_long_harmless_text_is_clean(detector):
    assert detector.check(" ".join(gardening(3000))).label == "clean"


def test_a_text_without_punctuation_is_read_to_its_end(default):
    text = " ".join(gardening(400)).replace(".", "") + " " + HATE
    assert default.check(text).spans[-1].end > text.index(HATE)


def test_a_window_of_many_tokens_is_read_to_its_end(default):
    pictures = "".join(map(chr, range(0x1F680, 0x1F6C0)))
    assert default.check(f"{pictures} {RUDE}").scores["insult"] > 0.5


def test_mixed_scripts_are_read_whole(detector):
    arabic = "الجو جميل اليوم وسنذهب إلى الحديقة مع الأطفال. "
    assert detector.check(arabic * 12 + HATE).label == "hate"
    assert detector.check(" ".join(gardening(100)) + " يا غبي يا حمار يا حقير").label == "offensive"


@pytest.mark.parametrize("text", ["", " \n", "\u200b", "🙂", "https://example.org/a"])
def test_empty_text_is_clean(detector, text):
    assert detector.check(text).label == "clean"


def test_no_texts_and_wrong_types(detector):
    assert list(detector.check_many([])) == []
    with pytest.raises(TypeError, match="NoneType"):
        detector.check(None)
    with pytest.raises(TypeError, match="bytes"):
        list(detector.check_many([b"bytes"]))
    with pytest.raises(TypeError, match="use check"):
        detector.check_many("one text")


@pytest.mark.parametrize("text", [SPANISH, "Сегодня хорошая погода.", "امروز هوا خیلی خوب است"])
def test_other_languages_are_unknown(detector, text):
    result = detector.check(text)
    assert (result.label, result.language) == ("unknown", "other")


def test_arabizi_abuse_is_never_clean_and_short_slang_is_scored(detector):
    assert detector.check("enta 7mar ya kalb").label != "clean"
    assert {r.label for r in detector.check_many(["yo pizza", "grate pizzza amico"])} == {"clean"}


def test_results_do_not_depend_on_batch_order_or_threads(detector):
    alone = [detector.check(text) for text in TEXTS]
    assert list(detector.check_many(TEXTS * 40)) == alone * 40
    assert list(detector.check_many(TEXTS[::-1])) == alone[::-1]
    for threads in (1, 5):
        assert list(Detector(mode=detector.mode, threads=threads).check_many(TEXTS)) == alone


def test_sixteen_threads_share_one_detector(detector):
    alone = [detector.check(text) for text in TEXTS]
    with ThreadPoolExecutor(16) as pool:
        assert list(pool.map(detector.check, TEXTS * 16)) == alone * 16


def test_every_interface_gives_the_same_scores(detector, tmp_path):
    texts = TEXTS[:-1]
    expected = [result.to_dict() for result in detector.check_many(texts)]
    checked = run("check", "--json", "--mode", detector.mode, *texts).stdout
    assert list(map(json.loads, checked.splitlines())) == expected
    table = write_csv(tmp_path / "in.csv", [("id", "text"), *enumerate(texts)])
    rows = csv_rows(run("scan", table, "--mode", detector.mode).stdout)
    for row, result in zip(rows, expected, strict=True):
        assert {name: float(row[name]) for name in result["scores"]} == result["scores"]
        assert (row["label"], float(row["share"])) == (result["label"], result["share"])


def test_check_many_is_lazy(detector):
    assert next(detector.check_many(itertools.repeat(KIND))).label == "clean"


def test_past_the_limit_a_text_is_refused_after_those_before_it(detector):
    assert detector.check("a" * MAX_TEXT_BYTES).label in detector.labels
    results = detector.check_many([KIND, "é" * (MAX_TEXT_BYTES // 2 + 1)])
    assert next(results).label == "clean"
    with pytest.raises(TextTooLongError, match="1 MB"):
        next(results)


def test_offsets_slice_the_original(detector):
    for text in (f"😀👨‍👩‍👧 The sun is out. {HATE}", f"<p>ﬁne &amp; well.</p><p>{HATE}</p>"):
        assert [text[span.start : span.end] for span in detector.check(text).spans] == [HATE]


@settings(max_examples=60)
@given(st.lists(st.text(st.characters(), max_size=80) | st.just(f" {HATE} "), max_size=8))
def test_every_span_maps_into_the_original(fast, parts):
    text = "".join(parts)
    result = fast.check(text)
    assert all(0 <= span.start < span.end <= len(text) for span in result.spans)
    assert bool(result.spans) == (result.label in ("hate", "offensive"))
    assert 0 <= result.share <= 1


def test_sentences_have_offsets_and_all_scores(detector):
    first, second = detector.sentences(f"{KIND} {HATE}")
    assert (first.start, first.end, second.start) == (0, len(KIND), len(KIND) + 1)
    assert second.scores == detector.check(HATE).scores
    assert detector.sentences("") == []


def test_thresholds_allow_and_raw():
    assert Detector(mode="fast", thresholds={"hate": 1}).check(HATE).label == "offensive"
    allowing = Detector(allow=["Scunthorpe United", "stupid idiot"])
    assert allowing.check(f"Scunthorpe United {HATE}").scores == allowing.check(HATE).scores
    assert allowing.check("I saw Stupid Idiot play live last night.").label == "clean"
    disguised = HATE.replace("e", "3")
    assert Detector(mode="fast", raw=True).check(disguised) != Detector(mode="fast").check(
        disguised
    )


@pytest.mark.parametrize(
    "options",
    [
        {"mode": "slow"},
        {"thresholds": {"hat": 0.5}},
        {"thresholds": {"hate": 80}},
        {"threads": 0},
        {"allow": "one"},
    ],
)
def test_bad_settings_are_refused(options):
    with pytest.raises(InputError):
        Detector(**options)


def test_detectors_and_results_survive_pickling(detector):
    original = Detector(mode=detector.mode, thresholds={"hate": 0.3}, allow=["idiot"])
    content = pickle.dumps(original)
    assert len(content) < 1000
    results = list(pickle.loads(content).check_many(TEXTS))
    assert pickle.loads(pickle.dumps(results)) == list(original.check_many(TEXTS))


OFFLINE = """
import sys
def refuse(event, arguments):
    assert not event.startswith("socket."), event
sys.addaudithook(refuse)
from hatesieve import Detector
print(*(Detector(mode=mode).check(sys.argv[1]).label for mode in ("default", "fast")))
assert not {"torch", "transformers"} & sys.modules.keys()
"""


def test_a_first_run_needs_no_network_home_locale_or_pytorch(tmp_path):
    environment = {"HOME": str(tmp_path), "LC_ALL": "C", "PATH": os.environ["PATH"]}
    arguments = [sys.executable, "-W", "error", "-c", OFFLINE, HATE]
    done = subprocess.run(arguments, env=environment, cwd=tmp_path, capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("hate hate\n", "")
    assert list(tmp_path.iterdir()) == []


MEMORY = """
import random, resource, string, sys
from hatesieve import Detector
detector, chance = Detector(mode=sys.argv[1]), random.Random(0)
def peak_after(texts):
    for _ in detector.check_many(texts):
        pass
    print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024)
def noise(count):
    return ("".join(chance.choices(string.ascii_letters, k=20_000)) for _ in range(count))
count = int(sys.argv[2])
peak_after(noise(count))
peak_after(noise(5 * count))
peak_after(["hello there"] * 63 + ["We water the roses. " * 15_000])
"""


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak memory as Linux reports it")
@pytest.mark.parametrize(("mode", "count"), [("default", 2), ("fast", 60)])
def test_memory_stays_flat_on_unbroken_strings_and_beside_a_huge_text(mode, count):
    # A shell in between, because a child's peak starts from its parent's size.
    arguments = ["sh", "-c", '"$@"; true', "-", sys.executable, "-c", MEMORY, mode, str(count)]
    first, later, with_huge = map(int, subprocess.check_output(arguments).split())
    assert later - first < 20
    assert with_huge - first < 60
