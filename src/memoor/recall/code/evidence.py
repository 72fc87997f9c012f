"""How well files, and then their parts, match the words of a query."""

import math
from itertools import islice, pairwise
from typing import NamedTuple

from memoor.recall.model import Vectors  # isort: skip (it configures NumPy)

import numpy as np

from memoor.base.words import terms
from memoor.recall.code import documents
from memoor.recall.code.documents import Document, Integers, hash_term
from memoor.recall.code.word_index import Files, WordIndex

_MOST_TERMS = 48
# What follows a query's first line explains it, and matters less.
_LATER_LINES = 0.4
# Scores are relative to the best file's, unless even that earns less than this share of the terms' weight.
_LEAST_BEST_SHARE = 0.25
_SATURATION = 1.2
_LENGTH_EFFECT = 0.75
_USUAL_PART_LENGTH = 80


class Query(NamedTuple):
    """The hashed terms that occur in the index, in order, and their weights."""

    terms: Integers
    weights: Vectors


class FileMatches(NamedTuple):
    """By file id. The best file's text scores 1, and the rest is on that scale."""

    text: Vectors
    names: Vectors
    basename: Vectors
    folder: Vectors


class PartMatches(NamedTuple):
    """For the parts of some files, one file after the other, on the scale of `FileMatches`."""

    text: Vectors
    name: Vectors
    """Greater when the query also accounts for most of the name."""
    outer_name: Vectors


def emphases(query: str) -> dict[str, float]:
    """The query's terms, each with how much it matters, those that matter most first."""
    first, _, rest = query.strip().partition("\n")
    # "session store" should find `SessionStore`, whose parts also make one term together.
    pairs = ["_".join(pair) for pair in pairwise(first.split()) if all(map(str.isalpha, pair))]
    found = dict.fromkeys(terms(" ".join([first, *pairs])), 1.0)
    found |= {term: _LATER_LINES for term in terms(rest) if term not in found}
    return dict(islice(found.items(), _MOST_TERMS))


def match_files(index: WordIndex, files: Files, wanted: dict[str, float]) -> tuple[Query, FileMatches]:
    """`wanted` are the query's `emphases`."""
    scores = np.zeros((len(FileMatches._fields), len(files.paths)), np.float32)
    text, names, basename, folder = scores
    damping = _damping(files.lengths / max(files.lengths.sum() / max(len(files.ids), 1), 1))
    weights: dict[int, float] = {}
    for term, emphasis in wanted.items():
        ids, counts = index.postings(hash_term(term))
        known = ids < len(files.paths)  # another process may have added a file just now
        ids, counts = ids[known], counts[known]
        if len(ids) == 0:
            continue
        rarity = math.log(1 + (max(len(files.ids) - len(ids), 0) + 0.5) / (len(ids) + 0.5))
        weight = weights[hash_term(term)] = emphasis * rarity
        in_text, in_names = counts & documents.MOST_COUNT, counts >> documents.NAMES_SHIFT
        text[ids] += weight * in_text / (in_text + damping[ids])
        names[ids] += weight * in_names / (in_names + damping[ids] / 2)
        basename[ids] += weight * (counts & documents.IN_BASENAME > 0)
        folder[ids] += weight * (counts & documents.IN_FOLDER > 0)
    best = float(max(text.max(initial=0), _LEAST_BEST_SHARE * sum(weights.values()))) or 1.0
    hashed = sorted(weights)
    shares = np.array([weights[term] / best for term in hashed], np.float32)
    return Query(np.array(hashed, np.int64), shares), FileMatches(*scores / best)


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
