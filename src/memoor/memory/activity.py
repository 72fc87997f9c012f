"""The project's private record of what was saved, delivered and withheld, and of live sessions.

It names memories by id and never copies their text.
"""

import json
import sqlite3
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from memoor.base import database

FILE_NAME = "activity.db"
SCHEMA = """
CREATE TABLE IF NOT EXISTS log (
    at REAL NOT NULL, action TEXT NOT NULL, memory TEXT NOT NULL, why TEXT NOT NULL,
    moment TEXT NOT NULL, session TEXT NOT NULL, subject TEXT NOT NULL, tokens INTEGER NOT NULL);
CREATE TABLE IF NOT EXISTS said (
    context TEXT, key TEXT, at REAL NOT NULL, PRIMARY KEY (context, key)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS turns (session TEXT PRIMARY KEY, began REAL NOT NULL, open_since REAL, prompt TEXT);
CREATE TABLE IF NOT EXISTS saves (memory TEXT, root TEXT, at REAL NOT NULL, origin TEXT, PRIMARY KEY (root, memory));
CREATE INDEX IF NOT EXISTS saves_by_time ON saves (root, at)
"""

_MOST_LOG_ROWS = 100_000
_SESSION_SECONDS = 30 * 86400
_UNSEEN_TURN_SECONDS = 3600


class Record(NamedTuple):
    action: str
    memory: str = ""
    why: str = ""
    moment: str = ""
    session: str = ""
    subject: str = ""
    """The start of the prompt, redacted, or the file that was touched."""
    tokens: int = 0
    at: float = 0.0


class Activity:
    def __init__(self, folder: Path | None, *, wait: float = 5.0) -> None:
        self.db: sqlite3.Connection = (
            database.open_durable(folder / FILE_NAME, SCHEMA, wait=wait)
            if folder
            else database.open_cache(None, SCHEMA)
        )

    def log(self, records: Iterable[Record]) -> None:
        insert = f"INSERT INTO log ({', '.join(Record._fields)}) VALUES (?, ?, ?, ?, ?, ?, ?, ?)"
        self.db.executemany(insert, [record._replace(at=time.time()) for record in records])

    def recent(self, limit: int, memory_id: str = "") -> list[Record]:
        """Newest first."""
        query = f"SELECT {', '.join(Record._fields)} FROM log WHERE ?1 IN ('', memory) ORDER BY rowid DESC LIMIT ?2"
        return list(map(Record._make, self.db.execute(query, (memory_id, limit))))

    def said(self, context: str) -> set[str]:
        """The keys of all that this context window has been told."""
        return {key for (key,) in self.db.execute("SELECT key FROM said WHERE context = ?", (context,))}

    def say(self, context: str, keys: Iterable[str]) -> None:
        rows = [(context, key, time.time()) for key in keys]
        self.db.executemany("INSERT OR IGNORE INTO said VALUES (?, ?, ?)", rows)

    def begin_window(self, context: str) -> None:
        self.db.execute("DELETE FROM said WHERE context = ?", (context,))
        self._prune()

    def begin_turn(self, session: str, at: float, prompt_terms: str) -> None:
        """An interrupted turn has no end event, so `open_since` keeps the start of the first such turn."""
        self.db.execute(
            "INSERT INTO turns VALUES (?1, ?2, ?2, ?3)"
            " ON CONFLICT DO UPDATE SET began = ?2, open_since = coalesce(open_since, ?2), prompt = ?3",
            (session, at, prompt_terms),
        )

    def end_turn(self, session: str) -> None:
        self.db.execute(
            "INSERT INTO turns VALUES (?1, ?2, NULL, '') ON CONFLICT DO UPDATE SET began = ?2, open_since = NULL",
            (session, time.time()),
        )

    def open_turns(self) -> dict[str, float]:
        """When each session that is now at work got its prompt."""
        query = "SELECT session, began FROM turns WHERE open_since IS NOT NULL AND began > ?"
        return dict(self.db.execute(query, (time.time() - _UNSEEN_TURN_SECONDS,)))

    def prompt_terms(self, session: str) -> list[str]:
        row = self.db.execute("SELECT prompt FROM turns WHERE session = ?", (session,)).fetchone()
        return str(row[0]).split() if row else []

    def note_save(self, root: Path, record: Record, origin: str) -> None:
        self.log([record])
        self.db.execute(
            "INSERT OR REPLACE INTO saves VALUES (?, ?, ?, ?)",
            (record.memory, str(root), time.time(), origin),
        )

    def saved_in_turn(self, root: Path, session: str) -> dict[str, str]:
        """The memories saved in this checkout during the session's turn, each with who saved it.

        The MCP server cannot know its session, so time decides. Where the turn's start was not seen,
        or the turn was interrupted, only an assistant's saves count: a person may have been at work.
        """
        row = self.db.execute("SELECT began, open_since FROM turns WHERE session = ?", (session,)).fetchone()
        began, open_since = row or (time.time() - _UNSEEN_TURN_SECONDS, None)
        anyone_since = time.time() if open_since is None else began
        query = "SELECT memory, origin FROM saves WHERE root = ? AND (at >= ? OR (at >= ? AND origin = 'assistant'))"
        return dict(self.db.execute(query, (str(root), anyone_since, open_since or began)))

    def saved_by(self, root: Path, origin: str, seconds: float) -> list[str]:
        query = "SELECT memory FROM saves WHERE origin = ? AND at >= ? AND root = ?"
        return [saved for (saved,) in self.db.execute(query, (origin, time.time() - seconds, str(root)))]

    def erase_sessions(self, sessions: list[str]) -> None:
        for table in ("log", "turns"):
            self.db.execute(
                f"DELETE FROM {table} WHERE session IN (SELECT value FROM json_each(?))",
                (json.dumps(sessions),),
            )

    def _prune(self) -> None:
        expired = (time.time() - _SESSION_SECONDS,)
        self.db.execute("DELETE FROM log WHERE rowid <= (SELECT max(rowid) FROM log) - ?", (_MOST_LOG_ROWS,))
        self.db.execute("DELETE FROM said WHERE at < ?", expired)
        self.db.execute("DELETE FROM turns WHERE began < ?", expired)
        self.db.execute("DELETE FROM saves WHERE at < ?", expired)

    def erase(self, memory_id: str, quotes_it: Callable[[str], bool]) -> None:
        """Remove a memory's traces. The caller then rewrites the database, so that no free page keeps them."""
        self.db.create_function("quotes_it", 1, quotes_it)
        self.erase_log(memory_id)
        self.db.execute("UPDATE log SET subject = '' WHERE quotes_it(subject)")
        self.db.execute("UPDATE turns SET prompt = ''")

    def erase_log(self, memory_id: str) -> None:
        self.db.execute("DELETE FROM log WHERE memory = ?", (memory_id,))
        self.db.execute("DELETE FROM saves WHERE memory = ?", (memory_id,))
