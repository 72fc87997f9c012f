"""Removing a memory from every place that memoor keeps it."""

import os
import sqlite3
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from memoor.base import clock, database, git
from memoor.base import project as projects
from memoor.base.files import TEMPORARY_FILES
from memoor.base.words import terms
from memoor.memory import history, snapshots, store
from memoor.memory.activity import FILE_NAME as ACTIVITY_FILE
from memoor.memory.activity import Activity
from memoor.memory.model import Judged, Memory
from memoor.memory.restoring import SET_ASIDE, as_memory
from memoor.memory.verdicts import judge
from memoor.memory.workspace import Workspace

_QUOTING_SHARE = 0.5


class Purged(NamedTuple):
    judged: Judged
    unreached: list[str]
    """Copies that memoor cannot remove."""


def purge(
    ws: Workspace,
    memory_id: str,
    erase_quotes: Callable[[projects.Project, Callable[[str], bool]], list[str]],
) -> Purged:
    """Works on a memory that was already forgotten, too. `erase_quotes` does the same for a project's episodes."""
    with ws.writing():
        memory, files = _find(ws, memory_id)
        judged = judge(ws, memory)
        versions = [memory, *map(as_memory, history.revisions(ws.project, memory.id))]
        unreached = _in_git(ws, {each.path for each in versions if each.scope == "team"})
        files += [
            *ws.index.mark_files(memory.id),
            *(each.path for each in store.broken_copies(ws, memory.id)),
        ]
        for file in (*map(Path, files), *_leftovers(ws, memory.id)):
            file.unlink(missing_ok=True)
        ws.reindex(ws.sync.everything)
        _drop_snapshots(ws, versions)
        ws.close()
        everywhere = any(each.scope == "user" for each in versions)
        for key in projects.all_keys(ws.project.home) if everywhere else [ws.project.key]:
            unreached += _erase_from(ws.project._replace(key=key), memory.id, _quoting(versions))
            unreached += erase_quotes(ws.project._replace(key=key), _quoting(versions))
    others = {key for each in versions for key in each.shared_with} - {ws.project.id}
    unreached += [
        f"the repository of {key}, which it was shared with"
        for key in projects.all_keys(ws.project.home)
        if ws.project._replace(key=key).id in others
    ]
    unreached.append("your assistants' own transcripts, and your backups and exports")
    return Purged(judged, unreached)


def _find(ws: Workspace, memory_id: str) -> tuple[Memory, list[str]]:
    memory_id = store.remembered_id(ws, memory_id)
    if entry := ws.index.get(memory_id):
        return entry.memory, [copy.path for copy in store.copies(ws, entry.memory)]
    if not (revisions := history.revisions(ws.project, memory_id)):
        return Memory(memory_id, "", created=clock.iso()), []
    return as_memory(revisions[-1])._replace(id=memory_id), []


def _leftovers(ws: Workspace, memory_id: str) -> list[Path]:
    """What a restore set aside, and what killed writers left; the write lock keeps live ones out."""
    patterns = (TEMPORARY_FILES, f"*.{memory_id}.{SET_ASIDE}")
    real = [folder.path for folder in ws.sync.folders if not folder.is_linked()]
    return [file for folder in real for pattern in patterns for file in folder.rglob(pattern)]


def _quoting(versions: list[Memory]) -> Callable[[str], bool]:
    """Recognises the prompt that asked for the memory, of which only the start may have been kept."""
    wordings = [set(terms(version.text)) for version in versions]

    def quotes(text: str) -> bool:
        said = set(terms(text))
        return any(
            len(said & words) >= max(_QUOTING_SHARE * min(len(said), len(words)), min(len(words), 2), 1)
            for words in wordings
        )

    return quotes


def _drop_snapshots(ws: Workspace, versions: list[Memory]) -> None:
    def fingerprints(memories: list[Memory]) -> set[str]:
        return {value for memory in memories for anchor in memory.anchors for value in anchor.fingerprints}

    for value in fingerprints(versions) - fingerprints([entry.memory for entry in ws.index.all()]):
        snapshots.file(ws.project, value).unlink(missing_ok=True)


def _erase_from(project: projects.Project, memory_id: str, quotes: Callable[[str], bool]) -> list[str]:
    unreached = [str(file) for file in project.folder.glob("*.damaged-*")]
    for file in history.files(project, memory_id):
        file.unlink(missing_ok=True)
    # Deleted rows linger in free pages and write-ahead logs, so these caches go whole.
    unreached += database.delete_all(
        [*project.cache.glob("*/memories-*.db"), *project.cache.glob("memory-vectors-*.db")]
    )
    if (project.folder / ACTIVITY_FILE).exists():
        activity = Activity(project.folder)
        try:
            with closing(activity.db):
                activity.erase(memory_id, quotes)
                is_blocked = not database.compact(activity.db)
        except sqlite3.DatabaseError:
            is_blocked = True
        unreached += [f"{project.folder / ACTIVITY_FILE}, which another process is using"] * is_blocked
    return unreached


def _in_git(ws: Workspace, team_files: set[str]) -> list[str]:
    names = {os.path.basename(file) for file in team_files}
    paths = [f":(glob){projects.TEAM_FOLDER}/**/{name}" for name in sorted(names)]
    if paths and (
        git.lines(ws.root, "log", "--all", "-1", "--", *paths) or git.lines(ws.root, "ls-files", *paths)
    ):
        return ["the repository's git history, its other worktrees and its clones"]
    return []
