"""Code as a run of tokens in one spelling, from which all that a formatter can change is gone.

Fingerprints are hashes of these tokens and are kept in users' files, so the output for given code
must never change. It is defined by the language (its tokens, statements and precedence), not by the
names or shapes of a grammar's nodes: when a grammar changes those, the `Spelling` makes up for it.
"""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from tree_sitter import Node

Piece = Node | bytes
Rewrite = Callable[[Node, Node], Sequence[Piece]]

STATEMENT_END = b"\x01"
BLOCK_START = b"\x02"
BLOCK_END = b"\x03"
TEXT = b'"'

# As C and its descendants write them.
COMMENT = rb"//[^\n]*|/\*.*?(?:\*/|\Z)"
LITERAL = rb""""(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'"""

_CLOSERS = frozenset(")]}>")
_ESCAPE = re.compile(
    r"\\(x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8}|[uN]\{[^}]*\}|[0-7]{1,3}|.)", re.DOTALL
)


class Rank(NamedTuple):
    """How tightly an operator binds, and on which sides an equal needs no parentheses."""

    level: int
    left: bool
    right: bool


class Spelling(NamedTuple):
    """How one language's syntax is brought to a single spelling. Keys and members are node types."""

    # Nodes whose children are statements or members. Their separators are ignored.
    blocks: frozenset[str] = frozenset()
    # Parentheses that only group. They are kept where `ranks` or `needs_group` says that they matter.
    groups: frozenset[str] = frozenset()
    # By node type or, for a node with an `operator` field, by node type, a space and that operator.
    ranks: Mapping[str, Rank] = {}
    needs_group: Callable[[Node, Node], bool] | None = None
    # Given a node and its parent, the pieces that stand for it.
    rewrites: Mapping[str, Rewrite] = {}


def ranks(*levels: tuple[str, Iterable[str]]) -> dict[str, Rank]:
    """A precedence table, from loosest to tightest. Each level associates left, right, both or none."""
    return {
        operator: Rank(level, side in ("left", "both"), side in ("right", "both"))
        for level, (side, operators) in enumerate(levels)
        for operator in operators
    }


def tokens(root: Node, source: bytes, spelling: Spelling, replaced: Mapping[int, bytes]) -> list[bytes]:
    """The tokens of `root`. A node whose id is in `replaced` gives that token, or none if it is empty."""
    found: list[bytes] = []
    pending: list[tuple[Piece, Node]] = [(root, root.parent or root)]
    while pending:
        piece, parent = pending.pop()
        if isinstance(piece, bytes):
            if piece and not (piece == STATEMENT_END and found[-1:] in ([STATEMENT_END], [BLOCK_START])):
                found.append(piece)
        elif piece.id in replaced:
            pending.append((replaced[piece.id], parent))
        elif piece.type in spelling.groups:
            pending += [(part, parent) for part in reversed(_ungrouped(piece, parent, spelling))]
        else:
            pending += [(part, piece) for part in reversed(_pieces(piece, parent, spelling, source))]
    return found


def _pieces(node: Node, parent: Node, spelling: Spelling, source: bytes) -> Sequence[Piece]:
    if node.is_named and (rewrite := spelling.rewrites.get(node.type)):
        return rewrite(node, parent)
    if node.is_named and node.type in spelling.blocks:
        return block(node.named_children)
    if not node.child_count:
        return [text(node)] if node.is_named else text(node).split()
    return without_trailing_comma(_with_hidden_text(node, source))


def _with_hidden_text(node: Node, source: bytes) -> list[Piece]:
    """The children, and any text between them, for which some grammars make no node."""
    pieces: list[Piece] = []
    position = node.start_byte
    for child in node.children:
        pieces += source[position : child.start_byte].replace(b"\\\n", b"").split()
        position = child.end_byte
        if not is_comment(child):
            pieces.append(child)
    return pieces + source[position : node.end_byte].replace(b"\\\n", b"").split()


def _ungrouped(group: Node, parent: Node, spelling: Spelling) -> Sequence[Piece]:
    inner = group
    while inner.type in spelling.groups:
        inside = children(inner)[1:-1]
        if len(inside) != 1:
            return children(inner)
        inner = inside[0]
    needed = _binds_looser(inner, parent, group.start_byte == parent.start_byte, spelling.ranks)
    if needed or (spelling.needs_group and spelling.needs_group(inner, parent)):
        return [b"(", inner, b")"]
    return [inner]


