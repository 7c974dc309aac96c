import pytest
from hypothesis import given
from hypothesis import strategies as st

from hatesieve import InputError, ModelError
from hatesieve.text.back_translation import BackTranslator, Translator
from hatesieve.text.perturbations import PERTURBATIONS, REVERSIBLE, perturb
from hatesieve.text.steps import Preparer

ENGLISH = "People are really good because they share their garden with friends"
ARABIC = "هذا كتاب جميل جدا عن تاريخ المدينة في الصحراء"
ONE_SCRIPT = {"styled_letters": ENGLISH, "tatweel": ARABIC, "dotless": ARABIC, "arabizi": ARABIC}


@pytest.mark.parametrize("name", PERTURBATIONS)
def test_each_changes_its_scripts_and_nothing_at_rate_zero(name):
    for text in (ENGLISH, ARABIC):
        assert perturb(text, name, rate=0) == text
        assert (perturb(text, name, rate=1) != text) == (ONE_SCRIPT.get(name, text) == text)


@given(st.text(), st.sampled_from(list(PERTURBATIONS)), st.integers())
def test_the_seed_decides(text, name, seed):
    assert perturb(text, name, rate=0.5, seed=seed) == perturb(text, name, rate=0.5, seed=seed)


def test_the_rate_is_the_share_changed_and_seeds_differ():
    text = "abcdefghij " * 500
    assert len(text) - len(perturb(text, "delete_characters", rate=0.1)) == pytest.approx(
        500, abs=70
    )
    assert perturb(text, "typos", seed=1) != perturb(text, "typos", seed=2)


@pytest.mark.parametrize("name", PERTURBATIONS)
def test_links_and_mentions_survive(name):
    changed = perturb("hello @someone see https://example.org/page now", name, rate=1)
    assert " @someone " in changed
    assert " https://example.org/page " in changed


@given(
    st.sampled_from(REVERSIBLE), st.sampled_from([ENGLISH, ARABIC]), st.floats(0, 1), st.integers()
)
def test_reversible_disguises_are_undone_exactly(name, text, rate, seed):
    assert len(set(Preparer()([text, perturb(text, name, rate=rate, seed=seed)]))) == 1


def test_bad_arguments_are_named():
    with pytest.raises(InputError, match="leetspeak"):
        perturb("a", "leet")
    with pytest.raises(InputError, match="between 0 and 1"):
        perturb("a", "typos", rate=30)


def test_back_translation_goes_there_and_back():
    pytest.importorskip("transformers")
    there = "google/flan-t5-small::Translate English to German:"
    try:
        translate = BackTranslator(
            there, "google/flan-t5-small::Translate German to English:", other="de"
        )
    except ModelError:
        pytest.skip("needs google/flan-t5-small from the hub")
    text = "The house is very small, but it is beautiful."
    assert "Haus" in Translator(there)([text])[0]
    assert "house" in translate([text], "en")[0]
    assert translate([text], "en", rate=0) == [text]


def test_a_missing_translator_is_named(tmp_path):
    pytest.importorskip("transformers")
    with pytest.raises(ModelError, match="translation model"):
        Translator(str(tmp_path))
