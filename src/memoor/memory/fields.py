"""A memory's fields: how each is checked and redacted, whether it comes from a file, an import or a caller."""

import re
from collections.abc import Callable, Mapping
from typing import Any

from memoor.base import clock
from memoor.base.errors import InvalidInputError
from memoor.base.redaction import scrub
from memoor.base.settings import parse_boolean
from memoor.memory.model import (
    ID_PATTERN,
    KINDS,
    MOST_CHARACTERS,
    MOST_ITEM_CHARACTERS,
    MOST_ITEMS,
    ORIGINS,
    SCOPES,
    Anchor,
    Memory,
    merge_anchors,
    union,
)

_UNDECODED = re.compile("[\udc80-\udcff]")


class FieldError(InvalidInputError):
    def __init__(self, key: str, reason: str) -> None:
        super().__init__(reason)
        self.key = key


class Reader:
    """Converts raw values to a memory's fields, and notes what redaction took out of them."""

    def __init__(self) -> None:
        self.removed: tuple[str, ...] = ()

    def fields(self, raw: Mapping[str, Any]) -> dict[str, Any]:
        """The known, non-empty keys of `raw`, ready for `Memory`."""
        converted = {}
        for key, value in raw.items():
            if key in _CONVERTERS and (key == "text" or value not in (None, "")):
                try:
                    converted[key] = _CONVERTERS[key](self, value)
                except ValueError as error:
                    raise FieldError(key, f"{key}: {self.clean(str(error))}") from None
        return converted

    def clean(self, text: str) -> str:
        scrubbed = scrub(text.replace("\r\n", "\n").replace("\r", "\n"))
        self.removed = union(self.removed, scrubbed.removed)
        return scrubbed.text

    def text(self, value: object) -> str:
        if not isinstance(value, str | None):
            raise ValueError("must be a string")
        # Checked again once cleaned: a placeholder can be longer than the secret it stands for.
        if not (text := _within_limit(self.clean(_within_limit(value or "")))):
            cause = "nothing is left once <private> text is dropped" if self.removed else "it is empty"
            raise ValueError(f"{cause}; say what should be remembered")
        if re.search(r"(?m)^(?:<{7}|>{7})(?: |$)", text):
            raise ValueError("it holds merge conflict markers; indent them if they are meant")
        return text

    def phrases(self, value: object) -> tuple[str, ...]:
        cleaned = (_string(_one_line(self.clean(_one_line(_string(item))))) for item in _items(value))
        return union(tuple(filter(None, cleaned)))

    def expressions(self, value: object) -> tuple[str, ...]:
        """Taken exactly as written: trimming or redacting one would change what it forbids."""
        from memoor.base.expressions import compile_pattern

        patterns = tuple(item for item in _items(value) if isinstance(item, str) and item)
        for pattern in _items(value):
            if _string(pattern) and self.clean(str(pattern)) != pattern:
                raise ValueError(
                    "it holds a secret or a control character; describe the form, as in AKIA[A-Z0-9]{16}"
                )
        for pattern in patterns:
            compile_pattern(pattern)
        return union(patterns)

    def words(self, value: object) -> tuple[str, ...]:
        return self.phrases(value.split(",") if isinstance(value, str) else value)

    def ids(self, value: object) -> tuple[str, ...]:
        return tuple(map(self.identifier, self.words(value)))

    def identifier(self, value: object) -> str:
        return _identifier(self.clean(_string(value)))

    def anchors(self, value: object) -> tuple[Anchor, ...]:
        return merge_anchors((), tuple(map(self._anchor, _items(value))))

    def _anchor(self, value: object) -> Anchor:
        raw = (
            {key.lower(): item for key, item in value.items()}
            if isinstance(value, dict)
            else {"target": value}
        )
        if not raw.get("target"):
            raise ValueError("each needs a `target`, such as src/cart.py::total")
        fingerprints = tuple(_string(item).lower() for item in _items(raw.get("fingerprints") or []))
        if not all(re.fullmatch(r"[a-z0-9]{1,8}(?:-[0-9a-f]{1,40}){0,3}", each) for each in fingerprints):
            raise ValueError("a fingerprint is damaged; remove it and run `memoor confirm`")
        return Anchor(
            clean_target(self.clean(_string(raw["target"]))),
            fingerprints,
            _boolean(raw.get("inferred") or False),
            self.phrases(raw.get("twins") or []),
        )


