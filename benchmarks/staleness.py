"""False alarms, misses and followed moves, through the `memoor` command.

    python benchmarks/staleness.py SOURCES

SOURCES holds the unpacked packages Django-4.0.2, Django-4.0.3, Django-5.1, Django-5.2, flask-2.3.3,
flask-3.0.0 and trpc (@trpc/server 10.45.2). They are copied, never changed.

The judge is Python's `ast`, and shares no code with memoor:

- A *function* is every `def` of one qualified name in a file, outside other functions. Its *shape* is
  their syntax trees without the defined name, docstrings and the `u` string prefix.
- It is *non-trivial* when no other function of its tree has its shape, and its body has two statements
  or more, or one that holds a call, operator, comparison, subscript or comprehension and is no `raise`.
- It has *moved* when its name is gone from its file, and its shape is at a place that did not have it
  before, under the same last name or, for a non-trivial function, under any.
- It is *stale* when its shape differs in place, or it is gone and has not moved.
- A *false alarm* is `changed` or `missing` for a function that is not stale, a trivial one that moved
  included. A *miss* is no alarm for one that is stale. A *wrong place* is `moved` to anywhere else than
  the judge's places.

Synthetic edits rename, move, rename and move, or delete seeded non-trivial functions, so the right answer
is known; following a deleted one anywhere is a wrong place. `ast` cannot read TypeScript: there a function
is a top-level `function` declaration without overloads, non-trivial when it is unique and has five lines.
"""

import argparse
import ast
import json
import random
import re
import shutil
import subprocess
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from harness import Sandbox, milliseconds, sandbox

SEED = 1
PAIRS = (
    ("Django-4.0.2", "Django-4.0.3", "django"),
    ("Django-5.1", "Django-5.2", "django"),
    ("flask-2.3.3", "flask-3.0.0", "src"),
)
MOST_ANCHORS = 1500
MOST_EDITS = 400
EDITS = ("rename", "move", "both", "delete")
ALARMS = ("changed", "missing")

Def = ast.FunctionDef | ast.AsyncFunctionDef
COMPUTING = (ast.Call, ast.BinOp, ast.BoolOp, ast.UnaryOp, ast.Compare, ast.Subscript, ast.comprehension)
DECLARATION = re.compile(r"(?m)^(?:export )?(?:async )?function (\w+)\b.*\n(?:(?:[ )>].*|}.*[{(,]|)\n)*?}\n")


class Function(NamedTuple):
    shape: str
    substantial: bool
    lines: range | None
    """Counted from 0. None where it cannot be cut out in one piece."""


class Verdict(NamedTuple):
    state: str = "fresh"
    now: str | None = None


Functions = dict[str, Function]
Places = dict[str, set[str]]
"""For each anchor, where its unchanged code is afterwards: nowhere if it is stale."""


def definitions(node: ast.AST, prefix: str = "") -> Iterator[tuple[str, Def]]:
    for child in ast.iter_child_nodes(node):
        if isinstance(child, Def):
            yield prefix + child.name, child
        elif not isinstance(child, ast.expr):
            yield from definitions(
                child, f"{prefix}{child.name}." if isinstance(child, ast.ClassDef) else prefix
            )


def shape(function: Def) -> str:
    function.name = ""
    for node in ast.walk(function):
        if isinstance(node, Def | ast.ClassDef) and ast.get_docstring(node) is not None:
            del node.body[0]
        elif isinstance(node, ast.Constant):
            node.kind = None
    return ast.dump(function)


def is_substantial(function: Def) -> bool:
    computing = (each for each in function.body if not isinstance(each, ast.Raise))
    return len(function.body) > 1 or any(
        isinstance(n, COMPUTING) for each in computing for n in ast.walk(each)
    )


