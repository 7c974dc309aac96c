"""TFusion's topic model: LDA on lemmas, fitted on short rows glued into documents by label."""

from dataclasses import dataclass
from itertools import product

import numpy as np
import simplemma
from scipy import sparse
from sklearn.decomposition import LatentDirichletAllocation
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.metrics import silhouette_score

from hatesieve.errors import InputError
from hatesieve.model.topics import Topics, topic_words
from hatesieve.text.lexicon import words
from hatesieve.training.splitting import kinds_of, sampled
from hatesieve.training.task import Rows

_MOST_LEMMAS, _MOST_DOCUMENTS, _ROUNDS = 30_000, 10_000, 10
_SEARCH_ROWS = 1500


@dataclass(frozen=True)
class TopicSettings:
    """Each row goes `repeats` times into a document of `glued` rows: the paper's m and n."""

    topics: int = 2
    glued: int = 10
    repeats: int = 10


def _lemma(word: str) -> str:
    return simplemma.lemmatize(word, lang="en").lower() if word.isascii() else word


def glued_documents(
    counts: sparse.csr_matrix, kinds: np.ndarray, settings: TopicSettings, seed: int
) -> sparse.csr_matrix:
    """The lemma counts of documents, each the sum of rows of one kind."""
    random = np.random.default_rng(seed)
    documents: list[np.ndarray] = []
    for _, kind in product(range(settings.repeats), np.unique(kinds)):
        rows = random.permutation(np.flatnonzero(kinds == kind))
        documents += np.array_split(rows, -(-len(rows) // settings.glued))
    documents = [documents[at] for at in random.permutation(len(documents))[:_MOST_DOCUMENTS]]
    members, bounds = np.concatenate(documents), np.cumsum([0, *map(len, documents)])
    glue = sparse.csr_matrix((np.ones(len(members)), members, bounds), (len(documents), len(kinds)))
    return glue @ counts


class TopicFitter:
    """Counts the lemmas of some prepared rows once, for any number of fits."""

    def __init__(self, rows: Rows, seed: int) -> None:
        self._kinds, self._seed = kinds_of(rows.labels), seed
        self._lemma_of = {w: _lemma(w) for w in {w for t in rows.texts for w in topic_words(t)}}
        if not self._lemma_of:
            raise InputError("tfusion needs words, and these texts have none without digits.")
        counter = CountVectorizer(
            analyzer=lambda text: [self._lemma_of[word] for word in topic_words(text)],
            max_features=_MOST_LEMMAS,
        )
        self.counts = counter.fit_transform(rows.texts)
        self.lemmas: list[str] = counter.get_feature_names_out().tolist()

    def fit(self, settings: TopicSettings) -> LatentDirichletAllocation:
        lda = LatentDirichletAllocation(settings.topics, max_iter=_ROUNDS, random_state=self._seed)
        return lda.fit(glued_documents(self.counts, self._kinds, settings, self._seed))

    def silhouette(self, settings: TopicSettings) -> float:
        """How well the labels stand apart in topic space."""
        if not 1 < len(np.unique(self._kinds)) < len(self._kinds):
            return 0.0
        return silhouette_score(self.fit(settings).transform(self.counts), self._kinds)

    def for_scoring(self, lda: LatentDirichletAllocation) -> Topics:
        """With a table of every known word that has one of our lemmas, in place of a lemmatiser."""
        columns = {lemma: column for column, lemma in enumerate(self.lemmas)}
        lemmas = {word: _lemma(word) for word in words()} | self._lemma_of
        table = {word: columns[lemma] for word, lemma in sorted(lemmas.items()) if lemma in columns}
        return Topics(table, lda.exp_dirichlet_component_)


def search_topics(rows: Rows, classes: int, seed: int) -> TopicSettings:
    """The point of a small grid with the best silhouette, on a sample of the training rows."""
    fitter = TopicFitter(sampled(rows, _SEARCH_ROWS, seed), seed)
    grid = product((classes, classes + 1, 2 * classes), ((5, 5), (10, 5), (10, 10), (20, 10)))
    return max((TopicSettings(topics, *glue) for topics, glue in grid), key=fitter.silhouette)
