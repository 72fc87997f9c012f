"""Outcomes of tests and deployments, linked to their commit and the symbols that it changed.

Runs are ordered by their commits, not by when they are learnt. Those of the last `_MOST_RUNS` commits are compared.
"""

import json
import os
import re
import time
from collections.abc import Iterable
from itertools import accumulate
from typing import NamedTuple

from memoor.base import database, git
from memoor.base.errors import InvalidInputError, NotFoundError
from memoor.base.redaction import scrub
from memoor.base.words import clip
from memoor.graph.index import CodeIndex
from memoor.graph.symbols import Symbol
from memoor.learn import junit
from memoor.learn.commits import changed_targets
from memoor.learn.episodes import Episodes, Observation
from memoor.learn.fixes import FLAKY
from memoor.learn.signatures import plain
from memoor.memory.contents import digest
from memoor.memory.workspace import Workspace

TEST_FAILURE, DEPLOY, FAILED_DEPLOY = "test failure", "deploy", "failed deploy"

_DEPLOY_KINDS = dict.fromkeys(("success", "succeeded", "passed", "ok"), DEPLOY) | dict.fromkeys(
    ("failure", "failed", "error", "rolled-back"), FAILED_DEPLOY
)
_RUNS = "test runs"
_MOST_RUNS = 20
_MOST_FILES = 30
_MOST_MERGED = 10
_MOST_SUBJECTS = 200
# A broken build fails every test, which would crowd out all else that is known of the commit's code.
_MOST_BLAMED = 10
_MOST_NAMESAKES = 1000
_PHRASE_TOKENS = 40


class LearntTests(NamedTuple):
    commit: str
    passed: int
    failed: int
    flaky: int
    retracted: int
    """Earlier failures that no longer stand."""


class LearntDeploy(NamedTuple):
    commit: str
    kind: str
    text: str
    subjects: list[str]


class _Commit(NamedTuple):
    hash: str
    at: float
    subject: str
    is_edited: bool = False

    def __str__(self) -> str:
        return f"{'changes on top of ' * self.is_edited}commit {self.hash[:7]} ({_phrase(self.subject)})"


class _Run(NamedTuple):
    """All that is known of the tests of one state of the code. Tests are kept as digests."""

    state: str
    order: list[float]
    passed: set[str]
    failed: set[str]


def learn_junit(ws: Workspace, paths: Iterable[str | os.PathLike[str]], ref: str | None) -> LearntTests:
    """All reports or none. Without `ref` they are of the working tree, where a pass after an edit is no flake."""
    commit = _commit(ws, ref)
    edits = b"" if ref else git.run(ws.root, "diff", "--no-ext-diff", "--no-textconv", "HEAD", "--") or b""
    commit = commit._replace(at=time.time(), is_edited=True) if edits else commit
    passed, failures, loaded = _read(paths)
    changed = _changed(ws, commit) if failures else []
    places = {test: _place(ws.current_code(), case) for test, case in failures.items()}
    # Commits of the same second are told apart by their depth.
    order = [commit.at, *map(float, git.lines(ws.root, "rev-list", "--count", commit.hash))]
    episodes = ws.resource(Episodes)
    with database.transaction(episodes.db):
        new = _Run(commit.hash + digest(edits), order, passed | loaded, set(failures))
        run, overtaken = _add_run(episodes, new)
        flaky = run.passed & run.failed & (passed | failures.keys())
        failing = [test for test in failures if test not in run.passed]
        for number, test in enumerate(test for test in failing if test not in overtaken):
            blamed = changed if number < _MOST_BLAMED else []
            _note_failure(episodes, test, failures[test], commit, places[test], blamed)
        for test in flaky:
            _note_flake(episodes, test, failures.get(test), commit, places.get(test, []))
        query = "SELECT key FROM observations WHERE kind = ?"
        standing = {key for (key,) in episodes.db.execute(query, (TEST_FAILURE,))}
        mended = standing.intersection(map(_key, run.passed - overtaken))
        for key in mended:
            episodes.retract(key)
    return LearntTests(commit.hash, len(passed - flaky), len(failing), len(flaky), len(mended))


