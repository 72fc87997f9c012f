"""Comparing a query's vector with the passages'. Nothing here is imported by a hook without a server."""

import json
from collections.abc import Iterable

from memoor.recall.model import Vectors  # isort: skip (it configures NumPy)

import numpy as np

from memoor.learn.passages.index import AMONG, PassageIndex
from memoor.memory.workspace import Workspace
from memoor.recall.vectors import cosines_with

_ROWS_AT_ONCE = 1024


class PassageVectors:
    """All vectors in memory, at a byte for each dimension."""

    def __init__(self, ws: Workspace) -> None:
        self.close()

    def close(self) -> None:
        self._source: object = None
        self._ids: list[int] = []
        self._packed = bytearray()
        self._latest = 0

    def nearest(self, index: PassageIndex, query: Vectors, count: int) -> list[int]:
        self._catch_up(index)
        step = _ROWS_AT_ONCE * len(query)
        parts = [
            _with_packed(self._packed[at : at + step], query) for at in range(0, len(self._packed), step)
        ]
        return (
            [self._ids[row] for row in np.argsort(-np.concatenate(parts))[:count].tolist()] if parts else []
        )

    def _catch_up(self, index: PassageIndex) -> None:
        if (source := (index.db, index.mark("removals"))) != self._source:
            self.close()
            self._source = source
        query = "SELECT id, passage, vector FROM vectors WHERE id > ? ORDER BY id"
        for number, passage, vector in index.db.execute(query, (self._latest,)):
            self._ids.append(passage)
            self._packed += vector
            self._latest = number


def cosines(index: PassageIndex, query: Vectors, ids: Iterable[int]) -> dict[int, float]:
    """For those of these passages that have a vector."""
    select = f"SELECT passage, vector FROM vectors WHERE passage {AMONG}"
    stored = dict(index.db.execute(select, (json.dumps([*ids]),)))
    return dict(zip(stored, _with_packed(b"".join(stored.values()), query).tolist(), strict=True))


def _with_packed(packed: bytes | bytearray, query: Vectors) -> Vectors:
    return cosines_with(np.frombuffer(packed, np.int8).reshape(-1, len(query)), query)
