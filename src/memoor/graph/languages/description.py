"""What the engine needs to know about a language, beyond its query file. See docs/languages.md."""

from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Literal, NamedTuple

from tree_sitter import Node

from memoor.graph.chains import Chain, Rule
from memoor.graph.tokens import Spelling

if TYPE_CHECKING:
    from memoor.graph.outline import Scope
    from memoor.graph.project import Project

WILDCARD = "*"


class Import(NamedTuple):
    """`alias` stands for the module, or for what `members` leads to in it.

    With no alias the import only links two files. With `WILDCARD` it brings in every name.
    With no module, `members` starts at a name of this file, as in `export { a as b }`.
    """

    module: str
    members: Chain = ()
    alias: str = ""
    visible: bool = True  # to the code of this file
    exported: bool = False  # to the files that import this one
    links: bool = True  # False for names that the language brings in unasked


class Declared(NamedTuple):
    """What a `@declarator` defines: the node that a rename would change, and the name, which may be dotted."""

    node: Node
    name: str
    role: str = ""  # where it is not the pattern's


class Binder(NamedTuple):
    """A name that a parameter or pattern binds. `steps` lead to it from the whole value; None if unknown."""

    name: Node
    steps: Chain | None = ()
    annotation: Node | None = None
    value: Node | None = None  # where the steps start, if not at the pattern's own value


class Modules(NamedTuple):
    """How a specifier leads to a *space*: a file's path, or the name of a package that files share."""

    # Given a specifier and the importer: its folder ("" or ending in a slash), or with `by_file` its path.
    locate: Callable[[str, str, "Project"], str | None]
    by_file: bool = False
    # Given a space and a name, the space within it.
    submodule: Callable[[str, str, "Project"], str | None] | None = None
    # Given a path and the text of its `@package` capture, or "", the space that the file shares with others.
    package: Callable[[str, str], str] | None = None
    # The export that stands for a module which is called or lacks a member.
    default_export: str = ""
    # Given a name that nothing defines or imports, and the file that uses it, the space that it names.
    free: Callable[[str, str, "Project"], str | None] | None = None
    open_classes: bool = False  # whether classes of one name in a space are parts of one class
    extensions: bool = False  # whether any file may add methods to a type that it imports
    headers: bool = False  # whether exported wildcards are includes, and functions have prototypes


def folders_above(path: str) -> list[str]:
    """The folders that hold `path`, nearest first. Each ends in a slash, but the root is empty."""
    return [path[: index + 1] for index in range(len(path) - 1, -1, -1) if path[index] == "/"] + [""]


class Language(NamedTuple):
    """Sets and keys are node types unless a comment says otherwise."""

    grammar: Callable[[], object]
    queries: tuple[str, ...]  # files in this folder, read as one query
    spelling: Spelling
    names: frozenset[str]  # an identifier that stands alone, `this` included
    modules: Modules
    imports: Callable[[Node], Iterable[Import]]  # reads an `@import` capture

    # Definitions
    declarators: frozenset[str] = frozenset()  # share what precedes the first of them, as in `const a, b`
    place: Callable[[str], str | None] | None = None  # the qualified name that a `@place` capture defines
    declared: Callable[[Node], Declared | None] | None = None  # reads a `@declarator` capture
    prepare: Callable[[bytes], bytes] | None = None  # blanks what the grammar misreads, error or not
    repair: Callable[[bytes], bytes] | None = None  # rewrites valid code that the grammar rejects, in place
    is_property: Callable[[Node, list[str]], bool] | None = None  # given a method and its decorators' names
    is_test: Callable[[str, list[str]], bool] | None = None  # given a qualified name and the same
    tests_anywhere: bool = False  # whether `is_test` also applies outside files named as tests

    # Expressions
    expressions: Mapping[str, Rule] = {}
    types: Mapping[str, Rule] = {}  # lead to another type; any other node is read as an expression
    casts: Mapping[str, Rule] = {}  # expressions that lead to a type
    dotted: frozenset[str] = frozenset()  # members written `a.b.c`, which can be read without their rule
    inferred: frozenset[str] = frozenset()  # words such as `var`, written where a type is left to the value
    nulls: frozenset[str] = frozenset()  # values that say nothing about a variable's type
    binders: Callable[[Node], Iterable[Binder]] | None = None  # reads a `@local` that is not a plain name
    # The names and values of an object literal.
    record: Callable[[Node], Iterable[tuple[str, Node]]] | None = None
    # Given a function, the types of its callbacks' parameters, by `chains.callback_parameter`.
    callback_types: Callable[[Node], Iterable[tuple[str, Node]]] | None = None
    # Given a test file's function and a parameter's name, what the test runner passes.
    injected: Callable[["Scope", str], Chain | None] | None = None

    # Where overloads may lie apart: how many arguments a function accepts, and how many a `@call` is given.
    takes: Callable[[Node], range | None] | None = None
    passes: Callable[[Node], int | None] | None = None

    # Scopes
    self_words: Mapping[str, Chain] = {}  # words such as `self`, with the steps to them from the class
    loops: frozenset[str] = frozenset()
    own_self: frozenset[str] = frozenset()  # functions in which those words do not mean the enclosing class
    in_order: bool = False  # whether a local is visible only after its declaration, and hides earlier ones
    # Where a bare name can mean a member: nowhere, directly in the class's body, or in its methods too.
    # With "self" it is a constant if it has a capital, and otherwise a local or a call on `self`.
    bare_members: Literal["nowhere", "body", "methods", "self"] = "nowhere"
