"""What the engine needs to know about a language, beyond its query file."""

from collections.abc import Callable
from typing import NamedTuple

from memoor.graph.tokens import Spelling


class Language(NamedTuple):
    grammar: Callable[[], object]
    queries: tuple[str, ...]  # files in this folder, read as one query
    spelling: Spelling
    names: frozenset[str]  # node types of an identifier that stands alone
    self_words: frozenset[str] = frozenset()  # how a method refers to its object
    implicit_self: bool = False  # whether a bare name in a method can mean a member
    declarators: frozenset[str] = (
        frozenset()
    )  # node types that share what precedes the first, as in `const a, b`
    # For a `@place` capture such as `Cart.prototype.add`, the qualified name that it defines, if any.
    place: Callable[[str], str | None] | None = None
