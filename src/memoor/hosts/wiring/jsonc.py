"""Reads JSON that may have comments and trailing commas, and says where each value lies.

Other readers give values without positions, and editing only the necessary bytes needs both.
"""

import json
import re
from typing import Any, NamedTuple, NoReturn

from memoor.base.errors import InvalidFileError

WHITESPACE = " \t\r\n"
BOM = "\ufeff"
COMMENT = re.compile(r"//[^\r\n]*|/\*.*?\*/", re.DOTALL)
_GAP = re.compile(rf"(?:[{WHITESPACE}]+|{COMMENT.pattern})*", re.DOTALL)
_CLOSERS = {"{": "}", "[": "]"}


def _refuse_constant(name: str) -> NoReturn:
    raise ValueError(name)


_DECODER = json.JSONDecoder(parse_constant=_refuse_constant)


class Node(NamedTuple):
    value: Any
    start: int
    end: int


class Item(NamedTuple):
    """A member of an object, or an element of an array with its index as the key."""

    key: str | int
    start: int
    node: Node
    comma: int | None


class Source:
    """A parsed text. `name` is for error messages."""

    def __init__(self, text: str, name: object) -> None:
        self.text = text
        self.name = name
        self.is_strict = True
        start = self._skip(len(BOM) if text.startswith(BOM) else 0)
        try:
            self.root = self._node(start)
        except RecursionError:
            self.fail(start, "values are nested too deeply")
        end = self._skip(self.root.end)
        if end < len(text):
            self.fail(end, "text follows the end of the JSON")
        if (text[:start] + text[self.root.end :]).strip(WHITESPACE + BOM):
            self.is_strict = False

    def items(self, container: Node) -> list[Item]:
        return self._scan(container.start)[0]

    def fail(self, position: int, problem: str) -> NoReturn:
        line = self.text.count("\n", 0, position) + 1
        raise InvalidFileError(self.name, line, f"{problem}; mend the file and try again")

    def _skip(self, position: int) -> int:
        gap = _GAP.match(self.text, position)
        return gap.end() if gap else position

    def _node(self, start: int) -> Node:
        # Hosts keep megabytes of state in these files, so plain JSON is left to the library.
        try:
            value, end = _DECODER.raw_decode(self.text, start)
        except ValueError:
            if self.text[start : start + 1] not in _CLOSERS:
                self.fail(start, "expected a JSON value")
            self.is_strict = False
            items, end = self._scan(start)
            members = {item.key: item.node.value for item in items}
            value = members if self.text[start] == "{" else list(members.values())
        return Node(value, start, end)

    def _scan(self, opener: int) -> tuple[list[Item], int]:
        """The items of the container that opens at `opener`, and its end."""
        closer = _CLOSERS[self.text[opener]]
        items: list[Item] = []
        position = self._skip(opener + 1)
        while not self.text.startswith(closer, position):
            if items and items[-1].comma is None:
                self.fail(position, f"expected ',' or '{closer}'")
            key, value_start = self._key(position) if closer == "}" else (len(items), position)
            node = self._node(value_start)
            after = self._skip(node.end)
            comma = after if self.text.startswith(",", after) else None
            items.append(Item(key, position, node, comma))
            position = after if comma is None else self._skip(comma + 1)
        return items, position + 1

    def _key(self, start: int) -> tuple[str, int]:
        if not self.text.startswith('"', start):
            self.fail(start, "expected a name in double quotes, or '}'")
        key = self._node(start)
        colon = self._skip(key.end)
        if not self.text.startswith(":", colon):
            self.fail(colon, "expected ':'")
        return key.value, self._skip(colon + 1)
