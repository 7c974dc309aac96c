import numpy as np
import pytest

pytest.importorskip("torch")

from hatesieve.corpora import corpora
from hatesieve.text.overlap import content_hashes
from hatesieve.training.shipped.groups import GROUPS
from hatesieve.training.shipped.mix import draw_mix
from hatesieve.training.shipped.samples import load_samples


def test_the_shipped_model_saw_no_test_text_and_only_train_corpora(corpora_folder, fast):
    tests = [row.text for corpus in corpora().values() for row in corpus.read("test")]
    assert not np.isin(content_hashes(tests), fast.folder.training_rows()).any()
    assert {corpora()[name].use for name in fast.manifest.training["corpora"]} == {"train"}


def test_the_recipe_still_selects_the_shipped_models_rows(corpora_folder, fast):
    training, validation = load_samples()
    hashes = {sample.content_hash for sample in training}
    assert hashes == set(fast.folder.training_rows().tolist())
    assert hashes.isdisjoint(sample.content_hash for sample in validation)
    mix = draw_mix(training[::10], window=280, scale=0.01, finish=True)
    assert mix == draw_mix(training[::10], window=280, scale=0.01, finish=True)
    assert {sample.language for sample in mix if sample.corpus == "derived"} == {"en", "ar"}


def test_group_names_are_found_whole():
    english = GROUPS["en"]
    assert english.targets_in("trans women and sikhs") == {"gender", "religion"}
    assert english.only_plural("i like old people") == "old people"
    assert english.only_plural("my gay friend and his women friends") is None
