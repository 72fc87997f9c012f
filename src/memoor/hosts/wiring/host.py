"""What the wiring needs to know about an assistant."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from memoor.hosts.wiring.entries import Entry
from memoor.hosts.wiring.installation import Launch


class Target(NamedTuple):
    """A settings file and our entries in it. `checkout` is set if git must be told to overlook the file."""

    path: Path
    entries: tuple[Entry, ...]
    checkout: Path | None = None


class Host(NamedTuple):
    name: str
    program: str
    config_folder: Callable[[], Path]
    # Where a checkout's entries belong now.
    targets: Callable[[Path, Launch], list[Target]]
    # Wherever they may have been put, except for those that another project still needs.
    removable: Callable[[Path, Launch], list[Target]]
    # Why the host would ignore entries that are in place, each with its cure.
    obstacles: Callable[[Path], list[str]]
