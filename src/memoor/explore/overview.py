"""A map of the project: its modules, what they import, the types that they share, and its patterns."""

from collections import Counter, defaultdict
from typing import NamedTuple

from memoor.graph import patterns
from memoor.graph.conventions import is_test_file
from memoor.graph.index import CodeIndex
from memoor.graph.relations import Relations

_MOST_MODULES = 24
_ROOT = "."


class Module(NamedTuple):
    path: str
    files: int
    symbols: int
    imports: dict[str, int]
    """Other modules, each with the number of imports from it, most first."""


class SharedType(NamedTuple):
    target: str
    modules: list[str]
    """The other modules that use it."""


class Overview(NamedTuple):
    modules: list[Module]
    shared_types: list[SharedType]
    patterns: dict[str, list[str]]
    entry_points: dict[str, str]


def overview(code: CodeIndex) -> Overview:
    """Tests are left out."""
    relations = Relations(code)
    counted = "SELECT path, count(name) FROM files LEFT JOIN symbols ON files.id = file WHERE listed AND digest != ''"
    sizes = dict(code.db.execute(f"{counted} GROUP BY path"))
    sizes = {path: size for path, size in sizes.items() if not is_test_file(path)} or sizes
    module_of = _modules(sizes)
    types = {(each.path, each.name) for each in relations.symbols() if each.kind in ("class", "type")}
    imports: defaultdict[str, Counter[str]] = defaultdict(Counter)
    users: defaultdict[str, set[str]] = defaultdict(set)
    for edge in relations.edges():
        here, there = module_of.get(edge.path), module_of.get(edge.to_path)
        if here is None or there is None or here == there:
            continue
        if edge.kind == "imports":
            imports[here][there] += 1
        elif (edge.to_path, edge.to_name) in types:
            users[f"{edge.to_path}::{edge.to_name}"].add(here)
    files, symbols = Counter(module_of.values()), Counter[str]()
    for path, module in module_of.items():
        symbols[module] += sizes[path]
    return Overview(
        [
            Module(path, files[path], size, dict(imports[path].most_common()))
            for path, size in symbols.most_common()
        ],
        sorted(
            (SharedType(t, sorted(m)) for t, m in users.items()), key=lambda t: (-len(t.modules), t.target)
        ),
        {pattern: [member.target for member in found] for pattern, found in patterns.recurring(code).items()},
        {
            entry.link.target: entry.label
            for entry in relations.entry_points()
            if entry.link.path in module_of
        },
    )


def _modules(sizes: dict[str, int]) -> dict[str, str]:
    """Each file's module. The largest is split into its folders, or at last its files, while there is room."""
    groups = {_ROOT: list(sizes)}
    done: dict[str, list[str]] = {}
    while groups:
        name = max(groups, key=lambda each: sum(sizes[path] + 1 for path in groups[each]))
        paths, prefix = groups.pop(name), "" if name == _ROOT else f"{name}/"
        room = _MOST_MODULES - len(groups) - len(done)
        children: dict[str, list[str]] = {}
        for path in paths:
            children.setdefault(prefix + path.removeprefix(prefix).partition("/")[0], []).append(path)
        folders = {child: inside for child, inside in children.items() if inside != [child]}
        loose = [child for child in children if child not in folders]
        if len(children) <= room:
            groups |= folders
            done |= {path: [path] for path in loose}
        elif folders and (len(folders) < room or sum(map(len, groups.values())) < len(paths)):
            groups |= folders
            done |= {name: loose} if loose else {}
        else:
            done[name] = paths
    return {path: name for name, paths in done.items() for path in paths}
