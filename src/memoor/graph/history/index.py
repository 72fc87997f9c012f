"""What git's history says about the files and symbols of one checkout.

It covers HEAD's latest `store.MAX_COMMITS` commits, less the merges, as of the last `update`. Files are
followed through renames. Bots' commits, bulk commits and renames without edits are listed, but are left
out of every count. Submodules are not entered.
"""

import json
import sqlite3
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from memoor.base import clock
from memoor.base.database import open_cache
from memoor.graph.history import store
from memoor.graph.history.head import Head
from memoor.graph.history.records import (
    ChangedSymbol,
    CoChange,
    Commit,
    Coverage,
    Expert,
    FixDensity,
    FullCommit,
    SymbolHistory,
)
from memoor.graph.history.trails import Trails, file_changes
from memoor.graph.index import CodeIndex
from memoor.graph.refresh import Progress
from memoor.graph.symbols import is_source

# Files that changed together once, or in a smaller share of commits, did so by chance.
_FEWEST_TOGETHER = 2
_LEAST_SHARE = 0.1
_MOST_COMPARED_FILES = 100
_SIMILAR_COMMITS = 30
_SUBJECT_WEIGHT = 3.0

_COUNTED_COMMITS = """
SELECT id, max(weight) AS weight FROM touches
WHERE (file = :path OR (file > :first AND file < :last)) AND weight > 0 GROUP BY id
"""


