"""What is in my corpus, and what is wrong with it?"""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from importlib.util import find_spec
from itertools import combinations
from random import Random
from typing import Any

import numpy as np

from hatesieve.errors import InputError
from hatesieve.evaluation.labelled import Data, Labelled, read_labelled, unified
from hatesieve.evaluation.metrics import rounded
from hatesieve.tables import ReadOptions
from hatesieve.text.hashes import text_hashes
from hatesieve.text.language import LANGUAGES, identify
from hatesieve.text.lexicon import commonness
from hatesieve.text.overlap import content_hashes
from hatesieve.text.steps import Preparer

_MOST_CLASSES, _TELLING_WORDS, _EXAMPLES, _EXAMPLE_CHARACTERS = 50, 12, 10, 300
_SPACY_MODEL, _TAGGED_PER_CLASS, _TAGGED_CHARACTERS = "en_core_web_sm", 2000, 20_000
_URL = re.compile(r"https?://|(?<!/)www\.")
_TOKEN = re.compile(r"(?:https?://|www\.)\S+|[@\w]+(?:[./]\w+)*|['’]\w+|\.{2,}|\S")
_WORD = re.compile(r"[^\W\d_]+(?:'[^\W\d_]+)?")
_TEXTS_PER_PASS = 2000
_FUNCTION_WORD = 6.5  # Zipf frequency


def _word_classes(by_class: dict[str, list[str]]) -> dict[str, dict[str, float | None]]:
    """Mean nouns and verbs in a sample of each class's English texts, if spaCy's model is here."""
    means: dict[str, dict[str, float | None]] = {
        name: {"nouns": None, "verbs": None} for name in by_class
    }
    if find_spec("spacy") is None or find_spec(_SPACY_MODEL) is None:
        return means
    import spacy

    tagger = spacy.load(_SPACY_MODEL, exclude=["parser", "ner", "lemmatizer"])
    for name, texts in by_class.items():
        short = [text for text in texts if len(text) <= _TAGGED_CHARACTERS]
        if sample := Random(0).sample(short, min(len(short), _TAGGED_PER_CLASS)):
            tags = Counter(token.pos_ for document in tagger.pipe(sample) for token in document)
            nouns, verbs = tags["NOUN"] + tags["PROPN"], tags["VERB"]
            means[name] = {
                "nouns": rounded(nouns / len(sample)),
                "verbs": rounded(verbs / len(sample)),
            }
    return means


def jensen_shannon(first: Counter[str], second: Counter[str]) -> float | None:
    """The divergence in bits: 0 for the same word frequencies, 1 for no word in common."""
    if not first or not second:
        return None
    shared = first.keys() & second.keys()
    p, q = (
        np.array([side[word] for word in shared], float) / side.total() for side in (first, second)
    )
    alone = 2 - p.sum() - q.sum()  # A word of one side alone adds its whole share.
    return rounded(abs(alone + p @ np.log2(2 * p / (p + q)) + q @ np.log2(2 * q / (p + q))) / 2)


def _telling_words(own: Counter[str], everyone: Counter[str]) -> list[str]:
    """By log-odds over their uncertainty, with the whole corpus as prior (Monroe et al. 2008)."""
    words = [word for word in own if commonness(word) < _FUNCTION_WORD]
    inside, overall = (np.array([side[word] for word in words], float) for side in (own, everyone))
    mine, rest = inside + overall, 2 * overall - inside
    my_total, rest_total = own.total() + everyone.total(), 2 * everyone.total() - own.total()
    odds = np.log(mine / (my_total - mine + 1)) - np.log(rest / (rest_total - rest + 1))
    strength = odds / np.sqrt(1 / mine + 1 / rest)
    return [
        words[at]
        for at in np.argsort(-strength, kind="stable")[:_TELLING_WORDS]
        if strength[at] > 0
    ]


