"""Learning from git: messages that give a reason become passages, and reverted commits become dead ends.

The history is imported only where it is needed, as `follow` runs before every search.
"""

import json
import re
import sqlite3
import time
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from memoor.base import clock, database
from memoor.base.words import clip, terms
from memoor.graph.history.head import Head
from memoor.learn.episodes import Episodes, Observation
from memoor.learn.passages.index import AMONG, FIRST_COMMIT_THREAD, POSITION_BITS, PassageIndex, opened
from memoor.learn.passages.passage import COMMIT, Passage
from memoor.memory.workspace import Workspace

if TYPE_CHECKING:
    from memoor.graph.history.records import FullCommit

DEAD_END = "dead end"
LINKING_SECONDS = 0.3
"""What one search may spend on finding the symbols that its commits changed."""

_LEARNT = "learnt git"
_LINKING_SECONDS_WHEN_LEARNING = 2.0
_MOST_TARGETS = 20
_MOST_FILES = 30
_FEWEST_EXPLAINING_TERMS = 6
_REASON_TOKENS = 50
_REASON = (
    r"(?i)\b(?:because|since|so that|otherwise|due to|in order to|avoids?|prevents?|caus(?:e[sd]?|ing)|broke|breaks"
    r"|so (?:it|we|they)|as (?:it|they))\b"
)
# Lists of squashed commits, links, ticket numbers, and what git itself writes.
_NO_EXPLANATION = (
    r"(?im)^\s*(?:\* .*|#.*|\(cherry picked from .*|conflicts:|(?:close|fixe?|ref|resolve|see)[sd]?:? +\S*\d\S*)$"
    r"|(?:this )?reverts\s+commit\s+[0-9a-f]+(?:,\s+reversing\s+changes made to \w+)?[.,]?|https?://\S+"
)


class LearntCommits(NamedTuple):
    commits: int
    """How many the history holds."""
    with_reason: int
    added: int
    fixes: int
    """Among those with a reason."""
    dead_ends: int


def learn_git(ws: Workspace, progress: Callable[[int, int], None] | None = None) -> LearntCommits:
    """Make the index hold this checkout's explained commits. From then on, `follow` keeps it so."""
    stamp = Head(ws.root).stamp()
    total = ws.history.update(progress).commits
    history, index = [*ws.history.commits()], opened(ws)
    explained = [commit for commit in history if _gives_reason(commit)]
    added = _hold(ws, index, history, None, time.monotonic() + _LINKING_SECONDS_WHEN_LEARNING)
    index.set_mark("head", stamp)
    ws.resource(Episodes).set_mark(_LEARNT, 1)
    learn_reverts(ws)
    fixes = sum(commit.is_fix for commit in explained)
    return LearntCommits(total, len(explained), added, fixes, len(_reverted(history)))


def follow(ws: Workspace, deadline: float | None = None) -> None:
    """If `learn_git` has ever run, bring the indexed commits in line with this checkout's HEAD."""
    if not ws.resource(Episodes).mark(_LEARNT):
        return
    index, stamp = opened(ws), Head(ws.root).stamp()
    with suppress(sqlite3.OperationalError):  # locked or full: the next call tries again
        if index.mark("head") != stamp and ws.history.update(deadline=deadline).complete:
            _hold(ws, index, [*ws.history.commits()], deadline, 0.0)
            index.set_mark("head", "unfinished" if _is_past(deadline) else stamp)


def learn_reverts(ws: Workspace, deadline: float | None = None) -> int:
    """Record reverted commits as dead ends, and return how many were new. Starts no git unless HEAD has moved."""
    episodes, stamp = ws.resource(Episodes), Head(ws.root).stamp()
    mark = f"reverts at {ws.project.checkout_cache.name}"  # each worktree has a HEAD of its own
    if (episodes.mark(mark) or "") == stamp or not ws.history.update(deadline=deadline).complete:
        return 0
    history = [*ws.history.commits()]
    reverted = _reverted(history)
    known = {
        key for (key,) in episodes.db.execute("SELECT key FROM observations WHERE kind = ?", (DEAD_END,))
    }
    with database.transaction(episodes.db):
        for key in known & {f"revert {commit.hash}" for commit in history if commit.hash not in reverted}:
            episodes.retract(key)  # it was applied again
    new = [pair for tried, pair in reversed(reverted.items()) if f"revert {tried}" not in known]
    for done, (tried, revert) in enumerate(new, 1):
        subjects = [*tried.files[:_MOST_FILES], *changed_targets(ws, tried.hash)]
        with database.transaction(episodes.db):
            episodes.observe(_dead_end(tried, revert), subjects)
        if _is_past(deadline):
            return done
    episodes.set_mark(mark, stamp)
    return len(new)


