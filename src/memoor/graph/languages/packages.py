"""Packages that files declare by a dotted name, whatever folder they lie in."""

import re
from typing import TYPE_CHECKING

from tree_sitter import Node

from memoor.graph.chains import Chain, written
from memoor.graph.languages.description import Modules

if TYPE_CHECKING:
    from memoor.graph.project import Project

# The specifier of the package that holds all others.
ROOT = "."
_COMMENT_OR_ARGUMENTS = re.compile(r"/\*.*?\*/|//[^\n]*|<.*>", re.DOTALL)


def parts(name: Node) -> Chain:
    """The words of a qualified name."""
    return tuple(re.findall(r"[\w$]+", _COMMENT_OR_ARGUMENTS.sub("", written(name))))


def declared_packages(family: str) -> Modules:
    """Languages of one `family` see one another's packages."""

    def space(name: str) -> str:
        return f"{family}:" + "".join(f".{part}" for part in re.findall(r"[\w$]+", name))

    def submodule(outer: str, name: str, project: "Project") -> str | None:
        # A package may hold nothing but other packages, so any name that is not a definition may be one.
        return None if project.definers(outer, name) else f"{outer}.{name}"

    return Modules(
        locate=lambda specifier, _importer, _project: space(specifier),
        submodule=submodule,
        package=lambda _path, declared: space(declared),
        free=lambda name, _path, _project: space(name) if name.islower() else None,
    )
