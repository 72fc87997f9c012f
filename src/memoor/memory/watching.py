"""What lets a server see every change to memories and code at once, without looking at each file."""

import os

from memoor.base.project import Project
from memoor.base.watcher import Watcher
from memoor.graph.watching import CodeWatcher
from memoor.memory.folders import all_folders, is_markdown
from memoor.memory.sync import Sync


class Watchers:
    def __init__(self, project: Project) -> None:
        markers = project.checkout_cache / "markers"
        self.code = CodeWatcher(project.root, markers / "code")
        self._folders = all_folders(project)
        self._watched: list[str] = []
        self._told: Sync | None = None
        """The one that has been given every change so far. A change is reported only once."""
        self._memories = Watcher(markers / "memories", lambda: self._watched, recursive=True)

    def catch_up(self, sync: Sync, deadline: float | None) -> None:
        present = [
            str(each.path) for each in self._folders if os.path.isdir(each.path) and not each.is_linked()
        ]
        if present != self._watched:
            self._watched = present
            self._memories.close()
        changed, told, self._told = self._memories.changes(), self._told, None
        # Where a whole folder came or went, anything in it may have changed.
        if changed is None or sync is not told or not all(map(_is_one_file, changed)):
            sync.everything(deadline=deadline)
        else:
            sync.everything(thorough=False, deadline=deadline)
            sync.paths(changed)
        self._told = sync


def _is_one_file(path: str) -> bool:
    name = os.path.basename(path)
    return is_markdown(name) or name.startswith(".")
