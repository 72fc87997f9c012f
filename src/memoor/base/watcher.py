"""Asking which files have changed, exactly and without looking at each."""

import os
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from watchfiles._rust_notify import RustNotify, WatchfilesRustInternalError

from memoor.base.database import on_network_disk
from memoor.base.files import make_private_folder

_PATIENCE_SECONDS = 0.1
_RETRY_SECONDS = 60.0
_ABANDONED_SECONDS = 86400
# In a flood of events the system may drop some.
_FLOOD = 100


class Watcher:
    """Events arrive a moment after their cause. So each question touches a marker file and waits for its
    event: once that is in, so is every earlier one.
    """

    def __init__(self, markers: Path, folders: Callable[[], list[str]], *, recursive: bool) -> None:
        self._markers = markers
        self._list_folders = folders
        self._recursive = recursive
        self._notify: RustNotify | None = None
        self._folders: set[str] = set()
        self._not_before = 0.0
        # Taken in turn, so that a late event of one question is not taken for the answer to the next.
        self._names = [f"{os.getpid()}-{number}" for number in range(4)]
        self._asked = 0
        self._was_flooded = False

    def changes(self) -> set[str] | None:
        """The paths that changed since the last call, or None if anything may have."""
        try:
            paths = self._drain(self._notify) if self._notify else None
            if paths is None or any(self._moves_a_watch(path) for path in paths):
                self._restart()
                return None
        except (OSError, WatchfilesRustInternalError):
            # Such as the system's limit on watches. Callers then look at every file, which is only slower.
            self.close()
            self._not_before = time.monotonic() + _RETRY_SECONDS
            return None
        was_flooded, self._was_flooded = self._was_flooded, len(paths) > _FLOOD
        return None if was_flooded or self._was_flooded else paths

    def close(self) -> None:
        if self._notify is not None:
            self._notify.close()
        self._notify = None

    def _moves_a_watch(self, path: str) -> bool:
        """A watched folder was removed or renamed, or a new one needs a watch of its own."""
        return path in self._folders or (not self._recursive and os.path.isdir(path))

    def _restart(self) -> None:
        self.close()
        if time.monotonic() < self._not_before:
            return
        folders = self._list_folders()
        if any(on_network_disk(Path(folder, "file")) for folder in folders[:3]):
            raise OSError("changes made by another machine raise no event")
        make_private_folder(self._markers)
        for left_over in self._markers.iterdir():
            with suppress(FileNotFoundError):
                if time.time() - left_over.stat().st_mtime > _ABANDONED_SECONDS:
                    left_over.unlink()
        for name in self._names:
            (self._markers / name).touch()
        self._folders = set(folders)
        self._notify = RustNotify([str(self._markers), *folders], False, False, 0, self._recursive, True)

    def _drain(self, notify: RustNotify) -> set[str] | None:
        self._asked += 1
        marker = os.path.join(self._markers, self._names[self._asked % len(self._names)])
        with suppress(FileNotFoundError):
            os.utime(marker)
            paths: set[str] = set()
            deadline = time.monotonic() + _PATIENCE_SECONDS
            while marker not in paths and time.monotonic() < deadline:
                events = notify.watch(0, 0, 5, None)
                paths.update(path for _, path in (events if isinstance(events, set) else ()))
            if marker in paths:
                return {path for path in paths if not path.startswith(str(self._markers))}
        return None
