"""Bringing a memory back from its history."""

import os

from memoor.base.errors import NotFoundError
from memoor.memory import document, folders, history, markdown, store
from memoor.memory.history import Revision
from memoor.memory.model import Memory, new_id
from memoor.memory.workspace import Workspace

SET_ASIDE = "broken"
"""The suffix of a broken file that a restore took the place of, after its memory's id."""


def restore(ws: Workspace, memory_id: str, revision: int | None = None) -> str:
    """Bring back a memory that is gone or broken, or undo its last change. Returns its whole id.

    Revisions count from 1. Doing this twice redoes the change, so nothing that could fail comes after it.
    """
    with ws.writing():
        memory_id = store.remembered_id(ws, memory_id)
        revisions = history.revisions(ws.project, memory_id)
        if revision is not None and not 1 <= revision <= len(revisions):
            raise NotFoundError(
                f"{memory_id} has revisions 1 to {len(revisions)}; see `memoor show --history`"
            )
        present = {copy.scope: copy for copy in ws.index.copies(memory_id)}
        if revision is None:
            own = _own(ws, revisions)
            chosen = _lost(own, present) or _previous(own, present)
        else:
            chosen = [revisions[revision - 1]]
        if not chosen:
            raise NotFoundError(f"{memory_id} has never changed, so there is nothing to restore")
        store.write(ws, [_restored(ws, memory_id, each, present.get(each.scope)) for each in chosen])
    store.log(ws, "restored", memory_id)
    return memory_id


def _own(ws: Workspace, revisions: list[Revision]) -> list[Revision]:
    """Without those of a repository's file that only claimed a private memory's id."""
    private = [each for each in revisions if each.scope != "team"]
    if not private or any(
        each.shared or ws.project.id in each.shared_with for each in map(as_memory, private)
    ):
        return revisions
    return private


def _lost(revisions: list[Revision], present: dict[str, Memory]) -> list[Revision]:
    """A team file is not lost when this branch never had it, and the private copy was edited in its place."""
    return [
        latest
        for scope, latest in {each.scope: each for each in revisions}.items()
        if scope not in present
        if scope != "team" or all(copy.text == as_memory(latest).text for copy in present.values())
    ]


def _previous(revisions: list[Revision], present: dict[str, Memory]) -> list[Revision]:
    """What came before the last change. If that changed both copies of a shared memory, both go back."""
    trails = {scope: [each for each in revisions if each.scope == scope] for scope in present}
    team = trails.pop("team", [])
    if not team:
        return [each for trail in trails.values() for each in trail[-2:-1]]
    if len(team) == 1:
        return []
    in_step = (trail for trail in trails.values() if _wording(trail[-2:]) == _wording(team[-2:]))
    return [team[-2], *(trail[-2] for trail in in_step)]


def _wording(revisions: list[Revision]) -> list[object]:
    return [(m.text, m.kind, m.cues, m.tags, m.pinned, m.anchors) for m in map(as_memory, revisions)]


def as_memory(revision: Revision) -> Memory:
    written = document.parse(revision.name, revision.content.encode()).changed({"created": revision.at})
    return markdown.to_memory(written, revision.name, revision.scope)


def _restored(
    ws: Workspace, memory_id: str, revision: Revision, present: Memory | None
) -> tuple[Memory, bytes]:
    if present:
        store.revised(ws, present, lambda same: same)
    path = present.path if present else _vacated(ws, memory_id, revision)
    written = document.parse(path, revision.content.encode())
    implied = {"id": memory_id, "created": revision.at}
    written = written.changed({key: value for key, value in implied.items() if key not in written.fields})
    return markdown.to_memory(written, path, revision.scope), written.to_bytes()


def _vacated(ws: Workspace, memory_id: str, revision: Revision) -> str:
    """A free path for the file: its old one, unless another memory has taken that."""
    for broken in store.broken_copies(ws, memory_id):
        if broken.scope == revision.scope:
            # It may hold an edit that exists nowhere else.
            aside = os.path.join(os.path.dirname(broken.path), f"{new_id()}.{memory_id}.{SET_ASIDE}")
            os.replace(broken.path, aside)
            return broken.path
    folder = folders.folder(ws.project, revision.scope).path
    path = folder / revision.name
    return str(folder / f"{path.stem}-{new_id()}.md" if os.path.lexists(path) else path)
