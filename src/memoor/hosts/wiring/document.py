"""Edits of a JSON file that touch only the necessary bytes, so that removing undoes adding."""

import json
import re
from pathlib import Path
from typing import Any

from memoor.base.errors import InvalidFileError
from memoor.hosts.wiring.jsonc import BOM, COMMENT, WHITESPACE, Node, Source

Keys = tuple[str | int, ...]
_DEFAULT_INDENT = "  "
_INDENT = re.compile(r"[ \t]*")
_FIRST_INDENT = re.compile(r'^([ \t]+)"', re.MULTILINE)
_LINE_END = re.compile(r"[ \t]*[\r\n]")
_WHOLE_FILE = "file"


class Document:
    """A JSON object being edited. Every edit is parsed again.

    A container that a removal empties goes too, unless it was there, empty, before we added to it.
    Only `found_empty` can tell: it holds the text of those containers, and edits keep it up to date.
    """

    def __init__(self, path: Path, data: bytes | None, found_empty: dict[str, str]) -> None:
        try:
            text = (data or b"").decode("utf-8")
        except UnicodeDecodeError as error:
            line = error.object.count(b"\n", 0, error.start) + 1
            raise InvalidFileError(path, line, "this is not UTF-8; save the file as UTF-8") from None
        self._found_empty = found_empty
        self._data = data
        self._newline = "\r\n" if "\r\n" in text else "\n"
        indent = _FIRST_INDENT.search(text)
        self._indent = indent[1] if indent else _DEFAULT_INDENT
        self._is_blank = not text.strip(WHITESPACE + BOM)
        self.source = Source(text + "{}" + self._newline if self._is_blank else text, path)
        self.get((), dict)

    @property
    def data(self) -> bytes | None:
        """The file's bytes, or None if there should be no file."""
        return self._data if self._is_blank else self.source.text.encode("utf-8")

    def get(self, keys: Keys, kind: type = object) -> Any:
        """The value at `keys`, or None. A value of another type than `kind` is refused."""
        node = self._find(keys)
        if node and not isinstance(node.value, kind):
            self._refuse_type(node, keys, kind)
        return node.value if node else None

    def put(self, keys: Keys, value: object) -> None:
        """Set a member, or append to an array by its next index. Missing containers are made."""
        if node := self._find(keys):
            if node.value != value:
                self._splice((node.start, node.end, self._render(value, self._margin(node.start))))
        elif container := self._find(keys[:-1]):
            self._insert(container, keys, value)
        else:
            self._found_empty.pop(json.dumps(keys[:-1]), None)
            self.put(keys[:-1], [value] if isinstance(keys[-1], int) else {keys[-1]: value})

    def append(self, keys: Keys, value: object) -> None:
        self.put((*keys, len(self.get(keys, list) or [])), value)

    def remove(self, keys: Keys) -> None:
        container = self._find(keys[:-1])
        if container and self._find(keys):
            self._cut(container, keys[-1])
            self._prune(keys[:-1])

    def _find(self, keys: Keys) -> Node | None:
        node = self.source.root
        for depth, key in enumerate(keys):
            kind = list if isinstance(key, int) else dict
            if not isinstance(node.value, kind):
                self._refuse_type(node, keys[:depth], kind)
            # Of two members with one name, hosts read the last.
            members = {item.key: item.node for item in self.source.items(node)}
            if key not in members:
                return None
            node = members[key]
        return node

    def _refuse_type(self, node: Node, keys: Keys, kind: type) -> None:
        name = json.dumps(keys[-1]) if keys else "the top level"
        self.source.fail(node.start, f"{name} must be {'an array' if kind is list else 'an object'}")

    def _insert(self, container: Node, keys: Keys, value: object) -> None:
        text = self.source.text
        items = self.source.items(container)
        label = "" if isinstance(keys[-1], int) else f"{json.dumps(keys[-1], ensure_ascii=False)}: "
        outer = self._margin(container.start)
        margin = outer + self._indent
        if items and "\n" in text[container.start : items[0].start]:
            margin = self._margin(items[0].start)
        addition = self._newline + margin + label + self._render(value, margin)
        if self._is_empty(container):
            self._note_empty(container, keys[:-1])
            self._splice((container.start + 1, container.end - 1, addition + self._newline + outer))
            return
        if not re.search(r"[\r\n]", text[container.start : container.end]):
            addition = f" {label}{json.dumps(value, ensure_ascii=False)}"
        # Past any comment, which belongs to what it follows.
        tail = len(text[: container.end - 1].rstrip(WHITESPACE))
        if not items:
            self._splice((tail, tail, addition))
        elif items[-1].comma is not None:
            self._splice((tail, tail, addition + ","))
        else:
            self._splice((items[-1].node.end, items[-1].node.end, ","), (tail, tail, addition))

    def _cut(self, container: Node, key: str | int) -> None:
        text = self.source.text
        items = self.source.items(container)
        index = max(index for index, item in enumerate(items) if item.key == key)
        item = items[index]
        start = len(text[: item.start].rstrip(WHITESPACE))
        follows = item.node.end + (item.comma == item.node.end)
        gap = (items[index - 1].comma or 0) if index else container.start
        comments = COMMENT.findall(text, gap, start)
        if comments and comments[-1].startswith("//") and not _LINE_END.match(text, follows):
            start = item.start  # without its line break, a comment would swallow what follows
        comma = items[index - 1].comma if item.comma is None and index else item.comma
        cuts = [(start, item.node.end, "")]
        if comma is not None:
            cuts.append((comma, comma + 1, ""))
        self._splice(*sorted(cuts))

    def _note_empty(self, container: Node, keys: Keys) -> None:
        if not keys:
            self._found_empty.clear()
        if not self._is_blank:
            self._found_empty[json.dumps(keys)] = self.source.text[container.start : container.end]
        elif self._data is not None:
            self._found_empty[_WHOLE_FILE] = self._data.decode("utf-8")

    def _prune(self, keys: Keys) -> None:
        container = self._find(keys)
        if container is None or not self._is_empty(container):
            return
        original = self._found_empty.pop(json.dumps(keys), None)
        if original is None and keys:
            self.remove(keys)
            return
        self._splice((container.start, container.end, original or "{}"))
        if original is None and self.source.is_strict:
            blank = self._found_empty.pop(_WHOLE_FILE, None)
            self._data = None if blank is None else blank.encode("utf-8")
            self._is_blank = True

    def _is_empty(self, container: Node) -> bool:
        return not self.source.text[container.start + 1 : container.end - 1].strip(WHITESPACE)

    def _margin(self, position: int) -> str:
        text = self.source.text
        margin = _INDENT.match(text, text.rfind("\n", 0, position) + 1)
        return margin[0] if margin else ""

    def _render(self, value: object, margin: str) -> str:
        text = json.dumps(value, indent=self._indent, ensure_ascii=False)
        return text.replace("\n", self._newline + margin)

    def _splice(self, *edits: tuple[int, int, str]) -> None:
        """Replace spans, given in the order of the text."""
        text = self.source.text
        for start, end, replacement in reversed(edits):
            text = text[:start] + replacement + text[end:]
        self.source = Source(text, self.source.name)
        self._is_blank = False
