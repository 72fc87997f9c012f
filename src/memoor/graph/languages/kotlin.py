"""Kotlin."""

from collections.abc import Iterator

import tree_sitter_kotlin
from tree_sitter import Node

from memoor.graph import tokens
from memoor.graph.chains import (
    CALL,
    ELEMENT,
    INDEX,
    INSTANCE,
    MANY,
    SUPER,
    TYPE_NAME,
    Reduction,
    child_of_type,
    operands,
    through,
    written,
)
from memoor.graph.languages import jvm, overloads, spellings
from memoor.graph.languages.description import Binder, Declared, Language
from memoor.graph.languages.packages import parts

_TYPES = ("user_type", "nullable_type", "function_type", "parenthesized_type")


def _declared(node: Node) -> Declared | None:
    """A function, given its name, or an object expression, given its bases. An extension is its receiver's."""
    if node.type == "delegation_specifiers":
        while node.type != "user_type" and operands(node):
            node = operands(node)[0]
        return jvm.anonymous_class(node)
    dot = node.prev_sibling
    receiver = dot.prev_sibling if dot and dot.type == "." else None
    owner = parts(receiver) if receiver else ()
    return Declared(node, ".".join([*owner, written(node).strip("`").replace(".", " ")]))


def _after(node: Node, word: str) -> Node | None:
    token = child_of_type(node, word)
    return token.next_named_sibling if token else None


def _binders(node: Node) -> Iterator[Binder]:
    variable = (
        node
        if node.type not in ("property_declaration", "for_statement")
        else child_of_type(node, "variable_declaration")
    )
    name = child_of_type(variable, "identifier") if variable else None
    if not (variable and name):
        return
    annotation, modifiers = child_of_type(variable, *_TYPES), node.prev_named_sibling
    if node.type == "for_statement" and not annotation:
        yield Binder(name, (ELEMENT,), value=_after(node, "in"))
    else:
        is_many = modifiers and modifiers.type == "parameter_modifiers" and "vararg" in written(modifiers)
        yield Binder(name, (MANY,) if is_many else (), annotation, _after(node, "="))


def _user_type(node: Node) -> Reduction:
    names = [written(each) for each in node.children if each.type == "identifier"]
    return (TYPE_NAME + names[0], tuple(names[1:])) if names else None


def _type(node: Node) -> Reduction:
    is_generic = len(operands(node)) == 2 and child_of_type(node, "type_arguments")
    return jvm.generic(node) if is_generic else ("".join(written(node).partition("<")[0].split()), ())


def _callee(arguments: Node) -> Reduction:
    """What is called with these arguments. A lambda that follows other arguments belongs to their call."""
    callee = operands(arguments.parent)[0] if arguments.parent else None
    return None if callee is None or callee.type == "call_expression" else (callee, ())


def _call(node: Node) -> Reduction:
    callee = operands(node)[0]
    return callee, () if callee.type == "call_expression" and operands(node)[
        1
    ].type == "annotated_lambda" else (CALL,)


def _navigation(node: Node) -> Reduction:
    owner, name = operands(node)[0], operands(node)[-1]
    return None if child_of_type(node, "::") else (owner, (written(name),))


KOTLIN = Language(
    grammar=tree_sitter_kotlin.language,
    queries=("kotlin.scm",),
    spelling=spellings.braced(
        blocks="block class_body enum_class_body lambda_literal",
        operators=("||", "&&", "== != === !==", "< > <= >=", "?:", "+ -", "* / %"),
        literals="string_literal multiline_string_literal character_literal",
        rewrites={
            "modifiers": spellings.any_order,
            "lambda_parameters": lambda node, _: [*operands(node), b"->"],
            "when_entry": lambda node, _: [
                each for each in tokens.children(node) if each.type not in (",", ";")
            ],
        },
    ),
    names=frozenset(["identifier", "this_expression", "super_expression"]),
    modules=jvm.MODULES,
    imports=jvm.imports,
    declared=_declared,
    is_test=jvm.is_test,
    expressions={
        **dict.fromkeys(["value_arguments", "type_arguments", "annotated_lambda"], _callee),
        **dict.fromkeys(["parenthesized_expression", "function_body"], through(0)),
        "navigation_expression": _navigation,
        "call_expression": _call,
        "index_expression": through(0, INDEX),
        "unary_expression": lambda node: through("argument")(node) if child_of_type(node, "!!") else None,
        "user_type": _user_type,
    },
    types={"user_type": _type, "nullable_type": through(0), "type_projection": through(-1)},
    casts={"as_expression": through("right")},
    dotted=frozenset(["user_type"]),
    binders=_binders,
    self_words={"this": (INSTANCE,), "super": (INSTANCE, SUPER)},
    takes=overloads.takes,
    passes=overloads.passes,
    in_order=True,
    bare_members="methods",
)
