"""The open resources of one checkout. Features are functions over a `Workspace`."""

import json
import os
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from memoor.base import database, settings
from memoor.base import project as projects
from memoor.base.errors import MemoorError, NewerStoreError, StorageError
from memoor.base.files import locked, make_private_folder
from memoor.base.places import store_home
from memoor.base.project import Project
from memoor.graph.index import CodeIndex
from memoor.memory.activity import Activity
from memoor.memory.index import FILE_NAME as INDEX_FILE
from memoor.memory.index import MemoryIndex
from memoor.memory.postings import Postings
from memoor.memory.sync import Sync

if TYPE_CHECKING:
    from memoor.graph.history.index import History
    from memoor.memory.watching import Watchers

T = TypeVar("T")

_CACHES = ("index", "postings", "sync", "code")
_CACHE_FAULTS = (sqlite3.DatabaseError, json.JSONDecodeError)
# Writers hold the index for milliseconds. Past this, reading the files is the quicker way.
_MOST_INDEX_WAIT = 2.0


class Workspace:
    """Resources open on first use. One thread uses it at a time."""

    def __init__(self, project: Project, *, wait: float = 5.0) -> None:
        self.project = project
        self.root = project.root
        self.deadline: float | None = None
        """The `time.monotonic()` at which catching up with changed files gives way to answering."""
        self.watchers: Watchers | None = None
        """Set by a server, which then need not look at every file for each request."""
        self.code_is_behind = False
        """Whether the deadline cut this operation's refresh of the code index short."""
        self.wait = wait
        self._resources: dict[object, Any] = {}
        self._deferred: list[Callable[[Activity], object]] = []
        self._in_memory = False
        self._code_is_current = False
        self._index_inode: int | None = None

    @classmethod
    def at(cls, folder: str | os.PathLike[str] = ".", home: str | None = None) -> "Workspace":
        store = Path(store_home(home))
        return cls(projects.find_or_create(store, projects.find_root(store, Path(folder))))

    @cached_property
    def settings(self) -> settings.Settings:
        return settings.load(self.project.home, self.project.folder)

    @cached_property
    def index(self) -> MemoryIndex:
        index = MemoryIndex(self._cache_folder(), wait=min(self.wait, _MOST_INDEX_WAIT))
        self._index_inode = self._inode()
        return index

    @cached_property
    def postings(self) -> Postings:
        return Postings(self.index)

    @cached_property
    def sync(self) -> Sync:
        return Sync(self.project, self.index)

    @cached_property
    def code(self) -> CodeIndex:
        return CodeIndex(self.root, self._cache_folder(), wait=self.wait)

    @cached_property
    def activity(self) -> Activity:
        return Activity(None if self._in_memory else self.project.folder, wait=self.wait)

    def resource(self, opener: "Callable[[Workspace], T]") -> T:
        """What a higher layer keeps open: made by `opener` on first use, and closed with the workspace."""
        if opener not in self._resources:
            self._resources[opener] = opener(self)
        return self._resources[opener]  # type: ignore[no-any-return]

    @property
    def history(self) -> "History":
        return self.resource(_open_history)

    def current_code(self) -> CodeIndex:
        """The code index, refreshed once in this operation. For answers that must not be wrong."""
        if not self._code_is_current:
            self._code_is_current = True
            if self.watchers:
                self.code_is_behind = not self.watchers.code.catch_up(self.code, self.deadline)
            else:
                self.code_is_behind = not self.code.refresh(deadline=self.deadline).complete
        return self.code

    def recent_code(self) -> CodeIndex:
        """The code index, for hints. A server leaves much catching up to its background work."""
        if self.watchers and self.code.is_built() and not self.watchers.code.is_nearly_current():
            return self.code
        return self.current_code()

    def code_for_hints(self) -> CodeIndex:
        """As `recent_code`, but a hook without a server has no time to walk the checkout at all."""
        return self.recent_code() if self.deadline is None or self.is_watched else self.code

    @property
    def is_watched(self) -> bool:
        return self.watchers is not None

    def run(self, operation: Callable[[], T], *, thorough: bool = True, seconds: float | None = None) -> T:
        """Catch up with the files, then do `operation`, which must be safe to repeat.

        Caches cannot make it fail: damaged ones are rebuilt, and locked or full ones are left aside.
        """
        self.deadline = None if seconds is None else time.monotonic() + seconds
        self.__dict__.pop("settings", None)
        if self._in_memory:
            if not database.is_locked(self.project.checkout_cache / INDEX_FILE):
                self.close()
        elif "index" in self.__dict__ and self._inode() != self._index_inode:
            self.close()
        self._code_is_current = self.code_is_behind = False
        try:
            return self._persist(operation, thorough)
        except OSError as error:
            raise StorageError(error) from error

    def reindex(self, update: Callable[[], object]) -> None:
        """Tell the index of files just written. If it fails, later reads still see them, and nothing is redone."""
        try:
            update()
        except _CACHE_FAULTS as error:
            self._recover(error)
            self._persist(lambda: None, thorough=True)

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Hold the store's write lock, with the index caught up with other writers."""
        projects.check_writable(self.project.home)
        make_private_folder(self.project.folder)
        with locked(self.project.home / "write.lock", 60.0 if self.deadline is None else self.wait):
            self.sync.everything(thorough=False)
            yield

    def record(self, write: Callable[[Activity], object]) -> None:
        """Write to the activity record. That follows work which is done, and so must not fail it."""
        with suppress(sqlite3.DatabaseError, NewerStoreError), database.transaction(self.activity.db):
            write(self.activity)

    def defer(self, write: Callable[[Activity], object]) -> None:
        """As `record`, but put off until `flush`, so that a server's answer need not wait for it."""
        self._deferred.append(write)

    def flush(self) -> None:
        deferred, self._deferred = self._deferred, []
        if deferred:
            self.record(lambda activity: [write(activity) for write in deferred])

    def switch(self, project: Project) -> None:
        """Go on with the project that this checkout now belongs to."""
        self.flush()
        self.close()
        self.project = project
        if self.watchers:
            self.watchers = type(self.watchers)(project)

    def close(self) -> None:
        while self._resources:
            self._resources.popitem()[1].close()
        opened: dict[str, Any] = {name: self.__dict__.pop(name, None) for name in (*_CACHES, "activity")}
        for resource in (opened["index"], opened["activity"]):
            if resource is not None:
                resource.db.close()
        if opened["code"] is not None:
            opened["code"].close()
        self._in_memory = False

    def _persist(self, operation: Callable[[], T], thorough: bool, tries: int = 3) -> T:
        try:
            if self.watchers:
                self.watchers.catch_up(self.sync, self.deadline)
            else:
                self.sync.everything(thorough=thorough, deadline=self.deadline)
            return operation()
        except _CACHE_FAULTS as error:
            if tries == 1:
                raise MemoorError(
                    f"the indexes cannot be used ({error}); delete {self.project.cache}"
                ) from error
            self._recover(error)
        return self._persist(operation, thorough, tries - 1)

    def _recover(self, error: Exception) -> None:
        self.close()
        self._in_memory, self._code_is_current = True, False
        if database.is_damage(error):
            with suppress(OSError):
                for file in self.project.folder.glob("*.db"):
                    if not database.is_sound(file):
                        database.set_aside(file)
                for file in [*self.project.checkout_cache.glob("*.db"), *self.project.cache.glob("*.db")]:
                    database.delete(file)
                self._in_memory = False

    def _cache_folder(self) -> Path | None:
        return None if self._in_memory else self.project.checkout_cache

    def _inode(self) -> int | None:
        """Tells a long-lived process that the index was deleted under it."""
        with suppress(OSError):
            return os.stat(self.project.checkout_cache / INDEX_FILE).st_ino
        return None


def _open_history(ws: Workspace) -> "History":
    from memoor.graph.history.index import History

    return History(ws.root, ws.project.checkout_cache, wait=ws.wait)
