"""Conversations for tests of the searchable past."""

import json

from memoor.base import clock, database
from memoor.learn.episodes import ASSISTANT, USER, Episodes, Turn


def talk(ws, session, day, *texts):
    """Record a conversation in which the user and the assistant take turns."""
    episodes, start = ws.resource(Episodes), clock.seconds(f"{day}T10:00:00Z")
    with database.transaction(episodes.db):
        episode = episodes.open(session, "claude-code", at=start)
        (first,) = episodes.db.execute("SELECT count(*) FROM turns WHERE episode = ?", (episode,)).fetchone()
        turns = [
            Turn(f"t{n}", (USER, ASSISTANT)[n % 2], start + n, text) for n, text in enumerate(texts, first)
        ]
        episodes.add_turns(episode, turns)


def stored(ws):
    """Every turn as (session, speaker, text)."""
    query = (
        "SELECT session, speaker, text FROM turns JOIN episodes ON episodes.id = episode ORDER BY turns.id"
    )
    return ws.resource(Episodes).db.execute(query).fetchall()


def write_rows(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a", encoding="utf-8") as file:
        file.writelines((row if isinstance(row, str) else json.dumps(row)) + "\n" for row in rows)
    return path


def bytes_under(folder):
    return b"".join(file.read_bytes() for file in folder.rglob("*") if file.is_file())
