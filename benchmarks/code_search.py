"""From a real commit's message to a source file that it changed, searched at the commit before.

    python benchmarks/code_search.py REPOSITORY... [--commits 150] [--model NAME | --model off]

Each repository is cloned to a temporary folder and left as it is. The cases are its latest commits, other
than merges, reverts and bots', that modify one to five source files outside the tests and have a subject of
three words or more. A miss is a case in which none of those files is among the first five files found.

"BM25" ranks the text of all source files. "BM25, helped" also reads paths, and never lists a test.
The last row is the strictest: five results, of which several may be symbols of one file.
"""

import argparse
import math
import statistics
import subprocess
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from memoor.base import git
from memoor.base.settings import NO_MODEL, Settings
from memoor.base.words import terms
from memoor.graph import sources
from memoor.graph.conventions import is_test_file
from memoor.graph.history.index import History
from memoor.graph.index import CodeIndex
from memoor.graph.symbols import is_source
from memoor.recall.code.search import CodeSearch
from memoor.recall.model import Model, locate

TOP_FILES = 5
HITS_ASKED_FOR = 30
MOST_CHANGED_FILES = 5
K1, B = 1.2, 0.75


class Case(NamedTuple):
    parent: str
    message: str
    changed: set[str]


class Bm25:
    def __init__(self, code: CodeIndex) -> None:
        self._code = code
        self._files: dict[str, tuple[str, Counter[str], int]] = {}

    def catch_up(self) -> None:
        known, self._files = self._files, {}
        for path in filter(is_source, self._code.files()):
            content = sources.read(self._code.root, path)
            if path in known and known[path][0] == sources.digest(content):
                self._files[path] = known[path]
            elif content:
                words = terms(content.decode("utf-8", "replace"))
                self._files[path] = sources.digest(content), Counter(words), len(words)

    def search(self, query: str, *, helped: bool) -> list[str]:
        files = {path: file for path, file in self._files.items() if not (helped and is_test_file(path))}
        in_path = {path: terms(path) if helped else [] for path in files}
        usual = statistics.fmean(length for _, _, length in files.values())
        scores: dict[str, float] = defaultdict(float)
        for term in terms(query):
            counts = {
                path: n for path, file in files.items() if (n := file[1][term] + in_path[path].count(term))
            }
            rarity = math.log(1 + (len(files) - len(counts) + 0.5) / (len(counts) + 0.5))
            for path, count in counts.items():
                scores[path] += rarity * count / (count + K1 * (1 - B + B * files[path][2] / usual))
        return sorted(scores, key=lambda path: -scores[path])


def cases(root: Path, count: int) -> list[Case]:
    """Oldest first."""
    found: list[Case] = []
    with closing(History(root, None, most_commits=20 * count)) as history:
        history.update()
        for commit in history.commits():
            touched = [path for path in commit.files if is_source(path) and not is_test_file(path)]
            is_told = len(commit.subject.split()) >= 3 and not (commit.is_automatic or commit.is_revert)
            if is_told and 0 < len(touched) <= MOST_CHANGED_FILES and len(found) < count:
                modified = git.lines(root, "diff-tree", "-r", "--name-only", "--diff-filter=M", commit.hash)
                if changed := set(touched).intersection(modified):
                    found.append(
                        Case(f"{commit.hash}^", f"{commit.subject}\n\n{commit.body}".strip(), changed)
                    )
    return found[::-1]


def replay(
    repository: Path, scratch: Path, count: int
) -> Iterator[tuple[Case, CodeIndex, CodeSearch, History]]:
    """Each case, with everything brought to the commit before it."""
    root, cache = scratch / "checkout", scratch / "cache"
    subprocess.run(
        ["git", "-c", "advice.detachedHead=false", "clone", "-q", "--shared", "--", repository, root],
        check=True,
    )
    code = CodeIndex(root, cache)
    with (
        closing(code),
        closing(CodeSearch(code, cache, cache)) as search,
        closing(History(root, cache)) as history,
    ):
        for case in cases(root, count):
            subprocess.run(git.command(root, "checkout", "-qf", "--detach", case.parent), check=True)
            code.refresh()
            search.catch_up()
            if not history.update().complete:
                raise SystemExit(f"the history of {repository} could not be read")
            yield case, code, search, history


def measure(repository: Path, scratch: Path, count: int, model: Model | None, model_name: str) -> None:
    missed: dict[str, list[bool]] = defaultdict(list)
    seconds: dict[str, list[float]] = defaultdict(list)
    baseline = None
    for case, code, search, history in replay(repository, scratch, count):
        baseline = baseline or Bm25(code)
        baseline.catch_up()
        found = {
            "BM25": baseline.search(case.message, helped=False),
            "BM25, helped": baseline.search(case.message, helped=True),
        }
        recipes: dict[str, tuple[Model | None, History | None]] = {
            "words": (None, None),
            "words, history": (None, history),
        }
        if model:
            search.fill(model, model_name)
            recipes |= {"words, embeddings": (model, None), "words, embeddings, history": (model, history)}
        for recipe, (its_model, its_history) in recipes.items():
            start = time.process_time()
            hits = search.search(case.message, HITS_ASKED_FOR, its_model, model_name, its_history)
            seconds[recipe].append(time.process_time() - start)
            found[recipe] = list(dict.fromkeys(hit.target.partition("::")[0] for hit in hits))
        first = search.search(case.message, TOP_FILES, model, model_name, history)
        found["as `search --limit 5`"] = [hit.target.partition("::")[0] for hit in first]
        for recipe, paths in found.items():
            missed[recipe].append(case.changed.isdisjoint(paths[:TOP_FILES]))
    print(f"{repository.name}: {len(missed['BM25'])} commits")
    for recipe, misses in missed.items():
        change = sum(misses) / max(sum(missed["BM25"]), 1) - 1
        speed = f", {statistics.median(seconds[recipe]) * 1000:.1f} ms of CPU" if recipe in seconds else ""
        print(f"  {recipe:28}{sum(misses):4} misses, {change:+4.0%} against BM25{speed}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("repositories", nargs="+", type=Path)
    parser.add_argument("--commits", type=int, default=150)
    parser.add_argument("--model", default=Settings().model)
    options = parser.parse_args()
    for repository in options.repositories:
        with tempfile.TemporaryDirectory() as scratch:
            files = None if options.model == NO_MODEL else locate(Path(scratch), options.model)
            if files is None and options.model != NO_MODEL:
                raise SystemExit(f"the model {options.model} is not available; pass --model off")
            model = Model(files) if files else None
            measure(repository.resolve(), Path(scratch), options.commits, model, options.model)


if __name__ == "__main__":
    main()
