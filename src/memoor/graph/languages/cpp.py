"""C++, and the headers of C."""

from collections.abc import Iterator

import tree_sitter_cpp
from tree_sitter import Node

from memoor.graph.chains import (
    DEREFERENCED,
    FREE,
    INSTANCE,
    POINTED,
    TYPE_NAME,
    Reduction,
    child_of_type,
    operands,
    through,
    written,
)
from memoor.graph.languages.c_family import c_like, includes
from memoor.graph.languages.description import WILDCARD, Import
from memoor.graph.languages.packages import parts

_SHARED = c_like(tree_sitter_cpp.language)


def _imports(node: Node) -> Iterator[Import]:
    if node.type == "preproc_include":
        yield from includes(node)
    elif operands(node) and (path := parts(operands(node)[-1])):
        name = node.child_by_field_name("name")
        if child_of_type(node, "namespace"):
            yield Import("", path, written(name) if name else WILDCARD)
        # In a class it only lets an inherited member through.
        elif node.parent and node.parent.type != "field_declaration_list":
            yield Import("", path, path[-1])


def _qualified(node: Node) -> Reduction:
    words: list[str] = []
    name = node
    while name.type == "qualified_identifier" and (inner := name.child_by_field_name("name")):
        scope = name.child_by_field_name("scope")
        words += parts(scope) if scope else [""]
        name = inner
    words += parts(name)[:1] if name.type != "destructor_name" else [written(name)]
    if len(words) < 2:
        return None
    return (TYPE_NAME + words[0], tuple(words[1:])) if words[0] else (None, (FREE + words[1], *words[2:]))


def _qualified_type(node: Node) -> Reduction:
    name = node.child_by_field_name("name")
    arguments = name.child_by_field_name("arguments") if name else None
    if arguments and parts(node) in (("std", "unique_ptr"), ("std", "shared_ptr")):
        return through(0, POINTED)(arguments)
    reduction = _qualified(node)
    return (".".join([str(reduction[0]), *reduction[1]]), ()) if reduction and reduction[0] else None


def _field(node: Node) -> Reduction:
    """`->` looks through a smart pointer, and `.` does not."""
    reduction = _SHARED.expressions["field_expression"](node)
    return reduction and (
        reduction[0],
        (DEREFERENCED, *reduction[1]) if child_of_type(node, "->") else reduction[1],
    )


CPP = _SHARED._replace(
    queries=("cpp.scm", "c.scm"),
    imports=_imports,
    expressions={
        **_SHARED.expressions,
        **dict.fromkeys(["template_function", "template_type"], through("name")),
        "qualified_identifier": _qualified,
        "field_expression": _field,
    },
    types={**_SHARED.types, "qualified_identifier": _qualified_type},
    casts={**_SHARED.casts, "new_expression": through("type")},
    dotted=frozenset(["qualified_identifier"]),
    inferred=frozenset(["auto"]),
    self_words={"this": (INSTANCE,)},
)
