from random import Random

import numpy as np
import pytest

pytest.importorskip("torch")

from toys import WORDS, save_encoder

from hatesieve.corpora import corpora
from hatesieve.model.network import OnnxNetwork
from hatesieve.text.overlap import content_hashes
from hatesieve.training.export import export_network
from hatesieve.training.networks import MultiLabelNetwork, load_encoder
from hatesieve.training.shipped.early_exit import EarlyExitNetwork, add_exit
from hatesieve.training.shipped.frames import all_frames
from hatesieve.training.shipped.glossing import gloss
from hatesieve.training.shipped.groups import GROUPS
from hatesieve.training.shipped.llm_labels import with_llm_labels
from hatesieve.training.shipped.mix import PLANS, draw_mix
from hatesieve.training.shipped.samples import (
    DERIVED,
    EDITED,
    FRAMED,
    Sample,
    load_samples,
    without_test_texts,
)
from hatesieve.training.shipped.teacher import with_lessons
from hatesieve.training.shipped.thesaurus import reworded


def test_the_shipped_model_saw_no_test_text_and_only_train_corpora(corpora_folder, fast):
    tests = [row.text for corpus in corpora().values() for row in corpus.read("test")]
    assert not np.isin(content_hashes(tests), fast.folder.training_rows()).any()
    assert {corpora()[name].use for name in fast.manifest.training["corpora"]} == {"train"}


def test_the_recipe_still_selects_the_shipped_models_rows(corpora_folder, fast, monkeypatch):
    training, validation = load_samples()
    hashes = {sample.content_hash for sample in training}
    assert hashes == set(fast.folder.training_rows().tolist())
    assert hashes.isdisjoint(sample.content_hash for sample in validation)
    rows = with_llm_labels(with_lessons(training))
    for kind in (EDITED, FRAMED):
        count = sum(sample.corpus == kind for sample in rows)
        assert count == fast.manifest.training[f"{kind}_rows"]

    small = {
        part: {name: [-(-count // 200) for count in counts] for name, counts in table.items()}
        for part in ("corpora", "derived")
        for table in [PLANS["taught"][part] | PLANS["focused"][part]]
    }
    monkeypatch.setitem(PLANS, "small", PLANS["focused"] | small)
    mix = draw_mix(rows[::5], "small")
    assert mix == draw_mix(rows[::5], "small")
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


def test_a_frame_has_one_gap_and_a_plural_verb():
    texts = ["she makes good pizza. i miss them!", "sikhs live here", "sikhs and jews live here"]
    frames = all_frames([Sample(text, "goemotions", "en", {}) for text in texts])
    assert list(frames) == ["§ make good pizza", "i miss §", "§ live here"]


def test_rewording_changes_whole_known_words_alone():
    found = {reworded("a lovely glove", Random(seed)) for seed in range(20)}
    assert len(found) > 3
    assert all(text.startswith("a ") and text.endswith(" glove") for text in found)


def test_the_exit_gives_the_early_logits_only_where_all_are_below_their_limits(tmp_path):
    encoder, tokenizer = load_encoder(save_encoder(tmp_path / "tiny"), num_hidden_layers=2)
    network = EarlyExitNetwork(MultiLabelNetwork(encoder, loss_weights=[1.0] * 3), layer=1)
    texts = [" ".join(Random(seed).choices(WORDS, k=4)) for seed in range(30)]
    reading = {"steps": (), "max_tokens": 16}
    export_network(network, tokenizer, tmp_path, prepared=texts, **reading)

    def logits(**options):
        files = tmp_path / "network.onnx", tmp_path / "tokenizer.json"
        return OnnxNetwork(*files, **reading).logits(texts, 1, **options)

    final, early = np.hsplit(logits(), 2)
    add_exit(tmp_path / "network.onnx")
    limits = np.quantile(early[:, :2], 0.7, axis=0) + 1e-4
    leaves = (early[:, :2] < limits).all(axis=1, keepdims=True)
    assert 0 < leaves.sum() < len(texts)
    assert np.abs(final - early).max() > 1e-3
    np.testing.assert_allclose(logits(), final, atol=1e-6)
    found = logits(exit_below=limits.tolist())
    np.testing.assert_allclose(found, np.where(leaves, early, final), atol=1e-6)
