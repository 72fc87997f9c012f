"""How many of the calls that the TypeScript compiler resolves the code graph finds, and how many are right.

Run it from a folder in which `npm install typescript@5` has been run:

python benchmarks/calls_typescript.py PATH...
"""

import argparse
import json
import subprocess
from pathlib import Path

from calls import Call, Graph, report


def measure(root: Path, verbose: bool) -> None:
    graph = Graph(root)
    paths = [path for path in graph.index.files() if path.endswith((".ts", ".tsx"))]
    oracle = ["node", str(Path(__file__).with_suffix(".cjs")), str(root)]
    done = subprocess.run(
        oracle, input=json.dumps(paths), stdout=subprocess.PIPE, encoding="utf-8", check=True
    )
    calls = [Call(tuple(place), *rest) for place, *rest in json.loads(done.stdout)]
    report("/".join(root.parts[-2:]), graph, calls, verbose)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("trees", nargs="+", type=Path)
    parser.add_argument("--verbose", action="store_true", help="list missed calls and wrong edges")
    options = parser.parse_args()
    for tree in options.trees:
        measure(tree.resolve(), options.verbose)


if __name__ == "__main__":
    main()
