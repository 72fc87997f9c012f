"""The strict gate: whether a prompt clearly returns to the subject of an earlier conversation."""

import heapq
import re
from typing import TYPE_CHECKING, NamedTuple

from memoor.base.words import terms
from memoor.learn.episodes import ASSISTANT, USER, Episodes
from memoor.learn.passages.amendments import latest_word
from memoor.learn.passages.index import POSITION_BITS, PassageIndex, Row, catch_up, existing, opened
from memoor.learn.passages.passage import Passage
from memoor.learn.passages.wording import Wording
from memoor.memory.workspace import Workspace
from memoor.recall import generic

if TYPE_CHECKING:
    from memoor.recall.model import Model, Vectors

_LOOKING_BACK = (
    r"\b(?:(?:did|had|have|were|didn't) we|did you|we (?:\w+ed|had|chose|said|went|left|were|took|found)"
    r"|you (?:\w+ed|said|told|found)|last (?:time|week|month|session)|yesterday|earlier|the other day|ago"
    r"|back to|pick(?:ing)? up|continue|resume|revisit|remind me|remember|again|previous(?:ly)?)\b"
)
_MOST_CHARACTERS = 2000
_MOST_POSTINGS = 600
_CANDIDATES = 8
_FEWEST_SUBJECT_TERMS = 2
_FEWEST_NEW_TERMS = 3
_SELDOM = 0.005


class Bar(NamedTuple):
    share: float
    """Of the prompt's weight, that the past exchange must hold."""
    weight: float
    cosine: float


# By whether the model is there, and whether the prompt itself speaks of the past.
_BARS = {
    (True, True): Bar(0.45, 0.9, 0.45),
    (True, False): Bar(0.7, 1.8, 0.62),
    (False, True): Bar(0.6, 1.1, 0.0),
    (False, False): Bar(0.85, 2.2, 0.0),
}


class _Exchange(NamedTuple):
    """A passage that matched, with the request or the answer that belongs to it."""

    rows: list[Row]
    matched: list[str]
    weight: float


def returning_to(
    ws: Workspace,
    model: "Model | None",
    model_name: str,
    prompt: str,
    session: str,
    *,
    vector: "Vectors | None" = None,
) -> Passage | None:
    """What another conversation had to say on this prompt's subject. Usually nothing."""
    prompt = prompt[:_MOST_CHARACTERS]
    asked = terms(prompt)
    if len({*asked} - generic.TERMS) < _FEWEST_SUBJECT_TERMS:
        return None
    current = ws.resource(Episodes).find(session)
    catch_up(ws, ws.deadline, ignoring=current)
    index = opened(ws)
    wording = Wording(index, asked)
    looks_back = re.search(_LOOKING_BACK, prompt.lower()) is not None
    has_model = model is not None and index.mark("model") == model_name
    exchanges = _exchanges(index, wording, current)
    passing = [each for each in exchanges if _holds_enough(each, wording, _BARS[has_model, looks_back])]
    if passing and model and has_model:
        passing = _near(
            index, model.embed(prompt) if vector is None else vector, passing, wording, looks_back
        )
    answers = existing(ws, [row for each in passing if (row := _telling(index, each, wording, looks_back))])
    if not answers:
        return None
    others = existing(ws, [row for each in exchanges if (row := _telling(index, each, wording, looks_back))])
    latest = latest_word(answers[0], others, wording)
    return latest.passage._replace(
        why=f"returns to an earlier conversation; words: {', '.join(passing[0].matched[:5])}"
    )


def _exchanges(index: PassageIndex, wording: Wording, current: int | None) -> list[_Exchange]:
    """Best first, and of equals the latest."""
    scores = wording.scores(wording.postings(index, _MOST_POSTINGS, commits=False))
    others = [(score, number) for number, score in scores.items() if number >> POSITION_BITS != current]
    best = [number for _, number in heapq.nlargest(_CANDIDATES, others)]
    rows = index.rows(number + step for number in best for step in (-1, 0, 1))
    exchanges = []
    for row in filter(None, map(rows.get, best)):
        other = rows.get(row.id + (-1 if row.passage.speaker == ASSISTANT else 1))
        pair = [row, other] if other else [row]
        matched = wording.matched({term for each in pair for term in each.terms})
        exchanges.append(_Exchange(pair, matched, wording.weight(matched)))
    return sorted(exchanges, key=lambda each: (each.weight, each.rows[0].passage.at), reverse=True)


def _holds_enough(exchange: _Exchange, wording: Wording, bar: Bar) -> bool:
    has_subject = len({*exchange.matched} - generic.TERMS) >= _FEWEST_SUBJECT_TERMS
    return has_subject and exchange.weight >= max(bar.weight, bar.share * wording.total)


def _near(
    index: PassageIndex, vector: "Vectors", exchanges: list[_Exchange], wording: Wording, looks_back: bool
) -> list[_Exchange]:
    """Those whose meaning agrees. One that is not embedded yet is judged as without the model."""
    from memoor.learn.passages.vectors import cosines

    known = cosines(index, vector, [row.id for each in exchanges for row in each.rows])

    def passes(exchange: _Exchange) -> bool:
        if found := [known[row.id] for row in exchange.rows if row.id in known]:
            return max(found) >= _BARS[True, looks_back].cosine
        return _holds_enough(exchange, wording, _BARS[False, looks_back])

    return [*filter(passes, exchanges)]


def _telling(index: PassageIndex, exchange: _Exchange, wording: Wording, looks_back: bool) -> Row | None:
    """The side of the exchange that tells something which the prompt does not, if either does.

    "Done, and the tests pass" follows any request. So it must name the subject itself, or else be asked for
    and hold words that are seldom said.
    """
    seldom = max(index.mark("size") * _SELDOM, 1)
    telling = []
    for row in exchange.rows:
        news = {*row.terms} - wording.weights.keys() - generic.TERMS
        if len(news) < _FEWEST_NEW_TERMS or (row.passage.speaker == USER and row.passage.text.endswith("?")):
            continue
        names_subject = bool(wording.matched({*row.terms} - generic.TERMS))
        if names_subject or (
            looks_back and sum(index.frequency(t) <= seldom for t in news) >= _FEWEST_NEW_TERMS
        ):
            telling.append((names_subject, len(news), row.id, row))
    return max(telling)[-1] if telling else None
