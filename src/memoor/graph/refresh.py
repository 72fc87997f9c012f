"""Bringing the index in line with a checkout."""

import sqlite3
import time
from collections.abc import Callable, Iterator

from memoor.base.database import transaction
from memoor.base.files import UNSETTLED
from memoor.graph import sources, store, tables
from memoor.graph.analysis import Analysis, Job, analyse, analyse_share
from memoor.graph.symbols import is_source

Progress = Callable[[int, int], None]
_Known = dict[str, tuple[str | None, str | None]]  # stamps and digests, by path

# These bound each write transaction to some tens of milliseconds, so that a hook never waits long.
_FILES_PER_COMMIT = 100
_PATHS_PER_COMMIT = 5_000
_CACHE_KIB = 32_000
# A worker takes about as long to start as this many files take to analyse.
_FILES_PER_WORKER = 60


def _changes_listing(path: str) -> bool:
    return path in ("", ".", ".git/info/exclude") or path.rpartition("/")[2] in (".gitignore", ".gitmodules")


class Refresh:
    """One run. It commits as it goes, so what an interrupted run has done is kept."""

    def __init__(
        self, db: sqlite3.Connection, root: str, progress: Progress | None, deadline: float | None
    ) -> None:
        self._db = db
        self._root = root
        self._progress = progress
        self._deadline = deadline
        self.parsed = 0

    def everything(self) -> bool:
        """Whether it finished in time."""
        (usual,) = self._db.execute("PRAGMA cache_size").fetchone()
        self._db.execute(f"PRAGMA cache_size = -{_CACHE_KIB}")
        try:
            return self._everything()
        finally:
            self._db.execute(f"PRAGMA cache_size = {usual}")  # a server would hold on to it for hours

    def _everything(self) -> bool:
        from memoor.graph.listing import list_files

        rows = self._db.execute("SELECT path, listed, stamp, digest FROM files").fetchall()
        present = list_files(self._root)
        # A row that is not listed was asked for by path. It stays for as long as its file does.
        gone = [
            path for path, listed, _, _ in rows if path not in present and (listed or not self._exists(path))
        ]
        self._relist(sorted(present - {row[0] for row in rows if row[1]}), gone)
        known = {path: (stamp, digest) for path, listed, stamp, digest in rows if listed}
        if not (self._parse(sorted(filter(is_source, present)), known) and self.link()):
            return False
        if not store.mark(self._db, "built"):
            store.set_mark(self._db, "built", 1)
        return True

    def only(self, paths: list[str]) -> bool:
        """Like `everything`, given every file and folder that has changed."""
        from memoor.graph.listing import listed_among

        if not store.mark(self._db, "built") or any(_changes_listing(path) for path in paths):
            return self.everything()
        known: _Known = {}
        query = "SELECT path, stamp, digest FROM files WHERE listed AND (path = ? OR (path > ? AND path < ?))"
        for path in paths:
            known |= {row[0]: row[1:] for row in self._db.execute(query, (path, f"{path}/", f"{path}0"))}
        edited = {path for path in paths if path in known and self._exists(path)}
        others = [path for path in paths if path not in edited]
        present = listed_among(self._root, others) if others else set()
        if present is None:
            return self.everything()
        present |= edited
        self._relist(sorted(present - known.keys()), sorted(known.keys() - present))
        return self._parse(sorted(filter(is_source, present)), known) and self.link()

    def link(self, *, in_workers: bool = True) -> bool:
        """Bring the edges in line with the symbols."""
        for path, stamp in self._db.execute("SELECT path, stamp FROM consulted").fetchall():
            if stamp == UNSETTLED or stamp != sources.current_stamp(self._root, path):
                with transaction(self._db):
                    self._db.execute("DELETE FROM consulted WHERE path = ?", (path,))
                    store.invalidate(self._db, [tables.file_key(path)])
        if not store.has_unlinked(self._db):
            return True
        from memoor.graph.linking import link

        return link(self._db, self._root, self._deadline, in_workers=in_workers and self._deadline is None)

    def _exists(self, path: str) -> bool:
        return sources.current_stamp(self._root, path) != sources.NO_FILE

    def _relist(self, added: list[str], gone: list[str]) -> None:
        for start in range(0, len(gone), _FILES_PER_COMMIT):
            with transaction(self._db):
                store.remove(self._db, gone[start : start + _FILES_PER_COMMIT])
        for start in range(0, len(added), _PATHS_PER_COMMIT):
            with transaction(self._db):
                store.add_listed(self._db, added[start : start + _PATHS_PER_COMMIT])

    def _parse(self, paths: list[str], known: _Known) -> bool:
        jobs = []
        for path in paths:
            stored, digest = known.get(path, (None, None))
            stamp = sources.current_stamp(self._root, path)
            if stamp == UNSETTLED or stamp != stored:
                jobs.append(Job(path, stamp, digest))
        batch: list[Analysis] = []
        done = 0
        for done, analysis in enumerate(self._analyses(jobs), 1):
            batch.append(analysis)
            if len(batch) == _FILES_PER_COMMIT:
                self._commit(batch, done, len(jobs))
        self._commit(batch, done, len(jobs))
        return done == len(jobs)

    def _analyses(self, jobs: list[Job]) -> Iterator[Analysis]:
        remaining = {job.path: job for job in jobs}
        if self._deadline is None and len(jobs) > _FILES_PER_WORKER:
            from memoor.graph import workers

            count = workers.worth_starting(len(jobs), _FILES_PER_WORKER)
            shares = [(self._root, [tuple(job) for job in jobs[index::count]]) for index in range(count)]
            for analysis in map(Analysis._make, workers.results(analyse_share, shares)):
                del remaining[analysis.path]
                yield analysis
        for job in remaining.values():
            if self._deadline is not None and time.monotonic() >= self._deadline:
                return
            yield analyse(self._root, job)

    def _commit(self, batch: list[Analysis], done: int, total: int) -> None:
        if not batch:
            return
        with transaction(self._db):
            for analysis in batch:
                store.save(self._db, analysis)
        self.parsed += sum(analysis.definitions is not None and analysis.digest != "" for analysis in batch)
        batch.clear()
        if self._progress:
            self._progress(done, total)
