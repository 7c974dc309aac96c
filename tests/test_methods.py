import subprocess
import sys

import numpy as np
import pytest

torch = pytest.importorskip("torch")

from sklearn.svm import OneClassSVM
from toys import save_encoder, toy_table

from hatesieve import Detector, InputError
from hatesieve.model.topics import Topics, topic_words
from hatesieve.training import engine, train
from hatesieve.training.methods.layers import Objective
from hatesieve.training.methods.lda import TopicFitter, TopicSettings, glued_documents
from hatesieve.training.methods.multitask import MultitaskNetwork
from hatesieve.training.methods.one_class import Extractor, relabelled_fits
from hatesieve.training.methods.ontology import read_ontology
from hatesieve.training.methods.ota import OntologyNetwork, OtaNetwork
from hatesieve.training.networks import load_encoder, standardise_outputs
from hatesieve.training.task import Rows, Task, class_task

TABLE = toy_table()
TEXTS = ["the SOUR cat runs", "the dog sits loud", "the cat sits runs"]
ANSWERS = {"kind": ["Sour", "Loud", "fine"], "verdict": ["Remove", "keep", "keep"]}
PAPER_CLASSES = ["age", "ethnicity", "gender", "religion", "other"]


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    return save_encoder(tmp_path_factory.mktemp("encoder"))


def labels_of(folder, texts=TEXTS):
    return [result.label for result in Detector(folder).check_many(texts)]


@pytest.mark.parametrize(
    ("method", "label", "choices"),
    [
        ("ota", "kind", {}),
        ("ota", "kind", {"variant": "attended"}),
        ("one-class", "verdict", {}),
        ("one-class", "verdict", {"variant": "cnn", "two_class": True}),
        ("one-class", "verdict", {"variant": "pooled", "positives_only": True, "nu": 0.02}),
        ("multitask", "verdict", {"variant": "lstm", "freeze_encoder": True}),
        ("tfusion", "verdict", {"search": False}),
        ("tfusion", "kind", {"variant": "encoder"}),
        ("plain", "kind", {"harden": True}),
    ],
)
def test_each_method_learns_and_its_folder_matches_pytorch(
    encoder, tmp_path, method, label, choices
):
    folder = tmp_path / "model"
    result = train(TABLE, folder, label=label, method=method, encoder=encoder, epochs=5, **choices)
    assert result["figures"]["macro_f1"]["value"] > 0.8
    assert result["choices"]["difference from PyTorch"] <= 0.01
    assert labels_of(folder) == ANSWERS[label]
    assert [path.name for path in tmp_path.iterdir()] == ["model"]
    if not choices or "search" in choices:
        script = (
            "import sys; from hatesieve import Detector; print(Detector(sys.argv[1]).check("
            "'the sour cat runs').label, *{'torch', 'sklearn', 'scipy'} & set(sys.modules))"
        )
        printed = subprocess.check_output([sys.executable, "-c", script, folder], text=True)
        assert printed.split() == ANSWERS[label][:1]


@pytest.mark.parametrize("case", ["trained", "frozen", "shared"])
def test_outputs_are_standardised_only_by_a_trained_layer_norm_of_their_own(tmp_path, case):
    encoder, _ = load_encoder(save_encoder(tmp_path, "albert" if case == "shared" else "bert", 2))
    encoder.requires_grad_(case != "frozen")
    ids = torch.randint(4, 10, (8, 6), generator=torch.Generator().manual_seed(0))
    mask = (torch.arange(6) < 4).long().expand(8, -1)

    def tokens():
        return encoder(input_ids=ids, attention_mask=mask).last_hidden_state[mask == 1].detach()

    before = tokens()
    standardise_outputs(encoder, ids, mask)
    expected = (before - before.mean(0)) / before.std(0) / 2 if case == "trained" else before
    torch.testing.assert_close(tokens(), expected, atol=1e-4, rtol=0)


def test_multitask_prefers_the_better_ranking_to_the_lower_loss(encoder):
    labels = np.array([[1, 0], [0, 0], [0, 0], [np.nan, 0]], np.float32)
    task = Task(outputs=["a", "b"], exclusive=False, positive="a", otherwise="clean")
    network = MultitaskNetwork(load_encoder(encoder)[0], Objective(task, labels), task, kind="gru")
    bold, timid = (
        torch.tensor([own, [0.0] * 4]).T for own in ([9.0, 8.0, 8.0, 9.5], [0.0, 0.1, 0.1, 0.0])
    )
    truth = torch.from_numpy(labels)
    assert network.loss(bold, truth) > network.loss(timid, truth)
    assert network.validation_loss(bold, truth) < network.validation_loss(timid, truth)


def test_multitask_learns_nested_labels_in_bfloat16(encoder, tmp_path, monkeypatch):
    monkeypatch.setattr(engine, "_has_bfloat16", lambda device: True)
    train(TABLE, tmp_path, label=["rude", "sour"], method="multitask", encoder=encoder, epochs=3)
    assert labels_of(tmp_path) == ["sour", "rude", "clean"]
    assert all(r.scores["rude"] >= r.scores["sour"] for r in Detector(tmp_path).check_many(TEXTS))


def test_topics_alone_are_searched_for_and_plotted_without_an_encoder(tmp_path):
    table = toy_table(150)
    table["text"] = [f"{t} {'lemon ' * 5 * ('sour' in t)}" for t in table["text"]]
    result = train(table, tmp_path, label="verdict", method="tfusion", variant="topics")
    assert result["figures"]["macro_f1"]["value"] > 0.8
    assert 1 <= result["choices"]["topic network layers"] <= 5
    assert labels_of(tmp_path, ["sour lemons lemons lemons", "the cat sits"]) == ["Remove", "keep"]
    page = (tmp_path / "topics.html").read_text()
    assert "<svg" in page
    assert "lemon" in page


