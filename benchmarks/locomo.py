"""Recall of past conversations on LoCoMo, through the generic import and `recall`.

    python benchmarks/locomo.py PATH/locomo10.json [--without-model]

LoCoMo and its labels are by Maharana, Lee, Tulyakov, Bansal, Barbieri and Fang (2024; snap-research/LoCoMo,
CC BY-NC 4.0), and are not part of this project. Each conversation gets a store of its own, a photo is its
caption, and categories 1 to 4 are scored. The ranking was developed on the first, third, ... conversation;
the others are held out.
"""

import json
import os
import re
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from statistics import mean
from typing import Any

from memoor.api import Memoor

TURNS, SESSIONS = 10, 5
# Enough results to hold five distinct sessions.
RESULTS = 50


def rows(sample: dict[str, Any]) -> Iterator[dict[str, str]]:
    conversation = sample["conversation"]
    for name in (name for name in conversation if re.fullmatch(r"session_\d+", name)):
        moment = datetime.strptime(conversation[f"{name}_date_time"], "%I:%M %p on %d %B, %Y")
        for turn in conversation[name]:
            photo = f" [photo: {turn['blip_caption']}]" if turn.get("blip_caption") else ""
            said = {"speaker": turn["speaker"], "time": moment.isoformat(), "text": turn["text"] + photo}
            yield {"session": session_of(turn["dia_id"]), "turn": turn["dia_id"]} | said


def session_of(turn: str) -> str:
    return turn.partition(":")[0]


def questions(sample: dict[str, Any]) -> Iterator[tuple[str, set[str]]]:
    """Each with its evidence turns. A few labels hold several turns, and a few questions have none."""
    for row in sample["qa"]:
        evidence = set(re.findall(r"D\d+:\d+", " ".join(row["evidence"])))
        if row["category"] <= 4 and evidence:
            yield row["question"], evidence


@contextmanager
def imported(sample: dict[str, Any]) -> Iterator[Memoor]:
    with tempfile.TemporaryDirectory() as name:
        root, file = Path(name) / "project", Path(name) / "conversation.jsonl"
        root.mkdir()
        file.write_text("".join(json.dumps(row) + "\n" for row in rows(sample)), encoding="utf-8")
        with Memoor(root, str(Path(name) / "store")) as memoor:
            memoor.past.learn_transcripts([file])
            memoor.index()
            yield memoor


def recalls(evidence: set[str], turns: list[str]) -> tuple[float, float]:
    """The share of the evidence turns, and of their sessions, that comes early enough."""
    wanted, sessions = set(map(session_of, evidence)), [*dict.fromkeys(map(session_of, turns))]
    return (
        len(evidence.intersection(turns[:TURNS])) / len(evidence),
        len(wanted.intersection(sessions[:SESSIONS])) / len(wanted),
    )


def measure(sample: dict[str, Any]) -> Iterator[tuple[float, float]]:
    with imported(sample) as memoor:
        for question, evidence in questions(sample):
            yield recalls(
                evidence, [str(each.to_json()["turn"]) for each in memoor.recall(question, RESULTS)]
            )


def main() -> None:
    if "--without-model" in sys.argv:
        os.environ["MEMOOR_MODEL"] = "off"
    samples = json.loads(Path(sys.argv[1]).read_bytes())
    halves = {"development": samples[::2], "held out": samples[1::2]}
    results = {name: [pair for sample in half for pair in measure(sample)] for name, half in halves.items()}
    for name, pairs in (results | {"all": results["development"] + results["held out"]}).items():
        turn, session = map(mean, zip(*pairs, strict=True))
        print(f"{name}, {len(pairs)} questions: turn recall@{TURNS} {turn:.3f} (target 0.75),", end=" ")
        print(f"session recall@{SESSIONS} {session:.3f} (target 0.90)")


if __name__ == "__main__":
    main()
