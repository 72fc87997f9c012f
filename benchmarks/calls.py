"""What the two call benchmarks share: comparing the graph's calls with an oracle's."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from memoor.graph.index import CodeIndex
from memoor.graph.relations import Relations

Place = tuple[str, int]  # a path and a line


class Call(NamedTuple):
    """One call as the oracle sees it.

    `definitions` are the functions and classes of the tree that it resolves to. `also` are other right
    answers, such as the variable through which it goes. `known` is whether the oracle resolved it at all.
    """

    place: Place
    name: str
    definitions: list[Place]
    also: list[Place]
    known: bool


class Graph:
    def __init__(self, root: Path) -> None:
        self.index = CodeIndex(root, None)
        self.index.refresh()
        self.calls: dict[Place, set[str]] = defaultdict(set)
        for edge in Relations(self.index).edges("calls", "decorated_by"):
            self.calls[edge.path, edge.line].add(f"{edge.to_path}::{edge.to_name}")

    def targets(self, places: Iterable[Place]) -> set[str]:
        """For each place, the symbols that hold it and have no other inside them that does."""
        found = set()
        for path, line in places:
            around = [symbol for symbol in self.index.symbols(path) if symbol.line <= line <= symbol.end_line]
            latest = max((symbol.line for symbol in around), default=0)
            found |= {symbol.target for symbol in around if symbol.line == latest}
        return found


def report(name: str, graph: Graph, calls: list[Call], verbose: bool) -> None:
    """Recall is over calls that the oracle resolves to a function or class of the tree.

    Precision is over the graph's edges on the lines that the oracle looked at. An edge that it does not
    confirm counts as wrong, unless that line has a call which it could not resolve at all.
    """
    lines: dict[Place, list[Call]] = defaultdict(list)
    for call in calls:
        lines[call.place].append(call)
    wanted = found = right = wrong = unjudged = 0
    for place, here in lines.items():
        ours, confirmed = graph.calls.get(place, set()), set()
        for call in here:
            accepted = graph.targets([*call.definitions, *call.also])
            confirmed |= accepted
            wanted += bool(call.definitions)
            found += bool(call.definitions and accepted & ours)
            if verbose and call.definitions and not accepted & ours:
                print("missed", *place, call.name, *sorted(accepted)[:2])
        right += len(ours & confirmed)
        if all(call.known for call in here):
            wrong += len(ours - confirmed)
            if verbose and ours - confirmed:
                print("wrong", *place, *(ours - confirmed), "for", *sorted(confirmed))
        else:
            unjudged += len(ours - confirmed)
    print(
        f"{name}: recall {found / max(wanted, 1):.3f} ({found} of {wanted}),"
        f" precision {right / max(right + wrong, 1):.3f} ({wrong} wrong, {unjudged} not judged)"
    )
