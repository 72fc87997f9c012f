"""Changing a memory that exists: editing, confirming, sharing and forgetting."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from memoor.base import clock, git
from memoor.base.errors import InvalidInputError
from memoor.memory import anchoring, folders, guards, markdown, store
from memoor.memory.fields import Reader
from memoor.memory.folders import CONFIRMATIONS, MUTES
from memoor.memory.model import (
    ALARMS,
    FRESH,
    MOVED,
    Anchor,
    AnchorState,
    Judged,
    Memory,
    merge_anchors,
    new_id,
)
from memoor.memory.saving import Saved, as_shared, resolve_all, with_context
from memoor.memory.verdicts import GONE, judge
from memoor.memory.workspace import Workspace


def edit(
    ws: Workspace,
    memory_id: str,
    given: Mapping[str, Any],
    targets: Sequence[str] | None = None,
    start: Path | None = None,
) -> Saved:
    """Set the `given` fields and, with `targets`, the anchors. New wording does not confirm old anchors."""
    reader = Reader()
    values = reader.fields({key: value for key, value in given.items() if value is not None})
    if targets is not None:
        values["anchors"] = resolve_all(ws, targets, start)

    def change(old: Memory) -> Memory:
        new = old._replace(**values)
        if "text" in values:
            asked = (
                a
                for a in new.anchors
                if not a.inferred or a.target.split("::")[-1].split(".")[-1] in new.text
            )
            new = new._replace(anchors=tuple(asked))
        if "anchors" in values:
            new = new._replace(project="")
        return with_context(ws, new) if values.keys() & {"text", "anchors"} else new

    with ws.writing():
        memory = store.find(ws, memory_id)
        changed = ", ".join(values)
        if memory.scope == "team" and "muted" in values:
            _mute_privately(ws, memory, values.pop("muted"))
        if values:
            store.update(ws, memory, change)
        if "forbid_command" in values:
            guards.accept(ws, store.find(ws, memory.id))
    store.log(ws, "edited", memory.id, changed)
    return Saved(judge(ws, store.find(ws, memory.id)), False, reader.removed)


def confirm(ws: Workspace, memory_id: str, by: str = "user") -> Judged:
    """Vouch that the memory holds for the code as it is now."""
    with ws.writing():
        judged = judge(ws, store.find(ws, memory_id))
        for verdict in judged.anchors:
            if verdict.detail:
                raise InvalidInputError(f"{verdict.anchor.target}: {verdict.detail}; mend it, then confirm")
        _vouch(ws, judged.memory, judged.anchors, confirmed=clock.iso())
        if by == "user":
            guards.accept(ws, judged.memory)
    store.log(ws, "confirmed", judged.memory.id, f"by the {by}")
    return judge(ws, store.find(ws, judged.memory.id))


def settle(ws: Workspace, memory_id: str) -> None:
    """At the end of the turn that saved a memory, take in the code that was written to carry it out."""
    if (entry := ws.index.get(memory_id)) is None:
        return
    memory = entry.memory
    altered = [each for each in judge(ws, memory).anchors if each.state != FRESH and not each.detail]
    if altered or with_context(ws, memory) != memory:
        with ws.writing():
            store.update(ws, memory, lambda old: with_context(ws, _accepting(ws, old, altered)))
        store.log(ws, "settled", memory.id, "fingerprinted again at the end of the turn that saved it")


def retarget(ws: Workspace, judged: Judged) -> None:
    """Rewrite the targets of moved anchors. Their fingerprints stay, so nothing is confirmed."""
    moves = {each.anchor.target: each for each in judged.anchors if each.state == MOVED}

    def follow(anchor: Anchor) -> Anchor:
        move = moves.get(anchor.target)
        return move.anchor._replace(target=move.now) if move and move.now else anchor

    with ws.writing():
        store.update(
            ws,
            judged.memory,
            lambda old: old._replace(anchors=merge_anchors((), (*map(follow, old.anchors),))),
        )
    store.log(ws, "retargeted", judged.memory.id)


def share(ws: Workspace, memory_id: str) -> Judged:
    """Copy a private memory into the repository, under the same id."""
    with ws.writing():
        memory = store.find(ws, memory_id)
        if memory.replaced_by:
            raise InvalidInputError(f"{memory.id} was replaced; share {memory.replaced_by[0]} instead")
        if memory.is_proposal:
            raise InvalidInputError(f"{memory.id} is only a proposal; accept it with `memoor confirm` first")
        if memory.scope != "team":
            if any(copy.scope == "team" for copy in ws.index.copies(memory.id)):
                raise InvalidInputError(
                    f"the repository already has another memory with the id {memory.id}; remove it"
                )
            public = memory._replace(scope="team", shared=False, shared_with=(), muted=False, project="")
            copy = store.place(ws, public)
            data = markdown.render(copy, markdown.unknown_keys(markdown.read(memory.path)))
            store.write(ws, [(copy, data), store.revised(ws, memory, lambda old: as_shared(ws, old))])
            guards.accept(ws, copy)
            if memory.muted:
                _mute_privately(ws, copy, True)
    store.log(ws, "shared", memory.id)
    return judge(ws, store.find(ws, memory.id))


def forget(ws: Workspace, memory_id: str) -> Judged:
    with ws.writing():
        judged = judge(ws, store.find(ws, memory_id))
        for copy in store.copies(ws, judged.memory):
            store.delete(ws, copy)
    store.log(ws, "forgot", judged.memory.id)
    return judged


def _vouch(ws: Workspace, memory: Memory, verdicts: Sequence[AnchorState], confirmed: str) -> None:
    for copy in store.copies(ws, memory):
        if copy.scope != "team":
            store.write(
                ws,
                [
                    store.revised(
                        ws, copy, lambda old: _accepting(ws, old, verdicts)._replace(confirmed=confirmed)
                    )
                ],
            )
            continue
        author = "".join(git.lines(ws.root, "config", "user.name")) or "someone"
        mark = Memory(
            memory.id,
            f"Confirms {os.path.basename(memory.path)}.",
            scope="team",
            path=str(folders.folder(ws.project, "team", CONFIRMATIONS).path / f"{memory.id}-{new_id()}.md"),
            created=confirmed,
            anchors=tuple(
                _current(ws, verdict)._replace(target=verdict.anchor.target) for verdict in verdicts
            ),
            confirmed_by=Reader().phrases(author),
        )
        store.write(ws, [(mark, markdown.render(mark))], CONFIRMATIONS)


def _accepting(ws: Workspace, memory: Memory, verdicts: Sequence[AnchorState]) -> Memory:
    current = {verdict.anchor.target: _current(ws, verdict) for verdict in verdicts}
    anchors: tuple[Anchor, ...] = ()
    for anchor in memory.anchors:
        new = current.get(anchor.target, anchor)
        anchors = merge_anchors(anchors, (anchor._replace(target=new.target), new))
    return memory._replace(anchors=anchors)


def _current(ws: Workspace, verdict: AnchorState) -> Anchor:
    if verdict.now is None:
        return verdict.anchor._replace(fingerprints=(GONE,))
    if verdict.state in ALARMS or verdict.state == MOVED or not verdict.anchor.fingerprints:
        return anchoring.capture(ws, verdict.now, inferred=verdict.anchor.inferred)
    return verdict.anchor


def _mute_privately(ws: Workspace, memory: Memory, muted: bool) -> None:
    path = folders.folder(ws.project, "project", MUTES).path / f"{memory.id}.md"
    if muted:
        mark = Memory(memory.id, "This team memory is muted for you.", path=str(path), created=clock.iso())
        store.write(ws, [(mark, markdown.render(mark))], MUTES)
    else:
        path.unlink(missing_ok=True)
        ws.reindex(lambda: ws.sync.paths([str(path)]))
        if store.find(ws, memory.id).muted:
            store.update(ws, memory, lambda old: old._replace(muted=False))
