"""The operations on one project's memory."""

import builtins
import os
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, Self

from memoor.api import indexing
from memoor.api.indexing import Indexed, Progress
from memoor.assist.brief import brief
from memoor.assist.delivery import Delivery
from memoor.base import settings
from memoor.base.errors import StorageError
from memoor.base.project import Project
from memoor.memory import checking, history, purging, restoring, revising, saving, store, transfer
from memoor.memory.activity import Record
from memoor.memory.fields import Reader
from memoor.memory.index import Broken
from memoor.memory.model import Judged, Memory
from memoor.memory.verdicts import judge
from memoor.memory.workspace import Workspace
from memoor.recall import search
from memoor.recall.meaning import Meaning
from memoor.recall.selection import Hit

if TYPE_CHECKING:
    from concurrent.futures import Future

    from memoor.api.code import Code
    from memoor.recall.model import Vectors
    from memoor.recall.vectors import MemoryVectors

_CLOSE_COSINE = 0.68
_MOST_CLOSE = 3
_EMBED_SECONDS_AFTER_IMPORT = 15.0


class Memoor:
    """The memory of the project that holds `folder`. One thread uses an instance at a time.

    `home` is the store; by default `MEMOOR_HOME`, or the platform's user data folder.
    Every method sees the files as they are now, and raises `MemoorError` for what it cannot do.
    """

    def __init__(self, folder: str | os.PathLike[str] = ".", home: str | None = None) -> None:
        self.workspace = Workspace.at(folder, home)
        self.meaning = Meaning(self.workspace)
        self._start = Path(folder).resolve()
        self._run = self.workspace.run

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.meaning.close()
        self.workspace.close()

    @property
    def project(self) -> Project:
        return self.workspace.project

    @cached_property
    def code(self) -> "Code":
        """Symbols, code search and context."""
        from memoor.api.code import Code

        return Code(self.workspace, self.meaning, self._start)

    def remember(
        self,
        text: str,
        *,
        kind: str | None = None,
        scope: str | None = None,
        on: Sequence[str] = (),
        cues: Sequence[str] = (),
        tags: Sequence[str] = (),
        replaces: Sequence[str] = (),
        pin: bool = False,
        origin: str = "user",
    ) -> saving.Saved:
        """Save a memory, anchored `on` files, folders, globs or `path::Symbol` targets.

        A memory that `replaces` others takes over their kind, scope, anchors and cues unless given its own.
        """
        given = {"text": text, "kind": kind, "scope": scope, "cues": cues or None, "tags": tags or None}
        given |= {"replaces": _listed(replaces), "pinned": pin or None, "origin": origin}  # type: ignore[dict-item]

        def save() -> saving.Saved:
            # Loading the model would take longer than the save, so it helps only where it is loaded already.
            vectors = self.meaning.vectors() if self.meaning.name else None
            pending = vectors.model.begin([text]) if vectors and isinstance(text, str) else None
            saved = saving.remember(self.workspace, given, _listed(on), self._start)
            return self._with_paraphrases(saved, vectors, pending) if vectors and pending else saved

        return self._run(save)

    def recall(
        self,
        query: str,
        limit: int = 8,
        *,
        kind: str | None = None,
        scope: str | None = None,
        tag: str | None = None,
    ) -> builtins.list[Hit]:
        """The memories related to `query`, best first, each with `why`. None if nothing is related."""
        return self._run(
            lambda: search.recall(
                self.workspace, self.meaning.for_query(), query, limit, kind=kind, scope=scope, tag=tag
            )
        )

    def list(
        self, *, kind: str | None = None, scope: str | None = None, tag: str | None = None
    ) -> builtins.list[Judged]:
        """The current memories of every scope, newest first."""
        wanted = Reader().fields({"kind": kind, "scope": scope}).items()

        def is_listed(memory: Memory) -> bool:
            matches = all(getattr(memory, key) == value for key, value in wanted)
            return matches and not memory.replaced_by and tag in (None, *memory.tags)

        def current() -> builtins.list[Judged]:
            entries = sorted(
                self.workspace.index.all(), key=lambda e: (e.memory.created, e.doc), reverse=True
            )
            return [judge(self.workspace, entry.memory) for entry in entries if is_listed(entry.memory)]

        return self._run(current)

    def show(self, memory_id: str) -> Judged:
        """One memory, by its id or by four or more of the id's first characters."""
        return self._run(lambda: judge(self.workspace, store.find(self.workspace, memory_id)))

    def history(self, memory_id: str) -> builtins.list[history.Revision]:
        """Every revision, oldest first, also of a memory that was forgotten."""
        return self._run(
            lambda: history.revisions(self.project, store.remembered_id(self.workspace, memory_id))
        )

    def edit(
        self,
        memory_id: str,
        *,
        text: str | None = None,
        kind: str | None = None,
        on: Sequence[str] | None = None,
        cues: Sequence[str] | None = None,
        tags: Sequence[str] | None = None,
        pin: bool | None = None,
        mute: bool | None = None,
        by: str = "user",
    ) -> saving.Saved:
        """Change what is given; lists replace the old ones. A muted memory is never delivered unasked."""
        given = {"text": text, "kind": kind, "cues": cues, "tags": tags, "pinned": pin, "muted": mute}
        given["origin"] = None if text is None else by
        targets = None if on is None else _listed(on)
        return self._run(lambda: revising.edit(self.workspace, memory_id, given, targets, self._start))

    def confirm(self, memory_id: str, *, by: str = "user") -> Judged:
        """Vouch that a memory holds for the code as it is now."""
        return self._run(lambda: revising.confirm(self.workspace, memory_id, by))

    def share(self, memory_id: str) -> Judged:
        """Copy a private memory into the repository's `.memoor/`, under the same id."""
        return self._run(lambda: revising.share(self.workspace, memory_id))

    def forget(self, memory_id: str) -> Judged:
        """Delete a memory. `restore` brings it back."""
        return self._run(lambda: revising.forget(self.workspace, memory_id))

    def purge(self, memory_id: str) -> purging.Purged:
        """Delete a memory from its history, the log and the indexes too. This cannot be undone."""
        self.meaning.close()
        return self._run(lambda: purging.purge(self.workspace, memory_id))

    def restore(self, memory_id: str, revision: int | None = None) -> Judged:
        """Bring back a memory that is gone, or undo its last change, or return to a `revision` (from 1)."""
        return self.show(self._run(lambda: restoring.restore(self.workspace, memory_id, revision)))

    def import_file(
        self, source: str | os.PathLike[str] | BinaryIO, progress: Progress | None = None
    ) -> transfer.Imported:
        """Import JSON Lines: all rows, or on any error none."""
        if isinstance(source, str | os.PathLike):
            try:
                with open(source, "rb") as stream:
                    return self.import_file(stream, progress)
            except OSError as error:
                raise StorageError(error) from error
        name = getattr(source, "name", "input")
        rows = transfer.read_rows(name, source)
        imported = self._run(lambda: transfer.import_rows(self.workspace, name, rows))
        self._run(lambda: self._embed_imported(progress), thorough=False)
        return imported

    def export(self) -> builtins.list[dict[str, object]]:
        """Rows for `import_file`, which restores them without loss."""
        return self._run(lambda: [*transfer.export(self.workspace)])

    def check(
        self, *, scope: str | None = None, since: str | None = None, fix: bool = False
    ) -> builtins.list[checking.Problem]:
        """Anchors that changed, are missing or moved, and files that cannot be read. `fix` rewrites moved ones."""
        scope = Reader().fields({"scope": scope}).get("scope")
        return self._run(lambda: checking.check(self.workspace, scope, since, fix=fix))

    def index(self, *, graph_only: bool = False, progress: Progress | None = None) -> Indexed:
        """Bring every index up to date and wait. `graph_only` skips embeddings and git history."""
        if graph_only:
            return self._run(lambda: indexing.graph(self.workspace, progress))
        return self._run(lambda: indexing.everything(self.workspace, self.meaning, progress, None))

    def brief(self) -> str:
        """What would open a session now."""
        return self._run(lambda: brief(self.workspace, Delivery(self.workspace, "", Record(""))).text)

    def log(self, limit: int = 30, memory_id: str = "") -> builtins.list[Record]:
        """What was saved, delivered or withheld, and why; newest first."""
        ws = self.workspace
        return self._run(lambda: ws.activity.recent(limit, memory_id and store.remembered_id(ws, memory_id)))

    def broken_files(self) -> builtins.list[Broken]:
        """Memory files that cannot be read, as of the last operation."""
        return self._run(self.workspace.index.broken, thorough=False)

    def settings(self) -> settings.Settings:
        return settings.load(self.project.home, self.project.folder)

    def configure(self, name: str, value: str | None, *, everywhere: bool = False) -> None:
        """Change a setting for this project, or for all. None returns it to its default."""
        try:
            settings.change(self.project.home if everywhere else self.project.folder, name, value)
        except OSError as error:
            raise StorageError(error) from error

    def _embed_imported(self, progress: Progress | None) -> None:
        if vectors := self.meaning.vectors():
            vectors.fill(_EMBED_SECONDS_AFTER_IMPORT, indexing.step(progress, "Embedding memories"))

    def _with_paraphrases(
        self, saved: saving.Saved, vectors: "MemoryVectors", pending: "Future[Vectors]"
    ) -> saving.Saved:
        memory, meaning = saved.judged.memory, pending.result()
        known = {memory.id, *memory.replaces, *(other.id for other in (*saved.close, *saved.conflicting))}
        entries = self.workspace.index.entries(vectors.nearest(meaning, _MOST_CLOSE + 1))
        closeness = vectors.closeness(meaning, entries)
        similar = [
            entry.memory
            for entry in entries
            if entry.doc in closeness and closeness[entry.doc].best_part >= _CLOSE_COSINE
            if entry.memory.id not in known and not entry.memory.replaced_by
        ]
        return saved._replace(close=(*saved.close, *similar))


def _listed(items: Sequence[str]) -> builtins.list[str]:
    """A lone string is one item, not a sequence of letters."""
    return [items] if isinstance(items, str) else [*items]
