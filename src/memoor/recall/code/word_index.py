"""Which source files hold which terms. It follows the code index, file by file."""

import json
import re
import sqlite3
import time
from collections.abc import Iterator
from contextlib import suppress
from itertools import repeat
from pathlib import Path
from typing import NamedTuple

from memoor.recall.code import documents  # isort: skip (it configures NumPy)

import numpy as np

from memoor.base.database import open_cache, transaction
from memoor.graph import store
from memoor.graph.analysis import SKIPPED
from memoor.graph.conventions import is_test_file
from memoor.graph.index import CodeIndex
from memoor.graph.refresh import Progress
from memoor.recall.code.documents import Document, Hasher, Integers

# Raise this with any change to the tables, the terms or the descriptions.
_FORMAT = 2
_SCHEMA = """
CREATE TABLE IF NOT EXISTS files (
    id INTEGER PRIMARY KEY, path TEXT NOT NULL UNIQUE, digest TEXT NOT NULL,
    length INTEGER NOT NULL, is_test INTEGER NOT NULL, is_accessory INTEGER NOT NULL, keys BLOB NOT NULL
);
CREATE TABLE IF NOT EXISTS parts (file INTEGER PRIMARY KEY, names TEXT NOT NULL, sizes BLOB, mentions BLOB);
CREATE TABLE IF NOT EXISTS postings (
    term INTEGER, file INTEGER, counts INTEGER NOT NULL, PRIMARY KEY (term, file)
) WITHOUT ROWID
"""
_MENTIONS_PER_COMMIT = 60_000
_COUNT_BITS = 24
_ACCESSORY = re.compile(r"(^|/)(docs?|examples?|samples?|_?vendor(ed)?|third[_-]party)/")


class Files(NamedTuple):
    """The indexed files, by id. An id that is not in use has the path ""."""

    paths: list[str]
    ids: dict[str, int]
    lengths: Integers
    is_test: Integers
    is_accessory: Integers
    """Whether it belongs to documentation, an example or a copied library."""
    keys: Integers
    """Of every part that has a description, file by file."""
    owners: Integers
    """The file of each key."""


