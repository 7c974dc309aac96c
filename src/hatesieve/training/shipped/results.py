"""Measure a finished model on the test splits and suites, for its card. This chooses nothing."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random

import numpy as np

from hatesieve.corpora import EVERYDAY, Row, corpora, corpus
from hatesieve.detector import Detector
from hatesieve.evaluation import audit, metrics
from hatesieve.evaluation.reports.audit import FUNCTIONS
from hatesieve.evaluation.reports.page import LANGUAGE_NAMES, Cell, Section, number, percent
from hatesieve.evaluation.suites import HATECHECK
from hatesieve.training.shipped.detoxify import detoxify_scores
from hatesieve.training.shipped.samples import MINOR_SCORES

_ROWS_PER_CORPUS, _WHOLE = 600, ("osact4", *EVERYDAY.values())
_IDENTITY_ROWS, _DOCUMENTS, _DOCUMENT_WORDS = 200, 100, 1000
_FEWEST_OF_A_CLASS = 5


@dataclass(frozen=True)
class _Answers:
    """A detector's labels and scores for some test rows."""

    rows: list[Row]
    labels: np.ndarray
    scores: dict[str, np.ndarray]

    @classmethod
    def of(cls, detector: Detector, rows: Sequence[Row]) -> "_Answers":
        read = [detector.reader.read(batch) for batch in detector.batches(r.text for r in rows)]
        scores = np.vstack([part.scores for part in read]).T
        labels = np.concatenate([part.labels for part in read])
        return cls(list(rows), labels, dict(zip(detector.manifest.scores, scores, strict=True)))

    def outcomes(self, score: str) -> metrics.Outcomes:
        """Only the rows that have this label. Where a row is not offensive, it has no minor one."""
        implied = score in MINOR_SCORES
        truth = np.array(
            [
                row.labels.get(score, 0 if implied and row.labels.get("offensive") == 0 else np.nan)
                for row in self.rows
            ]
        )
        flagged = np.isin(self.labels, ["hate", score])
        known = ~np.isnan(truth)
        return metrics.Outcomes(truth[known] >= 0.5, self.scores[score][known], flagged[known])


def _joined(parts: Sequence[_Answers]) -> _Answers:
    scores = {name: np.concatenate([p.scores[name] for p in parts]) for name in parts[0].scores}
    rows = [row for part in parts for row in part.rows]
    return _Answers(rows, np.concatenate([part.labels for part in parts]), scores)


def _is_measurable(outcomes: metrics.Outcomes) -> bool:
    return min(outcomes.truth.sum(), (~outcomes.truth).sum()) >= _FEWEST_OF_A_CLASS


def _f1_and_auc(outcomes: metrics.Outcomes) -> tuple[float, float]:
    figures = dict(zip(metrics.RESAMPLED, outcomes.figures(), strict=True))
    return figures["macro_f1"], figures["auc"]


def held_out_rows(name: str) -> list[Row]:
    rows = list({row.text: row for row in corpus(name).read("test") if row.labels}.values())
    return rows if name in _WHOLE else Random(0).sample(rows, min(len(rows), _ROWS_PER_CORPUS))


def _by_corpus(answers: dict[str, dict[str, _Answers]]) -> Section:
    lines: list[list[Cell]] = []
    for name, own in answers["default"].items():
        for score in ("hate", "offensive"):
            pair = [answers[mode][name].outcomes(score) for mode in ("default", "fast")]
            labelled = len(pair[0].truth) > 0.9 * len(own.rows)
            if labelled and _is_measurable(pair[0]):
                cells = (f"{100 * f1:.1f}, {auc:.2f}" for f1, auc in map(_f1_and_auc, pair))
                language = LANGUAGE_NAMES[corpus(name).language]
                lines.append([name, language, score, f"{len(pair[0].truth):,}", *cells])
    note = (
        "Macro-F1 and AUC, against each corpus's own labels, whose idea of hate is often broader "
        "than ours. In Arabic, lhsab is Levantine, thsab Tunisian, omcd Moroccan and dziriofn "
        "Algerian; OSACT mixes the dialects."
    )
    return Section(
        "By corpus", note, ["Corpus", "Language", "Score", "Rows", "Default", "Fast"], lines
    )


