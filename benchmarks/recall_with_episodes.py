"""The prompt gate with 1,000 episodes and a real commit history in the store.

    python benchmarks/recall_with_episodes.py flask=CLONE scrapy=CLONE

Each name is a set in `data/`, and CLONE is a git clone of that project at the set's version.
Most episodes retell one of its commits as a request and an answer, followed by small talk or by one of the
set's own unrelated prompts. The others are `data/conversations` (model-written and model-labelled), of which
the second, fourth, ... subject were held out from development.
"""

import json
import random
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from statistics import mean
from typing import Any

from harness import DATA, milliseconds, read_rows, report

from memoor.api import Memoor
from memoor.base import clock
from memoor.learn.commits import learn_git
from memoor.learn.passages import embedding
from memoor.learn.passages.passage import Passage
from memoor.learn.passages.returning import returning_to
from memoor.learn.passages.search import search
from memoor.learn.transcripts.importing import learn_transcripts
from memoor.recall import generic, ranking
from recall import figures

EPISODES = 1000
SUBJECTS = read_rows(DATA / "conversations" / "subjects.jsonl")
NEAR_MISSES = [row["prompt"] for row in read_rows(DATA / "conversations" / "near-misses.jsonl")]
STOCK_ANSWERS = (
    "Done.",
    "All tests pass, and the linter reports nothing.",
    "Understood. I will leave the rest as it is; say if you would like it done another way.",
    "That is finished and committed on this branch. Nothing else was affected.",
)
# What the gate adds to a hook that has already ranked memories in its own process.
ALONE = """
import sys, time
import memoor.assist.moments, memoor.learn.episodes
from memoor.memory.workspace import Workspace
ws = Workspace.at(sys.argv[1], sys.argv[2])
ws.resource(memoor.learn.episodes.Episodes)
began = time.perf_counter()
from memoor.learn.passages.returning import returning_to
returning_to(ws, None, "", sys.argv[3], "new")
print((time.perf_counter() - began) * 1000)
"""


def conversations(memoor: Memoor, asides: list[str]) -> Iterator[tuple[str, str, list[str]]]:
    """Each with its session and time."""
    chance = random.Random(0)
    by_people = (commit for commit in memoor.workspace.history.commits() if not commit.is_automatic)
    for commit in islice(by_people, EPISODES - len(SUBJECTS)):
        answer = f"{commit.body}\n\nI changed {', '.join(commit.files[:5])}, and the tests pass."
        small_talk = [text for _ in "12" for text in (chance.choice(asides), chance.choice(STOCK_ANSWERS))]
        yield commit.hash, commit.time, [commit.subject, answer, *small_talk]
    for number, subject in enumerate(SUBJECTS):
        yield (
            f"subject-{number}",
            "2026-03-02",
            [subject["prompt"], subject["answer"], "thanks", "Glad to help."],
        )
        if subject["amendment"]:
            yield f"amended-{number}", "2026-05-04", [subject["amendment"], chance.choice(STOCK_ANSWERS)]


def fill(memoor: Memoor, memories: list[dict[str, Any]], asides: list[str], folder: Path) -> None:
    learn_git(memoor.workspace)
    turns = [
        {
            "session": session,
            "role": ("user", "assistant")[n % 2],
            "time": clock.seconds(clock.parse(at)) + n,
            "text": text,
        }
        for session, at, texts in conversations(memoor, asides)
        for n, text in enumerate(texts)
    ]
    kept = [{field: row[field] for field in ("text", "kind", "anchors", "cues")} for row in memories]
    for name, rows in (("turns", turns), ("memories", kept)):
        (folder / name).write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    learn_transcripts(memoor.workspace, [folder / "turns"])
    memoor.import_file(folder / "memories")
    memoor.index(graph_only=True)


def is_right(number: int, passage: Passage | None) -> bool:
    """For an amended subject, only the amendment is."""
    session = f"{'amended' if SUBJECTS[number]['amendment'] else 'subject'}-{number}"
    return passage is not None and passage.session == session and len(passage.text) > len("Glad to help.")


def measure(memoor: Memoor, keys: dict[str, str], prompts: list[dict[str, Any]], *, with_model: bool) -> None:
    ws, name = memoor.workspace, memoor.settings().model
    vectors = memoor.meaning.for_query() if with_model else None
    model = vectors.model if vectors else None
    embedding.fill(ws, model, name)

    def gate(prompt: str) -> Passage | None:
        return returning_to(ws, model, name, prompt, "new")

    before = [
        [keys[each.memory.text] for each in ranking.for_prompt(ws, vectors, row["prompt"])] for row in prompts
    ]
    after = [
        ["passage"] * bool(gate(row["prompt"])) + some for row, some in zip(prompts, before, strict=True)
    ]
    print(
        f"  memories alone {figures(prompts, before)}\n  with the past  {figures(prompts, after)} (silence: 0.90)"
    )
    print(f"  silence on near misses {mean(gate(prompt) is None for prompt in NEAR_MISSES):.2f}")
    for kind in ("looking_back", "same_subject"):
        given = [gate(subject[kind]) for subject in SUBJECTS]
        right = [is_right(number, passage) for number, passage in enumerate(given)]
        first = [
            is_right(n, next(iter(search(ws, model, name, each[kind])), None))
            for n, each in enumerate(SUBJECTS)
        ]
        print(f"  {kind}: delivered {mean(right[::2]):.2f}, held out {mean(right[1::2]):.2f},", end=" ")
        print(
            f"wrong {sum(map(bool, given)) - sum(right)} of {len(given)}; first in a search {mean(first):.2f}"
        )
    texts = [row["prompt"] for row in prompts]
    if model:
        asked = {text: model.embed(text) for text in texts}
        times = [
            milliseconds(partial(returning_to, ws, model, name, t, "new", vector=asked[t])) for t in texts
        ]
        report("  the gate in a server", times, "target 2")
    else:
        command = [sys.executable, "-c", ALONE, str(ws.root), str(ws.project.home)]
        report(
            "  the gate in a hook",
            [float(subprocess.check_output([*command, t])) for t in texts[:25]],
            "target 8",
        )


def main() -> None:
    for name, _, clone in (argument.partition("=") for argument in sys.argv[1:]):
        memories, prompts = (
            read_rows(DATA / f"recall-{name}" / f"{part}.jsonl") for part in ("memories", "prompts")
        )
        asides = [*generic.PROMPTS, *(row["prompt"] for row in prompts if not row["relevant"])]
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)
            subprocess.run(["git", "clone", "-q", clone, folder / name], check=True)
            with Memoor(folder / name, str(folder / "store")) as memoor:
                fill(memoor, memories, asides, folder)
                for with_model in (True, False):
                    print(f"{name}, {'with' if with_model else 'without'} the model:")
                    measure(
                        memoor, {row["text"]: row["key"] for row in memories}, prompts, with_model=with_model
                    )


if __name__ == "__main__":
    main()
