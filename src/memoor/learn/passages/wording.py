"""A query's words: what each weighs, and which passages hold them."""

import math
from collections.abc import Iterable

from memoor.base.words import terms
from memoor.learn.passages.index import PassageIndex
from memoor.recall import generic

_MOST_TERMS = 40
_GENERIC_WEIGHT = 0.4
# A few passages say nothing about how rare a word is, so rarity is judged as if there were more.
_LEAST_SIZE = 300
# Asking about the past is not a subject.
_ASKING = frozenset(
    terms(
        "ago agree conversation decide discuss earlier mention previously recall remember remind said talk told"
    )
)


class Wording:
    def __init__(self, index: PassageIndex, query_terms: Iterable[str]) -> None:
        distinct = [*dict.fromkeys(query_terms)]
        distinct = [term for term in distinct if term not in _ASKING] or distinct
        # What is asked about a paste stands before or after it.
        kept = distinct[: _MOST_TERMS // 2] + distinct[_MOST_TERMS // 2 :][-_MOST_TERMS // 2 :]
        size = max(index.mark("size"), _LEAST_SIZE)
        self.frequencies = {term: index.frequency(term) for term in kept}
        self.weights = {
            term: math.log(1 + size / max(frequency, 1))
            / math.log(1 + size)
            * (_GENERIC_WEIGHT if term in generic.TERMS else 1.0)
            for term, frequency in self.frequencies.items()
        }
        """Inverse document frequency, scaled so that the rarest words weigh 1."""
        self.total = sum(self.weights.values())

    def matched(self, held: Iterable[str]) -> list[str]:
        """The query's terms among `held`, weightiest first."""
        return sorted(self.weights.keys() & held, key=lambda term: (-self.weights[term], term))

    def weight(self, held: Iterable[str]) -> float:
        return sum(self.weights[term] for term in self.weights.keys() & held)

    def postings(self, index: PassageIndex, most: int, *, commits: bool = True) -> dict[str, list[int]]:
        """For the rarest terms, until about `most` have been read."""
        found = {}
        for term in sorted(self.frequencies, key=self.frequencies.__getitem__):
            if self.frequencies[term] and most > 0:
                found[term] = index.postings(term, most, commits=commits)
                most -= len(found[term])
        return found

    def scores(self, postings: dict[str, list[int]]) -> dict[int, float]:
        """The weight that each passage matches."""
        scores: dict[int, float] = {}
        for term, ids in postings.items():
            weight, known = self.weights[term], scores.get
            scores |= {number: known(number, 0.0) + weight for number in ids}
        return scores
