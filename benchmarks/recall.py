"""Recall quality through the hook and the command line.

    python benchmarks/recall.py flask=TREE scrapy=TREE trpc=TREE

Each name is a set in `data/`, and TREE is the unpacked source package that its anchors point into.
"""

import asyncio
import json
import re
import sys
from pathlib import Path
from typing import Any

from harness import DATA, Sandbox, read_rows, sandbox


def figures(prompts: list[dict[str, Any]], delivered: list[list[str]]) -> dict[str, float]:
    pairs = [(prompt["relevant"], keys[:3]) for prompt, keys in zip(prompts, delivered, strict=True)]
    shares = {
        "hit": [relevant[0] in keys for relevant, keys in pairs if relevant],
        "silence": [not keys for relevant, keys in pairs if not relevant],
        "precision": [key in relevant for relevant, keys in pairs for key in keys],
    }
    return {name: round(sum(values) / max(len(values), 1), 2) for name, values in shares.items()}


async def measure(name: str, box: Sandbox, *, cues: bool) -> None:
    memories, prompts = (
        read_rows(DATA / f"recall-{name}" / f"{part}.jsonl") for part in ("memories", "prompts")
    )
    fields = ("text", "kind", "anchors", "cues") if cues else ("text", "kind", "anchors")
    box.fill({field: row[field] for field in fields} for row in memories)
    by_text = {row["text"]: row["key"] for row in memories}
    keys = {row["id"]: by_text[row["text"]] for row in json.loads(box.memoor("list", "--json"))}

    def hooked(some: list[dict[str, Any]]) -> dict[str, float]:
        texts = [box.hook("UserPromptSubmit", prompt=prompt["prompt"]) for prompt in some]
        return figures(
            some, [[keys[each] for each in re.findall(r"(?m)^- \[(\w+)\]", text)] for text in texts]
        )

    answers = [
        json.loads(box.memoor("recall", "--json", "--limit", 3, "--", row["prompt"])) for row in prompts
    ]
    recalled = figures(
        prompts, [[keys[hit["id"]] for hit in answer if hit["id"] in keys] for answer in answers]
    )
    print(f"{name}: recall --limit 3 {'with' if cues else 'without'} cues: hit {recalled['hit']}", end=" ")
    print(f"(target {0.93 if cues else 0.75}), silence {recalled['silence']}", flush=True)
    if not cues:
        return
    print(f"{name}: hook without the model: {hooked(prompts)} (target: silence 0.90)", flush=True)
    foreign = [
        {"prompt": row["prompt"], "relevant": []}
        for other in sorted(DATA.glob("recall-*"))
        for row in read_rows(other / "prompts.jsonl")
        if other.name != f"recall-{name}" and row["relevant"]
    ]
    async with box.server() as client:
        await client.call_tool("recall", {"query": "warm up"})
        print(f"{name}: hook: {hooked(prompts)} (targets 0.85, 0.90, 0.70)")
        print(
            f"{name}: hook, silence on the other sets' labelled prompts: {hooked(foreign)['silence']}",
            flush=True,
        )


def main() -> None:
    for name, _, tree in (argument.partition("=") for argument in sys.argv[1:]):
        for cues in (True, False):
            with sandbox(Path(tree)) as box:
                asyncio.run(measure(name, box, cues=cues))


if __name__ == "__main__":
    main()
