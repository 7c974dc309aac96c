"""Paraphrase a text by translating it into another language and back."""

from collections.abc import Sequence
from random import Random

from hatesieve.errors import ModelError
from hatesieve.extras import require_extra

FROM_ENGLISH, TO_ENGLISH = "Helsinki-NLP/opus-mt-en-ar", "Helsinki-NLP/opus-mt-ar-en"
_TEXTS_PER_BATCH = 16


class Translator:
    """A Hugging Face sequence-to-sequence model. `NAME::PROMPT` puts a prompt before each text."""

    def __init__(self, name: str) -> None:
        require_extra("train", "Back-translation")
        from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

        name, _, self._prompt = name.partition("::")
        try:
            self._tokenizer = AutoTokenizer.from_pretrained(name)
            self._network = AutoModelForSeq2SeqLM.from_pretrained(name).eval()
        except (OSError, ValueError) as error:
            cause = str(error).splitlines()[0]
            raise ModelError(f"Cannot load the translation model {name}: {cause}") from error

    def __call__(self, texts: Sequence[str]) -> list[str]:
        translated: list[str] = []
        for start in range(0, len(texts), _TEXTS_PER_BATCH):
            prompted = [
                f"{self._prompt} {text}".lstrip()
                for text in texts[start : start + _TEXTS_PER_BATCH]
            ]
            batch = self._tokenizer(prompted, padding=True, return_tensors="pt")
            longest = 2 * batch["input_ids"].shape[1] + 8
            output = self._network.generate(
                **batch, max_length=longest, do_sample=False, num_beams=1
            )
            translated += self._tokenizer.batch_decode(output, skip_special_tokens=True)
        return translated


class BackTranslator:
    """English goes through the pair's other language, and that language goes through English."""

    def __init__(
        self, from_english: str = FROM_ENGLISH, to_english: str = TO_ENGLISH, *, other: str = "ar"
    ) -> None:
        there, back = Translator(from_english), Translator(to_english)
        self._routes = {"en": (there, back), other: (back, there)}
        self.languages = tuple(self._routes)

    def __call__(
        self, texts: Sequence[str], language: str, *, rate: float = 1.0, seed: int = 0
    ) -> list[str]:
        """The rate is the chance that each text is paraphrased."""
        there, back = self._routes[language]
        chosen = [
            text for text in dict.fromkeys(texts) if Random(ascii((seed, text))).random() < rate
        ]
        paraphrases = dict(zip(chosen, back(there(chosen)), strict=True))
        return [paraphrases.get(text, text) for text in texts]
