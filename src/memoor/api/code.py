"""The operations on a project's code graph: `Memoor.code`."""

import time
from collections import deque
from pathlib import Path
from typing import TYPE_CHECKING

from memoor.base.errors import InvalidInputError
from memoor.explore import context, overview, symbol, writing
from memoor.graph.symbols import Symbol
from memoor.memory.workspace import Workspace
from memoor.recall.meaning import Meaning

if TYPE_CHECKING:
    from memoor.recall.code.search import CodeHit

CONTEXT_TOKENS = 1500
_TOKEN_RANGE = range(100, 50_001)
_MOST_RESULTS = 1000
# A server answers from what it has, and catches up in the background.
_CATCH_UP_SECONDS = {False: 20.0, True: 0.5}
_HISTORY_SECONDS = {False: 2.0, True: 0.0}
_REACH = {False: 5000, True: 60}


class Code:
    """Every answer is for the checkout as it is now. Only edges that the code proves are listed."""

    def __init__(self, ws: Workspace, meaning: Meaning, start: Path) -> None:
        self._ws = ws
        self._meaning = meaning
        self._start = start
        self.pasts_wanted: deque[Symbol] = deque(maxlen=20)
        """Symbols whose history was not ready when it was asked for."""

    def symbol(self, target: str) -> symbol.Report:
        """All that is known of `path::Qualified.name`, or of a bare name that means one thing."""
        ws = self._ws

        def report() -> symbol.Report:
            ws.current_code()
            found = symbol.find(ws, target, self._start)
            ws.history.update(deadline=time.monotonic() + _CATCH_UP_SECONDS[ws.is_watched])
            return symbol.describe(
                ws, found, reach=_REACH[ws.is_watched], history_seconds=_HISTORY_SECONDS[ws.is_watched]
            )

        described = ws.run(report)
        if not described.past.is_complete:
            self.pasts_wanted.append(described.symbol)
        return described

    def search(self, query: str, limit: int = 10) -> "list[CodeHit]":
        """Symbols and files by name, words and meaning, best first."""
        if not query.strip():
            raise InvalidInputError("the query is empty; say what to look for")
        if not 1 <= limit <= _MOST_RESULTS:
            raise InvalidInputError(f"the limit cannot be {limit}; use 1 to {_MOST_RESULTS}")
        return self._ws.run(lambda: self._search(query, limit))

    def context(self, task: str) -> context.Context:
        """The code that a task is likely to touch, with its neighbours, tests and memories."""
        task = task.encode("utf-8", "replace").decode()

        def gather() -> context.Context:
            found = self._search(task, context.MOST_SYMBOLS)
            return context.context(self._ws, self._meaning.for_query(), task, found)

        return self._ws.run(gather)

    def overview(self) -> overview.Overview:
        """Modules and their dependencies, shared types, entry points and recurring patterns."""
        return self._ws.run(lambda: overview.overview(self._ws.current_code()))

    def context_text(self, task: str = "", tokens: int = CONTEXT_TOKENS) -> str:
        """`context`, or with no task `overview`, as text of at most `tokens`."""
        if tokens not in _TOKEN_RANGE:
            raise InvalidInputError(
                f"the budget cannot be {tokens}; use {_TOKEN_RANGE[0]} to {_TOKEN_RANGE[-1]}"
            )
        if task.strip():
            return writing.context_text(self._ws, self.context(task), tokens)
        return writing.overview_text(self.overview(), tokens)

    def _search(self, query: str, limit: int) -> "list[CodeHit]":
        from memoor.explore import searching  # it needs NumPy

        return searching.search(
            self._ws, self._meaning.model(), query, limit, _CATCH_UP_SECONDS[self._ws.is_watched]
        )
