"""Which memories hold which terms, cached for as long as the process lives."""

from memoor.memory.index import MemoryIndex

_MOST_CACHED_TERMS = 20_000
_MOST_APPENDED_DOCS = 200


class Postings:
    """Lists may name memories that are gone; loading their entries drops those."""

    def __init__(self, index: MemoryIndex) -> None:
        self._index = index
        self._docs: dict[str, list[int]] = {}
        self._frequencies: dict[str, int] = {}
        self._latest = -1
        self.size = 0

    def catch_up(self) -> None:
        latest, size = self._index.latest(), self._index.size()
        added = latest - self._latest
        only_additions = self._latest >= 0 and added == size - self.size and added <= _MOST_APPENDED_DOCS
        if not only_additions or len(self._frequencies) > _MOST_CACHED_TERMS:
            self._docs, self._frequencies = {}, {}
        elif added:
            for doc, terms in self._index.terms_after(self._latest):
                for term in self._frequencies.keys() & terms.split():
                    self._frequencies[term] += 1
                    if term in self._docs:
                        self._docs[term].append(doc)
        self._latest, self.size = latest, size

    def frequency(self, term: str) -> int:
        if (known := self._frequencies.get(term)) is None:
            known = self._frequencies[term] = self._index.frequency(term)
        return known

    def docs(self, term: str) -> list[int]:
        if term not in self._docs:
            self._docs[term] = self._index.postings(term) if self.frequency(term) else []
        return self._docs[term]
