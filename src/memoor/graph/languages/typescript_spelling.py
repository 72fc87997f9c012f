"""JavaScript and TypeScript in one spelling: what prettier may change is undone."""

import re
from collections.abc import Sequence
from itertools import groupby

from tree_sitter import Node

from memoor.graph import tokens
from memoor.graph.tokens import Piece, Spelling, children, text

_SIMPLE_ESCAPES = dict(zip("\nbfnrtv", ["", *"\b\f\n\r\t\v"], strict=True))
_CHAINS = ("member_expression", "subscript_expression", "call_expression", "non_null_expression")
_ASSIGNMENTS = ("assignment_expression", "augmented_assignment_expression")
_LINE_BREAK = re.compile(r"[ \t]*\n[ \t\n]*")


def _escape(escape: str) -> str:
    return _SIMPLE_ESCAPES.get(escape, tokens.code_point(escape) or escape)


def _string(node: Node, parent: Node) -> list[Piece]:
    literal = text(node)[1:-1].decode("utf-8", "surrogateescape")
    if parent.type == "jsx_attribute":
        return tokens.merged([literal.replace("&quot;", '"').replace("&apos;", "'")])
    value = tokens.unescaped(literal, _escape)
    if node in (parent.child_by_field_name("key"), parent.child_by_field_name("name")):
        return [value.encode("utf-8", "surrogatepass") or tokens.TEXT]
    return tokens.merged([value])


def _template(node: Node, _parent: Node) -> list[Piece]:
    code = [child for child in node.children if child.type in ("template_substitution", "template_type")]
    return [b"`", *tokens.merged(tokens.split_around(node, code, node.start_byte + 1, node.end_byte - 1))]


def _number(node: Node, _parent: Node) -> list[Piece]:
    literal = text(node).lower()
    value = tokens.number(literal.removesuffix(b"n"))
    if value is None or value > 1e300:
        return [literal]
    return [b"%dn" % value if literal.endswith(b"n") else (b"%r" % float(value)).removesuffix(b".0")]


def _regex(node: Node, _parent: Node) -> list[Piece]:
    pattern, _, flags = text(node).rpartition(b"/")
    return [pattern + b"/" + bytes(sorted(flags))]


def _statement(node: Node, parent: Node) -> Sequence[Piece]:
    if parent.type == "for_statement" and node != parent.child_by_field_name("body"):
        return children(node)
    return [child for child in children(node) if child.type != ";"]


def _array(node: Node, _parent: Node) -> Sequence[Piece]:
    inside = children(node)
    ends_with_hole = len(inside) > 2 and inside[-3].type in (",", "[")
    return inside if ends_with_hole else tokens.without_trailing_comma(inside)


def _arrow(node: Node, _parent: Node) -> Sequence[Piece]:
    parameter = node.child_by_field_name("parameter")
    pieces: list[Piece] = []
    for child in children(node):
        pieces += (b"(", child, b")") if child == parameter else (child,)
    return pieces


def _new(node: Node, _parent: Node) -> Sequence[Piece]:
    return children(node) if node.child_by_field_name("arguments") else [*children(node), b"(", b")"]


def _without_leading_operator(node: Node, _parent: Node) -> Sequence[Piece]:
    inside = children(node)
    return inside if inside[0].is_named else inside[1:]


def _case(node: Node, _parent: Node) -> Sequence[Piece]:
    body = node.children_by_field_name("body")
    head = [child for child in children(node) if not body or child.start_byte < body[0].start_byte]
    return [*head, *tokens.block(body)]


def _members(node: Node, _parent: Node) -> Sequence[Piece]:
    """A class's body. One grammar puts a method's decorators beside it and the other inside it."""
    pieces: list[Piece] = [tokens.BLOCK_START]
    for member in children(node):
        if member.is_named:
            pieces += (member,) if member.type == "decorator" else (member, tokens.STATEMENT_END)
    return [*pieces, tokens.BLOCK_END]