def _binds_looser(inner: Node, parent: Node, comes_first: bool, table: Mapping[str, Rank]) -> bool:
    own, outer = _rank(inner, table), _rank(parent, table)
    if own is None or outer is None:
        return False
    if not comes_first and parent.child(parent.child_count - 1).type == "]":
        return False
    if own.level == outer.level:
        return not (outer.left if comes_first else outer.right)
    return own.level < outer.level


def _rank(node: Node, table: Mapping[str, Rank]) -> Rank | None:
    operator = node.child_by_field_name("operator")
    return table.get(node.type) or (table.get(f"{node.type} {operator.type}") if operator else None)


def text(node: Node) -> bytes:
    return node.text or b""


def is_comment(node: Node) -> bool:
    return node.is_extra and not node.is_error


def children(node: Node) -> list[Node]:
    """The children that are code."""
    return [child for child in node.children if not is_comment(child)]


def block(statements: Iterable[Node]) -> list[Piece]:
    pieces: list[Piece] = [BLOCK_START]
    for statement in statements:
        if not is_comment(statement):
            pieces += (statement, STATEMENT_END)
    return [*pieces, BLOCK_END]


def without_trailing_comma(pieces: Sequence[Piece]) -> Sequence[Piece]:
    kinds = ["" if isinstance(piece, bytes) else piece.type for piece in pieces[-2:]]
    if kinds[-1:] == [","]:
        return pieces[:-1]
    if len(kinds) == 2 and kinds[0] == "," and kinds[1] in _CLOSERS:
        return [*pieces[:-2], pieces[-1]]
    return pieces


def lexed(code: bytes) -> list[bytes]:
    """The words, literals and marks of code in the style of C that has not been parsed."""
    pattern = rb"(?s)(%s)|%s|\w+|\S" % (COMMENT, LITERAL)
    found: list[bytes] = []
    for match in re.finditer(pattern, code.replace(b"\\\n", b"")):
        # Adjacent strings are one.
        if found and match[0][:1] == found[-1][-1:] == b'"':
            found[-1] = found[-1][:-1] + match[0][1:]
        elif not match[1]:
            found.append(match[0])
    return found


def verbatim(node: Node, _parent: Node) -> list[Piece]:
    """A rewrite for a literal in which every byte counts."""
    return [TEXT + text(node)]


def nothing(_node: Node, _parent: Node) -> list[Piece]:
    return []


def merged(parts: Iterable[str | Node]) -> list[Piece]:
    """Literal text and embedded code, with each run of text as one token however it was split."""
    pieces: list[Piece] = []
    run: list[str] = []
    for part in [*parts, None]:
        if isinstance(part, str):
            run.append(part)
            continue
        pieces.append(TEXT + "".join(run).encode("utf-8", "surrogatepass"))
        run.clear()
        if part is not None:
            pieces.append(part)
    return pieces


def split_around(node: Node, code: Iterable[Node], start: int, end: int) -> list[str | Node]:
    """The text of `node` between two byte offsets of its file, interrupted by the nodes in `code`."""
    source, base = text(node), node.start_byte
    parts: list[str | Node] = []
    for child in code:
        parts += (source[start - base : child.start_byte - base].decode("utf-8", "surrogateescape"), child)
        start = child.end_byte
    return [*parts, source[start - base : end - base].decode("utf-8", "surrogateescape")]


def unescaped(literal: str, meaning: Callable[[str], str]) -> str:
    """`literal` with each escape replaced by what `meaning` makes of the text after the backslash."""
    return _ESCAPE.sub(lambda match: meaning(match[1]), literal)


def code_point(escape: str) -> str | None:
    """The character of an octal or hexadecimal escape, such as `101`, `x41` or `u{41}`."""
    try:
        return chr(int(escape[1:].strip("{}"), 16) if escape[0] in "xuU" else int(escape, 8))
    except (ValueError, OverflowError):
        return None


def number(literal: bytes) -> int | float | None:
    """The value of a numeric literal without a suffix."""
    digits = literal.replace(b"_", b"")
    try:
        return (
            int(digits, 0) if digits.isdigit() or digits[1:2].lower() in (b"x", b"o", b"b") else float(digits)
        )
    except ValueError:
        return None
