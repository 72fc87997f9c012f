"""Telling the assistant that it has broken a guard, or is about to."""

from memoor.assist.delivery import Delivery, Reply
from memoor.assist.events import Event, Touch
from memoor.memory import guards
from memoor.memory.model import Memory
from memoor.memory.verdicts import judge
from memoor.memory.workspace import Workspace
from memoor.recall.packing import item
from memoor.recall.selection import Hit

_MOST_GUARDS = 2
_MOST_LINES = 5
_ITEM_TOKENS = 110


def on_edit(ws: Workspace, path: str, touch: Touch, delivery: Delivery) -> Reply:
    """Said each time, even if the memory is in the window already."""
    lines: dict[Memory, list[str]] = {}
    for violation in guards.added_violations(ws, _active(ws), path, touch.before or ""):
        # Without the file as it was, only the changed lines tell a new match from an old one.
        is_new = touch.before is not None or not touch.lines
        if is_new or any(first <= violation.line <= last for first, last in touch.lines):
            lines.setdefault(violation.memory, []).append(str(violation.line))
    reply = Reply()
    for memory in list(lines)[:_MOST_GUARDS]:
        where = f"{path}:{','.join(lines[memory][:_MOST_LINES])}"
        heading = (
            f"memoor: this edit adds what a rule forbids, at {where}. Undo it, or tell the user why not."
        )
        reply = reply.then(_tell(ws, heading, memory, "an edit broke its guard", delivery))
    return reply


def before_command(ws: Workspace, event: Event, delivery: Delivery) -> Reply:
    matching = guards.forbidding(_active(ws), event.command)
    if refusing := next((memory for memory in matching if guards.is_accepted(ws, memory)), None):
        heading = "memoor refused this command, because of a rule that the user set:"
        return _tell(ws, heading, refusing, "its guard refused a command", delivery)._replace(refuses=True)
    reply = Reply()
    for memory in matching[:_MOST_GUARDS]:
        heading = (
            "memoor: a rule from the repository forbids this command. It was not refused, because the user "
            f"has not accepted the rule (`memoor confirm {memory.id}` does)."
        )
        reply = reply.then(_tell(ws, heading, memory, "its guard warned of a command", delivery))
    return reply


def _active(ws: Workspace) -> list[Memory]:
    return [memory for memory in guards.guarding(ws) if not memory.muted]


def _tell(ws: Workspace, heading: str, memory: Memory, why: str, delivery: Delivery) -> Reply:
    hit = Hit(judge(ws, memory), 0.0, why)
    return delivery.insist(f"{heading}\n{item(ws, hit, _ITEM_TOKENS)}", hit)
