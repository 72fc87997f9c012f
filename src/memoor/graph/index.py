"""The code index of one checkout: its files, their symbols and those symbols' fingerprints.

Hooks import this module, so it loads tree-sitter, git and hashing only when a file has changed.
"""

import os
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from memoor.base.database import open_cache, transaction
from memoor.base.files import UNSETTLED
from memoor.graph import sources, store
from memoor.graph.analysis import SKIPPED, SOUND, Analysis, Job, analyse, parse
from memoor.graph.refresh import Progress, Refresh
from memoor.graph.store import SYMBOL_COLUMNS
from memoor.graph.symbols import Fingerprint, Symbol, is_source, sketch_of

# An answer does not depend on being cached, so a locked or full database is no error.
_BEST_EFFORT = suppress(sqlite3.OperationalError)
_DEFINITIONS = f"SELECT {SYMBOL_COLUMNS} FROM symbols JOIN files ON files.id = file"
_TARGETS = f"{_DEFINITIONS} WHERE listed AND nth = 0"


class Counts(NamedTuple):
    """`files`, `symbols` and `skipped` count source files and definitions in the whole index.

    `parsed` counts the files that this refresh parsed.
    """

    files: int
    symbols: int
    parsed: int
    skipped: int
    complete: bool


def _in_time(work: Callable[[], bool], deadline: float | None) -> bool:
    """For a caller with a deadline, a database that stays locked is only a way of running out of time."""
    try:
        return work()
    except sqlite3.OperationalError as error:
        if deadline is None or error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY:
            raise
        return False


