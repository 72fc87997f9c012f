"""Parsing a file and finding its definitions and scopes, by running its language's query."""

import os
from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING

import tree_sitter
from tree_sitter import Node

from memoor.graph.languages.description import Declared, Language
from memoor.graph.tokens import is_comment, text

if TYPE_CHECKING:
    from memoor.graph.bindings import Binding

Captures = dict[str, list[Node]]
Settings = dict[str, str | None]

_KINDS = {
    "function": "function",
    "member": "function",
    "class": "class",
    "type": "type",
    "namespace": "type",
    "variable": "constant",
}
_SCOPES = ("scope", "block", "loop", "key", "exports", "extension", "region", "decorator")
_USES = ("call", "base", "uses", "import", "local", "assign", "field", "return", "package", "entry")
_ROLES = frozenset([*_KINDS, *_SCOPES, *_USES])
# A function directly inside one of these is a method.
_HAVE_METHODS = ("class", "type", "extension", "variable", "key")
# These only wrap an expression: a variable defined inside belongs to the scope around them.
TRANSPARENT = ("variable", "key", "exports", "decorator")
# Definitions nested deeper are not symbols, which keeps qualified names short.
MAX_NESTING = 32
MAX_NAME_BYTES = 200
MAX_DEFINITIONS = 20_000
# Of the syntax tree. Querying takes time in proportion to its square.
MAX_TREE_DEPTH = 4_000


class Scope:
    """A stretch of a file in which names have one meaning. One with a `kind` is a definition."""

    __slots__ = (
        *("role", "node", "parent", "end", "depth", "prefix", "holds_variables"),
        *(
            "kind",
            "name",
            "name_node",
            "value",
            "body",
            "decorators",
            "captures",
            "settings",
            "owner",
            "bindings",
        ),
    )

    def __init__(self, role: str, node: Node, parent: "Scope | None") -> None:
        self.role = role
        self.node = node
        self.parent = parent
        self.end = node.end_byte
        self.depth: int = parent.depth if parent else 0
        self.prefix: str = parent.prefix if parent else ""  # what qualifies the names defined inside
        self.holds_variables: bool = parent is None or (
            parent.holds_variables and role not in ("scope", "loop")
        )
        self.kind = ""
        self.name = ""
        self.name_node: Node | None = None
        self.value: Node | None = None
        self.body: Node | None = None
        self.decorators: list[Node] = []
        self.captures: Captures = {}
        self.settings: Settings = {}
        self.owner: Scope = parent.owner if parent else self  # the nearest definition, or the file
        self.bindings: dict[str, list[Binding]] = {}

    def holds_members(self) -> bool:
        """Whether the functions of an object literal here are symbols."""
        return self.holds_variables and self.role in ("variable", "key", "exports")

    def home(self, hoisted: bool = False) -> "Scope":
        """The scope to which names defined here belong."""
        scope = self
        while (scope.role in TRANSPARENT or (hoisted and scope.role in ("block", "loop"))) and scope.parent:
            scope = scope.parent
        return scope


# A match that defines no symbol: its role, node, captures, pattern's settings and scope.
Use = tuple[str, Node, Captures, Settings, Scope]


@cache
def _compiled(
    grammar: Callable[[], object], queries: tuple[str, ...]
) -> tuple[tree_sitter.Language, tree_sitter.Query, list[Settings]]:
    source = b""
    for name in queries:
        with open(os.path.join(os.path.dirname(__file__), "languages", name), "rb") as file:
            source += file.read()
    language = tree_sitter.Language(grammar())
    query = tree_sitter.Query(language, source.decode())
    return language, query, [query.pattern_settings(pattern) for pattern in range(query.pattern_count)]


