"""Atomic writes, change stamps and locks."""

import os
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from memoor.base.errors import MemoorError

UNSETTLED = ""
TEMPORARY_FILES = f".{'[0-9a-f]' * 16}.tmp"
"""A glob for what a writer that was killed leaves behind."""
_CLOCK_TICK_NS = 20_000_000
_COARSE_CLOCK_TICK_NS = 2_000_000_000


def stamp(status: os.stat_result) -> str:
    """A value that differs whenever the file may have changed.

    File times advance in ticks, so a file written just now could change again unseen. Its stamp
    is `UNSETTLED`, which callers must treat as "read it again".
    """
    changed = status.st_mtime_ns
    tick = _CLOCK_TICK_NS if changed % 1_000_000_000 else _COARSE_CLOCK_TICK_NS
    if abs(time.time_ns() - changed) < tick:
        return UNSETTLED
    return f"{changed:x}-{status.st_ctime_ns:x}-{status.st_size:x}"


def make_private_folder(folder: Path) -> None:
    """Create `folder` and its missing parents, each readable by its owner alone."""
    if not folder.is_dir():
        make_private_folder(folder.parent)
        folder.mkdir(mode=0o700, exist_ok=True)


def write_atomic(path: Path, data: bytes, *, durable: bool = True) -> None:
    """Replace `path` so that readers, and a crash, see the old bytes or the new. Keeps its mode."""
    write_all([(path, data)], durable=durable)


def write_all(contents: Iterable[tuple[Path, bytes]], *, durable: bool = True) -> None:
    """Write several files atomically. None appears until all are on disk, so a full disk changes nothing."""
    staged: list[tuple[Path, Path, bool]] = []
    created: list[Path] = []
    try:
        for path, data in contents:
            temporary = path.with_name(f".{os.urandom(8).hex()}.tmp")
            staged.append((temporary, path, os.path.lexists(path)))
            _stage(temporary, path, data, durable)
        # New names go first: only they can still fail for lack of space, and only they can be taken back.
        for temporary, path, existed in sorted(staged, key=lambda each: each[2]):
            os.replace(temporary, path)
            created += [] if existed else [path]
    except BaseException as error:
        for leftover in (*created, *(temporary for temporary, _, _ in staged)):
            with suppress(OSError):
                leftover.unlink()
        if isinstance(error, OSError) and staged:
            error.filename = str(path.parent)
        raise
    if durable:
        for folder in {path.parent for _, path, _ in staged}:
            _sync_folder(folder)


def _stage(temporary: Path, path: Path, data: bytes, durable: bool) -> None:
    with open(temporary, "xb") as file:
        with suppress(FileNotFoundError):
            os.chmod(temporary, path.stat().st_mode & 0o777)
        file.write(data)
        if durable:
            file.flush()
            os.fsync(file.fileno())


def _sync_folder(folder: Path) -> None:
    # Windows and some network file systems cannot sync a folder.
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


@contextmanager
def locked(path: Path, timeout: float = 60.0) -> Iterator[None]:
    """Hold an exclusive lock, which the system releases if this process dies.

    `filelock` would do, but importing it takes longer than a whole hook may.
    """
    descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
    try:
        deadline = time.monotonic() + timeout
        while not _try_lock(descriptor):
            if time.monotonic() >= deadline:
                raise LockedError(f"another memoor process holds {path}; try again when it has finished")
            time.sleep(0.002)
        yield
    finally:
        os.close(descriptor)


class LockedError(MemoorError):
    """Another process held a lock for longer than the caller would wait."""


def _try_lock(descriptor: int) -> bool:
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        return False
    return True
