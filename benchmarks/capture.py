"""How much of what is saved unasked from prompts is junk, and how many true statements are caught.

The prompts and their labels are model-written. The classifier was adjusted to the "tuning" half only.

python benchmarks/capture.py [HALF]    also lists the mistakes on that half
"""

import sys
from typing import Any

from harness import DATA, read_rows

from memoor.base.words import terms
from memoor.learn.statements import classify


def measure(name: str, rows: list[dict[str, Any]], *, lists_mistakes: bool) -> None:
    print(f"{name}: {len(rows)} prompts")
    for how in ("remember", "correction"):
        given = junk = 0
        for row in rows:
            statement = classify(row["prompt"])
            is_given = statement is not None and statement.how == how
            is_right = row.get("label") == how
            if statement and is_given and is_right and how == "remember":
                # Half a fact, or a fact with the task that followed it, is junk too.
                saved, fact = set(terms(statement.text)), set(terms(row["fact"]))
                is_right = fact <= saved and len(saved - fact) <= len(fact) // 2
            given += is_given
            junk += is_given and not is_right
            if lists_mistakes and is_given != is_right:
                print(f"    {'junk' if is_given else 'missed'}: {row['prompt']!r} -> {statement}")
        true = sum(row.get("label") == how for row in rows)
        print(f"  {how:<10} junk {junk} of {given} given; caught {given - junk} of {true}")


def main() -> None:
    rows = read_rows(DATA / "prompts-for-capture.jsonl")
    for half in ("tuning", "held-out"):
        measure(half, [row for row in rows if row["half"] == half], lists_mistakes=half in sys.argv)
    # Ordinary requests, without labels: whatever is taken from them counts as junk.
    for name in ("recall-flask", "recall-scrapy"):
        measure(name, read_rows(DATA / name / "prompts.jsonl"), lists_mistakes=name in sys.argv)


if __name__ == "__main__":
    main()
