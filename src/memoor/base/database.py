"""SQLite connections. They are in autocommit mode: group writes with `transaction`."""

import os
import sqlite3
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from memoor.base.errors import NewerStoreError
from memoor.base.files import make_private_folder

# A write-ahead log needs shared memory, which these cannot provide.
_NETWORK_FILE_SYSTEMS = ("nfs", "cifs", "smb", "9p", "drvfs", "virtiofs", "vboxsf", "fuse", "afs", "ceph")


def open_cache(path: Path | None, schema: str, *, wait: float = 5.0) -> sqlite3.Connection:
    """Open a disposable database, whose file name must carry its format version.

    A damaged one is made anew. With no `path`, or one that cannot be written, it lives in memory.
    `schema` must be repeatable (IF NOT EXISTS). `wait` is how many seconds a writer waits for another.
    """
    if path is None:
        return _in_memory(None, schema)
    return _open_or_replace(path, schema, wait, delete)


def open_durable(path: Path, schema: str, *, wait: float = 5.0) -> sqlite3.Connection:
    """Open a database that cannot be rebuilt. A damaged one is set aside, never deleted."""
    return _open_or_replace(path, schema, wait, set_aside)


@contextmanager
def transaction(db: sqlite3.Connection) -> Iterator[None]:
    """Write all or nothing. Takes the write lock at once, so reads inside stay true."""
    db.execute("BEGIN IMMEDIATE")
    try:
        yield
        db.execute("COMMIT")
    except BaseException:
        db.rollback()
        raise


def is_damage(error: Exception) -> bool:
    """SQLite checks its structure but not our values, so damage also shows as text that cannot be decoded."""
    code = getattr(error, "sqlite_errorcode", None)
    if code is None:
        return isinstance(error, sqlite3.OperationalError | ValueError)
    return code & 0xFF in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def is_locked(path: Path) -> bool:
    """Whether a writer would have to wait for this database now."""
    try:
        address = f"{path.as_uri()}?mode=rw"
        with closing(sqlite3.connect(address, timeout=0, isolation_level=None, uri=True)) as db:
            db.execute("BEGIN IMMEDIATE")
    except sqlite3.Error as error:
        return error.sqlite_errorcode & 0xFF == sqlite3.SQLITE_BUSY
    return False


def is_sound(path: Path) -> bool:
    try:
        with closing(sqlite3.connect(path)) as db:
            return bool(db.execute("PRAGMA quick_check(1)").fetchone()[0] == "ok")
    except sqlite3.DatabaseError as error:
        return not is_damage(error)


def delete(path: Path) -> None:
    for suffix in ("", "-wal", "-shm", "-journal"):
        Path(f"{path}{suffix}").unlink(missing_ok=True)


def delete_all(paths: Iterable[Path]) -> list[str]:
    """Returns a description of each that could not be deleted."""
    left = []
    for path in list(paths):
        try:
            delete(path)
        except OSError:
            left.append(f"{path}, which another process holds open")
    return left


def compact(db: sqlite3.Connection) -> bool:
    """Rewrite a database so that no free page or log keeps deleted rows. False if a reader prevents it."""
    try:
        db.execute("VACUUM")
        return bool(db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0] != 1)
    except sqlite3.OperationalError:
        return False


def set_aside(path: Path) -> None:
    for suffix in ("", "-wal"):
        with suppress(FileNotFoundError):
            os.replace(f"{path}{suffix}", f"{path}.damaged-{int(time.time())}{suffix}")
    delete(path)


def _open_or_replace(
    path: Path, schema: str, wait: float, discard: Callable[[Path], None]
) -> sqlite3.Connection:
    try:
        try:
            return _open(path, schema, wait)
        except sqlite3.DatabaseError as error:
            if not is_damage(error):
                raise
            discard(path)
            return _open(path, schema, wait)
    except (OSError, sqlite3.OperationalError):
        return _in_memory(path, schema)


def _open(path: Path, schema: str, wait: float) -> sqlite3.Connection:
    make_private_folder(path.parent)
    if not os.access(path if path.exists() else path.parent, os.W_OK):
        raise PermissionError(path)
    db = sqlite3.connect(path, timeout=wait, isolation_level=None, check_same_thread=False)
    try:
        db.execute("PRAGMA synchronous = NORMAL")
        version = db.execute("PRAGMA user_version").fetchone()[0]
        if version > 1:
            raise NewerStoreError(path)
        if version == 0:
            if not on_network_disk(path):
                # Changing the journal mode ignores the timeout; whoever holds the lock is setting it too.
                with suppress(sqlite3.OperationalError):
                    db.execute("PRAGMA journal_mode = WAL")
            db.executescript(f"BEGIN IMMEDIATE; {schema}; PRAGMA user_version = 1; COMMIT")
    except BaseException:
        db.close()
        raise
    return db


def _in_memory(original: Path | None, schema: str) -> sqlite3.Connection:
    db = sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)
    if original is not None:
        address = f"{original.as_uri()}?immutable=1"
        with suppress(sqlite3.Error), closing(sqlite3.connect(address, uri=True)) as source:
            source.backup(db)
    db.executescript(schema)
    return db


def on_network_disk(path: Path) -> bool:
    try:
        mounts = [line.split() for line in os.fsdecode(Path("/proc/mounts").read_bytes()).splitlines()]
    except OSError:
        return str(path).startswith(("\\\\", "/Volumes/", "/Network/", "/net/"))
    return is_network_path(path, {mount[1].replace("\\040", " "): mount[2] for mount in mounts})


def is_network_path(path: Path, file_systems: dict[str, str]) -> bool:
    """Whether the mount that holds `path` is remote, given each mount point's file system type."""
    nearest = next((str(folder) for folder in path.parents if str(folder) in file_systems), "")
    return file_systems.get(nearest, "").startswith(_NETWORK_FILE_SYSTEMS)
