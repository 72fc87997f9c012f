"""The private, durable record of sessions: what was said, what was done, and what was learnt from it.

An episode is one session. It needs no end event, as every row brings its times up to date.
All text that is handed to this module has passed redaction.
"""

import sqlite3
import time
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from memoor.base import database
from memoor.memory.workspace import Workspace

FILE_NAME = "episodes.db"
USER, ASSISTANT = "user", "assistant"
READ, EDIT, COMMAND, RETRIEVED = "read", "edit", "command", "retrieved"
CHANGE, DEAD_END = "change", "dead end"
LESSONS = (DEAD_END, "flaky", "test failure", "failed deploy")
"""The kinds of observation that are told when their code is touched."""

# Ids are never used twice, so an index can tell what is new from the highest that it has seen.
# `erasures` counts deletions of turns, after which an index must drop what is gone.
_SCHEMA = """
CREATE TABLE IF NOT EXISTS episodes (
    id INTEGER PRIMARY KEY AUTOINCREMENT, session TEXT NOT NULL UNIQUE, host TEXT NOT NULL, source TEXT NOT NULL,
    started REAL NOT NULL, ended REAL NOT NULL, branch TEXT NOT NULL DEFAULT '', folded TEXT NOT NULL DEFAULT '');
CREATE INDEX IF NOT EXISTS episodes_by_end ON episodes (ended);
CREATE TABLE IF NOT EXISTS turns (
    id INTEGER PRIMARY KEY AUTOINCREMENT, episode INTEGER NOT NULL, key TEXT NOT NULL, speaker TEXT NOT NULL,
    at REAL NOT NULL, text TEXT NOT NULL, UNIQUE (episode, key));
CREATE TABLE IF NOT EXISTS events (
    id INTEGER PRIMARY KEY AUTOINCREMENT, episode INTEGER NOT NULL, key TEXT, at REAL NOT NULL, kind TEXT NOT NULL,
    subject TEXT NOT NULL, symbols TEXT NOT NULL, failed INTEGER NOT NULL, detail TEXT NOT NULL,
    UNIQUE (episode, key));
CREATE INDEX IF NOT EXISTS events_by_subject ON events (episode, kind, subject);
CREATE TABLE IF NOT EXISTS observations (
    id INTEGER PRIMARY KEY AUTOINCREMENT, key TEXT NOT NULL UNIQUE, kind TEXT NOT NULL, episode INTEGER,
    at REAL NOT NULL, text TEXT NOT NULL, detail TEXT NOT NULL);
CREATE INDEX IF NOT EXISTS observations_by_episode ON observations (episode);
CREATE TABLE IF NOT EXISTS subjects (
    subject TEXT, observation INTEGER, PRIMARY KEY (subject, observation)) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS subjects_by_observation ON subjects (observation);
CREATE TABLE IF NOT EXISTS marks (name TEXT PRIMARY KEY, value NOT NULL) WITHOUT ROWID
"""


class Turn(NamedTuple):
    """A prompt or a final answer. `key` tells it from the episode's other turns."""

    key: str
    speaker: str
    at: float
    text: str


class Action(NamedTuple):
    """A tool event. Old ones fold into their episode."""

    kind: str
    subject: str
    """A path from the project's root, or a command."""
    symbols: tuple[str, ...] = ()
    failed: bool = False
    detail: str = ""
    key: str | None = None
    """The host's id of the call, by which an event that is handled twice is recorded once."""
    at: float = 0.0


class Observation(NamedTuple):
    """Something that happened and may matter again: a change, a fix, a dead end, a test's outcome.

    It is delivered with its date, and never as an order. A new one with the same `key` replaces the old.
    """

    key: str
    kind: str
    at: float
    text: str
    detail: str = ""
    episode: int | None = None