class CodeIndex:
    """Any number of processes may share an index; an instance serves one thread at a time.

    `folder` is the checkout's cache folder, or None to keep the index in memory.
    `wait` is how many seconds a write waits for another process's.
    """

    def __init__(self, root: Path, folder: Path | None, *, wait: float = 5.0) -> None:
        self.root = os.path.realpath(root)
        self._folder = folder
        self._wait = wait
        self._db: sqlite3.Connection | None = None

    @property
    def db(self) -> sqlite3.Connection:
        if self._db is None:
            path = self._folder / store.file_name() if self._folder else None
            self._db = open_cache(path, store.SCHEMA, wait=self._wait)
        return self._db

    def close(self) -> None:
        if self._db is not None:
            self._db.close()
        self._db = None

    def refresh(self, progress: Progress | None = None, deadline: float | None = None) -> Counts:
        """Bring the whole checkout up to date, calling `progress(done, total)` as files are read.

        After `deadline`, a `time.monotonic()` value, it keeps what it has and returns. With one it
        starts no worker process.
        """
        if self._folder and deadline is None:
            store.delete_abandoned(self._folder)
        run = Refresh(self.db, self.root, progress, deadline)
        return self._counts(run, _in_time(run.everything, deadline))

    def update(self, paths: Iterable[str], deadline: float | None = None) -> bool:
        """Bring the index up to date, given every file and folder that has changed since it last was.

        For a file watcher: it lists the checkout only when ignore rules have changed, or when files have come
        or gone and git cannot be asked about those alone. Returns whether it finished before `deadline`.
        """
        inside = [path for path in dict.fromkeys(paths) if not path.startswith(("/", "../"))]
        return _in_time(lambda: Refresh(self.db, self.root, None, deadline).only(inside), deadline)

    def _counts(self, run: Refresh, complete: bool) -> Counts:
        files, skipped = self.db.execute(
            "SELECT count(state), total(state = ?) FROM files WHERE listed", (SKIPPED,)
        ).fetchone()
        (symbols,) = self.db.execute(
            "SELECT (SELECT count(*) FROM symbols)"
            " - (SELECT count(*) FROM symbols WHERE file IN (SELECT id FROM files WHERE NOT listed))"
        ).fetchone()
        return Counts(files, symbols, run.parsed, int(skipped), complete)

    def is_built(self) -> bool:
        """Whether one complete refresh has happened."""
        return bool(store.mark(self.db, "built"))

    def files(self) -> list[str]:
        """Every file of any type that is not ignored, as of the last refresh."""
        return [path for (path,) in self.db.execute("SELECT path FROM files WHERE listed ORDER BY path")]

    def files_named(self, basename: str) -> list[str]:
        rows = self.db.execute("SELECT path FROM files WHERE basename = ? AND listed", (basename,))
        return sorted(path for (path,) in rows)

    def is_listed(self, path: str) -> bool:
        return bool(self.db.execute("SELECT 1 FROM files WHERE path = ? AND listed", (path,)).fetchone())

    def symbols(self, path: str, name: str = "") -> list[Symbol]:
        """The file's definitions as they are now, in order, or those of one name. Overloads repeat a name."""
        current = self._current(path)
        if current is None:
            return []
        if current.definitions is not None:
            return [
                Symbol(path, *definition[:5])
                for definition in current.definitions
                if name in ("", definition[0])
            ]
        query = f"{_DEFINITIONS} WHERE path = ? AND ? IN ('', name) ORDER BY place"
        return list(map(Symbol._make, self.db.execute(query, (path, name))))

    def has(self, path: str, name: str = "") -> bool:
        """Whether the file defines `name` now, or with no name, whether the file or folder is there."""
        if not name:
            return os.path.lexists(os.path.join(self.root, path))
        return bool(self.symbols(path, name))

    def is_broken(self, path: str) -> bool:
        """Whether the file exists but a symbol's absence from it proves nothing.

        It has syntax errors or conflict markers, or is binary, minified, oversized or unreadable.
        """
        current = self._current(path)
        return current is not None and current.state != SOUND

    def named(self, name: str, limit: int = 50) -> list[Symbol]:
        """The targets whose qualified name is `name` or ends in a dot and `name`, the former first."""
        query = (
            f"{_TARGETS} AND leaf = :leaf AND (name = :name OR substr(name, -length(:tail)) = :tail)"
            " ORDER BY name != :name, path, line"
        )
        rows = self.db.execute(query, {"leaf": name.rpartition(".")[2], "name": name, "tail": f".{name}"})
        return list(islice(self._still_there(rows.fetchall()), limit))

    def fingerprint(self, path: str, name: str) -> Fingerprint | None:
        """The current fingerprint of all definitions of `name` in the file; None if there are none."""
        current = self._current(path)
        if current is None:
            return None
        row = self.db.execute(
            "SELECT symbols.id, fingerprint, trivial FROM files"
            " LEFT JOIN symbols ON files.id = file AND name = ? AND nth = 0 WHERE path = ? AND digest = ?",
            (name, path, current.digest),
        ).fetchone()
        if row and (row[0] is None or row[1]):
            return Fingerprint(row[1], bool(row[2])) if row[1] else None
        content = sources.read(self.root, path)
        found = None if content is None else parse(path, content)[1].fingerprint(name)
        if found:
            with _BEST_EFFORT, transaction(self.db):
                self.db.execute(
                    "UPDATE symbols SET fingerprint = ?, trivial = ? WHERE name = ?"
                    " AND file = (SELECT id FROM files WHERE path = ? AND digest = ?)",
                    (*found, name, path, sources.digest(content)),
                )
        return found

    def fingerprinted(self) -> set[tuple[str, str]]:
        """The paths and names whose fingerprints are cached."""
        return set(
            self.db.execute(
                "SELECT path, name FROM symbols JOIN files ON files.id = file WHERE fingerprint != ''"
            )
        )

    def with_fingerprint(self, value: str) -> list[Symbol]:
        """The indexed targets that have this fingerprint now. Refresh first to see newly moved code."""
        rows = self.db.execute(f"{_TARGETS} AND sketch = ? ORDER BY path, line", (sketch_of(value),))
        return [
            symbol
            for symbol in self._still_there(rows.fetchall())
            if (found := self.fingerprint(symbol.path, symbol.name)) and found.value == value
        ]

    def source(self, path: str, name: str) -> str | None:
        """The text that the fingerprint watches: all definitions of `name`, or a class's outline."""
        content = sources.read(self.root, path) if is_source(path) else None
        return None if content is None else parse(path, content)[1].source(name)

    def _current(self, path: str) -> Analysis | None:
        """The file's state, parsed again if it has changed. No definitions means the stored ones."""
        stamp = sources.current_stamp(self.root, path) if is_source(path) else sources.NO_FILE
        if stamp == sources.NO_FILE:
            return None
        row = self.db.execute("SELECT stamp, digest, state FROM files WHERE path = ?", (path,)).fetchone()
        stored, digest, state = row or (None, None, SKIPPED)
        if stamp == stored != UNSETTLED:
            return Analysis(path, stamp, str(digest), state)
        analysis = analyse(self.root, Job(path, stamp, digest))
        if (stamp, analysis.digest) != (stored, digest):
            with _BEST_EFFORT, transaction(self.db):
                store.save(self.db, analysis)
        return analysis._replace(state=state) if analysis.definitions is None else analysis

    def _still_there(self, rows: list[tuple[str, str, str, int, int, str]]) -> Iterator[Symbol]:
        """Each stored target as it is now, unless it has vanished."""
        checked: dict[str, Analysis | None] = {}
        for stored in map(Symbol._make, rows):
            if stored.path not in checked:
                checked[stored.path] = self._current(stored.path)
            current = checked[stored.path]
            if current and current.definitions is None:
                yield stored
            elif current:
                now = next((row for row in current.definitions or () if row[0] == stored.name), None)
                yield from [Symbol(stored.path, *now[:5])] if now else ()
