"""Searching a checkout's code by name, by words and by meaning.

Answers are as of the code index's last refresh. Files that are not source code are found by name only.
"""

import time
from pathlib import Path
from typing import NamedTuple

from memoor.graph.conventions import is_test_file
from memoor.graph.history.index import History
from memoor.graph.index import CodeIndex
from memoor.graph.refresh import Progress
from memoor.recall.code import names
from memoor.recall.code.names import Place
from memoor.recall.code.ranking import Ranked, Ranking
from memoor.recall.code.vectors import CodeVectors
from memoor.recall.code.word_index import WordIndex
from memoor.recall.model import Model

_MOST_QUERY_CHARACTERS = 2_000
_MOST_EMBEDDED_CHARACTERS = 200


class CodeHit(NamedTuple):
    """`kind` is a symbol's, or "file". Scores order the hits of one search and mean nothing else."""

    target: str
    line: int
    kind: str
    score: float
    why: str


class CodeSearch:
    """Any number of processes may share the caches; an instance serves one thread at a time.

    Words are cached in `checkout_folder` and vectors in `shared_folder`, or in memory for None.
    To fill in the background, give that thread a `CodeSearch` and a `CodeIndex` of its own.
    """

    def __init__(
        self, code: CodeIndex, checkout_folder: Path | None, shared_folder: Path | None, *, wait: float = 5.0
    ) -> None:
        self._code = code
        self._words = WordIndex(code, checkout_folder, wait)
        self._shared_folder = shared_folder
        self._wait = wait
        self._vectors: CodeVectors | None = None

    def close(self) -> None:
        """The code index stays open."""
        self._words.close()
        if self._vectors is not None:
            self._vectors.close()

    def catch_up(self, progress: Progress | None = None, deadline: float | None = None) -> bool:
        """Index the words of new and changed files, and return whether that ended before `deadline`.

        Call it before each search: it is nearly free when nothing has changed. Until it has finished,
        the remaining files are found by their symbols' names.
        """
        return self._words.catch_up(progress, deadline)

    def fill(
        self, model: Model, model_name: str, seconds: float | None = None, progress: Progress | None = None
    ) -> int:
        """Catch up, then embed for about `seconds`, and return how many files or texts are left to do.

        A step of some tens of milliseconds wastes little, so a server can repeat one until it gives 0.
        """
        deadline = None if seconds is None else time.monotonic() + seconds
        if not self.catch_up(deadline=deadline):
            return len(self._words.pending())
        return self._vectors_of(model_name).fill(self._words.files(), self._code, model, deadline, progress)

    def waiting(self, model_name: str) -> int:
        """How many texts of the files caught up with have no vector yet."""
        return self._vectors_of(model_name).waiting(self._words.files())

    def search(
        self,
        query: str,
        limit: int = 10,
        model: Model | None = None,
        model_name: str = "",
        history: History | None = None,
    ) -> list[CodeHit]:
        """Best first. It uses the vectors that exist and the history as it is, and fills in neither."""
        query = query[:_MOST_QUERY_CHARACTERS].encode("utf-8", "replace").decode().strip()
        if not query or limit < 1:
            return []
        start = query[:_MOST_EMBEDDED_CHARACTERS]
        cosines = self._vectors_of(model_name).cosines(self._words.files(), model, start) if model else None
        ranking = Ranking(self._words, query, names.mentioned(self._code, query), cosines, history)
        ranked = ranking.best(2 * limit)
        ranked = sorted(ranked + self._unindexed(query, ranked), key=lambda each: -each.score)
        hits: dict[str, CodeHit] = {}
        for each in self._by_name(query, ranked) + ranked:
            if hit := self._hit(each):
                hits.setdefault(hit.target, hit)
            if len(hits) == limit:
                break
        return list(hits.values())

    def _vectors_of(self, model_name: str) -> CodeVectors:
        if self._vectors is None or self._vectors.model_name != model_name:
            if self._vectors is not None:
                self._vectors.close()
            self._vectors = CodeVectors(model_name, self._shared_folder, self._wait)
        return self._vectors

    def _unindexed(self, query: str, ranked: list[Ranked]) -> list[Ranked]:
        """A name that holds all of the query's terms is as good as the best that the word index has."""
        pending = set(self._words.pending())
        found = names.resembling(self._code, query) if pending else {}
        top = max(ranked[0].score if ranked else 0.0, 1.0)
        return [
            Ranked(place, top * share / (1 + is_test_file(place.path)), "name")
            for place, share in found.items()
            if place.path in pending
        ]

    def _by_name(self, query: str, ranked: list[Ranked]) -> list[Ranked]:
        """Whole names before partial ones, source before tests, outer before inner. All outscore `ranked`."""
        scores = {each.place: each.score for each in ranked}
        closeness = names.matching(self._code, query)

        def order(place: Place) -> tuple[object, ...]:
            standing = closeness[place] >= names.START, is_test_file(place.path), closeness[place]
            return *standing, place.name.count("."), -scores.get(place, 0), len(place.name), place

        top = max(scores.values(), default=0.0)
        return [
            Ranked(
                place,
                top + 1 + 1 / rank,
                "exact name" if closeness[place] < names.START else "part of the name",
            )
            for rank, place in enumerate(sorted(closeness, key=order), 1)
        ]

    def _hit(self, ranked: Ranked) -> CodeHit | None:
        """None for what the code index no longer has."""
        path, name = ranked.place
        row = self._code.db.execute(
            "SELECT line, kind FROM files LEFT JOIN symbols ON file = files.id AND name = ? AND nth = 0"
            " WHERE path = ? AND listed",
            (name, path),
        ).fetchone()
        if row is None or (name and row[0] is None):
            return None
        return CodeHit(
            f"{path}::{name}" if name else path,
            row[0] or 1,
            row[1] or "file",
            round(ranked.score, 3),
            ranked.why,
        )