def python_functions(root: Path, package: str) -> Functions:
    found = {}
    for file in sorted((root / package).rglob("*.py")):
        by_name = defaultdict(list)
        for name, node in definitions(ast.parse(file.read_bytes())):
            by_name[name].append(node)
        for name, nodes in by_name.items():
            first = min(each.lineno for each in (nodes[0], *nodes[0].decorator_list))
            whole = len(nodes) == 1 and nodes[0].col_offset == 4 * name.count(".")
            lines = range(first - 1, nodes[0].end_lineno or first) if whole else None
            target = f"{file.relative_to(root).as_posix()}::{name}"
            found[target] = Function("".join(map(shape, nodes)), any(map(is_substantial, nodes)), lines)
    return found


def typescript_functions(root: Path, package: str) -> Functions:
    found = {}
    for file in sorted((root / package).rglob("*.ts")):
        text = file.read_text(encoding="utf-8")
        for match in DECLARATION.finditer(text):
            if len(re.findall(rf"\bfunction {match[1]}\b", text)) == 1:
                first, count = text.count("\n", 0, match.start()), match[0].count("\n")
                code = "".join(text[match.end(1) : match.end()].split())
                target = f"{file.relative_to(root).as_posix()}::{match[1]}"
                found[target] = Function(code, count >= 5, range(first, first + count))
    return found


def non_trivial(functions: Functions) -> set[str]:
    copies = Counter(each.shape for each in functions.values())
    return {target for target, each in functions.items() if each.substantial and copies[each.shape] == 1}


def last_name(target: str) -> str:
    return re.split(r"::|\.", target)[-1]


def true_places(targets: list[str], old: Functions, new: Functions) -> Places:
    arrivals = defaultdict(set)
    for target, function in new.items():
        if target not in old or old[target].shape != function.shape:
            arrivals[function.shape].add(target)
    distinct, places = non_trivial(old), {}
    for target in targets:
        if target in new:
            places[target] = {target} if new[target].shape == old[target].shape else set()
        else:
            candidates = arrivals[old[target].shape]
            places[target] = {
                t for t in candidates if target in distinct or last_name(t) == last_name(target)
            }
    return places


def anchor(box: Sandbox, targets: list[str]) -> None:
    box.environment["MEMOOR_MODEL"] = "off"
    rows = "".join(
        json.dumps({"text": f"Note {n}", "anchors": [each]}) + "\n" for n, each in enumerate(targets)
    )
    took = milliseconds(lambda: box.memoor("import", "-", stdin=rows))
    print(f"  import of {len(targets):,} anchors, with the first indexing: {took / 1000:.1f} s", flush=True)


def check(box: Sandbox) -> dict[str, Verdict]:
    verdicts: dict[str, Verdict] = defaultdict(Verdict)

    def run() -> None:
        try:
            output = box.memoor("check", "--json")
        except subprocess.CalledProcessError as error:
            if error.returncode != 1 or not error.stdout:
                raise
            output = error.stdout
        verdicts.update({row["target"]: Verdict(row["problem"], row["now"]) for row in json.loads(output)})

    print(
        f"  check: {milliseconds(run) / 1000:.1f} s, and again {milliseconds(run) / 1000:.1f} s", flush=True
    )
    return verdicts


