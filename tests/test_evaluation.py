import json
import math
from collections import Counter

import numpy as np
import pytest
from conftest import HATE, KIND, RUDE, csv_rows, run, write_csv
from hypothesis import given
from hypothesis import strategies as st

from hatesieve import InputError
from hatesieve.corpora import corpus
from hatesieve.evaluation import Predictions, audit, evaluate, metrics, profile
from hatesieve.evaluation.profiling import jensen_shannon

SCORES = {"a": 0.9, "b": 0.8, "c": 0.6, "d": 0.4, "e": 0.3, "f": 0.1}
DATA = {"text": list(SCORES), "y": [1, 0, 1, 1, 0, 0]}


def lookup(texts):
    return [SCORES[text] for text in texts]


def value(result, name):
    return result["models"][0]["metrics"][name]["value"]


@given(st.lists(st.tuples(st.booleans(), st.integers(0, 10)), max_size=40))
def test_metrics_agree_with_scikit_learn(pairs):
    reference = pytest.importorskip("sklearn.metrics")
    truth, tenths = map(np.array, zip((True, 9), (False, 2), *pairs, strict=True))
    scores, flagged = tenths / 10, tenths >= 5
    assert metrics.Outcomes(truth, scores, flagged).figures() == pytest.approx(
        [
            reference.f1_score(truth, flagged),
            reference.f1_score(truth, flagged, average="macro"),
            reference.roc_auc_score(truth, scores),
            reference.average_precision_score(truth, scores),
        ]
    )


def test_a_small_case_worked_by_hand():
    result = evaluate(DATA, label="y", model=lookup, precision=0.75, recall=0.6)
    (model,) = result["models"]
    assert list(model["confusion"].values()) == [2, 1, 1, 2]
    assert (value(result, "precision"), value(result, "auc")) == (0.6667, 0.7778)
    assert [model["thresholds"][goal]["threshold"] for goal in ("precision", "recall")] == [
        0.4,
        0.6,
    ]
    assert model["precision_when_rare"][1]["value"] == round(0.02 / (0.02 + 0.99), 4)
    assert model["calibration"]["error"] == round((0.1 + 0.8 + 0.4 + 0.6 + 0.3 + 0.1) / 6, 4)
    assert [[m["row"] for m in found] for found in model["mistakes"].values()] == [[2], [4]]


def test_intervals_are_wilsons_and_narrow_with_more_rows():
    assert metrics.proportion(10, 10) == {"value": 1, "low": 0.7225, "high": 1, "of": 10}
    widths = []
    for copies in (10, 1000):
        more = {name: cells * copies for name, cells in DATA.items()}
        f1 = evaluate(more, label="y", model=lookup)["models"][0]["metrics"]["f1"]
        widths.append(f1["high"] - f1["low"])
    assert widths[0] / widths[1] == pytest.approx(10, rel=0.2)


def test_two_models_get_a_paired_test():
    def perfect(texts):
        return [float(text in "acd") for text in texts]

    data = {name: cells * 4 for name, cells in DATA.items()}
    comparison = evaluate(data, label="y", model=perfect, compare=lookup)["comparison"]
    assert (comparison["only_first_right"], comparison["only_second_right"]) == (8, 0)
    assert comparison["mcnemar_p"] == pytest.approx(2 / 2**8)
    assert comparison["differences"]["f1"]["low"] > 0


def test_match_finds_the_threshold_with_the_same_flag_rate():
    data = DATA | {"old": ["0,95", "10%", "0.2", "0.75", "0.1", "0.1"]}
    result = evaluate(data, label="y", model=lookup, match="old", match_thresholds=[0.7])
    (row,) = result["models"][0]["match"]
    assert (row["threshold"], row["flag_rate"], row["still_flagged"]) == (0.8, 0.3333, 0.5)


@pytest.mark.parametrize(
    ("labels", "options", "score", "positives"),
    [
        (["Hate ", "offensive", "CLEAN"], {}, "hate", 1),
        (["hate", "offensive", "clean"], {"score": "offensive"}, "offensive", 2),
        (["OFF", "OFF", "NOT_OFF"], {}, "offensive", 2),
        ([1.0, 0.0, math.nan], {}, "hate", 1),
        (["bad", "good", "GOOD"], {"positive": "Bad"}, "hate", 1),
    ],
)
def test_labels_as_people_write_them(fast, labels, options, score, positives):
    result = evaluate({"text": [HATE, RUDE, KIND], "y": labels}, label="Y", model=fast, **options)
    assert (result["score"], result["positive_rows"], value(result, "f1")) == (score, positives, 1)


@pytest.mark.parametrize(
    ("labels", "options", "message"),
    [
        ([0, 1, 2], {}, "--positive"),
        ([1, 1, 1], {}, "both kinds"),
        (["", "", ""], {}, "no row"),
        ([0, 1, 1], {"positive": "yes"}, "No row has the label"),
        ([0, 1, 1], {"model": lambda texts: [2, 0, 0]}, "between 0 and 1"),
        ([0, 1, 1], {"precision": 90}, "up to 1"),
    ],
)
def test_unusable_input_is_named(labels, options, message):
    with pytest.raises(InputError, match=message):
        evaluate({"text": ["a", "b", "c"], "y": labels}, label="y", **{"model": lookup} | options)


