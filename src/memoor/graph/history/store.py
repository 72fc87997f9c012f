"""The history's tables, and writing to them.

What a commit holds never changes, so it is read from git once. Which commits count, and what their files
are called today, depends on HEAD: that is the view, which is made anew whenever HEAD has moved.
"""

import sqlite3
import time
import zlib
from collections import defaultdict
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, NamedTuple

from memoor.base import clock
from memoor.graph.history.records import Commit

if TYPE_CHECKING:
    from memoor.graph.history.reading import RawCommit

# Raise this with any change to the tables or to how messages and symbols are judged.
FILE_NAME = "history-1.db"
MAX_COMMITS = 5_000
# A commit of more files than this is an import, a reformatting or the like, and says little about any one.
BULK_FILES = 30
HALF_LIFE_DAYS = 365

SCHEMA = """
CREATE TABLE IF NOT EXISTS marks (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS commits (
    id INTEGER PRIMARY KEY, hash TEXT NOT NULL UNIQUE, seconds INTEGER NOT NULL, size INTEGER NOT NULL,
    is_fix INTEGER NOT NULL, is_revert INTEGER NOT NULL, reverts TEXT NOT NULL,
    subject TEXT NOT NULL, body TEXT NOT NULL
);
CREATE TABLE IF NOT EXISTS changes (
    id INTEGER, path TEXT, old_path TEXT NOT NULL, blob TEXT NOT NULL, old_blob TEXT NOT NULL,
    PRIMARY KEY (id, path)
) WITHOUT ROWID;
CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5 (subject, body);
-- The view. Place 0 is the newest commit. A weight falls with age, and is 0 for what must not count.
CREATE TABLE IF NOT EXISTS lineage (
    id INTEGER PRIMARY KEY, place INTEGER NOT NULL, author TEXT NOT NULL, is_bot INTEGER NOT NULL
);
-- `file` is the latest name of what the commit knew as `path`.
CREATE TABLE IF NOT EXISTS touches (
    file TEXT, place INTEGER, path TEXT, id INTEGER NOT NULL, weight REAL NOT NULL,
    PRIMARY KEY (file, place, path)
) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS touches_by_commit ON touches (id, weight);
-- The files at HEAD. `version` differs whenever a file's list of commits does.
CREATE TABLE IF NOT EXISTS files (
    file TEXT PRIMARY KEY, version INTEGER NOT NULL,
    commits INTEGER NOT NULL, fixes INTEGER NOT NULL, activity REAL NOT NULL
) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS trails (
    file TEXT, name TEXT, version INTEGER NOT NULL, trail TEXT NOT NULL, PRIMARY KEY (file, name)
) WITHOUT ROWID
"""

COMMIT_COLUMNS = "hash, seconds, author, subject, is_fix, is_revert, reverts, is_bot"
_LATEST_SECONDS = 2**32


class _Touch(NamedTuple):
    place: int
    path: str
    id: int
    weight: float


def commit_from(row: Iterable[Any]) -> Commit:
    """From the values of `COMMIT_COLUMNS`."""
    commit, seconds, author, subject, is_fix, is_revert, reverts, is_bot = row
    flags = bool(is_fix), bool(is_revert)
    return Commit(commit, clock.iso(seconds), author, subject, *flags, reverts, bool(is_bot))


def mark(db: sqlite3.Connection, name: str) -> str | None:
    return next((value for (value,) in db.execute("SELECT value FROM marks WHERE name = ?", (name,))), None)


def save(db: sqlite3.Connection, raw: "RawCommit") -> None:
    from memoor.base.words import terms
    from memoor.graph.history.messages import read_message

    message = read_message(raw.message)
    added = db.execute(
        "INSERT OR IGNORE INTO commits (hash, seconds, size, subject, body, is_fix, is_revert, reverts)"
        " VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
        (raw.hash, min(raw.seconds, _LATEST_SECONDS), len(raw.changes), *message),
    )
    if added.rowcount:
        words = [" ".join(terms(text)) for text in (message.subject, message.body)]
        db.execute("INSERT INTO words (rowid, subject, body) VALUES (?, ?, ?)", (added.lastrowid, *words))
        rows = ((added.lastrowid, *change) for change in raw.changes)
        db.executemany("INSERT OR IGNORE INTO changes VALUES (?, ?, ?, ?, ?)", rows)


