"""Where the imports of JavaScript and TypeScript lead: relative paths, `tsconfig` paths and workspaces."""

import json
import posixpath
import re
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

from memoor.graph.languages.description import Modules, folders_above
from memoor.graph.symbols import is_source

if TYPE_CHECKING:
    from memoor.graph.project import Project

_EXTENSIONS = (".ts", ".tsx", ".js", ".jsx", ".d.ts", ".mts", ".cts", ".mjs", ".cjs")
_COMPILED_FROM = {".js": (".ts", ".tsx"), ".jsx": (".tsx",), ".mjs": (".mts",), ".cjs": (".cts",)}
_COMMENT = re.compile(r'("(?:[^"\\]|\\.)*")|//[^\n]*|/\*.*?\*/', re.DOTALL)
_TRAILING_COMMA = re.compile(r'("(?:[^"\\]|\\.)*")|,(?=\s*[}\]])')
_BUILT = re.compile(r"^(?:\./)?(?:dist|lib|build|out)/(?:(?:esm|cjs|types|src)/)?(.*?)(?:\.d)?\.[cm]?[jt]s$")
_MAX_CONFIGURATIONS = 16

# A pattern, and the paths from the checkout's root that it stands for.
_Aliases = list[tuple[str, list[str]]]


def _locate(specifier: str, folder: str, project: "Project") -> str | None:
    if specifier.partition("/")[0] in (".", ".."):
        return _first_file([folder + specifier + "/" * specifier.endswith(".")], project)
    for pattern, targets in project.remember(_aliases, folder, project):
        if found := _first_file(_substituted(specifier, pattern, targets), project):
            return found
    return project.remember(_in_workspace, specifier, project)


def _substituted(specifier: str, pattern: str, targets: Iterable[str]) -> list[str]:
    start, star, end = pattern.partition("*")
    if not (specifier.startswith(start) and specifier.endswith(end) if star else specifier == pattern):
        return []
    return [target.replace("*", specifier[len(start) : len(specifier) - len(end)]) for target in targets]


def _first_file(paths: Iterable[str], project: "Project") -> str | None:
    for path in paths:
        normal = posixpath.normpath(path)
        stem, extension = posixpath.splitext(normal)
        candidates = [stem + source for source in _COMPILED_FROM.get(extension, ())]
        candidates += [normal, *(normal + extension for extension in _EXTENSIONS)]
        candidates = [] if path.endswith("/") else candidates
        candidates += [f"{normal}/index{extension}".removeprefix("./") for extension in _EXTENSIONS]
        if found := next((file for file in candidates if is_source(file) and project.has_file(file)), None):
            return found
    return None


def _json(path: str, project: "Project") -> dict[str, Any]:
    """The object in a JSON file, which may have comments and trailing commas. Empty if there is none."""
    text = _TRAILING_COMMA.sub(r"\1", _COMMENT.sub(r"\1", project.read(path)))
    try:
        return _object(json.loads(text))
    except (ValueError, RecursionError):
        return {}


def _object(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _strings(value: object) -> Iterator[str]:
    """The strings anywhere in a JSON value, in order."""
    pending = [value]
    while pending:
        item = pending.pop()
        if isinstance(item, str):
            yield item
        elif isinstance(item, dict | list):
            pending += reversed(item.values() if isinstance(item, dict) else item)


def _aliases(folder: str, project: "Project") -> _Aliases:
    """From the nearest configuration, or else from those that it refers to."""
    for above in folders_above(folder):
        for path in (f"{above}tsconfig.json", f"{above}jsconfig.json"):
            if project.has_file(path):
                others = _linked(path, "references", project)
                found = (project.remember(_configured, each, project) for each in [path, *others])
                return next(filter(None, found), [])
    return []


def _linked(path: str, field: str, project: "Project") -> list[str]:
    found = []
    for name in _strings(project.remember(_json, path, project).get(field)):
        base = posixpath.normpath(posixpath.join(posixpath.dirname(path), name))
        found += [file for file in (base, f"{base}.json", f"{base}/tsconfig.json") if project.has_file(file)][
            :1
        ]
    return found


def _configured(path: str, project: "Project") -> _Aliases:
    base: str | None = None
    paths: tuple[str, dict[str, Any]] | None = None
    pending = [path]
    for _ in range(_MAX_CONFIGURATIONS):
        if not pending:
            break
        file = pending.pop()
        options = _object(project.remember(_json, file, project).get("compilerOptions"))
        if base is None and isinstance(options.get("baseUrl"), str):
            base = posixpath.join(posixpath.dirname(file), options["baseUrl"])
        if paths is None and "paths" in options:
            paths = (posixpath.dirname(file), _object(options["paths"]))
        pending += _linked(file, "extends", project)
    folder, patterns = paths or ("", {})
    aliases = [
        (pattern, [posixpath.join(folder if base is None else base, target) for target in _strings(targets)])
        for pattern, targets in patterns.items()
    ]
    aliases.sort(key=lambda alias: ("*" in alias[0], -alias[0].find("*")))
    return aliases if base is None else [*aliases, ("*", [posixpath.join(base, "*")])]


def _packages(project: "Project") -> dict[str, list[str]]:
    """The manifests of the checkout's own packages, by name."""
    manifests: dict[str, list[str]] = {}
    for path in project.files_named("package.json"):
        manifests.setdefault(str(project.remember(_json, path, project).get("name")), []).append(path)
    return manifests


def _in_workspace(specifier: str, project: "Project") -> str | None:
    parts = specifier.split("/")
    length = 2 if specifier.startswith("@") else 1
    paths = project.remember(_packages, project).get("/".join(parts[:length]), [])
    if len(paths) != 1:
        return None
    manifest, inner = project.remember(_json, paths[0], project), "/".join([".", *parts[length:]])
    exports = manifest.get("exports")
    by_path = exports if any(key.startswith(".") for key in _object(exports)) else {".": exports}
    entries = [
        file for key, value in _object(by_path).items() for file in _substituted(inner, key, _strings(value))
    ]
    if inner == ".":
        entries += _strings([manifest.get(field) for field in ("source", "module", "main", "types")])
    # A manifest names built files. Their sources lie at the same place under `src`.
    entries = [*(_BUILT.sub(r"src/\1", entry) for entry in entries), *entries, inner, f"src/{inner}"]
    return _first_file([paths[0].removesuffix("package.json") + entry for entry in entries], project)


MODULES = Modules(_locate, default_export="default")
