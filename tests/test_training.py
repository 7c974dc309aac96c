import random
from dataclasses import replace

import numpy as np
import pytest

torch = pytest.importorskip("torch")

from toys import WORDS, save_encoder

from hatesieve import Detector, InputError, ModelError
from hatesieve.model.folder import SIEVE, write_manifest
from hatesieve.model.manifest import Manifest, Mode
from hatesieve.model.sieve import Sieve
from hatesieve.training import engine
from hatesieve.training.batches import Examples
from hatesieve.training.calibration import best_f1_threshold, fit_calibration, threshold_for_rate
from hatesieve.training.dropout import QuickDropout
from hatesieve.training.engine import Settings, predict, train
from hatesieve.training.export import export_network
from hatesieve.training.networks import MultiLabelNetwork, freeze_lower_layers, load_encoder
from hatesieve.training.sieve import fit_output, ngram_features, train_sieve
from hatesieve.training.vocabulary import prune_vocabulary

SETTINGS = Settings(epochs=6, learning_rate=5e-3, tokens_per_batch=128)


def toy_rows(count, seed):
    """Two labels, each told by a word. The second is known for only half of the rows."""
    chance = random.Random(seed)
    texts = [" ".join(chance.choices(WORDS, k=chance.randint(1, 6))) for _ in range(count)]
    labels = np.array([["sour" in text, "loud" in text] for text in texts], np.float32)
    labels[::2, 1] = np.nan
    return texts, labels


@pytest.fixture(scope="module")
def encoder_folder(tmp_path_factory):
    return save_encoder(tmp_path_factory.mktemp("encoder"), "bert")


def toy_run(folder):
    torch.manual_seed(0)
    encoder, tokenizer = load_encoder(folder)
    examples = [Examples.encode(*toy_rows(count, count), tokenizer, 16) for count in (300, 60)]
    return MultiLabelNetwork(encoder, loss_weights=[1.0, 1.0]), tokenizer, *examples


def toy_manifest():
    def table(value, languages=("en", "ar")):
        return {language: {"sour": value, "loud": value} for language in languages}

    mode = Mode(
        network_weight=table(1.0), bias=table(0.0), thresholds=table(0.5, ("en", "ar", "other"))
    )
    return Manifest(
        name="toy", scores=["sour", "loud"], targets=[], labels=["sour", "loud"], otherwise="fine",
        positive="sour", never_below={}, steps=["fold", "squeeze"], network_steps=[], window=280,
        max_tokens=16, modes={"default": mode}, training={},
    )  # fmt: skip


@pytest.mark.parametrize("family", ["bert", "roberta", "distilbert"])
def test_any_encoder_learns_partly_labelled_rows_and_scores_from_a_folder(tmp_path, family):
    network, tokenizer, training, validation = toy_run(save_encoder(tmp_path / "encoder", family))
    losses = train(network, training, validation, SETTINGS, checkpoint=tmp_path / "run.pt")
    assert min(losses) < losses[0]
    texts, _ = toy_rows(40, 1)
    folder = tmp_path / "model"
    differences = export_network(
        network, tokenizer, folder, prepared=texts, steps=[], max_tokens=16
    )
    assert differences["float32"] < 1e-3
    write_manifest(folder, toy_manifest())
    results = Detector(folder).check_many(["the SOUR cat", "the loud dog", "the cat sits"])
    assert [result.label for result in results] == ["sour", "loud", "fine"]
    with pytest.raises(InputError, match="no mode 'fast'"):
        Detector(folder, mode="fast")


def test_a_killed_run_resumes_to_the_same_weights(encoder_folder, tmp_path):
    settings = replace(SETTINGS, epochs=2)
    whole, _, *examples = toy_run(encoder_folder)
    train(whole, *examples, settings, checkpoint=tmp_path / "whole.pt")

    def die(progress):
        if progress.step == 7:
            raise KeyboardInterrupt

    options = {"checkpoint": tmp_path / "cut.pt", "seconds_between_checkpoints": 0}
    with pytest.raises(KeyboardInterrupt):
        train(toy_run(encoder_folder)[0], *examples, settings, report=die, **options)
    resumed, steps = toy_run(encoder_folder)[0], []
    train(resumed, *examples, settings, report=lambda now: steps.append(now.step), **options)
    assert steps[0] == 8
    np.testing.assert_array_equal(predict(resumed, examples[1]), predict(whole, examples[1]))
    with pytest.raises(InputError, match="other data or settings"):
        train(resumed, *examples, replace(settings, seed=1), **options)


def test_a_checkpoint_is_named_as_the_first_release_named_it(encoder_folder):
    *_, training, validation = toy_run(encoder_folder)
    assert engine.run_fingerprint(training, validation, Settings()).startswith(
        "{'epochs': 3, 'learning_rate': 5e-05, 'weight_decay': 0.01, 'warmup_share': 0.05, "
        "'tokens_per_batch': 1024, 'checks_per_epoch': 1, 'patience': 3, 'seed': 0} "
    )


