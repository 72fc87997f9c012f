"""Which transcripts there are, in which form, and whether they are this project's."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, suppress
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from memoor.base import git
from memoor.base import project as projects
from memoor.base.errors import InvalidInputError
from memoor.learn.transcripts import claude_code, codex, generic
from memoor.learn.transcripts.rows import Line, Said, Unusable, lines
from memoor.memory.workspace import Workspace

_HOSTS = (claude_code, codex)
_OPENING_ROWS = 200


class Transcript(NamedTuple):
    path: Path
    host: str
    read: Callable[[Path, Iterable[Line]], Iterator[Said | Unusable]]
    folder: str | None


def find_transcripts(ws: Workspace) -> list[Path]:
    """This project's, in the hosts' own folders. Reads only the first rows of each."""
    is_ours = ownership(ws)
    return [found.path for found in transcripts(()) if is_ours(found.folder)]


def transcripts(paths: Iterable[str | os.PathLike[str]]) -> Iterator[Transcript]:
    """Those among `paths`, which are files or folders; with none, those in the hosts' own folders."""
    given = [Path(path).expanduser() for path in paths]
    if missing := [path for path in given if not (path.is_file() or path.is_dir())]:
        raise InvalidInputError(f"{missing[0]} is no file or folder; check the path")
    found = [] if given else [file for host in _HOSTS for file in host.default_files()]
    found += [file for path in given if path.is_dir() for file in path.rglob("*.jsonl")]
    yield from filter(None, (_identify(path, is_named=True) for path in given if path.is_file()))
    for file in sorted(filter(Path.is_file, found)):
        with suppress(
            OSError
        ):  # hosts delete old transcripts, and one that is unreadable is not known to be ours
            if (transcript := _identify(file, is_named=False)) and (given or transcript.folder):
                yield transcript


def ownership(ws: Workspace) -> Callable[[str | None], bool]:
    """Tells whether a recorded folder is in this project. What records none is taken on the user's word."""
    project = ws.project
    places = {Path(place["path"]): place["key"] for place in projects.places(project.home)}
    common = git.common_folder(ws.root)
    places[common or ws.root] = project.key
    # These name the checkouts that have since been moved or removed.
    former = {(path.parent if path.name == ".git" else path): key for path, key in places.items()}
    for pointer in common.glob("worktrees/*/gitdir") if common else ():
        with suppress(OSError):
            former[(pointer.parent / os.fsdecode(pointer.read_bytes()).strip()).resolve().parent] = (
                project.key
            )

    @lru_cache(maxsize=4096)
    def is_ours(folder: str | None) -> bool:
        if folder is None or not os.path.isabs(folder):
            return folder is None
        with suppress(OSError, ValueError):
            start = Path(os.path.realpath(folder))
            for path in (start, *start.parents):
                if path.is_dir():
                    root = projects.find_root(project.home, path)
                    # Another repository may now lie where this one was once seen.
                    was_seen = places.get(git.common_folder(root) or root) == project.key
                    return was_seen and projects.find(project.home, root) == project._replace(root=root)
                if path in former:
                    return bool(former[path] == project.key)
        return False

    return is_ours


def _identify(path: Path, *, is_named: bool) -> Transcript | None:
    in_generic_form = Transcript(path, generic.HOST, generic.read, None)
    is_from_host = False
    with closing(lines(path)) as rows:
        for row in filter(None, (line.fields for line in islice(rows, _OPENING_ROWS))):
            for host in _HOSTS:
                if folder := host.folder(row):
                    return Transcript(path, host.HOST, host.read, folder)
            if generic.recognises(row):
                return in_generic_form
            is_from_host |= "type" in row and "text" not in row
    # A host also writes files without any conversation. Of other named files, the reader tells what is wrong.
    return in_generic_form if is_named and not is_from_host else None
