"""The code index's tables, and writing to them. They hold names, numbers and hashes, never source text."""

import marshal
import os
import sqlite3
import sys
import time
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from memoor import __version__
from memoor.base import database
from memoor.graph import tables
from memoor.graph.analysis import Analysis, Definition

# Raise this with any change to the tables, a query file or the way that names resolve.
_FORMAT = 6
_ABANDONED_SECONDS = 7 * 24 * 3600

SCHEMA = """
CREATE TABLE IF NOT EXISTS marks (name TEXT PRIMARY KEY, value INTEGER NOT NULL) WITHOUT ROWID;
-- Ids are never used again, so an edge that is out of date cannot lead to another file or symbol.
CREATE TABLE IF NOT EXISTS files (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    path TEXT NOT NULL UNIQUE,
    basename TEXT NOT NULL,
    listed INTEGER NOT NULL DEFAULT 0,
    stamp TEXT,
    digest TEXT,
    state INTEGER
);
CREATE INDEX IF NOT EXISTS files_by_basename ON files (basename);
-- One row for each definition. The first of a name (nth = 0) stands for the target.
CREATE TABLE IF NOT EXISTS symbols (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    file INTEGER NOT NULL,
    name TEXT NOT NULL,
    nth INTEGER NOT NULL,
    place INTEGER NOT NULL,
    leaf TEXT NOT NULL,
    kind TEXT NOT NULL,
    line INTEGER NOT NULL,
    end_line INTEGER NOT NULL,
    sketch TEXT NOT NULL,
    header_start INTEGER,
    header_end INTEGER,
    fingerprint TEXT,
    trivial INTEGER
);
CREATE INDEX IF NOT EXISTS symbols_by_file ON symbols (file);
CREATE INDEX IF NOT EXISTS symbols_by_leaf ON symbols (leaf);
CREATE INDEX IF NOT EXISTS symbols_by_sketch ON symbols (sketch);
-- Symbol 0, here and as an edge's source, is the file itself.
CREATE TABLE IF NOT EXISTS labels (
    file INTEGER, symbol INTEGER, kind TEXT, line INTEGER, label TEXT,
    PRIMARY KEY (file, symbol, kind, line, label)
) WITHOUT ROWID;
-- A file's table and references, marshalled, from which its edges can be made again without parsing.
CREATE TABLE IF NOT EXISTS facts (file INTEGER PRIMARY KEY, space TEXT NOT NULL, names BLOB, refs BLOB);
CREATE INDEX IF NOT EXISTS facts_by_space ON facts (space);
-- A negative target is a file's id.
CREATE TABLE IF NOT EXISTS edges (
    file INTEGER, source INTEGER, kind INTEGER, target INTEGER, line INTEGER,
    PRIMARY KEY (file, source, kind, target, line)
) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS edges_by_target ON edges (target, kind);
-- The keys of all that a file's edges rest on, the keys that have changed since, and the files to link again.
CREATE TABLE IF NOT EXISTS links (file INTEGER PRIMARY KEY, needs BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS stale (key INTEGER PRIMARY KEY);
CREATE TABLE IF NOT EXISTS unlinked (file INTEGER PRIMARY KEY);
-- Configuration files that linking has read.
CREATE TABLE IF NOT EXISTS consulted (path TEXT PRIMARY KEY, stamp TEXT NOT NULL) WITHOUT ROWID
"""

SYMBOL_COLUMNS = "files.path, symbols.name, symbols.kind, symbols.line, symbols.end_line, symbols.sketch"


def file_name() -> str:
    """Differs between formats and between grammar versions, read from folder names to spare the imports."""
    installed = {__version__}
    for folder in sys.path:
        with suppress(OSError):
            names = os.listdir(folder)
            installed.update(name for name in names if name.startswith("tree_sitter") and "-" in name)
    return f"code-{_FORMAT}-{zlib.crc32(os.fsencode(' '.join(sorted(installed)))):08x}.db"


def delete_abandoned(folder: Path) -> None:
    """Indexes of other formats and those built on them, once no older memoor has written to them for a while."""
    for path in folder.glob("*code-[0-9]*.db"):
        with suppress(OSError):
            if (
                not path.name.endswith(file_name())
                and time.time() - path.stat().st_mtime > _ABANDONED_SECONDS
            ):
                database.delete(path)


def mark(db: sqlite3.Connection, name: str) -> int:
    row = db.execute("SELECT value FROM marks WHERE name = ?", (name,)).fetchone()
    return int(row[0]) if row else 0


def set_mark(db: sqlite3.Connection, name: str, value: int) -> None:
    db.execute("INSERT OR REPLACE INTO marks VALUES (?, ?)", (name, value))


