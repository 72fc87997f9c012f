"""Where each scope's files lie, and which of them may be read."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from memoor.base.errors import InvalidInputError
from memoor.base.files import make_private_folder, stamp
from memoor.base.project import TEAM_FOLDER, Project

MEMORIES = "memories"
CONFIRMATIONS = "confirmations"
"""Team memories' confirmations: a file each, so that two branches can both add one."""
MUTES = "mutes"
"""The team memories that this user muted, which is nobody else's business."""

ABSENT = "absent"
LINK = "link"
"""The stamp of a symbolic link in a repository. It could lead anywhere, so it is never followed."""


class Folder(NamedTuple):
    scope: str
    holds: str
    path: Path

    def is_linked(self) -> bool:
        return self.scope == "team" and (os.path.islink(self.path) or os.path.islink(self.path.parent))

    def create(self) -> None:
        if self.is_linked():
            raise InvalidInputError(f"{self.path} is behind a symbolic link; make it a real folder")
        if self.scope == "team":
            self.path.mkdir(parents=True, exist_ok=True)
        else:
            make_private_folder(self.path)

    def stamp(self) -> str:
        """Changes when a file is added, removed or saved by renaming, but not when edited in place."""
        try:
            status = os.stat(self.path)
        except OSError:
            return ABSENT
        return f"{status.st_mtime_ns:x}-{status.st_ino:x}"

    def scan(self) -> dict[str, str]:
        """The stamp of each Markdown file in or below this folder."""
        if self.is_linked():
            return {str(self.path): LINK} if os.path.lexists(self.path) else {}
        return dict(self._scan())

    def file_stamp(self, path: str) -> str | None:
        """As `scan` would give it; None for a file that is gone."""
        if self.scope == "team" and os.path.realpath(path) != path:
            return LINK
        with suppress(OSError):
            return stamp(os.stat(path))
        return None

    def _scan(self) -> Iterator[tuple[str, str]]:
        pending = [str(self.path)]
        while pending:
            with suppress(OSError), os.scandir(pending.pop()) as entries:
                for entry in entries:
                    if entry.name.startswith("."):
                        continue
                    if self.scope == "team" and entry.is_symlink():
                        yield entry.path, LINK
                    elif entry.is_dir(follow_symlinks=False):
                        pending.append(entry.path)
                    elif is_markdown(entry.name):
                        with suppress(OSError):  # one bad link must not hide the files after it
                            if entry.is_file():
                                yield entry.path, stamp(entry.stat())


def is_markdown(name: str) -> bool:
    return name.lower().endswith((".md", ".markdown")) and not name.startswith(".")


def scope_folder(project: Project, scope: str) -> Path:
    if scope == "team":
        return project.root / TEAM_FOLDER
    return project.home / "user" if scope == "user" else project.folder


def folder(project: Project, scope: str, holds: str = MEMORIES) -> Folder:
    return Folder(scope, holds, scope_folder(project, scope) / holds)


def all_folders(project: Project) -> list[Folder]:
    return [
        folder(project, "user"),
        folder(project, "project"),
        folder(project, "project", MUTES),
        folder(project, "team"),
        folder(project, "team", CONFIRMATIONS),
    ]
