"""A source file as the word index keeps it.

A file is made of parts: the code outside any symbol is part 0, and each symbol is one more, without the
symbols inside it. Terms are kept as 32-bit checksums, so no word of the source can be read back.
"""

import zlib
from collections.abc import Iterable
from itertools import chain
from typing import NamedTuple

import memoor.recall.model  # noqa: F401  # isort: skip (it configures NumPy)

import numpy as np
from numpy.typing import NDArray

from memoor.base.words import terms
from memoor.graph import sources
from memoor.graph.index import CodeIndex
from memoor.graph.symbols import Symbol
from memoor.recall.code import descriptions

Integers = NDArray[np.int64]

# A mention is one integer: term, part, two flags and a count. Sorted, a term's mentions lie together.
TERM_SHIFT, PART_SHIFT = 32, 16
IN_NAME, IN_OUTER_NAME, MOST_COUNT = 1 << 15, 1 << 14, (1 << 14) - 1
MOST_PARTS = (1 << 16) - 1
# A posting's counts: of the term in the file, of definitions with it in their name, and two flags.
NAMES_SHIFT, MOST_NAMES = 16, 255
IN_BASENAME, IN_FOLDER = IN_NAME, IN_OUTER_NAME

_REMEMBERED_WORDS = 20_000
_WORD_BYTES = bytes(byte if byte > 127 or chr(byte).isalnum() or byte == 95 else 32 for byte in range(256))


class Source(NamedTuple):
    path: str
    digest: str
    lines: list[bytes]
    definitions: list[Symbol]
    targets: list[Symbol]
    """The first definition of each name."""


class Document(NamedTuple):
    path: str
    digest: str
    names: list[str]
    """This and the next two have an entry for each part."""
    sizes: Integers
    """How many terms the part has, and how many its name has."""
    keys: Integers
    mentions: Integers


class Hasher(dict[bytes, tuple[int, ...]]):
    """The hashed terms of each word. It remembers them, because code repeats its words."""

    def __missing__(self, word: bytes) -> tuple[int, ...]:
        if len(self) > _REMEMBERED_WORDS:
            self.clear()
        hashed = self[word] = tuple(map(hash_term, terms(word.decode("utf-8", "replace"))))
        return hashed

    def terms(self, code: bytes) -> Iterable[int]:
        return chain.from_iterable(map(self.__getitem__, code.translate(_WORD_BYTES).split()))


def hash_term(term: str) -> int:
    return zlib.crc32(term.encode()) - (1 << 31)


def read_source(code: CodeIndex, path: str) -> Source:
    definitions = code.symbols(path)[: MOST_PARTS - 1]
    content = sources.read(code.root, path)
    targets: dict[str, Symbol] = {}
    for symbol in definitions:
        targets.setdefault(symbol.name, symbol)
    lines = (content or b"").split(b"\n")
    return Source(path, sources.digest(content), lines, definitions, list(targets.values()))


def document(source: Source, hasher: Hasher) -> Document:
    names = ["", *(symbol.name for symbol in source.targets)]
    body: list[int] = []
    parts, lengths = [], []
    for part, start, end in _stretches(source, names):
        before = len(body)
        body += hasher.terms(b" ".join(source.lines[start:end]))
        parts.append(part)
        lengths.append(len(body) - before)
    owners = np.repeat(np.array(parts, np.int64), lengths)
    folder, _, basename = source.path.rpartition("/")
    split_names = [(folder, "", basename.rpartition(".")[0]), *(name.rpartition(".") for name in names[1:])]
    leaves = [set(hasher.terms(leaf.encode())) for _, _, leaf in split_names]
    outers = [set(hasher.terms(outer.encode())) for outer, _, _ in split_names]
    counted, counts = np.unique(
        np.array(body, np.int64) << TERM_SHIFT | owners << PART_SHIFT, return_counts=True
    )
    flagged = [
        term << TERM_SHIFT | part << PART_SHIFT | flag
        for flag, groups in ((IN_NAME, leaves), (IN_OUTER_NAME, outers))
        for part, group in enumerate(groups)
        for term in group
    ]
    mentions = _merged(
        np.concatenate([counted | np.minimum(counts, MOST_COUNT), np.array(flagged, np.int64)])
    )
    sizes = np.stack([np.bincount(owners, minlength=len(names)), list(map(len, leaves))], axis=1)
    keys = np.array(list(map(descriptions.key, describe(source))), np.int64)
    return Document(source.path, source.digest, names, sizes.astype(np.int64), keys, mentions)


def describe(source: Source) -> list[str]:
    return descriptions.describe(source.path, source.lines, source.targets)


def postings(mentions: Integers) -> tuple[Integers, Integers]:
    """The file's terms, and for each its counts in the whole file."""
    found, starts = np.unique(mentions >> TERM_SHIFT, return_index=True)
    if not len(found):
        return found, found
    is_symbol = (mentions >> PART_SHIFT & MOST_PARTS) > 0
    counts = np.minimum(np.add.reduceat(mentions & MOST_COUNT, starts), MOST_COUNT)
    names = np.minimum(np.add.reduceat(((mentions & IN_NAME) > 0) * is_symbol * 1, starts), MOST_NAMES)
    in_path = (mentions & (IN_BASENAME | IN_FOLDER)) * ~is_symbol
    return found, counts | names << NAMES_SHIFT | in_path[starts]


def _merged(mentions: Integers) -> Integers:
    """One for each term and part."""
    if not len(mentions):
        return mentions
    mentions.sort()
    return np.bitwise_or.reduceat(mentions, np.unique(mentions >> PART_SHIFT, return_index=True)[1])


def _stretches(source: Source, names: list[str]) -> Iterable[tuple[int, int, int]]:
    """Each run of lines with the innermost part that holds it. A comment belongs to the symbol below it."""
    part_of = {name: part for part, name in enumerate(names)}
    owners = np.zeros(len(source.lines), np.int64)
    for symbol in sorted(source.definitions, key=lambda symbol: symbol.line - symbol.end_line):
        start = min(symbol.line - 1, len(owners))
        while start and source.lines[start - 1].lstrip().startswith((b"#", b"//", b"/*", b"* ", b"*/")):
            start -= 1
        owners[start : symbol.end_line] = part_of[symbol.name]
    starts = [0, *(np.flatnonzero(owners[1:] != owners[:-1]) + 1).tolist()]
    return zip(owners[starts].tolist(), starts, [*starts[1:], len(owners)], strict=True)
