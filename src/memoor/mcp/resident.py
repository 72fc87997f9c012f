"""What a server keeps warm, and the work that it does between requests."""

import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from memoor.api import Memoor
from memoor.assist import failures
from memoor.graph.index import CodeIndex
from memoor.memory.folders import all_folders

_IDLE_SECONDS = 0.15
_CODE_REFRESH_SECONDS = 5.0
_FOLDER_CHECK_MS = 500


class Resident:
    """All its threads are daemons: they end with the server, which ends with the assistant."""

    def __init__(self, memoor: Memoor) -> None:
        self._memoor = memoor
        self.project = memoor.project
        self._lock = threading.RLock()
        self._wake = threading.Event()
        self._last_request = 0.0
        self._started = threading.Lock()
        self.is_warm = threading.Event()
        """Set once the model is loaded, or is known not to be on this machine."""
        self.leads = False
        """Of the servers of one checkout, one answers hooks and does the background work."""
        memoor.meaning.loads_on_demand = False

    def start(self) -> None:
        if self._started.acquire(blocking=False):
            for work in (self._work, self._watch):
                threading.Thread(target=work, daemon=True).start()

    @contextmanager
    def serving(self) -> Iterator[Memoor]:
        """For the length of one request."""
        self.start()
        with self._lock:
            self._last_request = time.monotonic() + 60
            try:
                yield self._memoor
            finally:
                self._last_request = time.monotonic()
                self._wake.set()

    def finish(self) -> None:
        """Let a request in progress end, and write what was put off."""
        if self._lock.acquire(timeout=0.3):
            self._memoor.workspace.flush()

    def _work(self) -> None:
        code = CodeIndex(self.project.root, self.project.checkout_cache)
        self._safely(lambda: self._load_model(download=False))
        self.is_warm.set()
        self._safely(lambda: self._load_model(download=True))
        refreshed = 0.0
        while True:
            self._wake.clear()
            self._wait_for_idle()
            with self._lock:
                self._memoor.workspace.flush()
            if self.leads and time.monotonic() - refreshed > _CODE_REFRESH_SECONDS:
                self._safely(code.refresh)
                code.close()
                refreshed = time.monotonic()
            self._safely(self._embed)
            self._wake.wait()

    def _load_model(self, *, download: bool) -> None:
        meaning, name = self._memoor.meaning, self._memoor.settings().model
        if name != meaning.name or meaning.is_missing:
            model = meaning.load(name, download=download)
            with self._lock:
                meaning.adopt(name, model)
                if vectors := self._memoor.workspace.run(meaning.vectors, thorough=False, seconds=0.1):
                    vectors.generic()

    def _embed(self) -> None:
        self._load_model(download=True)
        while True:
            self._wait_for_idle()
            with self._lock:
                ws = self._memoor.workspace
                vectors = ws.run(self._memoor.meaning.vectors, thorough=False, seconds=0.05)
                batch = vectors.next_batch(2) if vectors and self.leads else []
                is_behind = ws.sync.is_behind
            if not batch and not is_behind:
                return
            if vectors:
                embedded = [(entry, vectors.embed(entry)) for entry in batch]
                with self._lock:
                    vectors.keep(embedded)
            # Python's locks are not fair: without a pause a waiting request might never get its turn.
            time.sleep(0.002)

    def _wait_for_idle(self) -> None:
        while time.monotonic() < self._last_request + _IDLE_SECONDS:
            time.sleep(_IDLE_SECONDS / 3)

    def _watch(self) -> None:
        """Follow edits in place. If watching fails, each request scans the folders instead."""
        self.is_warm.wait()
        ws = self._memoor.workspace
        with suppress(Exception):
            while True:
                self._watch_while_folders_stay()
        ws.is_watched = False

    def _watch_while_folders_stay(self) -> None:
        from watchfiles import watch

        def folders() -> dict[str, int]:
            paths = (str(each.path) for each in all_folders(self.project) if not each.is_linked())
            return {path: os.stat(path).st_ino for path in paths if os.path.isdir(path)}

        ws, watched, is_first = self._memoor.workspace, folders(), True
        if not watched:
            time.sleep(_FOLDER_CHECK_MS / 1000)
            return
        events = watch(
            *watched, watch_filter=None, debounce=300, rust_timeout=_FOLDER_CHECK_MS, yield_on_timeout=True
        )
        for changes in events:
            if changes or is_first:
                paths = {path for _, path in changes}
                # Until the watch stood, and where a whole folder came or went, anything may have changed.
                rescan = is_first or not all(path.endswith((".md", ".tmp")) for path in paths)
                with self._lock:
                    ws.is_watched = not rescan
                    ws.run(lambda: ws.sync.paths(paths), seconds=0.05)  # noqa: B023
                    ws.is_watched, is_first = True, False
                self._wake.set()
            if folders() != watched:
                ws.is_watched = False
                return

    def _safely(self, work: Callable[[], object]) -> None:
        """Background work only saves time, so its failure must not end the server."""
        with suppress(Exception), failures.noted(self.project):
            work()
