"""The code index's tables, and writing to them. They hold names, numbers and hashes, never source text."""

import os
import sqlite3
import sys
import zlib
from collections.abc import Iterable
from contextlib import suppress

from memoor import __version__
from memoor.graph.analysis import Analysis, Definition

# Raise this with any change to the tables, a query file or the way that names resolve.
_FORMAT = 1

SCHEMA = """
CREATE TABLE IF NOT EXISTS marks (name TEXT PRIMARY KEY, value INTEGER NOT NULL) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS files (
    id INTEGER PRIMARY KEY,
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
    id INTEGER PRIMARY KEY,
    file INTEGER NOT NULL,
    name TEXT NOT NULL,
    nth INTEGER NOT NULL,
    place INTEGER NOT NULL,
    leaf TEXT NOT NULL,
    kind TEXT NOT NULL,
    line INTEGER NOT NULL,
    end_line INTEGER NOT NULL,
    sketch TEXT NOT NULL,
    fingerprint TEXT,
    trivial INTEGER
);
CREATE INDEX IF NOT EXISTS symbols_by_file ON symbols (file);
CREATE INDEX IF NOT EXISTS symbols_by_leaf ON symbols (leaf);
CREATE INDEX IF NOT EXISTS symbols_by_sketch ON symbols (sketch)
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


def mark(db: sqlite3.Connection, name: str) -> int:
    row = db.execute("SELECT value FROM marks WHERE name = ?", (name,)).fetchone()
    return int(row[0]) if row else 0


def set_mark(db: sqlite3.Connection, name: str, value: int) -> None:
    db.execute("INSERT OR REPLACE INTO marks VALUES (?, ?)", (name, value))


def add_listed(db: sqlite3.Connection, paths: Iterable[str]) -> None:
    db.executemany(
        "INSERT INTO files (path, basename, listed) VALUES (?, ?, 1) ON CONFLICT DO UPDATE SET listed = 1",
        ((path, path.rpartition("/")[2]) for path in paths),
    )


def remove(db: sqlite3.Connection, paths: Iterable[str]) -> None:
    for path in paths:
        db.execute("DELETE FROM symbols WHERE file = (SELECT id FROM files WHERE path = ?)", (path,))
        db.execute("DELETE FROM files WHERE path = ?", (path,))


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


def _save_symbols(db: sqlite3.Connection, file: int, definitions: list[Definition]) -> None:
    """A target that is still there keeps its id."""
    ids = dict(db.execute("SELECT name, id FROM symbols WHERE file = ? AND nth = 0", (file,)))
    db.execute("DELETE FROM symbols WHERE file = ?", (file,))
    seen: dict[str, int] = {}
    rows = []
    for place, (name, *rest) in enumerate(definitions):
        nth = seen[name] = seen.get(name, -1) + 1
        rows.append((ids.pop(name, None), file, name, nth, place, name.rpartition(".")[2], *rest))
    # Rows that keep their id go first, or a new row could take it.
    rows.sort(key=lambda row: row[0] is None)
    db.executemany("INSERT INTO symbols VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, NULL, NULL)", rows)