def clean_target(written: str) -> str:
    """A target with forward slashes that cannot lead out of the project."""
    path, separator, symbol = (part.strip() for part in written.replace("\\", "/").partition("::"))
    parts = [part for part in path.split("/") if part not in ("", ".")]
    if not path or path.startswith(("/", "~/")) or path[1:2] == ":" or ".." in parts or ".git" in parts:
        raise ValueError(f"{written!r} is outside the project; give a path relative to its root")
    slash = "/" if parts and path.endswith("/") else ""
    return ("/".join(parts) or ".") + (f"{separator}{symbol}" if symbol else slash)


def to_values(memory: Memory) -> dict[str, Any]:
    """The keys of a memory's header, in their order. Empty values are not written."""
    values = {key: getattr(memory, key) for key in HEADER_KEYS}
    values["anchors"] = [_plain(anchor._asdict(), keep_empty=False) for anchor in memory.anchors]
    return _plain(values, keep_empty=True)


def _plain(values: Mapping[str, object], *, keep_empty: bool) -> dict[str, object]:
    return {
        key: list(value) if isinstance(value, tuple) else value
        for key, value in values.items()
        if value or keep_empty
    }


def _within_limit(text: str) -> str:
    if _UNDECODED.search(text):
        raise ValueError("it holds bytes that are not UTF-8; set your terminal to UTF-8")
    if len(text := text.strip()) > MOST_CHARACTERS:
        raise ValueError(
            f"{len(text):,} characters is more than {MOST_CHARACTERS:,}; save one fact in each memory"
        )
    return text


def _one_line(text: str) -> str:
    return " ".join(text.split())


def _items(value: object) -> list[object]:
    items = list(value) if isinstance(value, list | tuple) else [value]
    if len(items) > MOST_ITEMS:
        raise ValueError(f"{len(items):,} are more than {MOST_ITEMS}; keep the ones that matter")
    return items


def _string(value: object) -> str:
    if not isinstance(value, str):
        raise ValueError("expected text; quote any that holds a colon or brackets")
    if len(value) > MOST_ITEM_CHARACTERS:
        raise ValueError(f"{len(value):,} characters is more than {MOST_ITEM_CHARACTERS}; shorten it")
    return value.strip()


def _identifier(value: object) -> str:
    if not re.fullmatch(ID_PATTERN, text := _string(value).lower()):
        raise ValueError(f"{value!r} is not an id; use up to 64 letters, digits, - and _")
    return text


def _boolean(value: object) -> bool:
    if (flag := parse_boolean(str(value).strip())) is None:
        raise ValueError(f"{value!r} is neither true nor false")
    return flag


def _choice(choices: tuple[str, ...]) -> Callable[[Reader, object], str]:
    def convert(_: Reader, value: object) -> str:
        if (text := _string(value).lower()) not in choices:
            raise ValueError(f"{value!r} is not one of {', '.join(choices)}")
        return text

    return convert


_CONVERTERS: dict[str, Callable[[Reader, Any], object]] = {
    "id": Reader.identifier,
    "kind": _choice(KINDS),
    "created": lambda _, value: clock.parse(_string(value)),
    "origin": _choice(ORIGINS),
    "pinned": lambda _, value: _boolean(value),
    "muted": lambda _, value: _boolean(value),
    "shared": lambda _, value: _boolean(value),
    "shared_with": Reader.ids,
    "replaces": Reader.ids,
    "confirmed": lambda _, value: clock.parse(_string(value)),
    "confirmed_by": Reader.words,
    "project": Reader.identifier,
    "anchors": Reader.anchors,
    "cues": Reader.phrases,
    "tags": Reader.words,
    "forbid": Reader.expressions,
    "forbid_command": Reader.expressions,
    "source": lambda reader, value: reader.clean(_string(value)),
    "scope": _choice(SCOPES),
    "text": Reader.text,
}
# A file's scope comes from where it lies, never from what it claims, and its text is its body.
HEADER_KEYS = tuple(key for key in _CONVERTERS if key not in ("scope", "text"))
