"""Ranking code for a query: first files, by all that is known of them, then the symbols of the best.

A score is a weighted sum of signals. The weights began as a fit to the commits of Flask, Scrapy and Sphinx,
so measure on other projects. Names and meaning were then raised, which serves questions in plain words.
"""

from collections.abc import Iterable
from typing import NamedTuple

from memoor.recall.model import Vectors  # isort: skip (it configures NumPy)

import numpy as np

from memoor.graph.history.index import History
from memoor.recall.code import evidence
from memoor.recall.code.documents import Document
from memoor.recall.code.names import Place
from memoor.recall.code.vectors import Cosines
from memoor.recall.code.word_index import Files, WordIndex

_FILE_WEIGHTS = {
    "text": 2.5,
    "names": 0.7,
    "basename": 1.7,
    "folder": 1.3,
    "named": 0.3,
    "meaning": 4.0,
    "messages": 1.8,
    "activity": 0.3,
    "test": -3.5,
    "accessory": -0.6,
}
_PART_WEIGHTS = {"text": 1.3, "name": 1.2, "outer_name": 0.3, "named": 1.0, "meaning": 3.0}
_REASONS = {
    "text": "words",
    "name": "name",
    "outer_name": "name",
    "named": "named in the query",
    "meaning": "meaning",
}
_CANDIDATE_FILES = 30
# Each further symbol of a file gives way to other files, so that five results are not one file.
_REPEAT_COST = 1.5
# A symbol is a more useful answer than the file around it.
_WHOLE_FILE_SHARE = 0.7
# How much of a test's handicap is left when the query speaks of tests.
_WANTED_TEST_SHARE = 0.25
# Unrelated texts reach this cosine.
_LEAST_COSINE = 0.25
_NOTABLE_MESSAGES = 0.5

Signals = dict[str, np.ndarray]


class Ranked(NamedTuple):
    place: Place
    score: float
    why: str


class Ranking:
    """One query. `named` are the symbols that it names."""

    def __init__(
        self,
        index: WordIndex,
        query: str,
        named: dict[Place, float],
        cosines: Cosines | None,
        history: History | None,
    ) -> None:
        self._index = index
        self._files = index.files()
        self._named = named
        self._cosines = cosines
        self._history = history
        self._emphases = evidence.emphases(query)
        self._query, self._matches = evidence.match_files(index, self._files, self._emphases)

    def best(self, limit: int) -> list[Ranked]:
        documents, files = self._candidates(max(limit, _CANDIDATE_FILES))
        if not documents:
            return []
        starts = np.cumsum([0, *(len(each.names) for each in documents)])
        owners = np.repeat(np.arange(len(documents)), np.diff(starts))
        parts = self._part_signals(documents, starts)
        part_scores = _weighted(parts, _PART_WEIGHTS)
        part_scores[starts[:-1]] *= _WHOLE_FILE_SHARE
        better_in_file = np.argsort(np.lexsort((-part_scores, owners))) - starts[owners]
        scores = (
            _weighted(files, _FILE_WEIGHTS)[owners] + part_scores - _REPEAT_COST * np.sqrt(better_in_file)
        )
        eligible = np.flatnonzero((part_scores > 0) | (better_in_file == 0))
        ranked = []
        for part in eligible[np.argsort(-scores[eligible], kind="stable")[:limit]].tolist():
            file = owners[part]
            place = Place(documents[file].path, documents[file].names[part - starts[file]])
            ranked.append(Ranked(place, float(scores[part]), _why(parts, part, files, file)))
        return ranked

    def _candidates(self, count: int) -> tuple[list[Document], Signals]:
        signals = self._file_evidence()
        eligible = np.flatnonzero(np.any(list(signals.values()), axis=0))
        signals["test"] = self._files.is_test * (_WANTED_TEST_SHARE if self._emphases.get("test") == 1 else 1)
        signals["accessory"] = self._files.is_accessory
        order = np.argsort(-_weighted(signals, _FILE_WEIGHTS)[eligible], kind="stable")
        found = self._index.documents(eligible[order[:count]].tolist())
        signals = {name: values[list(found)] for name, values in signals.items()}
        if self._history:
            activity = self._history.activity([each.path for each in found.values()])
            signals["activity"] = np.log1p([activity.get(each.path, 0.0) for each in found.values()])
        return list(found.values()), signals

    def _file_evidence(self) -> Signals:
        """By file id: all that ties a file to this query."""
        files = self._files
        signals: Signals = self._matches._asdict()
        signals["named"] = _by_file(files, ((place.path, weight) for place, weight in self._named.items()))
        if self._cosines:
            signals["meaning"] = np.zeros(len(files.paths), np.float32)
            np.maximum.at(signals["meaning"], files.owners, _closeness(self._cosines.of(files.keys)))
        if self._history:
            scores = _by_file(files, self._history.files_changed_for(list(self._emphases)).items())
            signals["messages"] = np.sqrt(scores / (scores.max(initial=0) or 1))
        return signals

    def _part_signals(self, documents: list[Document], starts: np.ndarray) -> Signals:
        parts: Signals = evidence.match_parts(self._query, documents)._asdict()
        parts["named"] = np.zeros(starts[-1])
        by_path = {each.path: (each.names, start) for each, start in zip(documents, starts, strict=False)}
        for place, weight in self._named.items():
            names, start = by_path.get(place.path, ([], 0))
            if place.name in names:
                parts["named"][start + names.index(place.name)] = weight
        if self._cosines:
            parts["meaning"] = _closeness(self._cosines.of(np.concatenate([each.keys for each in documents])))
        return parts


def _by_file(files: Files, by_path: Iterable[tuple[str, float]]) -> np.ndarray:
    """The greatest value for each file."""
    values = np.zeros(len(files.paths))
    for path, value in by_path:
        if (file := files.ids.get(path)) is not None:
            values[file] = max(values[file], value)
    return values


def _closeness(cosines: Vectors) -> Vectors:
    return np.asarray(np.fmax(cosines - _LEAST_COSINE, 0))


def _weighted(signals: Signals, weights: dict[str, float]) -> np.ndarray:
    return np.asarray(sum(weights[name] * values for name, values in signals.items()))


def _why(parts: Signals, part: int, files: Signals, file: int) -> str:
    """The reasons, strongest first."""
    strengths = {
        name: _PART_WEIGHTS[name] * values[part] for name, values in parts.items() if values[part] > 0
    }
    reasons = [_REASONS[name] for name in sorted(strengths, key=lambda name: -strengths[name])]
    if files["basename"][file] or files["folder"][file]:
        reasons.append("path")
    if "messages" in files and (files["messages"][file] > _NOTABLE_MESSAGES or not reasons):
        reasons.append("past commits")
    return ", ".join(dict.fromkeys(reasons))
