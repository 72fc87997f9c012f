"""How fast transcripts are imported, before indexing and embeddings, and in how much memory.

    python benchmarks/transcripts.py

The hosts' files repeat the recorded sessions of the tests, each time with another prompt and a long answer.
The generic file is nothing but turns, so all of it passes redaction and is stored.
"""

import json
import tempfile
import time
import tracemalloc
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from harness import DATA, read_rows

from memoor.learn.transcripts.importing import learn_transcripts
from memoor.memory.workspace import Workspace

RECORDED = Path(__file__).parent.parent / "tests" / "learn" / "transcripts"
SENTENCES = [row["text"] for row in read_rows(DATA / "recall-flask" / "memories.jsonl")]
MEGABYTE = 1_000_000


def exchanges(form: str, root: Path) -> Iterator[str]:
    recorded = "" if form == "generic" else (RECORDED / f"{form}.jsonl").read_text(encoding="utf-8")
    recorded = recorded.replace("/home/dev/shop", json.dumps(str(root))[1:-1])
    for number in range(MEGABYTE):
        prompt, *rest = (SENTENCES[(number + step) % len(SENTENCES)] for step in range(7))
        said = {"user": f"{number}: {prompt}", "assistant": f"{number}: {' '.join(rest)}"}
        if form == "generic":
            yield "".join(
                json.dumps({"session": number // 10, "role": r, "text": t}) + "\n" for r, t in said.items()
            )
        else:
            text = recorded.replace("Fix the rounding bug in", json.dumps(said["user"])[1:-1])
            yield text.replace("Fixed: total() now", json.dumps(said["assistant"])[1:-1])


def seconds_to_import(form: str, megabytes: int) -> float:
    """Of processor time. Leaves the import's peak in `tracemalloc`, if that is running."""
    with tempfile.TemporaryDirectory() as name:
        root, path = Path(name).resolve() / "shop", Path(name) / "transcript.jsonl"
        root.mkdir()
        with path.open("wb") as file:
            texts = exchanges(form, root)
            while file.tell() < megabytes * MEGABYTE:
                file.write(next(texts).encode())
        with closing(Workspace.at(root, str(Path(name) / "store"))) as ws:
            tracemalloc.reset_peak()
            began = time.process_time()
            learnt = learn_transcripts(ws, [path])
            assert learnt.turns and not learnt.broken_rows, learnt
            return time.process_time() - began


def main() -> None:
    for form, megabytes in (("claude-code", 100), ("codex", 100), ("generic", 10)):
        speed, peaks = megabytes / seconds_to_import(form, megabytes), []
        tracemalloc.start()
        for size in (megabytes // 10, megabytes // 2):
            seconds_to_import(form, size)
            peaks.append(f"{tracemalloc.get_traced_memory()[1] / MEGABYTE:.1f} MB for {size} MB")
        tracemalloc.stop()
        print(
            f"{form}: {speed:.0f} MB a second (target 30); Python's peak memory {', '.join(peaks)}",
            flush=True,
        )


if __name__ == "__main__":
    main()
