"""How many returning errors are recognised, on real failures of pytest, node, tsc, cargo and gcc.

Each program fails, is mended and passes. It then fails again in another folder and file, on other lines, with
other options and colours, and beside another error where the tool can show two. A wrong match is advice on an
error's first appearance, or another error's advice on its return.

The five tools must be on the PATH (`npm install typescript@5` gives tsc).

python benchmarks/returning_errors.py [--hooks] [--outputs FILE]
"""

import argparse
import json
import re
import subprocess
import tempfile
import tomllib
import uuid
from collections import Counter
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from harness import DATA, Sandbox, sandbox

from memoor.base.database import transaction
from memoor.learn import fixes
from memoor.learn.episodes import EDIT, Action, Episodes
from memoor.memory.workspace import Workspace

SETS = ("errors-first", "errors-second", "errors-later")
MANIFEST = '[package]\nname = "{name}"\nversion = "0.1.0"\nedition = "2021"\n[lib]\npath = "{file}"\ndoctest = false\n'


class Tool(NamedTuple):
    """Of each pair, the first is for an error's first appearance and the second for its return."""

    files: tuple[str, str]
    commands: tuple[str, str]
    sound: str
    company: str
    """Comes before the program when it returns."""


TOOLS = {
    "pytest": Tool(
        ("test_shop.py", "tests/unit/test_store.py"),
        ("pytest -q", "python -m pytest -v --color=yes --tb=short 2>&1 | tail -60"),
        "def test_sound(): pass",
        "def test_other():\n    print('starting')\n    raise OSError('the printer is on fire')",
    ),
    "node": Tool(
        ("shop.js", "lib/store.js"),
        ("node shop.js", "FORCE_COLOR=1 node lib/store.js || true"),
        "console.log('done')",
        "console.log('listening since', new Date()); console.warn('warning: no cache');",
    ),
    "tsc": Tool(
        ("shop.ts", "src/app/store.ts"),
        (
            "tsc --noEmit --strict --lib es2020 shop.ts",
            "tsc --noEmit --strict --lib es2020 --pretty src/app/store.ts",
        ),
        "export const sound = 1;",
        "export const other = somethingElse;",
    ),
    "cargo": Tool(
        ("src/lib.rs", "source/store.rs"),
        ("cargo test --offline", "RUST_BACKTRACE=1 cargo test --offline --color always 2>&1 | tail -150"),
        "#[test]\nfn sound() {}",
        '#[test]\nfn other() { let unused = 1; panic!("the printer is on fire"); }',
    ),
    "gcc": Tool(
        ("shop.c", "src/store.c"),
        (
            "LC_ALL=C gcc -Werror -shared -Wl,-z,defs shop.c",
            "LC_ALL=C.UTF-8 gcc -g -Werror -shared -Wl,-z,defs -fdiagnostics-color=always src/store.c",
        ),
        "int sound;",
        "int elsewhere(void);\nint other(void) { return elsewhere(); }",
    ),
}


class Ran(NamedTuple):
    command: str
    output: str
    failed: bool


def provoke(name: str, source: str, *, returning: bool) -> Ran:
    tool = TOOLS[name]
    with tempfile.TemporaryDirectory(prefix="other place " if returning else "first") as folder:
        file = Path(folder, tool.files[returning])
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(
            f"\n\n\n{tool.company}\n\n{source}\n" if returning else f"{source}\n", encoding="utf-8"
        )
        manifest = MANIFEST.format(name="store" if returning else "shop", file=tool.files[returning])
        Path(folder, "Cargo.toml").write_text(manifest, encoding="utf-8")
        command = tool.commands[returning]
        done = subprocess.run(
            ["sh", "-c", f"exec 2>&1; {command}"],
            cwd=folder,
            capture_output=True,
            encoding="utf-8",
            check=False,
        )
    return Ran(command, done.stdout, done.returncode != 0)


class Library:
    def __init__(self, box: Sandbox) -> None:
        self.ws = Workspace.at(box.root, box.environment["MEMOOR_HOME"])
        self.episodes = self.ws.resource(Episodes)

    def run(self, session: str, ran: Ran) -> str:
        advice = fixes.advise(self.ws, *ran)
        with transaction(self.episodes.db):
            fixes.record(self.ws, self.episodes.open(session, "benchmark"), None, *ran)
        return "\n".join(each.text for each in advice)

    def edit(self, session: str, path: str) -> None:
        with transaction(self.episodes.db):
            self.episodes.add_action(self.episodes.open(session, "benchmark"), Action(EDIT, path))

    def close(self) -> None:
        self.ws.close()


