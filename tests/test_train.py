import json
import random
import time

import numpy as np
import pytest
from conftest import HATE, KIND, SPANISH, csv_rows, run, write_csv
from hypothesis import given
from hypothesis import strategies as st
from serving import serving

pytest.importorskip("torch")

from sklearn.metrics import f1_score
from toys import save_encoder, toy_table

from hatesieve import Detector, InputError, ModelError
from hatesieve.evaluation import audit, evaluate
from hatesieve.evaluation.classes import class_figures
from hatesieve.server.feedback import Feedback
from hatesieve.training import train
from hatesieve.training.assessing import Tested as Answers
from hatesieve.training.assessing import compare, summarise
from hatesieve.training.methods import tuning
from hatesieve.training.splitting import fold_numbers, groups_sharing
from hatesieve.training.task import class_task, label_task

TABLE = toy_table()


def as_file(path, table):
    return write_csv(path, [list(table), *zip(*table.values(), strict=True)])


@pytest.fixture(scope="module")
def adapted(tmp_path_factory):
    folder = tmp_path_factory.mktemp("adapted")
    table = as_file(folder / "rows.csv", TABLE)
    done = run("train", table, "--label", "kind", "--positive", "sour", "-o", folder / "model")
    assert done.returncode == 0, done.stderr
    return folder, done


def test_the_command_says_how_long_and_ends_with_a_score_and_a_card(adapted):
    folder, done = adapted
    assert "Time left: " in done.stderr
    card = (folder / "model/README.md").read_text()
    for shown in (done.stdout, card):
        assert "TF-IDF baseline" in shown
        assert "Macro-F1" in shown
    assert sorted(path.name for path in folder.iterdir()) == ["model", "rows.csv"]


def test_adapt_keeps_our_scores_beside_the_users_labels(adapted, detector):
    own = Detector(adapted[0] / "model", mode=detector.mode)
    texts = ["the sour cat sits", "the loud dog runs", "the cat sits", HATE, KIND, "أنت غبي"]
    for result, shipped in zip(own.check_many(texts), detector.check_many(texts), strict=True):
        assert {name: result.scores[name] for name in shipped.scores} == shipped.scores
        classes = {name: result.scores[name] for name in ("Sour", "Loud", "fine")}
        assert sum(classes.values()) == pytest.approx(1, abs=1e-3)
        assert result.label == max(classes, key=classes.get)
        assert result.targets == {}
    assert [own.check(text).label for text in texts[:3]] == ["Sour", "Loud", "fine"]
    assert own.check("").label == "fine"
    assert own.check(SPANISH).label in own.labels == ("Sour", "Loud", "fine")


def test_a_long_text_takes_its_worst_window_s_class_and_a_threshold_overrides(adapted):
    own = Detector(adapted[0] / "model", mode="fast")
    text = "The cat sits runs. " * 40 + "The sour dog sour runs sour. " + "The dog sits. " * 40
    result = own.check(text)
    assert result.label == "Sour"
    assert "sour" in text[result.spans[0].start : result.spans[0].end]
    assert sum(result.scores[name] for name in own.labels) == pytest.approx(1, abs=1e-3)
    assert own.with_settings(thresholds={"Loud": 0}).check("the sour cat").label == "Loud"


def test_scan_evaluate_and_audit_take_a_trained_model(adapted, corpora_folder):
    folder, _ = adapted
    scanned = csv_rows(run("scan", folder / "rows.csv", "--model", folder / "model").stdout)
    assert np.mean([row["hs_label"] == row["kind"] for row in scanned]) > 0.95
    fast = Detector(folder / "model", mode="fast")
    result = evaluate(TABLE, label="kind", model=fast)
    assert (result["score"], result["overlap"]["left_out"]) == ("Sour", True)
    assert result["rows"] == fast.manifest.training["test_rows"]
    assert audit(fast, parts=["hatecheck"])["hatecheck"]["en"]["cases"] == 3728


