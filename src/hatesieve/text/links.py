"""Drop addresses and user names, and open hashtags into words."""

import re

from hatesieve.text.lexicon import commonness

_ADDRESS = r"[!#-;=?-Z_a-z~]"
_URLS = (
    re.compile(rf"https?://{_ADDRESS}*"),
    re.compile(rf"www\.{_ADDRESS}+"),
    # What anonymised exports leave in place of an address, and the mark of a retweet.
    re.compile(r"URL(?<!\wURL)\b"),
    re.compile(r"RT(?<!\wRT) (?=@)"),
)
_MENTION = re.compile(r"@(?<![\w@$]@)([A-Za-z0-9_]{1,30}+)(?![\w@$]):?")
# Anonymised exports hold little else, and it needs no closer look.
_ANONYMOUS = re.compile(r"@(?<![\w@$]@)(?:USER|user)(?![\w@$]):?(?= )")
_HASHTAG = re.compile(r"#(?<!\w#)(\w+)")
_LEETSPEAK = str.maketrans("013457", "oieast")
_WORD_BREAK = re.compile(r"_|(?<=[a-z])(?=[A-Z])")


def _mention(match: re.Match[str]) -> str:
    """An @ before an ordinary word, or standing for its first letter, must not hide that word."""
    name = match[1].lower()
    if name == "user":
        return ""
    if commonness("a" + name.translate(_LEETSPEAK)) > max(commonness(name) - 0.5, 2.9):
        return match[0]
    return match[1] if commonness(name) else ""


def strip_links(joined: str) -> str:
    for pattern in _URLS:
        joined = pattern.sub("", joined)
    joined = _MENTION.sub(_mention, _ANONYMOUS.sub("", joined))
    return _HASHTAG.sub(lambda tag: _WORD_BREAK.sub(" ", tag[1]), joined)