def with_targets(ws: Workspace, passages: list[Passage], deadline: float) -> list[Passage]:
    """Commits get the symbols that they changed, which are looked up once, and their files until then."""
    index, linked = opened(ws), []
    for passage in passages:
        where = "WHERE id >= ? AND name = ?"
        for stored in index.column(
            f"SELECT targets FROM threads {where}", FIRST_COMMIT_THREAD, passage.commit
        ):
            targets = json.loads(stored)
            if targets["symbols"] is None and passage.commit and not _is_past(deadline):
                targets["symbols"] = changed_targets(ws, passage.commit)
                with suppress(sqlite3.OperationalError):
                    values = json.dumps(targets), FIRST_COMMIT_THREAD, passage.commit
                    index.db.execute(f"UPDATE threads SET targets = ? {where}", values)
            passage = passage._replace(targets=tuple(targets["symbols"] or targets["files"]))  # noqa: PLW2901
        linked.append(passage)
    return linked


def _hold(
    ws: Workspace,
    index: PassageIndex,
    history: "list[FullCommit]",
    deadline: float | None,
    linking_until: float,
) -> int:
    """Returns how many were added. Those that are linked in time are also found by their symbols' names."""
    names = "SELECT name FROM threads WHERE id >= ?"
    known, reverted = set(index.column(names, FIRST_COMMIT_THREAD)), _reverted(history)
    new = [commit for commit in history if commit.hash not in known and _gives_reason(commit)]
    linked = {commit.hash: changed_targets(ws, commit.hash) for commit in new if not _is_past(linking_until)}
    added = 0
    with database.transaction(index.db):
        gone = f"id >> {POSITION_BITS} IN (SELECT id FROM threads WHERE id >= ? AND name NOT {AMONG})"
        index.remove(gone, FIRST_COMMIT_THREAD, json.dumps([commit.hash for commit in history]))
        known = set(index.column(names, FIRST_COMMIT_THREAD))  # another process may have been quicker
        first = max(FIRST_COMMIT_THREAD, *index.column("SELECT coalesce(max(id), 0) + 1 FROM threads"))
        for commit in (commit for commit in new if commit.hash not in known):
            _index(index, first + added, commit, linked.get(commit.hash))
            added += 1
            if _is_past(deadline):
                break
        index.db.execute(
            f"UPDATE threads SET tags = replace(tags, ' reverted', '') || iif(name {AMONG}, ' reverted', '')"
            " WHERE id >= ?",
            (json.dumps([*reverted]), FIRST_COMMIT_THREAD),
        )
    return added


def _index(index: PassageIndex, thread: int, commit: "FullCommit", symbols: list[str] | None) -> None:
    text, at = f"{commit.subject}\n\n{commit.body}", clock.seconds(commit.time)
    names = " ".join({target.partition("::")[2]: None for target in symbols or ()})
    index.add(thread, None, Passage(COMMIT, text, at, None, None, commit.author, commit.hash), names)
    tags = "revert" if commit.is_revert else "fix" if commit.is_fix else ""
    targets = json.dumps({"symbols": symbols, "files": commit.files[:_MOST_TARGETS]})
    index.db.execute("UPDATE threads SET tags = ?, targets = ? WHERE id = ?", (tags, targets, thread))


def _gives_reason(commit: "FullCommit") -> bool:
    if commit.is_automatic:
        return False
    explanation = _explanation(commit)
    says_why = re.search(_REASON, f"{commit.subject}\n{explanation}") is not None
    return says_why or len({*terms(explanation)} - {*terms(commit.subject)}) >= _FEWEST_EXPLAINING_TERMS


def _explanation(commit: "FullCommit") -> str:
    return " ".join(re.sub(_NO_EXPLANATION, "", commit.body).split())


def _reverted(history: "list[FullCommit]") -> "dict[str, tuple[FullCommit, FullCommit]]":
    """Each commit that stands reverted, with its revert, by hash; the latest revert first."""
    found: dict[str, tuple[FullCommit, FullCommit]] = {}
    undone = set()
    for place, commit in enumerate(history):
        if (
            commit.is_revert
            and commit.hash not in undone
            and (tried := _original(commit, history[place + 1 :]))
        ):
            undone.add(tried.hash)
            if not tried.is_revert and not tried.is_automatic:
                found.setdefault(tried.hash, (tried, commit))
    return found


def _original(revert: "FullCommit", earlier: "list[FullCommit]") -> "FullCommit | None":
    """By its hash, or else by its subject: a rebase or a squash changes hashes."""
    named = (commit for commit in earlier if revert.reverts and commit.hash.startswith(revert.reverts))
    quoted = re.match(r'(?i)revert:? +"?(.+?)"?(?: \(#\d+\))?$', revert.subject)
    titled = (commit for commit in earlier if quoted and commit.subject == quoted[1])
    return next(named, None) or next(titled, None)


def _dead_end(tried: "FullCommit", revert: "FullCommit") -> Observation:
    reason = re.sub(r"(?i)^(?:because|reason(?: for revert)?:) *", "", _explanation(revert))
    text = f"tried and reverted: {tried.subject} ({tried.hash[:7]})"
    text += f", because {clip(reason, _REASON_TOKENS)}" if reason else ""
    return Observation(f"revert {tried.hash}", DEAD_END, clock.seconds(revert.time), text)


def changed_targets(ws: Workspace, commit: str) -> list[str]:
    changed = ws.history.changed_symbols(commit)
    return [symbol.target for symbol in changed if symbol.how != "reformatted"][:_MOST_TARGETS]


def _is_past(deadline: float | None) -> bool:
    return deadline is not None and time.monotonic() >= deadline
