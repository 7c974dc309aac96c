"""How common English and Arabic words are. The defences undo a disguise only into a real word."""

import gzip
from functools import cache
from importlib.resources import files

DATA = files(__package__) / "data"
LONGEST_WORD = 20


@cache
def words() -> dict[str, float]:
    """Folded words by Zipf frequency: 3 is once in a million words, 6 once in a thousand."""
    bands = gzip.decompress((DATA / "lexicon.txt.gz").read_bytes()).decode().splitlines()
    known: dict[str, float] = {}
    for band in bands:
        zipf, *members = band.split(" ")
        known.update(dict.fromkeys(members, float(zipf)))
    return known


def commonness(word: str) -> float:
    return words().get(word, 0.0)


@cache
def arabizi_words() -> frozenset[str]:
    return frozenset((DATA / "arabizi.txt").read_text("utf-8").split())


def split_words(letters: str) -> list[str]:
    """The likeliest words in an unbroken run of letters; letters that fit no word stand alone."""
    known = words()
    costs, starts = [0.0], [0]
    for end in range(1, len(letters) + 1):
        best, best_start = costs[-1] + 9, end - 1
        for start in range(max(0, end - LONGEST_WORD), end):
            zipf = known.get(letters[start:end])
            if zipf and costs[start] + 9 - zipf < best:
                best, best_start = costs[start] + 9 - zipf, start
        costs.append(best)
        starts.append(best_start)
    found, end = [], len(letters)
    while end:
        found.append(letters[starts[end] : end])
        end = starts[end]
    return found[::-1]
