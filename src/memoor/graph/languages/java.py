"""Java."""

from itertools import groupby

import tree_sitter_java
from tree_sitter import Node

from memoor.graph import chains, tokens
from memoor.graph.chains import (
    CALL,
    INDEX,
    INSTANCE,
    MANY,
    METHOD_NAME,
    SUPER,
    Reduction,
    operands,
    through,
    written,
)
from memoor.graph.languages import jvm, overloads, spellings
from memoor.graph.languages.description import Language


def _method(arguments: Node) -> Reduction:
    """The method to which these arguments are passed."""
    call = arguments.parent
    name = call.child_by_field_name("name") if call else None
    if not (call and name):
        return None
    receiver = call.child_by_field_name("object")
    return (receiver, (written(name),)) if receiver else (METHOD_NAME + written(name), ())


def _last_name(node: Node) -> Reduction:
    """`a.B`, `a::b` or `A::new`."""
    first, last = operands(node)[0], written(node.children[-1])
    return first, () if last == "new" else (last,)


def _field(node: Node) -> Reduction:
    name = node.child_by_field_name("field")
    return through("object", INSTANCE)(node) if name and name.type == "this" else _last_name(node)


def _sum(node: Node, _parent: Node) -> list[tokens.Piece]:
    """A formatter splits a long literal into several, joined by `+`."""
    terms = []
    while node.type == "binary_expression" and chains.child_of_type(node, "+"):
        terms.append(operands(node)[-1])
        node = operands(node)[0]
    if not terms:
        return [*tokens.children(node)]
    pieces: list[tokens.Piece] = []
    for is_text, run in groupby([node, *reversed(terms)], key=_is_short_string):
        group = list(run)
        literal = b'"%s"' % b"".join(tokens.text(each)[1:-1] for each in group if is_text)
        joined = [tokens.TEXT + literal] if is_text else group
        pieces += [piece for term in joined for piece in (b"+", term)]
    return pieces[1:]


def _is_short_string(node: Node) -> bool:
    return node.type == "string_literal" and b"\n" not in tokens.text(node)


JAVA = Language(
    grammar=tree_sitter_java.language,
    queries=("java.scm",),
    spelling=spellings.braced(
        blocks="block constructor_body class_body interface_body enum_body enum_body_declarations",
        operators=spellings.C_OPERATORS,
        literals="character_literal",
        rewrites={
            **dict.fromkeys(["hex_integer_literal", "decimal_integer_literal"], spellings.any_case),
            "decimal_floating_point_literal": spellings.any_case,
            "string_literal": spellings.any_indentation,
            "enum_body_declarations": spellings.without_separators,
            "enum_body": lambda node, _: [each for each in operands(node) if each.named_child_count],
            "binary_expression": _sum,
            "modifiers": spellings.any_order,
        },
    ),
    names=frozenset(["identifier", "type_identifier", "this", "super"]),
    modules=jvm.MODULES,
    imports=jvm.imports,
    declared=jvm.anonymous_class,
    is_test=jvm.is_test,
    expressions={
        **dict.fromkeys(["scoped_type_identifier", "scoped_identifier", "method_reference"], _last_name),
        **dict.fromkeys(["parenthesized_expression", "generic_type"], through(0)),
        "field_access": _field,
        "method_invocation": through("arguments", CALL),
        "argument_list": _method,
        "array_access": through("array", INDEX),
    },
    types={
        "generic_type": jvm.generic,
        "array_type": through("element", MANY),
        "annotated_type": through(-1),
        "type_bound": through(0),
        "catch_type": lambda node: chains.optional(node, frozenset()),
    },
    casts=dict.fromkeys(["cast_expression", "object_creation_expression"], through("type")),
    dotted=frozenset(["scoped_type_identifier"]),
    inferred=frozenset(["var"]),
    self_words={"this": (INSTANCE,), "super": (INSTANCE, SUPER)},
    takes=overloads.takes,
    passes=overloads.passes,
    in_order=True,
    bare_members="methods",
)
