"""Questions about how symbols and files relate: calls, inheritance, types, imports, tests and entry points.

Answers are as of the index's last `refresh` or `update`, except that the file asked about is checked first.
Every edge is proved by the code. A call that cannot be resolved is left out.
"""

import re
import sqlite3
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from memoor.graph import manifests, sources, store, tables
from memoor.graph.analysis import as_parsed, parse
from memoor.graph.conventions import is_test_file
from memoor.graph.index import CodeIndex
from memoor.graph.refresh import Refresh
from memoor.graph.symbols import Symbol, is_source

# Calling a class calls these.
_CONSTRUCTORS = ("__init__", "__new__", "constructor", "initialize", "__construct")
# A walk through callers stops widening after this many symbols.
MAX_REACHED = 5_000

_INCOMING = """
SELECT path, coalesce(name, ''), edges.line, edges.file, source FROM edges
JOIN files ON files.id = edges.file LEFT JOIN symbols ON symbols.id = source
WHERE target = ? AND edges.kind IN ({kinds})
"""
_OUTGOING = """
SELECT path, name, edges.line FROM edges
JOIN symbols ON symbols.id = target JOIN files ON files.id = symbols.file
WHERE edges.file = ? AND source = ? AND edges.kind = ?
"""


class Link(NamedTuple):
    """The other end of an edge. `name` is "" for a file, or for code outside any symbol.

    `line` is where the reference is written: in `path` for an incoming edge, and in the file
    that was asked about for an outgoing one.
    """

    path: str
    name: str
    line: int

    @property
    def target(self) -> str:
        return f"{self.path}::{self.name}" if self.name else self.path


class Reach(NamedTuple):
    """Code that reaches a symbol in `hops` calls. The link's line is that of the first of them."""

    link: Link
    hops: int


class Edge(NamedTuple):
    """`kind` is calls, inherits, uses, imports or decorated_by. A name is "" for a file."""

    path: str
    name: str
    kind: str
    line: int
    to_path: str
    to_name: str


class Labelled(NamedTuple):
    """A symbol or file with the name of its decorator or base as written, or why it is an entry point."""

    link: Link
    label: str


