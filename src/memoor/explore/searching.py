"""A workspace's code search, kept up with the code and its history."""

import time

from memoor.memory.workspace import Workspace
from memoor.recall.code.search import CodeHit, CodeSearch
from memoor.recall.model import Model


def code_search(ws: Workspace) -> CodeSearch:
    return ws.resource(_open)


def search(ws: Workspace, model: Model | None, query: str, limit: int, seconds: float) -> list[CodeHit]:
    """Spends up to `seconds` on catching up. Files that it has not reached are found by their symbols' names."""
    ws.current_code()
    deadline = time.monotonic() + seconds
    code_search(ws).catch_up(deadline=deadline)
    ws.history.update(deadline=deadline)
    return code_search(ws).search(query, limit, model, ws.settings.model, ws.history)


def _open(ws: Workspace) -> CodeSearch:
    return CodeSearch(ws.code, ws.project.checkout_cache, ws.project.cache, wait=ws.wait)
