"""Keeping our settings files out of git."""

import codecs
import os
import re
from pathlib import Path

from memoor.base import git

_MARK = b"# Added by memoor; `memoor uninstall` removes it."


def can_hold(checkout: Path, path: Path) -> bool:
    """Whether `path` can be written without git noticing and without following a link that a clone chose."""
    if os.path.realpath(path) != str(path) or path.parent.is_file():
        return False
    if git.common_folder(checkout) is None:
        return True
    name = path.relative_to(checkout).as_posix()
    if (path.parent / ".git").exists() or is_tracked(checkout, path):
        return False
    # A `!pattern` in .gitignore outranks the exclude file.
    fields = git.run(checkout, "check-ignore", "--verbose", "-z", "--stdin", stdin=os.fsencode(name))
    return not (fields and fields.split(b"\0")[2].startswith(b"!"))


def is_tracked(checkout: Path, path: Path) -> bool:
    """Whether the repository at `checkout` tracks `path`. If git cannot say, it may."""
    if git.common_folder(checkout) is None or not path.is_relative_to(checkout):
        return False
    name = path.relative_to(checkout).as_posix()
    return git.run(checkout, "ls-files", "--", f":(literal,icase){name}") != b""


def exclude_file(checkout: Path) -> Path | None:
    folder = git.common_folder(checkout)
    return folder and folder / "info" / "exclude"


def with_pattern(excludes: bytes, name: str) -> bytes:
    if _lines_for(name).search(excludes):
        return excludes
    newline = b"\r\n" if b"\r\n" in excludes else b"\n"
    rest = excludes.removeprefix(codecs.BOM_UTF8)
    bom = excludes[: len(excludes) - len(rest)]
    # At the top, so that a last line without a line break is left as it is.
    return bom + _MARK + newline + os.fsencode(f"/{name}") + newline + rest


def without_pattern(excludes: bytes, name: str) -> bytes:
    return _lines_for(name).sub(b"", excludes)


def _lines_for(name: str) -> re.Pattern[bytes]:
    return re.compile(re.escape(_MARK) + rb"\r?\n" + re.escape(os.fsencode(f"/{name}")) + rb"(\r?\n|\Z)")
