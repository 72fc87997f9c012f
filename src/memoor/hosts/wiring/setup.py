"""Wiring assistants to memoor, checking the result and undoing it.

Throughout, `root` is the checkout and `home` is memoor's store.
"""

import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import NamedTuple

from memoor.base.errors import InvalidInputError, MemoorError
from memoor.base.files import locked
from memoor.hosts.wiring import claude_code, installation, untracked
from memoor.hosts.wiring.draft import Draft
from memoor.hosts.wiring.host import Host, Target
from memoor.hosts.wiring.installation import Launch

_HOSTS = {host.name: host for host in (claude_code.HOST,)}
HOSTS = tuple(_HOSTS)


class Change(NamedTuple):
    path: Path
    what: str


class Finding(NamedTuple):
    """The text of a failure holds its cure."""

    ok: bool
    text: str


def installed_hosts() -> list[str]:
    return [
        name for name, host in _HOSTS.items() if shutil.which(host.program) or host.config_folder().is_dir()
    ]


def wire(hosts: Sequence[str], root: Path, home: Path, *, dry_run: bool = False) -> list[Change]:
    """Add or update our entries. Every file is parsed first, so a refusal changes nothing."""
    for name in hosts:
        if name not in _HOSTS:
            raise InvalidInputError(f"memoor cannot wire {name!r}; choose from {', '.join(HOSTS)}")
    root, launch = root.resolve(), installation.find(home)
    if hosts:
        installation.require_lasting(launch)

    def plan(draft: Draft) -> list[Change]:
        return [change for name in hosts for change in _wire_host(draft, _HOSTS[name], root, launch)]

    return _carry_out(plan, root, home, dry_run=dry_run)


def unwire(root: Path, home: Path) -> list[Change]:
    """Remove our entries from every host, with the files and folders that were made for them."""
    root, launch = root.resolve(), installation.find(home)

    def plan(draft: Draft) -> list[Change]:
        return [change for host in _HOSTS.values() for change in _unwire_host(draft, host, root, launch)]

    return _carry_out(plan, root, home, dry_run=False)


def wired_hosts(root: Path, home: Path) -> list[str]:
    """The hosts that hold any entry for this checkout, current or not."""
    return [name for name, host in _HOSTS.items() if _is_wired(host, root.resolve(), home)]


def inspect(root: Path, home: Path) -> list[Finding]:
    """One finding for each wired host that is in order, and one for each fault."""
    findings = []
    for name in wired_hosts(root, home):
        try:
            faults = list(dict.fromkeys(_faults(_HOSTS[name], root.resolve(), home)))
        except MemoorError as error:
            faults = [str(error)]
        findings += [Finding(False, fault) for fault in faults] or [Finding(True, f"{name} is wired")]
    if findings:
        return findings
    if installed := installed_hosts():
        return [
            Finding(False, f"{name} is not wired to this project; run `memoor init`") for name in installed
        ]
    return [Finding(True, "no assistant was found; `memoor init --host NAME` wires one all the same")]


def _carry_out(
    plan: Callable[[Draft], list[Change]], root: Path, home: Path, *, dry_run: bool
) -> list[Change]:
    with ExitStack() as stack:
        if not dry_run:
            # Projects share the user's files. A store that is gone or read-only must not prevent leaving.
            with suppress(OSError):
                stack.enter_context(locked(home / "wiring.lock"))
        draft = Draft(root, home)
        changes = plan(draft)
        if dry_run:
            draft.verify()
        elif changes:
            draft.save()
    return changes


def _wire_host(draft: Draft, host: Host, root: Path, launch: Launch) -> Iterator[Change]:
    targets = host.targets(root, launch)
    for target in targets:
        if untracked.is_tracked(root, target.path.resolve()):
            raise InvalidInputError(
                f"git tracks {target.path}; untrack it with `git rm --cached` and try again"
            )
        yield from _add(draft, target)
    for former in host.removable(root, launch):
        if all(former.path != target.path for target in targets):
            yield from _remove(draft, former)


def _unwire_host(draft: Draft, host: Host, root: Path, launch: Launch) -> Iterator[Change]:
    for target in host.removable(root, launch):
        yield from _remove(draft, target)


def _add(draft: Draft, target: Target) -> Iterator[Change]:
    document = draft.document(target.path)
    for entry in target.entries:
        verb = "updated" if entry.programs(document) else "added"
        entry.add(document)
        if draft.put(target.path, document.data):
            yield Change(target.path, f"{verb} {entry.what}")
    yield from _edit_excludes(draft, target, untracked.with_pattern, "added")


def _remove(draft: Draft, target: Target) -> Iterator[Change]:
    # A file that is broken but holds nothing of ours is not our concern.
    if b"memoor" in (draft.content(target.path) or b""):
        document = draft.document(target.path)
        for entry in reversed(target.entries):
            entry.remove(document)
            if draft.put(target.path, document.data):
                yield Change(target.path, f"removed {entry.what}")
    yield from _edit_excludes(draft, target, untracked.without_pattern, "removed")


def _edit_excludes(
    draft: Draft, target: Target, edit: Callable[[bytes, str], bytes], verb: str
) -> Iterator[Change]:
    if target.checkout and (excludes := untracked.exclude_file(target.checkout)):
        name = target.path.relative_to(target.checkout).as_posix()
        if draft.put_lines(excludes, edit(draft.content(excludes) or b"", name)):
            yield Change(excludes, f"{verb} a line that hides {name} from git")


def _is_wired(host: Host, root: Path, home: Path) -> bool:
    try:
        return any(_unwire_host(Draft(root, home), host, root, installation.find(home)))
    except MemoorError:
        return True  # a file that names memoor cannot be read, which `inspect` goes on to report


def _faults(host: Host, root: Path, home: Path) -> Iterator[str]:
    draft = Draft(root, home)
    for target in host.targets(root, installation.find(home)):
        for entry in target.entries:
            document = Draft(root, home).document(target.path)
            gone = [program for program in entry.programs(document) if not shutil.which(program)]
            entry.add(document)
            if gone:
                yield f"{target.path} runs {gone[0]}, which is missing or not executable; run `memoor init`"
            elif document.data != draft.content(target.path):
                yield f"{target.path} lacks {entry.what} for this memoor and store; run `memoor init`"
    yield from host.obstacles(root)