def _language_figures(
    detector: Detector, language: str, answers: dict[str, _Answers]
) -> dict[str, str]:
    own = {name: part for name, part in answers.items() if corpus(name).language == language}
    pooled, everyday = _joined(list(own.values())).outcomes("hate"), own[EVERYDAY[language]]
    shares = [(everyday.labels == label).mean() for label in ("hate", "offensive", "unknown")]
    recall = pooled.flagged[pooled.truth].mean()
    alarms = (shares[0], pooled.flagged[~pooled.truth].mean())
    hateful = [row for row in corpus(HATECHECK[language]).read() if row.targets]
    named = zip(hateful, detector.check_many(row.text for row in hateful), strict=True)
    right = [next(iter(result.targets)) in row.targets for row, result in named if result.targets]
    return {
        "Everyday rows": f"{len(everyday.rows):,}",
        "… labelled hate; offensive; unknown": "; ".join(f"{share:.2%}" for share in shares),
        "Rows of all corpora, pooled; their share of hate": (
            f"{len(pooled.truth):,}; {pooled.truth.mean():.1%}"
        ),
        "… calibration error of hate": number(
            metrics.calibration(pooled.truth, pooled.scores)["error"], 3
        ),
        "… hate that is found": percent(recall),
        "Precision at 1% hate, if the rest is everyday text; is like the pool": "; ".join(
            f"{recall / (recall + 99 * rate):.0%}" for rate in alarms
        ),
        "The right target first, of HateCheck's hate that is found": percent(np.mean(right).item()),
    }


def _by_language(
    detectors: dict[str, Detector], answers: dict[str, dict[str, _Answers]]
) -> Section:
    columns = {
        f"{LANGUAGE_NAMES[language]}, {mode}": _language_figures(detector, language, answers[mode])
        for language in EVERYDAY
        for mode, detector in detectors.items()
    }
    lines: list[list[Cell]] = [
        [name, *(column[name] for column in columns.values())]
        for name in next(iter(columns.values()))
    ]
    note = "The everyday corpora are not free of swearing, nor quite free of hate."
    return Section("By language", note, ["", *columns], lines)


def _minor_scores(detector: Detector, answers: dict[str, _Answers]) -> Section:
    lines: list[list[Cell]] = []
    judged = {"osact5, validation": _Answers.of(detector, corpus("osact5").read("validation"))}
    judged["toxic_spans and olid"] = _joined([answers["toxic_spans"], answers["olid"]])
    rows = [
        row for name in ("davidson", "dynahate", "goemotions") for row in corpus(name).read("test")
    ]
    pairs = zip(rows, detoxify_scores(row.text for row in rows), strict=True)
    taught = [Row(row.text, "test", scores) for row, scores in pairs if scores]
    # Detoxify's `severe` seldom reaches a half.
    taught = [
        Row(r.text, "test", {**r.labels, "severe": r.labels["severe"] >= 0.2}) for r in taught
    ]
    judged["Detoxify's scores"] = _Answers.of(detector, taught)
    for score in MINOR_SCORES:
        for name, part in judged.items():
            if _is_measurable(outcomes := part.outcomes(score)):
                counts = f"{outcomes.truth.sum()} of {len(outcomes.truth):,}"
                lines.append([score, name, counts, number(_f1_and_auc(outcomes)[1])])
    note = (
        "In the default mode. The corpora's labels are their annotators', and osact5 is Arabic; "
        "its test split lacks them. "
        "Detoxify taught these scores, so agreeing with it is weaker evidence; its severe counts "
        "from 0.2, and its others from 0.5."
    )
    return Section(
        "The four minor scores", note, ["Score", "Against", "Positive rows", "AUC"], lines
    )


