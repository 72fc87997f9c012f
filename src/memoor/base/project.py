"""Project identity: which memory a folder belongs to.

A git project's id is kept in its common directory, so worktrees and a moved folder keep it. The
store records where each project was seen and with which remote, so that a new clone finds it.
"""

import json
import os
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from memoor.base import git
from memoor.base.errors import InvalidFileError, InvalidInputError, NewerStoreError, NotFoundError
from memoor.base.files import locked, make_private_folder, write_atomic
from memoor.base.places import ancestors

STORE_FORMAT = 1
TEAM_FOLDER = ".memoor"
_MARKER = "memoor-project"
_MANIFESTS = (TEAM_FOLDER, "pyproject.toml", "package.json", "go.mod", "Cargo.toml", "pom.xml")


class Project(NamedTuple):
    home: Path
    root: Path
    """The top folder of this checkout."""
    key: str
    """`<name>-<id>`, the name of the project's folder in the store."""

    @property
    def id(self) -> str:
        return self.key.rpartition("-")[2]

    @property
    def name(self) -> str:
        return self.key.rpartition("-")[0]

    @property
    def folder(self) -> Path:
        return self.home / "projects" / self.key

    @property
    def cache(self) -> Path:
        """What all checkouts of the project share, and can be rebuilt."""
        return self.home / "cache" / self.key

    @property
    def checkout_cache(self) -> Path:
        return self.cache / _path_key(self.root)


def find_root(home: Path, start: Path) -> Path:
    """The checkout that holds `start`: by git, else a folder known to the store, else by its manifest."""
    if not start.is_dir():
        raise InvalidInputError(f"{start} is not a folder; name one inside the project")
    chain = [Path(folder) for folder in ancestors(os.path.realpath(start))]
    # The home folder, and what is above it, would swallow every project that has no git, also when
    # it is a repository of dotfiles.
    too_wide = set(ancestors(os.path.realpath(os.path.expanduser("~")))) | {chain[-1].anchor}
    checkouts = (folder for folder in chain if os.path.lexists(folder / ".git") and git.common_folder(folder))
    checkout = next(checkouts, None)
    if checkout and str(checkout) not in too_wide:
        return checkout
    narrow = [folder for folder in chain if str(folder) not in too_wide]
    known = (folder for folder in narrow if _is_in_use(home, folder))
    marked = (folder for folder in narrow if any((folder / name).exists() for name in _MANIFESTS))
    return next(known, None) or next(marked, None) or checkout or chain[0]


def _is_in_use(home: Path, folder: Path) -> bool:
    """Merely looking, which leaves only databases, must not make a folder the project of all below it."""
    with suppress(OSError, KeyError):
        key = _read(_place_file(home, folder))["key"]
        return any(".db" not in name for name in os.listdir(home / "projects" / key))
    return False


def session_root(home: Path, start: Path) -> Path:
    """As `find_root`, but an assistant that steps into a submodule without a memory still works on its parent."""
    root = find_root(home, start)
    common = git.common_folder(root)
    if common and "modules" in common.parts and (root / ".git").is_file() and not (common / _MARKER).exists():
        parent = session_root(home, root.parent)
        return parent if common.is_relative_to(git.common_folder(parent) or root) else root
    return root


def find(home: Path, root: Path) -> Project | None:
    """The project of this checkout, if the store knows it. Creates no project."""
    common = git.common_folder(root)
    place = _read(_place_file(home, common or root))
    if common is None:
        return Project(home, root, place["key"]) if place else None
    marked = _read(common / _MARKER).get("key")
    if place and place["key"] == marked and place.get("config") == _config_stamp(common):
        return Project(home, root, marked)
    remote = _remote(root)
    key = _recognise(home, root, common, remote)
    return None if key is None else _register(Project(home, root, key), remote)


def find_or_create(home: Path, root: Path) -> Project:
    if project := find(home, root):
        return project
    with suppress(OSError), _registry_lock(home):
        return find(home, root) or _register(_new(home, root), _remote(root))
    return _new(home, root)  # a read-only store: the user's and the team's memories can still be read


def link(project: Project, other: str) -> Project:
    """Make this checkout use the memory of `other`: a project's id, name or folder."""
    keys = {key for key in all_keys(project.home) if other in (key, *key.rsplit("-", 1))}
    if not keys and Path(other).is_dir():
        found = find(project.home, find_root(project.home, Path(other)))
        keys = {found.key} if found else set()
    if len(keys) != 1:
        cause = f"matches {', '.join(sorted(keys))}" if keys else "is no known project"
        raise NotFoundError(f"{other!r} {cause}; take an id from `memoor project list`")
    return _register(project._replace(key=keys.pop()), _remote(project.root))


def split(project: Project) -> Project:
    """Give this checkout a new, empty memory."""
    return _register(_new(project.home, project.root), _remote(project.root))


def all_keys(home: Path) -> list[str]:
    return sorted(folder.name for folder in (home / "projects").glob("*-*") if folder.is_dir())


