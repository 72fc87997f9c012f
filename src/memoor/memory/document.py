"""Markdown with a YAML header. Changing a key leaves every other byte as the person typed it."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

import yaml

from memoor.base.errors import InvalidFileError

MOST_BYTES = 128 * 1024
_MOST_DEPTH = 12
_OPENING = re.compile(r"\s*---[ \t]*\n")
_CLOSING = re.compile(r"^(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.MULTILINE)
_CONFLICT = re.compile(r"^(?:<{7}|>{7})(?: |$)", re.MULTILINE)


class Field(NamedTuple):
    value: Any
    """Strings, lists and dictionaries only: implicit typing would read the hash 0123456 as a number."""
    line: int
    text: str


class Document(NamedTuple):
    fields: dict[str, Field]
    """By key, in lower case."""
    body: str
    body_line: int = 1
    preamble: str = ""
    newline: str = "\n"

    def changed(self, values: Mapping[str, object], body: str | None = None) -> "Document":
        """A copy with these keys set, or removed where the value is empty."""
        fields = dict(self.fields)
        for key, value in values.items():
            within, closing = _comments(fields[key].text) if key in fields else ("", "")
            fields[key] = Field(value, 0, within + (dump({key: value}) if value else "") + closing)
        return self._replace(fields=fields, body=self.body if body is None else f"{body}\n")

    def to_bytes(self) -> bytes:
        header = self.preamble + "".join(field.text for field in self.fields.values())
        text = f"---\n{header}---\n{self.body}" if header else self.body
        return text.replace("\n", self.newline).encode()


def dump(values: Mapping[str, object]) -> str:
    return yaml.dump(values, Dumper=yaml.CSafeDumper, allow_unicode=True, sort_keys=False, width=1 << 20)


def parse(path: object, data: bytes) -> Document:
    if len(data) > MOST_BYTES:
        raise InvalidFileError(path, 1, f"larger than {MOST_BYTES // 1024} KB; split it")
    try:
        written = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise InvalidFileError(
            path, data.count(b"\n", 0, error.start) + 1, "not UTF-8; save it as UTF-8"
        ) from None
    if "\0" in written:
        raise InvalidFileError(path, 1, "holds NUL bytes, as UTF-16 does; save it as UTF-8")
    newline = "\r\n" if "\r\n" in written else "\n"
    text = written.replace("\r\n", "\n").replace("\r", "\n")
    if conflict := _CONFLICT.search(text):
        raise InvalidFileError(
            path, _line(text, conflict.start()), "merge conflict markers; resolve the conflict"
        )
    if not (opening := _OPENING.match(text)):
        return Document({}, text, newline=newline)
    first_line = _line(text, opening.end())
    if not (closing := _CLOSING.search(text, opening.end())):
        raise InvalidFileError(path, first_line - 1, "the header is never closed; end it with a line of ---")
    preamble, fields = parse_header(path, text[opening.end() : closing.start()], first_line)
    return Document(fields, text[closing.end() :], _line(text, closing.end()), preamble, newline)


def parse_header(path: object, header: str, first_line: int = 1) -> tuple[str, dict[str, Field]]:
    """The comments before the first key, and the keys."""
    try:
        _refuse_deep_nesting(path, header, first_line)
        root = yaml.compose(header, yaml.CBaseLoader)
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        line = first_line + min(mark.line if mark else 0, header.count("\n") - 1)
        problem = getattr(error, "problem", None) or "a control character"
        raise InvalidFileError(
            path, line, f"the header is not valid YAML ({problem}); mend or quote it"
        ) from None
    if root is None:
        return header, {}
    if not isinstance(root, yaml.MappingNode):
        raise InvalidFileError(path, first_line, "the header must hold `key: value` lines")
    starts = [key.start_mark.index for key, _ in root.value] + [len(header)]
    plain = not root.flow_style and root.start_mark.column == 0
    fields: dict[str, Field] = {}
    for (key, node), start, end in zip(root.value, starts, starts[1:], strict=False):
        name, line, value = (
            str(key.value).lower().replace("forbid-command", "forbid_command"),
            first_line + key.start_mark.line,
            _value(node),
        )
        if name in fields:
            raise InvalidFileError(path, line, f"the key {name!r} appears twice; keep one")
        fields[name] = Field(value, line, header[start:end] if plain else dump({name: value}))
    return header[: starts[0]] if plain else "", fields


def _refuse_deep_nesting(path: object, header: str, first_line: int) -> None:
    """Composing recurses in C, and aliases can make a small header expand to gigabytes."""
    depth = 0
    for event in yaml.parse(header, yaml.CBaseLoader):
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        if depth > _MOST_DEPTH or isinstance(event, yaml.AliasEvent):
            cause = (
                f"nests more than {_MOST_DEPTH} deep" if depth > _MOST_DEPTH else "uses an alias; quote the *"
            )
            line = first_line + (event.start_mark.line if event.start_mark else 0)
            raise InvalidFileError(path, line, f"the header {cause}")


def _value(node: yaml.Node) -> Any:
    if isinstance(node, yaml.MappingNode):
        return {str(key.value): _value(value) for key, value in node.value}
    if isinstance(node, yaml.SequenceNode):
        return [_value(item) for item in node.value]
    return "" if not getattr(node, "style", None) and node.value in ("~", "null") else node.value


def _comments(text: str) -> tuple[str, str]:
    """The comments among a key's values, as lines of their own, and the lines that introduce the next key."""
    lines = text.splitlines(keepends=True)
    kept = len(lines)
    while kept > 1 and lines[kept - 1].startswith(("#", "\n")):
        kept -= 1
    own, position, between = "".join(lines[:kept]), 0, []
    for token in yaml.scan(own, yaml.CBaseLoader):
        if token.start_mark and token.end_mark:
            between.append(own[position : token.start_mark.index])
            position = max(position, token.end_mark.index)
    return "".join(f"{each}\n" for each in re.findall("#.*", "\n".join(between))), "".join(lines[kept:])


def _line(text: str, position: int) -> int:
    return text.count("\n", 0, position) + 1
