"""Which language a file is in. Hooks import this, so it loads no language until one is needed."""

from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from memoor.graph.languages.description import Language

# Each value names a module of this package and a description in it.
_BY_EXTENSION = {
    "py": "python.PYTHON",
    "pyi": "python.PYTHON",
    "ts": "typescript.TYPESCRIPT",
    "mts": "typescript.TYPESCRIPT",
    "cts": "typescript.TYPESCRIPT",
    "tsx": "typescript.TSX",
    "js": "typescript.JAVASCRIPT",
    "jsx": "typescript.JAVASCRIPT",
    "mjs": "typescript.JAVASCRIPT",
    "cjs": "typescript.JAVASCRIPT",
    "go": "go.GO",
    "rs": "rust.RUST",
    "java": "java.JAVA",
    "kt": "kotlin.KOTLIN",
    "kts": "kotlin.KOTLIN",
    "cs": "csharp.CSHARP",
    "c": "c.C",
    # A header does not say which of the two it is in, and the grammar of C++ reads both.
    **dict.fromkeys(["h", "hh", "hpp", "hxx", "cc", "cpp", "cxx"], "cpp.CPP"),
    "rb": "ruby.RUBY",
    "rake": "ruby.RUBY",
    "php": "php.PHP",
}


def language_name(path: str) -> str | None:
    _, dot, extension = path.rpartition(".")
    return _BY_EXTENSION.get(extension) if dot else None


def language_of(path: str) -> "Language":
    """The description for a source file."""
    return language_named(_BY_EXTENSION[path.rpartition(".")[2]])


@cache
def language_named(full_name: str) -> "Language":
    module, _, name = full_name.partition(".")
    language: Language = getattr(__import__(f"{__package__}.{module}", fromlist=[name]), name)
    return language
