"""The vectors of a project's memories: cached on disk by content, searched in memory."""

import json
import sqlite3
import time
import zlib
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from memoor.recall.model import Model, Vectors, unit  # isort: skip (it configures NumPy)

import numpy as np
from numpy.typing import NDArray

from memoor.base import database
from memoor.memory.index import Entry, MemoryIndex
from memoor.recall import generic

Packed = NDArray[np.int8]

_SCHEMA = """
CREATE TABLE IF NOT EXISTS wholes (meaning TEXT PRIMARY KEY, vector BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS parts (meaning TEXT PRIMARY KEY, vectors BLOB NOT NULL)
"""
_TEXT_WEIGHT = 1.5
_MOST_CUES = 8
_BATCH = 32
_SHORTLIST = 300
_LOADED_AT_ONCE = 1000


class Closeness(NamedTuple):
    whole: float
    """Cosine with the blend of a memory's text and cues."""
    best_part: float
    """With the nearest of them."""


class MemoryVectors:
    _latest: int
    _version: int | None

    def __init__(self, model: Model, model_name: str, folder: Path, *, wait: float = 5.0) -> None:
        self.model = model
        self._file = folder / f"memory-vectors-2-{zlib.crc32(model_name.encode()):08x}.db"
        self._wait = wait
        self._db = database.open_cache(None, _SCHEMA)
        self._index: MemoryIndex | None = None
        self._generic: Vectors | None = None
        self._forget()

    @property
    def waiting(self) -> int:
        """How many memories have no vector yet."""
        return len(self._waiting)

    def catch_up(self, index: MemoryIndex) -> None:
        """Take in new memories whose vectors any process has cached."""
        if index is not self._index or len(self._docs) > 1.2 * index.size() + 20:
            self._db.close()
            self._db = database.open_cache(self._file, _SCHEMA, wait=self._wait)
            self._index = index
            self._forget()
        new = dict(index.meanings_after(self._latest))
        self._latest = max(new, default=self._latest)
        self._waiting |= new
        version = self._db.execute("PRAGMA data_version").fetchone()[0]
        self._load(dict(self._waiting) if version != self._version else new)
        self._version = version

    def next_batch(self, size: int = _BATCH) -> list[Entry]:
        """The newest memories without a vector."""
        while self._waiting and self._index is not None:
            docs = [doc for doc, _ in zip(reversed(self._waiting), range(size), strict=False)]
            entries = self._index.entries(docs, serving=False)
            for doc in set(docs) - {entry.doc for entry in entries}:
                del self._waiting[doc]
            if entries:
                return entries
        return []

    def embed(self, entry: Entry) -> Vectors:
        """Touches nothing shared, so it may run outside the caller's lock."""
        return np.array(
            [self.model.embed(text) for text in (entry.memory.text, *entry.memory.cues[:_MOST_CUES])]
        )

    def keep(self, embedded: Iterable[tuple[Entry, Vectors]]) -> None:
        rows = [
            (entry, parts, unit(_TEXT_WEIGHT * parts[0] + parts[1:].sum(axis=0))) for entry, parts in embedded
        ]
        with suppress(sqlite3.OperationalError), database.transaction(self._db):
            for entry, parts, whole in rows:
                self._db.execute(
                    "INSERT OR REPLACE INTO wholes VALUES (?, ?)", (entry.meaning, pack(whole[None]))
                )
                self._db.execute("INSERT OR REPLACE INTO parts VALUES (?, ?)", (entry.meaning, pack(parts)))
        for entry, _, whole in rows:
            if self._waiting.get(entry.doc) == entry.meaning:
                self._append([entry.doc], _unpack(pack(whole[None]), 1))

    def fill(self, seconds: float | None = None, progress: Callable[[int, int], None] | None = None) -> None:
        """Embed waiting memories, newest first, for about this long."""
        deadline, total = None if seconds is None else time.monotonic() + seconds, self.waiting
        size = 2 if seconds is not None and seconds < 1 else _BATCH
        while batch := self.next_batch(size):
            with ThreadPoolExecutor(min(len(batch), 4)) as pool:
                self.keep(zip(batch, pool.map(self.embed, batch), strict=True))
            if progress:
                progress(total - self.waiting, total)
            if deadline is not None and time.monotonic() > deadline:
                return

    def nearest(self, query: Vectors, count: int) -> dict[int, float]:
        """The docs nearest to `query` with their cosines, nearest first."""
        used = len(self._docs)
        if not used:
            return {}
        rows = np.arange(used)
        if used > _SHORTLIST * 2:
            # Reading every vector takes longer than all else in a query, and their signs alone find the near ones.
            differing = np.bitwise_count(self._signs[:, :used] ^ _signs(query[None])).sum(
                axis=0, dtype=np.uint16
            )
            rows = np.argpartition(differing, _SHORTLIST)[:_SHORTLIST]
        cosines = cosines_with(self._matrix[rows], query)
        best = np.argsort(-cosines)[:count]
        return {
            self._docs[row]: cosine
            for row, cosine in zip(rows[best].tolist(), cosines[best].tolist(), strict=True)
        }

    def closeness(self, query: Vectors, entries: list[Entry]) -> dict[int, Closeness]:
        """By doc, for the entries that have vectors."""
        stored = dict(self._select("parts", [entry.meaning for entry in entries]))
        found = [entry for entry in entries if entry.meaning in stored and entry.doc in self._rows]
        if not found:
            return {}
        blobs = [stored[entry.meaning] for entry in found]
        starts = np.cumsum([0, *(len(blob) // len(query) for blob in blobs[:-1])])
        parts = np.frombuffer(b"".join(blobs), np.int8).reshape(-1, len(query))
        best = np.maximum.reduceat(cosines_with(parts, query), starts)
        wholes = cosines_with(self._matrix[[self._rows[entry.doc] for entry in found]], query)
        return dict(zip((e.doc for e in found), map(Closeness, wholes.tolist(), best.tolist()), strict=True))

    def genericness(self, query: Vectors) -> float:
        """How near `query` is to something that people say in every project."""
        return float((self.generic() @ query).max())

    def generic(self) -> Vectors:
        if self._generic is None:
            key = f"generic-{zlib.crc32(' '.join(generic.PROMPTS).encode()):08x}"
            blob = dict(self._select("wholes", [key])).get(key)
            if blob is None:
                blob = np.array([self.model.embed(prompt) for prompt in generic.PROMPTS]).tobytes()
                with suppress(sqlite3.OperationalError):
                    self._db.execute("INSERT OR REPLACE INTO wholes VALUES (?, ?)", (key, blob))
            self._generic = np.frombuffer(blob, np.float32).reshape(len(generic.PROMPTS), -1)
        return self._generic

    def close(self) -> None:
        self._db.close()

    def _forget(self) -> None:
        self._matrix: Packed = np.empty((0, 0), np.int8)
        self._signs = np.empty((0, 0), np.uint64)
        self._docs: list[int] = []
        self._rows: dict[int, int] = {}
        self._waiting: dict[int, str] = {}
        self._latest = 0
        self._version = None

    def _select(self, table: str, meanings: list[str]) -> list[tuple[str, bytes]]:
        query = f"SELECT * FROM {table} WHERE meaning IN (SELECT value FROM json_each(?))"
        return self._db.execute(query, (json.dumps(meanings),)).fetchall()

    def _load(self, meanings: dict[int, str]) -> None:
        docs = list(meanings)
        for start in range(0, len(docs), _LOADED_AT_ONCE):
            some = docs[start : start + _LOADED_AT_ONCE]
            stored = dict(self._select("wholes", [meanings[doc] for doc in some]))
            if found := [doc for doc in some if meanings[doc] in stored]:
                blob = b"".join(stored[meanings[doc]] for doc in found)
                self._append(found, _unpack(blob, len(found)))

    def _append(self, docs: list[int], vectors: Packed) -> None:
        used = len(self._docs)
        if used + len(docs) > len(self._matrix):
            # Rows that are never written take no memory.
            grown = np.empty((2 * (used + len(self._waiting)) + 64, vectors.shape[1]), np.int8)
            grown[:used] = self._matrix[:used].reshape(used, vectors.shape[1])
            self._matrix = grown
            self._signs = np.empty((len(_signs(vectors)), len(grown)), np.uint64)
            self._signs[:, :used] = _signs(grown[:used])
        self._matrix[used : used + len(docs)] = vectors
        self._signs[:, used : used + len(docs)] = _signs(vectors)
        for doc in docs:
            self._rows[doc] = len(self._docs)
            self._docs.append(doc)
            del self._waiting[doc]


def _signs(vectors: Vectors | Packed) -> NDArray[np.uint64]:
    """A bit for each dimension, as a column of words for each vector."""
    bits = np.packbits(vectors > 0, axis=1)
    words = np.zeros((len(bits), -(-bits.shape[1] // 8) * 8), np.uint8)
    words[:, : bits.shape[1]] = bits
    return words.view(np.uint64).T


def pack(parts: Vectors) -> bytes:
    """A byte for each dimension. Only directions matter, so the scale need not be kept."""
    return bytes(np.round(parts * 127 / np.abs(parts).max(axis=1, keepdims=True)).astype(np.int8).tobytes())


def _unpack(blob: bytes, count: int) -> Packed:
    return np.frombuffer(blob, np.int8).reshape(count, -1)


def cosines_with(packed: Packed, query: Vectors) -> Vectors:
    rows = packed.astype(np.float32)
    return np.asarray(rows @ query / np.sqrt(np.einsum("ij,ij->i", rows, rows)))