def test_training_rows_are_reported_and_left_out(corpora_folder, fast):
    seen = [row.text.upper() for row in corpus("goemotions").read("train")[:3]]
    result = evaluate({"text": [HATE, KIND, *seen], "y": [1, 0, 0, 0, 0]}, label="y", model=fast)
    assert (result["rows"], result["overlap"]) == (2, {"rows": 3, "left_out": True})
    assert result["models"][0]["metrics_with_overlap"]["false_alarm_rate"]["of"] == 4


def test_exported_texts_come_back_as_predictions_in_any_order(tmp_path):
    data = write_csv(tmp_path / "data.csv", [list(DATA), *zip(*DATA.values(), strict=True)])
    run("evaluate", data, "--label", "y", "--export", tmp_path / "texts.csv")
    scored = [[row["id"], SCORES[row["text"]]] for row in csv_rows(tmp_path / "texts.csv")]
    path = write_csv(tmp_path / "scores.csv", [["id", "score"], *scored[::-1]])
    done = run("evaluate", data, "--label", "y", "--predictions", path, "--json")
    expected = evaluate(DATA, label="y", model=lookup)["models"][0]["metrics"]
    assert json.loads(done.stdout)["models"][0]["metrics"] == expected
    with pytest.raises(InputError, match="no score for 1 of"):
        Predictions(write_csv(path, [["id", "score"], *scored[1:]]))(list(SCORES))


def test_an_audit_exposes_a_model_that_calls_garble_hate(corpora_folder):
    def fears_digits(texts):
        return [float(any(map(str.isdigit, text))) for text in texts]

    result = audit(fears_digits, sample=20)
    trials = {(t["language"], t["name"], t["rate"]): t for t in result["perturbations"]}
    leet = trials["en", "leetspeak", 1]
    assert leet["undefended"]["harmless_flagged"] > 0.9
    assert leet["defended"]["harmless_flagged"] < 0.5
    assert ("ar", "tatweel", 1) in trials
    assert ("en", "tatweel", 1) not in trials
    english = result["hatecheck"]["en"]
    assert (english["cases"], len(english["functions"]), len(english["groups"])) == (3728, 29, 7)
    assert english["functions"]["ident_pos_nh"]["accuracy"]["value"] == 1
    assert len(result["identities"]) == 50


def test_an_audit_of_one_part(corpora_folder, fast):
    result = audit(fast, parts=["identities"], sample=2)
    assert (len(result["identities"]), result["hatecheck"], result["perturbations"]) == (50, {}, [])


def test_an_audit_takes_predictions_for_its_export(corpora_folder, tmp_path):
    options = ["--only", "perturbations", "--sample", 4]
    run("audit", *options, "--export", tmp_path / "texts.jsonl")
    records = map(json.loads, (tmp_path / "texts.jsonl").read_bytes().splitlines())
    path = write_csv(
        tmp_path / "scores.csv", [["id", "hate"], *([r["id"], len(r["text"]) % 2] for r in records)]
    )
    found = json.loads(run("audit", *options, "--predictions", path, "--json").stdout)
    expected = audit(lambda texts: [len(t) % 2 for t in texts], parts=["perturbations"], sample=4)
    assert found["perturbations"] == expected["perturbations"]


def test_an_audit_without_its_corpora_says_how_to_get_them(tmp_path, monkeypatch, fast):
    monkeypatch.setenv("HATESIEVE_DATA", str(tmp_path))
    with pytest.raises(InputError, match="corpora fetch hatecheck hatecheck_ar identity_templates"):
        audit(fast)


def test_a_profile_counts_and_finds_faults():
    rows = [
        ("cats purr https://example.org", "Cat", "train"),
        ("cats nap", "cat ", "train"),
        ("cats nap", "Cat", "train"),
        ("Cats NAP!", "dog", "test"),
        ("dogs bark", "dog", "test"),
        ("no label", "", "test"),
    ]
    data = dict(zip(["text", "kind", "part"], zip(*rows, strict=True), strict=True))
    result = profile(data, label="kind", split_column="part")
    cat = result["classes"]["Cat"]
    assert (cat["rows"], cat["share"], cat["urls"], cat["characters"], cat["tokens"]) == (
        3,
        0.6,
        0.3333,
        15,
        2.3333,
    )
    assert set(result["classes"]["dog"]["telling_words"]) == {"dogs", "bark"}
    assert [result["exact"][fault]["texts"] for fault in ("duplicates", "conflicts", "leaks")] == [
        1,
        0,
        0,
    ]
    assert result["normalised"]["conflicts"]["examples"][0]["rows"] == [2, 3, 4]
    assert result["normalised"]["leaks"]["between"] == [{"splits": ["test", "train"], "texts": 1}]
    assert result["left_out"] == {"The label is blank.": 1}


def test_jensen_shannon_divergence():
    assert jensen_shannon(Counter("aab"), Counter("aaaabb")) == 0
    assert jensen_shannon(Counter("a"), Counter("b")) == 1
    assert jensen_shannon(Counter("a"), Counter("ab")) == 0.3113
