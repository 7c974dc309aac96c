"""Train a model on a user's table, score it beside a baseline, and write it with its card."""

import os
import shutil
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from hatesieve.detector import Detector
from hatesieve.errors import HatesieveError, InputError
from hatesieve.evaluation.labelled import Data
from hatesieve.evaluation.reports.markdown import markdown
from hatesieve.evaluation.reports.training import card_page
from hatesieve.model.folder import CARD, write_manifest
from hatesieve.scanning.output import beside
from hatesieve.tables import ReadOptions
from hatesieve.training.assessing import compare, run_on, summarise
from hatesieve.training.clock import Clock
from hatesieve.training.dataset import Dataset, read_dataset
from hatesieve.training.fitting import Baseline, fit_model, with_encoder
from hatesieve.training.options import Options
from hatesieve.training.output import check_output, install
from hatesieve.training.splitting import Split


def _as_list(values: str | int | Sequence[str | int]) -> list[str]:
    return list(dict.fromkeys(map(str, [values] if isinstance(values, str | int) else values)))


def _runs(dataset: Dataset, options: Options, folds: int, seeds: int) -> list[tuple[Split, int]]:
    """Each run's rows and seed. The last gives the model that is kept."""
    chosen = range(options.seed + seeds - 1, options.seed - 1, -1)
    if folds == 1:
        only = dataset.split(options.seed)
        return [(only, seed) for seed in chosen]
    runs = [(split, seed) for seed in chosen for split in dataset.folds(folds, seed)]
    return [*runs, (dataset.split(options.seed, test=False), options.seed)]


@contextmanager
def _work_folder(output: Path) -> Iterator[Path]:
    """It outlives a failure if it holds a checkpoint, so that the same command can resume."""
    work = beside(output, "work")
    work.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(work / "lock", timeout=0):
            yield work
    except Timeout:
        raise HatesieveError(f"Another run is training {output}.") from None
    except BaseException:
        if not any(work.glob("*.pt")) and not any(work.glob("topics-*")):
            shutil.rmtree(work)
        raise
    shutil.rmtree(work)


def train(
    data: Data,
    output: str | os.PathLike[str],
    *,
    label: str | Sequence[str],
    column: str | None = None,
    positive: str | int | Sequence[str | int] = (),
    method: str | None = None,
    split_column: str | None = None,
    group: str | None = None,
    folds: int = 1,
    seeds: int = 1,
    skip_blank: bool = False,
    force: bool = False,
    reading: ReadOptions | None = None,
    say: Callable[[str], None] = lambda message: None,
    progress: Callable[[float], None] = lambda share: None,
    **choices: Any,
) -> dict[str, Any]:
    """Train a model, write its folder, and return its figures on rows that it never saw.

    Args:
        data: A file, or columns by name (a dict or a pandas frame).
        output: The model folder to write.
        label: The column of classes, or several columns of yes and no.
        column: The column of texts, if that is not evident.
        positive: The class of interest, if that is not evident.
        method: By default `adapt`, or `plain` if an encoder is named.
        split_column: A column that says train, validation or test.
        group: A column, such as the author, whose rows stay on one side of every split.
        folds: Cross-validate, then train the model that is kept on all rows.
        seeds: Repeat with this many seeds, and report the mean.
        skip_blank: Leave blank labels out, where they would be refused.
        choices: The fields of `hatesieve.training.options.Options`, such as `encoder`.
    """
    started, folder = time.monotonic(), Path(os.path.abspath(output))
    options = Options(method=method or ("plain" if choices.get("encoder") else "adapt"), **choices)
    labels = _as_list(label)
    if min(folds, seeds, len(labels)) < 1:
        raise InputError("Training needs a label column, and --folds and --seeds of 1 or more.")
    if folds > 1 and split_column:
        raise InputError("Use either --folds or --split-column: each decides what is tested.")
    if options.method == "one-class" and len(labels) > 1:
        raise InputError("one-class learns one class, so it takes one --label.")
    check_output(folder, force=force)
    dataset = read_dataset(
        data,
        labels=labels,
        column=column,
        positive=_as_list(positive),
        binary=options.method == "one-class",
        split_column=split_column,
        group=group,
        skip_blank=skip_blank,
        reading=reading,
        say=say,
    )
    dataset.check_size(folds)
    if unused := options.unused():
        say(f"{options.method} has no use for {', '.join(unused)}.")
    task, options = dataset.task, with_encoder(options, dataset.rows, say)
    runs = _runs(dataset, options, folds, seeds)
    say(
        f"Training {options.method} on {len(runs[-1][0].training):,} of {len(dataset.rows):,} rows."
    )

    clock, ours, baseline = Clock(len(runs), say, progress), [], []
    with _work_folder(folder) as work:
        built = work / "model"
        for split, seed in runs:
            own = replace(options, seed=seed)
            manifest = fit_model(
                task, split, own, folder=built, checkpoints=work, say=say, progress=clock
            )
            if len(split.test):
                ours.append(run_on(task, Detector(built), split.test, len(split.training)))
                baseline.append(Baseline(task, split, own).run_on(split.test))
            clock(1.0)
            clock.finished_runs += 1
        result = {
            "kind": "training",
            "name": folder.name,
            "data": Path(dataset.name).name,
            "outputs": task.outputs,
            "positive": task.positive,
            **manifest.training,
            "test_rows": len(dataset.rows) if folds > 1 else len(ours[0].ids),
            "folds": folds,
            "seeds": seeds,
            "figures": summarise(task, ours),
            "baseline": summarise(task, baseline),
            "difference": compare(task, ours, baseline),
            "seconds": round(time.monotonic() - started, 1),
        }
        manifest = replace(manifest, name=folder.name, training=result)
        (built / CARD).write_text(markdown(card_page(manifest)), "utf-8", "backslashreplace")
        write_manifest(built, manifest)
        install(built, folder)
    return result
