"""Finding, writing and deleting memories' files. Callers that write hold `Workspace.writing`."""

import os
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from memoor.base.errors import InvalidFileError, InvalidInputError, NotFoundError
from memoor.base.files import write_all
from memoor.memory import document, folders, history, markdown
from memoor.memory.activity import Record
from memoor.memory.folders import MEMORIES
from memoor.memory.index import Broken
from memoor.memory.model import ID_PATTERN, Memory
from memoor.memory.workspace import Workspace

SHORTEST_PREFIX = 4


def find(ws: Workspace, written: str) -> Memory:
    """The memory with this id, or with the only id that starts so."""
    wanted = _as_id(written)
    starting = ws.index.ids_starting(wanted) if len(wanted) >= SHORTEST_PREFIX else []
    if entry := ws.index.get(starting[0] if len(starting) == 1 else wanted):
        return entry.memory
    if starting:
        raise InvalidInputError(f"{written!r} starts several ids; choose from {', '.join(starting[:8])}")
    if broken := broken_copies(ws, wanted):
        raise InvalidFileError(broken[0].path, broken[0].line, broken[0].reason)
    if wanted in history.ids(ws.project):
        raise NotFoundError(f"memory {wanted} is gone; `memoor restore {wanted}` brings it back")
    raise _unknown(written)


def remembered_id(ws: Workspace, written: str) -> str:
    """As `find`, but for a memory that may be gone."""
    wanted, known = _as_id(written), history.ids(ws.project)
    starting = [each for each in known if each.startswith(wanted) and len(wanted) >= SHORTEST_PREFIX]
    return wanted if wanted in known else starting[0] if len(starting) == 1 else find(ws, written).id


def broken_copies(ws: Workspace, memory_id: str) -> list[Broken]:
    """The files of this memory that can no longer be read, known by their names."""
    names = {(each.scope, each.name) for each in history.revisions(ws.project, memory_id)}
    return [
        each
        for each in ws.index.broken()
        if Path(each.path).stem.endswith(f"-{memory_id}") or (each.scope, Path(each.path).name) in names
    ]


def _as_id(written: str) -> str:
    """Ids are shown in brackets. They also name files, so nothing else may pass for one."""
    if not re.fullmatch(ID_PATTERN, wanted := written.strip().strip("[]").lower()):
        raise _unknown(written)
    return wanted


def _unknown(written: str) -> NotFoundError:
    return NotFoundError(f"there is no memory {written[:80]!r}; `memoor list` shows the ids")


def copies(ws: Workspace, memory: Memory) -> list[Memory]:
    """The file that serves, and for a shared memory its private copy too."""
    found = ws.index.copies(memory.id)
    return [each for each in found if each.path == memory.path or (each.shared and memory.scope == "team")]


def is_in(ws: Workspace, memory: Memory, scope: str) -> bool:
    return any(copy.scope == scope for copy in copies(ws, memory))


def place(ws: Workspace, memory: Memory, holds: str = MEMORIES) -> Memory:
    """`memory` with the path of a new file in its scope."""
    return memory._replace(
        path=str(folders.folder(ws.project, memory.scope, holds).path / markdown.file_name(memory))
    )


def write(ws: Workspace, files: Sequence[tuple[Memory, bytes]], holds: str = MEMORIES) -> None:
    """Write all of these files or none. Once they are on disk, no trouble with the index can fail the save."""
    targets = {memory.scope: folders.folder(ws.project, memory.scope, holds) for memory, _ in files}
    for folder in targets.values():
        folder.create()
    stamps = {scope: folder.stamp() for scope, folder in targets.items()}
    for memory, data in files:
        if len(data) > document.MOST_BYTES:
            raise InvalidInputError("the memory's header has grown too large; remove some anchors or cues")
        if memory.scope == "team" and os.path.islink(memory.path):
            raise InvalidInputError(f"{memory.path} is a symbolic link; remove it")
    write_all((Path(os.path.realpath(memory.path)), data) for memory, data in files)
    with suppress(OSError):
        for memory, data in files if holds == MEMORIES else ():
            history.record(ws.project, memory, markdown.for_history(data.decode(), memory))

    def index() -> None:
        for scope, folder in targets.items():
            ws.sync.written(folder, stamps[scope], [memory for memory, _ in files if memory.scope == scope])

    ws.reindex(index)


def revised(ws: Workspace, memory: Memory, change: Callable[[Memory], Memory]) -> tuple[Memory, bytes]:
    """What to write for a change to one file, which is read afresh: a person may just have edited it."""
    written, before = _keep_in_history(ws, memory)
    after = change(before)
    return after, markdown.revise(written, before, after)


def update(ws: Workspace, memory: Memory, change: Callable[[Memory], Memory]) -> None:
    write(ws, [revised(ws, copy, change) for copy in copies(ws, memory)])


def delete(ws: Workspace, memory: Memory) -> None:
    _keep_in_history(ws, memory)
    os.unlink(memory.path)
    ws.reindex(lambda: ws.sync.paths([memory.path]))


def log(ws: Workspace, action: str, memory_id: str, why: str = "") -> None:
    ws.record(lambda activity: activity.log([Record(action, memory_id, why)]))


def _keep_in_history(ws: Workspace, memory: Memory) -> tuple[document.Document, Memory]:
    written = markdown.read(memory.path)
    current = markdown.to_memory(written, memory.path, memory.scope)
    history.record(
        ws.project, current, markdown.for_history(written.to_bytes().decode(), current), durable=True
    )
    return written, current
