"""Telling whether a checkout's history may have changed, from git's files and without starting it."""

import os
import zlib
from contextlib import suppress
from pathlib import Path

from memoor.base import git

_MOST_BYTES = 1_000_000


class Head:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._folders: tuple[str, str] | None = None

    def stamp(self) -> str:
        """Differs when HEAD has moved, the clone was deepened or the mailmap edited. "" without git."""
        folders = self._git_folders()
        if folders is None:
            return ""
        own, common = folders
        head = _content(f"{own}/HEAD")
        branch = os.fsdecode(head).removeprefix("ref:").strip()
        tip = _content(f"{common}/{branch}") if head.startswith(b"ref:") else head
        if not tip or tip.startswith(b"ref:"):
            # The branch is packed, unborn, an alias, or in a reftable. Its log grows whenever it moves.
            places = (f"{common}/packed-refs", f"{own}/logs/HEAD")
            tables = [_content(f"{folder}/reftable/tables.list") for folder in folders]
            tip = b"%a" % [head, *map(_status, places), *tables]
        settings = _content(f"{common}/shallow") + _content(f"{self._root}/.mailmap")
        return f"{tip.strip().hex()}-{zlib.crc32(settings):x}" if head else ""

    def boundary(self) -> set[str]:
        """The commits at which a shallow clone is cut off. They seem to add every file."""
        folders = self._git_folders()
        return set(os.fsdecode(_content(f"{folders[1]}/shallow")).split()) if folders else set()

    def _git_folders(self) -> tuple[str, str] | None:
        """This worktree's own, and the one that all worktrees share."""
        if self._folders is None and (common := git.common_folder(self._root)):
            pointer = os.fsdecode(_content(f"{self._root}/.git")).removeprefix("gitdir:").strip()
            self._folders = str(self._root / (pointer or ".git")), str(common)
        return self._folders


def _content(path: str) -> bytes:
    if os.path.isfile(path):
        with suppress(OSError), open(path, "rb") as file:
            return file.read(min(os.fstat(file.fileno()).st_size, _MOST_BYTES))
    return b""


def _status(path: str) -> tuple[int, ...]:
    with suppress(OSError):
        status = os.stat(path)
        return status.st_ino, status.st_size, status.st_mtime_ns
    return ()
