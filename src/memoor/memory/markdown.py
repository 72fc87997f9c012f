"""A memory as a file."""

import hashlib
import os
import re
import unicodedata
from pathlib import Path

from memoor.base import clock
from memoor.base.errors import InvalidFileError
from memoor.base.redaction import PLACEHOLDER, scrub
from memoor.memory import document
from memoor.memory.document import Document
from memoor.memory.fields import HEADER_KEYS, FieldError, Reader, to_values
from memoor.memory.model import Memory, new_id

_SLUG_CHARACTERS = 48


def read(path: str) -> Document:
    with open(path, "rb") as file:
        return document.parse(path, file.read(document.MOST_BYTES + 1))


def to_memory(written: Document, path: str, scope: str) -> Memory:
    """The memory in a file, redacted: people can type secrets into their files, but not into our indexes."""
    raw = {key: field.value for key, field in written.fields.items() if key in HEADER_KEYS}
    try:
        values = Reader().fields(raw | {"text": written.body})
    except FieldError as error:
        line = written.body_line if error.key == "text" else written.fields[error.key].line
        raise InvalidFileError(path, line, str(error)) from None
    if "id" not in values:
        # From the end of the path alone, so that every clone gives a hand-written file the same id.
        name = "/".join((scope, *Path(path).parts[-2:]))
        values["id"] = new_id(hashlib.sha256(os.fsencode(name)).digest())
    if "created" not in values:
        values["created"] = clock.iso(os.path.getmtime(path))
    return Memory(**values, scope=scope, path=path)


def render(memory: Memory, unknown_keys: str = "") -> bytes:
    header = document.dump({key: value for key, value in to_values(memory).items() if value})
    return f"---\n{header}{unknown_keys}---\n{memory.text}\n".encode()


def revise(written: Document, before: Memory, after: Memory) -> bytes:
    """The file with only the fields that differ rewritten."""
    old, new = to_values(before), to_values(after)
    # Writing changes what these two default to, so the first change puts them in the file.
    implied = {key for key in ("id", "created") if key not in written.fields}
    changes = {key: value for key, value in new.items() if value != old[key] or key in implied}
    return written.changed(changes, after.text if after.text != before.text else None).to_bytes()


def for_history(typed: str, memory: Memory) -> str:
    """The file as it was typed, unless it holds something that must not be copied."""
    if not scrub(typed).removed:
        return typed
    return render(memory, unknown_keys(document.parse(memory.path, typed.encode()))).decode()


def unknown_keys(written: Document) -> str:
    """The part of the header that means nothing to memoor, redacted, to carry into a copy."""
    kept = []
    for key, field in written.fields.items():
        if key not in HEADER_KEYS:
            kept.append(field.text if not scrub(field.text).removed else document.dump({key: PLACEHOLDER}))
    return "".join(kept)


def file_name(memory: Memory) -> str:
    plain = unicodedata.normalize("NFKD", memory.text[:200]).encode("ascii", "ignore").decode().lower()
    slug = "-".join(re.findall(r"[a-z0-9]+", plain))
    if len(slug) > _SLUG_CHARACTERS:
        slug = slug[: _SLUG_CHARACTERS + 1].rpartition("-")[0]
    return f"{slug or memory.kind}-{memory.id}.md"
