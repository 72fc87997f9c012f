"""Bringing the index in line with the files, which people edit, copy, merge and delete by hand."""

import os
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress

from memoor.base.database import transaction
from memoor.base.errors import InvalidFileError
from memoor.base.files import UNSETTLED
from memoor.base.project import Project
from memoor.memory.folders import ABSENT, LINK, MEMORIES, Folder, all_folders, is_markdown
from memoor.memory.index import MemoryIndex
from memoor.memory.model import Memory

# Up to this many files, looking at each takes about a millisecond.
_ALWAYS_SCANNED = 200
_BATCH = 200
_HEADER_BYTES = 8192


class Sync:
    def __init__(self, project: Project, index: MemoryIndex) -> None:
        self._project = project
        self._index = index
        self.folders = all_folders(project)

    def everything(self, *, thorough: bool = True, deadline: float | None = None) -> None:
        """Unless `thorough`, a large folder is scanned only if its list of files changed."""
        recorded = {path: rest for path, *rest in self._index.db.execute("SELECT * FROM folders")}
        for folder in self.folders:
            stamp, size = recorded.get(str(folder.path), ("", 0))
            current = folder.stamp()
            if current == stamp and (
                size == 0 if current == ABSENT else not thorough and size > _ALWAYS_SCANNED
            ):
                continue
            query = "SELECT path, stamp FROM files WHERE folder = ?"
            known: dict[str, str] = dict(self._index.db.execute(query, (str(folder.path),)))
            found = folder.scan()
            changes: dict[str, str | None] = dict.fromkeys(known.keys() - found.keys())
            changes |= {
                path: new for path, new in found.items() if new == UNSETTLED or new != known.get(path)
            }
            if not self._apply(folder, changes, deadline):
                current = ""
            if current != stamp:
                self._record(folder, current)

    def paths(self, paths: Iterable[str]) -> bool:
        """Look at these files again. Returns whether any had changed."""
        changed = False
        for path in paths:
            folder = next((each for each in self.folders if path.startswith(f"{each.path}{os.sep}")), None)
            if folder is not None and is_markdown(os.path.basename(path)):
                row = self._index.db.execute("SELECT stamp FROM files WHERE path = ?", (path,)).fetchone()
                stamp = folder.file_stamp(path)
                if stamp == UNSETTLED or stamp != (row and row[0]):
                    before = self._index.latest()
                    self._apply(folder, {path: stamp}, None)
                    changed |= stamp is None or self._index.latest() != before
        return changed

    def written(self, folder: Folder, stamp_before: str, memories: Iterable[Memory]) -> None:
        """Index files that this process has just written, sparing the scan of their folder."""
        with transaction(self._index.db):
            for memory in memories:
                self._index.put(folder, folder.file_stamp(memory.path) or UNSETTLED, self._applying(memory))
            self._index.db.execute(
                "UPDATE folders SET stamp = ? WHERE path = ? AND stamp = ?",
                (folder.stamp(), str(folder.path), stamp_before),
            )

    def _record(self, folder: Folder, stamp: str) -> None:
        query = "INSERT INTO folders VALUES (?1, ?2, 0) ON CONFLICT DO UPDATE SET stamp = ?2"
        self._index.db.execute(query, (str(folder.path), stamp))

    def _apply(self, folder: Folder, changes: Mapping[str, str | None], deadline: float | None) -> bool:
        # Oldest first, so that `doc` numbers follow age; what is gone goes before all else.
        paths = sorted(filter(_is_utf8, changes), key=lambda path: changes[path] or "")
        if deadline is not None and len(paths) > 2 * _BATCH and folder.holds == MEMORIES:
            # There may not be time for all, and a pinned rule or a guard must not be among those left out.
            paths.sort(key=lambda path: changes[path] not in (None, LINK) and not _may_be_urgent(path))
        for start in range(0, len(paths), _BATCH):
            if start and deadline is not None and time.monotonic() > deadline:
                return False
            # Files are read before the write lock is taken, so that other processes get their turn.
            batch = {path: self._read(folder, path, changes[path]) for path in paths[start : start + _BATCH]}
            with transaction(self._index.db):
                for path, found in batch.items():
                    if found is None:
                        self._index.remove(path)
                    elif isinstance(found, InvalidFileError):
                        self._index.put_broken(folder, path, changes[path] or "", found.line, found.reason)
                    else:
                        self._index.put(folder, changes[path] or "", self._applying(found))
        return True

    def _read(self, folder: Folder, path: str, stamp: str | None) -> Memory | InvalidFileError | None:
        if stamp is None:
            return None
        if stamp == LINK:
            return InvalidFileError(
                path, 1, "a symbolic link, which is never followed; put the file itself here"
            )
        from memoor.memory import history, markdown  # YAML is slow to import, and most runs read no file

        try:
            written = markdown.read(path)
            memory = markdown.to_memory(written, path, folder.scope)
        except FileNotFoundError:
            return None
        except OSError as error:
            return InvalidFileError(path, 1, f"cannot be read: {error.strerror}")
        except InvalidFileError as error:
            return error
        if folder.holds == MEMORIES:
            with suppress(OSError):  # reading works on a read-only store
                history.record(
                    self._project, memory, markdown.for_history(written.to_bytes().decode(), memory)
                )
        return memory

    def _applying(self, memory: Memory) -> Memory:
        """A user memory travels between projects, but its anchors and its having been shared do not."""
        if memory.scope != "user":
            return memory
        anchors = memory.anchors if memory.project in ("", self._project.id) else ()
        return memory._replace(anchors=anchors, shared=self._project.id in memory.shared_with)


def _may_be_urgent(path: str) -> bool:
    with suppress(OSError), open(path, "rb", buffering=0) as file:
        start = file.read(_HEADER_BYTES).lower()
        return b"\npinned" in start or b"\nforbid" in start
    return False


def _is_utf8(path: str) -> bool:
    return path.isascii() or path.encode("utf-8", "replace").decode() == path
