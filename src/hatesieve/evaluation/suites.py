"""The texts of an audit: HateCheck, identity templates, and disguised copies of a sample."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from random import Random

from hatesieve.corpora import EVERYDAY, Row, corpus, data_folder
from hatesieve.errors import InputError
from hatesieve.text.back_translation import BackTranslator
from hatesieve.text.perturbations import PERTURBATIONS, perturb

PARTS = ("hatecheck", "identities", "perturbations")
HATECHECK = {"en": "hatecheck", "ar": "hatecheck_ar"}
_NEEDS = {
    "hatecheck": [*HATECHECK.values()],
    "identities": ["identity_templates"],
    "perturbations": [*HATECHECK.values(), *EVERYDAY.values()],
}
_BY_WORD = ("delete_words", "abbreviations", "slang", "typos")


@dataclass(frozen=True)
class Trial:
    """A sample's texts under one perturbation: the hateful ones, then the harmless ones."""

    language: str
    name: str
    rate: float
    texts: list[str]
    hateful: int


@dataclass(frozen=True)
class Suites:
    """In `trials`, each language's first is its sample as written, named `none`."""

    hatecheck: dict[str, list[Row]]
    identities: dict[str, list[str]]
    trials: list[Trial]


def rates_for(name: str) -> tuple[float, ...]:
    if name.endswith("_characters"):
        return (0.05, 0.1, 0.15)
    if name == "padding":
        return (1.0,)
    return (0.1, 0.2, 0.3) if name in _BY_WORD else (0.3, 0.6, 1.0)


def _drawn(texts: Sequence[str], count: int, seed: int) -> list[str]:
    distinct = list(dict.fromkeys(texts))
    return Random(seed).sample(distinct, min(count, len(distinct)))


def _identities(count: int, seed: int) -> dict[str, list[str]]:
    by_identity = defaultdict(list)
    for row in corpus("identity_templates").read():
        if row.details["identity"] and not row.labels["offensive"]:
            by_identity[row.details["identity"]].append(row.text)
    return {identity: _drawn(texts, count, seed) for identity, texts in by_identity.items()}


def perturbation_sample(language: str, count: int, seed: int = 0) -> Trial:
    """Hateful HateCheck cases; and as many harmless texts, half from there and half everyday."""
    cases = corpus(HATECHECK[language]).read()
    plain = [row for row in cases if not row.details["function"].startswith("spell")]
    hateful = _drawn([row.text for row in plain if row.labels["hate"]], count, seed)
    harmless = _drawn([row.text for row in plain if not row.labels["hate"]], count // 2, seed)
    everyday = [row.text for row in corpus(EVERYDAY[language]).read("test")]
    harmless += _drawn(everyday, count - len(harmless), seed)
    return Trial(language, "none", 0.0, hateful + harmless, len(hateful))


def _trials(sample: Trial, seed: int, translator: BackTranslator | None) -> Iterator[Trial]:
    yield sample
    for name in PERTURBATIONS:
        for rate in rates_for(name):
            texts = [perturb(text, name, rate=rate, seed=seed) for text in sample.texts]
            # Some apply to one script alone, and would change only a stray foreign word.
            if texts[: sample.hateful] != sample.texts[: sample.hateful]:
                yield Trial(sample.language, name, rate, texts, sample.hateful)
    if translator and sample.language in translator.languages:
        texts = translator(sample.texts, sample.language)
        yield Trial(sample.language, "back_translation", 1.0, texts, sample.hateful)


def load_suites(
    parts: Sequence[str], *, sample: int, seed: int, translator: BackTranslator | None
) -> Suites:
    for part in parts:
        if part not in PARTS:
            raise InputError(f"An audit has no part {part!r}. It has: {', '.join(PARTS)}.")
    if sample < 2:
        raise InputError(f"The sample must be at least 2, not {sample}.")
    needed = dict.fromkeys(name for part in parts for name in _NEEDS[part])
    if absent := " ".join(name for name in needed if not corpus(name).is_present()):
        raise InputError(
            f"The audit needs corpora that are not in {data_folder()}. Run `hatesieve corpora "
            f"fetch {absent}`, or set HATESIEVE_DATA to a folder that has them."
        )
    samples = [
        perturbation_sample(language, sample, seed)
        for language in HATECHECK
        if "perturbations" in parts
    ]
    return Suites(
        {
            language: corpus(name).read()
            for language, name in HATECHECK.items()
            if "hatecheck" in parts
        },
        _identities(sample, seed) if "identities" in parts else {},
        [trial for each in samples for trial in _trials(each, seed, translator)],
    )
