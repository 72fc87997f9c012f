"""`check`: the memories that the code has outgrown, and the files that cannot be read."""

import os
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from memoor.base import git
from memoor.base.errors import InvalidInputError
from memoor.base.globs import is_glob, matches
from memoor.base.redaction import scrub
from memoor.base.words import clip
from memoor.memory import changes, guards, revising, store
from memoor.memory.model import ALARMS, FRESH, MOVED, Anchor, AnchorState, Judged, Memory
from memoor.memory.verdicts import judge_all
from memoor.memory.workspace import Workspace

INVALID, ADVICE, VIOLATION = "invalid", "advice", "violation"


class Problem(NamedTuple):
    path: str
    line: int
    problem: str
    target: str | None
    message: str
    id: str | None = None
    now: str | None = None
    text: str | None = None
    diff: tuple[str, ...] = ()

    @property
    def is_fault(self) -> bool:
        return self.problem not in (MOVED, ADVICE)


def check(
    ws: Workspace, scope: str | None = None, since: str | None = None, *, fix: bool = False
) -> list[Problem]:
    """With `since`, only memories whose code or own file differs from that revision's merge base."""
    touched = None if since is None else _touched_since(ws, since)
    problems = invalid_files(ws, scope)
    memories = (entry.memory for entry in ws.index.all() if scope in (None, entry.memory.scope))
    current = [memory for memory in memories if not memory.replaced_by and not memory.is_proposal]
    problems += _violations(ws, [memory for memory in current if memory.forbid], touched)
    for memory, anchors in judge_all(ws, [memory for memory in current if memory.anchors]):
        judged = Judged(
            memory, tuple(a for a in anchors if touched is None or _is_touched(ws, memory, a, touched))
        )
        problems += filter(None, (_problem(ws, judged, verdict, fix) for verdict in judged.anchors))
        if fix and any(verdict.state == MOVED for verdict in judged.anchors):
            revising.retarget(ws, judged)
    return sorted(problems, key=lambda problem: (not problem.is_fault, problem.path, problem.line))


def invalid_files(ws: Workspace, scope: str | None = None) -> list[Problem]:
    problems = [
        Problem(broken.path, broken.line, INVALID, None, broken.reason)
        for broken in ws.index.broken()
        if scope in (None, broken.scope)
    ]
    for hidden in ws.index.hidden():
        serving = store.find(ws, hidden.id)
        if scope in (None, hidden.scope) and not (hidden.shared and serving.scope == "team"):
            message = f"its id is taken by {serving.path}; delete the id line to get a new one"
            problems.append(
                Problem(hidden.path, _line(hidden.path, hidden.id), INVALID, None, message, hidden.id)
            )
    return problems


def _violations(ws: Workspace, guarding: list[Memory], touched: set[str] | None) -> list[Problem]:
    """Their `path` is the offending file, from the project's root."""
    files = (
        [path for path in ws.current_code().files() if touched is None or path in touched] if guarding else []
    )
    return [
        Problem(
            path,
            line,
            VIOLATION,
            path,
            f"{path}:{line}: {clip(scrub(text).text, 40)}",
            memory.id,
            None,
            memory.text,
        )
        for memory, path, line, text in guards.violations(ws, guarding, files)
    ]


def _problem(ws: Workspace, judged: Judged, verdict: AnchorState, fixed: bool) -> Problem | None:
    memory, anchor = judged.memory, verdict.anchor
    problem = ADVICE if anchor.inferred and verdict.state in ALARMS else verdict.state
    message = verdict.describe() + (" (target rewritten)" if fixed and problem == MOVED else "")
    if verdict.state == FRESH:
        if anchor.fingerprints or not anchor.symbol:
            return None
        problem, message = (
            ADVICE,
            f"{anchor.target} has no fingerprint, so changes go unseen until it is confirmed",
        )
    line = _line(memory.path, anchor.target)
    diff = tuple(changes.diff(ws, verdict, context=1))
    return Problem(
        memory.path, line, problem, anchor.target, message, memory.id, verdict.now, memory.text, diff
    )


def _touched_since(ws: Workspace, since: str) -> set[str]:
    """The files that differ, and the folders that hold them."""
    base = git.lines(ws.root, "merge-base", "--end-of-options", since, "HEAD")
    base = base or git.lines(ws.root, "rev-parse", "--verify", "--end-of-options", f"{since}^{{commit}}")
    if not base:
        raise InvalidInputError(f"git knows no revision {since!r}; fetch it, or name a branch, tag or commit")
    changed = git.run(ws.root, "diff", "--name-only", "--no-renames", "-z", base[0], "--")
    untracked = git.run(ws.root, "ls-files", "-oz", "--exclude-standard")
    if changed is None or untracked is None:
        raise InvalidInputError(f"git cannot compare this checkout with {since!r}; fetch it in full")
    files = [PurePosixPath(path) for path in os.fsdecode(changed + untracked).split("\0") if path]
    return {str(place) for file in files for place in (file, *file.parents)}


def _is_touched(ws: Workspace, memory: Memory, verdict: AnchorState, touched: set[str]) -> bool:
    path = verdict.anchor.path
    places = {path, Anchor(verdict.now or "").path}
    if memory.scope == "team":
        places.add(Path(memory.path).relative_to(ws.root).as_posix())
    return not places.isdisjoint(touched) or (is_glob(path) and any(matches(path, each) for each in touched))


def _line(path: str, text: str) -> int:
    lines = Path(path).read_bytes().splitlines()
    return next((number for number, line in enumerate(lines, 1) if text.encode() in line), 1)