def tally(places: Places, verdicts: dict[str, Verdict], followable: set[str]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for target, right in places.items():
        state, now = verdicts[target]
        moved = bool(right) and target not in right and target in followable
        faults = {
            "false alarms": bool(right) and state in ALARMS,
            "misses": not right and state not in ALARMS,
            "wrong places": state == "moved" and now not in right,
        }
        counts.update({"anchors": 1, "stale": int(not right), "moves": int(moved)})
        counts.update({"followed": int(moved and state == "moved" and now in right)})
        for fault in filter(faults.__getitem__, faults):
            counts[fault] += 1
            print(f"    {fault}: {target} is {state}, now {now}; the judge says {sorted(right) or 'stale'}")
    print("  " + ", ".join(f"{name} {count:,}" for name, count in counts.items()), flush=True)
    return counts


def release_pair(before: Path, after: Path, package: str) -> Counter[str]:
    print(f"{before.name} to {after.name}", flush=True)
    old, new = python_functions(before, package), python_functions(after, package)
    targets = random.Random(SEED).sample(sorted(old), min(len(old), MOST_ANCHORS))
    with sandbox(before) as box:
        anchor(box, targets)
        for entry in box.root.iterdir():
            if entry.name != ".git":
                shutil.rmtree(entry) if entry.is_dir() else entry.unlink()
        shutil.copytree(after, box.root, symlinks=True, dirs_exist_ok=True)
        return tally(true_places(targets, old, new), check(box), non_trivial(old))


def renamed(code: str, name: str, new_name: str, *, is_method: bool) -> str:
    """As an editor's rename would leave it: the definition and its uses of itself."""
    callers = r"\bself\.|\bcls\." if is_method else r"(?<![\w.'\"`])"
    followers = "(<." if DECLARATION.match(f"{code}\n") else "("
    return re.sub(rf"(\bdef |\bfunction |{callers}){name}(?=[{followers}])", rf"\g<1>{new_name}", code)


def edit(root: Path, functions: Functions, targets: list[str]) -> Places:
    """A method is only renamed, since it needs its class. A function moves to the end of another file."""
    chance, places = random.Random(SEED), {}
    paths = sorted({target.partition("::")[0] for target in functions})
    files = {path: (root / path).read_text(encoding="utf-8").split("\n") for path in paths}
    taken = set(functions)
    for number, target in enumerate(targets):
        path, _, name = target.partition("::")
        span, leaf = functions[target].lines or range(0), last_name(target)
        kind = "rename" if "." in name else EDITS[number % len(EDITS)]
        code = "\n".join(files[path][span.start : span.stop])
        if kind in ("rename", "both"):
            code = renamed(code, leaf, f"{leaf}_v{number}", is_method="." in name)
            name = f"{name}_v{number}"
        # Blank lines keep the other functions' line numbers true.
        files[path][span.start : span.stop] = [code if kind == "rename" else "", *[""] * (len(span) - 1)]
        if kind in ("move", "both"):
            path = chance.choice(
                [other for other in paths if other != path and f"{other}::{name}" not in taken]
            )
            files[path] += ["", code, ""]
        taken.add(f"{path}::{name}")
        places[target] = set() if kind == "delete" else {f"{path}::{name}"}
    for path, lines in files.items():
        (root / path).write_text("\n".join(lines), encoding="utf-8")
    return places


def synthetic(tree: Path, read: Callable[[Path, str], Functions], package: str) -> Counter[str]:
    print(f"Synthetic edits of {tree.name}/{package}", flush=True)
    functions = read(tree, package)
    editable = sorted(target for target in non_trivial(functions) if functions[target].lines)
    random.Random(SEED).shuffle(editable)
    methods = [target for target in editable if "." in target.partition("::")[2]]
    targets = [target for target in editable if target not in methods][:MOST_EDITS] + methods[
        : MOST_EDITS // 4
    ]
    with sandbox(tree) as box:
        anchor(box, targets)
        return tally(edit(box.root, functions, targets), check(box), set(targets))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("sources", type=Path)
    sources = parser.parse_args().sources
    real = sum((release_pair(sources / a, sources / b, package) for a, b, package in PAIRS), Counter[str]())
    python = synthetic(sources / "Django-5.2", python_functions, "django")
    typescript = synthetic(sources / "trpc", typescript_functions, "src")
    share = real["false alarms"] / real["anchors"]
    print(
        f"\nFalse alarms: {real['false alarms']} of {real['anchors']:,}, {share:.2%} (target: at most 0.2%)"
    )
    print(f"Misses: {real['misses']} of {real['stale']} stale (target: at most 1)")
    for name, counts in (
        ("releases", real),
        ("synthetic Python", python),
        ("synthetic TypeScript", typescript),
        ("all", real + python + typescript),
    ):
        followed = f"{counts['followed']} of {counts['moves']}, {counts['followed'] / counts['moves']:.1%}"
        print(
            f"Followed, {name}: {followed} (target: 98%); wrong places: {counts['wrong places']} (target: 0)"
        )


if __name__ == "__main__":
    main()
