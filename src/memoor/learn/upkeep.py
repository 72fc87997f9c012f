"""Keeping the record of episodes bounded, and taking things out of it for good."""

import json
import sqlite3
import time
from collections import Counter
from collections.abc import Callable
from contextlib import closing

from memoor.base import database
from memoor.base.project import Project
from memoor.learn.episodes import ASSISTANT, COMMAND, EDIT, FILE_NAME, READ, RETRIEVED, USER, Action, Episodes
from memoor.memory.workspace import Workspace

FOLD_AFTER_DAYS = 14
MOST_EVENTS = 200_000
_AT_ONCE = 20
_MOST_NAMED = 200
_DAY = 86400
# The answer to a prompt that quotes a memory is likely to repeat it in other words.
_DELETE_ANSWERS = """
DELETE FROM turns WHERE speaker = ?2 AND id IN (
    SELECT (SELECT min(id) FROM turns WHERE episode = asked.episode AND id > asked.id)
    FROM turns AS asked WHERE speaker = ?1 AND quotes(text))
"""


def tidy(ws: Workspace) -> None:
    """A bounded amount of folding and expiry. The caller holds a transaction."""
    episodes, now = ws.resource(Episodes), time.time()
    for _ in range(_AT_ONCE):
        oldest = episodes.db.execute(
            "SELECT episode, at, (SELECT max(id) FROM events) - id FROM events ORDER BY id LIMIT 1"
        ).fetchone()
        if oldest is None or (oldest[1] > now - FOLD_AFTER_DAYS * _DAY and oldest[2] < MOST_EVENTS):
            break
        summary = json.dumps(summarise(episodes, oldest[0]))
        episodes.db.execute("UPDATE episodes SET folded = ? WHERE id = ?", (summary, oldest[0]))
        episodes.db.execute("DELETE FROM events WHERE episode = ?", (oldest[0],))
    if days := ws.settings.episode_days:
        query = "SELECT id FROM episodes WHERE ended < ? LIMIT ?"
        _delete(ws, [row[0] for row in episodes.db.execute(query, (now - days * _DAY, 10 * _AT_ONCE))])


def summarise(episodes: Episodes, episode: int) -> dict[str, dict[str, int]]:
    """How often each file was read, each symbol edited and each command run or failed, folded or not."""
    (folded,) = episodes.db.execute("SELECT folded FROM episodes WHERE id = ?", (episode,)).fetchone()
    counts = {name: Counter[str](counted) for name, counted in json.loads(folded or "{}").items()}
    for action in episodes.actions(episode):
        if name := _column(action):
            edited = [f"{action.subject}::{symbol}" for symbol in action.symbols if action.kind == EDIT]
            counts.setdefault(name, Counter()).update(edited or [action.subject[:200]])
    return {name: dict(counted.most_common(_MOST_NAMED)) for name, counted in counts.items()}


def purge(ws: Workspace, episode_ids: list[int]) -> list[str]:
    """Erase episodes with all that was learnt from them. Returns the copies that could not be reached."""
    episodes = ws.resource(Episodes)
    with database.transaction(episodes.db):
        _delete(ws, episode_ids)
    unreached = [] if database.compact(ws.activity.db) else ["the log, which another process is using"]
    unreached += _rewrite(ws.project, episodes)
    ws.close()
    return unreached


def erase_quotes(project: Project, quotes: Callable[[str], bool]) -> list[str]:
    """Remove whatever quotes a purged memory. Returns the copies that could not be reached."""
    if not (project.folder / FILE_NAME).exists():
        return []
    with closing(Episodes(Workspace(project))) as episodes:
        episodes.db.create_function("quotes", 1, lambda text: bool(text.strip()) and quotes(text))
        try:
            with database.transaction(episodes.db):
                quoting = (
                    "SELECT session FROM episodes WHERE id IN (SELECT episode FROM turns WHERE quotes(text))"
                )
                for (session,) in episodes.db.execute(quoting).fetchall():
                    episodes.set_mark(
                        f"erased {session}", time.time()
                    )  # or importing its transcript would undo this
                episodes.db.execute(_DELETE_ANSWERS, (USER, ASSISTANT))
                episodes.db.execute("DELETE FROM turns WHERE quotes(text)")
                episodes.db.execute(
                    "DELETE FROM events WHERE quotes(subject || ' ' || detail) AND kind != 'read'"
                )
                episodes.db.execute("UPDATE episodes SET folded = '' WHERE quotes(folded)")
                query = "SELECT key FROM observations WHERE quotes(text) OR quotes(detail)"
                for (key,) in episodes.db.execute(query).fetchall():
                    episodes.retract(key)
                _count_erasure(episodes)
        except sqlite3.DatabaseError:
            return [f"{project.folder / FILE_NAME}, which another process is using"]
        return _rewrite(project, episodes)


def _column(action: Action) -> str:
    if action.kind == COMMAND:
        return "failed" if action.failed else "ran"
    return {READ: "read", EDIT: "edited", RETRIEVED: "retrieved"}.get(action.kind, "")


def _delete(ws: Workspace, episode_ids: list[int]) -> None:
    episodes = ws.resource(Episodes)
    sessions = [episodes.session(episode) for episode in episode_ids]
    for episode in episode_ids:
        episodes.set_mark(f"purged {episodes.session(episode)}", time.time())
        for observation in episodes.of_episode(episode):
            episodes.retract(observation.key)
        for table, column in (("turns", "episode"), ("events", "episode"), ("episodes", "id")):
            episodes.db.execute(f"DELETE FROM {table} WHERE {column} = ?", (episode,))
    if episode_ids:
        _count_erasure(episodes)
        ws.record(
            lambda activity: activity.erase_sessions(sessions)
        )  # the log holds the start of each prompt


def _count_erasure(episodes: Episodes) -> None:
    episodes.set_mark("erasures", float(episodes.mark("erasures") or 0) + 1)


def _rewrite(project: Project, episodes: Episodes) -> list[str]:
    """Deleted rows linger in free pages, write-ahead logs and indexes."""
    unreached = [] if database.compact(episodes.db) else [f"{project.folder / FILE_NAME}, which is in use"]
    return unreached + database.delete_all(project.cache.glob("passages-*.db"))
