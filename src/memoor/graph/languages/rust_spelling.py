"""What rustfmt changes, undone."""

import re
from collections.abc import Sequence
from itertools import groupby, pairwise

from tree_sitter import Node

from memoor.graph import tokens
from memoor.graph.chains import operands
from memoor.graph.languages import spellings
from memoor.graph.tokens import Piece

_JUMPS = ("return_expression", "break_expression", "continue_expression")
_LOOPS = ("for_expression", "while_expression", "loop_expression")
# rustfmt sorts each run of these.
_SORTED = ("use_declaration", "extern_crate_declaration")
_CONTINUATION = re.compile(rb"(?<!\\)((?:\\\\)*)\\\n\s*")


def _bare(statement: Node) -> Node:
    """A statement's expression, where no semicolon follows it or that changes nothing."""
    inside = tokens.children(statement) if statement.type == "expression_statement" else []
    return inside[0] if inside and (len(inside) == 1 or inside[0].type in _JUMPS + _LOOPS) else statement


def _block(node: Node, parent: Node) -> Sequence[Piece]:
    statements = [
        _bare(each) for each in operands(node) if each.type != "empty_statement" or _ends_macro(each)
    ]
    # The braces around the one expression of a closure or an arm come and go with the line's length.
    is_optional = parent.type in ("closure_expression", "match_arm") or (
        parent.type == "block" and len(operands(parent)) == 1
    )
    if is_optional and len(statements) == 1 and not tokens.text(statements[0]).endswith(b";"):
        return statements
    pieces: list[Piece] = [tokens.BLOCK_START]
    for is_sorted, run in groupby(statements, key=lambda each: each.type in _SORTED):
        for statement in sorted(run, key=_words) if is_sorted else run:
            pieces += (statement, tokens.STATEMENT_END)
    return [*pieces, tokens.BLOCK_END]


def _ends_macro(semicolon: Node) -> bool:
    before = semicolon.prev_named_sibling
    return before is not None and before.type == "macro_invocation"


def _words(node: Node) -> list[bytes]:
    return sorted(re.findall(rb"\w+", tokens.text(node)))


def _use_list(node: Node, _parent: Node) -> Sequence[Piece]:
    items = sorted(operands(node), key=_words)
    return items if len(items) == 1 else tokens.block(items)


def _token_tree(node: Node, _parent: Node) -> Sequence[Piece]:
    """A macro's arguments are formatted as code where they read as code, but are parsed only as tokens."""
    inside = tokens.children(node)
    pieces: list[Piece] = [inside[0]]
    if _is_single(node, inside):
        return inside
    for before, token in pairwise(inside):
        is_body = before.type in ("|", "||", "=>") and tokens.text(token).startswith(b"{")
        if is_body and not any(each.type == ";" for each in token.children):
            pieces += tokens.children(token)[1:-1]
        elif token.type != "," or not (token.next_sibling == inside[-1] or _in_arms(inside)):
            pieces.append(token)
    return pieces


def _is_single(tree: Node, inside: list[Node]) -> bool:
    """Whether it is a tuple of one, `(a,)`, and not the arguments of a call."""
    before = tree.prev_sibling
    is_call = before is not None and (before.is_named or before.type in ("!", ">", ">>"))
    commas = [token for token in inside if token.type == ","]
    return inside[0].type == "(" and not is_call and commas == inside[-2:-1]


def _in_arms(inside: list[Node]) -> bool:
    return inside[0].type == "{" and any(token.type == "=>" for token in inside)


def _tuple(node: Node, _parent: Node) -> Sequence[Piece]:
    inside = tokens.children(node)
    return inside if len(operands(node)) == 1 else tokens.without_trailing_comma(inside)


def _string(node: Node, _parent: Node) -> Sequence[Piece]:
    return [tokens.TEXT + _CONTINUATION.sub(rb"\1", tokens.text(node))]


SPELLING = spellings.braced(
    blocks="block declaration_list field_declaration_list enum_variant_list match_block",
    operators=("||", "&&", "== != < > <= >=", "|", "^", "&", "<< >>", "+ -", "* / %"),
    literals="raw_string_literal char_literal",
    rewrites={
        **dict.fromkeys(["block", "declaration_list"], _block),
        **dict.fromkeys(["tuple_expression", "tuple_type", "tuple_pattern"], _tuple),
        "use_list": _use_list,
        "token_tree": _token_tree,
        "string_literal": _string,
        "or_pattern": lambda node, _: (
            operands(node) if node.children[0].type == "|" else tokens.children(node)
        ),
        "extern_modifier": lambda node, _: [each for each in tokens.children(node) if each.text != b'"C"'],
    },
)