def _jsx_element(node: Node, _parent: Node) -> Sequence[Piece]:
    opening, *inside, closing = node.children
    code = [child for child in inside if child.type not in ("jsx_text", "html_character_reference")]
    parts = [
        _jsx_part(part) for part in tokens.split_around(node, code, opening.end_byte, closing.start_byte)
    ]
    runs: list[str | Node] = []
    for is_text, group in groupby(parts, lambda part: isinstance(part, str)):
        run = list(group)
        runs += [re.sub("[ \t]+", " ", "".join(map(str, run)))] if is_text else run
    return [opening, *tokens.merged(runs), closing]


def _jsx_part(part: str | Node) -> str | Node:
    if isinstance(part, str):
        return " ".join(filter(None, _LINE_BREAK.split(part)))
    if part.type == "jsx_expression":
        inside = b"".join(map(text, children(part)[1:-1]))
        if inside in (b"", b'" "', b"' '"):
            return " " if inside else ""
    return part


def _needs_group(inner: Node, parent: Node) -> bool:
    if inner.type == "sequence_expression":
        enclosed = ("subscript_expression", "template_substitution", "sequence_expression")
        return not parent.type.endswith("_statement") and parent.type not in enclosed
    is_new = parent.type == "new_expression"
    if not is_new and (parent.type not in _CHAINS or inner.end_byte >= parent.child(0).end_byte):
        return False
    # `new (a.b())()` calls first, and `(a?.b).c` ends the optional chain.
    while inner.type in _CHAINS:
        if any(child.type in ("optional_chain", "?.") for child in inner.children):
            return is_new or not any(child.type in ("optional_chain", "?.", "!") for child in parent.children)
        if is_new and inner.type == "call_expression":
            return True
        inner = inner.child(0)
    return False


def _binary(*operators: str) -> list[str]:
    return [f"binary_expression {operator}" for operator in operators]


_STATEMENTS = (
    *("expression_statement", "lexical_declaration", "variable_declaration", "return_statement"),
    *("throw_statement", "break_statement", "continue_statement", "debugger_statement", "do_statement"),
    *("empty_statement", "import_statement", "export_statement", "import_alias", "type_alias_declaration"),
    *("function_signature", "ambient_declaration", "using_declaration"),
)

SPELLING = Spelling(
    blocks=frozenset(["statement_block", "interface_body", "object_type"]),
    groups=frozenset(["parenthesized_expression", "parenthesized_type"]),
    ranks=tokens.ranks(
        ("left", ["sequence_expression"]),
        ("right", [*_ASSIGNMENTS, "ternary_expression", "arrow_function", "yield_expression"]),
        ("both", _binary("??")),
        ("both", _binary("||")),
        ("both", _binary("&&")),
        ("left", _binary("|")),
        ("left", _binary("^")),
        ("left", _binary("&")),
        ("left", _binary("==", "!=", "===", "!==")),
        (
            "left",
            [*_binary("<", ">", "<=", ">=", "in", "instanceof"), "as_expression", "satisfies_expression"],
        ),
        ("left", _binary("<<", ">>", ">>>")),
        ("left", _binary("+", "-")),
        ("left", _binary("*", "/", "%")),
        ("right", _binary("**")),
        ("right", ["unary_expression", "await_expression", "type_assertion"]),
        ("both", ["update_expression"]),
        ("both", [*_CHAINS, "new_expression"]),
        ("right", ["function_type", "constructor_type", "conditional_type"]),
        ("both", ["union_type"]),
        ("both", ["intersection_type"]),
        ("right", ["index_type_query", "readonly_type", "infer_type"]),
        ("left", ["array_type", "lookup_type"]),
    ),
    needs_group=_needs_group,
    rewrites={
        **dict.fromkeys(_STATEMENTS, _statement),
        "string": _string,
        "template_string": _template,
        "template_literal_type": _template,
        "number": _number,
        "regex": _regex,
        "array": _array,
        "array_pattern": _array,
        "arrow_function": _arrow,
        "new_expression": _new,
        "union_type": _without_leading_operator,
        "intersection_type": _without_leading_operator,
        "switch_case": _case,
        "switch_default": _case,
        "class_body": _members,
        "jsx_element": _jsx_element,
    },
)
