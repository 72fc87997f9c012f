"""The evidence that a query gives for each candidate memory: its words, its meaning and the code it names."""

import heapq
import math
from typing import TYPE_CHECKING, NamedTuple

from memoor.base.words import terms
from memoor.memory import anchored
from memoor.memory.index import Entry
from memoor.memory.mentions import Mention, mentions
from memoor.memory.model import Anchor
from memoor.memory.workspace import Workspace
from memoor.recall import generic

if TYPE_CHECKING:
    from memoor.recall.vectors import Closeness, MemoryVectors

_MOST_CHARACTERS = 4000
_MOST_POSTINGS = 3000
_PASTE_LINES = 4
_GENERIC_WEIGHT = 0.3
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
    """The named target that led to it."""
    is_embedded: bool
    covers_query: bool


class Evidence(NamedTuple):
    candidates: list[Candidate]
    doubts: Doubts
    has_model: bool


class Naming(NamedTuple):
    named: float = 0.0
    pasted: float = 0.0
    nearby: float = 0.0
    target: str = ""


def gather(ws: Workspace, vectors: "MemoryVectors | None", query: str, depth: int) -> Evidence:
    """Evidence on the `depth` best memories by each of words, meaning and named code."""
    if len(query) > _MOST_CHARACTERS:
        query = f"{query[: _MOST_CHARACTERS // 2]}\n{query[-_MOST_CHARACTERS // 2 :]}"
    lines = [line for line in query.splitlines() if line.strip()]
    is_paste = len(lines) >= _PASTE_LINES
    # The model runs on another core while words and names are looked up.
    pending = vectors and vectors.model.begin(
        [query, f"{lines[0][:200]} {lines[-1][:200]}"] if is_paste else [query]
    )
    weights = term_weights(ws, terms(query))
    named = mentions(ws.code, query)
    namings = _namings(ws, named, is_paste)
    by_words = word_scores(ws, weights)
    docs = {
        *heapq.nlargest(depth, reversed(by_words), by_words.__getitem__),
        *heapq.nlargest(depth, namings, lambda doc: (namings[doc][:3], by_words.get(doc, 0), doc)),
    }
    entries = ws.index.entries(docs)
    closeness: dict[int, Closeness] = {}
    genericness = 0.0
    if vectors and pending:
        meaning = pending.result()
        entries += ws.index.entries(vectors.nearest(meaning, depth).keys() - docs)
        closeness, genericness = vectors.closeness(meaning, entries), vectors.genericness(meaning)
    total = sum(weights.values())
    other_code = bool(named) and not is_paste and not any(naming.named for naming in namings.values())
    return Evidence(
        [
            _candidate(entry, weights, closeness.get(entry.doc), namings.get(entry.doc, Naming()))
            for entry in entries
        ],
        Doubts(1.0, genericness, 1 / (1 + total), other_code),
        vectors is not None,
    )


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


def _candidate(
    entry: Entry, weights: dict[str, float], near: "Closeness | None", naming: Naming
) -> Candidate:
    matched = sorted(weights.keys() & entry.terms, key=lambda term: (-weights[term], term))
    length = _K1 * (1 - _B + _B * max(len(entry.terms), _TYPICAL_TERMS / 2) / _TYPICAL_TERMS)
    bm25 = sum(
        weights[term] * (count := entry.terms.count(term)) * (_K1 + 1) / (count + length) for term in matched
    )
    padded = sum(weights.values()) + 2
    share = sum(weights[term] for term in matched) / padded
    signals = Signals(*(near or (0.0, 0.0)), bm25 / math.sqrt(padded), share, *naming[:3])
    return Candidate(
        entry, signals, matched, naming.target, near is not None, 0 < len(matched) == len(weights)
    )


def _namings(ws: Workspace, named: list[Mention], is_paste: bool) -> dict[int, Naming]:
    found: dict[int, Naming] = {}
    links = {}
    for path in {Anchor(target).path for mention in named for target in mention.targets}:
        symbols = [symbol for mention in named for symbol in mention.symbols if symbol.path == path]
        links[path] = anchored.in_file(ws, path, symbols)
    for mention in named:
        certainty = 1 / math.sqrt(len(mention.targets))
        for target in map(Anchor, mention.targets):
            for link in links[target.path]:
                if link.target.symbol == target.symbol:
                    strength = certainty * (0.7 if link.inferred else 1.0)
                    pasted = is_paste or mention.in_traceback
                    naming = Naming(strength * (not pasted), strength * pasted, 0.0, target.target)
                elif _encloses(link.target.symbol, target.symbol) or _encloses(
                    target.symbol, link.target.symbol
                ):
                    naming = Naming(0.0, 0.0, certainty * (0.5 if is_paste else 1.0), link.target.target)
                else:
                    continue
                found[link.doc] = max(found.get(link.doc, naming), naming)
    return found


def _encloses(outer: str, inner: str) -> bool:
    return not outer or inner.startswith(f"{outer}.")
