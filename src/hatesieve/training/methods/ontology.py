"""Read an ontology file into a graph with a node for each of a task's outputs."""

import os
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.resources import files
from itertools import compress
from pathlib import Path
from tomllib import loads

import numpy as np

from hatesieve.errors import InputError
from hatesieve.evaluation.labelled import is_harmless, label_key

_SPREAD = 0.3


@dataclass(frozen=True)
class Graph:
    """(nodes, features) values, (nodes, nodes) edge weights, and the labels that the file lacks."""

    features: np.ndarray
    edges: np.ndarray
    unknown: list[str]


def _default_node(label: str, typical: np.ndarray) -> np.ndarray:
    """Zeros for a harmless class; else the typical node, moved by the name so that they differ."""
    if is_harmless(label):
        return np.zeros_like(typical)
    random = np.random.default_rng(zlib.crc32(label_key(label).encode(errors="replace")))
    return typical + random.uniform(-_SPREAD, _SPREAD, len(typical))


def _graph(content: str, labels: Sequence[str]) -> Graph:
    tables = loads(content)
    nodes = {label_key(name): np.array(values, float) for name, values in tables["nodes"].items()}
    known = np.array(list(nodes.values())).reshape(len(nodes), len(tables["features"]))
    if not known.size or not np.isfinite(known).all():
        raise ValueError("a node needs a number for each feature")
    aliases = {
        label_key(alias): label_key(name)
        for name, names in tables.get("aliases", {}).items()
        for alias in names
    }
    keys = [key if key in nodes else aliases.get(key, key) for key in map(label_key, labels)]
    features = [
        nodes.get(key, _default_node(label, known.mean(axis=0)))
        for key, label in zip(keys, labels, strict=True)
    ]
    listed = np.array([key in nodes for key in keys])
    # A label that the file lacks is joined to every other.
    edges = 1.0 - np.outer(listed, listed) * ("edges" in tables)
    for first, second, weight in tables.get("edges", ()):
        if not {label_key(first), label_key(second)} <= set(nodes) or not weight >= 0:
            raise ValueError(f"the edge {first} to {second} needs two nodes and a weight from 0")
        ends = np.outer(*(np.array(keys) == label_key(end) for end in (first, second)))
        edges[ends | ends.T] = weight
    np.fill_diagonal(edges, 0)
    return Graph(np.array(features), edges, list(compress(labels, ~listed)))


def read_ontology(path: str | os.PathLike[str] | None, labels: Sequence[str]) -> Graph:
    source = files(__package__) / "ontology.toml" if path is None else Path(path)
    try:
        return _graph(source.read_text("utf-8-sig"), labels)
    except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
        raise InputError(
            f"Cannot read the ontology {source}: {error!r}. It needs a list of `features`, and "
            "under [nodes] as many numbers for each label."
        ) from error
