"""Rust's crates and modules: what `mod` and `use` bring in, and the files that they lead to.

A specifier is `crate`, `self`, `super` once or more with `::` between, a crate's or child module's name,
or what a `mod` item declares: "mod " and its name, or "path " and a path relative to the file.
"""

import posixpath
import re
import tomllib
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from tree_sitter import Node

from memoor.graph.chains import Chain, child_of_type, operands, written
from memoor.graph.languages.description import WILDCARD, Import, Modules, folders_above
from memoor.graph.languages.packages import parts
from memoor.graph.tables import EXPORTED

if TYPE_CHECKING:
    from memoor.graph.project import Project

KEYWORDS = ("crate", "self", "super")
_MOD, _PATH = "mod ", "path "
_PATH_ATTRIBUTE = re.compile(r'#\[\s*path\s*=\s*"([^"]+)"')
# Where Cargo finds the root of a crate without being told.
_USUAL_ROOT = re.compile(r"src/(lib|main)\.rs|build\.rs|(src/bin|tests|examples|benches)/[^/]+(/main)?\.rs")
_MAX_DEPTH = 32


def rooted(path: Chain, node: Node) -> tuple[str, Chain]:
    """The specifier and members of a path that is written at `node`, which may be in an inline module."""
    if path[0] not in ("self", "super"):
        return path[0], path[1:]
    inline = _inline_modules(node)
    ups = path.count("super")
    members = tuple(part for part in path if part not in KEYWORDS)
    if ups > len(inline):
        return "::".join(["super"] * (ups - len(inline))), members
    return "self", (*inline[: len(inline) - ups], *members)


def _inline_modules(node: Node) -> list[str]:
    names: list[str] = []
    outer = node.parent
    while outer:
        if outer.type == "mod_item" and (name := outer.child_by_field_name("name")):
            names.insert(0, written(name))
        outer = outer.parent
    return names


def imports(node: Node) -> Iterator[Import]:
    name, argument = node.child_by_field_name("name"), node.child_by_field_name("argument")
    if name and node.type == "mod_item":
        yield _mod(node, written(name))
    elif name:
        yield Import(written(name), alias=written(node.child_by_field_name("alias") or name))
    for path, alias in _used(argument) if argument else ():
        is_own = path[0][:1].isupper() or _declares_inline(node.parent, path[0])
        module, members = rooted(("self", *path) if is_own else path, node)
        # An inline module sees the names around it already.
        if alias != WILDCARD or members or module != "self":
            # Child modules see even private imports. An enum's variants are not worth passing on.
            yield Import(module, members, alias, exported=alias == WILDCARD and path[-1].islower())


def _declares_inline(body: Node | None, name: str) -> bool:
    if body is None or f"mod {name}".encode() not in (body.text or b""):
        return False
    return any(
        item.type == "mod_item"
        and item.child_by_field_name("body")
        and (own := item.child_by_field_name("name"))
        and written(own) == name
        for item in body.children
    )


def _mod(node: Node, name: str) -> Import:
    inline = _inline_modules(node)
    specifier = _MOD + "/".join([*inline, name])
    before = node.prev_named_sibling
    while before and (before.is_extra or before.type == "attribute_item"):
        if match := _PATH_ATTRIBUTE.match(written(before)):
            specifier = _PATH + match[1]
        before = before.prev_named_sibling
    if inline:
        return Import(specifier, alias=name)
    # Under a name of its own, since a module often shares its name with a function that it exports.
    return Import(specifier, alias=_MOD + name, visible=False, exported=True)


def _used(tree: Node) -> Iterator[tuple[Chain, str]]:
    """Each path in a `use` tree, with the name that it binds."""
    pending: list[tuple[Chain, Node]] = [((), tree)]
    while pending:
        prefix, node = pending.pop()
        start = (
            node.child_by_field_name("path") if node.type in ("scoped_use_list", "use_as_clause") else node
        )
        if node.type in ("use_list", "scoped_use_list"):
            prefix += parts(start) if start and start != node else ()
            pending += [(prefix, item) for item in operands(child_of_type(node, "use_list") or node)]
        elif start and (path := prefix + (() if prefix and start.type == "self" else parts(start))):
            alias = node.child_by_field_name("alias")
            yield path, WILDCARD if node.type == "use_wildcard" else written(alias) if alias else path[-1]


def _manifest(path: str, project: "Project") -> dict[str, Any]:
    try:
        return tomllib.loads(project.read(path))
    except (ValueError, RecursionError):
        return {}


