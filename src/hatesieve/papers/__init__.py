"""Reproduce the four papers: a file for each protocol, with its figures in `papers.toml`."""

from hatesieve.extras import require_extra

require_extra("train", "Reproducing a paper")

from hatesieve.papers.reproducing import reproduce  # noqa: E402

__all__ = ["reproduce"]