def learn_deploy(ws: Workspace, outcome: str, environment: str, ref: str | None, note: str) -> LearntDeploy:
    """A commit has one outcome in each environment: the last that was learnt."""
    if not (kind := _DEPLOY_KINDS.get("-".join(outcome.lower().split()))):
        raise InvalidInputError(f"{outcome[:40]!r} is no outcome; give one of {', '.join(_DEPLOY_KINDS)}")
    commit, environment, note = _commit(ws, ref), _phrase(environment), _phrase(note)
    text = (
        f"the deployment{environment and f' to {environment}'} {'succeeded' if kind == DEPLOY else 'failed'}"
    )
    text += f"{note and f' ({note})'} at {commit}"
    key, subjects = f"{DEPLOY}:{environment.lower()}:{commit.hash}", _changed(ws, commit)
    episodes = ws.resource(Episodes)
    with database.transaction(episodes.db):
        if not episodes.db.execute(
            "SELECT 1 FROM observations WHERE key = ? AND text = ?", (key, text)
        ).fetchone():
            episodes.observe(Observation(key, kind, time.time(), text), subjects)
    return LearntDeploy(commit.hash, kind, text, subjects)


def _read(paths: Iterable[str | os.PathLike[str]]) -> tuple[set[str], dict[str, junit.Case], set[str]]:
    """The tests that passed, those that failed, and the modules and packages that could be loaded.

    One that cannot be loaded is reported as a failing test, which is simply absent once it is mended.
    """
    passed, groups = set(), set()
    failures: dict[str, junit.Case] = {}
    for case in (case for path in paths for case in junit.read(path)):
        test = _identity(case.file, case.title)
        if case.failed:
            failures.setdefault(test, case)
        if case.passed:
            passed.add(test)
        if case.group != case.title:
            groups.add((case.file, case.group))
    loaded = {
        _identity(file, outer)
        for file, group in groups
        for outer in accumulate(group.split("."), "{}.{}".format)
    }
    return passed, failures, loaded - failures.keys()


def _identity(file: str, title: str) -> str:
    """By the file's name alone, as its folder differs between machines."""
    return digest(f"{_parts(file)[-1]} {title}".encode())


def _key(test: str) -> str:
    return f"{TEST_FAILURE}:{test}"


def _add_run(episodes: Episodes, new: _Run) -> tuple[_Run, set[str]]:
    """All that is now known of the run's state of the code, and the tests that have run on a later one."""
    stored = json.loads(str(episodes.mark(_RUNS) or "[]"))
    runs = {state: _Run(state, order, set(passed), set(failed)) for state, order, passed, failed in stored}
    old = runs.get(new.state, new)
    runs[new.state] = run = new._replace(passed=old.passed | new.passed, failed=old.failed | new.failed)
    latest = sorted(runs.values(), key=lambda each: each.order)[-_MOST_RUNS:]
    episodes.set_mark(_RUNS, json.dumps(latest, default=sorted))
    return run, {test for each in latest if each.order > run.order for test in each.passed | each.failed}


def _note_failure(
    episodes: Episodes, test: str, case: junit.Case, commit: _Commit, place: list[str], changed: list[str]
) -> None:
    # Go's message is always "Failed", and jest gives none.
    said = plain(case.trace if case.message in ("", "Failed") else case.message)
    cause = _phrase(scrub(said).text.strip().partition("\n")[0])
    text = f"{_phrase(case.title)} failed{cause and f' ({cause})'} at {commit}"
    # While it goes on failing, it stays linked to the commit that broke it.
    subjects = list(dict.fromkeys([*place, *episodes.subjects(_key(test)), *changed]))[:_MOST_SUBJECTS]
    detail = json.dumps([_phrase(case.title), place])
    episodes.observe(Observation(_key(test), TEST_FAILURE, commit.at, text, detail), subjects)


