"""Private, redacted copies of anchored code, from which to show what changed."""

import os
from contextlib import suppress
from pathlib import Path

from memoor.base import git
from memoor.base.files import make_private_folder, write_atomic
from memoor.base.globs import matches
from memoor.base.project import Project
from memoor.base.redaction import scrub
from memoor.memory.workspace import Workspace

_MOST_CHARACTERS = 64_000
# Files that are all secret, which no detector can be trusted to redact line by line.
_SECRET_FILES = (
    "{.env,.env.*,*.env,*.pem,*.key,.netrc,.npmrc,.pypirc,id_rsa,id_ed25519,credentials*,secrets.*}"
)


def file(project: Project, fingerprint: str) -> Path:
    return project.folder / "snapshots" / fingerprint


def has(ws: Workspace, fingerprint: str) -> bool:
    return os.path.exists(file(ws.project, fingerprint))


def keep(ws: Workspace, path: str, fingerprint: str, text: str | None) -> None:
    if text is None or len(text) > _MOST_CHARACTERS or not may_show(ws, path):
        return
    with suppress(OSError):  # without a snapshot there is no diff, but the verdict stands
        make_private_folder(file(ws.project, fingerprint).parent)
        write_atomic(file(ws.project, fingerprint), scrub(text).text.encode(), durable=False)


def read(ws: Workspace, fingerprint: str) -> str | None:
    with suppress(OSError):
        return file(ws.project, fingerprint).read_bytes().decode("utf-8", "replace")
    return None


def may_show(ws: Workspace, path: str) -> bool:
    """Never the content of a file that git ignores."""
    if matches(_SECRET_FILES, path):
        return False
    if ws.code.is_listed(path):
        return True
    if git.common_folder(ws.root) is None:
        return ws.current_code().is_listed(path)
    return bool(git.run(ws.root, "ls-files", "-co", "--exclude-standard", "--", f":(literal){path}"))
