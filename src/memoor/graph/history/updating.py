"""Bringing the history in line with HEAD."""

import sqlite3
from contextlib import suppress
from pathlib import Path

from memoor.base.database import transaction
from memoor.graph.history import reading, store
from memoor.graph.history.head import Head
from memoor.graph.history.reading import RawCommit, UnreadableError, is_late
from memoor.graph.refresh import Progress

_COMMITS_PER_TRANSACTION = 200


class Update:
    """One run. It reads the newest commits first and saves as it goes."""

    def __init__(
        self, db: sqlite3.Connection, root: Path, progress: Progress | None, deadline: float | None
    ) -> None:
        self._db = db
        self._root = root
        self._progress = progress
        self._deadline = deadline
        self.read = 0

    def run(self, head: Head, stamp: str, most: int) -> bool:
        """Whether it finished. If git cannot list the commits, the history stays as it was."""
        try:
            authors = reading.ancestors(self._root, most, self._deadline) if stamp else {}
            present = reading.committed_files(self._root, "HEAD", self._deadline) if authors else set()
        except UnreadableError:
            return False
        for commit in head.boundary():
            authors.pop(commit, None)
        known = {commit for (commit,) in self._db.execute("SELECT hash FROM commits")}
        finished = self._read([commit for commit in authors if commit not in known])
        # What was read while HEAD moved on may belong to neither of its two states.
        finished = finished and head.stamp() == stamp
        with transaction(self._db):
            store.make_view(self._db, authors, present, stamp if finished else None)
        return finished

    def _read(self, wanted: list[str]) -> bool:
        """A partial clone lacks old contents, or even old trees: it gives what it can, and counts as read."""
        for similar in (True, False):
            if self.read == len(wanted) or is_late(self._deadline):
                break
            batch: list[RawCommit] = []
            with suppress(UnreadableError):
                for raw in reading.commits(self._root, wanted[self.read :], self._deadline, similar=similar):
                    batch.append(raw)
                    if len(batch) == _COMMITS_PER_TRANSACTION:
                        self._save(batch, len(wanted))
                        if is_late(self._deadline):
                            break
            self._save(batch, len(wanted))
        return self.read == len(wanted) or not is_late(self._deadline)

    def _save(self, batch: list[RawCommit], total: int) -> None:
        with transaction(self._db):
            for raw in batch:
                store.save(self._db, raw)
        self.read += len(batch)
        if batch and self._progress:
            self._progress(self.read, total)
        batch.clear()