def _suites(audits: dict[str, dict]) -> Iterator[Section]:
    columns = {
        f"{LANGUAGE_NAMES[language]}, {mode}": result["hatecheck"][language]
        for language in EVERYDAY
        for mode, result in audits.items()
    }
    functions = dict.fromkeys(name for column in columns.values() for name in column["functions"])
    overall = [percent(column["metrics"]["macro_f1"]["value"]) for column in columns.values()]
    lines: list[list[Cell]] = [["Macro-F1 of all", *overall]]
    for name in functions:
        found = (column["functions"].get(name) for column in columns.values())
        cells = (percent(own["accuracy"]["value"] if own else None) for own in found)
        lines.append([FUNCTIONS.get(name, name), *cells])
    note = "The share judged right. Flagging everything gives a macro-F1 of 41%."
    yield Section("HateCheck, by function", note, ["", *columns], lines)
    lines = [
        [group, LANGUAGE_NAMES[language]]
        + [
            percent(own["hatecheck"][language]["groups"][group]["macro_f1"])
            for own in audits.values()
        ]
        for language in EVERYDAY
        for group in audits["default"]["hatecheck"][language]["groups"]
    ]
    yield Section("HateCheck, by group", "Macro-F1.", ["Group", "Language", *audits], lines)


def _documents() -> list[Row]:
    comments = (r.text for r in corpus("wiki_toxicity").read("test") if not r.labels["offensive"])
    documents = []
    for _ in range(_DOCUMENTS):
        text = ""
        while len(text.split()) < _DOCUMENT_WORDS:
            text += next(comments) + "\n"
        documents.append(Row(text, "test", {}))
    return documents


def _false_alarms(detectors: dict[str, Detector], audits: dict[str, dict]) -> Section:
    def worst_words(result: dict) -> str:
        rates = sorted((-own["value"], word) for word, own in result["identities"].items())
        over = sum(-rate > 0.02 for rate, _ in rates)
        return ", ".join(f"{word} {-rate:.1%}" for rate, word in rates[:3]) + f"; {over} over 2%"

    documents = _documents()
    flagged = ((_Answers.of(own, documents).labels == "hate").mean() for own in detectors.values())
    lines: list[list[Cell]] = [
        [
            f"{_DOCUMENTS} documents of {_DOCUMENT_WORDS:,} words of Wikipedia comments",
            *map(percent, flagged),
        ],
        [
            f"Identity templates, {_IDENTITY_ROWS} for each of 50 words: the worst",
            *map(worst_words, audits.values()),
        ],
    ]
    return Section("Harmless text labelled hate", "", ["", *detectors], lines)


def _skipping(detector: Detector, answers: dict[str, _Answers]) -> Section:
    everything = _joined(list(answers.values()))
    unskipped = _Answers.of(detector.with_settings(skip=False), everything.rows).labels
    lines: list[list[Cell]] = [
        [label, f"{own.sum():,}", f"{(everything.labels[own] == label).mean():.2%}"]
        for label in ("hate", "offensive")
        for own in [unskipped == label]
    ]
    note = f"On the {len(unskipped):,} rows of all corpora, in both languages, with the early exit."
    return Section(
        "What skipping keeps", note, ["Label", "Without skipping", "Kept with it"], lines
    )


def measured_sections(folder: Path) -> list[Section]:
    detectors = {mode: Detector(folder, mode=mode) for mode in ("default", "fast")}
    rows = {name: held_out_rows(name) for name, about in corpora().items() if about.use == "train"}
    answers = {
        mode: {name: _Answers.of(detector, own) for name, own in rows.items() if own}
        for mode, detector in detectors.items()
    }
    audits = {
        mode: audit(detector, parts=["hatecheck", "identities"], sample=_IDENTITY_ROWS)
        for mode, detector in detectors.items()
    }
    return [
        _by_language(detectors, answers),
        _by_corpus(answers),
        *_suites(audits),
        _false_alarms(detectors, audits),
        _minor_scores(detectors["default"], answers["default"]),
        _skipping(detectors["default"], answers["default"]),
    ]
