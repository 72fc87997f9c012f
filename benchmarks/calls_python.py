"""How many of the Python calls that jedi resolves the code graph finds, and how many of its edges are right.

pip install jedi
python benchmarks/calls_python.py PATH...
"""

import argparse
import ast
import random
import warnings
from collections import defaultdict
from pathlib import Path

import jedi
from calls import Call, Graph, Place, report
from jedi.inference.gradual import typeshed

Site = tuple[int, str]  # the column and name of a callee


def sites(root: Path, paths: list[str]) -> dict[Place, list[Site]]:
    found = defaultdict(list)
    for path in paths:
        try:
            text = (root / path).read_text(encoding="utf-8")
            tree = ast.parse(text)
        except (SyntaxError, ValueError):
            continue
        lines = text.split("\n")
        for node in ast.walk(tree):
            callees = [node.func] if isinstance(node, ast.Call) else getattr(node, "decorator_list", [])
            for callee in callees:
                if isinstance(callee, ast.Name | ast.Attribute):
                    line = lines[callee.end_lineno - 1]
                    column = len(line.encode()[: callee.end_col_offset].decode()) - 1
                    found[path, callee.end_lineno].append((column, ast.unparse(callee)[-60:]))
    return found


def judge(script: jedi.Script, root: Path, place: Place, site: Site) -> Call:
    def inside(names: list[jedi.api.classes.Name]) -> list[Place]:
        own = [
            name for name in names if name.line and name.module_path and name.module_path.is_relative_to(root)
        ]
        return [(name.module_path.relative_to(root).as_posix(), name.line) for name in own]

    try:
        named = script.goto(place[1], site[0], follow_imports=True)
        definitions = [name for name in named if name.type in ("function", "class")]
        variables = [name for name in named if name.type in ("statement", "param", "property")]
        values = script.infer(place[1], site[0]) if variables else []
    except Exception:  # jedi fails in many ways on odd code, and such a call is simply not judged
        return Call(place, site[1], [], [], False)
    return Call(place, site[1], inside(definitions), inside(variables + values), bool(definitions or values))


def measure(root: Path, lines: int, seed: int, verbose: bool) -> None:
    graph = Graph(root)
    everywhere = sites(root, [path for path in graph.index.files() if path.endswith(".py")])
    sample = sorted(random.Random(seed).sample(sorted(everywhere), min(lines, len(everywhere))))
    project = jedi.Project(root, added_sys_path=[str(root / "src"), str(root / "tests")])
    calls, script = [], None
    for place in sample:
        if script is None or script.path != root / place[0]:
            script = jedi.Script(
                path=root / place[0], project=project, environment=jedi.InterpreterEnvironment()
            )
        calls += [judge(script, root, place, site) for site in everywhere[place]]
    report(root.name, graph, calls, verbose)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("trees", nargs="+", type=Path)
    parser.add_argument("--lines", type=int, default=1500, help="how many lines with a call to sample")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--verbose", action="store_true", help="list missed calls and wrong edges")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    # Otherwise jedi answers for Django from the stubs that it ships, not from the tree.
    typeshed.DJANGO_INIT_PATH = Path("absent")
    for tree in options.trees:
        measure(tree.resolve(), options.lines, options.seed, options.verbose)


if __name__ == "__main__":
    main()