def test_the_server_takes_a_trained_model(adapted):
    pytest.importorskip("fastapi")
    folder, _ = adapted
    with serving("--model", folder / "model") as server:
        assert server.request("/v1/check", {"text": "the sour cat"})[1]["label"] == "Sour"
        question = {"comment": {"text": HATE}, "requestedAttributes": {"IDENTITY_ATTACK": {}}}
        answer = server.request("/v1alpha1/comments:analyze", question)[1]
        assert answer["attributeScores"]["IDENTITY_ATTACK"]["summaryScore"]["value"] > 0.5
        raw = {"Content-Type": "application/octet-stream"}
        upload = server.request("/v1/files?name=rows.csv", (folder / "rows.csv").read_bytes(), raw)
        review = f"/v1/files/{upload[1]['id']}"
        while server.request(review)[1]["state"] == "scanning":
            time.sleep(0.05)
        assert set(server.request(f"{review}/rows")[1]["counts"]) == {"Sour", "Loud", "fine"}
        own = server.request(f"{review}/rows")[1]["counts"]
        lenient = server.request(f"{review}/rows?threshold=0.0001")[1]["counts"]
        assert lenient["Sour"] > own["Sour"]


def test_labels_that_apply_together_are_each_evaluated(tmp_path):
    columns = {word.title(): [word in text for text in TABLE["text"]] for word in ("sour", "cat")}
    table = {"text": TABLE["text"], **columns}
    train(table, tmp_path, label=["Cat", "Sour"], method="ngrams")
    assert Detector(tmp_path).check("the sour cat").label == "Sour"
    result = evaluate(table, label="Cat", model=Detector(tmp_path))
    assert (result["score"], result["models"][0]["metrics"]["recall"]["value"]) == ("Cat", 1)


def test_a_label_may_share_a_name_with_our_scores_or_columns(tmp_path):
    names = {"Sour": "hate", "Loud": "error", "fine": "Language"}
    table = {"text": TABLE["text"][:120], "y": [names[kind] for kind in TABLE["kind"][:120]]}
    train(table, tmp_path / "model", label="y")
    assert Detector(tmp_path / "model").check(HATE).scores["hs_hate"] > 0.5
    done = run("scan", as_file(tmp_path / "in.csv", table), "--model", tmp_path / "model")
    assert done.returncode == 0, done.stderr
    rows = csv_rows(done.stdout)
    assert np.mean([row["label"] == row["y"] for row in rows]) > 0.9
    assert {"error_score", "Language_score", "language"} <= set(rows[0])


@pytest.mark.parametrize(
    ("words", "gap"),
    [
        ("кот пёс бежит сидит дом реклама", " "),
        ("猫 狗 跑 坐 家 广", ""),
        ("قط كلب يجري يجلس بيت اعلان", " "),
    ],
)
def test_any_script_and_any_label_names(tmp_path, words, gap):
    *plain, telling = words.split()
    chance = random.Random(0)
    texts = [gap.join(chance.choices([*plain, *plain, telling], k=6)) for _ in range(200)]
    names = ["مرفوض | <b>" if telling in text else "通过" for text in texts]
    train({"t": texts, "y": names}, tmp_path, label="y", positive="مرفوض | <b>", method="ngrams")
    results = Detector(tmp_path).check_many([gap.join([*plain, telling]), gap.join(plain)])
    assert [result.label for result in results] == ["مرفوض | <b>", "通过"]
    assert "<b>" not in (tmp_path / "README.md").read_text()


def test_the_telling_sentence_of_a_long_row_is_what_is_learnt(tmp_path):
    filler = toy_table(3000, seed=1)
    calm = [f"{t}." for t, k in zip(filler["text"], filler["kind"], strict=True) if k == "fine"]
    chance = random.Random(0)
    texts = [" ".join([*chance.sample(calm, 40), text]) for text in TABLE["text"][:150]]
    table = {"text": texts, "y": TABLE["verdict"][:150]}
    assert train(table, tmp_path, label="y", method="ngrams")["figures"]["macro_f1"]["value"] > 0.9