def places(home: Path) -> list[dict[str, Any]]:
    """Each place where a project was seen, oldest first, with its `key`, `path` and `remote`."""
    files = sorted((home / "places").glob("*.json"), key=lambda file: file.stat().st_mtime_ns)
    return [place for place in map(_read, files) if place]


def check_writable(home: Path) -> None:
    """Refuse to change a store whose format this version does not know."""
    marker = home / "format"
    try:
        written = marker.read_text(encoding="utf-8-sig").strip()
    except FileNotFoundError:
        make_private_folder(home)
        write_atomic(marker, f"{STORE_FORMAT}\n".encode())
        return
    if not written.isdecimal():
        raise InvalidFileError(marker, 1, f"expected the store's format number; write {STORE_FORMAT} there")
    if int(written) > STORE_FORMAT:
        raise NewerStoreError(home)


def normalise_remote(url: str) -> str:
    """One spelling for the SSH and HTTPS addresses of a repository, without credentials."""
    address = re.fullmatch(r"(?:[a-z+]+://)?(?:[^/]*@)?([^/:\\]{2,})(?::\d+/|[:/])/*(.+)", url, re.IGNORECASE)
    if address is None or url.startswith("file:"):
        return os.path.realpath(url.removeprefix("file://")).removesuffix(".git").rstrip("/\\")
    return f"{address[1]}/{address[2].partition('?')[0]}".lower().rstrip("/").removesuffix(".git")


def _recognise(home: Path, root: Path, common: Path, remote: str) -> str | None:
    marker = _read(common / _MARKER)
    if marker:
        original = Path(marker["path"])
        copied = original != common and _read(original / _MARKER).get("key") == marker["key"]
        if not copied or (remote and remote == _remote(original)):
            return str(marker["key"])
    known = places(home)
    same_remote = [place["key"] for place in known if remote and place.get("remote") == remote]
    # A folder that has since had `git init`, or a git folder in which the marker could not be written.
    same_path = [
        place["key"]
        for place in known
        if place["path"] == str(root) or (place["path"] == str(common) and not place.get("marked"))
    ]
    return next(iter(same_path + same_remote), None)


def _register(project: Project, remote: str) -> Project:
    common = git.common_folder(project.root)
    place = {"key": project.key, "path": str(common or project.root), "remote": remote, "marked": False}
    if common is not None:
        place["config"] = _config_stamp(common)
        with suppress(OSError):  # sandboxes keep .git read-only
            write_atomic(common / _MARKER, json.dumps({"key": project.key, "path": str(common)}).encode())
            place["marked"] = True
    with suppress(OSError):
        make_private_folder(project.folder)
        make_private_folder(project.home / "places")
        write_atomic(_place_file(project.home, common or project.root), json.dumps(place).encode())
        if common is not None:
            _place_file(project.home, project.root).unlink(missing_ok=True)
    return project


def _new(home: Path, root: Path) -> Project:
    common = git.common_folder(root)
    main = common.parent if common is not None and common.name == ".git" else root
    name = re.sub(r"[^A-Za-z0-9_]+", "-", main.name).strip("-")[:40] or "project"
    return Project(home, root, f"{name}-{os.urandom(5).hex()}")


def _remote(folder: Path) -> str:
    """A digest of the remote's address, which is only ever compared and may hold a token anywhere."""
    import hashlib  # slow to import, and hooks get here only when git's configuration has changed

    lines = git.lines(folder, "config", "--local", "--get-regexp", r"^remote\..*\.url$")
    urls = {name: url for name, _, url in (line.partition(" ") for line in lines)}
    url = urls.get("remote.origin.url") or next(iter(urls.values()), "")
    address = url and normalise_remote(str(folder / url) if url.startswith(".") else url)
    return address and hashlib.sha256(os.fsencode(address)).hexdigest()


def _config_stamp(common: Path) -> int:
    with suppress(OSError):
        return zlib.crc32((common / "config").read_bytes())
    return 0


@contextmanager
def _registry_lock(home: Path) -> Iterator[None]:
    make_private_folder(home)
    with locked(home / "places.lock"):
        yield


def _place_file(home: Path, folder: Path) -> Path:
    return home / "places" / f"{_path_key(folder)}.json"


def _path_key(path: Path) -> str:
    # Two checksums in place of a hash, because importing hashlib would slow every hook.
    name = os.fsencode(os.path.normcase(path))
    return f"{zlib.crc32(name):08x}{zlib.crc32(name[::-1]):08x}"


def _read(path: Path) -> dict[str, Any]:
    """A record of ours, or nothing if it is absent or damaged. A key never leads out of the store."""
    with suppress(OSError, ValueError, KeyError, TypeError):
        record: dict[str, Any] = json.loads(path.read_bytes())
        if re.fullmatch(r"[\w-]+-\w+", record["key"]) and isinstance(record["path"], str):
            return record
    return {}
