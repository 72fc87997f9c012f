"""What happened near a piece of code in other sessions, in a line each."""

import time

from memoor.assist.delivery import Delivery, Reply
from memoor.assist.events import Event
from memoor.base.words import clip, tokens
from memoor.learn import capture
from memoor.learn.episodes import CHANGE, LESSONS, Episodes, Observation
from memoor.memory.model import Anchor
from memoor.memory.workspace import Workspace

_CHANGE_DAYS = 90
_MOST_LESSONS = 2
_MOST_COMPANIONS = 3
_LOOKED_AT = 30
_LINE_TOKENS = 55


def on_touch(
    ws: Workspace, event: Event, path: str, touched: set[str], delivery: Delivery, room: int
) -> Reply:
    """Lessons on the touched symbols or on the file as a whole, and the latest change."""
    episodes = ws.resource(Episodes)
    if not (
        found := episodes.observed(path, _LOOKED_AT, [CHANGE]) + episodes.observed(path, _LOOKED_AT, LESSONS)
    ):
        return Reply()
    own = episodes.find(event.session)
    found = sorted((each for each in found if own is None or each.episode != own), key=lambda each: -each.at)
    near = [each for each in found if _is_near(episodes, each, path, touched)]
    lines = {each.key: f"on {capture.day(each.at)}: {each.text}" for each in near if each.kind in LESSONS}
    lines = dict([(key, line) for key, line in lines.items() if key not in delivery.said][:_MOST_LESSONS])
    change = next((each for each in near if each.kind == CHANGE), None)
    if (
        change
        and time.time() - change.at < _CHANGE_DAYS * 86400
        and f"changes {change.episode}" not in delivery.said
    ):
        lines[f"changes {change.episode}"] = _describe_change(ws, change)
    text = f"memoor: what happened in {path} before:"
    keys: list[str] = []
    for key, line in lines.items():
        if tokens(longer := f"{text}\n- {clip(' '.join(line.split()), _LINE_TOKENS)}") <= room:
            text, keys = longer, [*keys, key]
    return delivery.note(text, keys) if keys else Reply()


def _is_near(episodes: Episodes, observation: Observation, path: str, touched: set[str]) -> bool:
    targets = [observation.detail] if observation.kind == CHANGE else episodes.subjects(observation.key)
    names = {Anchor(target).symbol for target in targets if target.startswith(f"{path}::")}
    return not names or not names.isdisjoint(touched)


def _describe_change(ws: Workspace, change: Observation) -> str:
    episodes = ws.resource(Episodes)
    together = [
        each.detail for each in episodes.of_episode(change.episode, CHANGE) if each.text == change.text
    ]
    others = list(dict.fromkeys(_name(target) for target in together if target != change.detail))
    branch = episodes.branch(change.episode)
    return (
        f"{_name(change.detail)} changed on {capture.day(change.at)}{change.text}"
        + (f", together with {', '.join(others[:_MOST_COMPANIONS])}" if others else "")
        + (f", on the branch {branch}" if branch not in ("", capture.branch(ws)) else "")
    )


def _name(target: str) -> str:
    return f"`{Anchor(target).symbol or target}`"
