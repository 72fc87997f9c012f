"""The disposable index of what was said in episodes and in commit messages.

A thread is one episode or one commit. A passage's id is its thread's id followed by its position there,
so a list of ids alone tells which passages are neighbours and which belong together.
"""

import json
import os
import sqlite3
import time
from collections.abc import Iterable
from contextlib import suppress
from typing import Any, NamedTuple

from memoor.base import database
from memoor.base.words import terms
from memoor.learn.episodes import Episodes
from memoor.learn.passages.passage import COMMIT, EPISODE, Passage, split
from memoor.memory.workspace import Workspace

FILE_NAME = "passages-1.db"
POSITION_BITS = 24
FIRST_COMMIT_THREAD = 1 << 32

_TURNS_PER_TRANSACTION = 100
_SCHEMA = """
CREATE TABLE IF NOT EXISTS marks (name TEXT PRIMARY KEY, value NOT NULL) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS threads (
    id INTEGER PRIMARY KEY, name TEXT NOT NULL, size INTEGER NOT NULL DEFAULT 0,
    tags TEXT NOT NULL DEFAULT '', targets TEXT);
CREATE TABLE IF NOT EXISTS passages (
    id INTEGER PRIMARY KEY, turn INTEGER, key TEXT, speaker TEXT NOT NULL, at REAL NOT NULL,
    text TEXT NOT NULL, terms TEXT NOT NULL);
CREATE INDEX IF NOT EXISTS passages_by_time ON passages (at);
CREATE TABLE IF NOT EXISTS speakers (name TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5 (terms, content='', detail=none, columnsize=0, tokenize=ascii);
CREATE VIRTUAL TABLE IF NOT EXISTS vocabulary USING fts5vocab (words, row);
CREATE TABLE IF NOT EXISTS waiting (passage INTEGER PRIMARY KEY);
CREATE TABLE IF NOT EXISTS vectors (id INTEGER PRIMARY KEY, passage INTEGER NOT NULL UNIQUE, vector BLOB NOT NULL)
"""
AMONG = "IN (SELECT value FROM json_each(?))"


class Row(NamedTuple):
    id: int
    turn: int | None
    """The id of its turn among the episodes'."""
    terms: list[str]
    passage: Passage


class PassageIndex:
    """Callers group their writes with `database.transaction(index.db)`."""

    def __init__(self, ws: Workspace) -> None:
        self._path, self._wait = ws.project.cache / FILE_NAME, ws.wait
        self._open()

    def close(self) -> None:
        self.db.close()

    def reopen_if_deleted(self) -> None:
        if self._identity() != self._inode:
            self.close()
            self._open()

    def mark(self, name: str) -> Any:
        return next(iter(self.column("SELECT value FROM marks WHERE name = ?", name)), 0)

    def set_mark(self, name: str, value: str | float) -> None:
        self.db.execute("INSERT OR REPLACE INTO marks VALUES (?, ?)", (name, value))

    def column(self, query: str, *values: object) -> list[Any]:
        return [row[0] for row in self.db.execute(query, values)]

    def add(self, thread: int, turn: int | None, said: Passage, also_found_by: str = "") -> None:
        name = said.commit or said.session
        self.db.execute("INSERT OR IGNORE INTO threads (id, name) VALUES (?, ?)", (thread, name))
        first = (thread << POSITION_BITS) + self.column("SELECT size FROM threads WHERE id = ?", thread)[0]
        rows = [
            (number, turn, said.turn, said.speaker, said.at, text, " ".join(terms(f"{text} {also_found_by}")))
            for number, text in enumerate(split(said.text), first)
        ]
        self.db.executemany("INSERT INTO passages VALUES (?, ?, ?, ?, ?, ?, ?)", rows)
        self.db.executemany(
            "INSERT INTO words (rowid, terms) VALUES (?, ?)", [(row[0], row[-1]) for row in rows]
        )
        self.db.executemany("INSERT INTO waiting VALUES (?)", [row[:1] for row in rows])
        self.db.execute("UPDATE threads SET size = size + ? WHERE id = ?", (len(rows), thread))
        if said.kind == EPISODE:
            self.db.execute("INSERT OR IGNORE INTO speakers VALUES (?)", (said.speaker,))
        self.set_mark("size", self.mark("size") + len(rows))

    def remove(self, condition: str, *values: object) -> None:
        """The passages that meet an SQL `condition`."""
        gone = self.column(f"SELECT id FROM passages WHERE {condition}", *values)
        if not gone:
            return
        for statement in (
            "INSERT INTO words (words, rowid, terms) SELECT 'delete', id, terms FROM passages WHERE id",
            "DELETE FROM passages WHERE id",
            "DELETE FROM waiting WHERE passage",
            "DELETE FROM vectors WHERE passage",
        ):
            self.db.execute(f"{statement} {AMONG}", (json.dumps(gone),))
        # Until its segments are merged, the word index only notes deletions and still holds the words.
        self.db.execute("INSERT INTO words (words) VALUES ('optimize')")
        self.db.execute(f"DELETE FROM threads WHERE id NOT IN (SELECT id >> {POSITION_BITS} FROM passages)")
        self.db.execute("DELETE FROM speakers WHERE name NOT IN (SELECT speaker FROM passages)")
        self.set_mark("size", self.mark("size") - len(gone))
        self.set_mark("removals", self.mark("removals") + 1)

    def frequency(self, term: str) -> int:
        return int(sum(self.column("SELECT doc FROM vocabulary WHERE term = ?", term)))

    def postings(self, term: str, most: int, *, commits: bool = True) -> list[int]:
        """The latest passages that hold `term`."""
        end = FIRST_COMMIT_THREAD << (POSITION_BITS + commits)
        query = "SELECT rowid FROM words WHERE words MATCH ? AND rowid < ? ORDER BY rowid DESC LIMIT ?"
        (listed,) = self.column(f"SELECT json_group_array(rowid) FROM ({query})", f'"{term}"', end, most)
        return json.loads(listed)  # type: ignore[no-any-return]

    def rows(self, ids: Iterable[int]) -> dict[int, Row]:
        query = (
            "SELECT passages.id, turn, terms, text, at, name, key, speaker, tags FROM passages"
            f" JOIN threads ON threads.id = passages.id >> {POSITION_BITS} WHERE passages.id {AMONG}"
        )
        found = {}
        for number, turn, words, text, at, name, key, speaker, tags in self.db.execute(
            query, (json.dumps([*ids]),)
        ):
            if turn is None:
                passage = Passage(COMMIT, text, at, None, None, speaker, name, tags=tuple(tags.split()))
            else:
                passage = Passage(EPISODE, text, at, name, key, speaker)
            found[number] = Row(number, turn, words.split(), passage)
        return found

    def _open(self) -> None:
        self.db = database.open_cache(self._path, _SCHEMA, wait=self._wait)
        self.db.execute("PRAGMA secure_delete = ON")
        self._inode = self._identity()

    def _identity(self) -> int | None:
        with suppress(OSError):
            return os.stat(self._path).st_ino
        return None