def has_unlinked(db: sqlite3.Connection) -> bool:
    return bool(
        db.execute("SELECT EXISTS (SELECT 1 FROM unlinked) OR EXISTS (SELECT 1 FROM stale)").fetchone()[0]
    )


def invalidate(db: sqlite3.Connection, keys: Iterable[int]) -> None:
    """Note a change. `keys` is not read while no file has been linked."""
    set_mark(db, "generation", mark(db, "generation") + 1)
    if db.execute("SELECT 1 FROM links").fetchone():
        db.executemany("INSERT OR IGNORE INTO stale VALUES (?)", [(key,) for key in keys])


def add_listed(db: sqlite3.Connection, paths: list[str]) -> None:
    # A file that was parsed before it was listed is parsed again, so that its names count as new.
    parsed = {path for (path,) in db.execute("SELECT path FROM files WHERE NOT listed")}
    remove(db, parsed.intersection(paths))
    db.executemany(
        "INSERT OR IGNORE INTO files (path, basename, listed) VALUES (?, ?, 1)",
        ((path, path.rpartition("/")[2]) for path in paths),
    )
    invalidate(db, (key for path in paths for key in tables.listing_keys(path)))


def remove(db: sqlite3.Connection, paths: Iterable[str]) -> None:
    for path in paths:
        for file, listed in db.execute("SELECT id, listed FROM files WHERE path = ?", (path,)).fetchall():
            if listed:
                invalidate(db, [*tables.listing_keys(path), *_changed_keys(db, file, None)])
            for table in ("symbols", "labels", "facts", "edges", "links", "unlinked"):
                db.execute(f"DELETE FROM {table} WHERE file = ?", (file,))
            db.execute("DELETE FROM files WHERE id = ?", (file,))


def _changed_keys(db: sqlite3.Connection, file: int, new: Analysis | None) -> Iterator[int]:
    old = db.execute("SELECT space, names FROM facts WHERE file = ?", (file,)).fetchone()
    if old and new and old[0] == new.space:
        yield from tables.changed_keys(new.space, marshal.loads(old[1]), marshal.loads(new.table))
        return
    for space, table in filter(None, [old, new and (new.space, new.table)]):
        yield tables.key("/space", space)
        yield from tables.changed_keys(space, {}, marshal.loads(table))


def save(db: sqlite3.Connection, analysis: Analysis) -> None:
    path, stamp, digest = analysis[:3]
    if analysis.definitions is None:
        db.execute("UPDATE files SET stamp = ? WHERE path = ? AND digest = ?", (stamp, path, digest))
        return
    db.execute("INSERT OR IGNORE INTO files (path, basename) VALUES (?, ?)", (path, path.rpartition("/")[2]))
    (file,) = db.execute("SELECT id FROM files WHERE path = ?", (path,)).fetchone()
    db.execute(
        "UPDATE files SET stamp = ?, digest = ?, state = ? WHERE id = ?",
        (stamp, digest, analysis.state, file),
    )
    _save_symbols(db, file, analysis.definitions)
    _save_facts(db, file, analysis)


def _save_symbols(db: sqlite3.Connection, file: int, definitions: list[Definition]) -> None:
    """A target that is still there keeps its id."""
    ids = symbol_ids(db, file)
    db.execute("DELETE FROM symbols WHERE file = ?", (file,))
    seen: dict[str, int] = {}
    rows = []
    for place, (name, *rest) in enumerate(definitions):
        nth = seen[name] = seen.get(name, -1) + 1
        rows.append((ids.pop(name, None), file, name, nth, place, name.rpartition(".")[2], *rest))
    db.executemany("INSERT INTO symbols VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, NULL, NULL)", rows)


def _save_facts(db: sqlite3.Connection, file: int, analysis: Analysis) -> None:
    if db.execute("SELECT listed FROM files WHERE id = ?", (file,)).fetchone()[0]:
        invalidate(db, _changed_keys(db, file, analysis))
        db.execute("INSERT OR IGNORE INTO unlinked VALUES (?)", (file,))
        facts = (file, analysis.space, analysis.table, analysis.references)
        db.execute("INSERT OR REPLACE INTO facts VALUES (?, ?, ?, ?)", facts)
        ids = symbol_ids(db, file) if analysis.labels else {}
        db.execute("DELETE FROM labels WHERE file = ?", (file,))
        rows = [(file, ids.get(name, 0), *rest) for name, *rest in analysis.labels]
        db.executemany("INSERT OR IGNORE INTO labels VALUES (?, ?, ?, ?, ?)", rows)


def symbol_ids(db: sqlite3.Connection, file: int | None) -> dict[str, int]:
    return dict(db.execute("SELECT name, id FROM symbols WHERE file = ? AND nth = 0", (file,)))