class Hooks:
    def __init__(self, box: Sandbox) -> None:
        self.box = box
        box.memoor("init", "--host", "claude-code")

    def run(self, session: str, ran: Ran) -> str:
        call = self._call(session, "Bash", command=ran.command)
        if ran.failed:
            return self.box.hook("PostToolUseFailure", **call, error=f"Exit code 1\n{ran.output}")
        return self.box.hook("PostToolUse", **call, tool_response={"stdout": ran.output, "stderr": ""})

    def edit(self, session: str, path: str) -> None:
        file = self.box.root / path
        file.write_text("new\n", encoding="utf-8")
        call = self._call(session, "Edit", file_path=str(file), old_string="old", new_string="new")
        self.box.hook("PostToolUse", **call, tool_response={"filePath": str(file)})

    def close(self) -> None:
        """Each hook's process has ended already."""

    def _call(self, session: str, tool: str, **given: str) -> dict[str, object]:
        return {
            "session_id": session,
            "tool_name": tool,
            "tool_input": given,
            "tool_use_id": uuid.uuid4().hex,
        }


def gather(kept: Path | None) -> dict[str, list[Ran]]:
    """For each `set/tool/error`: its first failure, the pass, and its return."""
    known = json.loads(kept.read_text(encoding="utf-8")) if kept and kept.exists() else {}
    runs = {case: list(map(Ran._make, each)) for case, each in known.items()}
    for name, tool in TOOLS.items():
        passing = None
        for group in SETS:
            for error, source in tomllib.loads((DATA / f"{group}.toml").read_text("utf-8"))[name].items():
                if (case := f"{group}/{name}/{error}") not in runs:
                    passing = passing or provoke(name, tool.sound, returning=False)
                    first = provoke(name, source, returning=False)
                    if passing.failed or not first.failed:
                        raise SystemExit(
                            f"{case} did not fail and then pass:\n{first.output}\n{passing.output}"
                        )
                    runs[case] = [first, passing, provoke(name, source, returning=True)]
    if kept:
        kept.write_text(json.dumps(runs), encoding="utf-8")
    return runs


def measure(driver: Library | Hooks, runs: dict[str, list[Ran]]) -> None:
    wrong = set()
    for number, (case, (first, passing, _)) in enumerate(runs.items()):
        if "mend-" in driver.run(case, first):
            wrong.add(case)
        driver.edit(case, f"mend-{number}.txt")
        driver.run(case, passing)
    counts: dict[str, Counter[str]] = {}
    for number, (case, (_, _, again)) in enumerate(runs.items()):
        named = set(map(int, re.findall(r"mend-(\d+)", driver.run(f"{case} again", again))))
        outcome = {
            "errors": 1,
            "recognised": number in named,
            "wrong": bool(named - {number}) or case in wrong,
        }
        if outcome["wrong"] or not outcome["recognised"]:
            print(f"  {'wrong match' if outcome['wrong'] else 'missed'}: {case}")
        for group in (case.rpartition("/")[0], case.partition("/")[0]):
            counts.setdefault(group, Counter()).update({name: int(n) for name, n in outcome.items()})
    for group, n in sorted(counts.items()):
        print(f"{group:<22} recognised {n['recognised']} of {n['errors']}, wrong matches {n['wrong']}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hooks", action="store_true", help="go through memoor-hook, not the library")
    parser.add_argument("--outputs", type=Path, help="keep the tools' outputs here, and use them again")
    options = parser.parse_args()
    runs = gather(options.outputs)
    with tempfile.TemporaryDirectory() as empty, sandbox(_project(Path(empty))) as box:
        driver: Library | Hooks = Hooks(box) if options.hooks else Library(box)
        with closing(driver):
            measure(driver, runs)


def _project(folder: Path) -> Path:
    (folder / "README.md").write_text("A shop.\n", encoding="utf-8")
    return folder


if __name__ == "__main__":
    main()
