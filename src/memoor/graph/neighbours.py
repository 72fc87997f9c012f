"""The symbols one step from a symbol, from the edges as they are stored.

Hooks ask this, so it never resolves anything: a file that has just changed answers with its old edges.
"""

from typing import NamedTuple

from memoor.graph import tables
from memoor.graph.index import CodeIndex
from memoor.graph.symbols import Symbol

# Code that much calls, such as a logging helper, has little to do with any one of its callers.
_MOST_CALLERS = 5

_OWN = (
    "JOIN symbols own ON own.name = ?2 AND own.nth = 0 AND own.file = (SELECT id FROM files WHERE path = ?1)"
)
_OUTGOING = f"""SELECT DISTINCT path, other.name FROM edges {_OWN} JOIN symbols other ON other.id = target
    JOIN files ON files.id = other.file WHERE edges.file = own.file AND source = own.id AND edges.kind = ?3"""
_INCOMING = f"""SELECT DISTINCT path, other.name FROM edges {_OWN} JOIN symbols other ON other.id = source
    JOIN files ON files.id = other.file WHERE target = own.id AND edges.kind = ?3 LIMIT {_MOST_CALLERS + 1}"""


class Tie(NamedTuple):
    strength: float
    how: str


def neighbours(code: CodeIndex, symbol: Symbol) -> dict[str, Tie]:
    """By target: its few callers, its callees and types, its bases or those of its class, and what it overrides."""

    def ends(query: str, name: str, kind: int) -> list[str]:
        return [f"{path}::{other}" for path, other in code.db.execute(query, (symbol.path, name, kind))]

    owner, _, leaf = symbol.name.rpartition(".")
    callers = ends(_INCOMING, symbol.name, tables.CALLS)
    ties = dict.fromkeys(
        callers if len(callers) <= _MOST_CALLERS else (), Tie(0.6, f"which calls {symbol.name}")
    )
    ties |= dict.fromkeys(
        ends(_OUTGOING, symbol.name, tables.USES), Tie(0.6, f"a type that {symbol.name} uses")
    )
    for base in ends(_OUTGOING, owner, tables.INHERITS) if symbol.kind == "method" else ():
        ties[base] = Tie(0.5, f"a base class of {owner}")
        ties[f"{base}.{leaf}"] = Tie(1.0, f"which {symbol.name} overrides")
    ties |= dict.fromkeys(
        ends(_OUTGOING, symbol.name, tables.INHERITS), Tie(1.0, f"a base class of {symbol.name}")
    )
    ties |= dict.fromkeys(ends(_OUTGOING, symbol.name, tables.CALLS), Tie(1.0, f"which {symbol.name} calls"))
    return ties
