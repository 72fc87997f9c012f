"""Speed of hooks, MCP tools and commands on a store of 10,000 memories, beside the floor in the same run.

    python benchmarks/speed.py TREE [MEMORIES]

TREE is a large Python source tree, such as Django's. The memories are its docstrings' sentences, each anchored
to the function that it describes; the prompts are those of the recall sets. Run it on a quiet machine.
"""

import ast
import asyncio
import random
import statistics
import sys
import time
from pathlib import Path
from typing import Any

from harness import DATA, Sandbox, milliseconds, read_rows, report, sandbox

from mcp import Client

EMPTY_SERVER = "from mcp.server.mcpserver import MCPServer; MCPServer('empty').run()"
RUNS = 80


def memories(tree: Path, count: int) -> list[dict[str, Any]]:
    rows: dict[str, dict[str, Any]] = {}
    for file in sorted(tree.rglob("*.py")):
        try:
            module = ast.parse(file.read_bytes())
        except SyntaxError:
            continue
        path = file.relative_to(tree).as_posix()
        for owner in (module, *(node for node in module.body if isinstance(node, ast.ClassDef))):
            prefix = f"{owner.name}." if isinstance(owner, ast.ClassDef) else ""
            for node in owner.body:
                if isinstance(node, ast.FunctionDef | ast.ClassDef):
                    for sentence in " ".join((ast.get_docstring(node) or "").split()).split(". "):
                        if 30 < len(sentence) < 400:
                            cues = [f"change how {node.name.replace('_', ' ')} works"]
                            rows[sentence] = {
                                "text": sentence,
                                "cues": cues,
                                "anchors": [f"{path}::{prefix}{node.name}"],
                            }
    found = list(rows.values())
    random.Random(1).shuffle(found)
    # Past the tree's own sentences, pairs of them make further memories.
    while len(found) < count:
        one, other = random.Random(len(found)).sample(found[: len(rows)], 2)
        found.append(one | {"text": f"{one['text']}. {other['text']}"})
    return found[:count]


def hooks(
    box: Sandbox, title: str, calls: list[tuple[str, dict[str, Any]]], target: str, before: Any = None
) -> None:
    floor, samples = [], []
    for event, payload in calls:
        if before:
            before(payload)
        floor.append(milliseconds(lambda: box.run(sys.executable, "-c", "pass")))
        samples.append(milliseconds(lambda: box.hook(event, **payload)))  # noqa: B023
    ratio = statistics.median(samples) / statistics.median(floor)
    report(title, samples, f"{ratio:.1f}x of {statistics.median(floor):.1f} ms  {target}")


async def tool(client: Client, name: str, calls: list[dict[str, Any]], title: str, target: str) -> None:
    samples = []
    for arguments in calls:
        began = time.perf_counter()
        result = await client.call_tool(name, arguments)
        samples.append((time.perf_counter() - began) * 1000)
        assert not result.is_error, result
    report(title, samples, target)


async def readiness(box: Sandbox) -> None:
    samples: dict[str, list[float]] = {"ours": [], "empty": []}
    for _ in range(9):
        for name, command in (("ours", ()), ("empty", (sys.executable, "-c", EMPTY_SERVER))):
            began = time.perf_counter()
            async with box.server(*command):
                samples[name].append((time.perf_counter() - began) * 1000)
    ours, empty = (statistics.median(each) for each in samples.values())
    report("MCP server ready", samples["ours"], f"{ours / empty:.2f}x of {empty:.0f} ms  (target 1.2x)")


def resident_megabytes(box: Sandbox) -> str:
    """Of the server that runs in the sandbox. Linux only."""
    for process in Path("/proc").glob("[0-9]*"):
        try:
            if (process / "cwd").resolve() == box.root and b"mcp" in (process / "cmdline").read_bytes():
                return f"{int((process / 'statm').read_text().split()[1]) * 4096 / 1e6:.0f} MB"
        except OSError:
            continue
    return "unknown"


async def measure(box: Sandbox, rows: list[dict[str, Any]]) -> None:
    chooser = random.Random(2)
    asked = [row["prompt"] for file in sorted(DATA.glob("recall-*/prompts.jsonl")) for row in read_rows(file)]
    facts = [row for file in sorted(DATA.glob("recall-*/memories.jsonl")) for row in read_rows(file)]
    targets = [row["anchors"][0] for row in chooser.sample(rows, RUNS)]
    prompts = [("UserPromptSubmit", {"prompt": text}) for text in chooser.sample(asked, RUNS)]
    naming = [("UserPromptSubmit", {"prompt": f"simplify `{target}`"}) for target in targets]
    reads = [
        ("PostToolUse", {"tool_name": "Read", "tool_input": {"file_path": target.partition("::")[0]}})
        for target in targets
    ]
    starts: list[tuple[str, dict[str, Any]]] = [("SessionStart", {"source": "startup"})] * 20

    def edit(payload: dict[str, Any]) -> None:
        with open(
            box.root / payload["prompt"].split("`")[1].partition("::")[0], "a", encoding="utf-8"
        ) as file:
            file.write("# edited\n")

    hooks(box, "prompt hook, no server", prompts, "(target 8x)")
    hooks(box, "prompt hook, no server, must parse", naming, "(target 15x)", edit)
    hooks(box, "read hook, no server", reads, "")
    hooks(box, "session-start hook, no server", starts, "")
    await readiness(box)
    async with box.server() as client:
        await client.call_tool("recall", {"query": "warm up"})
        await asyncio.sleep(3)
        hooks(box, "prompt hook", prompts, "(target 3x)")
        hooks(box, "read hook", reads, "")
        hooks(box, "session-start hook", starts, "")
        queries = [{"query": row["cues"][0]} for row in chooser.sample(facts, 2 * RUNS)]
        await tool(client, "recall", queries, "MCP recall, a short question", "(target 6 ms)")
        await tool(
            client, "recall", [{"query": text} for text in asked[:RUNS]], "MCP recall, a whole prompt", ""
        )
        saves = [{"text": row["text"], "cues": row["cues"]} for row in chooser.sample(facts, 2 * RUNS)]
        await tool(client, "remember", saves[:RUNS], "MCP remember", "(target 10 ms)")
        anchored = [save | {"anchors": [target]} for save, target in zip(saves[RUNS:], targets, strict=True)]
        await tool(client, "remember", anchored, "MCP remember, anchored", "")
        await asyncio.sleep(5)
        print(f"MCP server, warm: {resident_megabytes(box)}  (target 220 MB)")
    for command in (
        ["--help"],
        ["recall", "how are sessions stored?"],
        ["remember", "A note."],
        ["list"],
        ["check"],
    ):
        report(f"memoor {command[0]}", [milliseconds(lambda: box.memoor(*command)) for _ in range(5)])  # noqa: B023


def main() -> None:
    tree = Path(sys.argv[1])
    rows = memories(tree, int(sys.argv[2]) if sys.argv[2:] else 10_000)
    with sandbox(tree) as box:
        report(f"init, import and index of {len(rows):,} memories", [milliseconds(lambda: box.fill(rows))])
        asyncio.run(measure(box, rows))


if __name__ == "__main__":
    main()
