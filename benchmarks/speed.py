"""Speed of hooks, MCP tools and commands on a store of 10,000 memories, beside the floor in the same run.

    python benchmarks/speed.py TREE [MEMORIES]

TREE is a large Python source tree, such as Django's. The memories are its docstrings' sentences, each anchored
to the function that it describes; the prompts are those of the recall sets. Run it on a quiet machine.
"""

import ast
import asyncio
import random
import statistics
import subprocess
import sys
import time
from functools import partial
from pathlib import Path
from typing import Any

from harness import DATA, SCRIPTS, Sandbox, milliseconds, read_rows, report, sandbox

from mcp import Client
from memoor.api import Memoor
from memoor.base.database import transaction
from memoor.learn.episodes import CHANGE, EDIT, READ, Action, Episodes, Observation, Turn

EMPTY_SERVER = "from mcp.server.mcpserver import MCPServer; MCPServer('empty').run()"
RUNS = 80
Calls = list[tuple[str, dict[str, Any]]]
"""Events with their payloads. A payload's `file` is changed before it is sent."""
STARTS: Calls = [("SessionStart", {"source": "startup"})] * 20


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


def hooks(box: Sandbox, title: str, calls: Calls, target: str) -> None:
    floor, samples = [], []
    for event, payload in calls:
        if "file" in payload:
            with open(box.root / payload["file"], "a", encoding="utf-8") as file:
                file.write("# edited\n")
        floor.append(milliseconds(lambda: box.run(sys.executable, "-c", "pass")))
        samples.append(milliseconds(partial(box.hook, event, **payload)))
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


def fill_past(box: Sandbox, paths: list[str], sentences: list[str]) -> None:
    """A thousand episodes with a hundred tool events each."""
    chooser = random.Random(3)
    with Memoor(box.root, box.environment["MEMOOR_HOME"]) as memoor:
        episodes = memoor.workspace.resource(Episodes)
        with transaction(episodes.db):
            for number in range(1000):
                episode, now = episodes.open(f"session-{number}", "claude-code"), time.time()
                said = [Turn(role, role, now, chooser.choice(sentences)) for role in ("user", "assistant")]
                episodes.add_turns(episode, said)
                for path in chooser.choices(paths, k=100):
                    episodes.add_action(episode, Action(chooser.choice((READ, EDIT)), path))
                episodes.observe(
                    Observation(f"change {episode} {path}", CHANGE, now, "", path, episode), [path]
                )
    box.memoor("index")


async def tools(box: Sandbox, targets: list[str], prompts: Calls) -> None:
    chooser = random.Random(2)
    facts = [row for file in sorted(DATA.glob("recall-*/memories.jsonl")) for row in read_rows(file)]
    async with box.server() as client:
        await client.call_tool("recall", {"query": "warm up"})
        await asyncio.sleep(4)
        queries = [{"query": row["cues"][0]} for row in chooser.sample(facts, 2 * RUNS)]
        await tool(client, "recall", queries, "MCP recall, a short question", "(target 6 ms)")
        await tool(
            client, "recall", [{"query": each["prompt"]} for _, each in prompts], "MCP recall, a prompt", ""
        )
        saves = [{"text": row["text"], "cues": row["cues"]} for row in chooser.sample(facts, 2 * RUNS)]
        await tool(client, "remember", saves[:RUNS], "MCP remember", "(target 10 ms)")
        anchored = [save | {"anchors": [target]} for save, target in zip(saves[RUNS:], targets, strict=True)]
        await tool(client, "remember", anchored, "MCP remember, anchored", "")
        await asyncio.sleep(8)
        print(f"MCP server, warm: {resident_megabytes(box)}  (target 220 MB)")
        hooks(box, "prompt hook", prompts, "(target 3x)")
        hooks(box, "session-start hook", STARTS, "")


async def measure(box: Sandbox, rows: list[dict[str, Any]]) -> None:
    chooser = random.Random(2)
    asked = [row["prompt"] for file in sorted(DATA.glob("recall-*/prompts.jsonl")) for row in read_rows(file)]
    targets = [row["anchors"][0] for row in chooser.sample(rows, RUNS)]
    paths = [target.partition("::")[0] for target in targets]
    prompts: Calls = [("UserPromptSubmit", {"prompt": text}) for text in chooser.sample(asked, RUNS)]
    naming: Calls = [
        ("UserPromptSubmit", {"prompt": f"simplify `{t}`", "file": p})
        for t, p in zip(targets, paths, strict=True)
    ]
    reads: Calls = [
        ("PostToolUse", {"tool_name": "Read", "tool_input": {"file_path": path}}) for path in paths
    ]
    appended = {"old_string": "", "new_string": "# edited\n"}
    edits: Calls = [
        ("PostToolUse", {"tool_name": "Edit", "tool_input": {"file_path": path} | appended, "file": path})
        for path in paths
    ]
    failure = {"tool_name": "Bash", "tool_input": {"command": "pytest -q"}}
    commands: Calls = [
        ("PostToolUseFailure", failure | {"error": f"E   KeyError: '{path}'"}) for path in paths
    ]

    await readiness(box)
    await tools(box, targets, prompts)
    hooks(box, "prompt hook, no server", prompts, "(target 8x)")
    hooks(box, "prompt hook, no server, must parse", naming, "(target 15x)")
    hooks(box, "read hook, no server", reads[:30], "")
    hooks(box, "session-start hook, no server", STARTS, "")
    for command in (
        ["--help"],
        ["recall", "how are sessions stored?"],
        ["remember", "A note."],
        ["list"],
        ["check"],
    ):
        report(f"memoor {command[0]}", [milliseconds(partial(box.memoor, *command)) for _ in range(3)])
    fill_past(box, paths, [row["text"] for row in rows])
    async with box.server() as client:
        await client.call_tool("recall", {"query": "warm up"})
        await asyncio.sleep(4)
        for name, calls in (
            ("read", reads),
            ("edit", edits),
            ("failed-command", commands),
            ("prompt", prompts),
        ):
            hooks(box, f"{name} hook, 100,000 events", calls, "(target 3x)")
        workers = subprocess.Popen(
            [SCRIPTS / "memoor", "index", "--graph-only", "--home", box.root.parent / "other"],
            cwd=box.root,
            stdout=subprocess.DEVNULL,
        )
        hooks(box, "prompt hook, while a cold index runs", prompts[:40], "")
        workers.wait()


def main() -> None:
    tree = Path(sys.argv[1])
    rows = memories(tree, int(sys.argv[2]) if sys.argv[2:] else 10_000)
    with sandbox(tree) as box:
        report(f"init, import and index of {len(rows):,} memories", [milliseconds(lambda: box.fill(rows))])
        asyncio.run(measure(box, rows))


if __name__ == "__main__":
    main()
