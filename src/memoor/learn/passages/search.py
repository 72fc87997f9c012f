"""Finding what was said before, for someone who asks."""

import math
import time
from collections import Counter
from operator import mul
from typing import TYPE_CHECKING

from memoor.base import clock
from memoor.learn import commits
from memoor.learn.passages.amendments import latest_word
from memoor.learn.passages.evidence import Candidate, Signals, gather
from memoor.learn.passages.index import POSITION_BITS, catch_up, existing, opened
from memoor.learn.passages.passage import Passage
from memoor.learn.passages.wording import Wording
from memoor.memory.workspace import Workspace
from memoor.recall import ranking, signals

if TYPE_CHECKING:
    from memoor.recall.model import Model, Vectors

# A conditional logit fitted to the development half of `benchmarks/locomo.py`.
WITH_MODEL = Signals(0.8, 2.1, 0.6, 3.9, 2.8, 3.6, 3.2, 0.9, 4.6, 2.8, 4.0, 3.5, -0.6)
WITHOUT_MODEL = Signals(0.9, 3.5, 1.5, 4.1, 4.3, 0, 0, 0, 0, 2.8, 3.9, 2.1, -0.9)
# Each doubling of the results from one conversation costs this much, so that others get a hearing.
_CROWDING = 0.6

_LEAST_DEPTH = 40
_MOST_QUERY_CHARACTERS = 4000
_RELATED_COSINE = 0.35
_RELATED_SHARE = 0.3
# What trails the best by more than this log of odds is noise.
_MOST_GAP = 9.0
_AMENDED_RESULTS = 3
_AMENDMENT_GAP = 7.0
# A memory was written to be remembered, and is checked against the code; a remark was not.
_HANDICAP = 1.0
_TYPICAL_GENERICNESS = 0.3


def search(
    ws: Workspace,
    model: "Model | None",
    model_name: str,
    query: str,
    limit: int = 8,
    *,
    vector: "Vectors | None" = None,
    genericness: float = _TYPICAL_GENERICNESS,
    kind: str | None = None,
) -> list[Passage]:
    """Best first, one passage for a turn or commit; none if nothing is related.

    Scores fall along the list and are on the scale of memories', so a merge by score keeps both orders.
    `vector` and `genericness` are the query's, if the caller has them from ranking memories.
    """
    commits.follow(ws, ws.deadline)
    catch_up(ws, ws.deadline)
    index, query = opened(ws), query[:_MOST_QUERY_CHARACTERS]
    if not index.mark("size"):
        return []
    if model is None or index.mark("model") != model_name:
        vector = None
    elif vector is None:
        vector = model.embed(query)
    wording, candidates = gather(ws, index, query, vector, max(limit * 2, _LEAST_DEPTH))
    alive = {row.id for row in existing(ws, [each.row for each in candidates])}
    scored = _scored(
        [each for each in candidates if each.row.id in alive and kind in (None, each.row.passage.kind)]
    )
    related = [each for _, each in scored if _is_related(each)]
    if not related:
        return []
    scored = [(score, each) for score, each in scored if score >= scored[0][0] - _MOST_GAP]
    shift = _on_memories_scale(related[0], wording, genericness) - scored[0][0]
    found = [
        each.row.passage._replace(score=score + shift, why=why)
        for (score, _), (each, why) in zip(scored[:limit], _amendments_first(scored, wording), strict=False)
    ]
    return commits.with_targets(ws, found, ws.deadline or time.monotonic() + commits.LINKING_SECONDS)


def _scored(candidates: list[Candidate]) -> list[tuple[float, Candidate]]:
    """Best first, without further pieces of one text and without repetitions."""
    scored = [
        (sum(map(mul, WITH_MODEL if each.is_embedded else WITHOUT_MODEL, each.signals)), each)
        for each in candidates
    ]
    scored.sort(key=lambda pair: (pair[0], pair[1].row.passage.at), reverse=True)
    seen: set[object] = set()
    by_thread: Counter[int] = Counter()
    distinct = []
    for score, each in scored:
        source, text = each.row.turn or each.row.passage.commit, each.row.passage.text
        if source not in seen and text not in seen:
            by_thread[thread := each.row.id >> POSITION_BITS] += 1
            distinct.append((score - _CROWDING * math.log2(by_thread[thread]), each))
            seen |= {source, text}
    return sorted(distinct, key=lambda pair: -pair[0])


def _is_related(candidate: Candidate) -> bool:
    found = candidate.signals
    return found.meaning >= _RELATED_COSINE or found.words >= _RELATED_SHARE or found.period == 1


def _on_memories_scale(best: Candidate, wording: Wording, genericness: float) -> float:
    """The score of a memory that matched as well, less the handicap."""
    weights = ranking.WITH_MODEL if best.is_embedded else ranking.WITHOUT_MODEL
    matched, padded, cosine = wording.weight(best.matched), wording.total + 2, best.signals.meaning
    speaking = signals.Signals(cosine, cosine, matched / padded**0.5, matched / padded, 0, 0, 0, 0)
    doubts = signals.Doubts(1, genericness, 1 / (1 + wording.total), 0)
    return float(sum(map(mul, weights.signals, speaking)) - sum(map(mul, weights.doubts, doubts)) - _HANDICAP)


def _amendments_first(scored: list[tuple[float, Candidate]], wording: Wording) -> list[tuple[Candidate, str]]:
    """Each with the reason for its place."""
    by_id = {each.row.id: each for _, each in scored}
    rivals = [each.row for score, each in scored if score >= scored[0][0] - _AMENDMENT_GAP]
    ordered: dict[int, str] = {}
    for place, (_, each) in enumerate(scored):
        # Who names a date wants what was said then.
        if place < _AMENDED_RESULTS and not each.signals.period:
            latest = latest_word(each.row, rivals, wording)
            if latest is not each.row:
                ordered.setdefault(
                    latest.id, f"may amend what was said on {clock.iso(each.row.passage.at)[:10]}"
                )
        ordered.setdefault(each.row.id, "")
    return [(by_id[number], _why(by_id[number], note)) for number, note in ordered.items()]


def _why(candidate: Candidate, note: str) -> str:
    found = candidate.signals
    reasons = (
        note,
        f"similar meaning ({found.meaning:.2f})" if found.meaning >= _RELATED_COSINE else "",
        f"words: {', '.join(candidate.matched[:5])}" if candidate.matched else "",
        "said at that time" if found.period else "",
    )
    return "; ".join(filter(None, reasons)) or "part of a related conversation"
