"""Doing ahead of time what deliveries would otherwise do on first need."""

from collections.abc import Iterator

from memoor.memory.likeness import compare_new
from memoor.memory.workspace import Workspace


def steps(ws: Workspace) -> Iterator[None]:
    """Record conflicts and fingerprint anchored symbols. It yields after each short piece of the work."""
    while compare_new(ws):
        yield
    done = ws.code.fingerprinted()
    # In the order of their files, so that each is parsed once.
    for path, name in ws.index.anchored_symbols():
        if (path, name) not in done:
            ws.code.fingerprint(path, name)
            yield
