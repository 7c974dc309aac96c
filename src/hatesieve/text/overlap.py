"""Recognise the same text in two corpora, whatever each did to its case, links and punctuation."""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from hatesieve.text.hashes import text_hashes
from hatesieve.text.steps import Preparer

# Model folders store these hashes, so what goes into them must not change.
_prepare = Preparer(["markup", "links", "fold", "marks", "squeeze"])
_PUNCTUATION = re.compile(r"[ -/:-@\[-`{-~،؛؟]+")


def content_hashes(texts: Sequence[str]) -> NDArray[np.uint64]:
    return text_hashes(_PUNCTUATION.sub("", text) for text in _prepare(texts))
