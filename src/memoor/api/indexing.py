"""Bringing every index up to date."""

from collections.abc import Callable
from typing import NamedTuple

from memoor.base.settings import NO_MODEL
from memoor.memory import warming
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


def everything(ws: Workspace, meaning: Meaning, progress: Progress | None, seconds: float | None) -> Indexed:
    """`seconds` bounds the embedding of code and of passages, which a server would go on with."""
    from memoor.explore.searching import code_search
    from memoor.learn import commits
    from memoor.learn.passages import embedding

    indexed = graph(ws, progress)
    for _ in warming.steps(ws):
        pass
    covered = ws.history.update(step(progress, "Reading git history")).commits
    commits.learn_reverts(ws)
    commits.follow(ws)
    code_search(ws).catch_up(step(progress, "Indexing words"))
    if progress and ws.settings.model != NO_MODEL:
        progress("Loading the embedding model", 0, 0)
    if vectors := meaning.vectors(retry=True):
        vectors.fill(None, step(progress, "Embedding memories"))
        vectors.generic()
        code_search(ws).fill(vectors.model, ws.settings.model, seconds, step(progress, "Embedding code"))
    embedding.fill(ws, meaning.model(), ws.settings.model, seconds, step(progress, "Embedding passages"))
    return indexed._replace(commits=covered, embedded=indexed.memories if vectors else 0)
