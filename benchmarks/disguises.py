"""How many labels survive each disguise, what the defences do to honest text, and how they scale.

`--peers` gives Detoxify's figures instead, on every second text of the same English sample.
"""

import sys
from typing import Any

import numpy as np
from measuring import distinct_texts, save, seconds

from hatesieve import Detector
from hatesieve.evaluation.suites import perturbation_sample
from hatesieve.text.perturbations import REVERSIBLE, perturb
from hatesieve.text.steps import DEFAULT_STEPS, Preparer

RATES = dict.fromkeys(REVERSIBLE, 0.6) | {
    "separators": 0.6,
    "leetspeak": 0.6,
    "spaced_letters": 0.6,
}
RATES |= {"padding": 1.0, "typos": 0.3}
AWKWARD = [
    "a ",
    "a.",
    "1a ",
    "<a ",
    "[b",
    "**a",
    "&amp;",
    "@a",
    "ﷺ",
    "e\u0301",
    "' a. ",
    "thecat",
    "ٮ ",
]


def labels_kept(label: Any, texts: list[str], hateful: int) -> dict[str, Any]:
    before, kept = np.array(label(texts)), {}
    was_hate = (before == "hate") & (np.arange(len(texts)) < hateful)
    for name, rate in RATES.items():
        disguised = [perturb(text, name, rate=rate) for text in texts]
        if disguised[:hateful] != texts[:hateful]:
            after = np.array(label(disguised))
            added = (after[hateful:] == "hate").mean() - (before[hateful:] == "hate").mean()
            figures = {
                "all": (after == before).mean(),
                "hate": (after[was_hate] == "hate").mean(),
                "harmless added": added,
            }
            kept[name] = {key: round(float(value), 4) for key, value in figures.items()}
    return {"texts": len(texts), **kept}


def labeller(**options: Any) -> Any:
    detector = Detector(**options)
    return lambda texts: [result.label for result in detector.check_many(texts)]


def changed_by_defences(mode: str, texts: list[str]) -> dict[str, Any]:
    """Only a text that the defences rewrite can change its label, so only those are scored."""
    plain = Preparer(["markup", "links", "fold", "squeeze"])(texts)
    defended = Preparer([*DEFAULT_STEPS, "spelling"])(texts)
    rewritten = [text for text, a, b in zip(texts, plain, defended, strict=True) if a != b]
    changed = np.array(labeller(mode=mode)(rewritten)) != np.array(
        labeller(mode=mode, raw=True)(rewritten)
    )
    return {"texts": len(texts), "rewritten": len(rewritten), "changed": int(changed.sum())}


def growth(unit: str) -> float:
    """Time for ten times the length, over the time for one: 10 is linear."""
    prepare = Preparer()
    short, long = (
        seconds(lambda n=n: prepare([unit * (n // len(unit))]), repeats=3)
        for n in (20_000, 200_000)
    )
    return round(long / short, 1)


def ours() -> dict[str, Any]:
    samples = {language: perturbation_sample(language, 200) for language in ("en", "ar")}
    return {
        "labels kept": {
            f"{language}, {mode}": labels_kept(labeller(mode=mode), sample.texts, sample.hateful)
            for language, sample in samples.items()
            for mode in ("default", "fast")
        },
        "everyday labels changed": {
            f"{name}, {mode}": changed_by_defences(mode, distinct_texts(name))
            for name in ("goemotions", "arabic_sentiment")
            for mode in ("default", "fast")
        },
        "growth at ten times the length": {unit: growth(unit) for unit in AWKWARD},
    }


def peer() -> dict[str, Any]:
    from peers import Detoxify

    detoxify, sample = Detoxify(by_length=True), perturbation_sample("en", 200)

    def label(texts: list[str]) -> list[str]:
        return np.where(detoxify(texts) >= 0.5, "hate", "clean").tolist()

    return {
        "labels kept": {
            "en, Detoxify toxic": labels_kept(label, sample.texts[::2], sample.hateful // 2)
        }
    }


if __name__ == "__main__":
    save(*(("disguises_peers", peer()) if "--peers" in sys.argv else ("disguises", ours())))
