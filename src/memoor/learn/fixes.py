"""Learning what fixed an error, and saying so when it returns.

Only what the episode recorded is seen: a change made in an editor or by another session is not.
"""

import os
import time
from collections.abc import Iterator
from typing import NamedTuple

from memoor.base.redaction import scrub
from memoor.base.words import clip, count, terms
from memoor.learn import capture
from memoor.learn.episodes import COMMAND, EDIT, USER, Action, Episodes, Observation
from memoor.learn.results import FAILED, PASSED, UNKNOWN, judge
from memoor.learn.shell import Command, parse
from memoor.learn.signatures import Error
from memoor.memory.workspace import Workspace

FIX, FLAKY = "fix", "flaky"

# A pass any later than this says little about what mended the failure.
_LONGEST_SECONDS = 86400
_MOST_ACTIONS = 150
_MOST_ADVICE = 2
_MOST_STEPS = 3
_STEP_TOKENS = 45
_ERROR_TOKENS = 30
_COMMAND_TOKENS = 15


class Advice(NamedTuple):
    key: str
    at: float
    text: str
    """One line, which begins with its date."""


def advise(ws: Workspace, command: str, output: str, failed: bool | None) -> list[Advice]:
    """What is known of the errors in `output`: that the test is flaky, or what fixed them before."""
    known: dict[str, Observation] = {}
    for error in judge(parse(command), output, failed).errors:
        for subject in (_subject(error), *_targets(ws, error)[1:]):
            for each in ws.resource(Episodes).observed(subject):
                if each.kind in (FIX, FLAKY):
                    known.setdefault(each.detail or each.key, each)
    chosen = sorted(known.values(), key=lambda each: each.kind != FLAKY)[:_MOST_ADVICE]
    return [Advice(each.key, each.at, f"On {capture.day(each.at)}, {each.text}") for each in chosen]


def record(
    ws: Workspace, episode: int, key: str | None, command: str, output: str, failed: bool | None
) -> None:
    """Add the command to the episode, and learn from it. The caller holds a transaction.

    The action's `detail` has a summary on its first line, which may be empty, and then a line for each error.
    """
    episodes, parsed = ws.resource(Episodes), parse(command)
    result = judge(parsed, output, failed)
    summary = UNKNOWN if result.outcome == UNKNOWN else result.summary
    detail = "\n".join([summary, *map("\t".join, result.errors)])
    action = Action(COMMAND, scrub(command).text, (), result.outcome == FAILED, detail, key, time.time())
    if not episodes.add_action(episode, action) or not parsed.runs:
        return
    if result.outcome == PASSED or any(error.test for error in result.errors):
        recent = episodes.actions(episode, since=action.at - _LONGEST_SECONDS)
        actions = [each for each in recent if each.kind in (EDIT, COMMAND)][-_MOST_ACTIONS:]
        for error, span in _broken(actions) if action.failed else _mended(actions):
            _learn(ws, episode, error, span)


def _mended(actions: list[Action]) -> Iterator[tuple[Error, list[Action]]]:
    """The errors that the last action shows to be gone, each with the actions from its last sight to its end."""
    seen: set[str] = set()
    for start in reversed(range(len(actions) - 1)):
        failure = actions[start]
        for error in _errors(failure):
            if error.signature in seen or not _repeats(actions[-1], failure, error):
                continue
            seen.add(error.signature)
            ends = [end for end in range(start + 1, len(actions)) if _repeats(actions[end], failure, error)]
            if all(actions[end].failed for end in ends[:-1]):
                # An error that vanished with nothing done was only hidden, as by `| tail` or `-x`.
                spans = (actions[start : end + 1] for end in ends)
                yield error, next(filter(_steps, spans), actions[start:])


def _broken(actions: list[Action]) -> Iterator[tuple[Error, list[Action]]]:
    """The errors of the last action, if the same command passed before it and nothing was changed since."""
    for start in reversed(range(len(actions) - 1)):
        earlier = actions[start]
        if earlier.kind == EDIT or not parse(earlier.subject).only_checks:
            return
        if _is_same(earlier, actions[-1]) and not earlier.failed and earlier.detail != UNKNOWN:
            yield from ((error, actions[start:]) for error in _errors(actions[-1]))
            return


def _errors(action: Action) -> list[Error]:
    lines = action.detail.split("\n")[1:] if action.kind == COMMAND and action.failed else []
    return [Error(*line.partition("\t")[::2]) for line in lines]


