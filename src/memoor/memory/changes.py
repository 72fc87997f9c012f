"""Showing what changed in anchored code since its memory was saved or confirmed."""

import re
from collections.abc import Iterator

from memoor.base import git
from memoor.base.redaction import scrub
from memoor.graph.symbols import is_source
from memoor.memory import contents
from memoor.memory.model import CHANGED, Anchor, AnchorState
from memoor.memory.workspace import Workspace

_MOST_COMMITS = 40
_MOST_COMMITS_IN_A_HURRY = 3
_GIT_SECONDS = 20.0
_GIT_SECONDS_IN_A_HURRY = 0.5
_MOST_WORDS_COMPARED = 2000
# Formatters add and remove grouping parentheses, but never the one that makes a call.
_WORD = r"\w+\(?|,(?!\s*(?:[)\]}]|$))|[^\s(),;]"


def diff(ws: Workspace, verdict: AnchorState, context: int = 0) -> list[str]:
    """Lines that begin with -, + or a space. There are none where the old code is unknown or private."""
    if verdict.state != CHANGED or verdict.detail or verdict.now is None:
        return []
    from memoor.memory import snapshots

    now = Anchor(verdict.now)
    after = ws.code.source(now.path, now.symbol) if now.symbol else contents.text(ws.root, now.path)
    if after is None or len(after) > snapshots.MOST_CHARACTERS or not snapshots.may_show(ws, now.path):
        return []
    if (before := _before(ws, verdict.anchor)) is None:
        return []
    old, new = (
        [ln.rstrip() for ln in text.splitlines() if ln.strip()] for text in (before, scrub(after).text)
    )
    # If nothing else differs, then this time the indentation or punctuation matters.
    lines = _differences(old, new, context, formatted=True) if is_source(now.path) else []
    return lines or _differences(old, new, context, formatted=False)


def _differences(old: list[str], new: list[str], context: int, *, formatted: bool) -> list[str]:
    """`formatted` leaves out what a formatter may have done, which would bury the change that matters."""
    from difflib import SequenceMatcher

    if formatted:
        old, new = ([line for line in side if _words(line)] for side in (old, new))
    old_keys, new_keys = ([" ".join(_words(ln)) if formatted else ln for ln in side] for side in (old, new))
    lines: list[str] = []
    for action, old_start, old_end, start, end in SequenceMatcher(None, old_keys, new_keys).get_opcodes():
        removed, added = old[old_start:old_end], new[start:end]
        if action == "equal":
            lines += [f"  {line}" for line in added]
        elif formatted:
            lines += _rewrapped(removed, added)
        else:
            lines += [f"- {line}" for line in removed] + [f"+ {line}" for line in added]
    changed = [at for at, line in enumerate(lines) if line[0] != " "]
    shown = {near for at in changed for near in range(at - context, at + context + 1)}
    return [line for at, line in enumerate(lines) if at in shown]


def _rewrapped(removed: list[str], added: list[str]) -> Iterator[str]:
    """Cut both sides where they agree and both end a line. A piece with the same words was only rewrapped."""
    from difflib import SequenceMatcher

    (old, old_ends), (new, new_ends) = _in_words(removed), _in_words(added)
    cuts = [(0, 0)]
    if max(len(old), len(new)) <= _MOST_WORDS_COMPARED:
        for first, second, size in SequenceMatcher(None, old, new, autojunk=False).get_matching_blocks():
            agreed = ((first + step, second + step) for step in range(size + 1))
            cuts += [(one, other) for one, other in agreed if one in old_ends and other in new_ends]
    for (old_start, start), (old_end, end) in zip(cuts, [*cuts[1:], (len(old), len(new))], strict=True):
        lines = added[new_ends[start] : new_ends[end]]
        if old[old_start:old_end] == new[start:end]:
            yield from (f"  {line}" for line in lines)
        else:
            yield from (f"- {line}" for line in removed[old_ends[old_start] : old_ends[old_end]])
            yield from (f"+ {line}" for line in lines)


def _in_words(lines: list[str]) -> tuple[list[str], dict[int, int]]:
    """The words, and for each count of words at which a line ends, the count of lines."""
    words: list[str] = []
    ends = {0: 0}
    for number, line in enumerate(lines, 1):
        # Whether a comma ends a line depends on the wrapping.
        words += [word for word in _words(line) if word != ","]
        ends[len(words)] = number
    return words, ends


def _words(line: str) -> list[str]:
    return re.findall(_WORD, line.replace("'", '"'))


def _before(ws: Workspace, anchor: Anchor) -> str | None:
    """The code as it was last vouched for, or failing that, at any time that it was."""
    from memoor.memory import snapshots

    if anchor.fingerprints and (kept := snapshots.read(ws, anchor.fingerprints[-1])):
        return kept.text
    for fingerprint, text in _from_git(ws, anchor):
        if fingerprint in anchor.fingerprints:
            snapshots.keep(ws, anchor.path, fingerprint, snapshots.Snapshot(text, {}, []))
            return scrub(text).text
    kept = snapshots.latest(ws, anchor)
    return kept.text if kept else None


def _from_git(ws: Workspace, anchor: Anchor) -> Iterator[tuple[str, str]]:
    """The anchor's committed forms, newest first. A teammate's memory comes without a snapshot."""
    from memoor.graph.analysis import parse

    in_a_hurry = ws.deadline is not None
    most = _MOST_COMMITS_IN_A_HURRY if in_a_hurry else _MOST_COMMITS
    options = (f"-{most}", "--follow", "--raw", "--no-abbrev", "--no-show-signature", "--format=")
    seconds = _GIT_SECONDS_IN_A_HURRY if in_a_hurry else _GIT_SECONDS
    log = git.run(ws.root, "log", *options, "--", f":(literal){anchor.path}", timeout=seconds) or b""
    pairs = re.findall(r"(?m)^:\d+ \d+ (\w+) (\w+)", log.decode("utf-8", "replace"))
    # The log leaves merges out, but what they made is the next commit's old side, or is in HEAD.
    blobs = [f"HEAD:{anchor.path}", *(blob for old, new in pairs for blob in (new, old) if blob.strip("0"))]
    for data in filter(None, (git.run(ws.root, "cat-file", "blob", blob) for blob in dict.fromkeys(blobs))):
        if not anchor.symbol:
            plain = contents.normalise(data)
            yield f"{contents.WATCHED}-{contents.digest(plain)}", contents.as_text(plain) or ""
            continue
        code = parse(anchor.path, data.removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n"))[1]
        if fingerprint := code.fingerprint(anchor.symbol):
            yield fingerprint.value, code.source(anchor.symbol) or ""
