"""Learning from edits: what changed and why, and what was tried and put back."""

import json
import re
import time
from collections.abc import Iterable
from typing import NamedTuple

from memoor.base.redaction import scrub
from memoor.base.words import clip, terms
from memoor.graph.symbols import is_source
from memoor.learn import capture
from memoor.learn.episodes import CHANGE, COMMAND, DEAD_END, EDIT, USER, Action, Episodes, Observation
from memoor.memory import contents, snapshots
from memoor.memory.model import Anchor
from memoor.memory.workspace import Workspace
from memoor.recall import generic

_FORM = "form"
"""An action whose subject is a symbol, and whose detail holds its fingerprints before and after an edit."""

_MOST_SYMBOLS = 12
_EXCERPT_LINES = 3
_SURROUNDING_LINES = 15
_EXCERPT_LINE_TOKENS = 25
_PURPOSE_TOKENS = 22
_SCAFFOLDING = (
    r"\s*(?:#|//|/\*|\*|p?print|breakpoint|debugger|console\.|log\w*\.|dbg!|eprintln!|fmt\.Print|import pdb)"
)
_SETS_WORK_ASIDE = r"\bgit\b.*\b(?:stash|switch|rebase|bisect|checkout\s+(?:-b\s+)?[\w-]+\s*$)"
_POLITENESS = (
    r"(?i)^(?:(?:ok(?:ay)?|now|so|and|then|please|pls|(?:can|could|would) you|let'?s|i want you to)\b[\s,]*)+"
)
_VERBS = "fix add remove change update refactor implement make move rename rewrite replace improve debug clean migrate"


class Edit(NamedTuple):
    path: str
    names: list[str]
    excerpt: str
    changed: dict[str, tuple[str, str]]
    """Each symbol's fingerprints before and after."""


def examine(ws: Workspace, path: str, names: list[str], before: str | None) -> Edit:
    """An edit that touched these symbols of `path`. `before` is the file as it was.

    This parses and may run git, so it comes before the write lock, for which other hooks wait.
    """
    names = names[:_MOST_SYMBOLS]
    may_quote = before is not None and snapshots.is_public(ws, path)
    excerpt = _excerpt(before or "", contents.raw_text(ws.root, path)) if may_quote else ""
    changed = {}
    if before is not None:
        # The present text first: it has just been parsed, and parsing the old one would evict it.
        new = {name: now.value for name in names if (now := ws.code.fingerprint(path, name))}
        old = _fingerprints(path, before, new)
        changed = {name: (was, new[name]) for name, was in old.items() if was != new[name]}
    return Edit(path, names, excerpt, changed)


def record(ws: Workspace, episode: int, key: str | None, edit: Edit) -> None:
    episodes, (path, names, excerpt, changed) = ws.resource(Episodes), edit
    if not episodes.add_action(episode, Action(EDIT, path, (*names,), detail=excerpt, key=key)):
        return
    purpose = _purpose(episodes, episode)
    for target in [f"{path}::{name}" for name in names] or [path]:
        observation = Observation(
            f"{CHANGE} {episode} {target}", CHANGE, time.time(), purpose, target, episode
        )
        episodes.observe(observation, [path])
    for name, (was, now) in changed.items():
        form = json.dumps([was, now, excerpt, capture.branch(ws)])
        episodes.add_action(episode, Action(_FORM, f"{path}::{name}", detail=form))
        _judge_return(ws, episode, f"{path}::{name}", now)


def notice_returns(ws: Workspace, episode: int) -> None:
    """Code can also be put back by a command, such as `git restore`, which no edit event shows."""
    episodes = ws.resource(Episodes)
    latest = {action.subject: action for action in episodes.actions(episode, _FORM)}
    for target, action in list(latest.items())[-4 * _MOST_SYMBOLS :]:
        _, left_as, _, branch = json.loads(action.detail)
        now = ws.code.fingerprint(Anchor(target).path, Anchor(target).symbol)
        if now is None or now.value == left_as or branch != capture.branch(ws):
            continue
        since = episodes.actions(episode, COMMAND, since=action.at)
        if not any(re.search(_SETS_WORK_ASIDE, command.subject) for command in since):
            episodes.add_action(
                episode, Action(_FORM, target, detail=json.dumps([left_as, now.value, "", branch]))
            )
            _judge_return(ws, episode, target, now.value)


