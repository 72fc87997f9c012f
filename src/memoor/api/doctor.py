"""`doctor`: proving that each part works by using it."""

import json
import os
import subprocess
from collections.abc import Callable, Iterator
from pathlib import Path

from memoor.api.memories import Memoor
from memoor.assist import failures
from memoor.assist.activation import is_active
from memoor.assist.recording import PROBE
from memoor.base.errors import MemoorError
from memoor.base.settings import NO_MODEL
from memoor.base.words import count
from memoor.hosts.wiring import installation
from memoor.hosts.wiring import setup as wiring
from memoor.hosts.wiring.setup import Finding
from memoor.memory import checking, history
from memoor.memory.model import Memory
from memoor.recall.meaning import UNAVAILABLE

_TIMEOUT_SECONDS = 30
_HOOK_ATTEMPTS = 3


def doctor(memoor: Memoor) -> list[Finding]:
    """A finding that is not `ok` is a fault, and its text holds the cure."""
    checks: tuple[Callable[[Memoor], Iterator[Finding]], ...] = (
        _store,
        _round_trip,
        _model,
        _server,
        _wiring,
    )
    findings: list[Finding] = []
    for check in checks:
        try:
            findings.extend(check(memoor))
        except (MemoorError, OSError, subprocess.SubprocessError) as error:
            findings.append(Finding(False, str(error)))
    return list(dict.fromkeys(findings))


def _store(memoor: Memoor) -> Iterator[Finding]:
    ws = memoor.workspace
    indexed = memoor.index(graph_only=True)
    yield Finding(
        True, f"{count(indexed.memories, 'memory', 'memories')}; private ones are in {ws.project.folder}"
    )
    yield Finding(True, f"{count(indexed.symbols, 'symbol')} in {count(indexed.files, 'source file')}")
    for problem in ws.run(lambda: checking.invalid_files(ws)):
        yield Finding(False, f"{problem.path}:{problem.line}: {problem.message}")


def _round_trip(memoor: Memoor) -> Iterator[Finding]:
    """Save a memory in the real store, find it by recall and through the hook, and leave no trace."""
    words = " ".join(f"probe{os.urandom(3).hex()}" for _ in range(6))
    memory = memoor.remember(f"The doctor's own memory: {words}", scope="project").judged.memory
    try:
        found = any(hit.text == memory.text for hit in memoor.recall(words))
        yield Finding(
            found, "a memory was saved and recalled" if found else "a saved memory was not recalled"
        )
        if is_active(memoor.project) and memoor.settings().deliver:
            yield _hook(memoor, memory)
    finally:
        for file in (Path(memory.path), *history.files(memoor.project, memory.id)):
            file.unlink(missing_ok=True)
        memoor.workspace.record(lambda activity: activity.erase_log(memory.id))


def _hook(memoor: Memoor, memory: Memory) -> Finding:
    project = memoor.project
    command = [installation.find(project.home).hook, "claude-code", "--home", str(project.home)]
    # A hook gives up within a second, which a first run that compiles its modules can take.
    for attempt in range(_HOOK_ATTEMPTS):
        session = f"{PROBE}{memory.id}-{attempt}"
        payload = {"hook_event_name": "UserPromptSubmit", "session_id": session, "prompt": memory.text}
        done = _run(command, project.root, payload)
        if memory.id in done.stdout:
            break
    if memory.id in done.stdout:
        earlier = failures.recent(project)
        return Finding(
            True, "the hook delivers" + (f" (but one failed lately: {earlier})" if earlier else "")
        )
    return Finding(
        False, f"the hook delivered nothing ({done.stderr.strip() or 'too slow'}); run `memoor index`"
    )


def _model(memoor: Memoor) -> Iterator[Finding]:
    name = memoor.settings().model
    if name == NO_MODEL:
        yield Finding(
            True, "the embedding model is off, so memories are found by their words and anchors only"
        )
    elif memoor.workspace.run(memoor.meaning.vectors):
        yield Finding(True, f"the embedding model {name} is loaded")
    else:
        yield Finding(True, UNAVAILABLE)


def _server(memoor: Memoor) -> Iterator[Finding]:
    project = memoor.project
    client = {
        "protocolVersion": "2025-11-25",
        "capabilities": {},
        "clientInfo": {"name": "doctor", "version": "1"},
    }
    request = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": client}
    done = _run(
        [installation.find(project.home).main, "--home", str(project.home), "mcp"], project.root, request
    )
    if "serverInfo" in done.stdout:
        yield Finding(True, "the MCP server answers")
    else:
        cause = done.stderr.strip().rpartition("\n")[2]
        yield Finding(False, f"the MCP server does not answer ({cause}); install memoor again")


def _wiring(memoor: Memoor) -> Iterator[Finding]:
    project = memoor.project
    if wiring.wired_hosts(project.root, project.home) and not is_active(project):
        yield Finding(False, "hooks do nothing in this project; run `memoor init`")
    yield from wiring.inspect(project.root, project.home)


def _run(command: list[str], folder: Path, message: object) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        command,
        cwd=folder,
        input=json.dumps(message) + "\n",
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        timeout=_TIMEOUT_SECONDS,
        check=False,
    )
