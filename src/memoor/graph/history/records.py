"""The records that the history hands out. Times are UTC text, as in `base.clock`."""

from typing import Literal, NamedTuple

How = Literal["added", "changed", "removed", "renamed", "moved", "reformatted"]
REFACTORINGS = ("renamed", "moved", "reformatted")


class Coverage(NamedTuple):
    """How many commits the history holds, how many this update read, and whether it finished."""

    commits: int
    read: int
    complete: bool


class Commit(NamedTuple):
    """`reverts` is the hash that the message says it reverts, or "". A bot's commit is `is_automatic`."""

    hash: str
    time: str
    author: str
    subject: str
    is_fix: bool
    is_revert: bool
    reverts: str
    is_automatic: bool


class FullCommit(NamedTuple):
    """A `Commit` with its body and its files, under the names that they had then."""

    hash: str
    time: str
    author: str
    subject: str
    is_fix: bool
    is_revert: bool
    reverts: str
    is_automatic: bool
    body: str
    files: tuple[str, ...]


class CoChange(NamedTuple):
    """A file that changed `together` times with the one asked about: that `share` of the latter's changes."""

    path: str
    together: int
    share: float


class Expert(NamedTuple):
    """`share` is this author's part of the changes, in which recent ones count more."""

    name: str
    share: float
    commits: int
    latest: str


class FixDensity(NamedTuple):
    fixes: int
    commits: int

    @property
    def density(self) -> float:
        return self.fixes / self.commits if self.commits else 0.0


class SymbolChange(NamedTuple):
    """`was` is the symbol's target before a commit that renamed or moved it, and otherwise ""."""

    commit: Commit
    how: How
    was: str = ""

    @property
    def is_refactoring(self) -> bool:
        """Whether only its name, place, layout or comments changed."""
        return self.how in REFACTORINGS


class SymbolHistory(NamedTuple):
    """Newest first. If not `complete`, time ran out, and asking again goes on from there."""

    changes: list[SymbolChange]
    complete: bool


class ChangedSymbol(NamedTuple):
    """A symbol under the path and name that it had in one commit. `was` is as in `SymbolChange`."""

    path: str
    name: str
    how: How
    was: str = ""

    @property
    def target(self) -> str:
        return f"{self.path}::{self.name}"


class FileChange(NamedTuple):
    """One file in one commit. The id of a blob is "" on the side where the file does not exist."""

    path: str
    old_path: str
    blob: str
    old_blob: str
