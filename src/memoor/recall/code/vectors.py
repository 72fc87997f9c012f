"""The vectors of files and symbols: cached on disk by content for all checkouts, searched in memory."""

import json
import sqlite3
import time
import zlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from memoor.recall.model import Model, Vectors  # isort: skip (it configures NumPy)

import numpy as np

from memoor.base.database import open_cache, transaction
from memoor.base.redaction import scrub
from memoor.graph.index import CodeIndex
from memoor.graph.refresh import Progress
from memoor.recall.code import descriptions, documents
from memoor.recall.code.documents import Integers
from memoor.recall.code.word_index import Files

# With the default model these take 15 MB. What does not fit is found by its words.
MAX_VECTORS = 40_000

_SCHEMA = (
    "CREATE TABLE IF NOT EXISTS vectors (id INTEGER PRIMARY KEY, key INTEGER NOT NULL UNIQUE, vector BLOB)"
)
# A byte holds each dimension. No dimension of a unit vector with hundreds of them comes near 127 / 300.
_SCALE = 300
_ROWS_AT_ONCE = 256
_VECTORS_PER_COMMIT = 64


class Cosines(NamedTuple):
    """With a query. NaN stands for a text that has no vector yet."""

    keys: Integers
    """Sorted."""
    values: Vectors

    def of(self, keys: Integers) -> Vectors:
        rows, found = _locate(self.keys, keys)
        return np.where(found, self.values[rows], np.float32("nan"))


class CodeVectors:
    def __init__(self, model_name: str, folder: Path | None, wait: float) -> None:
        self.model_name = model_name
        name = f"code-vectors-1-{zlib.crc32(model_name.encode()):08x}.db"
        self._db = open_cache(folder and folder / name, _SCHEMA, wait=wait)
        self._files: Files | None = None
        self._keys: Integers = np.empty(0, np.int64)
        self._has = np.empty(0, np.bool_)
        self._matrix = np.empty((0, 0), np.int8)
        self._holds_vectors = False
        self._latest = 0

    def close(self) -> None:
        self._db.close()

    def waiting(self, files: Files) -> int:
        self._catch_up(files)
        return int((~self._has).sum())

    def cosines(self, files: Files, model: Model, query: str) -> Cosines | None:
        """None while there are no vectors."""
        if not self._holds_vectors:  # an instance that only fills never needs them in memory
            self._holds_vectors, self._files, self._keys = True, None, self._keys[:0]
        self._catch_up(files)
        if not self._has.any():
            return None
        vector = model.embed(query) / _SCALE
        values = np.empty(len(self._keys), np.float32)
        for start in range(0, len(values), _ROWS_AT_ONCE):
            rows = slice(start, start + _ROWS_AT_ONCE)
            values[rows] = self._matrix[rows].astype(np.float32) @ vector
        values[~self._has] = np.nan
        return Cosines(self._keys, values)

    def fill(
        self, files: Files, code: CodeIndex, model: Model, deadline: float | None, progress: Progress | None
    ) -> int:
        """Embeds one text at least. Returns how many are left for another call."""
        total, is_late = self.waiting(files), False
        batch: dict[int, Vectors] = {}
        for key, text in self._missing_texts(files, code) if total else ():
            if key not in batch:
                batch[key] = model.embed(scrub(text).text)
            if is_late := deadline is not None and time.monotonic() >= deadline:
                break
            if len(batch) == _VECTORS_PER_COMMIT:
                self._keep(batch)
                if progress:
                    progress(total - self.waiting(files), total)
        self._keep(batch)
        if progress and total:
            progress(total - self.waiting(files), total)
        # Texts that were not found belong to a file that is gone, and calling again would not help.
        return self.waiting(files) if is_late else 0

    def _missing_texts(self, files: Files, code: CodeIndex) -> Iterator[tuple[int, str]]:
        for group in _by_priority(files):
            missing = group & self._lacks(files.keys)
            for file in np.unique(files.owners[missing]).tolist():
                self._catch_up(files)  # another process may be filling too
                keys = files.keys[missing & (files.owners == file)]
                if wanted := set(keys[self._lacks(keys)].tolist()):
                    texts = documents.describe(documents.read_source(code, files.paths[file]))
                    yield from ((key, text) for text in texts if (key := descriptions.key(text)) in wanted)

    def _lacks(self, keys: Integers) -> np.ndarray:
        rows, found = _locate(self._keys, keys)
        return np.asarray(found & ~self._has[rows])

    def _keep(self, batch: dict[int, Vectors]) -> None:
        rows = [
            (key, np.clip(np.round(vector * _SCALE), -127, 127).astype(np.int8).tobytes())
            for key, vector in batch.items()
        ]
        batch.clear()
        if rows:
            with suppress(sqlite3.OperationalError), transaction(self._db):
                self._db.executemany("INSERT OR IGNORE INTO vectors (key, vector) VALUES (?, ?)", rows)

    def _catch_up(self, files: Files) -> None:
        """Take in the vectors that any process has cached."""
        latest = self._db.execute("SELECT coalesce(max(id), 0) FROM vectors").fetchone()[0]
        columns = "key, vector" if self._holds_vectors else "key, ''"
        if self._files is not None and latest > self._latest:
            self._take(self._db.execute(f"SELECT {columns} FROM vectors WHERE id > ?", (self._latest,)))
        self._latest = latest
        if files is not self._files:
            self._files = files
            query = f"SELECT {columns} FROM vectors WHERE key IN (SELECT value FROM json_each(?))"
            self._take(self._db.execute(query, (json.dumps(self._rearrange(files).tolist()),)))

    def _rearrange(self, files: Files) -> Integers:
        """Keep what is still wanted, and return the keys that are new."""
        wanted = np.unique(np.concatenate([files.keys[group] for group in _by_priority(files)])[:MAX_VECTORS])
        rows, found = _locate(self._keys, wanted)
        if len(self._keys) == 0:
            self._has, self._matrix = found.copy(), np.empty((len(wanted), 0), np.int8)
        elif not np.array_equal(wanted, self._keys):
            self._has, self._matrix = found & self._has[rows], self._matrix[rows]
        self._keys = wanted
        return np.asarray(wanted[~found])

    def _take(self, cursor: sqlite3.Cursor) -> None:
        while some := cursor.fetchmany(_ROWS_AT_ONCE):
            rows, found = _locate(self._keys, np.array([key for key, _ in some], np.int64))
            self._has[rows[found]] = True
            if self._holds_vectors:
                vectors = np.frombuffer(b"".join(blob for _, blob in some), np.int8).reshape(len(some), -1)
                if self._matrix.shape[1] == 0:
                    self._matrix = np.zeros((len(self._keys), vectors.shape[1]), np.int8)
                self._matrix[rows[found]] = vectors[found]


def _by_priority(files: Files) -> tuple[np.ndarray, ...]:
    """Masks over the keys: the source's files, its symbols, and then tests and accessories."""
    is_file = np.diff(files.owners, prepend=-1) != 0
    is_main = (files.is_test | files.is_accessory)[files.owners] == 0
    return is_main & is_file, is_main & ~is_file, ~is_main


def _locate(known: Integers, keys: Integers) -> tuple[Integers, np.ndarray]:
    """For each key a row of the sorted `known`, and whether that row holds it."""
    if len(known) == 0:
        return np.zeros(len(keys), np.int64), np.zeros(len(keys), np.bool_)
    rows = np.minimum(np.searchsorted(known, keys), len(known) - 1)
    return rows, known[rows] == keys