class Episodes:
    """Callers group their writes with `database.transaction(episodes.db)`."""

    def __init__(self, ws: Workspace) -> None:
        self.db: sqlite3.Connection = database.open_durable(
            ws.project.folder / FILE_NAME, _SCHEMA, wait=ws.wait
        )

    def close(self) -> None:
        self.db.close()

    def find(self, session: str) -> int | None:
        row = self.db.execute("SELECT id FROM episodes WHERE session = ?", (session,)).fetchone()
        return int(row[0]) if row else None

    def has_past(self) -> bool:
        """Whether anything was ever recorded or learnt."""
        return bool(self.db.execute("SELECT 1 FROM turns UNION ALL SELECT 1 FROM marks").fetchone())

    def has_others(self, session: str) -> bool:
        return bool(self.db.execute("SELECT 1 FROM episodes WHERE session != ?", (session,)).fetchone())

    def open(
        self, session: str, host: str, source: str = "hooks", at: float | None = None, branch: str = ""
    ) -> int:
        """The session's episode, made or extended to the time `at`."""
        at = time.time() if at is None else at
        if (episode := self.find(session)) is None:
            insert = "INSERT INTO episodes (session, host, source, started, ended, branch) VALUES (?, ?, ?, ?, ?, ?)"
            return self.db.execute(insert, (session, host, source, at, at, branch)).lastrowid or 0
        self.db.execute(
            "UPDATE episodes SET started = min(started, ?1), ended = max(ended, ?1),"
            " branch = coalesce(nullif(?2, ''), branch) WHERE id = ?3",
            (at, branch, episode),
        )
        return episode

    def add_turns(self, episode: int, turns: Iterable[Turn]) -> int:
        """Returns how many were new."""
        insert = "INSERT OR IGNORE INTO turns (episode, key, speaker, at, text) VALUES (?, ?, ?, ?, ?)"
        return self.db.executemany(insert, ((episode, *turn) for turn in turns)).rowcount

    def latest_turns(self, episode: int, speaker: str, limit: int) -> list[Turn]:
        """Newest first."""
        query = "SELECT key, speaker, at, text FROM turns WHERE episode = ? AND speaker = ? ORDER BY id DESC LIMIT ?"
        return list(map(Turn._make, self.db.execute(query, (episode, speaker, limit))))

    def add_action(self, episode: int, action: Action) -> bool:
        """Returns whether it was new."""
        row = action._replace(at=action.at or time.time())._asdict() | {"symbols": " ".join(action.symbols)}
        insert = f"INSERT OR IGNORE INTO events (episode, {', '.join(row)}) VALUES (?{', ?' * len(row)})"
        return bool(self.db.execute(insert, (episode, *row.values())).rowcount)

    def actions(self, episode: int, kind: str = "", subject: str = "", since: float = 0.0) -> list[Action]:
        """Oldest first; of one `kind`, and then of one `subject`, if they are given."""
        given = {name: value for name, value in (("kind", kind), ("subject", subject)) if value}
        rows = self.db.execute(
            f"SELECT {', '.join(Action._fields)} FROM events WHERE episode = ? AND at >= ?"
            f"{''.join(f' AND {name} = ?' for name in given)} ORDER BY id",
            (episode, since, *given.values()),
        )
        return [
            Action(what, on, (*names.split(),), bool(failed), *rest)
            for what, on, names, failed, *rest in rows
        ]

    def observe(self, observation: Observation, subjects: Iterable[str]) -> None:
        """`subjects` are what it is found by: paths, `path::symbol` targets, or keys such as an error's."""
        self.retract(observation.key)
        insert = f"INSERT INTO observations ({', '.join(Observation._fields)}) VALUES (?, ?, ?, ?, ?, ?)"
        number = self.db.execute(insert, observation).lastrowid
        self.db.executemany(
            "INSERT OR IGNORE INTO subjects VALUES (?, ?)", [(each, number) for each in subjects]
        )

    def retract(self, key: str) -> None:
        self.db.execute(
            "DELETE FROM subjects WHERE observation IN (SELECT id FROM observations WHERE key = ?)", (key,)
        )
        self.db.execute("DELETE FROM observations WHERE key = ?", (key,))

    def observed(self, subject: str, limit: int = 10, kinds: Sequence[str] = ()) -> list[Observation]:
        """The latest to be recorded first; of these `kinds`, or of any."""
        condition = f"kind IN ({', '.join('?' * len(kinds))})" if kinds else "1"
        query = (
            f"SELECT {', '.join(Observation._fields)} FROM subjects JOIN observations ON id = observation"
            f" WHERE subject = ? AND {condition} ORDER BY observation DESC LIMIT ?"
        )
        return list(map(Observation._make, self.db.execute(query, (subject, *kinds, limit))))

    def of_episode(self, episode: int | None, kind: str = "") -> list[Observation]:
        query = f"SELECT {', '.join(Observation._fields)} FROM observations WHERE episode = ?1 AND ?2 IN ('', kind)"
        return list(map(Observation._make, self.db.execute(query, (episode, kind))))

    def subjects(self, key: str) -> list[str]:
        query = "SELECT subject FROM observations JOIN subjects ON observation = id WHERE key = ?"
        return [subject for (subject,) in self.db.execute(query, (key,))]

    def session(self, episode: int) -> str:
        return str(self.db.execute("SELECT session FROM episodes WHERE id = ?", (episode,)).fetchone()[0])

    def branch(self, episode: int | None) -> str:
        return "".join(
            name for (name,) in self.db.execute("SELECT branch FROM episodes WHERE id = ?", (episode,))
        )

    def mark(self, name: str) -> str | float | None:
        row = self.db.execute("SELECT value FROM marks WHERE name = ?", (name,)).fetchone()
        return row[0] if row else None

    def set_mark(self, name: str, value: str | float) -> None:
        self.db.execute("INSERT OR REPLACE INTO marks VALUES (?, ?)", (name, value))
