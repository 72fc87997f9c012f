"""The records that the code index hands out."""

from typing import NamedTuple

from memoor.graph.languages.catalog import language_name

FINGERPRINT_VERSION = "1"
SKETCH_DIGITS = 8
DIGEST_DIGITS = 12


class Symbol(NamedTuple):
    """One definition. `kind` is function, method, class, type or constant; lines count from 1."""

    path: str
    name: str
    kind: str
    line: int
    end_line: int
    sketch: str

    @property
    def target(self) -> str:
        return f"{self.path}::{self.name}"


class Fingerprint(NamedTuple):
    """What a symbol's code comes to without its name and formatting.

    A `trivial` one is too slight for the symbol to be recognised by content alone.
    """

    value: str
    trivial: bool


def sketch_of(fingerprint: str) -> str | None:
    """The sketch of every symbol with this fingerprint; None for an unknown version or a malformed value."""
    version, _, digits = fingerprint.partition("-")
    well_formed = len(digits) == SKETCH_DIGITS + DIGEST_DIGITS and not digits.strip("0123456789abcdef")
    return digits[:SKETCH_DIGITS] if version == FINGERPRINT_VERSION and well_formed else None


def is_source(path: str) -> bool:
    """Whether the file's extension is that of a supported language."""
    return language_name(path) is not None
