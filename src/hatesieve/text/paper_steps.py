"""Steps that the papers prescribe. Those that delete whole scripts are for `reproduce` alone."""

import re

from hatesieve.text.lexicon import DATA

_USER = re.compile(r"@\w+")
_CONTRACTIONS = {
    "can't": "can not", "won't": "will not", "shan't": "shall not", "ain't": "is not",
    "let's": "let us", "n't": " not", "'re": " are", "'ve": " have", "'ll": " will", "'d": " would",
    "'m": " am",
}  # fmt: skip
_CONTRACTION = re.compile(rf"(?:{'|'.join(_CONTRACTIONS)})\b")
_PRONOUN_IS = re.compile(r"\b(it|he|she|that|there|here|what|who)'s\b")
_STOP_WORDS = frozenset((DATA / "stop_words.txt").read_text("utf-8").split())
_NOT_ENGLISH = re.compile(r"[^a-z\0]+")
_NOT_ARABIC = re.compile(r"[^ء-غف-ي\0]+")
_REPEATED = re.compile(r"([^\0])\1+")
_PLACEHOLDERS = (
    (re.compile(r"(?<![\w.+-])[\w.+-]{1,64}+@[\w-]{1,63}+(?:\.[\w-]{1,63}+){1,8}+"), "email"),
    (
        re.compile(r"(?:https?://(?:www\.)?|www\.)(?:\w{1,2}\.)?([\w-]{1,63}+)[^\s\0]*+", re.I),
        r"\1",
    ),
    (
        re.compile(
            r"(?<![\w-])[\w-]{1,64}+\.(pdf|docx?|xlsx?|txt|jpe?g|png|gif|mp[34]|zip)\b", re.I
        ),
        r"file.\1",
    ),
    (re.compile(r"(?<![\w+])(?:\+\d{1,3}[ .-])?(?:\(?\d{2,4}\)?[ .-]){2,4}\d{3,4}\b"), "phone"),
    (re.compile(r"\b\d{6,}+\b"), "id"),
)


def drop_mentions(joined: str) -> str:
    return _USER.sub("", joined)


def expand_contractions(joined: str) -> str:
    return _CONTRACTION.sub(
        lambda found: _CONTRACTIONS[found[0]], _PRONOUN_IS.sub(r"\1 is", joined)
    )


def english_content_words(joined: str) -> str:
    """English letters alone, without stop words or words of one letter."""
    return re.sub(
        "[a-z]+",
        lambda word: word[0] if len(word[0]) > 1 and word[0] not in _STOP_WORDS else "",
        _NOT_ENGLISH.sub(" ", joined),
    )


def arabic_letters(joined: str) -> str:
    """Arabic letters alone, none of them twice in a row."""
    return _REPEATED.sub(r"\1", _NOT_ARABIC.sub(" ", joined))


def placeholders(joined: str) -> str:
    """A word for each e-mail address, site, file name, and phone or ID number."""
    for pattern, replacement in _PLACEHOLDERS:
        joined = pattern.sub(replacement, joined)
    return joined
