"""Writing an event into its episode. It happens after the assistant has had its answer."""

import time
import zlib
from collections.abc import Callable
from functools import partial

from memoor.assist.delivery import Effect
from memoor.assist.events import Event
from memoor.base.database import transaction
from memoor.learn import capture
from memoor.learn.episodes import RETRIEVED, Action, Episodes, Turn
from memoor.memory.workspace import Workspace

PROBE = "memoor-doctor-"
"""Starts the session id with which `doctor` tries the hook. It is no episode."""
MOST_TURN_CHARACTERS = 20_000
_LEAST_LOCK_WAIT_SECONDS = 0.6


def in_episode(event: Event, write: Callable[[Workspace, int], object]) -> Effect:
    """`write` gets the event's episode, inside a transaction, unless capture is paused."""

    def effect(ws: Workspace) -> None:
        if ws.settings.capture and not event.session.startswith(PROBE):
            episodes = ws.resource(Episodes)
            # Tools run side by side, and the answer is out already, so this can wait for their hooks.
            milliseconds = int(1000 * max(ws.wait, _LEAST_LOCK_WAIT_SECONDS))
            episodes.db.execute(f"PRAGMA busy_timeout = {milliseconds}")
            with transaction(episodes.db):
                write(ws, episodes.open(event.session, event.host, branch=capture.branch(ws)))

    return effect


def turn(event: Event, speaker: str, text: str) -> Effect:
    """`text` has passed redaction."""
    # Without an id from the host, the same words within a minute are taken for one event handled twice.
    key = f"{speaker} {event.key or int(time.time() / 60)} {zlib.crc32(text.encode()):x}"
    said = [Turn(key, speaker, time.time(), text)] if text.strip() else []
    return in_episode(event, lambda ws, episode: ws.resource(Episodes).add_turns(episode, said))


def actions(event: Event, done: list[Action]) -> Effect:
    return in_episode(event, partial(_add, done))


def retrieved(event: Event, memory_ids: list[str]) -> tuple[Effect, ...]:
    found = [Action(RETRIEVED, memory_id, key=f"retrieved {memory_id}") for memory_id in memory_ids]
    return (actions(event, found),) if found else ()


def _add(done: list[Action], ws: Workspace, episode: int) -> None:
    for action in done:
        ws.resource(Episodes).add_action(episode, action)
