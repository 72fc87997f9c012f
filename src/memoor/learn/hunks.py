"""Finding, in today's code, the place of the line on which an old diff hunk ends."""

import re
from collections.abc import Iterator

from memoor.base.redaction import scrub
from memoor.graph.symbols import Symbol
from memoor.memory import contents
from memoor.memory.workspace import Workspace

_COMPARED_LINES = 3
# Less than this, such as `return result`, may be found in another symbol by chance.
_FEWEST_CHARACTERS = 30


def target(ws: Workspace, path: str, hunk: str) -> str:
    """The enclosing symbol where the hunk proves which it is, else the file, else "". Line numbers prove nothing."""
    if not ws.current_code().is_listed(path) or not contents.is_inside(ws.root, path) or scrub(path).removed:
        return ""
    header, *rows = [row for row in hunk.splitlines() if not row.startswith("\\")] or [""]
    if not rows or not rows[-1][1:].strip():
        return path
    other_side = "+" if rows[-1].startswith("-") else "-"
    then = [row[1:].rstrip() for row in rows if row[1:].strip() and not row.startswith(other_side)]
    now = [line.strip() for line in contents.raw_text(ws.root, path).split("\n")]
    symbols = ws.code.symbols(path)
    found = _by_last_lines(then, now, symbols) or _by_definition(
        [header.partition(" @@ ")[2], *then], now, symbols
    )
    return found.target if found and not scrub(found.target).removed else path


def _by_last_lines(then: list[str], now: list[str], symbols: list[Symbol]) -> Symbol | None:
    last = [line.strip() for line in then[-_COMPARED_LINES:]]
    return _holder(last, now, symbols) if len("".join(last)) >= _FEWEST_CHARACTERS else None


def _by_definition(then: list[str], now: list[str], symbols: list[Symbol]) -> Symbol | None:
    """A review usually gets its line changed, but the definition that the line is indented under remains."""
    for line in _enclosing(then):
        symbol = _holder([line.strip()], now, symbols)
        if symbol and symbol.name.rpartition(".")[2] in re.findall(r"[\w$]+", line):
            return symbol
    return None


def _enclosing(lines: list[str]) -> Iterator[str]:
    """The last line, and then each above it that is indented less than all that follow it."""
    least = None
    for line in filter(None, reversed(lines)):
        indent = len(line) - len(line.lstrip())
        if least is None or indent < least:
            least = indent
            yield line


def _holder(wanted: list[str], now: list[str], symbols: list[Symbol]) -> Symbol | None:
    """The innermost symbol around the last of the `wanted` lines, if they occur just once."""
    numbers = [number for number, line in enumerate(now, 1) if line]
    lines, size = list(filter(None, now)), len(wanted)
    ends = [numbers[end - 1] for end in range(size, len(lines) + 1) if lines[end - size : end] == wanted]
    around = [symbol for symbol in symbols if len(ends) == 1 and symbol.line <= ends[0] <= symbol.end_line]
    return min(around, key=lambda symbol: symbol.end_line - symbol.line, default=None)
