"""Python in one spelling: what black and ruff may change is undone."""

import unicodedata
from collections.abc import Sequence

from tree_sitter import Node

from memoor.graph import tokens
from memoor.graph.tokens import Piece, Spelling, children, text

_SIMPLE_ESCAPES = dict(zip("\n\\'\"abfnrtv", ["", *"\\'\"\a\b\f\n\r\t\v"], strict=True))
_TAKE_A_BARE_TUPLE = frozenset(
    [
        *("assignment", "augmented_assignment", "return_statement", "expression_statement", "yield"),
        *("for_statement", "for_in_clause", "delete_statement", "subscript", "match_statement"),
        *("interpolation", "type_parameter", "case_clause"),
    ]
)


def _string(node: Node, _parent: Node) -> list[Piece]:
    parts: list[str | Node] = []
    marks = set()
    for string in children(node) if node.type == "concatenated_string" else [node]:
        inside = string.children
        if len(inside) < 2:
            parts.append(string)
            continue
        prefix = text(inside[0]).lower()
        marks |= set(prefix) & set(b"bt")
        code = [child for child in inside if child.type == "interpolation"]
        for part in tokens.split_around(
            string, code, inside[0].end_byte, inside[-1].end_byte - _quotes(prefix)
        ):
            parts.append(_value(part, prefix) if isinstance(part, str) else part)
    return [bytes(sorted(marks)), *tokens.merged(parts)]


def _quotes(opening: bytes) -> int:
    return opening.count(b'"') + opening.count(b"'")


def _value(literal: str, prefix: bytes) -> str:
    if b"f" in prefix or b"t" in prefix:
        literal = literal.replace("{{", "{").replace("}}", "}")
    if b"r" in prefix:
        return literal
    return tokens.unescaped(literal, _byte_escape if b"b" in prefix else _escape)


def _escape(escape: str) -> str:
    if escape.startswith("N{"):
        try:
            return unicodedata.lookup(escape[2:-1])
        except (KeyError, UnicodeError):
            return "\\" + escape
    return _SIMPLE_ESCAPES.get(escape, tokens.code_point(escape) or "\\" + escape)


def _byte_escape(escape: str) -> str:
    return "\\" + escape if escape[0] in "uUN" else _escape(escape)


def _interpolation(node: Node, _parent: Node) -> Sequence[Piece]:
    inside = children(node)
    # f"{x = }" prints its own source, spaces and all.
    return [tokens.TEXT + text(node)] if any(child.type == "=" for child in inside) else inside


def _format_specifier(node: Node, _parent: Node) -> list[Piece]:
    return tokens.merged(tokens.split_around(node, node.named_children, node.start_byte, node.end_byte))


def _number(node: Node, _parent: Node) -> list[Piece]:
    literal = text(node).lower()
    value = tokens.number(literal.removesuffix(b"j"))
    if value is None:
        return [literal]
    if literal.endswith(b"j"):
        return [b"%rj" % float(literal[:-1].replace(b"_", b""))]
    return [b"%#x" % value if isinstance(value, int) else b"%r" % value]


def _commas(node: Node) -> int:
    return sum(child.type == "," for child in node.children)


def _items(node: Node, _parent: Node) -> Sequence[Piece]:
    """A list in which a lone trailing comma makes a tuple."""
    return children(node) if _commas(node) == 1 else tokens.without_trailing_comma(children(node))


def _tuple(node: Node, parent: Node) -> Sequence[Piece]:
    pieces = _items(node, parent)
    if len(pieces) == 2:
        return pieces
    if parent.type == "with_item":
        return tokens.without_trailing_comma(pieces[1:-1])
    holder = (parent.parent or parent) if parent.type in ("type", "case_pattern") else parent
    if holder.type in _TAKE_A_BARE_TUPLE and not _commas(holder):
        return pieces[1:-1]
    # The grammar takes `(a) = 1` and `case [(a)]` for tuples. In `case (a as b) | c` they matter.
    only_groups = not _commas(node) and parent.type != "union_pattern"
    return pieces[1:-1] if only_groups else pieces


def _type_parameters(node: Node, parent: Node) -> Sequence[Piece]:
    """The brackets of `Box[T]`, which subscript in an annotation and declare anywhere else."""
    annotation = parent.parent if parent.type == "generic_type" else None
    statement = annotation.parent if annotation else None
    if statement is None or (statement.type == "type_alias_statement" and statement.child(1) == annotation):
        return tokens.without_trailing_comma(children(node))
    return _items(node, parent)


def _without_parentheses(node: Node, _parent: Node) -> Sequence[Piece]:
    return tokens.without_trailing_comma([child for child in children(node) if child.type not in "()"])


def _arguments(node: Node, parent: Node) -> Sequence[Piece]:
    pieces = tokens.without_trailing_comma(children(node))
    if len(pieces) == 2 and parent.type == "class_definition":
        return []
    if len(pieces) == 3 and isinstance(pieces[1], Node) and pieces[1].type == "generator_expression":
        return pieces[1:2]
    return pieces


def _needs_group(inner: Node, parent: Node) -> bool:
    if inner.type == "yield":
        return parent.type in ("tuple", "expression_list")
    # The grammar reads `*(a + b).c` as `(*(a + b)).c`, which hides the attribute from the ranks.
    return parent.type == "list_splat" and inner.type.endswith(
        ("_operator", "conditional_expression", "await")
    )


def _binary(*operators: str) -> list[str]:
    return [f"binary_operator {operator}" for operator in operators]


SPELLING = Spelling(
    blocks=frozenset(["block"]),
    groups=frozenset(["parenthesized_expression"]),
    ranks=tokens.ranks(
        ("right", ["yield"]),
        ("none", ["named_expression"]),
        ("right", ["lambda", "conditional_expression"]),
        ("left", ["boolean_operator or"]),
        ("left", ["boolean_operator and"]),
        ("right", ["not_operator"]),
        ("none", ["comparison_operator"]),
        ("left", [*_binary("|"), "union_type"]),
        ("left", _binary("^")),
        ("left", _binary("&")),
        ("left", _binary("<<", ">>")),
        ("left", _binary("+", "-")),
        ("left", _binary("*", "@", "/", "//", "%")),
        ("right", ["unary_operator"]),
        ("right", _binary("**")),
        ("right", ["await"]),
        ("left", ["attribute", "subscript", "call"]),
    ),
    needs_group=_needs_group,
    rewrites={
        "string": _string,
        "concatenated_string": _string,
        "interpolation": _interpolation,
        "format_specifier": _format_specifier,
        "integer": _number,
        "float": _number,
        "tuple": _tuple,
        "tuple_pattern": _tuple,
        "expression_list": _items,
        "pattern_list": _items,
        "expression_statement": _items,
        "subscript": _items,
        "type_parameter": _type_parameters,
        "with_clause": _without_parentheses,
        "import_from_statement": _without_parentheses,
        "argument_list": _arguments,
    },
)