class Outline:
    """The definitions of one file, in order, and the comments and docstrings to ignore in them."""

    def __init__(self, source: bytes, language: Language) -> None:
        self.unprepared = source if language.prepare else None
        source = language.prepare(source) if language.prepare else source
        self.source = source
        self.language = language
        grammar, query, settings = _compiled(language.grammar, language.queries)
        self.root = tree_sitter.Parser(grammar).parse(source).root_node
        if self.root.has_error and language.repair and (repaired := language.repair(source)) != source:
            self.source = repaired
            self.root = tree_sitter.Parser(grammar).parse(repaired).root_node
        self.file = Scope("file", self.root, None)
        self.file.end = len(source) + 1
        self.definitions: list[Scope] = []
        self.keys: list[str] = []  # the qualified names of nested object literals and of regions
        self.noise: list[Node] = []
        self.uses: list[Use] = []
        self._decorators: dict[int, list[Scope]] = {}
        self._claimed: set[int] = set()
        # Past a limit the file has no definitions, and counts as skipped.
        self.is_refused = _is_too_deep(self.root)
        if not self.is_refused:
            self._read(query, settings)
        if len(self.definitions) > MAX_DEFINITIONS:
            self.is_refused, self.definitions = True, []

    def _read(self, query: tree_sitter.Query, settings: list[Settings]) -> None:
        found: list[tuple[int, int, int, int, str, Node, Captures]] = []
        for pattern, captures in tree_sitter.QueryCursor(query).matches(self.root):
            for role in captures:
                if role in _ROLES:
                    node = captures[role][0]
                    start, end = node.byte_range
                    found.append((start, -end, pattern, len(found), role, node, captures))
                    break
            else:
                self.noise += captures.get("noise", ())
        found.sort()
        scope = self.file
        for start, _, pattern, _, role, node, captures in found:
            while scope.end <= start and scope.parent:
                scope = scope.parent
            if role in _USES:
                self.uses.append((role, node, captures, settings[pattern], scope))
                if role in ("local", "import"):
                    self._claimed.add(node.id)
            elif role in _KINDS:
                scope = self._define(role, node, captures, settings[pattern], scope)
            else:
                scope = self._enter(role, node, captures, settings[pattern], scope)

    def _enter(self, role: str, node: Node, captures: Captures, settings: Settings, outer: Scope) -> Scope:
        if node in (outer.node, outer.value, outer.body) and outer.role not in ("variable", "file"):
            return outer
        if role == "key" and not (outer.holds_members() and outer.depth < MAX_NESTING):
            return outer
        scope = Scope(role, node, outer)
        scope.settings = settings
        if role == "decorator":
            self._attach(scope, outer)
        elif role in ("key", "extension", "region"):
            declared = self._declared(captures)
            if "name" not in captures and not declared:
                return Scope("scope", node, outer)
            for part in declared.name.split(".") if declared else [_name(captures["name"][0])]:
                scope.name = scope.prefix + part
                scope.prefix = scope.name + "."
                scope.depth += 1
                self.keys += [scope.name] * (role != "extension")
            scope.owner = scope if role == "extension" else scope.owner
        return scope

    def _declared(self, captures: Captures) -> Declared | None:
        read = self.language.declared
        return read(captures["declarator"][0]) if read and "declarator" in captures else None

    def _attach(self, scope: Scope, outer: Scope) -> None:
        decorator = scope.node
        if outer.name_node and decorator.start_byte < outer.name_node.start_byte:
            outer.decorators.append(decorator)
            return
        decorated = decorator.next_named_sibling
        while decorated and (decorated.type == decorator.type or is_comment(decorated)):
            decorated = decorated.next_named_sibling
        if decorated:
            self._decorators.setdefault(decorated.id, []).append(scope)

    def _define(self, role: str, node: Node, captures: Captures, settings: Settings, outer: Scope) -> Scope:
        if node.id in self._claimed:
            return outer
        named = captures.get("place") or captures.get("name")
        name_node = named[0] if named else node.child_by_field_name("name")
        if "declarator" in captures:
            declared = self._declared(captures)
            if declared is None:
                return outer
            name_node, settings = declared.node, {**settings, "name": declared.name}
            # Inside a function, what looks like a prototype constructs a variable.
            role = role if role == "variable" and not outer.holds_variables else declared.role or role
        if "lifted" in settings and outer.parent and outer.node == node.parent:
            outer = outer.parent
        claim = (name_node or node).id
        if claim in self._claimed or (
            outer.role != "variable" and outer.parent and node in (outer.node, outer.value)
        ):
            return outer
        self._claimed.add(claim)
        if role == "variable":
            outer = outer.home()
        is_local = role == "variable" and not outer.holds_variables
        name = None if is_local else self._name_of(role, name_node, captures, settings, outer)
        if name is None and role == "variable":
            self._claimed.add(node.id)
            self.uses.append(("local", node, captures, settings, outer))
            return outer
        if name is None:
            return Scope("scope", node, outer)
        scope = Scope("function" if role == "member" else role, node, outer)
        scope.name_node = name_node
        scope.captures, scope.settings = captures, settings
        return self._add(scope, name, outer)

    def _add(self, scope: Scope, name: str, outer: Scope) -> Scope:
        role, node, captures = scope.role, scope.node, scope.captures
        scope.owner = scope
        scope.name = outer.prefix + name
        scope.prefix = scope.name + "."
        scope.depth += 1
        scope.kind = _KINDS[role]
        if scope.kind == "function" and (outer.role in _HAVE_METHODS or "." in name):
            scope.kind = "method"
        scope.holds_variables = scope.role != "function"
        scope.value = value_of(node, captures)
        scope.body = captured(captures, "body", scope.value or node, "body") if role != "variable" else None
        for decorator in self._decorators.pop(node.id, ()):
            decorator.owner = scope
            scope.decorators.append(decorator.node)
        self.definitions.append(scope)
        return scope

    def _name_of(
        self, role: str, name_node: Node | None, captures: Captures, settings: Settings, outer: Scope
    ) -> str | None:
        """The name that a definition adds to its scope's, or None if it is no symbol."""
        if outer.depth >= MAX_NESTING or (role == "member" and not outer.holds_members()):
            return None
        if name_node is None or name_node.end_byte - name_node.start_byte > MAX_NAME_BYTES:
            return settings.get("name") if name_node is None else None
        if "declarator" in captures:
            return settings["name"]
        if "place" in captures and self.language.place:
            return self.language.place(_name(name_node))
        owner = captured(captures, "owner")
        return (f"{_name(owner)}.{_name(name_node)}" if owner else _name(name_node)) or None


def _is_too_deep(root: Node) -> bool:
    level = [root]
    for room in range(MAX_TREE_DEPTH, 0, -1):
        level = [child for node in level if node.descendant_count > room for child in node.children]
        if not level:
            return False
    return True


def captured(captures: Captures, name: str, node: Node | None = None, field: str = "") -> Node | None:
    """The node that a pattern captured under `name`, or else the `field` of `node`."""
    if name in captures:
        return captures[name][0]
    return node.child_by_field_name(field) if node else None


def value_of(node: Node, captures: Captures) -> Node | None:
    return captured(captures, "value", node, "value") or node.child_by_field_name("right")


def _name(node: Node) -> str:
    """A name as it is written, without the quotes and spaces that a formatter may add."""
    written = text(node).decode("utf-8", "replace")
    return written if written.isidentifier() else "".join(written.split()).replace('"', "").replace("'", "")
