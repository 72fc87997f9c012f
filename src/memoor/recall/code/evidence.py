"""How well files, and then their parts, match the words of a query."""

from itertools import pairwise
from typing import NamedTuple

from memoor.recall.model import Vectors  # isort: skip (it configures NumPy)

import numpy as np

from memoor.base.words import terms
from memoor.recall.code import documents
from memoor.recall.code.documents import Document, Integers, hash_term
from memoor.recall.code.word_index import Files, WordIndex

_MOST_TERMS = 32
# What follows a query's first line explains it, and matters less.
_LATER_LINES = 0.4
_SATURATION = 1.2
_LENGTH_EFFECT = 0.75
_USUAL_PART_LENGTH = 80


class Query(NamedTuple):
    """The hashed terms that occur in the index. Their weights, by rarity, add up to 1."""

    terms: Integers
    weights: Vectors


class FileMatches(NamedTuple):
    """By file id, each from 0 to 1."""

    text: Vectors
    names: Vectors
    basename: Vectors
    folder: Vectors


class PartMatches(NamedTuple):
    """For the parts of some files, one file after the other, each from 0 to 1."""

    text: Vectors
    name: Vectors
    """Greater when the query also accounts for most of the name."""
    outer_name: Vectors


def emphases(query: str) -> dict[str, float]:
    first, _, rest = query.strip().partition("\n")
    found = dict.fromkeys(terms(first), 1.0)
    # "session store" should find `SessionStore`, whose parts also make one term together.
    for pair in pairwise(first.split()):
        if all(map(str.isalpha, pair)):
            found.setdefault(terms("_".join(pair))[-1], 1.0) if terms("_".join(pair)) else None
    return dict.fromkeys(terms(rest), _LATER_LINES) | found


def match_files(index: WordIndex, files: Files, query: str) -> tuple[Query, FileMatches]:
    scores = np.zeros((4, len(files.paths)), np.float32)
    damping = _damping(files.lengths / max(files.lengths.sum() / max(len(files.ids), 1), 1))
    weights: dict[int, float] = {}
    for term, emphasis in sorted(emphases(query).items(), key=lambda item: -item[1]):
        ids, counts = index.postings(hash_term(term))
        known = ids < len(files.paths)  # another process may have added a file just now
        ids, counts = ids[known], counts[known]
        if len(ids) == 0:
            continue
        weight = emphasis * float(np.log(1 + (max(len(files.ids) - len(ids), 0) + 0.5) / (len(ids) + 0.5)))
        in_text, in_names = counts & documents.MOST_COUNT, counts >> documents.NAMES_SHIFT
        scores[0, ids] += weight * in_text / (in_text + damping[ids])
        scores[1, ids] += weight * in_names / (in_names + damping[ids] / 2)
        scores[2, ids] += weight * (counts & documents.IN_BASENAME > 0)
        scores[3, ids] += weight * (counts & documents.IN_FOLDER > 0)
        weights[hash_term(term)] = weight
        if len(weights) == _MOST_TERMS:
            break
    whole = sum(weights.values()) or 1.0
    hashed = sorted(weights)
    shares = np.array([weights[term] / whole for term in hashed], np.float32)
    return Query(np.array(hashed, np.int64), shares), FileMatches(*scores / whole)


def match_parts(query: Query, found: list[Document]) -> PartMatches:
    bounds = np.stack([query.terms, query.terms + 1], axis=1).ravel() << documents.TERM_SHIFT
    pieces, offsets, offset = [bounds[:0]], [0], 0
    for each in found:
        edges = each.mentions.searchsorted(bounds).tolist()
        own = [
            each.mentions[start:end]
            for start, end in zip(edges[::2], edges[1::2], strict=True)
            if end > start
        ]
        pieces += own
        offsets += [offset] * len(own)
        offset += len(each.names)
    mentions = np.concatenate(pieces)
    parts = (mentions >> documents.PART_SHIFT & documents.MOST_PARTS) + np.repeat(
        offsets, list(map(len, pieces))
    )
    weights = query.weights[query.terms.searchsorted(mentions >> documents.TERM_SHIFT)]
    lengths, name_lengths = np.concatenate([each.sizes for each in found]).T
    counts, in_name = mentions & documents.MOST_COUNT, mentions & documents.IN_NAME > 0

    def total(values: np.ndarray) -> Vectors:
        return np.bincount(parts, values, offset).astype(np.float32)

    text = total(weights * counts / (counts + _damping(lengths[parts] / _USUAL_PART_LENGTH)))
    name = total(weights * in_name) * np.sqrt(total(in_name) / np.maximum(name_lengths, 1), dtype=np.float32)
    return PartMatches(text, name, total(weights * ((mentions & documents.IN_OUTER_NAME > 0) & ~in_name)))


def _damping(relative_lengths: np.ndarray) -> np.ndarray:
    """BM25's: how many occurrences it takes to earn half of a term's weight."""
    return np.asarray(_SATURATION * (1 - _LENGTH_EFFECT + _LENGTH_EFFECT * relative_lengths))