def _setting(table: object, name: str) -> str:
    value = table.get(name) if isinstance(table, dict) else None
    return value if isinstance(value, str) else ""


def _libraries(project: "Project") -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for path in project.files_named("Cargo.toml"):
        manifest = project.remember(_manifest, path, project)
        name = _setting(manifest.get("lib"), "name") or _setting(manifest.get("package"), "name")
        root = path.removesuffix("Cargo.toml") + (_setting(manifest.get("lib"), "path") or "src/lib.rs")
        found.setdefault(name.replace("-", "_"), []).append(posixpath.normpath(root))
    return found


def _targets(path: str, project: "Project") -> tuple[str, list[str]]:
    """The folder of a file's package, and the crate roots that its manifest names."""
    for folder in folders_above(path):
        if project.has_file(f"{folder}Cargo.toml"):
            manifest = project.remember(_manifest, f"{folder}Cargo.toml", project)
            lists = [manifest.get(kind) for kind in ("bin", "test", "example", "bench")]
            targets = [
                manifest.get("lib"),
                *(each for many in lists if isinstance(many, list) for each in many),
            ]
            return folder, [posixpath.normpath(folder + _setting(each, "path")) for each in targets]
    return "", []


def _is_root(path: str, project: "Project") -> bool:
    folder, named = project.remember(_targets, path, project)
    is_usual = _USUAL_ROOT.fullmatch(path.removeprefix(folder)) or f"/{path}".endswith(
        ("/lib.rs", "/main.rs")
    )
    return bool(is_usual) or path in named


def _child(path: str, name: str, project: "Project") -> str | None:
    """The file of a child module, by where it lies."""
    owns_folder = path.endswith("/mod.rs") or project.remember(_is_root, path, project)
    stem = (path[: path.rfind("/") + 1] if owns_folder else path.removesuffix(".rs") + "/") + name
    return next(filter(project.has_file, (f"{stem}.rs", f"{stem}/mod.rs")), None)


def _declarations(path: str, name: str, project: "Project") -> list[str] | None:
    """The specifiers with which a file declares a child module; None if it does not."""
    entry = project.entry(path, EXPORTED + _MOD + name)
    return [chain[0][1:] for chain in entry[1]] if entry else None


def _submodule(path: str, name: str, project: "Project") -> str | None:
    declared = _declarations(path, name, project)
    if declared is None:
        # A macro may hold the declaration.
        return None if project.entry(path, name) else _child(path, name, project)
    return _locate(declared[0], path, project) if len(declared) == 1 else None


def _parent(path: str, project: "Project") -> str | None:
    folder, _, name = path.removesuffix("/mod.rs").removesuffix(".rs").rpartition("/")
    prefix = f"{folder}/" if folder else ""
    named = [
        root for root in project.remember(_targets, path, project)[1] if posixpath.dirname(root) == folder
    ]
    usual = [f"{folder}.rs", *(prefix + file for file in ("mod.rs", "lib.rs", "main.rs"))]
    present = [other for other in dict.fromkeys(usual + named) if other != path and project.has_file(other)]
    declaring = [other for other in present if _declarations(other, name, project) is not None]
    found = declaring or ([] if _is_root(path, project) else present)
    return found[0] if len(found) == 1 else None


def _crate(path: str, project: "Project") -> str | None:
    for _ in range(_MAX_DEPTH):
        parent = project.remember(_parent, path, project)
        if parent is None:
            break
        path = parent
    return path if _is_root(path, project) else None


def _locate(specifier: str, importer: str, project: "Project") -> str | None:
    if specifier.startswith(_MOD):
        return _child(importer, specifier.removeprefix(_MOD), project)
    if specifier.startswith(_PATH):
        path = posixpath.normpath(posixpath.join(posixpath.dirname(importer), specifier.removeprefix(_PATH)))
        return path if path.endswith(".rs") and project.has_file(path) else None
    if specifier == "crate":
        return _crate(importer, project)
    if specifier.partition("::")[0] in KEYWORDS:
        module: str | None = importer
        for _ in range(specifier.count("super")):
            module = module and project.remember(_parent, module, project)
        return module
    if _declarations(importer, specifier, project) is not None:
        return _submodule(importer, specifier, project)
    roots = project.remember(_libraries, project).get(specifier, [])
    return roots[0] if len(roots) == 1 and roots[0].endswith(".rs") and project.has_file(roots[0]) else None


MODULES = Modules(locate=_locate, by_file=True, submodule=_submodule, free=_locate, extensions=True)
