"""Reading JSON Lines as a stream, and what every form of transcript is turned into."""

import codecs
import json
from collections.abc import Generator, Iterable
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

# A prompt's row holds its pasted images.
MOST_ROW_BYTES = 32 * 1024 * 1024
_LATEST_SECONDS = 2**32

Fields = dict[str, Any]


class Line(NamedTuple):
    number: int
    fields: Fields | None
    """None if the line is no JSON object."""


class Said(NamedTuple):
    """A turn before redaction."""

    session: str
    key: str
    speaker: str
    at: float | None
    text: str
    folder: str | None = None
    branch: str = ""


class Unusable(NamedTuple):
    line: int
    reason: str = ""
    """Hosts' files are not the user's to mend, so their broken rows are only counted."""


def lines(path: Path) -> Generator[Line, None, None]:
    """Blank lines are left out."""
    with path.open("rb") as file:
        for number, line in enumerate(iter(lambda: file.readline(MOST_ROW_BYTES), b""), 1):
            try:
                fields = json.loads(line.removeprefix(codecs.BOM_UTF8).decode())
            except (ValueError, RecursionError):
                if not line.removeprefix(codecs.BOM_UTF8).strip():
                    continue
                fields, rest = None, line
                while len(rest) == MOST_ROW_BYTES and not rest.endswith(b"\n"):
                    rest = file.readline(MOST_ROW_BYTES)
            yield Line(number, fields if isinstance(fields, dict) else None)


def inner(fields: Fields, name: str) -> Fields:
    value = fields.get(name)
    return value if isinstance(value, dict) else {}


def string(fields: Fields, name: str) -> str:
    value = fields.get(name)
    return value if isinstance(value, str) else ""


def blocks(content: object) -> list[Fields]:
    """A message's content, which is a string or a list of typed blocks."""
    items = content if isinstance(content, list) else [content]
    typed = ({"type": "text", "text": item} if isinstance(item, str) else item for item in items)
    return [block for block in typed if isinstance(block, dict)]


def texts(content: Iterable[Fields]) -> list[str]:
    return [
        string(block, "text")
        for block in content
        if block.get("type") in ("text", "input_text", "output_text")
    ]


def seconds(written: object) -> float | None:
    """Of an ISO 8601 time. One without a zone is UTC."""
    with suppress(TypeError, ValueError, OverflowError, OSError):
        moment = datetime.fromisoformat(written)  # type: ignore[arg-type]
        return plausible(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp())
    return None


def plausible(at: float) -> float | None:
    return at if 0 <= at < _LATEST_SECONDS else None
