"""What a query says for each candidate passage: its words and meaning, its neighbours', and its thread's."""

import heapq
import json
import math
import time
from collections import Counter
from typing import TYPE_CHECKING, NamedTuple

from memoor.base.words import terms
from memoor.learn.episodes import ASSISTANT, USER
from memoor.learn.passages import periods
from memoor.learn.passages.index import AMONG, POSITION_BITS, PassageIndex, Row
from memoor.learn.passages.wording import Wording
from memoor.memory.workspace import Workspace

if TYPE_CHECKING:
    from memoor.recall.model import Vectors

_MOST_POSTINGS = 20_000
_MOST_IN_PERIOD = 100
_AMPLE_WEIGHT = 4
_TYPICAL_TERMS = 20
_TYPICAL_THREAD = 20


class Signals(NamedTuple):
    """What speaks for one passage. Each is about 0 to 1."""

    words: float
    """The share of the query's weight that it holds."""
    weight: float
    """That weight itself: several rare words are better evidence than all of a short query."""
    words_before: float
    """That the passage before it holds: an answer seldom repeats the question."""
    words_around: float
    """That it holds together with two passages on either side."""
    words_in_thread: float
    meaning: float
    meaning_before: float
    meaning_after: float
    meaning_in_thread: float
    speaker: float
    """The query names who said it."""
    period: float
    """The query names when it was said."""
    substance: float
    """It has words enough to tell something."""
    asks: float
    """It ends in a question."""


class Candidate(NamedTuple):
    row: Row
    signals: Signals
    matched: list[str]
    is_embedded: bool


def gather(
    ws: Workspace, index: PassageIndex, query: str, vector: "Vectors | None", depth: int
) -> tuple[Wording, list[Candidate]]:
    """Evidence on the `depth` best passages by each of words and meaning, and on their neighbours."""
    speakers, wording = _speakers_and_wording(index, terms(query))
    postings = wording.postings(index, _MOST_POSTINGS)
    by_words, period = wording.scores(postings), periods.named_in(query, time.time())
    seeds = heapq.nlargest(depth, by_words, by_words.__getitem__)
    if period:
        select = "SELECT id FROM passages WHERE at BETWEEN ? AND ? ORDER BY at"
        seeds += heapq.nlargest(
            _MOST_IN_PERIOD, index.column(select, *period.reach), lambda n: by_words.get(n, 0)
        )
    cosines: dict[int, float] = {}
    if vector is not None:
        from memoor.learn.passages import vectors

        seeds += ws.resource(vectors.PassageVectors).nearest(index, vector, depth)
        cosines = vectors.cosines(index, vector, _around(seeds, 2))
    rows = index.rows(_around(seeds, 1))
    held: dict[int, set[str]] = {}
    for term, ids in postings.items():
        for number in _around(seeds, 3).intersection(ids):
            held.setdefault(number, set()).add(term)
    threads, nearest = _thread_weights(index, wording, postings, rows), _nearest_in_threads(cosines)
    total, candidates = wording.total or 1.0, []
    for number, row in rows.items():
        said, thread, own = row.passage, number >> POSITION_BITS, cosines.get(number, 0.0)
        signals = Signals(
            wording.weight(row.terms) / total,
            min(wording.weight(row.terms) / _AMPLE_WEIGHT, 1.0),
            by_words.get(number - 1, 0.0) / total,
            wording.weight({term for near in _around([number], 2) for term in held.get(near, ())}) / total,
            threads.get(thread, 0.0) / total,
            own,
            cosines.get(number - 1, own),
            cosines.get(number + 1, own),
            nearest.get(thread, 0.0),
            said.speaker in speakers,
            period.nearness(said.at) if period else 0.0,
            min(math.log1p(len(row.terms)) / math.log1p(_TYPICAL_TERMS), 1.0),
            said.text.endswith("?"),
        )
        candidates.append(Candidate(row, signals, wording.matched(row.terms), number in cosines))
    return wording, candidates


def _speakers_and_wording(index: PassageIndex, asked: list[str]) -> tuple[set[str], Wording]:
    """People seldom say their own name, so a speaker's name is not looked for in the text."""
    names = {name: set(terms(name)) for name in index.column("SELECT name FROM speakers")}
    named = {name for name in names.keys() - {USER, ASSISTANT} if names[name] and names[name] <= {*asked}}
    subject = [term for term in asked if not any(term in names[name] for name in named)]
    return named, Wording(index, subject or asked)


def _around(ids: list[int], reach: int) -> set[int]:
    return {number + step for number in ids for step in range(-reach, reach + 1)}


def _thread_weights(
    index: PassageIndex, wording: Wording, postings: dict[str, list[int]], rows: dict[int, Row]
) -> dict[int, float]:
    """BM25 with each thread as one document, so that a long conversation does not match everything."""
    wanted = json.dumps([*{number >> POSITION_BITS for number in rows}])
    sizes = dict(index.db.execute(f"SELECT id, size FROM threads WHERE id {AMONG}", (wanted,)))
    weights = dict.fromkeys(sizes, 0.0)
    for term, ids in postings.items():
        counts = Counter(number >> POSITION_BITS for number in ids)
        for thread in counts.keys() & sizes:
            length = 0.5 + 0.5 * sizes[thread] / _TYPICAL_THREAD
            weights[thread] += wording.weights[term] * counts[thread] / (counts[thread] + length)
    return weights


def _nearest_in_threads(cosines: dict[int, float]) -> dict[int, float]:
    return {number >> POSITION_BITS: cosines[number] for number in sorted(cosines, key=cosines.__getitem__)}
