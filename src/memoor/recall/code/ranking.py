"""Ranking code for a query: first files, by all that is known of them, then the symbols of the best."""

from typing import NamedTuple

from memoor.recall.model import Vectors  # isort: skip (it configures NumPy)

import numpy as np

from memoor.graph.history.index import History
from memoor.recall.code import evidence
from memoor.recall.code.documents import Document
from memoor.recall.code.names import Place
from memoor.recall.code.vectors import Cosines
from memoor.recall.code.word_index import WordIndex

_FILE_WEIGHTS = {
    "text": 3.0,
    "names": 1.0,
    "basename": 1.0,
    "folder": 0.5,
    "named": 1.0,
    "test": -2.0,
    "size": 0.2,
    "meaning": 3.0,
    "messages": 1.0,
    "activity": 0.3,
    "symbol": 1.0,
}
_PART_WEIGHTS = {"text": 1.0, "name": 1.0, "outer_name": 0.3, "named": 1.0, "meaning": 1.5}
_CANDIDATE_FILES = 30
# Each further symbol of a file gives way a little to other files.
_REPEAT_COST = 0.5
_LEAST_COSINE = 0.25
_REASONS = {
    "text": "words",
    "name": "name",
    "outer_name": "name",
    "named": "named in the query",
    "meaning": "meaning",
}

Signals = dict[str, np.ndarray]


class Ranked(NamedTuple):
    place: Place
    score: float
    why: str


class Ranking:
    """One query."""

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
        self._query, matches = evidence.match_files(index, self._files, query)
        self.signals: Signals = matches._asdict()
        self._add_signals(query)

    def best(self, limit: int) -> list[Ranked]:
        found = list(self._index.documents(self._candidates(max(limit, _CANDIDATE_FILES))))
        if not found:
            return []
        ids, documents = [file for file, _ in found], [each for _, each in found]
        starts = np.cumsum([0, *(len(each.names) for each in documents)])
        parts = self._part_signals(documents, starts)
        part_scores = _weighted(parts, _PART_WEIGHTS)
        own = {name: values[ids] for name, values in self.signals.items()}
        own["symbol"] = np.maximum.reduceat(part_scores, starts[:-1])
        if self._history:
            activity = self._history.activity([each.path for each in documents])
            own["activity"] = np.log1p([activity.get(each.path, 0.0) for each in documents])
        owners = np.repeat(np.arange(len(ids)), np.diff(starts))
        order = np.lexsort((-part_scores, owners))
        repeats = np.argsort(order) - starts[owners]
        scores = (
            (_weighted(own, _FILE_WEIGHTS) - own["symbol"])[owners]
            + part_scores
            - _REPEAT_COST * np.sqrt(repeats)
        )
        eligible = np.flatnonzero((part_scores > 0) | (repeats == 0))
        ranked = []
        for part in eligible[np.argsort(-scores[eligible], kind="stable")[:limit]].tolist():
            owner = owners[part]
            place = Place(documents[owner].path, documents[owner].names[part - starts[owner]])
            ranked.append(Ranked(place, float(scores[part]), _why(parts, part, own, owner)))
        return ranked

    def _add_signals(self, query: str) -> None:
        files, signals = self._files, self.signals
        signals["named"] = np.zeros(len(files.paths))
        for place, weight in self._named.items():
            if (file := files.ids.get(place.path)) is not None:
                signals["named"][file] = max(signals["named"][file], weight)
        if self._cosines:
            signals["meaning"] = np.zeros(len(files.paths), np.float32)
            np.maximum.at(signals["meaning"], files.owners, _closeness(self._cosines.of(files.keys)))
        if self._history:
            signals["messages"] = np.zeros(len(files.paths))
            for path, score in self._history.files_changed_for(list(evidence.emphases(query))[-32:]).items():
                if path in files.ids:
                    signals["messages"][files.ids[path]] = score
            signals["messages"] = np.sqrt(_relative(signals["messages"]))
        self._has_evidence = sum(signals.values()) > 0
        scale = max(signals["text"].max(initial=0), 1e-6)
        for name in ("text", "names", "basename", "folder"):
            signals[name] = signals[name] / scale
        self._scale = scale
        signals["test"] = files.is_test * ("test" not in query.lower() or 0.5)
        signals["size"] = np.log1p(files.lengths)

    def _candidates(self, count: int) -> list[int]:
        eligible = np.flatnonzero(self._has_evidence)
        scores = _weighted(self.signals, _FILE_WEIGHTS)[eligible]
        return list(eligible[np.argsort(-scores, kind="stable")[:count]].tolist())

    def _part_signals(self, documents: list[Document], starts: np.ndarray) -> Signals:
        parts: Signals = {
            k: v / self._scale for k, v in evidence.match_parts(self._query, documents)._asdict().items()
        }
        parts["named"] = np.zeros(starts[-1])
        by_path = {each.path: (each.names, start) for each, start in zip(documents, starts, strict=False)}
        for place, weight in self._named.items():
            names, start = by_path.get(place.path, ([], 0))
            if place.name in names:
                parts["named"][start + names.index(place.name)] = weight
        if self._cosines:
            parts["meaning"] = _closeness(self._cosines.of(np.concatenate([each.keys for each in documents])))
        return parts


def _closeness(cosines: Vectors) -> Vectors:
    return np.asarray(np.fmax(cosines - _LEAST_COSINE, 0))


def _relative(values: np.ndarray) -> np.ndarray:
    return np.asarray(values / (values.max(initial=0) or 1))


def _weighted(signals: Signals, weights: dict[str, float]) -> np.ndarray:
    return np.asarray(sum(weights[name] * values for name, values in signals.items()))


def _why(parts: Signals, part: int, files: Signals, file: int) -> str:
    strengths = sorted(
        (-_PART_WEIGHTS[name] * values[part], name) for name, values in parts.items() if values[part] > 0
    )
    reasons = [_REASONS[name] for _, name in strengths]
    reasons += ["path"] * bool(files["basename"][file] + files["folder"][file] > 0)
    reasons += ["past commits"] * bool("messages" in files and files["messages"][file] > 0.5)
    return ", ".join(dict.fromkeys(reasons)) or "past commits"
