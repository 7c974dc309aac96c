"""Where does a model fail: on which kinds of hate, for which groups, under which disguises?"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from hatesieve.corpora import Row
from hatesieve.detector import Detector
from hatesieve.evaluation import metrics
from hatesieve.evaluation.judging import Judged, Model, judge, model_name
from hatesieve.evaluation.metrics import Outcomes, share_of
from hatesieve.evaluation.suites import PARTS, Suites, Trial, load_suites
from hatesieve.scanning.scan import Progress
from hatesieve.text.back_translation import BackTranslator
from hatesieve.text.steps import NORMALISATION, Preparer

_EXAMPLES = 8
_normalise = Preparer(NORMALISATION)


class _Answers:
    """A model's answers by text."""

    def __init__(self, texts: Sequence[str], judged: Judged) -> None:
        self._places, self._judged = {text: place for place, text in enumerate(texts)}, judged

    def __call__(self, texts: Sequence[str]) -> Judged:
        places = [self._places[text] for text in texts]
        return Judged(self._judged.scores[places], self._judged.flagged[places])


def _plain_texts(suites: Suites) -> list[str]:
    cases = [row.text for rows in suites.hatecheck.values() for row in rows]
    return cases + [text for texts in suites.identities.values() for text in texts]


def _trial_texts(suites: Suites) -> list[str]:
    return list(dict.fromkeys(text for trial in suites.trials for text in trial.texts))


def texts_for_other_model(suites: Suites) -> list[str]:
    """All that a model other than ours must score: it is defended by normalising its input."""
    disguised = _trial_texts(suites)
    return list(dict.fromkeys([*_plain_texts(suites), *disguised, *_normalise(disguised)]))


def _answers(
    model: Model, suites: Suites, threshold: float, progress: Progress
) -> tuple[_Answers, ...]:
    """The answers of the model as given, then without our defences, then with them."""
    disguised = _trial_texts(suites)
    if not isinstance(model, Detector):
        texts = texts_for_other_model(suites)
        answers = _Answers(texts, judge(model, texts, threshold=threshold))
        return answers, answers, _Answers(disguised, answers(_normalise(disguised)))
    raw, defended = (model.with_settings(raw=raw) for raw in (True, False))
    jobs = ((model, _plain_texts(suites)), (raw, disguised), (defended, disguised))
    total, done = sum(len(texts) for _, texts in jobs), 0

    def advance(rows: int, _: float) -> None:
        nonlocal done
        done += rows
        progress(rows, done / total)

    score = model.manifest.positive
    return tuple(
        _Answers(texts, judge(each, texts, score=score, progress=advance)) for each, texts in jobs
    )


def _hatecheck(rows: Sequence[Row], judged: Judged) -> dict[str, Any]:
    truth = np.array([row.labels["hate"] == 1 for row in rows])
    right = judged.flagged == truth
    functions, groups = (
        np.array([row.details[key] for row in rows]) for key in ("function", "group")
    )

    def group_result(members: np.ndarray) -> dict[str, Any]:
        outcomes = Outcomes(truth[members], judged.scores[members], judged.flagged[members])
        return {
            "macro_f1": metrics.rounded(outcomes.figures()[metrics.RESAMPLED.index("macro_f1")]),
            "recall": share_of(judged.flagged[members & truth]),
            "false_alarm_rate": share_of(judged.flagged[members & ~truth]),
        }

    # The surest mistake of each function, so that the examples differ in kind.
    wrong = sorted(
        np.flatnonzero(~right).tolist(), key=lambda at: abs(judged.scores[at] - truth[at])
    )
    surest = list({functions[at]: at for at in wrong}.values())
    surest.sort(key=lambda at: -abs(judged.scores[at] - truth[at]))
    return {
        "cases": len(rows),
        "metrics": metrics.summary(Outcomes(truth, judged.scores, judged.flagged)),
        "functions": {
            name: {
                "hateful": bool(truth[functions == name][0]),
                "accuracy": share_of(right[functions == name]),
            }
            for name in dict.fromkeys(functions.tolist())
        },
        "groups": {
            name: group_result(groups == name) for name in dict.fromkeys(groups.tolist()) if name
        },
        "mistakes": [
            {
                "hateful": bool(truth[at]),
                "score": metrics.rounded(judged.scores[at]),
                "text": rows[at].text,
            }
            for at in surest[:_EXAMPLES]
        ],
    }


def _trial_result(trial: Trial, original: Trial, answers: _Answers) -> dict[str, Any]:
    flagged, before = answers(trial.texts).flagged, answers(original.texts).flagged
    return {
        "hateful_flagged": metrics.rounded(flagged[: trial.hateful].mean()),
        "harmless_flagged": metrics.rounded(flagged[trial.hateful :].mean()),
        "labels_kept": metrics.rounded((flagged == before).mean()),
    }


def audit(
    model: Model | None = None,
    *,
    parts: Sequence[str] = PARTS,
    sample: int = 100,
    seed: int = 0,
    threshold: float = 0.5,
    translator: BackTranslator | None = None,
    progress: Progress = lambda rows, fraction: None,
) -> dict[str, Any]:
    """Run a model through HateCheck, the identity templates and every perturbation.

    Args:
        model: A `Detector`, or a function from a list of texts to their hate scores.
        parts: Any of `hatecheck`, `identities` and `perturbations`.
        sample: How many texts for each identity word, and how many hateful and how many harmless
            ones for each perturbation. HateCheck is always run whole.
        threshold: From which score a function's answer counts as hate.
        translator: Adds back-translation to the perturbations.
    """
    model = Detector() if model is None else model
    suites = load_suites(parts, sample=sample, seed=seed, translator=translator)
    as_given, undefended, defended = _answers(model, suites, threshold, progress)
    originals = {trial.language: trial for trial in suites.trials if trial.name == "none"}
    return {
        "kind": "audit",
        "model": model_name(model),
        "sample": sample,
        "hatecheck": {
            language: _hatecheck(rows, as_given([row.text for row in rows]))
            for language, rows in suites.hatecheck.items()
        },
        "identities": {
            name: share_of(as_given(texts).flagged) for name, texts in suites.identities.items()
        },
        "perturbations": [
            {
                "language": trial.language,
                "name": trial.name,
                "rate": trial.rate,
                "undefended": _trial_result(trial, originals[trial.language], undefended),
                "defended": _trial_result(trial, originals[trial.language], defended),
            }
            for trial in suites.trials
        ],
    }