def test_a_killed_tfusion_run_does_not_fit_its_topics_again(tmp_path, monkeypatch):
    def die(share):
        raise KeyboardInterrupt

    choices = {"label": "verdict", "method": "tfusion", "variant": "topics", "search": False}
    whole = train(TABLE, tmp_path / "whole", **choices)
    with pytest.raises(KeyboardInterrupt):
        train(TABLE, tmp_path / "cut", progress=die, **choices)
    monkeypatch.delattr(TopicFitter, "fit")
    assert train(TABLE, tmp_path / "cut", **choices)["figures"] == whole["figures"]
    assert (tmp_path / "cut/topics.html").exists()


def test_padding_changes_no_network_s_output(encoder):
    task, labels = class_task(TABLE["verdict"])
    parts, graph = (load_encoder(encoder)[0], Objective(task, labels)), read_ontology(None, "ab")
    networks = [
        *(OtaNetwork(*parts, graph, variant=v) for v in ("baseline", "attention", "attended")),
        *(Extractor(*parts, kind=kind) for kind in ("bilstm", "lstm", "cnn", "pooled")),
        *(MultitaskNetwork(*parts, task, kind=kind) for kind in ("gru", "bigru", "bilstm")),
    ]
    ids = torch.randint(4, 11, (4, 11), generator=torch.Generator().manual_seed(0))
    lengths = [2, 5, 8, 11]
    mask = (torch.arange(11) < torch.tensor(lengths)[:, None]).long()
    for network in networks:
        alone = [network.eval()(ids[at : at + 1, :n], None) for at, n in enumerate(lengths)]
        torch.testing.assert_close(network(ids, mask), torch.cat(alone), atol=1e-4, rtol=0)


def test_the_published_graph_collapses_and_the_attended_one_does_not():
    graph = read_ontology(None, PAPER_CLASSES)
    assert graph.features[3].tolist() == [1, 1, 0, 1, 0.9, 0.8]
    published, attended = (OntologyNetwork(graph, residual=r).eval()() for r in (False, True))
    assert torch.pdist(published).max() < 1e-4
    assert torch.pdist(attended).min() > 1e-2


def test_an_ontology_is_replaceable_and_unknown_labels_get_their_own_nodes(tmp_path):
    default = read_ontology(None, ["Racism", "spam", "scam", "ok"])
    assert default.unknown == ["spam", "scam", "ok"]
    assert len(np.unique(default.features, axis=0)) == 4
    path = tmp_path / "own.toml"
    path.write_text(
        'features = ["x"]\nedges = [["a", "b", 0.5]]\n[nodes]\na = [1]\nb = [2]\nc = [3]'
    )
    edges = read_ontology(path, "ABCD").edges.tolist()
    assert edges == [[0, 0.5, 0, 1], [0.5, 0, 0, 1], [0, 0, 0, 1], [1, 1, 1, 0]]
    path.write_text('features = ["x"]\n[nodes]\na = [1, 2]')
    with pytest.raises(InputError, match="Cannot read the ontology"):
        read_ontology(path, "ab")


def test_the_stored_svm_matches_scikit_learn_and_relabelling_ends():
    features = np.random.default_rng(0).normal(size=(300, 6)).astype(np.float32)
    first, *later = relabelled_fits(features, 0.05)
    expected = OneClassSVM(nu=0.05, tol=1e-5).fit(features).decision_function(features[:20])
    np.testing.assert_allclose([first(row)[0] for row in features[:20]], expected, atol=1e-3)
    assert 0 < len(later) < 10
    outside = [sum(svm.decision(row) < 0 for row in features) for svm in (first, later[-1])]
    assert outside[0] < outside[1]


def test_a_kernel_twice_as_wide_has_a_quarter_of_the_gamma():
    features = np.random.default_rng(0).normal(size=(100, 6)).astype(np.float32)
    usual, wide = (next(relabelled_fits(features, 0.05, width)) for width in (1, 2))
    assert wide.gamma == pytest.approx(usual.gamma / 4)
    svm = OneClassSVM(nu=0.05, gamma=wide.gamma, tol=1e-5).fit(features)
    assert wide.decision(features[0]) == pytest.approx(svm.decision_function(features)[0], abs=1e-3)


def test_the_stored_topics_match_scikit_learn(tmp_path):
    _, labels = class_task(TABLE["kind"])
    fitter = TopicFitter(Rows(TABLE["text"], labels, np.arange(len(labels))), seed=0)
    lda = fitter.fit(TopicSettings(topics=3))
    fitter.for_scoring(lda).save(tmp_path / "topics.npz")
    topics = Topics.load(tmp_path / "topics.npz")
    found = [topics(text) for text in TABLE["text"][:30]]
    np.testing.assert_allclose(found, lda.transform(fitter.counts[:30]), atol=0.02)
    np.testing.assert_array_equal(topics("cats running"), topics("cat runs"))
    assert topic_words("it's a b2b (deal), नमस्ते!") == ["a", "deal", "नमस्ते"]


def test_documents_glue_rows_of_one_label_and_hold_each_row_m_times():
    from scipy import sparse

    kinds = np.arange(60) % 2
    documents = glued_documents(sparse.eye(60).tocsr(), kinds, TopicSettings(2, 10, 3), 0).toarray()
    assert documents.sum(axis=0).tolist() == [3] * 60
    assert documents.sum(axis=1).tolist() == [10] * 18
    assert all(len(set(kinds[document > 0])) == 1 for document in documents)
