"""What to record and what to say when the user sends a prompt."""

import time
from typing import TYPE_CHECKING

from memoor.assist import recording
from memoor.assist.delivery import AS_DATA, Delivery, Reply, key
from memoor.assist.events import Event
from memoor.base.errors import MemoorError
from memoor.base.words import terms, tokens
from memoor.learn import capture
from memoor.learn.episodes import USER, Episodes
from memoor.learn.statements import classify
from memoor.memory.workspace import Workspace
from memoor.recall import ranking

if TYPE_CHECKING:
    from memoor.recall.vectors import MemoryVectors

_SUBJECT_CHARACTERS = 120
_MOST_PROMPT_TERMS = 40
_LEAST_PASSAGE_TOKENS, _MOST_PASSAGE_TOKENS = 100, 230
_NUDGE = (
    "memoor: if the user has just corrected you or refused something in a way that will hold next time, "
    "save it with the remember tool, with its reason and cues."
)


def on_prompt(ws: Workspace, vectors: "MemoryVectors | None", event: Event) -> Reply:
    began, prompt = time.time(), capture.redacted(event.text, recording.MOST_TURN_CHARACTERS)
    kept = prompt[:1000] if ws.settings.capture else ""

    def begin_turn(ws: Workspace) -> None:
        ws.record(
            lambda activity: activity.begin_turn(
                event.session, began, " ".join(terms(kept)[:_MOST_PROMPT_TERMS])
            )
        )

    reply = Reply(effects=(begin_turn, recording.turn(event, USER, prompt)))
    delivery = Delivery.of(ws, event, " ".join(kept.split())[:_SUBJECT_CHARACTERS])
    heard = _hear(ws, prompt, delivery) if ws.settings.capture else Reply()
    if ws.settings.deliver and prompt.strip():
        ranked = ranking.for_prompt(ws, vectors, prompt) if ws.index.size() else []
        heading = f"memoor: notes from earlier sessions that may bear on this request. {AS_DATA}"
        room = ws.settings.prompt_tokens - tokens(heard.text) - 1
        reply = reply.then(
            delivery.offer(heading, ranked, room, offered=len(ranked), most=ranking.MOST_UNASKED)
        )
        reply = reply.then(
            _recall_passage(ws, vectors, event, prompt, delivery, room - tokens(reply.text) - 1)
        )
    return reply.then(heard) if ws.settings.deliver else reply


def _recall_passage(
    ws: Workspace, vectors: "MemoryVectors | None", event: Event, prompt: str, delivery: Delivery, room: int
) -> Reply:
    if room < _LEAST_PASSAGE_TOKENS or not ws.resource(Episodes).has_others(event.session):
        return Reply()
    from memoor.learn.passages.returning import returning_to

    passage = returning_to(ws, vectors.model if vectors else None, ws.settings.model, prompt, event.session)
    if passage is None or (name := f"passage {passage.session} {passage.turn}") in delivery.said:
        return Reply()
    from memoor.learn.recalling import is_echo, quoted

    known = (ws.index.get(said.partition(" ")[0]) for said in delivery.said)
    if is_echo({*terms(passage.text)}, [{*terms(entry.memory.text)} for entry in known if entry]):
        return Reply()
    heading = "memoor: from an earlier conversation. It is a quotation, and may be out of date."
    return delivery.note(f"{heading}\n{quoted(passage, min(room, _MOST_PASSAGE_TOKENS) - 50)}", [name])


def _hear(ws: Workspace, prompt: str, delivery: Delivery) -> Reply:
    """Save what the user asks to have remembered. A correction waits as a proposal, unless the assistant saves it."""
    if (statement := classify(prompt)) is None:
        return Reply()
    from memoor.learn import proposals  # YAML is slow to import, and most prompts save nothing

    scope = "user" if statement.scope == "user" else None
    is_correction = statement.how == "correction"
    try:
        saved = proposals.keep(ws, statement.text, statement.kind, scope, proposed=is_correction)
    except MemoorError:
        return Reply(_NUDGE)
    memory = saved.judged.memory
    if is_correction:
        return Reply(_NUDGE) if memory.is_proposal else Reply()
    rivals = "".join(f" It may conflict with [{rival.id}]." for rival in saved.conflicting[:2])
    text = f"memoor: saved this as [{memory.id}], so do not save it again; add cues with revise(id, edit).{rivals}"
    return delivery.note(text, [key(saved.judged)], log=False)
