"""The embedding model as an optional part: loaded on first use, and missed aloud once."""

import os
from contextlib import suppress
from typing import TYPE_CHECKING

from memoor.base.settings import NO_MODEL
from memoor.memory.workspace import Workspace
from memoor.recall import signals

if TYPE_CHECKING:
    from memoor.recall.model import Model
    from memoor.recall.vectors import MemoryVectors

_EMBED_SECONDS_IN_A_QUERY = 3.0
_EMBED_SECONDS_IN_A_SERVER = 0.03
UNAVAILABLE = (
    "The embedding model is not available, so memories are found by their words and anchors only. "
    "`memoor index` tries to fetch it again."
)


class Meaning:
    def __init__(self, ws: Workspace) -> None:
        self._ws = ws
        self._name: str | None = None
        self._vectors: MemoryVectors | None = None
        self.loads_on_demand = True
        """A server clears this and calls `adopt`, so that no request waits for a download."""

    @property
    def is_missing(self) -> bool:
        """Whether a model is wanted, was looked for, and could not be had."""
        return self._name not in (None, NO_MODEL) and self._vectors is None

    @property
    def name(self) -> str | None:
        """Of the model that was last looked for."""
        return self._name

    @property
    def waiting(self) -> int:
        """How many memories had no vector when the model was last used."""
        return self._vectors.waiting if self._vectors else 0

    def model(self, *, retry: bool = False) -> "Model | None":
        wanted = self._ws.settings.model
        if self.loads_on_demand and (wanted != self._name or (retry and self.is_missing)):
            self.adopt(wanted, self.load(wanted, retry=retry))
        return self._vectors.model if self._vectors and wanted == self._name else None

    def vectors(self, *, retry: bool = False) -> "MemoryVectors | None":
        """Caught up with the index, though new memories may still be waiting to be embedded."""
        if self.model(retry=retry) is None or self._vectors is None:
            return None
        self._vectors.catch_up(self._ws.index)
        return self._vectors

    def expect(self, query: str) -> None:
        """If the model is loaded, start on a query that is about to be asked."""
        if self._vectors is not None:
            signals.begin(self._vectors.model, query)

    def for_query(self) -> "MemoryVectors | None":
        """As `vectors`, after a little time spent on the memories that lack one."""
        vectors = self.vectors() if self._ws.index.size() or self._vectors else None
        if vectors and vectors.waiting:
            vectors.fill(_EMBED_SECONDS_IN_A_SERVER if self._ws.is_watched else _EMBED_SECONDS_IN_A_QUERY)
        return vectors

    def load(self, name: str, *, retry: bool = False, download: bool = True) -> "Model | None":
        """Touches nothing shared, so it may run outside the caller's lock."""
        if name == NO_MODEL:
            return None
        from memoor.recall import model

        files = model.locate(self._ws.project.home, name, retry=retry, download=download)
        try:
            return files and model.Model(files)
        except Exception:  # a damaged download or a runtime that does not load on this machine
            return None

    def adopt(self, name: str, model: "Model | None") -> None:
        self.close()
        self._name = name
        if model is not None:
            from memoor.recall.vectors import MemoryVectors

            self._vectors = MemoryVectors(model, name, self._ws.project.cache, wait=self._ws.wait)

    def notice(self, *, again: bool = False) -> str:
        """`UNAVAILABLE` the first time that the model is missed in this store, and again after it was back."""
        said = self._ws.project.home / "cache" / "model-missed"
        with suppress(OSError):
            if not self.is_missing:
                if self._vectors is not None and os.path.exists(said):
                    said.unlink()
                return ""
            if said.exists() and not again:
                return ""
            said.touch()
        return UNAVAILABLE if self.is_missing else ""

    def close(self) -> None:
        if self._vectors is not None:
            self._vectors.close()
        self._name = self._vectors = None
