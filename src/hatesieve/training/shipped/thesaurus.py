"""Say an English sentence in other words."""

from importlib.resources import files
from random import Random
from tomllib import loads

from hatesieve.training.shipped.groups import any_word

_SETS = loads((files(__package__) / "thesaurus.toml").read_text("utf-8"))["sets"]
_SYNONYMS = {word: words for words in _SETS for word in words}
_KNOWN = any_word(_SYNONYMS)


def reworded(text: str, random: Random) -> str:
    return _KNOWN.sub(lambda found: random.choice(_SYNONYMS[found[0]]), text)
