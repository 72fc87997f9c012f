"""Memories that can be checked: text that files must not hold, and commands that must not run."""

import json
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from memoor.base import globs
from memoor.base.expressions import matching_lines
from memoor.base.files import write_atomic
from memoor.base.project import TEAM_FOLDER
from memoor.memory import contents
from memoor.memory.model import Anchor, Memory
from memoor.memory.verdicts import judge_anchor
from memoor.memory.workspace import Workspace


class Violation(NamedTuple):
    memory: Memory
    path: str
    line: int
    text: str


def guarding(ws: Workspace) -> list[Memory]:
    return [entry.memory for entry in ws.index.guards() if not entry.memory.replaced_by]


def places(ws: Workspace, memory: Memory) -> list[str]:
    """The files, folders and globs that a guard applies to today."""
    verdicts = [judge_anchor(ws, anchor) for anchor in memory.anchors if not anchor.inferred]
    if memory.project not in ("", ws.project.id):
        return []  # it is anchored in another project
    targets = [
        each for verdict in verdicts for each in verdict.members or [verdict.now or verdict.anchor.target]
    ]
    return [Anchor(target).path for target in targets] if verdicts else ["."]


def applies(guarded: list[str], path: str) -> bool:
    """Never to memories themselves, which have to spell out what they forbid."""
    return not path.startswith(f"{TEAM_FOLDER}/") and any(
        place == "."
        or f"{path}/".startswith(f"{place}/")
        or (globs.is_glob(place) and globs.matches(place, path))
        for place in guarded
    )


def violations(ws: Workspace, memories: list[Memory], paths: list[str]) -> list[Violation]:
    guards = [(memory, places(ws, memory)) for memory in memories if memory.forbid]
    found = []
    for path in paths:
        applying = [memory for memory, guarded in guards if applies(guarded, path)]
        content = contents.raw_text(ws.root, path).encode() if applying else b""
        for memory in applying if content else ():
            lines = {match for pattern in memory.forbid for match in matching_lines(pattern, content)}
            found += [Violation(memory, path, *line) for line in sorted(lines)]
    return found


def added_violations(ws: Workspace, memories: list[Memory], path: str, before: str) -> list[Violation]:
    """Those that the file did not hold `before`. Changing a line that already offended adds none."""
    added = []
    present = violations(ws, memories, [path])
    for memory in dict.fromkeys(violation.memory for violation in present):
        old = {
            line
            for pattern in memory.forbid
            for line in matching_lines(pattern, before.encode("utf-8", "replace"))
        }
        own, known = [each for each in present if each.memory == memory], Counter(text for _, text in old)
        for violation in own if len(own) > len(old) else ():
            known[violation.text] -= 1
            added += [violation] * (known[violation.text] < 0)
    return added


def forbidding(memories: list[Memory], command: str) -> list[Memory]:
    content = command.encode("utf-8", "replace").replace(b"\\\n", b"")
    return [
        each for each in memories if any(matching_lines(pattern, content) for pattern in each.forbid_command)
    ]


def is_accepted(ws: Workspace, memory: Memory) -> bool:
    """A guard from the repository refuses nothing until the user has accepted its very patterns."""
    return memory.scope != "team" or _accepted(ws).get(memory.id, []) == list(memory.forbid_command)


def accept(ws: Workspace, memory: Memory) -> None:
    """The caller holds `Workspace.writing`."""
    if memory.forbid_command and not is_accepted(ws, memory):
        write_atomic(_file(ws), json.dumps(_accepted(ws) | {memory.id: memory.forbid_command}).encode())


def _accepted(ws: Workspace) -> dict[str, list[str]]:
    with suppress(OSError, ValueError, TypeError):
        return dict(json.loads(_file(ws).read_bytes()))
    return {}


def _file(ws: Workspace) -> Path:
    return ws.project.folder / "accepted-guards.json"
