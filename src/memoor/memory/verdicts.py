"""Judging anchors against this checkout, at the moment of asking."""

import os
import re

from memoor.base import globs
from memoor.graph.index import CodeIndex
from memoor.graph.symbols import Symbol, sketch_of
from memoor.memory import contents, snapshots
from memoor.memory.anchoring import MOST_TWINS
from memoor.memory.model import CHANGED, FRESH, MISSING, MOVED, Anchor, AnchorState, Judged, Memory
from memoor.memory.workspace import Workspace

GONE = "gone"
"""In place of a fingerprint: someone confirmed that the memory holds without this code."""
UNREADABLE = "its file does not parse"

_SAME_ORIGIN = 0.6
_MOST_FILES_COMPARED = 2000


def judge(ws: Workspace, memory: Memory) -> Judged:
    return Judged(memory, tuple(judge_anchor(ws, anchor) for anchor in memory.anchors))


def judge_anchor(ws: Workspace, anchor: Anchor) -> AnchorState:
    verdict = _judge_symbol(ws, anchor) if anchor.symbol else _judge_path(ws, anchor)
    if verdict.state == MISSING and GONE in anchor.fingerprints:
        return AnchorState(anchor, FRESH, None)
    return verdict


def _judge_symbol(ws: Workspace, anchor: Anchor) -> AnchorState:
    # Fingerprints of a version that this memoor does not know prove nothing, and so raise no alarm.
    known = [value for value in anchor.fingerprints if sketch_of(value)]
    if current := ws.code.fingerprint(anchor.path, anchor.symbol):
        return AnchorState(anchor, FRESH if current.value in known or not known else CHANGED, anchor.target)
    # The index as it stands usually knows where the code went, which spares a walk of the checkout.
    if home := _same_code(ws.code, anchor, known) or _same_code(ws.current_code(), anchor, known):
        return AnchorState(anchor, MOVED, home)
    before = next(filter(None, (snapshots.read(ws, value) for value in reversed(known))), None)
    if ws.code.is_broken(anchor.path):
        text = contents.as_text(contents.read(ws.root, anchor.path) or b"") or ""
        if before and "".join(before.split()) in "".join(text.split()):
            return AnchorState(anchor, FRESH, anchor.target)
        return AnchorState(anchor, CHANGED, anchor.target, UNREADABLE)
    if home := _changed_code(ws.code, anchor, before):
        return AnchorState(anchor, CHANGED, home)
    return AnchorState(anchor, MISSING, None)


def _same_code(code: CodeIndex, anchor: Anchor, fingerprints: list[str]) -> str | None:
    """The one new place with this very code.

    A slight or duplicated body could be anyone's, so it is followed only on the evidence of its name.
    """
    if len(anchor.twins) >= MOST_TWINS:
        return None
    found = {each.target: each for value in fingerprints for each in code.with_fingerprint(value)}
    new = [symbol for target, symbol in found.items() if target not in anchor.twins]
    if not new:
        return None
    if len(named := [symbol for symbol in new if symbol.name == anchor.symbol]) == 1:
        twin_names = {Anchor(twin).symbol for twin in anchor.twins if twin not in found}
        return None if anchor.symbol in twin_names else named[0].target
    fingerprint = code.fingerprint(new[0].path, new[0].name)
    slight = fingerprint is None or fingerprint.trivial
    if len(new) == 1 and not slight and not anchor.twins:
        return new[0].target
    kin = [symbol for symbol in new if _is_same_member(code, anchor, symbol)]
    return kin[0].target if len(kin) == 1 and set(anchor.twins) <= found.keys() else None


def _is_same_member(code: CodeIndex, anchor: Anchor, symbol: Symbol) -> bool:
    """Whether `symbol` is the anchored member after its class was renamed, or split off into a base."""
    owner, _, member = anchor.symbol.rpartition(".")
    new_owner, _, new_member = symbol.name.rpartition(".")
    if not owner or not new_owner or member != new_member:
        return False
    outline = code.source(anchor.path, owner)
    if outline is None:
        return symbol.path == anchor.path
    return new_owner in re.findall(r"[\w.]+", outline.partition("\n")[0])


