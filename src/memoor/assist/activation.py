"""Whether `init` has run for a project. Hooks can be installed for a whole user, and do nothing elsewhere."""

import json
import os
from contextlib import suppress
from pathlib import Path

from memoor.base import git
from memoor.base.files import make_private_folder, write_atomic
from memoor.base.project import Project


def is_active(project: Project) -> bool:
    return os.path.exists(_file(project))


def set_active(project: Project, active: bool) -> None:
    """Clones share a project, which stays active until the last one that ran `init` has left."""
    here = str(git.common_folder(project.root) or project.root)
    others: list[str] = []
    with suppress(OSError, ValueError):
        others = [place for place in json.loads(_file(project).read_bytes()) if place != here]
    if places := [*filter(os.path.exists, others), *([here] if active else [])]:
        make_private_folder(project.folder)
        write_atomic(_file(project), json.dumps(places).encode())
    else:
        _file(project).unlink(missing_ok=True)


def _file(project: Project) -> Path:
    return project.folder / "active.json"
