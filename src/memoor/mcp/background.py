"""A server's work between requests. It only saves time: every request is right without it.

It runs in one daemon thread, in short steps, with database connections of its own.
"""

import gc
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress

from memoor.assist import failures
from memoor.assist.activation import is_active
from memoor.graph.analysis import parse
from memoor.mcp.resident import Resident
from memoor.memory import warming
from memoor.memory.likeness import compare_new
from memoor.memory.workspace import Workspace

_STEP_SECONDS = 0.05
_HISTORY_STEP_SECONDS = 2.0
_REST_SECONDS = 1.0


class Background:
    def __init__(self, resident: Resident) -> None:
        self._resident = resident
        self._ws = Workspace(resident.project)
        self._warming = warming.steps(self._ws)

    def start(self) -> None:
        threading.Thread(target=self._run, daemon=True).start()

    def _run(self) -> None:
        resident = self._resident
        resident.is_wanted.wait()
        self._attempt(lambda: self._load_model(download=False))
        self._attempt(self._watch)
        resident.is_warm.set()
        _give_memory_back()
        trimmed = time.monotonic()
        while True:
            resident.is_wanted.clear()
            self._attempt(lambda: self._load_model(download=True))
            # The most urgent first. After a request, they are gone through from the top again.
            steps = [self._flush, self._trace_history]
            steps += (
                [self._catch_up, self._warm, self._embed_memories, self._embed_passages, self._embed_code]
                if resident.leads
                else []
            )
            for step in steps:
                while self._when_idle(step) and not resident.is_wanted.is_set():
                    if time.monotonic() > trimmed + _REST_SECONDS:
                        _give_memory_back()
                        trimmed = time.monotonic()
            _give_memory_back()
            time.sleep(_REST_SECONDS)
            if not resident.is_wanted.is_set():
                _drop_syntax_trees()
            resident.is_wanted.wait()

    def _when_idle(self, step: Callable[[], bool]) -> bool:
        self._resident.wait_for_idle()
        if self._ws.project != self._resident.project:
            self._attempt(lambda: self._ws.switch(self._resident.project))
        return self._attempt(step)

    def _attempt(self, step: Callable[[], bool | None]) -> bool:
        """Returns whether the step has more to do."""
        with suppress(Exception), failures.noted(self._resident.project):
            return bool(step())
        return False

    def _load_model(self, *, download: bool) -> None:
        with self._resident.between_requests() as memoor:
            meaning, name = memoor.meaning, memoor.settings().model
        if name != meaning.name or meaning.is_missing:
            model = meaning.load(name, download=download)
            with self._resident.between_requests() as memoor:
                meaning.adopt(name, model)
                if vectors := memoor.workspace.run(meaning.vectors, thorough=False, seconds=_STEP_SECONDS):
                    vectors.generic()

    def _watch(self) -> None:
        from memoor.memory.watching import Watchers

        with self._resident.between_requests() as memoor:
            memoor.workspace.watchers = Watchers(memoor.project)
            memoor.workspace.run(lambda: None, seconds=_STEP_SECONDS)

    def _flush(self) -> bool:
        with self._resident.between_requests() as memoor:
            memoor.workspace.flush()
        return False

    def _trace_history(self) -> bool:
        with self._resident.between_requests() as memoor:
            wanted = memoor.code.pasts_wanted
        if wanted:
            ws, symbol = self._ws, wanted.pop()
            ws.history.symbol_history(ws.code, symbol.path, symbol.name, seconds=_HISTORY_STEP_SECONDS)
        return bool(wanted)

    def _catch_up(self) -> bool:
        from memoor.learn import commits

        ws = self._ws
        with self._resident.between_requests() as memoor:
            watchers = memoor.workspace.watchers if memoor.project == ws.project else None
        ws.run(lambda: watchers and watchers.code.catch_up(ws.code), thorough=False)
        ws.history.update()
        if is_active(ws.project) and ws.settings.capture:
            commits.learn_reverts(ws)
        commits.follow(ws)
        return False

    def _warm(self) -> bool:
        """Anchored code once, at the start; new memories' conflicts whenever there are some."""
        return next(self._warming, False) is None or compare_new(self._ws)

    def _embed_memories(self) -> bool:
        with self._resident.between_requests() as memoor:
            vectors = memoor.workspace.run(memoor.meaning.vectors, seconds=_STEP_SECONDS)
            batch = vectors.next_batch(2) if vectors else []
        if vectors and batch:
            embedded = [(entry, vectors.embed(entry)) for entry in batch]
            with self._resident.between_requests():
                vectors.keep(embedded)
        return bool(batch)

    def _embed_passages(self) -> bool:
        from memoor.learn.passages import embedding

        with self._resident.between_requests() as memoor:
            model = memoor.meaning.model()
        waiting = embedding.fill(self._ws, model, self._ws.settings.model, _STEP_SECONDS)
        return model is not None and waiting > 0

    def _embed_code(self) -> bool:
        from memoor.explore.searching import code_search

        with self._resident.between_requests() as memoor:
            model = memoor.meaning.model()
        search = code_search(self._ws)
        if model is None:
            return not search.catch_up(deadline=time.monotonic() + _STEP_SECONDS)
        waiting = search.fill(model, self._ws.settings.model, _STEP_SECONDS)
        # Half of one core at the most, so that the user's own builds and tests are not slowed.
        time.sleep(_STEP_SECONDS if waiting else 0)
        return waiting > 0


def _drop_syntax_trees() -> None:
    """A large file's takes tens of megabytes, and its scopes refer to each other."""
    if parse.cache_info().currsize:
        parse.cache_clear()
        gc.collect()
        _give_memory_back()


def _give_memory_back() -> None:
    """glibc keeps what loading and indexing have freed, some tens of megabytes, unless it is asked."""
    if sys.platform == "linux":
        import ctypes

        with suppress(AttributeError):  # musl has no such call, and no such habit
            ctypes.CDLL(None).malloc_trim(0)
