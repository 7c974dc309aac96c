"""Map the corpora's many names for attacked groups onto our seven targets."""

import re
from importlib.resources import files
from tomllib import loads

_WORDS: dict[str, list[str]] = loads((files(__package__) / "targets.toml").read_text("utf-8"))


def targets_named(description: str) -> frozenset[str]:
    """The targets that a corpus's codes or free text name, such as `bla.wom` or `muslim women`."""
    words = set(re.findall(r"[a-z]+", description.lower()))
    return frozenset(target for target, names in _WORDS.items() if words.intersection(names))
