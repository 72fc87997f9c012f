"""The memories to deliver when a file is read or edited."""

from typing import NamedTuple

from memoor.assist.delivery import AS_DATA, Delivery, Reply
from memoor.assist.events import EDIT, Event, Touch
from memoor.base.words import tokens
from memoor.graph.symbols import Symbol
from memoor.memory import anchored
from memoor.memory.anchored import Link
from memoor.memory.model import ALARMS, Anchor
from memoor.memory.verdicts import judge
from memoor.memory.workspace import Workspace
from memoor.recall import signals
from memoor.recall.naming import linked_to
from memoor.recall.selection import load

_TOUCHED, _WHOLE_FILE, _ELSEWHERE_IN_FILE, _AROUND = 3.0, 2.0, 1.0, 0.8
_INFERRED_SHARE = 0.7
_MOST_PROMPT_BONUS = 1.9
_MOST_ASKED = 5
_MOST_WALKED = 2


class Touched(NamedTuple):
    path: str
    touch: Touch
    symbols: list[Symbol]
    touched: list[Symbol]

    @property
    def innermost(self) -> list[Symbol]:
        """The touched symbols that hold no other touched one, each name once."""
        owners = {symbol.name.rpartition(".")[0] for symbol in self.touched}
        return list({symbol.name: symbol for symbol in self.touched if symbol.name not in owners}.values())


def memories(ws: Workspace, event: Event, at: Touched, delivery: Delivery, ceiling: int) -> Reply:
    if not ws.index.has_anchors():
        return Reply()
    path, symbols, touched = at.path, at.symbols, {symbol.name for symbol in at.touched}
    # This turn's saves are fingerprinted again when it ends, so a change under one is no news yet. They are
    # not left out otherwise: a person or another session may have saved them, and a subagent has not seen them.
    unsettled = ws.activity.saved_in_turn(ws.root, event.session)
    own = ws.index.docs_of(unsettled)
    links = anchored.in_file(ws, path, symbols)
    question = Reply()
    if event.moment == EDIT:
        present = {symbol.name for symbol in symbols}
        edited = [
            link
            for link in links
            if link.doc not in own and (link.target.symbol in touched or link.target.symbol not in present)
        ]
        question = _ask_to_confirm(ws, path, edited, delivery)
    weights = {link: _weight(link, path, touched) for link in [*links, *anchored.around(ws, path)]}
    reasons = _ranked(ws, event, weights)
    if at.touch.lines:
        reasons |= {doc: why for doc, why in _linked(ws, at.innermost).items() if doc not in reasons}
    heading = f"memoor: notes anchored to {path}. {AS_DATA}"
    room = ceiling - tokens(question.text) - 1
    ranked = (
        each
        for each in load(ws, reasons)
        if each.memory.id not in unsettled or not judge(ws, each.memory).is_stale
    )
    return delivery.offer(heading, ranked, room, offered=len(reasons)).then(question)


def _linked(ws: Workspace, innermost: list[Symbol]) -> dict[int, str]:
    """Memories on what the touched code calls, extends or overrides, where the touch is narrow enough to tell."""
    if len(innermost) > _MOST_WALKED:
        return {}
    found = (item for symbol in innermost for item in linked_to(ws, symbol).items())
    return dict([(doc, why) for doc, (strength, why) in found if strength == 1][:_MOST_WALKED])


def _weight(link: Link, path: str, touched: set[str]) -> float:
    if link.target.path != path:
        weight = _AROUND
    elif link.target.symbol:
        # A method is nearer to the touched lines than the class around it.
        weight = (
            _TOUCHED + link.target.symbol.count(".") / 10
            if link.target.symbol in touched
            else _ELSEWHERE_IN_FILE
        )
    else:
        weight = _WHOLE_FILE
    return weight * (_INFERRED_SHARE if link.inferred else 1.0)


def _ranked(ws: Workspace, event: Event, weights: dict[Link, float]) -> dict[int, str]:
    """Each doc with its reason, by the lines touched, then by the words of the current prompt."""
    by_prompt: dict[int, float] = {}
    if len(weights) > 1:
        by_prompt = signals.word_scores(ws, signals.term_weights(ws, ws.activity.prompt_terms(event.session)))

    def rank(link: Link) -> tuple[float, int]:
        return weights[link] + min(by_prompt.get(link.doc, 0.0) / 2, _MOST_PROMPT_BONUS), link.doc

    reasons: dict[int, str] = {}
    for link in sorted(weights, key=rank, reverse=True):
        reasons.setdefault(link.doc, link.why)
    return reasons


def _ask_to_confirm(ws: Workspace, path: str, edited: list[Link], delivery: Delivery) -> Reply:
    """Ask once about each memory whose code this edit changed, while the assistant still knows why."""
    stale = []
    for entry in ws.index.entries(
        [*{link.doc: None for link in edited if not link.inferred}][-4 * _MOST_ASKED :]
    ):
        memory = entry.memory
        if f"asked {memory.id}" in delivery.said or memory.replaced_by or memory.muted:
            continue
        here = memory._replace(anchors=tuple(anchor for anchor in memory.anchors if not anchor.inferred))
        alarms = (each for each in judge(ws, here).anchors if each.state in ALARMS and not each.detail)
        if any(path in (each.anchor.path, Anchor(each.now or "").path) for each in alarms):
            stale.append(memory.id)
    if not (stale := stale[:_MOST_ASKED]):
        return Reply()
    text = (
        f"memoor: this edit changed the code under {', '.join(f'[{each}]' for each in stale)}. When you have "
        "finished with it, call revise(id, confirm) if the note still holds, or revise(id, replace, text)."
    )
    return Reply(text, said=tuple(f"asked {each}" for each in stale))
