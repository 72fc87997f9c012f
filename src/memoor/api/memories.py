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
from memoor.learn import proposals, upkeep
from memoor.learn.episodes import Episodes
from memoor.memory import checking, history, purging, restoring, revising, saving, store, transfer
from memoor.memory.activity import Record
from memoor.memory.fields import Reader
from memoor.memory.index import Broken
from memoor.memory.model import PAST_KINDS, Judged, Memory
from memoor.memory.verdicts import judge, judge_all
from memoor.memory.workspace import Workspace
from memoor.recall import search
from memoor.recall.meaning import Meaning
from memoor.recall.selection import Hit

if TYPE_CHECKING:
    from memoor.api.code import Code
    from memoor.api.past import Past
    from memoor.learn.passages.passage import Passage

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

    @cached_property
    def past(self) -> "Past":
        """Episodes, and learning from transcripts, commits, reviews, tests and deployments."""
        from memoor.api.past import Past

        return Past(self.workspace, self.meaning)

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
        forbid: Sequence[str] = (),
        forbid_command: Sequence[str] = (),
        origin: str = "user",
    ) -> saving.Saved:
        """Save a memory, anchored `on` files, folders, globs or `path::Symbol` targets.

        A memory that `replaces` others takes over their kind, scope, anchors and cues unless given its own.
        """
        given = {"text": text, "kind": kind, "scope": scope, "cues": cues or None, "tags": tags or None}
        given |= {"replaces": _listed(replaces), "pinned": pin or None, "origin": origin}  # type: ignore[dict-item]
        given |= {"forbid": forbid or None, "forbid_command": forbid_command or None}

        def save() -> saving.Saved:
            saved = proposals.remember(self.workspace, given, _listed(on), self._start)
            # Loading the model would take longer than the save, so it helps only where it is loaded already.
            if vectors := self.meaning.vectors() if self.meaning.name else None:
                return search.with_paraphrases(self.workspace, vectors, saved)
            return saved

        return self._run(save)

    def recall(
        self,
        query: str,
        limit: int = 8,
        *,
        kind: str | None = None,
        scope: str | None = None,
        tag: str | None = None,
    ) -> "builtins.list[Hit | Passage]":
        """What is related to `query`, best first, each with `text`, `kind`, `score` and `why`.

        A `Hit` is a memory. A `Passage` quotes a past conversation (kind `episode`) or a `commit`.
        """
        ws, is_past = self.workspace, kind in PAST_KINDS

        def find() -> "builtins.list[Hit | Passage]":
            hits = search.recall(
                ws,
                self.meaning.for_query(),
                query,
                limit,
                kind=None if is_past else kind,
                scope=scope,
                tag=tag,
            )
            if scope or tag or (kind and not is_past) or not ws.resource(Episodes).has_past():
                return [] if is_past else [*hits]
            from memoor.learn.recalling import with_past

            return with_past(ws, self.meaning.model(), query, [] if is_past else hits, limit, kind)

        self.meaning.expect(query)
        return self._run(find)

    def list(
        self,
        *,
        kind: str | None = None,
        scope: str | None = None,
        tag: str | None = None,
        proposals: bool = False,
    ) -> builtins.list[Judged]:
        """The current memories of every scope, newest first; or the `proposals` that wait for `confirm`."""
        wanted = Reader().fields({"kind": kind, "scope": scope}).items()

        def is_listed(memory: Memory) -> bool:
            matches = all(getattr(memory, key) == value for key, value in wanted)
            return (
                matches
                and memory.is_proposal == proposals
                and not memory.replaced_by
                and tag in (None, *memory.tags)
            )

        def current() -> builtins.list[Judged]:
            entries = sorted(
                self.workspace.index.all(), key=lambda e: (e.memory.created, e.doc), reverse=True
            )
            return judge_all(self.workspace, [entry.memory for entry in entries if is_listed(entry.memory)])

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
        forbid: Sequence[str] | None = None,
        forbid_command: Sequence[str] | None = None,
        by: str = "user",
    ) -> saving.Saved:
        """Change what is given; lists replace the old ones. A muted memory is never delivered unasked."""
        given = {"text": text, "kind": kind, "cues": cues, "tags": tags, "pinned": pin, "muted": mute}
        given |= {"forbid": forbid, "forbid_command": forbid_command}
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
        return self._run(lambda: purging.purge(self.workspace, memory_id, upkeep.erase_quotes))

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


def _listed(items: Sequence[str]) -> builtins.list[str]:
    """A lone string is one item, not a sequence of letters."""
    return [items] if isinstance(items, str) else [*items]
