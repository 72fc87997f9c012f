"""Bringing every index up to date."""

from collections.abc import Callable
from typing import NamedTuple

from memoor.base.settings import NO_MODEL
from memoor.memory.workspace import Workspace
from memoor.recall.meaning import Meaning

Progress = Callable[[str, int, int], None]
"""Called with the name of a step, how much of it is done, and its total."""


class Indexed(NamedTuple):
    files: int
    symbols: int
    skipped: int
    """Source files that are binary, minified or oversized."""
    parsed: int
    """Source files that had changed."""
    memories: int
    invalid: int
    """Memory files that cannot be read."""
    embedded: int = 0
    """Memories that have a vector."""
    commits: int = 0


def step(progress: Progress | None, name: str) -> Callable[[int, int], None] | None:
    return None if progress is None else lambda done, total: progress(name, done, total)


def graph(ws: Workspace, progress: Progress | None) -> Indexed:
    code = ws.code.refresh(step(progress, "Indexing code"))
    return Indexed(
        code.files, code.symbols, code.skipped, code.parsed, ws.index.count(), len(ws.index.broken())
    )


def everything(
    ws: Workspace, meaning: Meaning, progress: Progress | None, code_seconds: float | None
) -> Indexed:
    """`code_seconds` bounds the embedding of code, which a server would go on with."""
    from memoor.explore.searching import code_search

    indexed = graph(ws, progress)
    commits = ws.history.update(step(progress, "Reading git history")).commits
    code_search(ws).catch_up(step(progress, "Indexing words"))
    if progress and ws.settings.model != NO_MODEL:
        progress("Loading the embedding model", 0, 0)
    if vectors := meaning.vectors(retry=True):
        vectors.fill(None, step(progress, "Embedding memories"))
        vectors.generic()
        code_search(ws).fill(vectors.model, ws.settings.model, code_seconds, step(progress, "Embedding code"))
    return indexed._replace(commits=commits, embedded=indexed.memories if vectors else 0)
