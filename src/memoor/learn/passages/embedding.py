"""Giving passages their vectors, newest first.

A server calls `next_batch` and `keep` under its lock, and `embed` outside it.
"""

import sqlite3
import time
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING

from memoor.base import database
from memoor.learn.episodes import ASSISTANT, USER
from memoor.learn.passages.index import Row, catch_up, opened
from memoor.learn.passages.passage import EPISODE
from memoor.memory.workspace import Workspace

if TYPE_CHECKING:
    from memoor.recall.model import Model

_BATCH = 32


def waiting(ws: Workspace) -> int:
    """How many indexed passages have no vector yet."""
    return int(opened(ws).column("SELECT count(*) FROM waiting")[0])


def next_batch(ws: Workspace, model_name: str, size: int = _BATCH) -> list[Row]:
    index = opened(ws)
    if index.mark("model") != model_name:
        with database.transaction(index.db):
            index.db.execute("INSERT OR IGNORE INTO waiting SELECT passage FROM vectors")
            index.db.execute("DELETE FROM vectors")
            index.set_mark("model", model_name)
            index.set_mark("removals", index.mark("removals") + 1)
    return [*index.rows(index.column("SELECT passage FROM waiting ORDER BY 1 DESC LIMIT ?", size)).values()]


def embed(model: "Model", batch: list[Row]) -> list[tuple[Row, bytes]]:
    """Touches nothing shared, so it may run outside the caller's lock."""
    from memoor.recall.vectors import pack

    return [(row, pack(model.embed(_as_read(row))[None])) for row in batch]


def keep(ws: Workspace, model_name: str, embedded: list[tuple[Row, bytes]]) -> bool:
    """Returns False if the index is locked or full. Passages that were deleted meanwhile get nothing."""
    index = opened(ws)
    insert = (
        "INSERT OR IGNORE INTO vectors (passage, vector) SELECT id, ? FROM passages WHERE id = ? AND text = ?"
    )
    with suppress(sqlite3.OperationalError), database.transaction(index.db):
        for row, vector in embedded if index.mark("model") == model_name else ():
            if index.db.execute(insert, (vector, row.id, row.passage.text)).rowcount:
                index.db.execute("DELETE FROM waiting WHERE passage = ?", (row.id,))
        return True
    return False


def fill(
    ws: Workspace,
    model: "Model | None",
    model_name: str,
    seconds: float | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> int:
    """Catch up and embed for about this long. Returns how many passages still wait for a vector."""
    deadline = None if seconds is None else time.monotonic() + seconds
    catch_up(ws, deadline)
    size, total = 2 if seconds is not None and seconds < 1 else _BATCH, 0
    while model and (batch := next_batch(ws, model_name, size)):
        total = total or waiting(ws)
        if not keep(ws, model_name, embed(model, batch)):
            break
        if progress:
            progress(max(total - waiting(ws), 0), total)
        if deadline is not None and time.monotonic() >= deadline:
            break
    return waiting(ws)


def _as_read(row: Row) -> str:
    """A named speaker says "I" where a query uses the name."""
    said = row.passage
    is_named = said.kind == EPISODE and said.speaker not in (USER, ASSISTANT)
    return f"{said.speaker}: {said.text}" if is_named else said.text
