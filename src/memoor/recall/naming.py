"""From the code that a query names to the memories anchored at it, around it, and one step along the graph."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from memoor.graph.symbols import Symbol
from memoor.memory import anchored
from memoor.memory.mentions import Mention
from memoor.memory.model import Anchor
from memoor.memory.workspace import Workspace

_INFERRED = 0.7
_IN_A_PASTE = 0.5
_MOST_WALKED = 3


class Naming(NamedTuple):
    """The first four are the signals of these names."""

    named: float = 0.0
    pasted: float = 0.0
    nearby: float = 0.0
    linked: float = 0.0
    why: str = ""


def namings_of(ws: Workspace, mentions: list[Mention], is_paste: bool) -> dict[int, Naming]:
    """The strongest for each doc."""
    found: dict[int, Naming] = {}
    if mentions and ws.index.has_anchors():
        for doc, naming in (*_at(ws, mentions, is_paste), *_along_edges(ws, mentions, is_paste)):
            found[doc] = max(found.get(doc, naming), naming)
    return found


def _at(ws: Workspace, mentions: list[Mention], is_paste: bool) -> Iterator[tuple[int, Naming]]:
    symbols = [symbol for mention in mentions for symbol in mention.symbols]
    paths = {Anchor(target).path for mention in mentions for target in mention.targets}
    links = {
        path: anchored.in_file(ws, path, [each for each in symbols if each.path == path]) for path in paths
    }
    for mention in mentions:
        certainty = 1 / math.sqrt(len(mention.targets))
        for named in map(Anchor, mention.targets):
            for link in links[named.path]:
                doc, at, strength = link.doc, link.target, certainty * (_INFERRED if link.inferred else 1.0)
                if at.symbol == named.symbol and (is_paste or mention.in_traceback):
                    yield (
                        doc,
                        Naming(pasted=strength, why=f"{link.why}, which the pasted text names"),
                    )
                elif at.symbol == named.symbol:
                    yield (
                        doc,
                        Naming(
                            named=strength,
                            why=f"{link.why}, {f'which {at.symbol} follows' if link.pattern else 'which is named'}",
                        ),
                    )
                elif (encloses := _encloses(at.symbol, named.symbol)) or _encloses(named.symbol, at.symbol):
                    why = f"{link.why}, {'which encloses' if encloses else 'inside'} {mention.written}"
                    yield doc, Naming(nearby=strength * (_IN_A_PASTE if is_paste else 1.0), why=why)


def _along_edges(ws: Workspace, mentions: list[Mention], is_paste: bool) -> Iterator[tuple[int, Naming]]:
    certain = [mention.symbols[0] for mention in mentions if len(mention.symbols) == 1]
    for symbol in certain[-_MOST_WALKED:]:
        for doc, (strength, why) in linked_to(ws, symbol).items():
            yield doc, Naming(linked=strength * (_IN_A_PASTE if is_paste else 1.0), why=why)


def linked_to(ws: Workspace, symbol: Symbol) -> dict[int, tuple[float, str]]:
    """The docs anchored one proven edge away from `symbol`, each with how strong the tie is, and why."""
    from memoor.graph.neighbours import neighbours

    ties = neighbours(ws.code, symbol)
    found: dict[int, tuple[float, str]] = {}
    for row in ws.index.anchors("symbol", {Anchor(target).symbol for target in ties}):
        if tie := ties.get(target := f"{row.path}::{row.symbol}"):
            strength = tie.strength * (_INFERRED if row.inferred else 1.0)
            found[row.doc] = max(
                found.get(row.doc, (0.0, "")), (strength, f"anchored to {target}, {tie.how}")
            )
    return found


def _encloses(outer: str, inner: str) -> bool:
    return not outer or inner.startswith(f"{outer}.")
