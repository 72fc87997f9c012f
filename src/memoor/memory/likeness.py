"""Which memories say nearly the same, and which of those seem to disagree.

It goes by words alone, so every process gives the same answer, with or without the model.
"""

import re
import sqlite3
from collections import Counter
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from memoor.base.words import terms
from memoor.memory.index import Entry
from memoor.memory.model import Memory
from memoor.memory.workspace import Workspace

_NEGATION = re.compile(r"\b(?:not|no|never|cannot|avoid|without|stop|disabled?|off|forbidden)\b|n['’]t\b")
_NUMBER = re.compile(r"(?<![\w.])v?(\d+(?:[.,]\d+)*)")
_FILLER = frozenset(terms("use always now avoid stop disable enable forbidden allowed instead prefer"))

_CLOSE = 0.5
_SAME_SHARE = 0.7
_BATCH = 200
_COMPARED_IN_PASSING = 8
_RAREST_TERMS = 6
_MOST_POSTINGS = 600
_MOST_COMPARED = 8
# More look-alikes than this are a series, such as one memory for each service, rather than a quarrel.
_MOST_RIVALS = 4


class Claim(NamedTuple):
    words: tuple[str, ...]
    numbers: tuple[str, ...]
    negated: bool


class Neighbours(NamedTuple):
    close: list[Memory]
    conflicting: list[Memory]


def neighbours(ws: Workspace, memory: Memory) -> Neighbours:
    """Current memories that resemble `memory`. `ws.postings` has caught up."""
    close, disagreeing = _compare(ws, memory)
    conflicting = _unsettled(memory, disagreeing)
    others = (entry.memory for entry in close if not entry.memory.replaced_by)
    return Neighbours(
        [each for each in others if each not in conflicting and each.id not in memory.replaces], conflicting
    )


def conflict_finder(ws: Workspace) -> Callable[[Memory], list[Memory]]:
    """Answers from the record of conflicts, unless that is far behind, as after a large import."""
    ws.postings.catch_up()
    if len(ws.index.uncompared(_COMPARED_IN_PASSING + 1)) > _COMPARED_IN_PASSING or compare_new(ws):
        return lambda memory: neighbours(ws, memory).conflicting
    return lambda memory: _unsettled(memory, ws.index.rivals(memory))


def compare_new(ws: Workspace) -> bool:
    """Put a batch of new memories' conflicts on record. Returns whether more are left."""
    if not (docs := ws.index.uncompared(_BATCH)):
        return False
    ws.postings.catch_up()
    entries = ws.index.entries(docs, serving=False)
    pairs = [(entry.doc, other.doc) for entry in entries for other in _compare(ws, entry.memory)[1]]
    try:
        ws.index.set_rivals(docs, pairs)
    except sqlite3.OperationalError:
        if ws.deadline is None:
            raise
        return True  # a hook does not wait for a locked index
    return len(docs) == _BATCH


def same_fact(one: str, other: str) -> bool:
    """Whether two wordings say the same, though one may add a reason. Another value is another fact."""
    shorter, longer = sorted(map(_claim, (one, other)), key=lambda claim: len(set(claim.words)))
    words = set(shorter.words)
    return len(words.intersection(longer.words)) >= _SAME_SHARE * len(words) > 0 and not _disagree(
        shorter, longer
    )


def _compare(ws: Workspace, memory: Memory) -> tuple[list[Entry], list[Entry]]:
    """The memories that are close to this one, and those among them that disagree with it."""
    claim = _claim(memory.text)
    others = [
        entry
        for entry in ws.index.entries(_candidates(ws, claim), serving=False)
        if entry.memory.id != memory.id
    ]
    disagreeing = [entry for entry in others if _disagree(claim, _claim(entry.memory.text))]
    close = [
        each for each in others if each in disagreeing or _overlap(claim, _claim(each.memory.text)) >= _CLOSE
    ]
    return close, disagreeing


def _unsettled(memory: Memory, disagreeing: list[Entry]) -> list[Memory]:
    others = {entry.memory.id: entry.memory for entry in disagreeing}.values()
    rivals = [
        o for o in others if not o.replaced_by and o.id not in memory.replaces and _same_place(memory, o)
    ]
    return rivals if len(rivals) <= _MOST_RIVALS else []


def _candidates(ws: Workspace, claim: Claim) -> list[int]:
    """A look-alike shares most of the words, so it must share several of the rarest."""
    words = sorted(set(claim.words), key=lambda word: (ws.postings.frequency(word), word))
    shared = [word for word in words if ws.postings.frequency(word) > 1]
    if len(shared) < _CLOSE * len(words):
        return []
    votes: Counter[int] = Counter()
    voters = [word for word in shared[:_RAREST_TERMS] if ws.postings.frequency(word) <= _MOST_POSTINGS]
    for word in voters:
        votes.update(ws.postings.docs(word))
    needed = (len(voters) + 1) // 2 + (len(voters) > 3)
    likely = [doc for doc, count in votes.items() if count >= needed]
    return sorted(likely, key=lambda doc: (votes[doc], doc))[-_MOST_COMPARED:] if len(likely) > 1 else []


@lru_cache(maxsize=2048)
def _claim(text: str) -> Claim:
    lowered = text.lower()
    words = tuple(word for word in terms(_NUMBER.sub(" ", text)) if word not in _FILLER)
    # The reason that follows a rule often holds a "not" of its own.
    rule = re.split(r"[:;.]\s|\bbecause\b", lowered, maxsplit=1)[0]
    return Claim(words, tuple(_NUMBER.findall(lowered)), len(_NEGATION.findall(rule)) % 2 == 1)


def _overlap(one: Claim, other: Claim) -> float:
    return len({*one.words} & {*other.words}) / (len({*one.words, *other.words}) or 1)


def _disagree(one: Claim, other: Claim) -> bool:
    first, second = set(one.words), set(other.words)
    common = len(first & second)
    if not common or one == other:
        return False
    contained = common >= 0.8 * min(len(first), len(second)) and _overlap(one, other) >= 0.4
    numbers_differ = bool({*one.numbers} - {*other.numbers} and {*other.numbers} - {*one.numbers})
    if contained and (numbers_differ or one.negated != other.negated):
        return True
    if first == second:  # "PostgreSQL, not Redis" and "Redis, not PostgreSQL"
        return one.negated and one.words != other.words
    # One value in place of another, as in "Indent with tabs". Another subject is another matter.
    swapped = len(first - second) == len(second - first) == 1
    return swapped and (common >= 2 or len(first) == 2) and one.words[0] == other.words[0]


def _same_place(one: Memory, other: Memory) -> bool:
    first, second = ([anchor.target for anchor in each.anchors] for each in (one, other))
    return not first or not second or any(a.startswith(b) or b.startswith(a) for a in first for b in second)