def make_view(db: sqlite3.Connection, authors: dict[str, str], present: set[str], stamp: str | None) -> None:
    """`authors` is by hash, newest first; `present` are the files at HEAD. No `stamp` means unfinished."""
    from memoor.graph.history.messages import author_name, is_bot

    if mark(db, "head") is None:  # they may have ended at commits that had not been read yet
        db.execute("DELETE FROM trails")
    for table in ("lineage", "touches", "files", "marks"):
        db.execute(f"DELETE FROM {table}")
    names = {written: author_name(written) for written in set(authors.values())}
    bots = set(filter(is_bot, names))
    db.executemany(
        "INSERT INTO lineage SELECT id, ?, ?, ? FROM commits WHERE hash = ?",
        ((place, names[who], who in bots, commit) for place, (commit, who) in enumerate(authors.items())),
    )
    fixes = {commit for (commit,) in db.execute("SELECT id FROM commits WHERE is_fix")}
    hashes = list(authors)
    by_file = sorted(_touches(db, present).items())
    rows = ((file, *touch) for file, touches in by_file for touch in touches)
    db.executemany("INSERT INTO touches VALUES (?, ?, ?, ?, ?)", rows)
    for file, touches in by_file:
        if file in present:
            counted = {touch.id: touch.weight for touch in touches if touch.weight}
            version = zlib.crc32("".join(hashes[touch.place] for touch in touches).encode())
            summary = (file, version, len(counted), len(fixes.intersection(counted)), sum(counted.values()))
            db.execute("INSERT INTO files VALUES (?, ?, ?, ?, ?)", summary)
    if stamp is not None:
        db.execute("INSERT INTO marks VALUES ('head', ?)", (stamp,))
        _prune(db)


def _touches(db: sqlite3.Connection, present: set[str]) -> dict[str, list[_Touch]]:
    """By the latest name of each file."""
    # Ages count from the newest commit whose date is not in the future, so a project at rest keeps its weights.
    newest = "SELECT max(seconds) FROM lineage JOIN commits USING (id) WHERE seconds <= ?"
    now = db.execute(newest, (time.time(),)).fetchone()[0] or 0
    rows = db.execute(
        "SELECT place, id, path, old_path, seconds, NOT is_bot AND size <= ? AND blob != old_blob"
        " FROM lineage JOIN commits USING (id) JOIN changes USING (id) ORDER BY place",
        (BULK_FILES,),
    )
    latest_name: dict[str, str] = {}
    found: dict[str, list[_Touch]] = defaultdict(list)
    for place, commit, path, old_path, seconds, counts in rows:
        file = latest_name.get(path, path)
        weight = 0.5 ** (max(now - seconds, 0) / 86_400 / HALF_LIFE_DAYS) if counts else 0.0
        found[file].append(_Touch(place, path, commit, weight))
        if old_path != path:
            latest_name[old_path] = file
    # A branch that was merged later may have edited a file under the name that it had lost meanwhile.
    for name in [name for name in found if name not in present and latest_name.get(name) in present]:
        found[latest_name[name]] = sorted(found[latest_name[name]] + found.pop(name))
    return found


def _prune(db: sqlite3.Connection) -> None:
    """Commits of other branches are kept for a switch back, until they are many."""
    (spare,) = db.execute("SELECT (SELECT count(*) FROM commits) - (SELECT count(*) FROM lineage)").fetchone()
    if spare > MAX_COMMITS:
        for table, column in (("commits", "id"), ("changes", "id"), ("words", "rowid")):
            db.execute(f"DELETE FROM {table} WHERE {column} NOT IN (SELECT id FROM lineage)")
        db.execute("DELETE FROM trails")
