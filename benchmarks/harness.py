"""Driving the installed memoor as an assistant would, in a scratch home."""

import json
import os
import shutil
import statistics
import subprocess
import sysconfig
import tempfile
import time
import uuid
from collections.abc import AsyncIterator, Callable, Iterable, Iterator
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path
from typing import Any

from mcp import Client, StdioServerParameters

SCRIPTS = Path(sysconfig.get_path("scripts"))
DATA = Path(__file__).parent / "data"


def read_rows(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


class Sandbox:
    """A copy of a source tree as a git repository, with a store and a home of its own."""

    def __init__(self, folder: Path, tree: Path) -> None:
        self.root = folder / tree.name
        shutil.copytree(tree, self.root, symlinks=True)
        (folder / "home").mkdir()
        self.environment = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith(("CLAUDE", "MEMOOR", "XDG"))
        } | {
            "HF_HOME": os.environ.get("HF_HOME", os.path.expanduser("~/.cache/huggingface")),
            "HOME": str(folder / "home"),
            "USERPROFILE": str(folder / "home"),
            "MEMOOR_HOME": str(folder / "store"),
        }
        identity = ["-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.com", "-c", "gc.auto=0"]
        for arguments in (["init", "-q"], ["add", "-A"], [*identity, "commit", "-qm", "Start"]):
            self.run("git", *arguments)

    def run(self, *command: object, stdin: str = "") -> str:
        return subprocess.run(
            [*map(str, command)],
            cwd=self.root,
            env=self.environment,
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            check=True,
        ).stdout

    def memoor(self, *arguments: object, stdin: str = "") -> str:
        return self.run(SCRIPTS / "memoor", *arguments, stdin=stdin)

    def fill(self, rows: Iterable[dict[str, Any]]) -> None:
        self.memoor("init", "--host", "claude-code")
        self.memoor("import", "-", stdin="".join(json.dumps(row) + "\n" for row in rows))
        self.memoor("index")

    def hook(self, event: str, **payload: object) -> str:
        """What Claude Code's hook adds to the context. Each call is a new session unless one is named."""
        payload = {"session_id": str(uuid.uuid4()), "cwd": str(self.root), "hook_event_name": event} | payload
        output = self.run(SCRIPTS / "memoor-hook", "claude-code", stdin=json.dumps(payload))
        return str(json.loads(output)["hookSpecificOutput"]["additionalContext"]) if output else ""

    @asynccontextmanager
    async def server(self, *command: object) -> AsyncIterator[Client]:
        program, *arguments = map(str, command or (SCRIPTS / "memoor", "mcp"))
        started = StdioServerParameters(command=program, args=arguments, env=self.environment, cwd=self.root)
        async with Client(started) as client:
            await client.list_tools()
            yield client


@contextmanager
def sandbox(tree: Path) -> Iterator[Sandbox]:
    with tempfile.TemporaryDirectory() as folder:
        yield Sandbox(Path(folder).resolve(), tree.resolve())


def milliseconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return (time.perf_counter() - began) * 1000


def report(name: str, samples: list[float], target: str = "") -> None:
    median, slow = statistics.median(samples), sorted(samples)[int(len(samples) * 0.9)]
    print(f"{name:<52} median {median:7.1f} ms   p90 {slow:7.1f} ms   {target}", flush=True)
