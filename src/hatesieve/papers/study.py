"""Train and test a paper's models fold by fold, keeping what is finished so that a run resumes."""

import csv
import io
import json
import re
import shutil
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from typing import Any

import numpy as np

from hatesieve.detector import Detector
from hatesieve.scanning.output import whole_file
from hatesieve.training.assessing import Figure, Tested, compare, run_on, summarise
from hatesieve.training.clock import Clock
from hatesieve.training.fitting import Baseline, fit_model
from hatesieve.training.options import Options
from hatesieve.training.output import TOPICS_PAGE
from hatesieve.training.splitting import Split
from hatesieve.training.task import Rows, Task

TEST = "test"
# A further test whose name ends so is run with the defences off.
RAW = ", no defences"


@dataclass(frozen=True)
class Fold:
    """A split, and by name any further rows to test on."""

    split: Split
    more_tests: Mapping[str, Rows] = field(default_factory=dict)

    @property
    def tests(self) -> dict[str, Rows]:
        return {TEST: self.split.test, **self.more_tests}


@dataclass(frozen=True)
class Measured:
    """One model's answers in every fold, by test, and each fold's facts."""

    name: str
    task: Task
    tests: dict[str, list[Tested]]
    facts: list[dict[str, Any]]

    @cached_property
    def figures(self) -> dict[str, dict[str, Figure]]:
        """By test, then by name."""
        return {test: summarise(self.task, runs) for test, runs in self.tests.items()}

    def figure(self, name: str, test: str = TEST) -> Figure:
        return self.figures[test][name]

    def minus(self, other: "Measured", name: str) -> Figure:
        return compare(self.task, self.tests[TEST], other.tests[TEST], name)


def _write_rows(path: Path, task: Task, split: Split, tests: Mapping[str, Tested]) -> None:
    """Each row's number in its corpus and its part; for a test row, the answers too."""
    content = io.StringIO()
    writer = csv.writer(content, lineterminator="\n")
    kinds = ("truth", "predicted", "score")
    writer.writerow(["part", "row", *(f"{kind}:{name}" for kind in kinds for name in task.outputs)])
    for part, rows in (("training", split.training), ("validation", split.validation)):
        writer.writerows([part, row] for row in rows.ids.tolist())
    for part, run in tests.items():
        answers = np.hstack([run.truth, run.predicted, run.scores]).tolist()
        for row, values in zip(run.ids.tolist(), answers, strict=True):
            writer.writerow([part, row, *(f"{value:g}" for value in values)])
    with whole_file(path) as file:
        file.write(content.getvalue().encode())


def _read_rows(path: Path) -> dict[str, Tested]:
    parts: dict[str, list[list[str]]] = {}
    for part, *values in list(csv.reader(path.read_text("utf-8").splitlines()))[1:]:
        parts.setdefault(part, []).append(values)
    training_rows, _ = len(parts.pop("training")), parts.pop("validation")
    tests = {}
    for part, lines in parts.items():
        table = np.array(lines, float)
        truth, predicted, scores = np.hsplit(table[:, 1:].astype(np.float32), 3)
        tests[part] = Tested(table[:, 0].astype(int), truth, scores, predicted, training_rows)
    return tests


class Study:
    def __init__(
        self, folder: Path, say: Callable[[str], None], progress: Callable[[float], None]
    ) -> None:
        self._folder, self._work = folder, folder / "work"
        self.say, self._progress = say, progress
        self._has_trained = False
        self.measured: dict[str, Measured] = {}

    def _trained(
        self, task: Task, fold: Fold, options: Options, stem: Path
    ) -> tuple[dict[str, Tested], dict[str, Any]]:
        model, clock = self._work / "model", Clock(1, self.say, self._progress)
        started = time.monotonic()
        manifest = fit_model(
            task,
            fold.split,
            options,
            folder=model,
            checkpoints=self._work,
            say=self.say,
            progress=clock,
        )
        self._has_trained = True
        facts = manifest.training | {"seconds": round(time.monotonic() - started, 1)}
        if (model / TOPICS_PAGE).exists():
            shutil.copyfile(model / TOPICS_PAGE, stem.with_suffix(f".{TOPICS_PAGE}"))
        needed = {name.endswith(RAW) for name in fold.tests}
        detectors = {raw: Detector(model, raw=raw) for raw in needed}
        return {
            name: run_on(task, detectors[name.endswith(RAW)], rows, len(fold.split.training))
            for name, rows in fold.tests.items()
        }, facts

    @staticmethod
    def _baseline(
        task: Task, fold: Fold, options: Options
    ) -> tuple[dict[str, Tested], dict[str, Any]]:
        started = time.monotonic()
        model = Baseline(task, fold.split, options)
        facts = {"parameters": model.parameters, "seconds": round(time.monotonic() - started, 1)}
        return {name: model.run_on(rows) for name, rows in fold.tests.items()}, facts

    def _fold(
        self, name: str, task: Task, fold: Fold, number: int, options: Options, tfidf: bool
    ) -> tuple[dict[str, Tested], dict[str, Any]]:
        parts = (fold.split.training, fold.split.validation, *fold.tests.values())
        what = [tfidf, options.identity(), *(rows.fingerprint() for rows in parts), *fold.tests]
        # The name alone would let another encoder's or budget's results pass for these.
        key = sha256(repr(what).encode()).hexdigest()[:8]
        stem = self._folder / "folds" / f"{re.sub(r'[^a-z0-9]+', '-', name.lower())}-{number}-{key}"
        rows_file, facts_file = stem.with_suffix(".csv"), stem.with_suffix(".json")
        if not facts_file.exists():
            self.say(f"{name}, fold {number}: {len(fold.split.training):,} training rows.")
            stem.parent.mkdir(parents=True, exist_ok=True)
            tests, facts = (
                self._baseline(task, fold, options)
                if tfidf
                else self._trained(task, fold, options, stem)
            )
            _write_rows(rows_file, task, fold.split, tests)
            with whole_file(facts_file) as file:
                file.write(json.dumps(facts).encode())
        return _read_rows(rows_file), json.loads(facts_file.read_bytes())

    def run_together(
        self,
        task: Task,
        folds: Sequence[Fold],
        models: Mapping[str, Options],
        *,
        tfidf: bool = False,
    ) -> list[Measured]:
        """Models by name. They share what they have in common: a trained network, or topics."""
        done: dict[str, list[Any]] = {name: [] for name in models}
        for number, fold in enumerate(folds, 1):
            for name, options in models.items():
                done[name].append(self._fold(name, task, fold, number, options, tfidf))
            # A fold that was only read back must leave a later fold's checkpoint alone.
            if self._has_trained:
                shutil.rmtree(self._work)
                self._has_trained = False
        for name, results in done.items():
            tests = {test: [own[test] for own, _ in results] for test in folds[0].tests}
            self.measured[name] = Measured(name, task, tests, [facts for _, facts in results])
        return [self.measured[name] for name in models]

    def run(self, name: str, task: Task, folds: Sequence[Fold], options: Options) -> Measured:
        return self.run_together(task, folds, {name: options})[0]

    def tfidf(self, name: str, task: Task, folds: Sequence[Fold], options: Options) -> Measured:
        """The baseline, with these options' text preparation."""
        return self.run_together(task, folds, {name: options}, tfidf=True)[0]
