"""The files of a checkout that are not ignored."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from memoor.base import git

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

# Without git to ask, these are taken to be ignored, as is any folder that holds a virtual environment.
JUNK_FOLDERS = frozenset(
    [
        *(".git", ".hg", ".svn", "node_modules", "bower_components", "__pycache__", ".venv", ".tox", ".nox"),
        *(".mypy_cache", ".pytest_cache", ".ruff_cache", ".cache", ".next", ".nuxt", ".gradle", ".idea"),
        *("site-packages", "dist", "build", "target", "htmlcov"),
    ]
)
_MANY_PATHS = 200

Rules = list[tuple[str, "GitIgnoreSpec"]]


def list_files(root: str) -> set[str]:
    """Every file that is not ignored, submodules' too, relative to `root` and with forward slashes."""
    listed = _ask_git(root, [])
    paths = _walk(root) if listed is None else listed
    if listed and ".gitmodules" in listed:
        for folder in [path for path in listed if _is_folder(f"{root}/{path}")]:
            paths.remove(folder)
            paths.update(f"{folder}/{path}" for path in list_files(f"{root}/{folder}"))
    return _storable(paths)


def listed_among(root: str, paths: list[str]) -> set[str] | None:
    """The files that are not ignored, at or under `paths`. None if only `list_files` can tell."""
    if len(paths) > _MANY_PATHS or os.path.exists(f"{root}/.gitmodules"):
        return None
    listed = _ask_git(root, paths)
    return None if listed is None else _storable(listed)


def _is_folder(path: str) -> bool:
    return os.path.isdir(path) and not os.path.islink(path)


def _storable(paths: set[str]) -> set[str]:
    """Leaves out names that are not valid Unicode, which neither SQLite nor a memory could hold."""
    return {path for path in paths if path.isascii() or path.encode("utf-8", "replace").decode() == path}


def _ask_git(root: str, only: list[str]) -> set[str] | None:
    if not os.path.exists(f"{root}/.git"):
        return None
    options = ("-z", "-t", "--cached", "--others", "--deleted", "--exclude-standard")
    output = git.run(Path(root), "--literal-pathspecs", "ls-files", *options, "--", *only)
    if output is None:
        return None
    entries = os.fsdecode(output).split("\0")[:-1]
    # R marks a deleted file, and S one that a sparse checkout may have left out.
    absent = {
        entry[2:] for entry in entries if entry[0] in "RS" and not os.path.lexists(f"{root}/{entry[2:]}")
    }
    # A trailing slash marks another repository that lies inside this one.
    return {entry[2:] for entry in entries if entry[-1] != "/"} - absent


def _walk(root: str) -> set[str]:
    found = set()
    pending: list[tuple[str, Rules]] = [("", [])]
    while pending:
        prefix, rules = pending.pop()
        try:
            with os.scandir(f"{root}/{prefix}") as scan:
                entries = {entry.name: entry.is_dir(follow_symlinks=False) for entry in scan}
        except OSError:
            continue
        if prefix and "pyvenv.cfg" in entries:
            continue
        if ".gitignore" in entries:
            rules = [*rules, (prefix, _ignore_rules(f"{root}/{prefix}.gitignore"))]
        for name, is_folder in entries.items():
            path = f"{prefix}{name}/" if is_folder else prefix + name
            if rules and _is_ignored(path, rules):
                continue
            if not is_folder:
                found.add(path)
            elif name not in JUNK_FOLDERS:
                pending.append((path, rules))
    return found - {".git"}


def _ignore_rules(path: str) -> "GitIgnoreSpec":
    from pathspec import GitIgnoreSpec

    readable = os.path.isfile(path) and not os.path.islink(path) and os.access(path, os.R_OK)
    lines = Path(path).read_text(encoding="utf-8-sig", errors="replace").splitlines() if readable else []
    return GitIgnoreSpec.from_lines(filter(_is_valid_rule, lines))


def _is_valid_rule(line: str) -> bool:
    from pathspec import GitIgnoreSpec

    try:
        GitIgnoreSpec.from_lines([line])
    except ValueError:
        return False
    return True


def _is_ignored(path: str, rules: Rules) -> bool:
    for prefix, spec in reversed(rules):
        verdict = spec.check_file(path.removeprefix(prefix)).include
        if verdict is not None:
            return verdict
    return False
