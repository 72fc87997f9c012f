"""Python."""

import re
from collections.abc import Iterator

import tree_sitter_python
from tree_sitter import Node

from memoor.graph import chains
from memoor.graph.chains import (
    CALL,
    CLASS,
    DEFINED,
    IMPORTED,
    INDEX,
    INSTANCE,
    MANY,
    MAPPED,
    SUPER,
    SUPPLIED,
    YIELDED,
    Chain,
    Reduction,
    operands,
    through,
    written,
)
from memoor.graph.languages.description import WILDCARD, Binder, Import, Language
from memoor.graph.languages.python_modules import FIXTURE, MODULES
from memoor.graph.languages.python_spelling import SPELLING
from memoor.graph.outline import Scope

_NONE = frozenset(["None"])
_PROPERTIES = ("property", "cached_property", "classproperty", "abstractproperty", "setter", "deleter")
# The steps from a generic type's first argument to a value of the type.
_GENERICS = {
    **dict.fromkeys(["Optional", "Final", "ClassVar", "Annotated", "Awaitable", "Required"], ()),
    **dict.fromkeys(["list", "List", "set", "Set", "frozenset", "deque", "Sequence", "Collection"], (MANY,)),
    **dict.fromkeys(["Iterable", "Iterator", "Generator"], (YIELDED,)),
    **dict.fromkeys(["AsyncIterable", "AsyncIterator", "AsyncGenerator"], (YIELDED,)),
    **dict.fromkeys(["type", "Type"], (CLASS,)),
}


_MAPS = ("dict", "Dict", "defaultdict", "DefaultDict", "OrderedDict", "Mapping", "MutableMapping")


def _dotted(node: Node | None) -> str:
    return "".join(written(node).replace("\\", "").split()) if node else ""


def _imports(node: Node) -> Iterator[Import]:
    origin = _dotted(node.child_by_field_name("module_name"))
    if node.named_child(node.named_child_count - 1).type == "wildcard_import":
        yield Import(origin, alias=WILDCARD, exported=True)
    for item in node.children_by_field_name("name"):
        name, alias = (
            _dotted(item.child_by_field_name("name") or item),
            _dotted(item.child_by_field_name("alias")),
        )
        if origin:
            yield Import(origin, (name,), alias or name)
        elif alias or "." not in name:
            yield Import(name, alias=alias or name)
        else:
            yield Import(name)
            yield Import(name.partition(".")[0], alias=name.partition(".")[0])


def _binders(pattern: Node) -> Iterator[Binder]:
    pending = [pattern]
    while pending:
        node = pending.pop()
        if node.type == "identifier":
            yield Binder(node, None)
        elif node.type in ("typed_parameter", "default_parameter", "typed_default_parameter"):
            name = node.named_child(0)
            if name.type == "identifier":
                yield Binder(name, (), node.child_by_field_name("type"))
            else:
                pending.append(name)
        elif node.type not in ("attribute", "subscript"):
            pending += node.named_children


def _call(node: Node) -> Reduction:
    function = node.child_by_field_name("function")
    if function and function.type == "identifier" and function.text == b"super":
        return "self", (SUPER,)
    return (function, (CALL,)) if function else None


def _subscript(node: Node) -> Reduction:
    value, *indexes = operands(node)
    return value, () if indexes and indexes[0].type == "slice" else (INDEX,)


def _fixture(function: Scope, parameter: str) -> Chain | None:
    """pytest passes what the fixture of that name gives, from the same file or the nearest conftest.py."""
    decorators = " ".join(map(written, function.decorators))
    if parameter in PYTHON.self_words or not ("fixture" in decorators or _is_test(function.name, [])):
        return None
    # `parametrize` and `patch` pass arguments of their own.
    if parameter in re.findall(r"\w+", decorators) or "patch" in decorators:
        return None
    scope = function.parent if parameter != function.name else None
    while scope and parameter not in scope.bindings:
        scope = scope.parent
    if scope:
        return DEFINED + scope.prefix + parameter, CALL, SUPPLIED
    return f"{IMPORTED}{FIXTURE}{parameter}", parameter, CALL, SUPPLIED


def _is_test(name: str, _decorators: list[str]) -> bool:
    return name.rpartition(".")[2].startswith("test")


def _generic(node: Node) -> Reduction:
    generic, *arguments = operands(node)
    holder = arguments[0] if node.type == "generic_type" and arguments else node
    arguments = operands(holder) if holder is not node else arguments
    name = written(generic).rpartition(".")[2]
    if name in _MAPS and arguments:
        return arguments[-1], (MAPPED,)
    if name == "Union":
        others = [argument for argument in arguments if written(argument) not in _NONE]
        return (others[0], ()) if len(others) == 1 else None
    return (arguments[0], _GENERICS[name]) if name in _GENERICS and arguments else (generic, ())


def _quoted(node: Node) -> Reduction:
    name = written(node).strip("'\"").removesuffix(" | None")
    return (name, ()) if all(map(str.isidentifier, name.split("."))) else None


def _attribute_type(node: Node) -> Reduction:
    name = _dotted(node)
    if not all(map(str.isidentifier, name.split("."))):
        return None
    return ("Self" if name.endswith(".Self") else name), ()


PYTHON: Language = Language(
    grammar=tree_sitter_python.language,
    queries=("python.scm",),
    spelling=SPELLING,
    names=frozenset(["identifier"]),
    modules=MODULES,
    imports=_imports,
    is_property=lambda _, decorators: any(name.rpartition(".")[2] in _PROPERTIES for name in decorators),
    is_test=_is_test,
    expressions={
        "attribute": chains.member("object", "attribute"),
        "call": _call,
        "subscript": _subscript,
        "parenthesized_expression": through(0),
        "await": through(0),
        "assignment": through("right"),
        # The grammar reads `*a.b()` as `(*a).b()`.
        "list_splat": through(0),
    },
    types={
        "type": through(0),
        "parenthesized_expression": through(0),
        "generic_type": _generic,
        "subscript": _generic,
        "union_type": lambda node: chains.optional(node, _NONE),
        "binary_operator": lambda node: chains.optional(node, _NONE),
        "string": _quoted,
        "attribute": _attribute_type,
    },
    dotted=frozenset(["attribute"]),
    nulls=frozenset(["none"]),
    binders=_binders,
    injected=_fixture,
    self_words={"self": (INSTANCE,), "cls": (), "Self": ()},
    loops=frozenset(["for_statement", "while_statement"]),
    bare_members="body",
)
