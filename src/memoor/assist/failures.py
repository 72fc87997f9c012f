"""Hooks fail open, so their last failure is kept where `doctor` finds it."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from memoor.base import clock
from memoor.base.files import write_atomic
from memoor.base.project import Project
from memoor.base.redaction import scrub

_RECENT_SECONDS = 86400


@contextmanager
def noted(project: Project) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        note = scrub(f"{clock.iso()} {type(error).__name__}: {error}").text[:500]
        with suppress(OSError):
            write_atomic(_file(project), note.encode(), durable=False)
        raise


def recent(project: Project) -> str:
    with suppress(OSError):
        if time.time() - _file(project).stat().st_mtime < _RECENT_SECONDS:
            return _file(project).read_text(encoding="utf-8")
    return ""


def _file(project: Project) -> Path:
    return project.folder / "last-hook-failure.txt"
