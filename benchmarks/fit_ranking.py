"""Fit the weights in `memoor.recall.ranking`, and cross-validate them between sets.

    python benchmarks/fit_ranking.py flask=TREE scrapy=TREE

The model is a conditional logit over the candidates and silence. Labelled prompts alone would teach it
that a short prompt is chatter and a long one has an answer, so each set is also asked
- its own cues, each held out of its memory, as short prompts that have an answer;
- the other sets' labelled prompts, as long ones that have none;
- its prompts again, of a store without cues.
A store of eight memories is only evaluated, with the lower gate that small stores get.
"""

import random
import sys
import tempfile
from typing import Any, NamedTuple

import numpy as np
from harness import DATA, read_rows
from numpy.typing import NDArray

from memoor.api import Memoor
from memoor.memory import transfer
from memoor.recall.ranking import WITH_MODEL, WITHOUT_MODEL, Weights, gate_for, passes
from memoor.recall.signals import Doubts, Signals, gather

Array = NDArray[np.float64]
Row = dict[str, Any]

DEPTH = 12
RIDGE = 0.01
SIDE_WEIGHT = 0.07


class Case(NamedTuple):
    group: str
    features: Array
    """A row for each candidate, then one for silence."""
    keys: list[str]
    relevant: list[str]
    size: int


def cases(tree: str, home: str, memories: list[Row], asked: dict[str, list[Row]]) -> dict[bool, list[Case]]:
    """By whether the model is used."""
    found: dict[bool, list[Case]] = {True: [], False: []}
    key_of = {row["text"]: row["key"] for row in memories}
    with Memoor(tree, home) as memoor:
        ws = memoor.workspace
        ws.run(lambda: transfer.import_rows(ws, "set", list(enumerate(memories))))
        ws.code.refresh()
        vectors = memoor.meaning.vectors()
        assert vectors is not None, "the embedding model is needed"
        vectors.fill()
        for group, row, with_model in ((g, r, m) for g, rows in asked.items() for r in rows for m in found):
            candidates, doubts, _ = gather(ws, vectors if with_model else None, row["prompt"], DEPTH)
            rows = [[*each.signals, *[0.0] * len(doubts)] for each in candidates]
            features = np.array([*rows, [*[0.0] * len(Signals._fields), *doubts]])
            keys = [key_of[each.entry.memory.text] for each in candidates]
            relevant = [key for key in row["relevant"] if key in key_of.values()]
            found[with_model].append(Case(group, features, keys, relevant, len(memories)))
    return found


def collect(name: str, tree: str, others: list[str]) -> dict[bool, list[Case]]:
    memories, prompts = (
        read_rows(DATA / f"recall-{name}" / f"{part}.jsonl") for part in ("memories", "prompts")
    )
    foreign = [
        row | {"relevant": []}
        for other in others
        for row in read_rows(DATA / f"recall-{other}/prompts.jsonl")
    ]
    held_out = [{"prompt": row["cues"][0], "relevant": [row["key"]]} for row in memories]
    few = random.Random(1).sample(memories, 8)
    about_few = [row for row in prompts + held_out if {*row["relevant"][:1]} <= {each["key"] for each in few}]
    stores = [
        (memories, {"main": prompts, "foreign": [row for row in foreign if row["type"] != "none"]}),
        ([row | {"cues": row["cues"][1:]} for row in memories], {"cue": held_out}),
        ([row | {"cues": []} for row in memories], {"no cues": prompts}),
        ([row | {"cues": row["cues"][1:]} for row in few], {"few": about_few + prompts[::3]}),
    ]
    found: dict[bool, list[Case]] = {True: [], False: []}
    for rows, asked in stores:
        with tempfile.TemporaryDirectory() as home:
            for with_model, more in cases(tree, home, rows, asked).items():
                found[with_model] += more
    return found


def fit(training: list[Case]) -> Array:
    """Newton's method on the penalised likelihood."""
    weights = np.zeros(training[0].features.shape[1])
    for _ in range(25):
        gradient, curvature = RIDGE * weights, RIDGE * np.eye(len(weights))
        for case in (case for case in training if case.group != "few"):
            wanted = np.array(
                [(key in case.relevant) * (0.3 + 0.7 * (key in case.relevant[:1])) for key in case.keys]
            )
            wanted = np.append(wanted, float(not wanted.any()))
            odds = np.exp(case.features @ weights - (case.features @ weights).max())
            share, importance = odds / odds.sum(), 1.0 if case.group == "main" else SIDE_WEIGHT
            centred = case.features - share @ case.features
            gradient += importance * case.features.T @ (share - wanted / wanted.sum())
            curvature += importance * centred.T @ (centred * share[:, None])
        step = np.linalg.solve(curvature, gradient)
        weights -= step / max(1.0, np.abs(step).max() / 2)
    return weights


def evaluate(testing: list[Case], weights: Array, model: Weights) -> str:
    outcomes: dict[str, list[bool]] = {}
    for case in testing:
        scores = case.features @ weights
        leads = scores[:-1] - scores[-1]
        best = np.argsort(-leads)[:3]
        said = [case.keys[i] for i in best if passes(leads[i], leads.max(), gate_for(model, case.size))]
        if case.relevant:
            outcomes.setdefault(f"{case.group} hit", []).append(case.relevant[0] in said)
            outcomes.setdefault(f"{case.group} top3", []).append(
                case.relevant[0] in [case.keys[i] for i in best]
            )
        else:
            outcomes.setdefault(f"{case.group} silence", []).append(not said)
        if case.group == "main":
            outcomes.setdefault("main precision", []).extend(key in case.relevant for key in said)
    return ", ".join(f"{name} {np.mean(values):.2f}" for name, values in sorted(outcomes.items()) if values)


def main() -> None:
    trees = dict(argument.split("=", 1) for argument in sys.argv[1:])
    sets = {
        name: collect(name, tree, [other for other in trees if other != name]) for name, tree in trees.items()
    }
    for with_model in (True, False):
        weights = fit([case for found in sets.values() for case in found[with_model]])
        print("with" if with_model else "without", "the model:")
        print(" ", dict(zip(Signals._fields + Doubts._fields, weights.round(1).tolist(), strict=True)))
        for name, found in sets.items():
            elsewhere = fit([case for other in sets if other != name for case in sets[other][with_model]])
            model = WITH_MODEL if with_model else WITHOUT_MODEL
            print(f"  {name}, fitted on the other sets: {evaluate(found[with_model], elsewhere, model)}")


if __name__ == "__main__":
    main()
