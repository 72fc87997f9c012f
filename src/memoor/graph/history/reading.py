"""Reading commits and old contents from git, as streams that end at a deadline."""

import heapq
import os
import subprocess
import threading
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, NamedTuple

from memoor.base import git
from memoor.graph.history.records import FileChange
from memoor.graph.sources import MAX_FILE_BYTES

# Each of these undoes a setting that would change the output or run a program.
_LOG = ("log", "-z", "--no-show-signature", "--no-notes", "--no-color", "--encoding=UTF-8")
_DIFF = ("--raw", "--root", "--no-abbrev", "--no-ext-diff", "--no-textconv", "--ignore-submodules")
# Among more added and deleted files than this, only renames without edits are found.
_RENAME_CANDIDATES = 1_000
_CHUNK_BYTES = 65_536


class UnreadableError(Exception):
    """Git failed, is not installed, lacks an object, or was stopped at the deadline."""


class RawCommit(NamedTuple):
    hash: str
    seconds: int
    message: str
    changes: list[FileChange]


def is_late(deadline: float | None) -> bool:
    return deadline is not None and time.monotonic() >= deadline


def ancestors(root: Path, most: int, deadline: float | None) -> dict[str, str]:
    """The authors of the commits other than merges among HEAD's latest, by hash, newest first."""
    options = (f"--max-count={most}", "--format=%H %P%n%aN", "--ignore-missing", "HEAD", "--")
    parents, authors = {}, {}
    for field in _fields(root, [*_LOG, *options], b"", deadline):
        hashes, _, author = _text(field).partition("\n")
        commit, *its_parents = hashes.split()
        parents[commit], authors[commit] = its_parents, author
    return {commit: authors[commit] for commit in _children_first(parents) if len(parents[commit]) < 2}


def since(root: Path, commit: str, most: int) -> set[str] | None:
    """The latest commits of HEAD that `commit` does not contain. None if git does not know it."""
    listed = git.run(root, "rev-list", f"--max-count={most}", "HEAD", f"^{commit}", "--")
    return None if listed is None else set(_text(listed).split())


def committed_files(root: Path, commit: str, deadline: float | None) -> set[str]:
    return set(map(_text, _fields(root, ["ls-tree", "-r", "-z", "--name-only", commit], b"", deadline)))


def commits(root: Path, hashes: list[str], deadline: float | None, *, similar: bool) -> Iterator[RawCommit]:
    """These commits, in order. `similar` also finds renames with edits, which needs the files' contents."""
    renames = ("-M" if similar else "-M100%", f"-l{_RENAME_CANDIDATES}")
    arguments = [*_LOG, *_DIFF, *renames, "--format=%H %at %B", "--no-walk=unsorted", "--stdin", "--"]
    fields = _fields(root, arguments, "\n".join([*hashes, ""]).encode(), deadline)
    current = None
    for field in fields:
        if current and field.startswith((b":", b"\n:")):
            current.changes.append(_change(field, fields))
            continue
        if current:
            yield current
        commit, seconds, message = _text(field).split(" ", 2)
        current = RawCommit(commit, int(seconds) if seconds.isdecimal() else 0, message, [])
    if current:
        yield current


class Blobs:
    """Old contents of files, from one git process."""

    def __init__(self, requests: IO[bytes], replies: IO[bytes]) -> None:
        self._requests = requests
        self._replies = replies

    def read(self, blob: str) -> bytes:
        """With LF line ends. Empty for no blob, and for a binary or oversized one."""
        if not blob:
            return b""
        self._requests.write(f"{blob}\n".encode())
        self._requests.flush()
        header = self._replies.readline().split()
        if not header or not header[-1].isdigit():
            raise UnreadableError
        size = int(header[-1])
        for start in range(0, size + 1, MAX_FILE_BYTES + 1):
            content = self._replies.read(min(size + 1 - start, MAX_FILE_BYTES + 1))
        if size > MAX_FILE_BYTES or b"\0" in content:
            return b""
        return content[:-1].removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n")


@contextmanager
def blobs(root: Path) -> Iterator[Blobs]:
    with _running(root, ["cat-file", "--batch"], None) as process:
        assert process.stdin and process.stdout
        yield Blobs(process.stdin, process.stdout)


def _children_first(parents: dict[str, list[str]]) -> Iterator[str]:
    """Git's order by date, mended where dates are equal or wrong. Git would walk all of history to do that."""
    places = {commit: place for place, commit in enumerate(parents)}
    children = Counter(parent for own in parents.values() for parent in own)
    ready = [(place, commit) for commit, place in places.items() if not children[commit]]
    while ready:
        _, commit = heapq.heappop(ready)
        yield commit
        for parent in parents[commit]:
            children[parent] -= 1
            if parent in places and not children[parent]:
                heapq.heappush(ready, (places[parent], parent))


def _text(field: bytes) -> str:
    return field.decode("utf-8", "replace")


def _change(header: bytes, fields: Iterator[bytes]) -> FileChange:
    _, _, old_blob, blob, status = _text(header).split()
    old_path = _text(next(fields))
    path = _text(next(fields)) if status.startswith("R") else old_path
    return FileChange(
        path, old_path, blob if blob.strip("0") else "", old_blob if old_blob.strip("0") else ""
    )


def _fields(root: Path, arguments: list[str], given: bytes, deadline: float | None) -> Iterator[bytes]:
    """Git's output, cut at each NUL. Git must read all that is `given` before it prints."""
    with _running(root, arguments, deadline) as process:
        assert process.stdin and process.stdout
        process.stdin.write(given)
        process.stdin.close()
        rest = b""
        while chunk := os.read(process.stdout.fileno(), _CHUNK_BYTES):
            *whole, rest = (rest + chunk).split(b"\0")
            yield from whole
        if process.wait():
            raise UnreadableError


@contextmanager
def _running(root: Path, arguments: list[str], deadline: float | None) -> Iterator["subprocess.Popen[bytes]"]:
    try:
        with subprocess.Popen(
            git.command(root, *arguments),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=git.environment(),
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        ) as process:
            alarm = threading.Timer(max((deadline or 0) - time.monotonic(), 0), process.kill)
            if deadline is not None:
                alarm.start()
            try:
                yield process
            finally:
                alarm.cancel()
                with suppress(OSError):
                    process.kill()
    except OSError as error:
        raise UnreadableError from error
