"""Reading source files, and telling which of them are not worth parsing."""

import os
import stat
import zlib

from memoor.base.files import stamp

NO_FILE = "none"
MAX_FILE_BYTES = 2_000_000
# A larger file whose lines are longer than this on average was written by a minifier.
_MINIFIED_FILE_BYTES = 5_000
_MINIFIED_LINE_BYTES = 500


def current_stamp(root: str, path: str) -> str:
    """The change stamp of a regular file; `NO_FILE` if there is none at `path`."""
    try:
        status = os.stat(f"{root}/{path}")
    except (OSError, ValueError):
        return NO_FILE
    return stamp(status) if stat.S_ISREG(status.st_mode) else NO_FILE


def read(root: str, path: str) -> bytes | None:
    """The content, with LF line ends and no byte order mark. `root` must be a real path.

    None for a file that is unreadable, outside the root, oversized, binary or minified.
    """
    try:
        real = os.path.realpath(os.path.join(root, path))
        status = os.stat(real)
        is_inside = real.startswith(os.path.join(root, ""))
        if not is_inside or not stat.S_ISREG(status.st_mode) or status.st_size > MAX_FILE_BYTES:
            return None
        with open(real, "rb", buffering=0) as file:
            content = file.readall()
    except (OSError, ValueError):
        return None
    if b"\0" in content or _is_minified(path, content):
        return None
    return content.removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n")


def _is_minified(path: str, content: bytes) -> bool:
    long_lines = len(content) > max(_MINIFIED_FILE_BYTES, _MINIFIED_LINE_BYTES * (content.count(b"\n") + 1))
    return long_lines or path.rpartition(".")[0].endswith(".min")


def digest(content: bytes | None) -> str:
    """Tells a file's versions apart when its stamp cannot. `hashlib` is too slow to import in a hook."""
    return "" if content is None else f"{zlib.crc32(content):x}-{zlib.adler32(content):x}-{len(content):x}"


def has_conflict_markers(content: bytes) -> bool:
    return (content.startswith(b"<<<<<<< ") or b"\n<<<<<<< " in content) and b"\n>>>>>>> " in content
