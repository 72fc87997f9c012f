"""Turning the references of changed files, and of the files that depend on them, into edges."""

import gc
import marshal
import sqlite3
import time
from array import array
from collections.abc import Iterator
from itertools import islice

from memoor.base.database import transaction
from memoor.graph import store, tables
from memoor.graph.chains import Chain
from memoor.graph.project import Project
from memoor.graph.resolver import Resolver, Value
from memoor.graph.tables import References

# A file, a source, a kind, a target and a line. Source 0 is the file; a negative target is a file's id.
_Edge = tuple[int, int, int, int, int]
# A file, its edges, the keys that they rest on, and the stamps of configuration files newly read.
_Linked = tuple[int, list[_Edge], bytes, dict[str, str]]
_Pending = list[tuple[int, str]]

_FILES_PER_COMMIT = 100
# Each worker reads again what all files share, so it needs many files to pay.
_FILES_PER_WORKER = 400
# Bounds a process's memory on a large checkout, at the price of working some answers out again.
_MAX_ANSWERS = 100_000


def link(db: sqlite3.Connection, root: str, deadline: float | None, *, in_workers: bool) -> bool:
    """Whether every file was linked in time.

    Edges are worked out without the write lock. If another process changes the index meanwhile,
    that batch is dropped and done again.
    """
    while store.has_unlinked(db):
        if deadline is not None and time.monotonic() >= deadline:
            return False
        generation = _unlink_dependents(db)
        pending = db.execute("SELECT id, path FROM unlinked JOIN files ON id = file ORDER BY path").fetchall()
        linked = _from_workers(db, root, pending) if in_workers else None
        # What workers leave undone is done here on the next round.
        in_workers = False
        linked = linked or _linked(db, root, pending, deadline)
        while batch := list(islice(linked, _FILES_PER_COMMIT)):
            with transaction(db):
                if store.mark(db, "generation") != generation:
                    break
                _save(db, batch)
    return True


def _unlink_dependents(db: sqlite3.Connection) -> int:
    """Returns the generation of the index for which `unlinked` is now complete."""
    while True:
        generation = store.mark(db, "generation")
        stale = {key for (key,) in db.execute("SELECT key FROM stale")}
        if not stale:
            return generation
        rows = db.execute("SELECT file, needs FROM links")
        dependents = [(file,) for file, needs in rows if not stale.isdisjoint(memoryview(needs).cast("I"))]
        with transaction(db):
            if store.mark(db, "generation") == generation:
                db.executemany("INSERT OR IGNORE INTO unlinked VALUES (?)", dependents)
                db.execute("DELETE FROM stale")
                return generation


def _from_workers(db: sqlite3.Connection, root: str, pending: _Pending) -> Iterator[_Linked] | None:
    database = db.execute("PRAGMA database_list").fetchone()[2]
    if not database or len(pending) < _FILES_PER_WORKER:
        return None
    from memoor.graph import workers

    count = workers.worth_starting(len(pending), _FILES_PER_WORKER)
    # Neighbours import the same things, so each worker takes runs of them.
    shares = [
        (database, root, [file for n, file in enumerate(pending) if n // _FILES_PER_COMMIT % count == index])
        for index in range(count)
    ]
    return workers.results(_link_share, shares) if shares else None


def _link_share(database: str, root: str, pending: _Pending) -> Iterator[_Linked]:
    return _linked(sqlite3.connect(database, isolation_level=None), root, pending, None)


def _linked(
    db: sqlite3.Connection, root: str, pending: _Pending, deadline: float | None
) -> Iterator[_Linked]:
    project = Project(db, root)
    resolver = Resolver(project)
    for file, path in pending:
        if deadline is not None and time.monotonic() >= deadline:
            return
        if project.size() > _MAX_ANSWERS:
            project = Project(db, root)
            resolver = Resolver(project)
            gc.collect()
        project.needs, project.stamps = set(), {}
        edges = sorted(_edges(db, project, resolver, file, path))
        yield file, edges, array("I", project.needed()).tobytes(), project.stamps


def _edges(db: sqlite3.Connection, project: Project, resolver: Resolver, file: int, path: str) -> set[_Edge]:
    row = db.execute("SELECT refs FROM facts WHERE file = ?", (file,)).fetchone()
    references: References = marshal.loads(row[0]) if row else {}
    edges = set()
    known: dict[Chain, Value | None] = {}
    for (kind, chain), places in references.items():
        if kind == tables.IMPORTS:
            files = resolver.imported_files(path, chain)
            targets = [-(project.file_id(other) or 0) for other in files if other != path]
        elif found := resolver.symbol(path, kind, chain, known):
            targets = [project.symbol_ids(found[1]).get(found[2], 0)]
        else:
            continue
        own = project.symbol_ids(path) if kind != tables.IMPORTS else {}
        for target in filter(None, targets):
            for name, line in places:
                source = own.get(name, 0)
                if source != target or kind == tables.CALLS:
                    edges.add((file, source, kind, target, line))
    return edges


def _save(db: sqlite3.Connection, batch: list[_Linked]) -> None:
    for file, edges, needs, stamps in batch:
        db.execute("DELETE FROM edges WHERE file = ?", (file,))
        db.execute("DELETE FROM unlinked WHERE file = ?", (file,))
        db.executemany("INSERT INTO edges VALUES (?, ?, ?, ?, ?)", edges)
        db.execute("INSERT OR REPLACE INTO links VALUES (?, ?)", (file, needs))
        db.executemany("INSERT OR IGNORE INTO consulted VALUES (?, ?)", stamps.items())