class Relations:
    """Keeps no state, so make one whenever it is needed."""

    def __init__(self, index: CodeIndex) -> None:
        self._index = index
        self._db = index.db

    def signature(self, path: str, name: str) -> str | None:
        """The definition up to its body, on one line. A constant's value is left out."""
        content = sources.read(self._index.root, path) if is_source(path) else None
        if content is None:
            return None
        start, end = self._db.execute(
            "SELECT header_start, header_end FROM files JOIN symbols ON files.id = file"
            " WHERE path = ? AND digest = ? AND name = ? AND nth = 0",
            (path, sources.digest(content), name),
        ).fetchone() or (None, None)
        header = parse(path, content)[1].header(name) if start is None else as_parsed(content)[start:end]
        if header is None:
            return None
        line = re.sub(r"(?<=[(\[]) |,? (?=[)\]])", "", " ".join(header.decode("utf-8", "replace").split()))
        return line.removesuffix("=>").rstrip(" :=;")

    def callers(self, path: str, name: str) -> list[Link]:
        """One link for each call.

        A decorator is called by what it decorates, and a constructor by the callers of its class.
        """
        names = [name, *_constructed(name)]
        return sorted(
            link for each in names for link in self._incoming(path, each, tables.CALLS, tables.DECORATED_BY)
        )

    def callees(self, path: str, name: str) -> list[Link]:
        return self._outgoing(path, name, tables.CALLS)

    def bases(self, path: str, name: str) -> list[Link]:
        return self._outgoing(path, name, tables.INHERITS)

    def subclasses(self, path: str, name: str) -> list[Link]:
        return self._incoming(path, name, tables.INHERITS)

    def types_used(self, path: str, name: str) -> list[Link]:
        return self._outgoing(path, name, tables.USES)

    def users(self, path: str, name: str) -> list[Link]:
        """Where a type is named in an annotation or a like place. Calls and subclasses are apart."""
        return self._incoming(path, name, tables.USES)

    def imports(self, path: str) -> list[Link]:
        file, _ = self._ids(path, "")
        query = (
            "SELECT path, '', min(line) FROM edges JOIN files ON id = -target WHERE file = ? AND source = 0"
        )
        return sorted(map(Link._make, self._db.execute(f"{query} AND target < 0 GROUP BY path", (file,))))

    def importers(self, path: str) -> list[Link]:
        file, _ = self._ids(path, "")
        query = (
            "SELECT path, '', min(line) FROM edges JOIN files ON id = file WHERE target = -? GROUP BY path"
        )
        return sorted(map(Link._make, self._db.execute(query, (file,))))

    def decorators(self, path: str, name: str) -> list[str]:
        """Their names as written, those from outside the checkout too."""
        query = "SELECT label FROM labels WHERE file = ? AND symbol = ? AND kind = 'decorator'"
        return list(dict.fromkeys(label for (label,) in self._db.execute(query, self._ids(path, name))))

    def impact(self, path: str, name: str, hops: int = 3) -> Iterator[Reach]:
        """What calls, extends or uses a symbol or its members, then what reaches those, nearest first."""
        for reach, _, _ in self._walk(
            path, name, hops, (tables.CALLS, tables.DECORATED_BY, tables.INHERITS, tables.USES)
        ):
            yield reach

    def tests(
        self, path: str, name: str, hops: int = 3, limit: int = 50, most: int = MAX_REACHED
    ) -> list[Reach]:
        """The tests that call a symbol or its members, directly or through other code, nearest first.

        A test without a name, such as `it("adds", ...)`, is given as its file. It looks at `most` callers.
        """
        found = []
        query = "SELECT 1 FROM labels WHERE file = ? AND symbol = ? AND kind = 'test'"
        for reach, file, symbol in islice(
            self._walk(path, name, hops, (tables.CALLS, tables.DECORATED_BY)), most
        ):
            if (
                self._db.execute(query, (file, symbol)).fetchone()
                if symbol
                else is_test_file(reach.link.path)
            ):
                found.append(reach)
                if len(found) >= limit:
                    break
        return found

    def entry_points(self) -> list[Labelled]:
        """Where the program is entered, labelled script, main, route, command or task."""
        declared = [Labelled(Link(*place), "script") for place in manifests.scripts(self._index)]
        return sorted({entry.link.target: entry for entry in [*self.labelled("entry"), *declared]}.values())

    def labelled(self, kind: str) -> Iterator[Labelled]:
        """Every use of a `decorator` or a `base`, resolved or not, or every `test` or `entry`."""
        rows = self._db.execute(
            "SELECT path, coalesce(name, ''), labels.line, label FROM labels"
            " JOIN files ON files.id = labels.file LEFT JOIN symbols ON symbols.id = symbol"
            " WHERE labels.kind = ?",
            (kind,),
        )
        return (Labelled(Link(*row[:3]), row[3]) for row in rows.fetchall())

    def symbols(self) -> Iterator[Symbol]:
        """Every target, file by file. Finish iterating before using the index in another way."""
        query = f"SELECT {store.SYMBOL_COLUMNS} FROM files JOIN symbols ON files.id = file"
        return map(Symbol._make, self._db.execute(f"{query} WHERE listed AND nth = 0 ORDER BY path, place"))

    def edges(self, *kinds: str) -> Iterator[Edge]:
        """Every edge of these kinds, or of all. Finish iterating before using the index in another way."""
        self._link()
        wanted = ", ".join(str(tables.EDGE_KINDS.index(kind)) for kind in kinds or tables.EDGE_KINDS)
        rows = self._db.execute(
            "SELECT here.path, coalesce(source.name, ''), edges.kind, edges.line,"
            " there.path, coalesce(target.name, '') FROM edges JOIN files AS here ON here.id = edges.file"
            " LEFT JOIN symbols AS source ON source.id = edges.source"
            " LEFT JOIN symbols AS target ON target.id = edges.target"
            " JOIN files AS there ON there.id = coalesce(target.file, -edges.target)"
            f" WHERE edges.kind IN ({wanted})"
        )
        return (Edge(path, name, tables.EDGE_KINDS[kind], *rest) for path, name, kind, *rest in rows)

    def _link(self) -> None:
        # With the database locked, the stored edges are the best answer there is.
        with suppress(sqlite3.OperationalError):
            if store.has_unlinked(self._db):
                Refresh(self._db, self._index.root, None, None).link(in_workers=False)

    def _ids(self, path: str, name: str) -> tuple[int | None, int | None]:
        """Of a file and a symbol in it, once both are current. The name "" stands for the file's own code."""
        self._index.is_broken(path)
        self._link()
        row = self._db.execute(
            "SELECT id, (SELECT id FROM symbols WHERE file = files.id AND name = ? AND nth = 0)"
            " FROM files WHERE path = ?",
            (name, path),
        ).fetchone()
        return (row[0], row[1] if name else 0) if row else (None, None)

    def _rows(self, symbol: int | None, kinds: tuple[int, ...]) -> list[tuple[str, str, int, int, int]]:
        return self._db.execute(_INCOMING.format(kinds=", ".join(map(str, kinds))), (symbol,)).fetchall()

    def _incoming(self, path: str, name: str, *kinds: int) -> list[Link]:
        return sorted(Link._make(row[:3]) for row in self._rows(self._ids(path, name)[1], kinds))

    def _outgoing(self, path: str, name: str, kind: int) -> list[Link]:
        rows = self._db.execute(_OUTGOING, (*self._ids(path, name), kind))
        return sorted(map(Link._make, rows), key=lambda link: (link.line, link))

    def _with_members(self, file: int | None, name: str) -> list[tuple[int, str, int]]:
        query = "SELECT file, name, id FROM symbols WHERE file = ? AND nth = 0 AND instr(name || '.', ?) = 1"
        return self._db.execute(query, (file, f"{name}.")).fetchall()

    def _walk(
        self, path: str, name: str, hops: int, kinds: tuple[int, ...]
    ) -> Iterator[tuple[Reach, int, int]]:
        """Each symbol or file that reaches the start, once, with the ids of its file and itself."""
        file, _ = self._ids(path, name)
        frontier = self._with_members(file, name)
        seen = {(file, symbol) for _, _, symbol in frontier}
        for hop in range(1, hops + 1):
            reached, frontier = frontier, []
            for own_file, own_name, symbol in reached:
                rows = self._rows(symbol, kinds)
                for owner in _constructed(own_name):
                    rows += self._rows(store.symbol_ids(self._db, own_file).get(owner), kinds)
                for caller_path, caller, line, caller_file, source in sorted(rows):
                    if (caller_file, source) not in seen:
                        seen.add((caller_file, source))
                        yield Reach(Link(caller_path, caller, line), hop), caller_file, source
                        if source and len(seen) < MAX_REACHED:
                            frontier.append((caller_file, caller, source))


def _constructed(name: str) -> list[str]:
    """The class of which `name` is the constructor, if it is one."""
    owner, _, leaf = name.rpartition(".")
    return [owner] if owner and leaf in (*_CONSTRUCTORS, owner.rpartition(".")[2]) else []
