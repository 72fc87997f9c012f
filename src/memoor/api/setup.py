"""Setting a project up, taking memoor out of it again, and mending its identity."""

import compileall
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from memoor.api import indexing
from memoor.api.indexing import Indexed, Progress
from memoor.api.memories import Memoor
from memoor.assist.activation import is_active, set_active
from memoor.base import project as projects
from memoor.base.project import Project
from memoor.hosts.wiring import setup as wiring
from memoor.hosts.wiring.setup import Change
from memoor.learn.transcripts.finding import find_transcripts

# The MCP server embeds the rest in the background.
_EMBED_CODE_SECONDS = 3.0


class Initialised(NamedTuple):
    hosts: list[str]
    changes: list[Change]
    indexed: Indexed | None
    """None on a dry run."""
    left_to_do: list[str]
    transcripts: int = 0
    """How many past sessions `Memoor.past.learn_transcripts` would find."""


def init(
    memoor: Memoor,
    hosts: Sequence[str] = (),
    *,
    in_repo: bool = False,
    dry_run: bool = False,
    progress: Progress | None = None,
) -> Initialised:
    """Index the project and wire the named assistants, or else those that are installed."""
    project = memoor.project
    chosen = list(dict.fromkeys(hosts)) or wiring.installed_hosts()
    # A file that cannot be edited is refused before the long part, and before anything has changed.
    changes = wiring.wire(chosen, project.root, project.home, dry_run=True)
    if dry_run:
        return Initialised(chosen, changes, None, [])
    projects.check_writable(project.home)
    if in_repo:
        memoor.configure("default_scope", "team")
    indexed = memoor.workspace.run(
        lambda: indexing.everything(memoor.workspace, memoor.meaning, progress, _EMBED_CODE_SECONDS)
    )
    changes = wiring.wire(chosen, project.root, project.home)
    set_active(project, True)
    # Some installers leave this to the first run, and some environments forbid it there. Hooks take twice as
    # long without it.
    compileall.compile_dir(Path(__file__).parent.parent, quiet=2)
    findings = wiring.inspect(project.root, project.home) if chosen else []
    faults = [finding.text for finding in findings if not finding.ok]
    return Initialised(chosen, changes, indexed, faults, len(find_transcripts(memoor.workspace)))


def uninstall(memoor: Memoor) -> list[Change]:
    """Undo `init`. The memories stay."""
    changes = wiring.unwire(memoor.project.root, memoor.project.home)
    set_active(memoor.project, False)
    return changes


def link(memoor: Memoor, other: str) -> Project:
    """Use the memory of another project, named by its id, name or folder. Open a new `Memoor` afterwards."""
    return _moved(memoor.project, projects.link(memoor.project, other))


def split(memoor: Memoor) -> Project:
    """Give this checkout a new, empty memory. Open a new `Memoor` afterwards."""
    return _moved(memoor.project, projects.split(memoor.project))


def _moved(old: Project, new: Project) -> Project:
    if is_active(old) and old.key != new.key:
        set_active(old, False)
        set_active(new, True)
    return new
