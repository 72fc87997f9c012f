"""Where Python's imports lead."""

import posixpath
import sys
from typing import TYPE_CHECKING

from memoor.graph.languages.description import Modules, folders_above

if TYPE_CHECKING:
    from memoor.graph.project import Project

FIXTURE = ":"  # begins a specifier for the conftest.py that defines the name after it
_PROJECT_FILES = ("pyproject.toml", "setup.py", "setup.cfg")


def _locate(specifier: str, folder: str, project: "Project") -> str | None:
    if specifier.startswith(FIXTURE):
        conftests = (f"{above}conftest.py" for above in folders_above(folder))
        return next((path for path in conftests if project.entry(path, specifier[1:])), None)
    dotted = specifier.lstrip(".")
    parts = dotted.split(".") if dotted else []
    if dots := len(specifier) - len(dotted):
        base = posixpath.normpath(folder + "../" * (dots - 1))
        return (
            None if base.startswith("..") else _module(posixpath.normpath("/".join([base, *parts])), project)
        )
    if parts[0] in sys.stdlib_module_names:
        return None
    roots = project.remember(_roots, folder, project)
    return project.remember(_under_roots, "/".join(parts), roots, project)


def _under_roots(path: str, roots: tuple[str, ...], project: "Project") -> str | None:
    """A package with an `__init__` on any root comes before a bare folder."""
    top = path.partition("/")[0]
    for root in roots:
        if project.remember(_module_file, root + top, project):
            return _module(root + path, project)
    # Another project of the same checkout counts only if no second one has a package of that name.
    others = [
        root for root in project.remember(_project_roots, project) if _module_file(f"{root}{top}", project)
    ]
    if len(others) == 1 and project.has_folder(others[0] + top):
        return _module(others[0] + path, project)
    return next(filter(None, (_module(root + path, project) for root in roots)), None)


def _roots(folder: str, project: "Project") -> tuple[str, ...]:
    """The folders above a file that are not packages, nearest first, each with its `src` and `lib`."""
    roots = []
    for root in folders_above(folder):
        if not root or not project.has_file(f"{root}__init__.py"):
            roots += [root, f"{root}src/", f"{root}lib/"]
    return tuple(roots)


def _project_roots(project: "Project") -> tuple[str, ...]:
    folders = {path.removesuffix(name) for name in _PROJECT_FILES for path in project.files_named(name)}
    return tuple(root for folder in sorted(folders) for root in (folder, f"{folder}src/"))


def _module_file(path: str, project: "Project") -> str | None:
    candidates = (f"{path}/__init__.py", f"{path}.py", f"{path}/__init__.pyi", f"{path}.pyi")
    return next(
        (file for candidate in candidates if project.has_file(file := candidate.removeprefix("./"))), None
    )


def _module(path: str, project: "Project") -> str | None:
    """A module's file or, for a namespace package, its folder and a slash."""
    file = project.remember(_module_file, path, project)
    return file or (f"{path}/" if path == "." or project.has_folder(path) else None)


def _submodule(space: str, name: str, project: "Project") -> str | None:
    folder, _, file = space.rpartition("/")
    is_package = file in ("", "__init__.py", "__init__.pyi")
    return _module(posixpath.normpath(posixpath.join(folder, name)), project) if is_package else None


MODULES = Modules(_locate, submodule=_submodule)
