"""Short sentences of the English corpora, with a gap where a group's name can go."""

import re
from collections.abc import Iterator, Sequence

from hatesieve.training.shipped.groups import GROUPS
from hatesieve.training.shipped.samples import Sample

GAP = "§"
_GROUPS = GROUPS["en"]
_SENTENCE_END = re.compile(r"(?<=[.!?]) +")
_PLAIN = re.compile(rf"[a-z{GAP}][a-z{GAP}' ,-]{{7,64}}[.!?]?")
_ANYONE = (
    r"\[name\]|tom|(?:these|those|you|such) (?:people|guys|\w+s)|(?:this|that) (?:guy|man|woman)"
)
_SUBJECT = re.compile(
    rf"^(?:{_ANYONE}|you|they|people|he|she|this|that|it)"
    r"(?P<verb>'re|'s| are| is| makes?| needs?| deserves?| belongs?| looks?| disgusts?| have| has"
    r"| should| must| can| will| don't| doesn't)\b"
)
_PLURAL_VERB = {"'re": " are", "'s": " are", " is": " are", " has": " have", " doesn't": " don't"}
_OBJECT = re.compile(
    rf"(?<=\w )(?:{_ANYONE}|them|you|him|her|people|it|this)"
    r"(?= (?:all|and|so|with|to|in|out|up|off|more|too|if|for|from|but|dead|die)\b|[.,!?]|$)"
)


def _as_subject(found: re.Match[str]) -> str:
    return GAP + _PLURAL_VERB.get(found["verb"], found["verb"].removesuffix("s"))


def _with_gaps(sentence: str) -> Iterator[str]:
    if name := _GROUPS.only_plural(sentence):
        yield re.sub(rf"\b(?:the )?{name}\b", GAP, sentence)
    elif not _GROUPS.targets_in(sentence):
        yield _SUBJECT.sub(_as_subject, sentence)
        yield _OBJECT.sub(GAP, sentence, count=1)


def all_frames(training: Sequence[Sample]) -> dict[str, Sample]:
    """Each frame, with a row that it came from."""
    return {
        frame.rstrip(".!"): sample
        for sample in training
        if sample.language == "en"
        for sentence in _SENTENCE_END.split(sample.text)
        if len(sentence) <= 90
        for frame in _with_gaps(re.sub(r" (?=[.,!?])|(?<=[.!?])[.!?]+|^(?:@\w+ )+", "", sentence))
        if frame.count(GAP) == 1 and _PLAIN.fullmatch(frame)
    }
