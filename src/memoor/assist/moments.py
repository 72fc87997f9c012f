"""What to record and what to say at each moment of a session."""

import re
from typing import TYPE_CHECKING

from memoor.assist import files
from memoor.assist.brief import brief
from memoor.assist.delivery import AS_DATA, Delivery, Reply, key
from memoor.assist.events import EDIT, OWN_TOOL, PROMPT, READ, START, STOP, Event
from memoor.base.redaction import scrub
from memoor.base.words import terms
from memoor.memory.activity import Record
from memoor.memory.verdicts import judge
from memoor.memory.workspace import Workspace
from memoor.recall import ranking

if TYPE_CHECKING:
    from memoor.recall.vectors import MemoryVectors

_SUBJECT_CHARACTERS = 120
_MOST_PROMPT_CHARACTERS = 1_000_000
_MOST_PROMPT_TERMS = 40


def respond(ws: Workspace, vectors: "MemoryVectors | None", event: Event) -> Reply:
    """Safe to repeat: an event that a slow server and the hook both handle is recorded once."""
    if event.moment == START:
        return _start(ws, event)
    if event.moment == PROMPT:
        return _prompt(ws, vectors, event)
    if event.moment in (READ, EDIT) and ws.settings.deliver:
        return _touch(ws, event)
    if event.moment == OWN_TOOL:
        return _own_tool(ws, event)
    if event.moment == STOP:
        _stop(ws, event)
    return Reply()


def _delivery(ws: Workspace, event: Event, subject: str = "") -> Delivery:
    return Delivery(
        ws, event.context, Record("", moment=event.moment, session=event.session, subject=subject)
    )


def _start(ws: Workspace, event: Event) -> Reply:
    if not event.is_resumed:
        ws.record(lambda activity: activity.begin_window(event.context))
    return brief(ws, _delivery(ws, event)) if ws.settings.deliver else Reply()


def _prompt(ws: Workspace, vectors: "MemoryVectors | None", event: Event) -> Reply:
    prompt = scrub(event.text[:_MOST_PROMPT_CHARACTERS]).text
    kept = prompt[:1000] if ws.settings.capture else ""
    ranked = []
    if ws.settings.deliver and prompt.strip() and ws.index.size():
        ranked = ranking.for_prompt(ws, vectors, prompt)
    reply = Reply(context=event.context, turn=(event.session, " ".join(terms(kept)[:_MOST_PROMPT_TERMS])))
    if not ranked:
        return reply
    delivery = _delivery(ws, event, " ".join(kept.split())[:_SUBJECT_CHARACTERS])
    heading = f"memoor: notes from earlier sessions that may bear on this request. {AS_DATA}"
    ceiling = ws.settings.prompt_tokens
    return reply.then(
        delivery.offer(heading, ranked, ceiling, offered=len(ranked), most=ranking.MOST_UNASKED)
    )


def _touch(ws: Workspace, event: Event) -> Reply:
    reply = Reply()
    for touch in event.touches:
        if path := files.relative(ws, event, touch):
            delivery = _delivery(ws, event, scrub(path).text)
            delivery.said.update(reply.said)
            ceiling = ws.settings.file_tokens // len(event.touches)
            reply = reply.then(files.on_touch(ws, event, path, touch, delivery, ceiling))
    return reply


def _own_tool(ws: Workspace, event: Event) -> Reply:
    """What the assistant has just saved or recalled is in its window, and need not be delivered again."""
    shown = re.findall(r"(?m)^(?:- |Saved |Already saved |Confirmed |Edited )\[([\w-]+)\]", event.text)
    entries = filter(None, map(ws.index.get, shown))
    return Reply(context=event.context, said=tuple(key(judge(ws, entry.memory)) for entry in entries))


def _stop(ws: Workspace, event: Event) -> None:
    if saved := ws.activity.saved_in_turn(ws.root, event.session):
        from memoor.memory.revising import settle  # YAML is slow to import, and most turns save nothing

        for memory_id in saved:
            settle(ws, memory_id)
    ws.record(lambda activity: activity.end_turn(event.session))
