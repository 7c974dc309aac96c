"""Rebuild the word lists in `text/data` from wordfreq and the training corpora.

Run `python -m hatesieve.training.shipped.word_lists` in a development install.
"""

import gzip
import math
import re
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
import wordfreq

from hatesieve.corpora import corpora
from hatesieve.text.language import TABLE_BITS, word_hashes
from hatesieve.text.lexicon import DATA, arabizi_words
from hatesieve.text.steps import Preparer

_OURS = {"en": re.compile("[a-z]+[0-9]?[a-z]*"), "ar": re.compile("[ء-يگچڤپ]+")}
_IN_OUR_SCRIPTS = re.compile("[a-zß-ÿ]+|[ء-غف-يٹ-ۓ]+")
_OTHERS = "ca cs da de es fa fi fil fr hu id is it lt lv ms nb nl pl pt ro sh sk sl sv tr ur vi"
_RAREST_OURS, _RAREST_OTHER, _ARABIZI_ZIPF = 2.5, 3.9, 5.5
_FEWEST_USES = 4
_STRONGEST_EVIDENCE = 2.5
_fold = Preparer(["fold", "marks", "squeeze"])


def _published(language: str, shape: re.Pattern[str], rarest: float) -> dict[str, float]:
    frequencies = wordfreq.get_frequency_dict(language)
    common = [word for word, share in frequencies.items() if math.log10(share) + 9 >= rarest]
    shares: defaultdict[str, float] = defaultdict(float)
    for word, folded in zip(common, _fold(common), strict=True):
        if shape.fullmatch(folded):
            shares[folded] += frequencies[word]
    return {word: math.log10(share) + 9 for word, share in shares.items()}


def _from_corpora(language: str) -> dict[str, float]:
    """Dialects, slang and slurs, which published lists lack."""
    chosen = [c for c in corpora().values() if c.use == "train" and c.language == language]
    texts = sorted({row.text for corpus in chosen for row in corpus.read("train")})
    spoken = re.sub(r"(?:https?:|[@#])\S+", " ", " ".join(_fold(texts)))
    uses = Counter(re.findall(r"[^\W_]+", spoken))
    total = uses.total()
    return {
        word: math.log10(count / total) + 9
        for word, count in uses.items()
        if count >= _FEWEST_USES and word.isalpha() and _OURS[language].fullmatch(word)
    }


def _highest(lists: list[dict[str, float]]) -> dict[str, float]:
    return dict(
        sorted((item for zipfs in lists for item in zipfs.items()), key=lambda item: item[1])
    )


def _write_lexicon(ours: dict[str, float]) -> None:
    bands: defaultdict[float, list[str]] = defaultdict(list)
    for word in sorted(ours):
        bands[round(ours[word], 1)].append(word)
    lines = "\n".join(" ".join([str(zipf), *bands[zipf]]) for zipf in sorted(bands))
    Path(str(DATA), "lexicon.txt.gz").write_bytes(gzip.compress(lines.encode(), mtime=0))


def _write_evidence(ours: dict[str, float], others: dict[str, float]) -> None:
    listed = list(_highest([ours, others]))
    listed.sort(key=lambda word: max(ours.get(word, 0), others.get(word, 0)))
    floor = _RAREST_OURS
    evidence = [others.get(word, floor) - ours.get(word, floor) for word in listed]
    tenths = np.rint(10 * np.clip(evidence, -_STRONGEST_EVIDENCE, _STRONGEST_EVIDENCE))
    hashes = word_hashes(listed)
    # Where two words share a slot of the table, the more common one keeps it.
    by_slot = {int(value) >> (32 - TABLE_BITS): index for index, value in enumerate(hashes)}
    kept = [by_slot[slot] for slot in sorted(by_slot)]
    np.savez_compressed(
        Path(str(DATA), "languages.npz"),
        hash_steps=np.diff(hashes[kept], prepend=np.uint32(0)),
        evidence=tenths[kept].astype(np.int8),
    )


def main() -> None:
    published = [_published(language, shape, _RAREST_OURS) for language, shape in _OURS.items()]
    ours = _highest([*published, *map(_from_corpora, _OURS)])
    others = [_published(language, _IN_OUR_SCRIPTS, _RAREST_OTHER) for language in _OTHERS.split()]
    _write_lexicon(ours)
    _write_evidence(ours, _highest([*others, dict.fromkeys(arabizi_words(), _ARABIZI_ZIPF)]))


if __name__ == "__main__":
    main()
