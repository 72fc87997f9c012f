"""The indexed checkout as resolving sees it.

Every look is noted, so that a change redoes only what it affects.
"""

import marshal
import sqlite3
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

from memoor.graph import sources, store, tables
from memoor.graph.tables import Entry, Table, key

T = TypeVar("T")

# How many lookups may rest on one another: imports, aliases, bases and results together.
MAX_DEPTH = 64


class UnresolvableError(Exception):
    """A lookup leads back to itself, or deeper than `MAX_DEPTH`."""


class Project:
    """Caches all that it reads, so it serves only while the index does not change."""

    def __init__(self, db: sqlite3.Connection, root: str) -> None:
        self._db = db
        self._root = root
        self._files: dict[str, int | None] = {}
        self._tables: dict[str, tuple[str, Table]] = {}
        self._spaces: dict[str, dict[str, list[str]]] = {}
        self._symbol_ids: dict[str, dict[str, int]] = {}
        self._known: dict[Hashable, tuple[Any, tuple[int, ...], int]] = {}
        self._active: set[Hashable] = set()
        self._height = 0
        self._bundles: dict[Hashable, tuple[Any, int]] = {}
        self._bundled: list[set[int]] = []
        self.needs: set[int] = set()  # the keys of what has been looked at
        self.stamps: dict[str, str] = {}  # of the files that `read` has opened

    def size(self) -> int:
        return len(self._known)

    def remember(self, compute: Callable[..., T], *arguments: Hashable) -> T:
        """`compute(*arguments)`, worked out once. Whoever asks depends on all that it looked at.

        Whether it raises `UnresolvableError` never depends on what was asked before.
        """
        question = (compute, arguments)
        known = self._known.get(question)
        if known is None:
            if question in self._active or len(self._active) >= MAX_DEPTH:
                raise UnresolvableError
            outer_needs, outer_height = self.needs, self._height
            self.needs, self._height = set(), 0
            self._active.add(question)
            try:
                known = self._known[question] = (compute(*arguments), tuple(self.needs), self._height + 1)
            finally:
                self._active.remove(question)
                outer_needs |= self.needs
                self.needs, self._height = outer_needs, outer_height
        else:
            self.needs.update(known[1])
        if known[2] > self._height:
            self._height = known[2]
        if known[2] + len(self._active) > MAX_DEPTH:
            raise UnresolvableError
        answer: T = known[0]
        return answer

    def bundle(self, compute: Callable[..., T], *arguments: Hashable) -> T:
        """Like `remember`, for an answer that rests on hundreds of keys: one negative key stands for them."""
        question = (compute, arguments)
        if question not in self._bundles:
            outer_needs, self.needs = self.needs, set()
            try:
                self._bundles[question] = (compute(*arguments), ~len(self._bundled))
                self._bundled.append(self.needs)
            finally:
                self.needs = outer_needs
        answer: T = self._bundles[question][0]
        self.needs.add(self._bundles[question][1])
        return answer

    def needed(self) -> set[int]:
        """`needs`, with each bundle's keys in its place."""
        bundles = {need for need in self.needs if need < 0} if self._bundled else set()
        return (self.needs - bundles).union(*(self._bundled[~need] for need in bundles))

    def anywhere(self, name: str) -> list[str]:
        """The files that define a symbol of this qualified name."""
        self.needs.add(key("/anywhere", name))
        query = (
            "SELECT path FROM symbols JOIN files ON files.id = file WHERE leaf = ? AND name = ? AND listed"
        )
        return sorted({path for (path,) in self._db.execute(query, (name.rpartition(".")[2], name))})

    def has_file(self, path: str) -> bool:
        self.needs.add(tables.file_key(path))
        return self.file_id(path) is not None

    def has_folder(self, folder: str) -> bool:
        self.needs.add(key("/folder", folder))
        query = "SELECT 1 FROM files WHERE path > ? AND path < ? AND listed"
        return self._db.execute(query, (f"{folder}/", f"{folder}0")).fetchone() is not None

    def files_named(self, basename: str) -> list[str]:
        self.needs.add(key("/named", basename))
        rows = self._db.execute("SELECT path FROM files WHERE basename = ? AND listed", (basename,))
        return sorted(path for (path,) in rows)

    def read(self, path: str) -> str:
        """The text of a listed file such as `tsconfig.json`; "" if there is none."""
        if not self.has_file(path):
            return ""
        self.stamps.setdefault(path, sources.current_stamp(self._root, path))
        return (sources.read(self._root, path) or b"").decode("utf-8", "replace")

    def files_in(self, space: str) -> list[str]:
        """The source files that make up a space."""
        self.needs.add(key("/space", space))
        query = "SELECT path FROM facts JOIN files ON files.id = file WHERE space = ? AND listed"
        return sorted(path for (path,) in self._db.execute(query, (space,)))

    def space_of(self, path: str) -> str:
        return self._table(path)[0]

    def entry(self, path: str, name: str, *, note: bool = True) -> Entry | None:
        space, table = self._tables.get(path) or self._table(path)
        if note:
            self.needs.add(key(space, name))
        return table.get(name)

    def definers(self, space: str, name: str, *, note: bool = True) -> list[str]:
        """The files of a space whose tables hold `name`."""
        if note:
            self.needs.add(key(space, name))
        if self.file_id(space) is not None and self.space_of(space) == space:
            return [space] if name in self._table(space)[1] else []
        if space not in self._spaces:
            names = self._spaces[space] = {}
            outer_needs, self.needs = self.needs, set()
            for path in self.files_in(space):
                for defined, entry in self._table(path)[1].items():
                    # A file's imports are its own, not its package's.
                    if entry[0] != tables.ALIAS or defined.startswith(tables.EXPORTED):
                        names.setdefault(defined, []).append(path)
            self.needs = outer_needs
        return self._spaces[space].get(name, [])

    def file_id(self, path: str) -> int | None:
        if path not in self._files:
            row = self._db.execute("SELECT id FROM files WHERE path = ? AND listed", (path,)).fetchone()
            self._files[path] = row[0] if row else None
        return self._files[path]

    def symbol_ids(self, path: str) -> dict[str, int]:
        if path not in self._symbol_ids:
            self._symbol_ids[path] = store.symbol_ids(self._db, self.file_id(path))
        return self._symbol_ids[path]

    def _table(self, path: str) -> tuple[str, Table]:
        if path not in self._tables:
            row = self._db.execute(
                "SELECT space, names FROM facts WHERE file = ?", (self.file_id(path),)
            ).fetchone()
            self._tables[path] = (row[0], marshal.loads(row[1])) if row else (path, {})
        return self._tables[path]
