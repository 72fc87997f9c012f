"""From evidence to an order, and to the decision whether to speak at all.

Each memory gets a score, and so does saying nothing. The weights are those of a conditional logit
fitted by `benchmarks/fit_ranking.py`, so a difference of scores is a log of odds.
"""

import math
from collections.abc import Sequence
from operator import mul
from typing import TYPE_CHECKING, NamedTuple

from memoor.base import clock
from memoor.base.words import terms
from memoor.memory.model import Memory
from memoor.memory.workspace import Workspace
from memoor.recall.signals import Candidate, Doubts, Evidence, Signals, gather

if TYPE_CHECKING:
    from memoor.recall.vectors import MemoryVectors


class Weights(NamedTuple):
    signals: Signals
    doubts: Doubts
    gate: float
    """The least by which the best memory must beat silence to be delivered unasked."""
    small_store_slope: float


# `share` corrects `words`, which overrates a match on a short query; together they always rise with a match.
WITH_MODEL = Weights(
    Signals(11.0, 2.9, 4.1, -4.5, 6.5, 3.4, 2.9, 4.9), Doubts(3.3, 7.6, 11.8, 2.6), -0.25, 0.5
)
WITHOUT_MODEL = Weights(Signals(0, 0, 8.5, -6.5, 5.9, 4.0, 3.2, 5.9), Doubts(3.1, 0, 12.7, 1.5), 0.1, 0.35)

_FITTED_SIZE = 120
_LARGE_STORE_SLOPE = 0.15

MOST_UNASKED = 3
_UNASKED_DEPTH = 12
# A runner-up is delivered if it is nearly as likely as the best, or beyond doubt by itself.
_RUNNER_UP_GAP = 0.8
_BEYOND_DOUBT = 4.0

_RELATED_COSINE = 0.27
# By whether the model is there to find what few words miss.
_RELATED_SHARE = {True: 0.2, False: 0.12}
_ALSO_RELATED = 0.7

_MOST_PRIOR = 0.3
_RECENCY_DAYS = 90
_CONFIRMATIONS_THAT_COUNT = 3


class Ranked(NamedTuple):
    memory: Memory
    score: float
    why: str


def for_prompt(ws: Workspace, vectors: "MemoryVectors | None", prompt: str) -> list[Ranked]:
    """The memories that pass the relevance gate, best first; usually none to three."""
    evidence = gather(ws, vectors, prompt, _UNASKED_DEPTH)
    scored = _scored(evidence)
    gate = gate_for(WITH_MODEL if evidence.has_model else WITHOUT_MODEL, ws.postings.size)
    best = max((score for score, candidate in scored if not candidate.entry.memory.muted), default=0.0)
    # A memory on the very code that a request names needs no other evidence.
    passing = [
        (score, each) for score, each in scored if passes(score, best, gate) or each.signals.named == 1
    ]
    return _ordered(passing, prompt)


def gate_for(weights: Weights, size: int) -> float:
    """The fewer memories there are, the less likely one resembles a prompt by chance."""
    scale = math.log(max(size, 1) / _FITTED_SIZE)
    return weights.gate + scale * (weights.small_store_slope if scale < 0 else _LARGE_STORE_SLOPE)


def passes(score: float, best: float, gate: float) -> bool:
    return score >= gate and (score >= best - _RUNNER_UP_GAP or score >= gate + _BEYOND_DOUBT)


def for_query(ws: Workspace, vectors: "MemoryVectors | None", query: str, depth: int) -> list[Ranked]:
    """Whatever is related to a query that someone asked on purpose, best first."""
    evidence = gather(ws, vectors, query, depth)
    scored = _scored(evidence)
    # A query that is nearer to small talk or a general question than to any memory has no answer here.
    bar = max(1.0, evidence.doubts.generic / _RELATED_COSINE)
    if not any(_is_related(candidate, bar) for _, candidate in scored):
        return []
    return _ordered([each for each in scored if _is_related(each[1], _ALSO_RELATED)], query)


def prior(memory: Memory) -> float:
    """Private memories lean towards the recent, and the team's towards the confirmed. It only breaks ties."""
    if memory.scope == "team":
        return (
            _MOST_PRIOR * min(len(memory.confirmed_by), _CONFIRMATIONS_THAT_COUNT) / _CONFIRMATIONS_THAT_COUNT
        )
    return _MOST_PRIOR * math.exp(-clock.days_since(max(memory.created, memory.confirmed)) / _RECENCY_DAYS)


def _scored(evidence: Evidence) -> list[tuple[float, Candidate]]:
    """Each candidate's lead over silence. One that is not embedded yet is judged as without the model."""
    scored = []
    for candidate in evidence.candidates:
        weights = WITH_MODEL if candidate.is_embedded else WITHOUT_MODEL
        scored.append(
            (_dot(weights.signals, candidate.signals) - _dot(weights.doubts, evidence.doubts), candidate)
        )
    return scored


def _dot(weights: Sequence[float], values: Sequence[float]) -> float:
    return float(sum(map(mul, weights, values)))


def _is_related(candidate: Candidate, bar: float) -> bool:
    signals = candidate.signals
    return (
        bool(candidate.code)
        or signals.best_part >= _RELATED_COSINE * bar
        or signals.share >= _RELATED_SHARE[candidate.is_embedded] * bar
        or candidate.covers_query
    )


def _ordered(scored: list[tuple[float, Candidate]], query: str) -> list[Ranked]:
    # `why` shows the asker's words rather than their stems, and only words that the memory holds too.
    spelled = (
        {term: word.strip("`'\".,:;?!()") for word in query.split()[:80] for term in terms(word)}
        if scored
        else {}
    )
    ranked = [(score + prior(each.entry.memory), each.entry.doc, each) for score, each in scored]
    ranked.sort(key=lambda row: row[:2], reverse=True)
    return [Ranked(each.entry.memory, score, _why(each, spelled)) for score, _, each in ranked]


def _why(candidate: Candidate, spelled: dict[str, str]) -> str:
    signals, reasons = candidate.signals, []
    if candidate.code:
        reasons.append(candidate.code)
    if signals.best_part >= _RELATED_COSINE * _ALSO_RELATED:
        reasons.append(f"similar meaning ({signals.best_part:.2f})")
    if words := [
        spelled[term] if spelled.get(term, "").isalpha() and term.isascii() else term
        for term in candidate.matched
    ]:
        reasons.append(f"words: {', '.join(list(dict.fromkeys(words))[:5])}")
    return "; ".join(reasons)
