"""The programs that a checkout's `pyproject.toml` and `package.json` files declare."""

import json
import posixpath
import tomllib
from collections.abc import Callable, Iterator
from typing import Any

from memoor.graph import sources
from memoor.graph.index import CodeIndex


def scripts(index: CodeIndex) -> Iterator[tuple[str, str, int]]:
    """The path, qualified name (or "") and line of each."""
    yield from ((path, "", 1) for path in index.files_named("__main__.py"))
    for folder, declared in _declared(index, "pyproject.toml", tomllib.loads, "project", "scripts"):
        module, _, name = map(str.strip, declared.partition(":"))
        stems = [root + module.replace(".", "/") for root in (folder, f"{folder}src/")]
        for path in [stem + end for stem in stems for end in (".py", "/__init__.py")]:
            if index.is_listed(path):
                symbol = next((symbol for symbol in index.symbols(path) if symbol.name == name), None)
                yield (path, name, symbol.line) if symbol else (path, "", 1)
    for folder, declared in _declared(index, "package.json", json.loads, "bin"):
        if index.is_listed(path := posixpath.normpath(folder + declared)):
            yield path, "", 1


def _declared(
    index: CodeIndex, name: str, parse: Callable[[str], Any], *keys: str
) -> Iterator[tuple[str, str]]:
    """Each string at or under `keys` in the files of this name, with that file's folder."""
    for path in index.files_named(name):
        try:
            value = parse((sources.read(index.root, path) or b"").decode("utf-8", "replace"))
        except (ValueError, RecursionError):
            continue
        for key in keys:
            value = value.get(key) if isinstance(value, dict) else None
        for item in value.values() if isinstance(value, dict) else [value]:
            if isinstance(item, str):
                yield path.removesuffix(name), item
