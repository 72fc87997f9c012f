"""Following one symbol back through its commits, and keeping how far that has come."""

import json
import sqlite3
from contextlib import suppress
from dataclasses import astuple, dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from memoor.graph.history import store
from memoor.graph.history.records import FileChange, How, SymbolChange
from memoor.graph.index import CodeIndex

if TYPE_CHECKING:
    from memoor.graph.history.versions import Comparer

_CHANGE_COLUMNS = "path, old_path, blob, old_blob"


@dataclass
class Trail:
    """The changes found so far, and the file, name and commit from which the search goes on."""

    file: str
    name: str
    after: str = ""
    ended: bool = False
    uncommitted: str = ""
    """The symbol's fingerprint, if HEAD does not have its name: the trail then holds for that code alone."""
    found: list[tuple[str, How, str]] = field(default_factory=list)


class Trails:
    def __init__(self, db: sqlite3.Connection, root: Path, code: CodeIndex, path: str, name: str) -> None:
        self._db = db
        self._root = root
        self._code = code
        self._key = path, name
        row = db.execute(
            "SELECT files.version, trail FROM files LEFT JOIN trails"
            " ON trails.file = files.file AND name = ? AND trails.version = files.version WHERE files.file = ?",
            (name, path),
        ).fetchone()
        self._version = row and row[0]
        self.trail = Trail(*json.loads(row[1])) if row and row[1] else Trail(path, name, ended=row is None)
        if self.trail.uncommitted and self.trail.uncommitted != self._fingerprint():
            self.trail = Trail(path, name)

    def has(self, limit: int) -> bool:
        return self.trail.ended or len(self.trail.found) >= limit

    def changes(self, limit: int) -> list[SymbolChange]:
        query = f"SELECT {store.COMMIT_COLUMNS} FROM commits JOIN lineage USING (id) WHERE hash = ?"
        return [
            SymbolChange(store.commit_from(row), how, was)
            for commit, how, was in self.trail.found[:limit]
            for row in self._db.execute(query, (commit,))
        ]

    def extend(self, limit: int, deadline: float) -> None:
        """Looks at one commit at least, so that asking again always gets further."""
        from memoor.graph.history import reading
        from memoor.graph.history.versions import Comparer

        is_readable = False
        with suppress(reading.UnreadableError), reading.blobs(self._root) as blobs:
            comparer = Comparer(blobs)
            self._step(comparer)
            while not (self.has(limit) or reading.is_late(deadline)):
                self._step(comparer)
            is_readable = True
        with suppress(sqlite3.OperationalError):
            row = (*self._key, self._version, json.dumps(astuple(self.trail)))
            self._db.execute("INSERT OR REPLACE INTO trails VALUES (?, ?, ?, ?)", row)
        # This is all there is for now, but git may yet get the contents that it lacks.
        self.trail.ended |= not is_readable

    def _step(self, comparer: "Comparer") -> None:
        trail = self.trail
        row = self._db.execute(
            f"SELECT id, hash, {_CHANGE_COLUMNS} FROM touches JOIN changes USING (id, path)"
            " JOIN commits USING (id) WHERE file = ? AND place > coalesce("
            " (SELECT place FROM commits JOIN lineage USING (id) WHERE hash = ?), ?) ORDER BY place LIMIT 1",
            (trail.file, trail.after, None if trail.after else -1),
        ).fetchone()
        if row is None:
            trail.ended = True
            return
        commit, change = row[0], FileChange(*row[2:])
        if not trail.after:
            self._find_committed_name(comparer, change)
        origin = comparer.follow(change, trail.name, file_changes(self._db, commit))
        trail.after = row[1]
        if origin:
            trail.found.append((trail.after, origin.how, origin.was(change.path, trail.name)))
            trail.name, trail.ended = origin.name, origin.how == "added"
            query = "SELECT file FROM touches WHERE id = ? AND path = ?"
            trail.file = (self._db.execute(query, (commit, origin.change.path)).fetchone() or [""])[0]

    def _find_committed_name(self, comparer: "Comparer", latest: FileChange) -> None:
        """A symbol that was renamed since the last commit is known by its fingerprint."""
        version = comparer.version(latest.path, latest.blob)
        if self.trail.name in version.spans:
            return
        self.trail.uncommitted = self._fingerprint()
        current = self._code.fingerprint(*self._key)
        if current and not current.trivial:
            left = version.spans.keys() - {symbol.name for symbol in self._code.symbols(self._key[0])}
            same = [name for name in left if version.fingerprint(name) == current]
            if len(same) == 1:
                self.trail.name = same[0]

    def _fingerprint(self) -> str:
        current = self._code.fingerprint(*self._key)
        return current.value if current else "none"


def file_changes(db: sqlite3.Connection, commit: int) -> list[FileChange]:
    return list(
        map(FileChange._make, db.execute(f"SELECT {_CHANGE_COLUMNS} FROM changes WHERE id = ?", (commit,)))
    )
