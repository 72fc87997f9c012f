"""Indexing and symbol look-ups beside codegraph, in one run.

    python benchmarks/graph_speed.py CODEGRAPH TREE...

CODEGRAPH is the executable of `@colbymchenry/codegraph` from npm. Memory is the peak of the sum over each
tool's processes, so this runs on Linux only. Run it on a quiet machine.
"""

import asyncio
import random
import shutil
import sqlite3
import statistics
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

from harness import SCRIPTS, Sandbox, milliseconds, report, sandbox

QUIET = {"DO_NOT_TRACK": "1", "CODEGRAPH_TELEMETRY": "0", "CODEGRAPH_NO_UPDATE_CHECK": "1", "CI": "1"}
RUNS = 3


def resident_bytes(process: int) -> int:
    with suppress(OSError):
        tasks = Path(f"/proc/{process}/task").iterdir()
        children = [int(child) for task in tasks for child in (task / "children").read_text().split()]
        return int(Path(f"/proc/{process}/statm").read_text().split()[1]) * 4096 + sum(
            map(resident_bytes, children)
        )
    return 0


def timed(box: Sandbox, command: list[str]) -> tuple[float, float]:
    """Seconds, and peak megabytes."""
    began, peak = time.perf_counter(), 0
    quiet = subprocess.DEVNULL
    process = subprocess.Popen(
        command, cwd=box.root, env=box.environment, stdin=quiet, stdout=quiet, stderr=quiet
    )
    while True:
        try:
            assert process.wait(0.05) == 0, command
            return time.perf_counter() - began, peak / 1e6
        except subprocess.TimeoutExpired:
            peak = max(peak, resident_bytes(process.pid))


def measure(box: Sandbox, cold: list[str], warm: list[str], data: Path, edited: Path) -> list[float]:
    runs = []
    for _ in range(RUNS):
        shutil.rmtree(data, ignore_errors=True)
        runs.append(timed(box, cold))
    disk = sum(file.stat().st_size for file in data.rglob("*") if file.is_file()) / 1e6
    updates = []
    for _ in range(2 * RUNS + 1):
        edited.write_bytes(b"\n" + edited.read_bytes())
        updates.append(milliseconds(lambda: box.run(*warm)) / 1000)
    return [*map(statistics.median, zip(*runs, strict=True)), disk, statistics.median(updates)]


async def look_ups(box: Sandbox, targets: list[str]) -> None:
    box.memoor("init", "--host", "claude-code")
    box.memoor("index")
    async with box.server() as client:
        await client.call_tool("code", {"query": targets[0]})
        samples = []
        for target in targets[1:]:
            began = time.perf_counter()
            result = await client.call_tool("code", {"query": target})
            samples.append((time.perf_counter() - began) * 1000)
            assert "Callers:" in str(result.content), result
        report("  symbol with callers over MCP", samples, "(target 3 ms)")


def called_symbols(cache: Path, count: int) -> list[str]:
    db = sqlite3.connect(next(cache.glob("*/*/code-[0-9]*.db")))
    query = """SELECT path || '::' || name FROM symbols JOIN files ON files.id = file
        WHERE symbols.id IN (SELECT target FROM edges WHERE kind = 0) AND kind IN ('function', 'method') ORDER BY 1"""
    return random.Random(1).sample([target for (target,) in db.execute(query)], count)


def main() -> None:
    peer, *trees = sys.argv[1:]
    for tree in map(Path, trees):
        with sandbox(tree) as box:
            box.environment |= QUIET
            cache, index = (
                box.root.parent / "store" / "cache",
                [str(SCRIPTS / "memoor"), "index", "--graph-only"],
            )
            box.run(*index)
            targets = called_symbols(cache, 200)
            edited = box.root / targets[0].partition("::")[0]
            ours = measure(box, index, index, cache, edited)
            theirs = measure(box, [peer, "init"], [peer, "sync"], box.root / ".codegraph", edited)
            shutil.rmtree(box.root / ".codegraph")
            print(tree.name)
            names = ("cold, s (target 4x)", "memory, MB (3x)", "disk, MB (3x)", "one file changed, s (8x)")
            for name, one, other in zip(names, ours, theirs, strict=True):
                print(
                    f"  {name:<28} memoor {one:8.2f}   codegraph {other:8.2f}   {other / one:.1f}x",
                    flush=True,
                )
            asyncio.run(look_ups(box, targets))


if __name__ == "__main__":
    main()
