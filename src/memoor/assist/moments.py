"""What to record and what to say at each moment of a session.

Each moment imports only what it needs, because a hook without a server pays for every module.
"""

import re
from typing import TYPE_CHECKING

from memoor.assist import recording
from memoor.assist.delivery import Delivery, Reply, key
from memoor.assist.events import BEFORE_COMMAND, COMMAND, EDIT, OWN_TOOL, PROMPT, READ, START, STOP, Event
from memoor.base.database import transaction
from memoor.learn import capture
from memoor.learn.episodes import ASSISTANT, Episodes
from memoor.memory.verdicts import judge
from memoor.memory.workspace import Workspace

if TYPE_CHECKING:
    from memoor.recall.vectors import MemoryVectors


def respond(ws: Workspace, vectors: "MemoryVectors | None", event: Event) -> Reply:
    """Safe to repeat: an event that a slow server and the hook both handle is recorded once."""
    if event.moment == PROMPT:
        from memoor.assist.prompts import on_prompt

        reply = on_prompt(ws, vectors, event)
    elif event.moment in (READ, EDIT):
        from memoor.assist.touching import on_touches

        reply = on_touches(ws, event)
    elif event.moment == COMMAND:
        from memoor.assist.commands import after_command

        reply = after_command(ws, event)
    else:
        handlers = {START: _start, BEFORE_COMMAND: _before_command, OWN_TOOL: _own_tool, STOP: _stop}
        reply = handlers[event.moment](ws, event)
    delivered = [record.memory for record in reply.records if record.action == "delivered" and record.memory]
    return reply.then(Reply(context=event.context, effects=recording.retrieved(event, delivered)))


def _start(ws: Workspace, event: Event) -> Reply:
    from memoor.assist.brief import brief

    if not event.is_resumed:
        ws.record(lambda activity: activity.begin_window(event.context))
    reply = brief(ws, Delivery.of(ws, event)) if ws.settings.deliver else Reply()
    return reply.then(Reply(effects=(_tidy,)))


def _tidy(ws: Workspace) -> None:
    from memoor.learn.upkeep import tidy

    with transaction(ws.resource(Episodes).db):
        tidy(ws)


def _before_command(ws: Workspace, event: Event) -> Reply:
    if not ws.index.guards():
        return Reply()
    from memoor.assist.guarding import before_command

    return before_command(ws, event, Delivery.of(ws, event))


def _own_tool(ws: Workspace, event: Event) -> Reply:
    """What the assistant has just saved or recalled is in its window, and need not be delivered again."""
    shown = re.findall(r"(?m)^(- |Saved |Already saved |Confirmed |Edited )\[([\w-]+)\]", event.text)
    entries = filter(None, (ws.index.get(memory_id) for _, memory_id in shown))
    said = tuple(key(judge(ws, entry.memory)) for entry in entries)
    return Reply(said=said, effects=recording.retrieved(event, [each for how, each in shown if how == "- "]))


def _stop(ws: Workspace, event: Event) -> Reply:
    if saves := ws.activity.saved_in_turn(ws.root, event.session):
        from memoor.learn import proposals
        from memoor.memory.revising import settle

        for memory_id in saves:
            settle(ws, memory_id)
        if "assistant" in saves.values():
            heard = (ws.index.get(memory_id) for memory_id, by in saves.items() if by == proposals.HEARD)
            proposals.withdraw(ws, [entry.memory for entry in heard if entry and entry.memory.is_proposal])
    ws.record(lambda activity: activity.end_turn(event.session))
    answer = capture.redacted(event.text, recording.MOST_TURN_CHARACTERS)
    return Reply(
        effects=(recording.turn(event, ASSISTANT, answer), recording.in_episode(event, _notice_returns))
    )


def _notice_returns(ws: Workspace, episode: int) -> None:
    from memoor.learn.edits import notice_returns

    notice_returns(ws, episode)
