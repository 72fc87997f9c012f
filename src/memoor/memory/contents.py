"""Fingerprints of whole files."""

import os
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from memoor.base.files import UNSETTLED, stamp

WATCHED = "text1"
"""A file without symbols: its content is what the anchor watches."""
FOLLOWED = "file1"
"""A source file: only its existence is watched, and its content serves to recognise it after a move."""
FOLDER = "folder1"
"""A folder: only its existence is watched, and a few of its files serve to recognise it after a move."""

_MOST_TEXT_BYTES = 4 * 1024 * 1024


def is_inside(root: Path, path: str) -> bool:
    """Whether `path` exists, and no link leads it out of the project."""
    if not os.path.exists(full := os.path.join(root, path)):
        return False
    return f"{os.path.realpath(full)}{os.sep}".startswith(os.path.join(root, ""))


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


def raw_text(root: Path, path: str) -> str:
    """A text file as it is; "" for one that is binary, past the limit or not there."""
    full = os.path.join(root, path)
    if is_inside(root, path) and os.path.isfile(full):
        with suppress(OSError), open(full, "rb") as file:
            data = file.read(_MOST_TEXT_BYTES)
            return "" if file.read(1) or b"\0" in data else data.decode("utf-8-sig", "replace")
    return ""


def current_digest(root: Path, path: str) -> str | None:
    """The digest of `read`, which costs one `stat` while the file stays as it is."""
    try:
        changed = stamp(os.stat(os.path.join(root, path)))
    except (OSError, ValueError):
        return None
    return (_digest_at.__wrapped__ if changed == UNSETTLED else _digest_at)(root, path, changed)


@lru_cache(maxsize=10_000)
def _digest_at(root: Path, path: str, _stamp: str) -> str | None:
    data = read(root, path)
    return None if data is None else digest(data)


def size(root: Path, path: str) -> int:
    with suppress(OSError):
        return os.path.getsize(os.path.join(root, path))
    return 0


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


def text(root: Path, path: str) -> str:
    """Empty for a file that is absent or binary."""
    return as_text(read(root, path) or b"") or ""