def test_training_stops_early_and_keeps_the_best_weights(encoder_folder, tmp_path):
    network, _, training, validation = toy_run(encoder_folder)
    contrary = replace(validation, labels=1 - validation.labels)
    settings = replace(SETTINGS, epochs=20, patience=2)
    losses = train(network, training, contrary, settings, checkpoint=tmp_path / "run.pt")
    assert len(losses) == np.argmin(losses) + 3 < 20
    final = network.loss(
        torch.from_numpy(predict(network, contrary)), torch.from_numpy(contrary.labels)
    )
    assert final.item() / len(contrary) == pytest.approx(min(losses))


@pytest.mark.parametrize("family", ["bert", "roberta", "distilbert"])
def test_only_the_layers_above_the_frozen_ones_change(tmp_path, family):
    network, _, *examples = toy_run(save_encoder(tmp_path, family, layers=3))
    freeze_lower_layers(network.encoder, 2)
    before = {name: weight.clone() for name, weight in network.encoder.named_parameters()}
    train(network, *examples, replace(SETTINGS, epochs=1), checkpoint=tmp_path / "run.pt")
    changed = [n for n, weight in network.encoder.named_parameters() if not weight.equal(before[n])]
    assert changed
    assert all(".layer.2." in name for name in changed)
    with pytest.raises(InputError, match="has 3 layers"):
        freeze_lower_layers(network.encoder, 3)


@pytest.mark.parametrize("rate", [0.1, 0.5])
def test_quick_dropout_drops_its_share_and_keeps_the_mean(rate):
    dropout, values = torch.nn.Dropout(rate), torch.ones(301, 333, requires_grad=True)
    with QuickDropout(0):
        first, second = dropout(values), dropout(values)
        assert dropout.eval()(values).equal(values)
    with QuickDropout(0):
        assert dropout.train()(values).equal(first)
    assert not first.equal(second)
    assert (first == 0).float().mean().item() == pytest.approx(rate, abs=0.01)
    assert first.mean().item() == pytest.approx(1, abs=0.02)
    first.sum().backward()
    assert values.grad.equal(first)


def test_bfloat16_trains(encoder_folder, tmp_path, monkeypatch):
    monkeypatch.setattr(engine, "_has_bfloat16", lambda device: True)
    network, _, *examples = toy_run(encoder_folder)
    assert min(train(network, *examples, SETTINGS, checkpoint=tmp_path / "run.pt")) < 0.2


def test_an_unlabelled_output_adds_no_loss(encoder_folder):
    logits = torch.zeros(1, 2, requires_grad=True)
    toy_run(encoder_folder)[0].loss(logits, torch.tensor([[1, np.nan]])).backward()
    assert logits.grad.tolist() == [[-0.5, 0]]


def test_batches_hold_every_row_once_with_little_padding():
    lengths = np.random.default_rng(0).integers(3, 60, 3000)
    batches = Examples([[0] * n for n in lengths], np.zeros((3000, 1))).batches(
        256, np.random.default_rng(0)
    )
    assert sorted(np.concatenate(batches)) == list(range(3000))
    padded = [len(rows) * lengths[rows].max() for rows in batches]
    assert max(padded) <= 256
    assert sum(padded) < 1.02 * lengths.sum()


def test_pruning_changes_no_output(encoder_folder):
    network, tokenizer, *_ = toy_run(encoder_folder)
    texts, labels = toy_rows(30, 0)
    before = predict(network, Examples.encode(texts, labels, tokenizer, 16))
    pruned = prune_vocabulary(network.encoder, tokenizer, texts)
    assert pruned.get_vocab_size() == tokenizer.get_vocab_size() - 1
    np.testing.assert_array_equal(
        predict(network, Examples.encode(texts, labels, pruned, 16)), before
    )


def test_a_missing_encoder_is_named(tmp_path):
    with pytest.raises(ModelError, match="Cannot load the encoder"):
        load_encoder(str(tmp_path))


def test_the_int8_sieve_matches_its_regression(tmp_path):
    texts, labels = toy_rows(400, 0)
    weights = np.ones(len(texts))
    train_sieve(
        texts, labels[:, [0, 1, 1, 0, 1]], weights, tmp_path / SIEVE, score_count=4, bits=12
    )
    features, sieve = ngram_features(texts, 12), Sieve(tmp_path / SIEVE)
    found = np.hstack([sieve.score_logits(texts), sieve.target_logits(texts)])
    for output, column in enumerate([0, 1, 1, 0, 1]):
        coefficients, bias = fit_output(features, labels[:, column], weights, strength=1)
        np.testing.assert_allclose(found[:, output], features @ coefficients + bias, atol=0.1)
    assert ((found[:, 0] > 0) == labels[:, 0]).mean() > 0.95


def test_calibration_recovers_a_known_scale_and_thresholds_do_their_job():
    chance = np.random.default_rng(0)
    logits = chance.normal(0, 4, 20_000)
    scores = 1 / (1 + np.exp(-(0.5 * logits - 1)))
    labels, weights = (chance.random(len(scores)) < scores).astype(float), np.ones(len(scores))
    assert fit_calibration([logits], labels, weights) == pytest.approx([0.5, -1], abs=0.05)
    assert fit_calibration([logits], labels * np.nan, weights) is None
    assert best_f1_threshold(scores, labels, weights) == pytest.approx(0.37, abs=0.06)
    assert 0.03 < (scores >= threshold_for_rate(scores, 0.05)).mean() <= 0.05