def test_folds_seeds_groups_and_a_split_column(tmp_path):
    table = TABLE | {"author": [at // 10 for at in range(300)]}
    options = {"label": "verdict", "method": "ngrams", "force": True}
    result = train(table, tmp_path, folds=3, seeds=2, group="author", **options)
    assert len(result["figures"]["macro_f1"]["runs"]) == 6
    assert result["difference"]["test"] == "corrected resampled t-test"
    assert result["training_rows"] + result["validation_rows"] == 300
    table["part"] = ["Train"] * 200 + ["dev"] * 40 + ["TEST"] * 60
    result = train(table, tmp_path, split_column="part", **options)
    assert [result[f"{part}_rows"] for part in ("training", "validation", "test")] == [200, 40, 60]


@pytest.mark.parametrize("suffix", ["csv", "jsonl"])
def test_the_servers_feedback_is_a_training_table(tmp_path, suffix):
    path = tmp_path / f"feedback.{suffix}"
    feedback = Feedback(path)
    for text, kind in list(zip(TABLE["text"], TABLE["kind"], strict=True))[:80]:
        feedback.add(text, {"Sour": "hate", "Loud": "offensive"}.get(kind, "clean"), "api")
    feedback.add("the cat", "", "perspective", {"APPROVED": 1})
    train(path, tmp_path / "model", label="label", skip_blank=True)
    assert Detector(tmp_path / "model").check("the sour cat runs").label == "hate"


@pytest.mark.parametrize(
    ("changes", "options", "message"),
    [
        ({"verdict": ["keep"] * 300}, {}, "needs two classes"),
        ({"verdict": ["keep"] * 298 + ["Remove"] * 2}, {}, "Too few rows.*'Remove' has 2"),
        ({"verdict": ["", *TABLE["verdict"][1:]]}, {}, "blank label, first row 1 "),
        ({"verdict": list(range(300))}, {}, "Is it the right column"),
        ({"text": ["http://a.b/"] * 300}, {}, "Too few rows"),
        ({}, {"positive": "spam"}, "must name some of the labels"),
        ({}, {"label": ["kind", "sour"]}, "each is a yes or a no"),
        ({}, {"label": "kind", "method": "one-class"}, "Name the class to learn"),
        ({}, {"method": "svm"}, "no method 'svm'"),
        ({}, {"method": "ota", "variant": "gru"}, "no variant 'gru'"),
        ({}, {"epochs": 0}, "must be above 0"),
        ({}, {"split_column": "kind"}, "takes train, validation"),
        ({}, {"group": "rude"}, "Too few rows"),
    ],
)
def test_what_cannot_be_learnt_is_refused_and_leaves_nothing(tmp_path, changes, options, message):
    with pytest.raises(InputError, match=message):
        train(TABLE | changes, tmp_path / "model", **{"label": "verdict", **options})
    assert not list(tmp_path.iterdir())


def test_a_missing_encoder_is_refused_and_only_a_model_is_replaced(tmp_path):
    with pytest.raises(ModelError, match="Cannot load the encoder"):
        train(TABLE, tmp_path / "model", label="verdict", encoder=str(tmp_path / "absent"))
    assert not list(tmp_path.iterdir())
    (tmp_path / "README.md").write_text("mine")
    with pytest.raises(InputError, match="not a model folder"):
        train(TABLE, tmp_path, label="verdict", force=True)
    train(TABLE, tmp_path / "model", label="verdict", method="ngrams")
    with pytest.raises(InputError, match="use --force"):
        train(TABLE, tmp_path / "model", label="verdict")


def test_a_killed_run_resumes(tmp_path):
    options = {"label": "verdict", "encoder": save_encoder(tmp_path / "encoder"), "epochs": 3}

    def die(share):
        if share > 0.4:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train(TABLE, tmp_path / "model", progress=die, **options)
    assert not (tmp_path / "model").exists()
    shares = []
    train(TABLE, tmp_path / "model", progress=shares.append, **options)
    assert shares[0] > 0.25
    assert json.loads((tmp_path / "model/manifest.json").read_text())["positive"] == "Remove"


def test_xlm_r_trains_longer_and_more_gently_unless_a_shorter_run_was_begun(tmp_path, monkeypatch):
    def choices(name, family, **options):
        encoder = save_encoder(tmp_path / family, family)
        table = {"label": "verdict", "encoder": encoder, "batch_size": 256}
        train(TABLE, tmp_path / name, **table, **options)
        made = json.loads((tmp_path / name / "manifest.json").read_text())["training"]["choices"]
        return made["epochs"], made["learning rate"]

    def die(share):
        if share > 0.5:
            raise KeyboardInterrupt

    monkeypatch.setattr(tuning, "_USUAL_STEPS", 2)
    monkeypatch.setattr(tuning, "_XLM_R_STEPS", 2)
    with pytest.raises(KeyboardInterrupt):
        choices("begun", "xlm-roberta", progress=die)
    monkeypatch.setattr(tuning, "_XLM_R_STEPS", 3)
    assert choices("begun", "xlm-roberta") == choices("usual", "bert") == (2, 0.002)
    assert choices("longer", "xlm-roberta") == (4, 0.0014)
    assert choices("chosen", "xlm-roberta", learning_rate=0.001) == (2, 0.001)


@pytest.mark.parametrize(
    ("values", "outputs", "otherwise"),
    [
        ("1 1 0", ["1", "0"], "0"),
        ("spam spam ham", ["spam", "ham"], "ham"),
        ("a a b", ["b", "a"], "a"),
        ("normal offensive offensive hate hate hate", ["hate", "offensive", "normal"], "normal"),
        ("age age race sex sex sex", ["race", "age", "sex"], "unknown"),
    ],
)
def test_the_class_of_interest_is_found(values, outputs, otherwise):
    task, _ = class_task(values.split())
    assert (task.outputs, task.positive, task.otherwise) == (outputs, outputs[0], otherwise)


def test_nested_columns_are_ordered_and_a_blank_is_unknown():
    columns = {"a": ["OFF", "OFF", "NOT_OFF", "OFF"], "b": ["HS", "NOT_HS", "NOT_HS", ""]}
    task, labels = label_task(columns)
    assert (task.outputs, task.never_below) == (["b", "a"], {"a": "b"})
    np.testing.assert_array_equal(labels, [[1, 1], [0, 1], [0, 0], [np.nan, 1]])


@given(st.lists(st.tuples(st.integers(0, 2), st.integers(0, 30), st.integers(0, 90)), min_size=1))
def test_folds_never_divide_a_group_and_share_each_class_evenly(rows):
    kinds, *keys = zip(*rows, strict=True)
    labels = np.eye(3)[list(kinds)]
    folds = fold_numbers(labels, groups_sharing(*keys), 4, seed=0)
    for key in keys:
        assert len(set(zip(key, folds, strict=True))) == len(set(key))
    ungrouped = fold_numbers(labels, None, 4, seed=0)
    assert np.ptp([labels[ungrouped == fold].sum(axis=0) for fold in range(4)], axis=0).max() <= 1


def test_figures_match_scikit_learn_and_tests_tell_a_gain_from_chance():
    chance = np.random.default_rng(0)
    truth = chance.choice(3, 600, p=[0.1, 0.3, 0.6])
    good, poor = (np.where(chance.random(600) < p, truth, 2 - truth) for p in (0.9, 0.7))
    one_hot, (task, _) = np.eye(3), class_task(list("abc"))
    figures = class_figures(one_hot[truth], one_hot[good], "abc", exclusive=True)
    for kind in ("macro", "weighted"):
        assert figures[f"{kind}_f1"] == pytest.approx(f1_score(truth, good, average=kind))

    def runs(answers, count):
        parts = np.split(np.arange(600), count)
        return [Answers(p, one_hot[truth[p]], None, one_hot[answers[p]], 500) for p in parts]

    accuracy = summarise(task, runs(good, 1))["accuracy"]
    assert accuracy["high"] - accuracy["low"] == pytest.approx(0.04, abs=0.01)
    for count in (1, 6):
        assert compare(task, runs(good, count), runs(poor, count))["p"] < 0.05
        assert compare(task, runs(good, count), runs(good, count))["p"] == 1
