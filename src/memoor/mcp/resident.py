"""What a server keeps warm for its requests."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from memoor.api import Memoor
from memoor.base import project as projects

_IDLE_SECONDS = 0.15
_MOST_WAIT_SECONDS = 1.0


class Resident:
    def __init__(self, memoor: Memoor) -> None:
        self._memoor = memoor
        self.project = memoor.project
        self._lock = threading.RLock()
        self._idle_from = 0.0
        self.is_wanted = threading.Event()
        """Set by each request, to wake the background work. The first one starts it."""
        self.is_warm = threading.Event()
        """Set once the model is loaded, or is known not to be on this machine."""
        self.leads = False
        """Of the servers of one checkout, one answers hooks and does the background work."""
        memoor.meaning.loads_on_demand = False

    @contextmanager
    def serving(self, project: projects.Project | None = None) -> Iterator[Memoor]:
        """For the length of one request. `project` is the checkout's, if the caller has just looked it up."""
        with self._lock:
            self._idle_from = float("inf")
            try:
                if project != self.project:
                    self._follow_project()
                yield self._memoor
            finally:
                self._idle_from = time.monotonic() + _IDLE_SECONDS
                self.is_wanted.set()

    def _follow_project(self) -> None:
        """After `project link` or `project split`, a save to the old project would seem lost."""
        if not self.project.root.is_dir():
            return
        project = projects.find_or_create(self.project.home, self.project.root)
        # A read-only store cannot register a project, and makes up another one each time.
        if project != self.project and project.folder.is_dir():
            self.project, meaning = project, self._memoor.meaning
            self._memoor.workspace.switch(project)
            if meaning.name is not None:
                meaning.adopt(meaning.name, meaning.model())

    @contextmanager
    def between_requests(self) -> Iterator[Memoor]:
        """For a short piece of background work on what requests use."""
        with self._lock:
            yield self._memoor

    def wait_for_idle(self) -> None:
        """A client that never pauses delays background work, but does not stop it."""
        deadline = time.monotonic() + _MOST_WAIT_SECONDS
        while time.monotonic() < min(self._idle_from, deadline):
            time.sleep(_IDLE_SECONDS / 3)

    def finish(self) -> None:
        """Let a request in progress end, and write what was put off."""
        if self._lock.acquire(timeout=0.3):
            self._memoor.workspace.flush()
