"""Showing what changed in anchored code since its memory was saved or confirmed."""

import os
import textwrap
from pathlib import Path

from memoor.base import git
from memoor.base.redaction import scrub
from memoor.graph.index import CodeIndex
from memoor.memory import contents, snapshots
from memoor.memory.model import CHANGED, Anchor, AnchorState
from memoor.memory.workspace import Workspace

_MOST_COMMITS = 40
_MOST_COMMITS_IN_A_HURRY = 3


def diff(ws: Workspace, verdict: AnchorState, context: int = 0) -> list[str]:
    """Lines that begin with -, + or a space. None where the old code is unknown or must not be shown."""
    if verdict.state != CHANGED or verdict.detail or verdict.now is None:
        return []
    now = Anchor(verdict.now)
    if not snapshots.may_show(ws, now.path):
        return []
    before, after = _before(ws, verdict.anchor), _text(ws.code, ws.root, now)
    if before is None or after is None:
        return []
    return _differences(textwrap.dedent(before), textwrap.dedent(scrub(after).text), context)


def _differences(before: str, after: str, context: int) -> list[str]:
    from difflib import SequenceMatcher

    old, new = ([line.rstrip() for line in text.splitlines() if line.strip()] for text in (before, after))
    lines: list[str] = []
    matcher = SequenceMatcher(None, [_essence(line) for line in old], [_essence(line) for line in new])
    for group in matcher.get_grouped_opcodes(context):
        for action, old_start, old_end, new_start, new_end in group:
            removed, added = old[old_start:old_end], new[new_start:new_end]
            if action == "equal" or _essence("".join(removed)) == _essence("".join(added)):
                lines += [f"  {line}" for line in added if context]
            else:
                lines += [f"- {line}" for line in removed] + [f"+ {line}" for line in added]
    if any(line[0] != " " for line in lines):
        return lines
    # Only indentation or punctuation differs, and this time it matters.
    return [f"- {line}" for line in old if line not in new] + [f"+ {line}" for line in new if line not in old]


def _essence(code: str) -> str:
    """A formatter may have run too, and its changes would bury the one that matters."""
    return "".join(code.split()).replace("'", '"').replace(",)", ")").replace(",]", "]").rstrip(",;")


def _text(code: CodeIndex, root: Path, anchor: Anchor) -> str | None:
    if anchor.symbol:
        return code.source(anchor.path, anchor.symbol)
    data = contents.read(root, anchor.path)
    return None if data is None else contents.as_text(data)


def _before(ws: Workspace, anchor: Anchor) -> str | None:
    kept = (snapshots.read(ws, value) for value in reversed(anchor.fingerprints))
    return next(filter(None, kept), None) or _from_git(ws, anchor)


def _from_git(ws: Workspace, anchor: Anchor) -> str | None:
    """A teammate's memory comes without a snapshot, but history has the code that it was written for."""
    import tempfile

    most = _MOST_COMMITS if ws.deadline is None else _MOST_COMMITS_IN_A_HURRY
    for commit in git.lines(ws.root, "log", f"-{most}", "--format=%H", "--", f":(literal){anchor.path}"):
        data = git.run(ws.root, "cat-file", "blob", f"{commit}:{anchor.path}")
        with tempfile.TemporaryDirectory() as folder:
            root, then = Path(folder).resolve(), Anchor(f"{os.path.basename(anchor.path)}::{anchor.symbol}")
            (root / then.path).write_bytes(data or b"")
            code = CodeIndex(root, None)
            if anchor.symbol:
                value = (code.fingerprint(then.path, then.symbol) or ("",))[0]
            else:
                value = f"{contents.WATCHED}-{contents.digest(contents.normalise(data or b''))}"
            text = _text(code, root, then) if value in anchor.fingerprints else None
            code.close()
        if text is not None:
            snapshots.keep(ws, anchor.path, value, text)
            return scrub(text).text
    return None
