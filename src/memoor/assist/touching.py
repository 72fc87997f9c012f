"""What to record and what to say when files are read or edited."""

import os
from pathlib import Path

from memoor.assist import files, recent, recording
from memoor.assist.delivery import Delivery, Effect, Reply
from memoor.assist.events import EDIT, Event, Touch
from memoor.base.redaction import scrub
from memoor.base.words import tokens
from memoor.graph.symbols import Symbol
from memoor.learn import capture, episodes
from memoor.memory import contents
from memoor.memory.workspace import Workspace

_MOST_RECORDED_SYMBOLS = 12


def on_touches(ws: Workspace, event: Event) -> Reply:
    reply = Reply()
    for touch in event.touches:
        full = Path(os.path.realpath(os.path.join(event.folder, touch.path)))
        if full.is_relative_to(ws.root):
            path = full.relative_to(ws.root).as_posix()
            is_recorded = not capture.is_excluded(ws, path) and not scrub(path).removed
            delivery = Delivery.of(ws, event, path if is_recorded else "")
            delivery.said.update(reply.said)
            touch, symbols = _completed(ws, path, touch), ws.code.symbols(path)  # noqa: PLW2901
            touched = [symbol for symbol in symbols if _overlaps(symbol, touch)]
            if ws.settings.deliver:
                reply = reply.then(_tell(ws, event, files.Touched(path, touch, symbols, touched), delivery))
            if is_recorded:
                reply = reply.then(
                    Reply(effects=(_record(event, files.Touched(path, touch, symbols, touched)),))
                )
    return reply


def _tell(ws: Workspace, event: Event, at: files.Touched, delivery: Delivery) -> Reply:
    """Within one ceiling: a broken guard first, then memories, then the past."""
    broken = Reply()
    if event.moment == EDIT and ws.index.guards():
        from memoor.assist import guarding

        broken = guarding.on_edit(ws, at.path, at.touch, delivery)
    room = ws.settings.file_tokens // len(event.touches) - tokens(broken.text) - 1
    past = recent.on_touch(ws, event, at.path, {symbol.name for symbol in at.touched}, delivery, room // 2)
    return broken.then(files.memories(ws, event, at, delivery, room - tokens(past.text) - 1)).then(past)


def _record(event: Event, at: files.Touched) -> Effect:
    key = event.key and f"{event.key} {at.path}"
    names = [symbol.name for symbol in at.innermost]
    if event.moment != EDIT:
        few = names if len(names) <= _MOST_RECORDED_SYMBOLS else []
        return recording.actions(event, [episodes.Action(episodes.READ, at.path, (*few,), key=key)])

    def learn(ws: Workspace) -> None:
        if ws.settings.capture:
            from memoor.learn import edits

            edit = edits.examine(ws, at.path, names, at.touch.before)
            recording.in_episode(event, lambda ws, episode: edits.record(ws, episode, key, edit))(ws)

    return learn


def _completed(ws: Workspace, path: str, touch: Touch) -> Touch:
    """Work out the file as it was, and the lines that changed, where the host gives only one or a snippet."""
    if touch.before is None and touch.replaced is None:
        return touch
    if touch.before is not None and touch.lines:
        return touch
    after = contents.raw_text(ws.root, path)
    before = touch.before
    if before is None and touch.replaced and touch.replaced[1] and touch.replaced[1] in after:
        before = after.replace(touch.replaced[1], touch.replaced[0], 1)
    if not before:
        return touch._replace(before=before if before is not None or not touch.replaced else after)
    old, new = before.splitlines(), after.splitlines()
    first = _common_start(old, new)
    last = len(new) - _common_start(old[first:][::-1], new[first:][::-1])
    return touch._replace(
        before=before, lines=touch.lines or ((min(first + 1, max(last, 1)), max(last, first + 1)),)
    )


def _common_start(old: list[str], new: list[str]) -> int:
    differing = (number for number, (one, other) in enumerate(zip(old, new, strict=False)) if one != other)
    return next(differing, min(len(old), len(new)))


def _overlaps(symbol: Symbol, touch: Touch) -> bool:
    return not touch.lines or any(
        first <= symbol.end_line and symbol.line <= last for first, last in touch.lines
    )
