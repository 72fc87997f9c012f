"""Turning the references of changed files, and of the files that depend on them, into edges."""

import marshal
import sqlite3
from array import array
from collections.abc import Callable

from memoor.base.database import transaction
from memoor.graph import store, tables
from memoor.graph.project import Project
from memoor.graph.resolver import Resolver
from memoor.graph.tables import References

# A file, a source, a kind, a target and a line. Source 0 is the file; a negative target is a file's id.
_Edge = tuple[int, int, int, int, int]

_FILES_PER_COMMIT = 100
# Bounds memory on a large checkout, at the price of working some answers out again.
_MAX_ANSWERS = 300_000


def link(db: sqlite3.Connection, root: str, is_late: Callable[[], bool]) -> bool:
    """Whether every file was linked in time.

    Edges are worked out without the write lock. If another process changes the index meanwhile,
    that batch is dropped and done again.
    """
    while store.has_unlinked(db):
        if is_late():
            return False
        generation = _unlink_dependents(db)
        project = Project(db, root)
        resolver = Resolver(project)
        pending = db.execute("SELECT id, path FROM unlinked JOIN files ON id = file ORDER BY path").fetchall()
        while pending and project.size() < _MAX_ANSWERS and not is_late():
            edges: list[_Edge] = []
            needs: dict[int, bytes] = {}
            while pending and len(needs) < _FILES_PER_COMMIT and not is_late():
                file, path = pending.pop()
                project.needs = set()
                edges += _edges(db, project, resolver, file, path)
                needs[file] = array("I", project.needs).tobytes()
            with transaction(db):
                if store.mark(db, "generation") != generation:
                    break
                _save(db, needs, edges, project.stamps)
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


def _edges(db: sqlite3.Connection, project: Project, resolver: Resolver, file: int, path: str) -> set[_Edge]:
    row = db.execute("SELECT refs FROM facts WHERE file = ?", (file,)).fetchone()
    references: References = marshal.loads(row[0]) if row and project.file_id(path) else {}
    own = project.symbol_ids(path)
    edges = set()
    for (kind, chain), places in references.items():
        if kind == tables.IMPORTS:
            files = resolver.imported_files(path, chain)
            targets = [-(project.file_id(other) or 0) for other in files if other != path]
        elif found := resolver.symbol(path, kind, chain):
            targets = [project.symbol_ids(found[1]).get(found[2], 0)]
        else:
            continue
        for target in filter(None, targets):
            for name, line in places:
                source = own.get(name, 0)
                if source != target or kind == tables.CALLS:
                    edges.add((file, source, kind, target, line))
    return edges


def _save(
    db: sqlite3.Connection, needs: dict[int, bytes], edges: list[_Edge], stamps: dict[str, str]
) -> None:
    files = [(file,) for file in needs]
    db.executemany("DELETE FROM edges WHERE file = ?", files)
    db.executemany("DELETE FROM unlinked WHERE file = ?", files)
    db.executemany("INSERT INTO edges VALUES (?, ?, ?, ?, ?)", edges)
    db.executemany("INSERT OR REPLACE INTO links VALUES (?, ?)", needs.items())
    db.executemany("INSERT OR IGNORE INTO consulted VALUES (?, ?)", stamps.items())
