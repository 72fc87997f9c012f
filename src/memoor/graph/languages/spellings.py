"""Parts of a `Spelling` that the languages descended from C share."""

import re
from collections.abc import Iterable, Mapping

from tree_sitter import Node

from memoor.graph import tokens
from memoor.graph.tokens import Piece, Rewrite, Spelling

# Binary operators, from loosest to tightest.
C_OPERATORS = ("||", "&&", "|", "^", "&", "== !=", "< > <= >=", "<< >> >>>", "+ -", "* / %")

_STRING_PARTS = ("string_content", "escape_sequence")
_BINARY = "binary_expression"
# The endings of the types of nodes that never need parentheses, and of those that hold a whole expression.
_ATOMS = ("identifier", "_literal", "variable_name", "call_expression", "method_invocation")
_HOLDERS = ("_statement", "argument", "arguments", "argument_list", "_declarator", "expression_list")


def braced(blocks: str, operators: Iterable[str], literals: str, rewrites: Mapping[str, Rewrite]) -> Spelling:
    """`blocks` and `literals` are node types, separated by spaces. Every byte of such a literal counts.

    Parentheses are dropped only where they are plainly redundant.
    """
    ranks = tokens.ranks(*(("left", [f"{_BINARY} {each}" for each in level.split()]) for level in operators))

    def is_ranked(node: Node) -> bool:
        operator = node.child_by_field_name("operator")
        return operator is not None and f"{node.type} {operator.type}" in ranks

    def needs_group(inner: Node, parent: Node) -> bool:
        if inner.type.endswith(_ATOMS) or (is_ranked(inner) and is_ranked(parent)):
            return False
        return inner.type == "comma_expression" or not parent.type.endswith(_HOLDERS)

    return Spelling(
        blocks=frozenset(blocks.split()),
        groups=frozenset(["parenthesized_expression"]),
        ranks=ranks,
        needs_group=needs_group,
        rewrites={**dict.fromkeys(literals.split(), tokens.verbatim), **rewrites},
    )


def any_case(node: Node, _parent: Node) -> list[Piece]:
    """A rewrite for a number, whose prefix, digits and suffix mean the same in either case."""
    return [tokens.text(node).lower()]


def any_indentation(node: Node, _parent: Node) -> list[Piece]:
    """A rewrite for a literal of several lines from which the language strips the common indentation."""
    return [tokens.TEXT + dedented(tokens.text(node))]


def dedented(literal: bytes) -> bytes:
    first, *lines = literal.split(b"\n")
    margin = min((len(line) - len(line.lstrip()) for line in lines if line.strip()), default=0)
    return b"\n".join([first, *(line[margin:] for line in lines)])


def any_quotes(node: Node, parent: Node) -> list[Piece]:
    """A rewrite for a string that either kind of quotes can spell: no code, and no escape but of the syntax."""
    quote, inside = tokens.text(node)[:1], tokens.text(node)[1:-1]
    if quote not in (b"'", b'"') or any(each.type not in _STRING_PARTS for each in node.named_children):
        return tokens.verbatim(node, parent)
    escape = rb"\\([\\%s])" % quote
    if quote == b'"' and b"\\" in re.sub(escape, b"", inside):
        return tokens.verbatim(node, parent)
    return [tokens.TEXT + b"'" + re.sub(escape, rb"\1", inside) + b"'"]


def without_separators(node: Node, _parent: Node) -> list[Piece]:
    """A rewrite for a list whose items a line end separates as well as a semicolon does."""
    return [child for child in tokens.children(node) if child.type != ";"]


def any_order(node: Node, _parent: Node) -> list[Piece]:
    """A rewrite for modifiers, whose keywords formatters sort. Annotations keep their order."""
    inside = tokens.children(node)
    return [*sorted(inside, key=lambda each: tokens.text(each) if tokens.text(each).isalpha() else b"")]