def _repeats(later: Action, failure: Action, error: Error) -> bool:
    """Whether `later` would show the error if it were still there."""
    if later.kind != COMMAND or later.detail == UNKNOWN:
        return False
    new, old = parse(later.subject), parse(failure.subject)
    suspects = [run for run in old.runs if run.is_test and error.test] or old.runs
    is_elsewhere = new.folder and old.folder and new.folder != old.folder
    return not is_elsewhere and all(
        any(run.covers(each, error.test) for run in new.runs) for each in suspects
    )


def _is_same(earlier: Action, later: Action) -> bool:
    old, new = parse(earlier.subject), parse(later.subject)
    return old.runs == new.runs and _starts_alike(old, new)


def _starts_alike(old: Command, new: Command) -> bool:
    # A shell stays in its folder, so a `cd` need not be said twice.
    return old.launch == new.launch and new.folder in ("", old.folder)


def _learn(ws: Workspace, episode: int, error: Error, span: list[Action]) -> None:
    episodes, last = ws.resource(Episodes), span[-1]
    if span[0].failed and (steps := _steps(span) or _possible_steps(span)):
        done = _told(steps, error)
        text = f'"{clip(error.signature, _ERROR_TOKENS)}" went away after this: {done}'
        fix = Observation(f"{FIX}:{error.signature}", FIX, last.at, scrub(text).text, done, episode)
        episodes.observe(fix, [_subject(error)])
        return
    # Between two turns the user may have changed anything.
    was_interrupted = any(turn.at > span[0].at for turn in episodes.latest_turns(episode, USER, 1))
    is_unchanged = all(each.kind == COMMAND and parse(each.subject).only_checks for each in span[1:])
    if error.test and is_unchanged and _is_same(span[0], last) and not was_interrupted:
        text = f"{error.test} both failed and passed with no change in between, so it may be flaky."
        flaky = Observation(f"{FLAKY}:{error.test}", FLAKY, last.at, text, "", episode)
        episodes.observe(flaky, [_subject(error), *_targets(ws, error)])


def _steps(span: list[Action]) -> list[str]:
    """The edits and the commands that are known to change something, after the first action."""
    steps: list[str] = []
    habitual = parse(span[0].subject).changes
    for action in span[1:]:
        if action.kind == EDIT:
            names = f" ({', '.join(action.symbols[:_MOST_STEPS])})" if action.symbols else ""
            excerpt = f": `{' '.join(action.detail.split())}`" if action.detail else ""
            steps += [] if action.failed else [f"edited {action.subject}{names}{excerpt}"]
        elif not action.failed or any(run.is_test for run in parse(action.subject).runs):
            steps += [f"ran `{each}`" for each in parse(action.subject).changes if each not in habitual]
    return list(dict.fromkeys(steps))


def _possible_steps(span: list[Action]) -> list[str]:
    """With nothing else to explain a pass: another way of starting the command, or a script that was run."""
    old = parse(span[0].subject)
    if not _starts_alike(old, parse(span[-1].subject)):
        return [f"ran it as `{clip(span[-1].subject, _STEP_TOKENS)}`"]
    return [
        f"ran `{clip(action.subject, _COMMAND_TOKENS)}`"
        for action in span[1:-1]
        if action.kind == COMMAND and not action.failed and not parse(action.subject).only_checks
        if not any(inline in action.subject for inline in (" -c ", " -e ", "<<"))
    ]


def _told(steps: list[str], error: Error) -> str:
    """In order. Of many, those that share words with the error are told, and then the latest."""
    words = set(terms(error.signature))
    likeliest = sorted(steps, key=lambda step: len(words.intersection(terms(step))))[-_MOST_STEPS:]
    told = [clip(" ".join(step.split()), _STEP_TOKENS) for step in steps if step in likeliest]
    untold = len(steps) - len(told)
    return scrub("; ".join(told) + (f"; and {count(untold, 'other step')}" if untold else "")).text


def _subject(error: Error) -> str:
    return f"error:{error.signature}"


def _targets(ws: Workspace, error: Error) -> list[str]:
    """The failing test's file and symbol, if the output names them from the project's root."""
    path, colons, name = error.test.replace("\\", "/").partition("::")
    is_ours = colons and os.path.isfile(ws.root / path)
    return [path, f"{path}::{name.partition('[')[0]}"] if is_ours else []
