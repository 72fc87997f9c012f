"""Names in languages where a file sees all that it includes, and a function is declared before it is defined."""

from memoor.graph import tables
from memoor.graph.languages.catalog import language_of
from memoor.graph.project import Project

_INCLUDES = tables.EXPORTED + tables.WILDCARDS


def definer(project: Project, path: str, name: str) -> str | None:
    """The one file that defines a qualified name for code in `path`. Any of them will do for a region."""
    if project.entry(path, name):
        return path
    project.needs.add(tables.key("/anywhere", name))
    found = [
        other for other in project.bundle(_included, project, path) if project.entry(other, name, note=False)
    ]
    roles = {entry[0] for other in found if (entry := project.entry(other, name))}
    return found[0] if len(found) == 1 or roles == {tables.OBJECT} else None


def implementer(project: Project, path: str, name: str) -> str:
    """The one file that gives a body to the prototype in `path`, or else `path`."""
    entry, mark = project.entry(path, name), tables.IMPLEMENTED + name
    if not entry or entry[0] not in (tables.FUNCTION, tables.METHOD) or project.entry(path, mark):
        return path
    found = [
        other
        for other in project.anywhere(name)
        if project.entry(other, mark) and path in project.bundle(_included, project, other)
    ]
    return found[0] if len(found) == 1 else path


def _included(project: Project, path: str) -> tuple[str, ...]:
    """The files that `path` includes, directly or not."""
    locate = language_of(path).modules.locate
    found, seen = [path], {path}
    for file in found:
        entry = project.entry(file, _INCLUDES)
        for chain in entry[1] if entry else ():
            header = locate(chain[0][1:], file[: file.rfind("/") + 1], project)
            if header and header not in seen:
                seen.add(header)
                found.append(header)
    return tuple(found[1:])
