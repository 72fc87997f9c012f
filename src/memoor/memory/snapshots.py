"""Private, redacted copies of anchored code, from which to show what changed and where it went."""

import json
import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from memoor.base import git
from memoor.base.files import make_private_folder, write_atomic
from memoor.base.globs import matches
from memoor.base.project import Project
from memoor.memory.model import Anchor
from memoor.memory.workspace import Workspace

MOST_CHARACTERS = 64_000
# Files that are all secret, which no detector can be trusted to redact line by line.
_SECRET_FILES = (
    "{.env,.env.*,.envrc,*.env,*.pem,*.key,.netrc,.npmrc,.pypirc,.pgpass,.htpasswd,id_rsa,id_ecdsa,id_ed25519,"
    "credentials*,secrets.*}"
)


class Snapshot(NamedTuple):
    text: str
    relatives: dict[str, list[str]]
    """By name, the places that could already be mistaken for this code, and so are not where it went."""
    defines: list[str]
    """For a source file, in place of its text: its symbols."""
    is_slight: bool = False


def file(project: Project, fingerprint: str) -> Path:
    return project.folder / "snapshots" / fingerprint


def keep(ws: Workspace, path: str, fingerprint: str, snapshot: Snapshot) -> None:
    from memoor.base.redaction import scrub

    if len(snapshot.text) > MOST_CHARACTERS or _is_secret(path):
        return
    if not ws.recent_code().is_listed(path) and not ws.current_code().is_listed(path):
        return
    known = read(ws, fingerprint)
    relatives = (known.relatives if known else {}) | snapshot.relatives
    snapshot = snapshot._replace(text=scrub(snapshot.text).text, relatives=relatives)
    if snapshot != known:
        with suppress(OSError):  # without a snapshot there is no diff, but the verdict stands
            make_private_folder(file(ws.project, fingerprint).parent)
            write_atomic(
                file(ws.project, fingerprint), json.dumps(snapshot._asdict()).encode(), durable=False
            )


def read(ws: Workspace, fingerprint: str) -> Snapshot | None:
    with suppress(OSError, ValueError, TypeError):
        return Snapshot(**json.loads(file(ws.project, fingerprint).read_bytes()))
    return None


def latest(ws: Workspace, anchor: Anchor) -> Snapshot | None:
    return next(filter(None, (read(ws, value) for value in reversed(anchor.fingerprints))), None)


def is_public(ws: Workspace, path: str) -> bool:
    """A quicker `may_show` for a real path, which trusts the index that a file is not ignored."""
    if _is_secret(path):
        return False
    is_listed = ws.code_for_hints().is_listed(path)
    return is_listed or bool(
        git.run(ws.root, "ls-files", "-co", "--exclude-standard", "--", f":(literal){path}")
    )


def may_show(ws: Workspace, path: str) -> bool:
    """Never the content of a file that git ignores now, under whatever name a link gives it."""
    real = Path(os.path.realpath(ws.root / path))
    if not real.is_relative_to(ws.root):
        return False
    inside = real.relative_to(ws.root).as_posix()
    if _is_secret(path) or _is_secret(inside):
        return False
    if git.common_folder(ws.root) is None:
        return ws.current_code().is_listed(inside)
    if not ws.code.is_listed(inside) and not ws.current_code().is_listed(inside):
        return False
    # The index may be older than the ignore rules. Asking in the file's folder reaches a submodule's too.
    return (
        git.run(real.parent, "ls-files", "-coi", "--exclude-standard", "--", f":(literal){real.name}") == b""
    )


def _is_secret(path: str) -> bool:
    return matches(_SECRET_FILES, path.lower())