def _repeats(data: Labelled, keys: np.ndarray, splits: Sequence[str] | None) -> dict[str, Any]:
    _, places, counts = np.unique(keys, return_inverse=True, return_counts=True)
    groups = defaultdict(list)
    for at in np.flatnonzero(counts[places] > 1).tolist():
        groups[places[at]].append(at)

    def found(members: list[list[int]]) -> dict[str, Any]:
        examples = [
            {
                "rows": [data.rows[at] for at in group[:10]],
                "labels": sorted({data.labels[at] for at in group}),
                "text": data.texts[group[0]][:_EXAMPLE_CHARACTERS],
            }
            for group in sorted(members, key=len, reverse=True)[:_EXAMPLES]
        ]
        return {"texts": len(members), "rows": sum(map(len, members)), "examples": examples}

    repeated = list(groups.values())
    result = {
        "duplicates": found(repeated),
        "conflicts": found(
            [group for group in repeated if len({data.labels[at] for at in group}) > 1]
        ),
        "leaks": None,
    }
    if splits is not None:
        spread = [(group, sorted({splits[at] for at in group})) for group in repeated]
        pairs = Counter(pair for _, names in spread for pair in combinations(names, 2))
        between = [{"splits": list(pair), "texts": count} for pair, count in pairs.most_common()]
        result["leaks"] = found([group for group, names in spread if len(names) > 1]) | {
            "between": between
        }
    return result


def profile(
    data: Data,
    *,
    label: str,
    column: str | None = None,
    split_column: str | None = None,
    reading: ReadOptions | None = None,
) -> dict[str, Any]:
    """Describe each class of a labelled corpus, and find its repeats, conflicts and leaks.

    `data` is a file, or columns by name. Repeats are counted twice: of the `exact` text, and
    `normalised`, where case, links, mentions and punctuation do not count.
    """
    others = [split_column] if split_column else []
    rows = read_labelled(data, label=label, column=column, others=others, reading=reading)
    sizes = Counter(rows.labels)
    if len(sizes) > _MOST_CLASSES:
        raise InputError(
            f"{label!r} has {len(sizes):,} different values; a profile takes up to {_MOST_CLASSES} "
            "classes."
        )
    by_class: dict[str, list[str]] = {name: [] for name, _ in sizes.most_common()}
    english: dict[str, list[str]] = {name: [] for name in by_class}
    words: dict[str, Counter[str]] = {name: Counter() for name in by_class}
    languages: Counter[str] = Counter()
    prepare = Preparer()
    for start in range(0, len(rows.texts), _TEXTS_PER_PASS):
        texts, labels = (
            values[start : start + _TEXTS_PER_PASS] for values in (rows.texts, rows.labels)
        )
        prepared = prepare(texts)
        for text, name, plain, language in zip(
            texts, labels, prepared, identify(prepared)[1], strict=True
        ):
            by_class[name].append(text)
            words[name].update(_WORD.findall(plain))
            languages[LANGUAGES[language]] += 1
            if LANGUAGES[language] == "en":
                english[name].append(text)
    everyone, tagged = sum(words.values(), Counter[str]()), _word_classes(english)
    exact_keys = text_hashes(rows.texts)
    splits = unified(rows.others[split_column]) if split_column else None
    return {
        "kind": "profile",
        "data": rows.name,
        "rows": len(rows.texts),
        "left_out": rows.left_out,
        "empty_texts": sum(not text.strip() for text in rows.texts),
        "languages": dict(languages),
        "classes": {
            name: {
                "rows": len(texts),
                "share": rounded(len(texts) / len(rows.texts)),
                "urls": rounded(sum(len(_URL.findall(text)) for text in texts) / len(texts)),
                "characters": rounded(sum(map(len, texts)) / len(texts)),
                "tokens": rounded(sum(len(_TOKEN.findall(text)) for text in texts) / len(texts)),
                **tagged[name],
                "telling_words": _telling_words(words[name], everyone),
            }
            for name, texts in by_class.items()
        },
        "jensen_shannon": {
            a: {b: jensen_shannon(words[a], words[b]) for b in words} for a in words
        },
        "exact": _repeats(rows, exact_keys, splits),
        "normalised": _repeats(rows, _content_keys(rows.texts, exact_keys), splits),
    }


def _content_keys(texts: Sequence[str], exact_keys: np.ndarray) -> np.ndarray:
    """Texts that normalise to nothing, such as two different links, are not thereby the same."""
    keys = content_hashes(texts)
    return np.where(keys == content_hashes([""])[0], exact_keys, keys)
