"""The generic form: a JSON object for each turn, with `session`, `turn`, `speaker`, `time` and `text`."""

import re
import zlib
from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path

from memoor.base import clock
from memoor.learn.episodes import ASSISTANT, USER
from memoor.learn.transcripts.rows import Fields, Line, Said, Unusable, blocks, plausible, seconds, texts

HOST = "generic"

# Spelt without case or punctuation; of several, the first wins.
_NAMES = {
    "session": ("session", "sessionid", "conversation", "conversationid", "thread", "threadid"),
    "turn": ("turn", "turnid", "id", "messageid"),
    "speaker": ("speaker", "role", "author"),
    "role": ("role", "speaker"),
    "text": ("text", "content", "message"),
    "time": ("time", "timestamp", "date", "at", "createdat"),
    "folder": ("cwd", "folder"),
}
_SPEAKERS = {"user": USER, "human": USER, "assistant": ASSISTANT, "ai": ASSISTANT, "model": ASSISTANT}
_NOT_CONVERSATION = ("system", "developer", "tool", "function")
# As seconds this is past the year 5000, and as milliseconds it is in 1973.
_LEAST_MILLISECONDS = 10**11
_LEAST_SECONDS = 10**8
_EXAMPLE = '{"session": "s1", "speaker": "user", "text": "..."}'


def recognises(row: Fields) -> bool:
    """Strictly, for a file that was not named but only lies in a folder."""
    return {"speaker", "text"} <= _named(row).keys()


def read(path: Path, lines: Iterable[Line]) -> Iterator[Said | Unusable]:
    for number, row in lines:
        try:
            if row is None:
                raise ValueError(
                    f"not a JSON object; write one a line, in UTF-8 and in no array, such as {_EXAMPLE}"
                )
            named = _named(row)
            if _label(named, "role").lower() not in _NOT_CONVERSATION:
                yield _said(path, named)
        except ValueError as error:
            yield Unusable(number, str(error))


def _named(row: Fields) -> Fields:
    return {name: row[key] for name, key in _keys(tuple(row)) if row[key] not in (None, "")}


@lru_cache(maxsize=64)
def _keys(written: tuple[str, ...]) -> list[tuple[str, str]]:
    """Each field's name with a key that holds it, the preferred key last."""
    plain = {re.sub(r"[\W_]", "", key).lower(): key for key in written}
    return [(name, plain[key]) for name, keys in _NAMES.items() for key in reversed(keys) if key in plain]


def _said(path: Path, row: Fields) -> Said:
    if not isinstance(row.get("text"), str | list):
        raise ValueError(f"the row has no text; give a string under `text` or `content`, as in {_EXAMPLE}")
    text, speaker = "\n\n".join(texts(blocks(row["text"]))), _label(row, "speaker") or USER
    at = _time(row["time"]) if "time" in row else None
    # A checksum, unlike the line's number, stays the same when rows are inserted above.
    key = _label(row, "turn") or f"{zlib.crc32(ascii((speaker, at, text)).encode()):08x}"
    session, folder = _label(row, "session") or path.stem, _label(row, "folder") or None
    return Said(session, key, _SPEAKERS.get(speaker.lower(), speaker), at, text, folder)


def _label(row: Fields, name: str) -> str:
    value = row.get(name, "")
    if isinstance(value, list | dict):
        raise ValueError(f"the {name} is neither a string nor a number; write it as one")
    return str(int(value) if isinstance(value, float) and value.is_integer() else value).strip()


def _time(written: object) -> float:
    text = str(written).strip()
    if re.fullmatch(r"\d+(\.\d+)?", text, re.ASCII) and (number := float(text)) >= _LEAST_SECONDS:
        at = plausible(number / 1000 if number >= _LEAST_MILLISECONDS else number)
    else:
        at = seconds(text) or plausible(clock.seconds(clock.parse(text)))
    if at is None:
        raise ValueError(f"{text!r} is not a time; write it as 2027-01-04T09:12:00Z or as Unix seconds")
    return at
