"""What to record and what to say when a shell command has run."""

from memoor.assist import recording
from memoor.assist.delivery import Delivery, Reply
from memoor.assist.events import Event
from memoor.base.words import clip
from memoor.learn import capture, fixes
from memoor.memory.workspace import Workspace

_MOST_OUTPUT_CHARACTERS = 64_000
_MOST_COMMAND_CHARACTERS = 2000
_CEILING = 300
_MOST_ADVICE = 2
_HEADING = "memoor: this has happened before. It is an observation, not an order."


def after_command(ws: Workspace, event: Event) -> Reply:
    if capture.names_excluded(ws, event.command) or capture.works_in_excluded(ws, event.folder):
        return Reply()
    command = capture.redacted(event.command, _MOST_COMMAND_CHARACTERS)
    output = capture.without_excluded(ws, capture.redacted(event.text, _MOST_OUTPUT_CHARACTERS))
    learn = recording.in_episode(
        event, lambda ws, episode: fixes.record(ws, episode, event.key, command, output, event.failed)
    )
    advice = fixes.advise(ws, command, output, event.failed) if ws.settings.deliver else []
    if not advice:
        return Reply(effects=(learn,))
    delivery = Delivery.of(ws, event, command[:120])
    unsaid = [each for each in advice if each.key not in delivery.said][:_MOST_ADVICE]
    room = (_CEILING - 30) // max(len(unsaid), 1)
    lines = ["- " + clip(" ".join(each.text.split()), room) for each in unsaid]
    told = delivery.note("\n".join([_HEADING, *lines]), [each.key for each in unsaid]) if unsaid else Reply()
    return Reply(effects=(learn,)).then(told)
