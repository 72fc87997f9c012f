"""Judging anchors against this checkout, at the moment of asking."""

import os
import re

from memoor.base import globs
from memoor.graph.index import CodeIndex
from memoor.graph.symbols import sketch_of
from memoor.memory import contents
from memoor.memory.model import CHANGED, FRESH, MISSING, MOVED, Anchor, AnchorState, Judged, Memory
from memoor.memory.workspace import Workspace

# Most anchors are fresh, so what only the others need is imported where it is used.

GONE = "gone"
"""In place of a fingerprint: someone confirmed that the memory holds without this code."""
UNREADABLE = "its file does not parse"
UNSEARCHED = "it may have moved; there was no time to look"


def judge(ws: Workspace, memory: Memory) -> Judged:
    return Judged(memory, tuple(judge_anchor(ws, anchor) for anchor in memory.anchors))


def judge_all(ws: Workspace, memories: list[Memory]) -> list[Judged]:
    """Anchors are taken in the order of their files, so that each changed one is parsed once."""
    verdicts = {
        anchor: judge_anchor(ws, anchor)
        for anchor in sorted({a for memory in memories for a in memory.anchors})
    }
    return [Judged(memory, tuple(verdicts[anchor] for anchor in memory.anchors)) for memory in memories]


def judge_anchor(ws: Workspace, anchor: Anchor) -> AnchorState:
    if anchor.is_pattern:
        return _judge_pattern(ws, anchor)
    verdict = _judge_symbol(ws, anchor) if anchor.symbol else _judge_path(ws, anchor)
    if verdict.state == MISSING and GONE in anchor.fingerprints:
        return AnchorState(anchor, FRESH, None)
    return verdict._replace(detail=UNSEARCHED) if verdict.state == MISSING and ws.code_is_behind else verdict


def _judge_pattern(ws: Workspace, anchor: Anchor) -> AnchorState:
    from memoor.graph import patterns

    code = ws.code_for_hints()
    found = patterns.members(code, anchor.target) or patterns.members(ws.current_code(), anchor.target)
    if not found:
        return AnchorState(anchor, FRESH if GONE in anchor.fingerprints else MISSING, None)
    return AnchorState(anchor, FRESH, anchor.target, members=tuple(member.target for member in found))


def glob_matches(code: CodeIndex, glob: str) -> bool:
    """Whether any file that is not ignored matches."""
    # Matching is slow, so files first have to hold the glob's plain stretches.
    files = code.files()
    for plain in filter(None, re.split(r"[*?/]|[\[{].*[\]}]", glob)):
        files = [file for file in files if plain in file]
    return any(globs.matches(glob, file) and os.path.exists(os.path.join(code.root, file)) for file in files)


def _judge_symbol(ws: Workspace, anchor: Anchor) -> AnchorState:
    # Fingerprints of a version that this memoor does not know prove nothing, and so raise no alarm.
    known = [value for value in anchor.fingerprints if sketch_of(value)]
    current = ws.code.fingerprint(anchor.path, anchor.symbol)
    if current and (current.value in known or not known):
        return AnchorState(anchor, FRESH, anchor.target)
    # A syntax error can hide or distort the definitions around it.
    is_broken = ws.code.is_broken(anchor.path)
    if is_broken and _is_still_written(ws, anchor):
        return AnchorState(anchor, FRESH, anchor.target)
    if current:
        return AnchorState(anchor, CHANGED, anchor.target)
    followed = None if is_broken and _names_it(ws, anchor.path, anchor) else _follow_symbol(ws, anchor, known)
    if followed is None and (is_broken or _may_be_in_a_broken_file(ws, anchor)):
        return AnchorState(anchor, CHANGED, anchor.target, UNREADABLE)
    return followed or AnchorState(anchor, MISSING, None)


def _follow_symbol(ws: Workspace, anchor: Anchor, known: list[str]) -> AnchorState | None:
    from memoor.memory import moves, snapshots

    before = snapshots.latest(ws, anchor)
    # A hook or server trusts the index as it stands if that knows a place, to spare a walk of the checkout.
    in_a_hurry = ws.deadline is not None or ws.is_watched
    home = moves.same_code(ws.code, anchor, known, before) if in_a_hurry else None
    if home := home or moves.same_code(ws.current_code(), anchor, known, before):
        return AnchorState(anchor, MOVED, home)
    home = moves.changed_code(ws.code, anchor, before) if before else None
    return AnchorState(anchor, CHANGED, home) if home else None


def _is_still_written(ws: Workspace, anchor: Anchor) -> bool:
    """Whether the file holds the saved lines, with nothing added to their start or end."""
    from memoor.memory import snapshots

    before = snapshots.latest(ws, anchor)
    saved = [line.rstrip() for line in before.text.splitlines() if line.strip()] if before else []
    lines = ["", *contents.text(ws.root, anchor.path).splitlines(), ""]
    for start in range(1, len(lines) - len(saved)) if saved else ():
        indent = lines[start].removesuffix(saved[0])
        end = start + len(saved)
        if indent.strip() or lines[start:end] != [indent + line for line in saved]:
            continue
        continues = lines[end].startswith((f"{indent} ", f"{indent}\t"))
        if not continues and not lines[start - 1].startswith(f"{indent}@"):
            return True
    return False


def _names_it(ws: Workspace, path: str, anchor: Anchor) -> bool:
    return anchor.symbol.rpartition(".")[2] in re.findall(r"[\w$#]+", contents.text(ws.root, path))


def _may_be_in_a_broken_file(ws: Workspace, anchor: Anchor) -> bool:
    """Its file may have moved, and have a syntax error in its new place."""
    if os.path.exists(ws.root / anchor.path):
        return False
    namesakes = ws.code.files_named(os.path.basename(anchor.path))
    return len(namesakes) == 1 and ws.code.is_broken(namesakes[0]) and _names_it(ws, namesakes[0], anchor)


def _judge_path(ws: Workspace, anchor: Anchor) -> AnchorState:
    saved = [value for value in anchor.fingerprints if value != GONE]
    if contents.is_inside(ws.root, anchor.path):
        # The last one counts: a script that has since been confirmed as a source file is no longer watched.
        if not saved or not saved[-1].startswith(f"{contents.WATCHED}-"):
            return AnchorState(anchor, FRESH, anchor.target)
        same = contents.current_digest(ws.root, anchor.path) in {value.partition("-")[2] for value in saved}
        return AnchorState(anchor, FRESH if same else CHANGED, anchor.target)
    if saved:
        return _follow_path(ws, anchor, saved[-1])
    if globs.is_glob(anchor.path) and (
        glob_matches(ws.code, anchor.path) or glob_matches(ws.current_code(), anchor.path)
    ):
        return AnchorState(anchor, FRESH, anchor.target)
    return AnchorState(anchor, MISSING, None)


def _follow_path(ws: Workspace, anchor: Anchor, fingerprint: str) -> AnchorState:
    from memoor.memory import path_moves, snapshots

    if fingerprint.startswith(contents.FOLDER):
        home = path_moves.same_folder(ws, anchor, fingerprint)
        return AnchorState(anchor, MOVED if home else MISSING, home)
    if home := path_moves.same_file(ws, anchor):
        return AnchorState(anchor, MOVED, home)
    before = snapshots.latest(ws, anchor)
    if before and (home := path_moves.edited_file(ws, anchor, before)):
        return AnchorState(anchor, CHANGED if fingerprint.startswith(contents.WATCHED) else MOVED, home)
    return AnchorState(anchor, MISSING, None)
