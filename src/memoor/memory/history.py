"""Every revision of every memory, privately: a JSON Lines file for each id."""

import json
import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from memoor.base import clock
from memoor.base.files import make_private_folder
from memoor.base.project import Project
from memoor.memory.folders import scope_folder
from memoor.memory.model import Memory


class Revision(NamedTuple):
    at: str
    scope: str
    name: str
    """The file's name."""
    content: str


def files(project: Project, memory_id: str) -> list[Path]:
    return [_file(project, scope, memory_id) for scope in ("user", "project")]


def ids(project: Project) -> list[str]:
    return [file.stem for each in files(project, "x") for file in each.parent.glob("*.jsonl")]


def revisions(project: Project, memory_id: str) -> list[Revision]:
    """Oldest first."""
    return [revision for file in files(project, memory_id) for revision in _read(file)]


def record(project: Project, memory: Memory, content: str, *, durable: bool = False) -> None:
    """Add a revision, unless it is the latest already. `content` has passed redaction."""
    file = _file(project, memory.scope, memory.id)
    latest = next((each for each in reversed(_read(file)) if each.scope == memory.scope), None)
    make_private_folder(file.parent)
    with open(file, "ab") as stream:
        if latest is None or latest.content != content:
            revision = Revision(clock.iso(), memory.scope, os.path.basename(memory.path), content)
            # The newline comes first, so that a line cut short by a crash cannot spoil this one.
            stream.write(b"\n" + json.dumps(revision._asdict(), ensure_ascii=False).encode())
        if durable:
            stream.flush()
            os.fsync(stream.fileno())


def _file(project: Project, scope: str, memory_id: str) -> Path:
    return scope_folder(project, "user" if scope == "user" else "project") / "history" / f"{memory_id}.jsonl"


def _read(file: Path) -> list[Revision]:
    found = []
    with suppress(FileNotFoundError):
        for line in file.read_bytes().split(b"\n"):
            with suppress(ValueError, TypeError):
                found.append(Revision(**json.loads(line)))
    return found
