"""Recurring patterns: the symbols that share a base class, a decorator or a suffix."""

import builtins
import re
from collections.abc import Iterable
from typing import NamedTuple

from memoor.graph.conventions import is_test_file
from memoor.graph.index import CodeIndex

PREFIX = "pattern:"

_FEWEST_MEMBERS = 3
# Part of a language rather than of a project.
_COMMONPLACE = frozenset(
    """Error Enum ABC Generic Protocol NamedTuple TypedDict setter abstractmethod overload override wraps
    Override SuppressWarnings Deprecated derive cfg inline allow test""".split()  # noqa: SIM905
)
_LABELLED = """SELECT path, name, symbols.line, labels.kind, label FROM labels
    JOIN symbols ON symbols.id = symbol JOIN files ON files.id = labels.file WHERE listed AND {}"""
_CLASSES = """SELECT path, name, line FROM symbols JOIN files ON files.id = file
    WHERE listed AND nth = 0 AND kind IN ('class', 'type') AND {}"""


class Member(NamedTuple):
    path: str
    name: str
    line: int

    @property
    def target(self) -> str:
        return f"{self.path}::{self.name}"


def members(code: CodeIndex, pattern: str) -> list[Member]:
    """Of a pattern such as `pattern:base:View`, `pattern:decorator:route` or `pattern:suffix:Controller`."""
    kind, _, name = pattern.removeprefix(PREFIX).partition(":")
    if kind == "suffix":
        rows = code.db.execute(_CLASSES.format("substr(leaf, -length(?1)) = ?1 AND leaf != ?1"), (name,))
    else:
        condition = "labels.kind = ?1 AND substr('.' || label, -length(?2) - 1) = '.' || ?2"
        rows = code.db.execute(_LABELLED.format(condition), (kind, name))
    return sorted({Member(*row[:3]) for row in rows})


def in_file(code: CodeIndex, path: str, patterns: Iterable[str]) -> list[tuple[str, Member]]:
    """Each of these patterns with each member that it has in one file."""
    traits = [
        (f"{PREFIX}{kind}:", f".{label}", Member(*place))
        for *place, kind, label in code.db.execute(_LABELLED.format("path = ?"), (path,))
    ]
    classes = list(map(Member._make, code.db.execute(_CLASSES.format("path = ?"), (path,))))
    found = []
    for pattern in patterns:
        name = pattern.split(":", 2)[-1]
        if pattern.startswith(f"{PREFIX}suffix:"):
            found += [(pattern, each) for each in classes if each.name.rpartition(".")[2][1:].endswith(name)]
        else:
            found += [
                (pattern, m)
                for kind, label, m in traits
                if pattern == kind + name and label.endswith(f".{name}")
            ]
    return found


def recurring(code: CodeIndex) -> dict[str, list[Member]]:
    """The patterns outside tests with their members, the most common first."""
    found: dict[str, set[Member]] = {}
    for *place, kind, label in code.db.execute(_LABELLED.format("labels.kind IN ('base', 'decorator')")):
        if (name := label.rpartition(".")[2]) not in _COMMONPLACE and not hasattr(builtins, name):
            found.setdefault(f"{PREFIX}{kind}:{name}", set()).add(Member(*place))
    for member in map(Member._make, code.db.execute(_CLASSES.format("1"))):
        if suffix := re.search(r"(?<=[A-Za-z0-9])[A-Z][a-z]{2,}$", member.name):
            found.setdefault(f"{PREFIX}suffix:{suffix[0]}", set()).add(member)
    tests = {path: is_test_file(path) for path in {member.path for each in found.values() for member in each}}
    kept = {pattern: sorted(m for m in each if not tests[m.path]) for pattern, each in found.items()}
    ordered = sorted(kept, key=lambda pattern: (-len(kept[pattern]), pattern))
    return {pattern: kept[pattern] for pattern in ordered if len(kept[pattern]) >= _FEWEST_MEMBERS}