def _judge_return(ws: Workspace, episode: int, target: str, now: str) -> None:
    episodes, key = ws.resource(Episodes), f"{DEAD_END} {episode} {target}"
    forms = [json.loads(action.detail) for action in episodes.actions(episode, _FORM, target)]
    if len(forms) > 1 and now == forms[-2][0] == forms[0][1]:
        episodes.retract(key)  # the attempt was taken up again
    if len(forms) < 2 or now != forms[0][0]:
        return
    episodes.retract(f"{CHANGE} {episode} {target}")
    tried = [line for _, _, excerpt, _ in forms[:-1] for line in excerpt.splitlines()]
    substance = [line for line in tried if not re.match(_SCAFFOLDING, line[1:])]
    if substance or not tried:
        added = [line[2:] for line in substance if line[0] == "+"]
        attempt = f"`{added[0]}`" if added else f"removing `{substance[0][2:]}`" if substance else "a change"
        purpose = _purpose(episodes, episode, before=episodes.actions(episode, _FORM, target)[0].at)
        text = f"tried {attempt} in {Anchor(target).symbol}{purpose}, and put it back (abandoned)"
        episodes.observe(
            Observation(key, DEAD_END, time.time(), text, target, episode), [Anchor(target).path, target]
        )


def _fingerprints(path: str, content: str, names: Iterable[str]) -> dict[str, str]:
    if not names or not is_source(path):
        return {}
    from memoor.graph.analysis import parse

    code = parse(path, content.removeprefix("\ufeff").replace("\r\n", "\n").encode("utf-8", "replace"))[1]
    return {name: found.value for name in names if (found := code.fingerprint(name))}


def _excerpt(before: str, after: str) -> str:
    """A few of the lines that only one side has."""
    changed = set(before.splitlines()).symmetric_difference(after.splitlines())
    old, new = (
        [line.strip() for line in scrub(_around(text, changed)).text.splitlines()] for text in (before, after)
    )
    sides = (
        ("-", old, {*new, *map(str.strip, after.splitlines())}),
        ("+", new, {*old, *map(str.strip, before.splitlines())}),
    )
    return "\n".join(
        f"{sign} {clip(line, _EXCERPT_LINE_TOKENS)}"
        for sign, lines, other in sides
        for line in [line for line in lines if line and line not in other][:_EXCERPT_LINES]
    )


def _around(text: str, changed: set[str]) -> str:
    """A line alone may not show that it is secret, so redaction sees its surroundings too."""
    if "PRIVATE KEY" in text or "<private" in text.lower():  # these can be of any length
        return text
    lines = text.splitlines()
    at = [number for number, line in enumerate(lines) if line in changed]
    return "\n".join(lines[max(at[0] - _SURROUNDING_LINES, 0) : at[-1] + _SURROUNDING_LINES]) if at else ""


def _request(prompt: str) -> str:
    """Of the opening sentences, the first that asks for work and names it, or else the very first."""
    opening = re.split(r"(?<=[.?!])\s+|\n", prompt.strip(), maxsplit=3)[:3]
    said = [re.sub(_POLITENESS, "", sentence).rstrip(".?! ") for sentence in opening]
    asking = (each for each in said if each.partition(" ")[0].lower() in _VERBS.split() and _says_much(each))
    return next(asking, said[0])


def _says_much(sentence: str) -> bool:
    return len(set(terms(sentence)) - generic.TERMS) >= 2


def _purpose(episodes: Episodes, episode: int, before: float = float("inf")) -> str:
    """As in " while fixing the double charge": from the latest prompt that says more than "go on"."""
    for turn in episodes.latest_turns(episode, USER, 8):
        sentence = _request(turn.text)
        if turn.at <= before and _says_much(sentence):
            verb, _, rest = clip(sentence, _PURPOSE_TOKENS).partition(" ")
            if verb.lower() in _VERBS.split():
                return f" while {verb.lower().removesuffix('e').replace('debug', 'debugg')}ing {rest}"
            return f' while working on "{verb} {rest}"'
    return ""
