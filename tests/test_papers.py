import csv
from dataclasses import replace
from hashlib import sha256

import pytest

pytest.importorskip("torch")

from toys import save_encoder

from hatesieve import InputError
from hatesieve.papers import reproduce
from hatesieve.papers.budgets import PAPERS, budget_of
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
