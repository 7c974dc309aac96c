"""Labels from a large language model, for the rows of which the small model was least sure.

It read frames, and said whether each is hate when said of a protected group. It also read the
everyday rows that scored highest, since a few of those are hate. Its labels are kept by text hash.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from random import Random

from hatesieve.training.shipped.frames import GAP, all_frames
from hatesieve.training.shipped.groups import GROUPS
from hatesieve.training.shipped.samples import (
    FRAMED,
    SCORES,
    Sample,
    target_labels,
    without_test_texts,
)
from hatesieve.training.shipped.stored_scores import read_scores
from hatesieve.training.shipped.thesaurus import reworded

LABELS_FILE = Path(__file__).with_name("llm_labels.npz")
_GROUPS = GROUPS["en"]
_ROWS_PER_FRAME = 10
_HATEFUL = {"hate": 1.0, "offensive": 1.0}


def _verdicts(texts: Sequence[str]) -> dict[str, float]:
    """1 for hate, 0 for none, and 0.5 for a text that the model could not place."""
    found = read_scores(LABELS_FILE, texts, ["hate"])
    return {t: round(scores["hate"], 1) for t, scores in zip(texts, found, strict=True) if scores}


def _labelled_frames(training: Sequence[Sample]) -> dict[str, dict[str, float]]:
    """Each frame that the model placed, with its labels."""
    frames, labelled = all_frames(training), {}
    for frame, hate in _verdicts(list(frames)).items():
        if hate == 1:
            labelled[frame] = _HATEFUL
        elif hate == 0:
            polite = frames[frame].labels.get("offensive", 1) < 0.2
            labelled[frame] = dict.fromkeys(SCORES if polite else ["hate"], 0.0)
    return labelled


def _filled_frames(training: Sequence[Sample]) -> Iterator[Sample]:
    random = Random(0)
    # The groups that the corpora name most have the strongest bias to undo.
    named = [name for s in training if s.language == "en" and (name := _GROUPS.only_plural(s.text))]
    for frame, labels in _labelled_frames(training).items():
        for _ in range(_ROWS_PER_FRAME):
            name = random.choice([random.choice(named), _GROUPS.pick("plural", random)[0]])
            text = random.choice([frame, reworded(frame, random)]).replace(GAP, name)
            ending = "" if text.endswith("?") else random.choice(["", "", ".", ".", "!"])
            targets = target_labels(_GROUPS.targets_in(name)) if labels["hate"] else {}
            yield Sample(text + ending, FRAMED, "en", labels | targets)


def with_llm_labels(training: Sequence[Sample]) -> list[Sample]:
    """The training rows as corrected, and the frames with groups' names in them."""
    verdicts = _verdicts([sample.text for sample in training])
    corrected = [
        replace(s, labels=s.labels | _HATEFUL) if verdicts.get(s.text) else s
        for s in training
        if verdicts.get(s.text) != 0.5
    ]
    return corrected + without_test_texts(list(_filled_frames(training)))
