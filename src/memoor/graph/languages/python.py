"""Python."""

from collections.abc import Iterator

import tree_sitter_python
from tree_sitter import Node

from memoor.graph import chains
from memoor.graph.chains import (
    CALL,
    CLASS,
    ELEMENT,
    INSTANCE,
    MANY,
    SUPER,
    Reduction,
    operands,
    through,
    written,
)
from memoor.graph.languages.description import WILDCARD, Binder, Import, Language
from memoor.graph.languages.python_modules import MODULES
from memoor.graph.languages.python_spelling import SPELLING

_NONE = frozenset(["None"])
_PROPERTIES = ("property", "cached_property", "classproperty", "abstractproperty", "setter", "deleter")
# The steps from a generic type's first argument to a value of the type.
_GENERICS = {
    **dict.fromkeys(["Optional", "Final", "ClassVar", "Annotated", "Awaitable", "Required"], ()),
    **dict.fromkeys(["list", "List", "set", "Set", "frozenset", "deque", "Sequence", "Collection"], (MANY,)),
    **dict.fromkeys(["Iterable", "Iterator", "Generator", "AsyncIterable", "AsyncIterator"], (MANY,)),
    **dict.fromkeys(["type", "Type"], (CLASS,)),
}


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


def _generic(node: Node) -> Reduction:
    generic, *arguments = operands(node)
    holder = arguments[0] if node.type == "generic_type" and arguments else node
    arguments = operands(holder) if holder is not node else arguments
    name = written(generic).rpartition(".")[2]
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


PYTHON = Language(
    grammar=tree_sitter_python.language,
    queries=("python.scm",),
    spelling=SPELLING,
    names=frozenset(["identifier"]),
    modules=MODULES,
    imports=_imports,
    is_property=lambda _, decorators: any(name.rpartition(".")[2] in _PROPERTIES for name in decorators),
    is_test=lambda name, _: name.rpartition(".")[2].startswith("test"),
    expressions={
        "attribute": chains.member("object", "attribute"),
        "call": _call,
        "subscript": through("value", ELEMENT),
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
    self_words={"self": (INSTANCE,), "cls": (), "Self": ()},
    loops=frozenset(["for_statement", "while_statement"]),
    bare_members="body",
)