def _changed_code(code: CodeIndex, anchor: Anchor, before: str | None) -> str | None:
    """Where the code went if it also changed: the one symbol of that name that still resembles it."""
    if before is None:
        return None
    from difflib import SequenceMatcher

    old = re.findall(r"\w+", before)
    similar = []
    for symbol in code.named(anchor.symbol, 10) or code.named(anchor.symbol.rpartition(".")[2], 10):
        new = re.findall(r"\w+", code.source(symbol.path, symbol.name) or "")
        if symbol.target not in anchor.twins and SequenceMatcher(None, old, new).ratio() >= _SAME_ORIGIN:
            similar.append(symbol.target)
    return similar[0] if len(similar) == 1 else None


def _judge_path(ws: Workspace, anchor: Anchor) -> AnchorState:
    watched = [value for value in anchor.fingerprints if value.startswith(contents.WATCHED)]
    if contents.is_inside(ws.root, anchor.path):
        # A script that has since been confirmed as a source file is no longer watched.
        if not watched or anchor.fingerprints[-1].startswith(contents.FOLLOWED):
            return AnchorState(anchor, FRESH, anchor.target)
        same = _has_content(ws, anchor.path, watched)
        return AnchorState(anchor, FRESH if same else CHANGED, anchor.target)
    if globs.is_glob(anchor.path):
        present = _glob_matches(ws, ws.code, anchor) or _glob_matches(ws, ws.current_code(), anchor)
        return AnchorState(anchor, FRESH, anchor.target) if present else AnchorState(anchor, MISSING, None)
    home = anchor.fingerprints and (_same_file(ws, anchor) or _same_symbols(ws, anchor))
    return AnchorState(anchor, MOVED, home) if home else AnchorState(anchor, MISSING, None)


def _glob_matches(ws: Workspace, code: CodeIndex, anchor: Anchor) -> bool:
    return any(globs.matches(anchor.path, file) and os.path.exists(ws.root / file) for file in code.files())


def _has_content(ws: Workspace, path: str, fingerprints: list[str] | tuple[str, ...]) -> bool:
    data = contents.read(ws.root, path)
    return data is not None and contents.digest(data) in {value.partition("-")[2] for value in fingerprints}


def _same_file(ws: Workspace, anchor: Anchor) -> str | None:
    code, extension = ws.current_code(), os.path.splitext(anchor.path)[1]
    folder = os.path.dirname(anchor.path)
    same_type = [file for file in code.files() if os.path.splitext(file)[1] == extension]
    if len(same_type) > _MOST_FILES_COMPARED or ws.deadline is not None:
        same_type = [file for file in same_type if os.path.dirname(file) == folder][:_MOST_FILES_COMPARED]
    for candidates in (code.files_named(os.path.basename(anchor.path)), same_type):
        same = [file for file in candidates if _has_content(ws, file, anchor.fingerprints)]
        new = [file for file in same if file not in anchor.twins]
        if len(new) == 1 and len(anchor.twins) < MOST_TWINS and contents.read(ws.root, new[0]):
            return new[0]
    return None


def _same_symbols(ws: Workspace, anchor: Anchor) -> str | None:
    """A source file that was edited as well as moved is known by most of the names that it defined."""
    followed = [value for value in anchor.fingerprints if value.startswith(contents.FOLLOWED)]
    names = set(((followed and snapshots.read(ws, followed[-1])) or "").split())
    files = {symbol.path for name in sorted(names)[:5] for symbol in ws.code.named(name, 5)} - set(
        anchor.twins
    )
    likely = []
    for file in files:
        defined = {symbol.name for symbol in ws.code.symbols(file)}
        if len(names & defined) >= max(_SAME_ORIGIN * len(names | defined), 2):
            likely.append(file)
    return likely[0] if len(likely) == 1 else None
