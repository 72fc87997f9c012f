"""Which memories say nearly the same, and which of those seem to disagree.

It goes by words alone, so every process gives the same answer, with or without the model.
"""

import re
from collections import Counter
from functools import lru_cache
from typing import NamedTuple

from memoor.base.words import terms
from memoor.memory.model import Memory
from memoor.memory.workspace import Workspace

_NEGATION = re.compile(r"\b(?:not|no|never|cannot|avoid|without|stop|disabled?|off|forbidden)\b|n['’]t\b")
_NUMBER = re.compile(r"(?<![\w.])v?(\d+(?:[.,]\d+)*)")
_FILLER = frozenset(terms("use always now avoid stop disable enable forbidden allowed instead prefer"))

_CLOSE = 0.5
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
    claim = _claim(memory.text)
    close, conflicting = [], []
    for entry in ws.index.entries(_candidates(ws, claim)):
        other = entry.memory
        if other.id == memory.id or other.replaced_by or other.id in memory.replaces:
            continue
        if _overlap(claim, _claim(other.text)) >= _CLOSE or _disagree(claim, _claim(other.text)):
            close.append(other)
            if _disagree(claim, _claim(other.text)) and _same_place(memory, other):
                conflicting.append(other)
    if len(conflicting) > _MOST_RIVALS:
        conflicting = []
    return Neighbours([other for other in close if other not in conflicting], conflicting)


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
