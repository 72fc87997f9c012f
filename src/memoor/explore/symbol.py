"""All that is known of one symbol: where it is, what it touches, what tests it, its past and its memories."""

import difflib
from collections import Counter
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from memoor.base.errors import InvalidInputError, NotFoundError
from memoor.graph.conventions import is_test_file
from memoor.graph.history.records import CoChange, Commit, Expert, FixDensity, SymbolChange
from memoor.graph.relations import Link, Relations
from memoor.graph.symbols import Symbol
from memoor.memory import anchoring
from memoor.memory.mentions import Mention, symbols_named
from memoor.memory.workspace import Workspace
from memoor.recall.naming import namings_of
from memoor.recall.selection import Hit, load, select

_MOST_CANDIDATES = 20
_MOST_MEMORIES = 8
_HOPS = 3


class AmbiguousNameError(InvalidInputError):
    def __init__(self, name: str, candidates: list[Symbol]) -> None:
        listed = ", ".join(symbol.target for symbol in candidates[:_MOST_CANDIDATES])
        more = " and more" if len(candidates) > _MOST_CANDIDATES else ""
        super().__init__(f"{name!r} is ambiguous; choose from {listed}{more}")
        self.candidates = candidates


class Place(NamedTuple):
    """`line` is in the target's own file: the call for a caller or test, otherwise the definition."""

    target: str
    line: int


class Impact(NamedTuple):
    """What reaches the symbol through calls, inheritance and types."""

    by_hop: list[int]
    files: dict[str, int]
    """Outside tests, with the most affected first."""
    is_complete: bool


class Past(NamedTuple):
    changes: list[SymbolChange]
    is_complete: bool
    experts: list[Expert]
    fixes: FixDensity
    co_changing: list[CoChange]
    file_commits: list[Commit]
    """The latest to its file, while the symbol's own are not known yet."""


class Report(NamedTuple):
    symbol: Symbol
    signature: str
    callers: list[Place]
    callees: list[Place]
    bases: list[Place]
    subclasses: list[Place]
    types: list[Place]
    used_by: list[Place]
    tests: list[Place]
    impact: Impact
    past: Past
    memories: list[Hit]

    def to_json(self) -> dict[str, object]:
        symbol, past = self.symbol, self.past
        places = {name: [each._asdict() for each in getattr(self, name)] for name in self._fields[2:9]}
        return {
            "target": symbol.target,
            "line": symbol.line,
            "end_line": symbol.end_line,
            "kind": symbol.kind,
            "signature": self.signature,
            **places,
            "impact": self.impact._asdict(),
            "history": [{"how": each.how, "was": each.was} | each.commit._asdict() for each in past.changes],
            "experts": [each._asdict() for each in past.experts],
            "fixes": past.fixes._asdict(),
            "co_changing": [each._asdict() for each in past.co_changing],
            "memories": [hit.to_json() for hit in self.memories],
        }


def find(ws: Workspace, written: str, start: Path | None = None) -> Symbol:
    """The one symbol that a target or a bare name means. The index is current."""
    name = written.strip().strip("`").removesuffix("()")
    if not name or len(name) > 500 or "\0" in name:
        raise InvalidInputError("give a symbol's name, or path::Class.method")
    path, separator, _ = name.partition("::")
    if separator and any(mark in path for mark in "./\\"):
        path, _, name = anchoring.locate(ws, name, start).partition("::")
        return ws.code.symbols(path, name)[0]
    found = symbols_named(ws.code, name.replace("::", "."), _MOST_CANDIDATES + 1)
    if len(found) == 1:
        return found[0]
    if found:
        raise AmbiguousNameError(name, list(found))
    leaf = name.rpartition(".")[2]
    query = "SELECT DISTINCT leaf FROM symbols WHERE leaf LIKE ?1 || '%' OR leaf LIKE '%' || ?2"
    close = difflib.get_close_matches(
        leaf, [row[0] for row in ws.code.db.execute(query, (leaf[:3], leaf[-3:]))]
    )
    hint = f"did you mean {', '.join(close)}?" if close else "search by meaning instead"
    raise NotFoundError(f"no symbol is named {name!r}; {hint}")


def describe(ws: Workspace, symbol: Symbol, *, reach: int, history_seconds: float) -> Report:
    """`reach` bounds the walk through callers. With no `history_seconds`, only the cached past is given."""
    relations, at = Relations(ws.code), (symbol.path, symbol.name)
    reached = list(islice(relations.impact(*at, _HOPS), reach))
    hops = Counter(each.hops for each in reached)
    files = Counter(each.link.path for each in reached if not is_test_file(each.link.path))
    return Report(
        symbol,
        relations.signature(*at) or symbol.name,
        _incoming(relations.callers(*at)),
        _outgoing(ws, relations.callees(*at)),
        _outgoing(ws, relations.bases(*at)),
        _incoming(relations.subclasses(*at)),
        _outgoing(ws, relations.types_used(*at)),
        _incoming(relations.users(*at)),
        _incoming([each.link for each in relations.tests(*at, _HOPS, limit=reach, most=reach)]),
        Impact([hops[hop] for hop in sorted(hops)], dict(files.most_common()), len(reached) < reach),
        _past(ws, symbol, history_seconds),
        memories_near(ws, [symbol], _MOST_MEMORIES),
    )


def memories_near(ws: Workspace, symbols: list[Symbol], limit: int) -> list[Hit]:
    """Those on the symbols first, then those around them and one step along the graph."""
    namings = namings_of(ws, [Mention(symbol.name, (symbol,)) for symbol in symbols], is_paste=False)
    reasons = {
        doc: namings[doc].why
        for doc in sorted(namings, key=lambda doc: (namings[doc][:4], doc), reverse=True)
    }
    return list(islice(chain.from_iterable(select(ws, load(ws, reasons))), limit))


def _incoming(links: list[Link]) -> list[Place]:
    return list(dict.fromkeys(Place(link.target, link.line) for link in links))


def _outgoing(ws: Workspace, links: list[Link]) -> list[Place]:
    query = "SELECT min(line) FROM symbols WHERE name = ? AND file = (SELECT id FROM files WHERE path = ?)"
    distinct = {link.target: (link.name, link.path) for link in links}
    return [
        Place(target, ws.code.db.execute(query, key).fetchone()[0] or 1) for target, key in distinct.items()
    ]


def _past(ws: Workspace, symbol: Symbol, seconds: float) -> Past:
    history, path = ws.history, symbol.path
    changes = history.symbol_history(ws.code, path, symbol.name, seconds=seconds, cached_only=not seconds)
    instead = [] if changes.changes or changes.complete else history.recent(path, 3)
    return Past(
        *changes, history.experts(path), history.fix_density(path), history.co_changing(path, 5), instead
    )
