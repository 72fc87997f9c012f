"""Keeping the code index current in a long-lived process, without walking the checkout for each question."""

import os
import sys
import threading
import time
from pathlib import Path

from memoor.base import git
from memoor.base.watcher import Watcher
from memoor.graph.index import CodeIndex
from memoor.graph.listing import JUNK_FOLDERS

_FEW_FILES = 3
_LISTING_FILES = ("rev-parse", "--git-path", "info/exclude", "--git-path", "index")


class CodeWatcher:
    def __init__(self, root: Path, markers: Path) -> None:
        self._root = root
        # What is listed also depends on these, and git's own folder is too busy to watch.
        self._listing_files = (
            [root / path for path in git.lines(root, *_LISTING_FILES)] if git.common_folder(root) else []
        )
        self._listing_stamps: list[int] = []
        self._pending: set[str] | None = None
        """Changed paths that the index has not seen; None if it must look at everything."""
        self._lock = threading.Lock()
        # Linux needs a watch for each folder, so ignored ones such as node_modules are left out.
        self._watcher = Watcher(markers, self._folders, recursive=sys.platform != "linux")

    def catch_up(self, code: CodeIndex, deadline: float | None = None) -> bool:
        """Returns whether `code`, the calling thread's connection to the index, is now current."""
        if not code.db.execute("PRAGMA database_list").fetchone()[2]:
            # A stand-in in memory must not use up the changes that the index on disk has yet to see.
            return code.refresh(deadline=deadline).complete
        if not self._lock.acquire(timeout=-1 if deadline is None else max(deadline - time.monotonic(), 0)):
            return False
        try:
            self._collect()
            pending, self._pending = self._pending, None
            if pending is None or not code.is_built():
                is_current = code.refresh(deadline=deadline).complete
            else:
                is_current = not pending or code.update(pending, deadline)
            self._pending = set() if is_current else None
            return is_current
        finally:
            self._lock.release()

    def is_nearly_current(self) -> bool:
        """Whether catching up would be quick."""
        is_behind = self._pending is None or self._stamps() != self._listing_stamps
        if is_behind or not self._lock.acquire(blocking=False):
            return False
        try:
            self._collect()
            return self._pending is not None and len(self._pending) <= _FEW_FILES
        finally:
            self._lock.release()

    def _stamps(self) -> list[int]:
        return [file.stat().st_mtime_ns for file in self._listing_files if file.exists()]

    def _collect(self) -> None:
        stamps = self._stamps()
        if stamps != self._listing_stamps:
            self._watcher.close()  # a folder that was ignored may need a watch now
        changed = self._watcher.changes()
        paths = {Path(path).relative_to(self._root).as_posix() for path in changed or ()}
        if any(path.endswith(".gitignore") for path in paths):
            self._watcher.close()
        if changed is None or self._pending is None:
            self._pending = None
        else:
            self._pending |= {path for path in paths if path.partition("/")[0] != ".git"}
        self._listing_stamps = stamps

    def _folders(self) -> list[str]:
        if sys.platform != "linux":
            return [str(self._root)]
        found, level = [], [str(self._root)]
        while level:
            found += level
            level = self._unignored([child for folder in level for child in _subfolders(folder)])
        return found

    def _unignored(self, folders: list[str]) -> list[str]:
        if not self._listing_files:
            return [folder for folder in folders if os.path.basename(folder) not in JUNK_FOLDERS]
        names = b"\0".join(map(os.fsencode, folders))
        ignored = folders and git.run(self._root, "check-ignore", "-z", "--stdin", stdin=names)
        return sorted(set(folders).difference(os.fsdecode(ignored or b"").split("\0")))


def _subfolders(folder: str) -> list[str]:
    try:
        with os.scandir(folder) as entries:
            return [
                entry.path
                for entry in entries
                if entry.is_dir(follow_symlinks=False) and entry.name != ".git"
            ]
    except OSError:
        return []
