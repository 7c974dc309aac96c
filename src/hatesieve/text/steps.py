"""The named steps of text preparation. A model's manifest lists those it was trained with."""

import re
from collections.abc import Callable, Iterable, Sequence

from hatesieve.text import paper_steps
from hatesieve.text.characters import fold, space_ideographs, squeeze, strip_marks
from hatesieve.text.disguises import undo_disguises
from hatesieve.text.emoji import name_emoji
from hatesieve.text.joined import SEPARATOR, join
from hatesieve.text.links import strip_links
from hatesieve.text.markup import strip_markup
from hatesieve.text.spelling import mend_spelling

STEPS: dict[str, Callable[[str], str]] = {
    "markup": strip_markup,
    "links": strip_links,
    "fold": fold,
    "marks": strip_marks,
    "disguises": undo_disguises,
    "squeeze": squeeze,
    "emoji": name_emoji,
    "spelling": mend_spelling,
    "ideographs": space_ideographs,
    "placeholders": paper_steps.placeholders,
    "mentions": paper_steps.drop_mentions,
    "contractions": paper_steps.expand_contractions,
    "english_content_words": paper_steps.english_content_words,
    "arabic_letters": paper_steps.arabic_letters,
}
DEFENCES = frozenset({"marks", "disguises", "spelling"})
NORMALISATION = ("fold", "marks", "disguises", "squeeze")
DEFAULT_STEPS = ("markup", "links", *NORMALISATION)
_TEXTS_PER_PASS = 2048


def steps_in_force(steps: Iterable[str], *, raw: bool) -> list[str]:
    return [step for step in steps if not (raw and step in DEFENCES)]


class Preparer:
    """Runs named steps over texts, then removes the `allow` phrases."""

    def __init__(self, steps: Iterable[str] = DEFAULT_STEPS, *, allow: Iterable[str] = ()) -> None:
        self._steps = [STEPS[name] for name in steps]
        phrases = sorted(filter(None, self(list(allow))), key=len, reverse=True)
        if phrases:
            allowed = re.compile(rf"(?<!\w)(?:{'|'.join(map(re.escape, phrases))})(?!\w)")
            self._steps += [lambda joined: allowed.sub("", joined), squeeze]

    def __call__(self, texts: Sequence[str]) -> list[str]:
        prepared = []
        for start in range(0, len(texts), _TEXTS_PER_PASS):
            joined = join(texts[start : start + _TEXTS_PER_PASS])
            for step in self._steps:
                joined = step(joined)
            prepared += joined.split(SEPARATOR)
        return prepared
