"""What the user says in a prompt that should outlast the session."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from memoor.base.words import terms
from memoor.memory import history, revising, saving
from memoor.memory.likeness import same_fact
from memoor.memory.model import Memory
from memoor.memory.saving import Saved
from memoor.memory.workspace import Workspace

HEARD = "prompt"
"""In the record of saves: taken from the user's prompt."""
_SAME_OCCASION_SECONDS = 1800


def keep(ws: Workspace, text: str, kind: str, scope: str | None, *, proposed: bool) -> Saved:
    given = {"text": text, "kind": kind, "scope": "project" if proposed else scope}
    return saving.remember(ws, given | {"origin": "inferred" if proposed else "user"}, by=HEARD)


def remember(ws: Workspace, given: Mapping[str, Any], targets: Sequence[str], start: Path | None) -> Saved:
    """Save a memory, unless it repeats what was just taken from the user's prompt: then the two become one."""
    heard = [] if given["replaces"] or not isinstance(given["text"], str) else _recently_heard(ws)
    heard = [memory for memory in heard if same_fact(memory.text, given["text"])]
    kept = next(
        (each for each in heard if not each.is_proposal and given["scope"] in (None, each.scope)), None
    )
    if kept:
        return _merge(ws, kept, given, targets, start)
    saved = saving.remember(ws, given, targets, start)
    superseded = [memory for memory in heard if memory.id != saved.judged.memory.id]
    withdraw(ws, superseded)
    return saved._replace(close=tuple(each for each in saved.close if each not in superseded))


def withdraw(ws: Workspace, memories: list[Memory]) -> None:
    """Drop what was taken from a prompt, now that the assistant has saved it properly."""
    for memory in memories:
        revising.forget(ws, memory.id)


def was_ever_kept(ws: Workspace, memory_id: str) -> bool:
    return any(file.exists() for file in history.files(ws.project, memory_id))


def _recently_heard(ws: Workspace) -> list[Memory]:
    entries = map(ws.index.get, ws.activity.saved_by(ws.root, HEARD, _SAME_OCCASION_SECONDS))
    return [entry.memory for entry in entries if entry and not entry.memory.replaced_by]


def _merge(
    ws: Workspace, kept: Memory, given: Mapping[str, Any], targets: Sequence[str], start: Path | None
) -> Saved:
    """The fuller wording stays, and the other remains in the memory's history."""
    saved = saving.remember(ws, {**given, "text": kept.text, "scope": kept.scope}, targets, start)
    fuller = len(terms(given["text"])) > len(terms(kept.text))
    changes = {"text": given["text"] if fuller else None, "kind": given["kind"]}
    return revising.edit(ws, saved.judged.memory.id, changes) if any(changes.values()) else saved
