"""From ranked memories to what is said: judged against the checkout, with successors and rivals."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from memoor.memory.likeness import conflict_finder
from memoor.memory.model import Judged, Memory
from memoor.memory.verdicts import judge
from memoor.memory.workspace import Workspace
from memoor.recall.ranking import Ranked

Withhold = Callable[[Memory, str], None]

_LOADED_AT_ONCE = 16
_NARROWEST_FIRST = ("project", "team", "user")


class Hit(NamedTuple):
    judged: Judged
    score: float
    why: str
    conflicts: tuple[str, ...] = ()
    """The ids of memories that seem to say otherwise. They come together, the newer first."""

    @property
    def text(self) -> str:
        return self.judged.memory.text

    @property
    def kind(self) -> str:
        return self.judged.memory.kind

    def to_json(self) -> dict[str, object]:
        extra = {"score": round(self.score, 3), "why": self.why, "conflicts": list(self.conflicts)}
        return self.judged.to_json() | extra


def select(ws: Workspace, ranked: Iterable[Ranked], withhold: Withhold | None = None) -> Iterator[list[Hit]]:
    """Groups that belong together: one memory, or several that conflict. Lazy, as judging costs time.

    `withhold` marks a delivery that nobody asked for, which leaves out muted memories, and hears why.
    """
    conflicts_of = cache(lambda: conflict_finder(ws))
    seen: set[str] = set()
    demoted: list[list[Hit]] = []
    for memory, score, why in ranked:
        for judged, reason in _standing_for(ws, memory, why):
            if judged.memory.id in seen or not _may_speak(ws, judged, withhold):
                seen.add(judged.memory.id)
                continue
            rivals = [] if judged.memory.replaced_by else conflicts_of()(judged.memory)
            others = [judge(ws, rival) for rival in rivals if rival.id not in seen]
            group = _in_order([judged, *(each for each in others if _may_speak(ws, each, withhold))])
            seen.update(each.memory.id for each in group)
            hits = [_hit(each, group, score, reason if each is judged else "") for each in group]
            if ws.settings.stale == "demote" and all(each.is_stale for each in group):
                demoted.append(hits)
            else:
                yield hits
    yield from demoted


def _standing_for(ws: Workspace, memory: Memory, why: str) -> Iterator[tuple[Judged, str]]:
    """The memory itself, or its successors: a replaced one speaks only where its code is and theirs is not."""
    if not ws.is_watched and ws.sync.paths([memory.path]):
        # Edited in place, in a folder too large to scan on every hook.
        edited = ws.index.get(memory.id)
        if edited is None:
            return
        memory = edited.memory
    if not memory.replaced_by:
        judged = judge(ws, memory)
        for old in filter(None, map(ws.index.get, memory.replaces if judged.is_stale else ())):
            if memory.id in old.memory.replaced_by and (earlier := _on_its_branch(ws, old.memory)):
                yield earlier, f"its code is in this checkout, and that of its successor {memory.id} is not"
                break
        yield judged, why
        return
    for successor in filter(None, map(ws.index.get, memory.replaced_by)):
        if not successor.memory.replaced_by:
            yield from _standing_for(ws, successor.memory, f"replaces {memory.id} ({why})")


def _on_its_branch(ws: Workspace, old: Memory) -> Judged | None:
    judged = judge(ws, old)
    return judged if any(anchor.fingerprints for anchor in old.anchors) and not judged.is_stale else None


def _may_speak(ws: Workspace, judged: Judged, withhold: Withhold | None) -> bool:
    hidden = judged.is_stale and ws.settings.stale == "hide"
    muted = judged.memory.muted and withhold is not None
    if withhold and (hidden or muted):
        withhold(judged.memory, "it is muted" if muted else f"its code is {judged.state}, and stale = hide")
    return not (hidden or muted)


def _in_order(group: list[Judged]) -> list[Judged]:
    """Newer first; but among preferences the narrower scope wins."""
    if len(group) == 1:
        return group
    group.sort(key=lambda each: (each.memory.created, _written_at(each.memory)), reverse=True)
    if all(each.memory.kind == "preference" for each in group):
        group.sort(key=lambda each: _NARROWEST_FIRST.index(each.memory.scope))
    return group


def _written_at(memory: Memory) -> int:
    with suppress(OSError):
        return os.stat(memory.path).st_mtime_ns
    return 0


def _hit(judged: Judged, group: list[Judged], score: float, why: str) -> Hit:
    others = tuple(each.memory.id for each in group if each is not judged)
    return Hit(judged, score, why or f"may conflict with {', '.join(others)}", others)


def load(ws: Workspace, reasons: dict[int, str]) -> Iterator[Ranked]:
    """These docs' memories in order, a few at a time: of thousands on offer, a handful will fit."""
    docs = list(reasons)
    for start in range(0, len(docs), _LOADED_AT_ONCE):
        some = docs[start : start + _LOADED_AT_ONCE]
        memories = {entry.doc: entry.memory for entry in ws.index.entries(some)}
        yield from (Ranked(memories[doc], 0.0, reasons[doc]) for doc in some if doc in memories)
