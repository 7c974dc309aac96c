import csv
from dataclasses import replace
from hashlib import sha256

import numpy as np
import pytest

pytest.importorskip("torch")

from toys import save_encoder

from hatesieve import InputError
from hatesieve.papers import one_class, ota, reproduce
from hatesieve.papers.budgets import PAPERS, budget_of
from hatesieve.papers.data import HATE_TASK, class_rows
from hatesieve.papers.study import TEST, Measured
from hatesieve.training import assessing
from hatesieve.training.options import Options


@pytest.mark.parametrize("paper", PAPERS)
def test_a_paper_runs_keeps_its_rows_apart_and_resumes(paper, corpora_folder, tmp_path):
    quick = budget_of(paper, "quick")
    scales = {
        name: replace(getattr(quick, name), rows=120, test_rows=60, attacked_rows=20)
        for name in ("headline", "small")
    }
    options = {"budget": replace(quick, **scales), "encoder": save_encoder(tmp_path / "tiny")}
    _, results = reproduce(paper, tmp_path / "out", **options)
    report = (tmp_path / "out/report.md").read_text()
    for shown in ("; paper ", "(p = ", "Million parameters", "rows 120 (paper: all)", "TF-IDF"):
        assert shown in report
    for path in (tmp_path / "out/folds").glob("*.csv"):
        parts = {}
        for line in csv.DictReader(path.read_text().splitlines()):
            parts.setdefault(line["part"], set()).add(line["row"])
        training, validation = parts.pop("training"), parts.pop("validation")
        assert training.isdisjoint(validation)
        assert (training | validation).isdisjoint(set().union(*parts.values()))
    said = []
    assert reproduce(paper, tmp_path / "out", say=said.append, **options)[1] == results
    assert said == []


def answers(task, truth, predicted, scores=None):
    classes = np.eye(len(task.outputs), dtype=np.float32)
    scores = classes[predicted] if scores is None else np.c_[scores, 1 - np.array(scores)]
    run = assessing.Tested(np.arange(len(truth)), classes[truth], scores, classes[predicted], 1)
    return Measured("model", task, {TEST: [run]}, [])


def test_errors_are_counted_by_class_and_on_texts_with_two_labels():
    task, rows = class_rows(["Same", "@a same", "x", "y", "z"], ["a", "b", "a", "a", "a"])
    truth, a = rows.labels.argmax(axis=1), task.outputs.index("a")
    section = ota._errors(answers(task, truth, [a, a, 1 - a, 1 - a, a]), rows)
    assert "Of its 3 errors, 1 fall on the 2 rows" in section.note
    table = {row[0]: dict(zip(section.header[1:], row[1:], strict=True)) for row in section.rows}
    assert table == {"a": {"a": "2", "b": "2"}, "b": {"a": "1", "b": "0"}}


def test_the_svms_errors_are_counted_at_both_ends():
    truth = [0, 0, 1, 1]
    two = answers(HATE_TASK, truth, truth, [0.6, 0.9, 0.4, 0.1])
    one = answers(HATE_TASK, truth, [0, 1, 0, 1])
    section = one_class._boundary_errors({"corpus": one}, {"corpus": two})
    assert [share for _, share in section.rows] == ["0.0", "50.0", "100.0"]


def test_every_budget_is_valid_and_only_the_full_one_has_no_departure():
    for paper, about in PAPERS.items():
        full = budget_of(paper, "paper")
        for name in about["budgets"]:
            budget = budget_of(paper, name)
            assert budget.small.options(method=paper).unused() == []
            assert bool(budget.headline.departures(full.headline)) == (name != "paper")
    with pytest.raises(InputError, match="There are: quick, cpu, paper"):
        budget_of("ota", "huge")


def test_options_that_an_earlier_release_had_keep_their_key():
    """Else a reproduction that was begun then would train its finished folds again."""
    assert sha256(repr(Options().identity()).encode()).hexdigest().startswith("a16591b1")
    assert Options(frozen_layers=2).identity() != Options().identity()
