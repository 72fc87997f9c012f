"""What may be recorded, and how much of it."""

import os
import re
import time
from contextlib import suppress
from pathlib import Path

from memoor.base import globs
from memoor.base.redaction import scrub
from memoor.memory.workspace import Workspace

_MOST_SCRUBBED = 1_000_000


def redacted(text: str, most: int) -> str:
    """Both ends of a long text. It is cut only after redaction, as half a secret is not recognised."""
    if len(text) > _MOST_SCRUBBED:
        # Whole words only; and what follows an opening <private> in the part left out stays private.
        head, tail = (
            text[: _MOST_SCRUBBED // 2].rpartition(" ")[0],
            text[-_MOST_SCRUBBED // 2 :].partition(" ")[2],
        )
        text = head if "<private" in text.lower() else f"{head}\n{tail}"
    text = scrub(text).text
    return text if len(text) <= most else f"{text[: most // 2]}\n…\n{text[-most // 2 :]}"


def is_excluded(ws: Workspace, path: str) -> bool:
    return any(globs.matches(glob, path) for glob in ws.settings.exclude)


def names_excluded(ws: Workspace, command: str) -> bool:
    if not ws.settings.exclude:
        return False
    words = re.split(
        r"""[\s'"=<>|;&():]+""", command.replace("\\", "/").replace(f"{ws.root.as_posix()}/", "")
    )
    return any(is_excluded(ws, word.removeprefix("./").rstrip("/")) for word in {*words} if word)


def works_in_excluded(ws: Workspace, folder: str) -> bool:
    if not ws.settings.exclude:
        return False
    real = Path(os.path.realpath(folder))
    return ws.root in real.parents and is_excluded(ws, real.relative_to(ws.root).as_posix())


def without_excluded(ws: Workspace, output: str) -> str:
    """A command's output, less the lines that name an excluded path."""
    if not names_excluded(ws, output):
        return output
    return "\n".join(line for line in output.split("\n") if not names_excluded(ws, line))


def branch(ws: Workspace) -> str:
    """Read from git's files, as hooks have no time to start it. "" without git, or when detached."""
    folder = ws.root / ".git"
    with suppress(OSError):
        if os.path.isfile(folder):
            folder = ws.root / os.fsdecode(folder.read_bytes()).removeprefix("gitdir:").strip()
        head = (folder / "HEAD").read_bytes().decode("utf-8", "replace").strip()
        return scrub(head.partition("ref: refs/heads/")[2]).text
    return ""


def day(at: float) -> str:
    """As in "2 March", in the user's time zone, with the year if it is another."""
    then = time.localtime(at)
    return f"{then.tm_mday} " + time.strftime(
        "%B" if then.tm_year == time.localtime().tm_year else "%B %Y", then
    )
