"""The public corpora: a registry, a reader for each, and downloads."""

from hatesieve.corpora.registry import EVERYDAY, Corpus, corpora, corpus, data_folder
from hatesieve.corpora.rows import Row

__all__ = ["EVERYDAY", "Corpus", "Row", "corpora", "corpus", "data_folder"]
