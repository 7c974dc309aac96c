"""Find hate speech in English and Arabic text, on your own machine."""

from hatesieve.detector import Detector
from hatesieve.errors import HatesieveError, InputError, ModelError, TextTooLongError
from hatesieve.result import Result, Sentence, Span

__version__ = "0.4.1"
__all__ = [
    "Detector",
    "HatesieveError",
    "InputError",
    "ModelError",
    "Result",
    "Sentence",
    "Span",
    "TextTooLongError",
]