class History:
    """Any number of processes may share it; an instance serves one thread at a time.

    `folder` is the checkout's cache folder, or None to keep the history in memory.
    `wait` is how many seconds a write waits for another process's.
    """

    def __init__(
        self, root: Path, folder: Path | None, *, wait: float = 5.0, most_commits: int = store.MAX_COMMITS
    ) -> None:
        self._root = root
        self._head = Head(root)
        self._most_commits = most_commits
        self._db = open_cache(folder and folder / store.FILE_NAME, store.SCHEMA, wait=wait)

    def close(self) -> None:
        self._db.close()

    def is_current(self) -> bool:
        """Whether `update` has nothing to do. Does not start git."""
        return store.mark(self._db, "head") == self._head.stamp()

    def update(self, progress: Progress | None = None, deadline: float | None = None) -> Coverage:
        """Catch up with HEAD, calling `progress(done, total)` as commits are read.

        After `deadline`, a `time.monotonic()` value, it reads no more and makes do with the newest commits.
        Putting those in order can take another tenth of a second or two.
        """
        read, complete = 0, True
        if not self.is_current():
            from memoor.graph.history.updating import Update

            run = Update(self._db, self._root, progress, deadline)
            complete = False
            # With the database locked or full, what is stored is the best answer there is.
            with suppress(sqlite3.OperationalError):
                complete = run.run(self._head, self._head.stamp(), self._most_commits)
            read = run.read
        return Coverage(self._db.execute("SELECT count(*) FROM lineage").fetchone()[0], read, complete)

    def co_changing(self, path: str, limit: int = 10) -> list[CoChange]:
        """The files at HEAD that tend to change with this one. One that changes with everything ranks low."""
        rows = self._db.execute(
            "SELECT other.file, count(*) AS together, count(*) * 1.0 / own.commits AS share"
            " FROM files AS own JOIN touches AS here ON here.file = own.file AND here.weight > 0"
            " JOIN touches AS other ON other.id = here.id AND other.file != own.file AND other.weight > 0"
            " JOIN files ON files.file = other.file WHERE own.file = ? GROUP BY other.file"
            " HAVING together >= ? AND share >= ?"
            " ORDER BY total(other.weight) / (own.activity + files.activity) DESC, other.file LIMIT ?",
            (path, _FEWEST_TOGETHER, _LEAST_SHARE, limit),
        )
        return list(map(CoChange._make, rows))

    def experts(self, path: str, limit: int = 3) -> list[Expert]:
        """Who changed a file or folder ("" for all) most. A commit counts half after each year."""
        rows = self._db.execute(
            f"SELECT author, total(weight), count(*), max(seconds) FROM ({_COUNTED_COMMITS})"
            " JOIN lineage USING (id) JOIN commits USING (id) GROUP BY author ORDER BY 2 DESC, 1",
            _within(path),
        ).fetchall()
        whole = sum(row[1] for row in rows)
        return [Expert(name, own / whole, count, clock.iso(last)) for name, own, count, last in rows[:limit]]

    def fix_density(self, path: str) -> FixDensity:
        """How many of the commits to a file or folder call themselves bug fixes."""
        query = f"SELECT coalesce(sum(is_fix), 0), count(*) FROM ({_COUNTED_COMMITS}) JOIN commits USING (id)"
        return FixDensity._make(self._db.execute(query, _within(path)).fetchone())

    def fix_densities(self) -> dict[str, FixDensity]:
        """For every file at HEAD that has a commit which counts."""
        rows = self._db.execute("SELECT file, fixes, commits FROM files WHERE commits")
        return {file: FixDensity(fixes, commits) for file, fixes, commits in rows}

    def activity(self, paths: list[str]) -> dict[str, float]:
        """How many commits changed each of these files, recent ones counting more."""
        query = "SELECT file, activity FROM files WHERE file IN (SELECT value FROM json_each(?))"
        return dict(self._db.execute(query, (json.dumps(paths),)))

    def files_changed_for(self, terms: list[str]) -> dict[str, float]:
        """The files of the commits whose messages best match these `words.terms`, with a score each."""
        if not terms:
            return {}
        rows = self._db.execute(
            "WITH matches AS (SELECT id, -bm25(words, ?, 1) AS score, size FROM words"
            " JOIN lineage ON id = words.rowid JOIN commits USING (id)"
            " WHERE words MATCH ? AND size <= ? AND NOT is_bot ORDER BY score DESC LIMIT ?)"
            " SELECT file, score, size FROM matches JOIN touches USING (id) WHERE weight > 0",
            (_SUBJECT_WEIGHT, _any_of(terms), store.BULK_FILES, _SIMILAR_COMMITS),
        )
        scores: dict[str, float] = {}
        for file, score, size in rows:
            scores[file] = scores.get(file, 0.0) + score**2 / size**0.5
        return scores

    def recent(self, path: str, limit: int = 5) -> list[Commit]:
        """The latest commits to a file or folder, newest first."""
        rows = self._db.execute(
            f"SELECT {store.COMMIT_COLUMNS} FROM lineage JOIN commits USING (id) WHERE id IN ("
            " SELECT id FROM touches WHERE file = :path OR (file > :first AND file < :last))"
            " ORDER BY place LIMIT :limit",
            _within(path) | {"limit": limit},
        )
        return list(map(store.commit_from, rows))

    def commits(self, since: str | None = None) -> Iterator[FullCommit]:
        """Newest first. With the hash `since`, only those that it does not contain, if git still has it."""
        from memoor.graph.history import reading

        new = reading.since(self._root, since, self._most_commits) if since else None
        listed = self._db.execute("SELECT id, hash FROM lineage JOIN commits USING (id) ORDER BY place")
        query = f"SELECT {store.COMMIT_COLUMNS}, body FROM lineage JOIN commits USING (id) WHERE id = ?"
        for number in [number for number, commit in listed if new is None or commit in new]:
            for *row, body in self._db.execute(query, (number,)).fetchall():
                files = tuple(change.path for change in file_changes(self._db, number))
                yield FullCommit(*store.commit_from(row), body, files)

    def changed_symbols(self, commit: str) -> list[ChangedSymbol]:
        """What a commit, given by its whole hash, did to symbols. Parses up to 100 of its files; not cached."""
        from memoor.graph.history import reading
        from memoor.graph.history.versions import Comparer

        row = self._db.execute("SELECT id FROM commits WHERE hash = ?", (commit,)).fetchone()
        changes = [each for each in file_changes(self._db, row[0]) if is_source(each.path)] if row else []
        if changes:
            with suppress(reading.UnreadableError), reading.blobs(self._root) as blobs:
                return list(Comparer(blobs).changed(changes[:_MOST_COMPARED_FILES]))
        return []

    def symbol_history(
        self,
        code: CodeIndex,
        path: str,
        name: str,
        *,
        limit: int = 5,
        seconds: float = 0.25,
        cached_only: bool = False,
    ) -> SymbolHistory:
        """The latest commits that changed a symbol or its members, followed through renames and moves.

        It stops at the first commit after `seconds`. What was found is kept until the file has a new commit.
        """
        trails = Trails(self._db, self._root, code, path, name)
        if not cached_only and not trails.has(limit):
            trails.extend(limit, time.monotonic() + seconds)
        return SymbolHistory(trails.changes(limit), trails.has(limit))


def _within(path: str) -> dict[str, str | int]:
    """A path, and the two names between which all that lies under it sorts."""
    path = path.strip("/")
    first, last = ("", "\U0010ffff") if path in ("", ".") else (f"{path}/", f"{path}0")
    return {"path": path, "first": first, "last": last}


def _any_of(terms: list[str]) -> str:
    return " OR ".join('"{}"'.format(term.replace('"', '""')) for term in terms)
