from random import Random

import numpy as np
import pytest

pytest.importorskip("torch")

from hatesieve.corpora import corpora
from hatesieve.text.overlap import content_hashes
from hatesieve.training.shipped.glossing import gloss
from hatesieve.training.shipped.groups import GROUPS
from hatesieve.training.shipped.mix import PLANS, draw_mix
from hatesieve.training.shipped.samples import (
    DERIVED,
    EDITED,
    Sample,
    load_samples,
    without_test_texts,
)
from hatesieve.training.shipped.teacher import with_lessons


def test_the_shipped_model_saw_no_test_text_and_only_train_corpora(corpora_folder, fast):
    tests = [row.text for corpus in corpora().values() for row in corpus.read("test")]
    assert not np.isin(content_hashes(tests), fast.folder.training_rows()).any()
    assert {corpora()[name].use for name in fast.manifest.training["corpora"]} == {"train"}


def test_the_recipe_still_selects_the_shipped_models_rows(corpora_folder, fast, monkeypatch):
    training, validation = load_samples()
    hashes = {sample.content_hash for sample in training}
    assert hashes == set(fast.folder.training_rows().tolist())
    assert hashes.isdisjoint(sample.content_hash for sample in validation)

    taught = with_lessons(training)
    edited = [sample for sample in taught if sample.corpus == EDITED]
    assert len(edited) == fast.manifest.training["edited_rows"]
    plan = PLANS["taught"]
    small = {
        part: {name: [-(-count // 200) for count in counts] for name, counts in plan[part].items()}
        for part in ("corpora", "derived")
    }
    monkeypatch.setitem(PLANS, "small", plan | small)
    mix = draw_mix(taught[::5], "small")
    assert mix == draw_mix(taught[::5], "small")
    assert {sample.language for sample in mix if sample.corpus == DERIVED} == {"en", "ar"}
    suite_case = Sample(corpora()["hatecheck"].read()[0].text, DERIVED, "en", {})
    assert without_test_texts([suite_case, mix[0]]) == [mix[0]]


def test_a_gloss_keeps_negation_and_person_or_is_refused():
    def glosses(text):
        return {gloss(text, Random(seed)) for seed in range(60)}

    assert {"أنا لا أحب بيتي.", "أنا مش أعشق منزلي."} <= glosses("i don't like my house.")
    assert "هم ليسوا أغنياء؟" in glosses("they are not rich?")
    assert glosses("i like zeppelins") == {None}


def test_group_names_are_found_whole():
    english = GROUPS["en"]
    assert english.targets_in("trans women and sikhs") == {"gender", "religion"}
    assert english.only_plural("i like old people") == "old people"
    assert english.only_plural("my gay friend and his women friends") is None
