"""Find and swap the names of groups in prepared sentences."""

import re
from collections.abc import Iterable
from importlib.resources import files
from random import Random
from tomllib import loads
from typing import Any


def any_word(words: Iterable[str]) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{'|'.join(map(re.escape, sorted(words, key=len, reverse=True)))})\b")


class Groups:
    """One language's part of `groups.toml`."""

    def __init__(self, tables: dict[str, Any]) -> None:
        self.tables = tables
        self._target_of = {
            name: target
            for form in ("plural", "adjective")
            for target, names in tables[form].items()
            for name in names
        }
        self._any_name = any_word(self._target_of)
        self._plurals = {name for names in tables["plural"].values() for name in names}

    def targets_in(self, text: str) -> frozenset[str]:
        return frozenset(self._target_of[name] for name in self._any_name.findall(text))

    def only_plural(self, text: str) -> str | None:
        """The group that a text names, if it names exactly one and by a plural noun."""
        names = set(self._any_name.findall(text))
        return names.pop() if len(names) == 1 and names <= self._plurals else None

    def pick(self, form: str, random: Random) -> tuple[str, str]:
        """A name and its target. Targets with few names come up more often than their share."""
        names = self.tables[form]
        (target,) = random.choices(list(names), [len(group) ** 0.6 for group in names.values()])
        return random.choice(names[target]), target


GROUPS = {
    language: Groups(tables)
    for language, tables in loads((files(__package__) / "groups.toml").read_text("utf-8")).items()
}