def _note_flake(
    episodes: Episodes, test: str, case: junit.Case | None, commit: _Commit, place: list[str]
) -> None:
    """Linked to the test alone, as the commit is not to blame. Without `case`, it failed in an earlier report."""
    earlier = episodes.db.execute("SELECT detail FROM observations WHERE key = ?", (_key(test),)).fetchone()
    if case or earlier:
        title, place = (_phrase(case.title), place) if case else json.loads(earlier[0])
        text = f"{title} both failed and passed at {commit}, so it may be flaky."
        episodes.observe(Observation(f"{FLAKY}:{test}", FLAKY, commit.at, text), place)


def _commit(ws: Workspace, ref: str | None) -> _Commit:
    options = ("-1", "--no-show-signature", "--format=%H %ct %s", "--end-of-options")
    if not (found := git.lines(ws.root, "log", *options, f"{ref or 'HEAD'}^{{commit}}", "--")):
        cure = (
            "check it, or fetch it first" if ref else "outcomes are linked to a git commit, so make one first"
        )
        raise NotFoundError(f"{(ref or 'HEAD')[:80]!r} is no commit in this repository; {cure}")
    name, at, subject = found[0].split(" ", 2)
    return _Commit(name, float(at), subject)


def _changed(ws: Workspace, commit: _Commit) -> list[str]:
    """A merge stands for what it brought in. Symbols are known only for commits that HEAD contains."""
    options = (
        "-1",
        "--first-parent",
        "-m",
        "--no-show-signature",
        "--relative",
        "--name-only",
        "-z",
        "--format=",
    )
    files = os.fsdecode(git.run(ws.root, "log", *options, commit.hash, "--") or b"").split("\0")
    merged = git.lines(
        ws.root, "rev-list", "--no-merges", f"-{_MOST_MERGED}", f"{commit.hash}^..{commit.hash}"
    )
    ws.history.update()
    targets = [target for each in merged or [commit.hash] for target in changed_targets(ws, each)]
    subjects = [*files[:_MOST_FILES], *(target.partition("::")[0] for target in targets), *targets]
    return [
        each for each in dict.fromkeys(subjects) if each and each.isprintable() and not scrub(each).removed
    ]


def _place(code: CodeIndex, case: junit.Case) -> list[str]:
    """The test's file and symbol; or its file alone, where the report or the trace names that; or nothing."""
    function = re.split(r"[\[(/]", case.name)[0]
    group = re.split(r"[./$]|::", case.group)
    fits = {symbol: _fit(symbol, group) for symbol in code.named(function, _MOST_NAMESAKES)}
    best = [symbol for symbol, fit in fits.items() if fit == max(1, *fits.values())]
    if len(best) == 1 and not scrub(best[0].target).removed:
        return [best[0].path, best[0].target]
    traced = (
        word for word in re.split(r"[\s():'\"]+", case.trace) if re.search("(?i)test|spec", _parts(word)[-1])
    )
    for written in map(_parts, (case.file, *traced)):
        files = [file for file in code.files_named(written[-1]) if _shared_end(_parts(file), written)]
        if len(files) == 1 and not scrub(files[0]).removed:
            return files
    return []


def _fit(symbol: Symbol, group: list[str]) -> int:
    """How well the report's module, class or package names the place of `symbol`; 0 if it does not."""
    *folders, stem = _parts(os.path.splitext(symbol.path)[0])
    owners = symbol.name.split(".")[:-1]
    if symbol.path.endswith("_test.go"):
        return _shared_end(folders, group) + 1 if _shared_end(folders, group) or not folders else 0
    # A Java class has the name of its file.
    return max(_shared_end([*folders, stem, *owners], group), _shared_end([*folders, *owners], group))


def _shared_end(one: list[str], other: list[str]) -> int:
    """The length of the shorter, if the longer ends with it."""
    length = min(len(one), len(other))
    return length if one[-length:] == other[-length:] else 0


def _parts(path: str) -> list[str]:
    return re.split(r"[/\\]", path.removeprefix("./"))


def _phrase(text: str) -> str:
    return clip(" ".join(scrub(plain(text)).text.split()), _PHRASE_TOKENS)