def opened(ws: Workspace) -> PassageIndex:
    """The index, made anew if a purge or the user has deleted its file."""
    index = ws.resource(PassageIndex)
    index.reopen_if_deleted()
    return index


def catch_up(ws: Workspace, deadline: float | None = None, *, ignoring: int | None = None) -> bool:
    """Drop deleted turns and take in new ones until `deadline`, a `time.monotonic()` value.

    Returns whether it finished. New turns of the episode `ignoring` alone are no reason to write.
    """
    index, episodes = opened(ws), ws.resource(Episodes)
    try:
        _drop_deleted(index, episodes)
        query = "SELECT 1 FROM turns WHERE id > ? AND episode IS NOT ? LIMIT 1"
        while episodes.db.execute(query, (index.mark("turn"), ignoring)).fetchone():
            _take_turns(index, episodes)
            if deadline is not None and time.monotonic() >= deadline:
                return False
    except sqlite3.OperationalError as error:
        if database.is_damage(error):
            raise
        return False  # locked or full: what is indexed still answers, and `existing` checks it
    return True


def existing(ws: Workspace, rows: list[Row]) -> list[Row]:
    """Without those whose turn was deleted since the index could last be written."""
    turns = json.dumps([row.turn for row in rows])
    kept = {
        turn
        for (turn,) in ws.resource(Episodes).db.execute(f"SELECT id FROM turns WHERE id {AMONG}", (turns,))
    }
    return [row for row in rows if row.turn is None or row.turn in kept]


def _drop_deleted(index: PassageIndex, episodes: Episodes) -> None:
    erasures, seen = episodes.mark("erasures") or 0, index.mark("turn")
    (issued,) = episodes.db.execute("SELECT total(seq) FROM sqlite_sequence WHERE name = 'turns'").fetchone()
    if issued < seen:  # the record was replaced, and its ids start again
        with database.transaction(index.db):
            index.remove("turn IS NOT NULL")
            index.set_mark("turn", 0)
    if erasures != index.mark("erasures"):
        with database.transaction(index.db):
            (kept,) = episodes.db.execute("SELECT json_group_array(id) FROM turns").fetchone()
            index.remove(f"turn IS NOT NULL AND turn NOT {AMONG}", kept)
            index.set_mark("erasures", erasures)
        index.db.execute("PRAGMA wal_checkpoint(TRUNCATE)")


def _take_turns(index: PassageIndex, episodes: Episodes) -> None:
    query = (
        "SELECT turns.id, episode, text, at, coalesce(session, ''), key, speaker FROM turns"
        " LEFT JOIN episodes ON episodes.id = episode WHERE turns.id > ? ORDER BY turns.id LIMIT ?"
    )
    with database.transaction(index.db):
        turns = episodes.db.execute(query, (index.mark("turn"), _TURNS_PER_TRANSACTION)).fetchall()
        for turn, episode, *said in turns:
            index.add(episode, turn, Passage(EPISODE, *said))
        if turns:
            index.set_mark("turn", turns[-1][0])
