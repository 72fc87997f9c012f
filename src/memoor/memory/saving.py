"""Saving a new memory."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from memoor.base import clock
from memoor.base.errors import InvalidInputError
from memoor.base.redaction import scrub
from memoor.memory import anchoring, guards, markdown, store
from memoor.memory.activity import Record
from memoor.memory.fields import Reader
from memoor.memory.likeness import neighbours
from memoor.memory.model import (
    MOST_ITEM_CHARACTERS,
    MOST_ITEMS,
    Anchor,
    Judged,
    Memory,
    merge_anchors,
    new_id,
    union,
)
from memoor.memory.verdicts import judge
from memoor.memory.workspace import Workspace


class Saved(NamedTuple):
    judged: Judged
    is_new: bool = True
    """False when the very same text was there already, and only gained the cues and anchors."""
    removed: tuple[str, ...] = ()
    """The kinds of secret or private text that were taken out."""
    close: tuple[Memory, ...] = ()
    conflicting: tuple[Memory, ...] = ()

    def to_json(self) -> dict[str, object]:
        return self.judged.to_json() | {
            "new": self.is_new,
            "redacted": list(self.removed),
            "close": [memory.id for memory in self.close],
            "conflicts": [memory.id for memory in self.conflicting],
        }


def remember(
    ws: Workspace,
    given: Mapping[str, Any],
    targets: Sequence[str] = (),
    start: Path | None = None,
    by: str = "",
) -> Saved:
    """Save a memory from the `given` fields, anchored to `targets` as written in the folder `start`."""
    reader = Reader()
    values = reader.fields({"text": None} | {key: value for key, value in given.items() if key != "replaces"})
    anchors = resolve_all(ws, targets, start)
    replaced = [store.find(ws, old) for old in given.get("replaces") or ()]
    defaults = _inherited(ws, replaced, values, anchors) if replaced else {"scope": ws.settings.default_scope}
    memory = Memory(id=new_id(), created=clock.iso(), **({"anchors": anchors} | defaults | values))
    memory = with_context(ws, memory)
    with ws.writing():
        twin = same_text(ws, memory)
        if twin is None:
            memory = store.place(ws, memory)
            store.write(ws, [(memory, markdown.render(memory))])
        elif merged(twin, memory) != twin:
            store.update(ws, twin, lambda old: merged(old, memory))
        # What the user writes needs no accepting, but saving over a clone's guard does not accept that.
        is_own = twin is None or guards.is_accepted(ws, twin)
        memory = memory if twin is None else merged(twin, memory)
        if is_own and ("forbid_command" in values or all(guards.is_accepted(ws, old) for old in replaced)):
            guards.accept(ws, memory)
    _record(ws, memory, twin is None, by or given.get("origin", "user"), reader.removed)
    ws.postings.catch_up()
    close, conflicting = neighbours(ws, memory)
    return Saved(judge(ws, memory), twin is None, reader.removed, tuple(close), tuple(conflicting))


def resolve_all(ws: Workspace, targets: Sequence[str], start: Path | None = None) -> tuple[Anchor, ...]:
    if len(targets) > MOST_ITEMS:
        raise InvalidInputError(
            f"{len(targets):,} anchors are more than {MOST_ITEMS}; anchor to a folder or glob"
        )
    for target in targets:
        # Redacting it would leave an anchor on nothing.
        if removed := scrub(target[:MOST_ITEM_CHARACTERS]).removed:
            raise InvalidInputError(
                f"an anchor holds what must not be stored ({removed[0]}); name its folder"
            )
    return merge_anchors((), tuple(anchoring.resolve(ws, target, start) for target in targets))


def with_context(ws: Workspace, memory: Memory) -> Memory:
    """Anchor the code that the text names; a user memory instead notes where its anchors apply."""
    if memory.scope == "user":
        return memory._replace(project=memory.project or ws.project.id) if memory.anchors else memory
    inferred = anchoring.infer(ws, memory.text, (anchor.target for anchor in memory.anchors))
    return memory._replace(anchors=(*memory.anchors, *inferred)[:MOST_ITEMS])


def as_shared(ws: Workspace, private: Memory) -> Memory:
    """The private copy of a memory that this project's team has too."""
    if private.scope == "user":
        return private._replace(shared_with=union(private.shared_with, (ws.project.id,)))
    return private._replace(shared=True)


def same_text(ws: Workspace, memory: Memory) -> Memory | None:
    """The current memory that says just this. A clone's file never stands in for a private one."""
    for other in ws.index.with_text(memory.text):
        same_scope = store.is_in(ws, other, memory.scope)
        foreign = memory.anchors and other.project not in ("", memory.project)
        if same_scope and not other.replaced_by and other.id not in memory.replaces and not foreign:
            return other
    return None


def merged(old: Memory, new: Memory) -> Memory:
    return old._replace(
        origin=new.origin if old.is_proposal else old.origin,
        forbid=union(old.forbid, new.forbid)[:MOST_ITEMS],
        forbid_command=union(old.forbid_command, new.forbid_command)[:MOST_ITEMS],
        kind=new.kind if old.kind == "note" else old.kind,
        anchors=merge_anchors(old.anchors, new.anchors)[:MOST_ITEMS],
        cues=union(old.cues, new.cues)[:MOST_ITEMS],
        tags=union(old.tags, new.tags)[:MOST_ITEMS],
        replaces=union(old.replaces, new.replaces)[:MOST_ITEMS],
        pinned=old.pinned or new.pinned,
        project=old.project or new.project,
    )


def _inherited(
    ws: Workspace, replaced: list[Memory], values: dict[str, Any], anchors: tuple[Anchor, ...]
) -> dict[str, Any]:
    """A successor takes over whatever it is not given, so that it comes up wherever the old one did."""
    first = replaced[0]
    scope = values.get("scope", first.scope)
    for old in replaced:
        if (old.scope == "team") != (scope == "team"):
            cure = (
                "leave the scope out"
                if old.scope == "team"
                else "replace it privately, then share the new one"
            )
            raise InvalidInputError(
                f"a {scope} memory cannot replace the {old.scope} memory {old.id}; {cure}"
            )
    if not anchors:
        standing = (each for old in replaced for each in judge(ws, old).anchors if not each.anchor.inferred)
        places = [each.now for each in standing if each.now and not each.detail]
        anchors = tuple(anchoring.capture(ws, target) for target in dict.fromkeys(places))
    values["pinned"] = values.get("pinned") or any(old.pinned for old in replaced)
    return {
        "scope": scope,
        "kind": first.kind,
        "anchors": anchors,
        "cues": union(*(old.cues for old in replaced))[:MOST_ITEMS],
        "tags": union(*(old.tags for old in replaced))[:MOST_ITEMS],
        "forbid": union(*(old.forbid for old in replaced))[:MOST_ITEMS],
        "forbid_command": union(*(old.forbid_command for old in replaced))[:MOST_ITEMS],
        # Its forebears too, so that forgetting a link of the chain revives none of them.
        "replaces": union(tuple(old.id for old in replaced), *(old.replaces for old in replaced))[
            :MOST_ITEMS
        ],
    }


def _record(ws: Workspace, memory: Memory, is_new: bool, origin: str, removed: tuple[str, ...]) -> None:
    why = f"by the {origin}" + (f"; removed: {', '.join(removed)}" if removed else "")
    record = Record("saved" if is_new else "merged", memory.id, why)
    ws.record(lambda activity: activity.note_save(ws.root, record, origin))
