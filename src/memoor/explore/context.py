"""What an assistant needs to start on a task: code, its neighbours and tests, co-changing files, memories."""

import math
from itertools import chain, islice
from typing import TYPE_CHECKING, NamedTuple

from memoor.explore.symbol import memories_near
from memoor.graph.conventions import is_test_file
from memoor.graph.relations import Link, Relations
from memoor.graph.symbols import Symbol
from memoor.memory.mentions import mentions
from memoor.memory.model import Anchor
from memoor.memory.workspace import Workspace
from memoor.recall import ranking
from memoor.recall.selection import Hit, select

if TYPE_CHECKING:
    from memoor.recall.code.search import CodeHit
    from memoor.recall.vectors import MemoryVectors

MOST_SYMBOLS = 10
_CENTRAL = 3
_MOST_MEMORIES = 8
_REACH = 200


class Relevant(NamedTuple):
    target: str
    line: int
    signature: str
    callers: list[str]
    callees: list[str]
    tests: list[str]


class Context(NamedTuple):
    code: list[Relevant]
    co_changing: list[str]
    memories: list[Hit]


def context(ws: Workspace, vectors: "MemoryVectors | None", task: str, found: "list[CodeHit]") -> Context:
    """`found` is what a search of the code gave for `task`. What the task names comes before it."""
    named = [mention.targets[0] for mention in mentions(ws.code, task) if len(mention.targets) == 1]
    targets = [*map(Anchor, dict.fromkeys([*named, *(hit.target for hit in found)]))][:MOST_SYMBOLS]
    symbols = {target: _symbol(ws, target) for target in targets}
    central = [*filter(None, symbols.values())][:_CENTRAL]
    by_task = chain.from_iterable(select(ws, ranking.for_prompt(ws, vectors, task)))
    related = {
        each.memory.id: each.score for each in ranking.for_query(ws, vectors, task, 3 * _MOST_MEMORIES)
    }
    near = memories_near(ws, central, 2 * _MOST_MEMORIES)
    near.sort(key=lambda hit: related.get(hit.judged.memory.id, -math.inf), reverse=True)
    memories: dict[str, Hit] = {}
    for hit in (*islice(by_task, _MOST_MEMORIES), *near):
        memories.setdefault(hit.judged.memory.id, hit)
    paths = [*dict.fromkeys(target.path for target in targets)]
    together = (each.path for path in paths[:_CENTRAL] for each in ws.history.co_changing(path, 3))
    return Context(
        [_relevant(ws, target, symbol) for target, symbol in symbols.items()],
        [path for path in dict.fromkeys(together) if path not in paths],
        [*memories.values()][:_MOST_MEMORIES],
    )


def _symbol(ws: Workspace, target: Anchor) -> Symbol | None:
    return next((symbol for symbol in ws.code.symbols(target.path) if symbol.name == target.symbol), None)


def _relevant(ws: Workspace, target: Anchor, symbol: Symbol | None) -> Relevant:
    if symbol is None:
        return Relevant(target.target, 1, "", [], [], [])
    relations, at = Relations(ws.code), (symbol.path, symbol.name)
    return Relevant(
        symbol.target,
        symbol.line,
        relations.signature(*at) or "",
        _targets(
            [
                link
                for link in relations.callers(*at) + relations.subclasses(*at)
                if not is_test_file(link.path)
            ]
        ),
        _targets(relations.bases(*at) + relations.callees(*at)),
        _targets([each.link for each in relations.tests(*at, most=_REACH)]),
    )


def _targets(links: list[Link]) -> list[str]:
    return [*dict.fromkeys(link.target for link in links)]