class WordIndex:
    def __init__(self, code: CodeIndex, folder: Path | None, wait: float) -> None:
        self._code = code
        # Symbols depend on the grammars, which the code index's name stands for.
        self._db = open_cache(folder and folder / f"words-{_FORMAT}-{store.file_name()}", _SCHEMA, wait=wait)
        self._seen: tuple[object, ...] = ()
        self._pending: list[str] = []
        self._gone: list[str] = []
        self._files: tuple[tuple[int, int], Files] | None = None

    def close(self) -> None:
        self._db.close()

    def pending(self) -> list[str]:
        """The files that the code index has in a version that this one lacks, tests last."""
        state = (self._code.db, store.mark(self._code.db, "generation"), self._version()[0])
        if state != self._seen:
            query = "SELECT path, digest FROM files WHERE listed AND state != ?"
            wanted = dict(self._code.db.execute(query, (SKIPPED,)))
            stored = dict(self._db.execute("SELECT path, digest FROM files"))
            self._gone = list(stored.keys() - wanted.keys())
            changed = [path for path, digest in wanted.items() if stored.get(path) != digest]
            self._pending = sorted(changed, key=lambda path: (is_test_file(path), path))
            self._seen = state
        return self._pending

    def catch_up(self, progress: Progress | None, deadline: float | None) -> bool:
        total = len(self.pending())
        # With the database locked, what is stored is the best answer there is.
        with suppress(sqlite3.OperationalError):
            if self._gone:
                with transaction(self._db):
                    for path in self._gone:
                        self._remove(path)
                self._gone = []
            for batch in self._batches(list(self._pending), deadline):
                self._save(batch)
                del self._pending[: len(batch)]
                if progress:
                    progress(total - len(self._pending), total)
        return not self._pending

    def files(self) -> Files:
        """The same object for as long as nothing has changed."""
        if self._files is None or self._files[0] != self._version():
            self._files = self._version(), self._load_files()
        return self._files[1]

    def postings(self, term: int) -> tuple[Integers, Integers]:
        """The ids of the files that hold a term, and its counts in each."""
        # One string is several times quicker to fetch than a row for each file.
        query = f"SELECT group_concat(file << {_COUNT_BITS} | counts) FROM postings WHERE term = ?"
        packed = np.fromstring(self._db.execute(query, (term,)).fetchone()[0] or "", np.int64, sep=",")
        return packed >> _COUNT_BITS, packed & (1 << _COUNT_BITS) - 1

    def documents(self, ids: list[int]) -> dict[int, Document]:
        """In order of path, so that ties do not depend on the order of indexing."""
        rows = self._db.execute(
            "SELECT id, path, digest, names, sizes, keys, mentions FROM files JOIN parts ON file = id"
            " WHERE id IN (SELECT value FROM json_each(?))",
            (json.dumps(ids),),
        )
        found = {}
        for file, path, digest, names, *blobs in sorted(rows, key=lambda row: row[1]):
            sizes, keys, mentions = (np.frombuffer(blob, np.int64) for blob in blobs)
            found[file] = Document(path, digest, names.split("\0"), sizes.reshape(-1, 2), keys, mentions)
        return found

    def _version(self) -> tuple[int, int]:
        """Changes with a write by another connection, and with one by this."""
        return self._db.execute("PRAGMA data_version").fetchone()[0], self._db.total_changes

    def _load_files(self) -> Files:
        query = "SELECT id, length, is_test, is_accessory, path, keys FROM files ORDER BY id"
        rows = self._db.execute(query).fetchall()
        numbers = np.array([row[:4] for row in rows], np.int64).reshape(-1, 4)
        by_id = np.zeros((numbers[:, 0].max(initial=0) + 1, 4), np.int64)
        by_id[numbers[:, 0]] = numbers
        paths = [""] * len(by_id)
        for row in rows:
            paths[row[0]] = row[4]
        keys = np.frombuffer(b"".join(row[5] for row in rows), np.int64)
        owners = np.repeat(numbers[:, 0], [len(row[5]) // keys.itemsize for row in rows])
        _, lengths, is_test, is_accessory = by_id.T
        ids = {row[4]: row[0] for row in rows}
        return Files(paths, ids, lengths, is_test, is_accessory, keys[keys != 0], owners[keys != 0])

    def _batches(self, paths: list[str], deadline: float | None) -> Iterator[list[Document]]:
        hasher = Hasher()
        batch: list[Document] = []
        size = 0
        for path in paths:
            if deadline is not None and time.monotonic() >= deadline:
                break
            batch.append(documents.document(documents.read_source(self._code, path), hasher))
            size += len(batch[-1].mentions)
            if size > _MENTIONS_PER_COMMIT:
                yield batch
                batch, size = [], 0
        if batch:
            yield batch

    def _save(self, batch: list[Document]) -> None:
        with transaction(self._db):
            for each in batch:
                kinds = is_test_file(each.path), bool(_ACCESSORY.search(each.path))
                summary = each.digest, int(each.sizes[:, 0].sum()), *kinds, each.keys.tobytes()
                row = (self._remove(each.path), each.path, *summary)
                file = self._db.execute("INSERT INTO files VALUES (?, ?, ?, ?, ?, ?, ?)", row).lastrowid
                parts = (file, "\0".join(each.names), each.sizes.tobytes(), each.mentions.tobytes())
                self._db.execute("INSERT INTO parts VALUES (?, ?, ?, ?)", parts)
                terms, counts = documents.postings(each.mentions)
                rows = zip(terms.tolist(), repeat(file), counts.tolist())
                self._db.executemany("INSERT INTO postings VALUES (?, ?, ?)", rows)

    def _remove(self, path: str) -> int | None:
        """The id that the file had."""
        query = "SELECT id, mentions FROM files JOIN parts ON file = id WHERE path = ?"
        for file, mentions in self._db.execute(query, (path,)).fetchall():
            terms, _ = documents.postings(np.frombuffer(mentions, np.int64))
            self._db.executemany(
                "DELETE FROM postings WHERE term = ? AND file = ?", zip(terms.tolist(), repeat(file))
            )
            self._db.execute("DELETE FROM parts WHERE file = ?", (file,))
            self._db.execute("DELETE FROM files WHERE id = ?", (file,))
            return int(file)
        return None
