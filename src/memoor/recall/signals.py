"""The evidence that a query gives for each candidate memory: its words, its meaning and the code it names."""

import heapq
import math
import re
from typing import TYPE_CHECKING, NamedTuple

from memoor.base.words import terms
from memoor.memory.index import Entry
from memoor.memory.mentions import mentions, names
from memoor.memory.workspace import Workspace
from memoor.recall import generic
from memoor.recall.naming import Naming, namings_of

if TYPE_CHECKING:
    from concurrent.futures import Future

    from memoor.recall.model import Model, Vectors
    from memoor.recall.vectors import Closeness, MemoryVectors

_MOST_CHARACTERS = 4000
_MOST_POSTINGS = 3000
_PASTE_LINES = 4
_GENERIC_WEIGHT = 0.3
_PART_WEIGHT = 0.5
_AMPLE_WEIGHT = 12
_PASTED_WEIGHT = 0.5
# A store of three memories says nothing about how rare a word is, so rarity is judged as if it held more.
_LEAST_SIZE = 100
_TYPICAL_TERMS = 40
_K1, _B = 1.2, 0.75


class Signals(NamedTuple):
    """What speaks for one memory. Each is about 0 to 1."""

    whole: float
    best_part: float
    words: float
    """BM25, scaled by the query's length."""
    share: float
    """Of the query's weight that the memory's words cover."""
    named: float
    """The request names code that the memory is anchored to."""
    pasted: float
    """A pasted log or traceback does."""
    nearby: float
    """The memory is anchored to the class, a member or the file of code that is named."""
    linked: float
    """It is anchored to what that code calls or extends, or to a caller."""


class Doubts(NamedTuple):
    """What speaks for saying nothing."""

    always: float
    generic: float
    slight: float
    """The prompt has few words of substance."""
    other_code: float
    """It is about named code that no memory is anchored to."""


class Candidate(NamedTuple):
    entry: Entry
    signals: Signals
    matched: list[str]
    """The query's terms that it holds, weightiest first."""
    code: str
    """How named code led to it."""
    is_embedded: bool
    covers_query: bool


class Evidence(NamedTuple):
    candidates: list[Candidate]
    doubts: Doubts
    has_model: bool


def gather(ws: Workspace, vectors: "MemoryVectors | None", query: str, depth: int) -> Evidence:
    """Evidence on the `depth` best memories by each of words, meaning and named code."""
    query, ends = _parts(query)
    is_paste, pending = bool(ends), vectors and begin(vectors.model, query)
    weights = term_weights(ws, terms(query))
    for term in _name_parts(query) & weights.keys():
        weights[term] *= _PART_WEIGHT
    for term in weights.keys() - terms(ends) if is_paste else ():
        weights[term] *= _PASTED_WEIGHT
    named = mentions(ws.code_for_hints(), query) if names(query) or is_paste else []
    namings = namings_of(ws, named, is_paste)
    by_words = word_scores(ws, weights)
    docs = {
        *heapq.nlargest(depth, reversed(by_words), by_words.__getitem__),
        *heapq.nlargest(depth, namings, lambda doc: (namings[doc][:4], by_words.get(doc, 0), doc)),
    }
    entries = ws.index.entries(docs)
    closeness: dict[int, Closeness] = {}
    genericness = 0.0
    if vectors and pending:
        meaning = pending.result()
        entries += ws.index.entries(vectors.nearest(meaning, depth).keys() - docs)
        closeness, genericness = vectors.closeness(meaning, entries), vectors.genericness(meaning)
    total = min(sum(weights.values()), _AMPLE_WEIGHT)
    other_code = bool(named) and not is_paste and not any(naming.named for naming in namings.values())
    return Evidence(
        [
            _candidate(entry, weights, closeness.get(entry.doc), namings.get(entry.doc, Naming()))
            for entry in entries
        ],
        Doubts(1.0, genericness, 1 / (1 + total), other_code),
        vectors is not None,
    )


def begin(model: "Model", query: str) -> "Future[Vectors]":
    """The model runs on another core while all else is looked up. Asking twice starts it once."""
    query, ends = _parts(query)
    return model.begin(query, ends) if ends else model.begin(query)


def _parts(query: str) -> tuple[str, str]:
    """The query within its limit; and if it holds a paste, its first and last line, where the request stands."""
    if len(query) > _MOST_CHARACTERS:
        query = f"{query[: _MOST_CHARACTERS // 2 - 1]}\n{query[-_MOST_CHARACTERS // 2 :]}"
    lines = [line for line in query.splitlines() if line.strip()]
    return query, f"{lines[0][:200]} {lines[-1][:200]}" if len(lines) >= _PASTE_LINES else ""


def term_weights(ws: Workspace, query_terms: list[str]) -> dict[str, float]:
    """Inverse document frequency, scaled so that the rarest words weigh 1."""
    ws.postings.catch_up()
    size = max(ws.postings.size, _LEAST_SIZE)
    # Beyond a hundredfold, rarer is no better evidence, and weights stay comparable between stores.
    rarest = math.log(1 + _LEAST_SIZE / 1.5)
    everywhere = generic.TERMS.union(terms(ws.project.name)[:1])
    return {
        term: min(math.log(1 + size / (ws.postings.frequency(term) + 0.5)) / rarest, 1.0)
        * (_GENERIC_WEIGHT if term in everywhere else 1.0)
        for term in dict.fromkeys(query_terms)
    }


def word_scores(ws: Workspace, weights: dict[str, float]) -> dict[int, float]:
    """The weight that each memory matches. Common words are left out once enough has been read."""
    scores: dict[int, float] = {}
    for term in sorted(weights, key=ws.postings.frequency):
        if scores and len(scores) + ws.postings.frequency(term) > _MOST_POSTINGS:
            break
        weight, known = weights[term] + 1 / (1 + ws.postings.frequency(term)), scores.get
        scores |= {doc: known(doc, 0.0) + weight for doc in ws.postings.docs(term)}
    return scores


def _name_parts(query: str) -> set[str]:
    """The terms that occur only as pieces of longer names, and would count one name several times."""
    compound = {name: terms(name) for name in names(query)}
    prose = " ".join(word for word in re.findall(r"[\w.]+", query) if word.rstrip(".") not in compound)
    return {term for parts in compound.values() for term in parts[:-1]}.difference(terms(prose))


def _candidate(
    entry: Entry, weights: dict[str, float], near: "Closeness | None", naming: Naming
) -> Candidate:
    matched = sorted(weights.keys() & entry.terms, key=lambda term: (-weights[term], term))
    length = _K1 * (1 - _B + _B * min(max(len(entry.terms) / _TYPICAL_TERMS, 0.5), 1.5))
    bm25 = sum(
        weights[term] * (count := entry.terms.count(term)) * (_K1 + 1) / (count + length) for term in matched
    )
    padded = sum(weights.values()) + 2
    share = sum(weights[term] for term in matched) / padded
    signals = Signals(*(near or (0.0, 0.0)), bm25 / math.sqrt(padded), share, *naming[:4])
    return Candidate(entry, signals, matched, naming.why, near is not None, 0 < len(matched) == len(weights))
