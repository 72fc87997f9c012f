"""Fingerprints of whole files."""

import os
from contextlib import suppress
from pathlib import Path

WATCHED = "text1"
"""A file without symbols: its content is what the anchor watches."""
FOLLOWED = "file1"
"""A source file: only its existence is watched, and its content serves to recognise it after a move."""

_MOST_TEXT_BYTES = 4 * 1024 * 1024


def is_inside(root: Path, path: str) -> bool:
    """Whether `path` exists, and no link leads it out of the project."""
    real = os.path.realpath(os.path.join(root, path))
    return f"{real}{os.sep}".startswith(os.path.join(root, "")) and os.path.exists(real)


def read(root: Path, path: str) -> bytes | None:
    """The file without what editors and git change unasked: BOM, line ends, trailing space, blank lines.

    Of a file past the limit only the size and the start count.
    """
    full = os.path.join(root, path)
    if not is_inside(root, path) or not os.path.isfile(full):
        return None
    with suppress(OSError), open(full, "rb") as file:
        data = file.read(_MOST_TEXT_BYTES)
        return b"\0%d %b" % (os.path.getsize(full), data) if file.read(1) else normalise(data)
    return None


def normalise(data: bytes) -> bytes:
    if b"\0" in data:
        return data
    lines = (line.rstrip() for line in data.removeprefix(b"\xef\xbb\xbf").splitlines())
    return b"".join(line + b"\n" for line in lines if line)


def digest(data: bytes) -> str:
    import hashlib

    return hashlib.sha256(data).hexdigest()[:16]


def as_text(data: bytes) -> str | None:
    return None if b"\0" in data else data.decode("utf-8", "replace")
