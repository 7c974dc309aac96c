"""Cut a text into sentences, with offsets into the original, and group them into windows."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from sentencex import get_sentence_boundaries

from hatesieve.text.markup import blank_tags
from hatesieve.text.steps import Preparer

Range = tuple[int, int]

# The splitter slows down on very long lines, and refuses half of a surrogate pair.
_LINE = re.compile(r"\S[^\n\r\u2028\u2029]{0,10000}")
_SURROGATE = re.compile("[\ud800-\udfff]")
_INNER_STOP = re.compile(r"[.!?؟…۔。！？].*\w")
_PIECES_PER_WINDOW = 3


@dataclass(frozen=True, slots=True)
class Sentences:
    """A text's sentences: where each lies in the original, and its prepared form."""

    ranges: list[Range]
    prepared: list[str]

    def windows(self, size: int) -> list[Range]:
        """Runs of sentences of at most `size` prepared characters. Each repeats the last sentence
        of the one before, where that leaves room for a new one."""
        lengths = [len(sentence) + 1 for sentence in self.prepared]
        windows: list[Range] = []
        first = 0
        while first < len(lengths):
            end, used = first + 1, lengths[first]
            while end < len(lengths) and used + lengths[end] <= size + 1:
                end, used = end + 1, used + lengths[end]
            windows.append((first, end))
            overlaps = (
                first + 1 < end < len(lengths) and lengths[end - 1] + lengths[end] <= size + 1
            )
            first = end - 1 if overlaps else end
        return windows

    def text_of(self, window: Range) -> str:
        return " ".join(self.prepared[window[0] : window[1]])


def _sentence_ranges(text: str) -> Iterator[Range]:
    for line in _LINE.finditer(blank_tags(text)):
        content = line[0].rstrip()
        if not _INNER_STOP.search(content):
            yield line.start(), line.start() + len(content)
            continue
        for boundary in get_sentence_boundaries("en", _SURROGATE.sub("\ufffd", content)):
            sentence = content[boundary["start_index"] : boundary["end_index"]]
            start = line.start() + boundary["end_index"] - len(sentence.lstrip())
            yield start, start + len(sentence.strip())


def _chopped(text: str, sentence: Range, size: int) -> list[Range]:
    """Pieces of a sentence that is too long for a window, cut between words where there are any."""
    piece = re.compile(rf"(?s)\S(?:.{{0,{size - 2}}}\S)?(?!\S)|\S{{1,{size}}}")
    return [match.span() for match in piece.finditer(text, *sentence)]


def split_sentences(texts: Sequence[str], prepare: Preparer, window: int) -> list[Sentences]:
    """Sentences that prepare to nothing, such as a bare address, are left out."""
    ranges = [list(_sentence_ranges(text)) for text in texts]
    prepared = iter(
        prepare([text[a:b] for text, found in zip(texts, ranges, strict=True) for a, b in found])
    )
    split = []
    for text, found in zip(texts, ranges, strict=True):
        parts: list[tuple[Range, str]] = []
        for sentence, content in zip(found, prepared, strict=False):
            if len(content) <= window:
                parts.append((sentence, content))
            else:
                pieces = _chopped(text, sentence, window // _PIECES_PER_WINDOW)
                parts += zip(pieces, prepare([text[a:b] for a, b in pieces]), strict=True)
        split.append(
            Sentences([at for at, part in parts if part], [part for _, part in parts if part])
        )
    return split
