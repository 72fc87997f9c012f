"""PHP. A property's name keeps its `$`, which tells it from a method's."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import tree_sitter_php
from tree_sitter import Node

from memoor.graph import chains, tokens
from memoor.graph.chains import (
    CALL,
    IMPORTED,
    INSTANCE,
    NEW,
    SUPER,
    Reduction,
    child_of_type,
    operands,
    through,
    written,
)
from memoor.graph.languages import jvm, spellings
from memoor.graph.languages.description import WILDCARD, Import, Language
from memoor.graph.languages.packages import ROOT, declared_packages, parts

if TYPE_CHECKING:
    from memoor.graph.project import Project


def _imports(node: Node) -> Iterator[Import]:
    if node.type == "program":
        # A function that its namespace lacks is looked for in the root.
        yield Import(ROOT, alias=WILDCARD, links=False)
        return
    group = node.parent.parent if node.parent and node.parent.type == "namespace_use_group" else None
    prefix = child_of_type(group, "namespace_name") if group else None
    path = (parts(prefix) if prefix else ()) + (parts(operands(node)[0]) if operands(node) else ())
    alias = node.child_by_field_name("alias")
    if path:
        yield Import(ROOT + ".".join(path[:-1]), path[-1:], written(alias) if alias else path[-1])


def _inner_namespace(name: str, path: str, project: "Project") -> str:
    return f"{project.space_of(path)}.{name}"


def _qualified(node: Node) -> Reduction:
    path = parts(node)
    if written(node).startswith("\\"):
        return None, (IMPORTED + ROOT + ".".join(path[:-1]), *path[-1:])
    return (path[0], path[1:]) if path else None


def _property(node: Node) -> Reduction:
    owner, name = node.child_by_field_name("object"), node.child_by_field_name("name")
    return (owner, (f"${written(name)}",)) if owner and name and name.type == "name" else None


def _result(node: Node) -> Reduction:
    owner, name = operands(node)[0], node.child_by_field_name("name")
    return (owner, (written(name), CALL)) if name and name.type == "name" else None


def _new(node: Node) -> Reduction:
    return through(0, NEW)(node) if child_of_type(node, "name", "qualified_name") else None


PHP = Language(
    grammar=tree_sitter_php.language_php,
    queries=("php.scm",),
    spelling=spellings.braced(
        blocks="compound_statement declaration_list enum_declaration_list",
        operators=("??", *spellings.C_OPERATORS),
        literals="shell_command_expression text",
        rewrites={
            **dict.fromkeys(["string", "encapsed_string"], spellings.any_quotes),
            **dict.fromkeys(["heredoc", "nowdoc"], spellings.any_indentation),
            **dict.fromkeys(["boolean", "null", "integer", "float"], spellings.any_case),
            "arguments": lambda node, parent: (
                []
                if parent.type == "object_creation_expression" and not operands(node)
                else tokens.without_trailing_comma(tokens.children(node))
            ),
        },
    ),
    names=frozenset(["name", "variable_name", "relative_scope"]),
    modules=declared_packages("php")._replace(free=_inner_namespace),
    imports=_imports,
    declared=jvm.anonymous_class,
    is_test=jvm.is_test,
    expressions={
        **dict.fromkeys(["member_access_expression", "nullsafe_member_access_expression"], _property),
        **dict.fromkeys(
            ["member_call_expression", "nullsafe_member_call_expression", "scoped_call_expression"], _result
        ),
        **dict.fromkeys(["parenthesized_expression", "clone_expression"], through(0)),
        "scoped_property_access_expression": chains.member("scope", "name"),
        "function_call_expression": through("function", CALL),
        "object_creation_expression": _new,
        "qualified_name": _qualified,
    },
    types={
        **dict.fromkeys(["named_type", "optional_type"], through(0)),
        **dict.fromkeys(
            ["union_type", "type_list"], lambda node: chains.optional(node, frozenset(["null", "false"]))
        ),
    },
    dotted=frozenset(["qualified_name"]),
    nulls=frozenset(["null"]),
    self_words={"$this": (INSTANCE,), "self": (), "static": (), "parent": (INSTANCE, SUPER)},
    loops=frozenset(["for_statement", "foreach_statement", "while_statement", "do_statement"]),
)
