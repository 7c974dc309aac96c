"""Spell emoji out, so that an encoder reads a picture of a rat as it reads the word."""

import re
import unicodedata

from hatesieve.text.joined import CharacterMap

# Faces, hearts and flags are frequent, their names are long, and encoders know them as they are.
_NAMED = re.compile(
    "[\u2600-\u27bf\u2b50\U0001f300-\U0001f3fa\U0001f400-\U0001f5ff\U0001f645-\U0001faff]"
)
_KNOWN_AS_IS = re.compile(r"HEART|FACE WITH|ING FACE|LAUGHING|FOLDED HANDS|ROSE|BLOSSOM")
_FILLER = re.compile(r"\b(?:BLACK|WHITE|HEAVY|SIGN|SYMBOL|FACE|REVERSED|WITH)\b ?")
# On a hand, a skin tone describes the writer, who must not be judged by it.
_WRITERS_TONE = re.compile(
    "(?<![\U0001f466-\U0001f478\U0001f9d1-\U0001f9d5])[\U0001f3fb-\U0001f3ff]"
)
_REPEATED = re.compile("([\u2600-\u27bf\U0001f300-\U0001faff])(?: ?\\1)+")


def _named(character: str) -> str:
    name = unicodedata.name(character, "")
    if not _NAMED.match(character) or _KNOWN_AS_IS.search(name):
        return character
    return f" {_FILLER.sub('', name).lower()} "


_name = CharacterMap(_named)


def name_emoji(joined: str) -> str:
    if joined.isascii():
        return joined
    return _name(_REPEATED.sub(r"\1", _WRITERS_TONE.sub("", joined)))
