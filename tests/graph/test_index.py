import contextlib
import os
import random
import re
import sqlite3
import subprocess
import sys
import time
from pathlib import Path

import pytest

from memoor.graph import store
from memoor.graph.index import CodeIndex
from memoor.graph.relations import Relations

TOTAL = "def total(items):\n    return sum(item.price for item in items)\n"


def targets(symbols):
    return [symbol.target for symbol in symbols]


def write_many(repo, count=300):
    for number in range(count):
        repo.write(f"pkg/m{number}.py", f"def f{number}(a):\n    return a + {number}\n")


def test_a_refresh_parses_only_what_changed(repo, index):
    repo.write("a.py", TOTAL)
    repo.write("b.py", TOTAL)
    repo.write("docs/notes.md", "Notes")
    assert not index.is_built()
    assert index.refresh() == (2, 2, 2, 0, True)
    assert index.is_built()
    assert index.refresh().parsed == 0
    repo.commit()
    repo.write("a.py", "X = 1\nY = 2\n")
    (repo.root / "b.py").unlink()
    assert index.refresh() == (1, 2, 1, 0, True)
    assert index.files() == ["a.py", "docs/notes.md"]
    assert index.files_named("notes.md") == ["docs/notes.md"]


def test_an_edit_within_one_clock_tick_is_seen(repo, index):
    for number in range(10):
        repo.write("a.py", f"X{number} = 1\n")
        assert targets(index.symbols("a.py")) == [f"a.py::X{number}"]


def test_an_ignored_file_has_symbols_but_is_never_found(repo, index):
    repo.write(".gitignore", "out/\n")
    repo.write("out/a.py", TOTAL)
    value = index.fingerprint("out/a.py", "total").value
    assert index.refresh().symbols == 0
    assert targets(index.symbols("out/a.py")) == ["out/a.py::total"]
    assert not index.is_listed("out/a.py")
    assert index.named("total") == index.with_fingerprint(value) == []


def test_names_match_whole_parts_and_vanished_symbols_are_not_returned(repo, index):
    repo.write(
        "a.py", "class Cart:\n  def save(self): ...\n  def save(self): ...\nclass BigCart:\n  save = 1\n"
    )
    repo.write("b.py", "def save(): ...\n")
    index.refresh()
    assert targets(index.named("save")) == ["b.py::save", "a.py::Cart.save", "a.py::BigCart.save"]
    assert targets(index.named("Cart.save")) == ["a.py::Cart.save"]
    assert len(index.named("save", limit=2)) == 2
    repo.write("a.py", "\nX = 1\nclass BigCart:\n  save = 1\n")
    (repo.root / "b.py").unlink()
    assert [(symbol.name, symbol.line) for symbol in index.named("save")] == [("BigCart.save", 3)]


def test_moved_code_is_found_by_its_fingerprint(repo, index):
    repo.write("a.py", TOTAL)
    value = index.fingerprint("a.py", "total").value
    repo.write("a.py", TOTAL.replace("sum", "mus"))
    repo.write("b.py", TOTAL.replace("total", "amount"))
    index.refresh()
    assert targets(index.with_fingerprint(value)) == ["b.py::amount"]
    repo.write("b.py", "def amount(): ...\n")
    assert index.with_fingerprint(value) == []


@pytest.mark.parametrize(
    ("path", "content", "skipped"),
    [
        ("a.py", b"def ok(): ...\ndef broken(:\n", 0),
        ("a.py", b"def ok(): ...\n<<<<<<< ours\nx = 1\n=======\nx = 2\n>>>>>>> theirs\n", 0),
        ("a.py", b"def ok(): ...\0", 1),
        ("a.js", b"function ok(){};" * 1000, 1),
        ("a.py", b"def ok(): ...\n" * 200_000, 1),
        ("a.js", b"function ok() {\n" * 50_000 + b"}\n" * 50_000, 1),
        ("a.py", b"ok = 1\n" * 20_001, 1),
    ],
    ids=["syntax", "conflict", "binary", "minified", "oversized", "too deep", "too many"],
)
def test_a_file_that_cannot_be_trusted_is_broken(repo, index, path, content, skipped):
    (repo.root / path).write_bytes(content)
    assert index.refresh().skipped == skipped
    assert index.is_broken(path)
    assert ("ok" in [symbol.name for symbol in index.symbols(path)]) == (not skipped)
    assert not index.is_broken("absent.py")


def test_a_file_in_another_encoding_is_indexed(repo, index):
    for name, letter in (("a.py", "é"), ("b.py", "è")):
        (repo.root / name).write_bytes(f"def f():\n  'Café'\n  return '{letter}'\n".encode("latin-1"))
    assert index.refresh().symbols == 2
    assert index.fingerprint("a.py", "f").value != index.fingerprint("b.py", "f").value


def test_torn_files_never_stop_the_index(repo, index):
    rng = random.Random(0)
    samples = {
        "py": Path(store.__file__).with_name("refresh.py").read_text(encoding="utf-8"),
        "tsx": "import a, {b as c} from './a'; export * as d from 'd'; export class E<T> extends a.F {\n"
        "@g() h = ({i, j: [k]}: L<T>[], m: (n: T) => void) => i.o(p => <Q r='s'>{`${p}`} t</Q>); }\n" * 3,
    }
    for number in range(200):
        extension = rng.choice(sorted(samples))
        words = re.findall(r"\w+|\W", samples[extension][:2500])
        for _ in range(8):
            words[rng.randrange(len(words))] = rng.choice(["", *words[:50], *"([{'<@"])
        repo.write(f"m{number}.{extension}", "".join(words))
    assert index.refresh().complete
    found = [index.fingerprint(path, symbol.name) for path in index.files() for symbol in index.symbols(path)]
    assert len(found) > 200
    assert all(found)


@pytest.mark.skipif(sys.platform == "win32", reason="needs symbolic links")
def test_nothing_outside_the_root_is_read(repo, index, tmp_path):
    (tmp_path / "secret.py").write_text("KEY = 1\n")
    (repo.root / "link.py").symlink_to(tmp_path / "secret.py")
    (repo.root / "folder").symlink_to(tmp_path)
    (repo.root / "dangling.py").symlink_to(tmp_path / "absent.py")
    assert index.refresh().symbols == 0
    for path in ("link.py", "folder/secret.py", "../secret.py"):
        assert index.symbols(path) == []
        assert index.source(path, "KEY") is None


def test_a_folder_without_git_honours_ignore_files(tmp_path):
    root = tmp_path / "plain"
    files = {".gitignore": "*.log\n/out/\n!\n", "src/.gitignore": "!keep.log\n", "env/pyvenv.cfg": ""}
    files |= dict.fromkeys(["a.log", "src/keep.log", "out/a.py", "src/out/a.py", "node_modules/a.js"], "")
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    index = CodeIndex(root, None)
    index.refresh()
    assert index.files() == [".gitignore", "src/.gitignore", "src/keep.log", "src/out/a.py"]


def test_a_submodule_is_listed(repo, index, tmp_path):
    library = type(repo).create(tmp_path / "library")
    library.write("a.py", TOTAL)
    library.commit()
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", library.root, "vendor")
    index.refresh()
    assert index.files() == [".gitmodules", "vendor/a.py"]


def test_a_deadline_keeps_the_work_for_the_next_refresh(repo, index):
    write_many(repo)
    deadline = time.monotonic() + 1
    first = index.refresh(lambda *_: time.sleep(max(0, deadline - time.monotonic())), deadline)
    assert not first.complete
    assert not index.is_built()
    assert index.refresh() == (300, 300, 300 - first.parsed, 0, True)


def test_a_locked_database_still_gives_current_answers(repo, tmp_path):
    repo.write("a.py", "X = 1\n")
    index = CodeIndex(repo.root, tmp_path / "cache", wait=0.01)
    index.refresh()
    other = sqlite3.connect(tmp_path / "cache" / store.file_name())
    other.execute("BEGIN IMMEDIATE")
    repo.write("a.py", TOTAL)
    assert targets(index.symbols("a.py")) == ["a.py::total"]
    assert index.fingerprint("a.py", "total")
    assert index.named("X") == []
    assert not index.refresh(deadline=time.monotonic() + 5).complete
    other.close()


def test_no_source_text_is_stored(repo, index, tmp_path):
    repo.write(
        "a.py", "KEY = 'hunter2hunter2'\ndef f(a: 'hunter2 x' = 'hunter2'):\n  g('hunter2').h()  # hunter2\n"
    )
    repo.write("a.ts", "const key = g('hunter2')['hunter2'].h(`hunter2`)\n")
    index.refresh()
    assert index.fingerprint("a.py", "KEY")
    assert not any(b"hunter2" in path.read_bytes() for path in (tmp_path / "cache").iterdir())


def test_an_index_of_an_old_format_is_deleted_once_abandoned(index, tmp_path):
    index.refresh()
    old, in_use = (tmp_path / "cache" / f"code-0-{name}.db" for name in "ab")
    for path in (old, in_use):
        path.touch()
    os.utime(old, (1e9, 1e9))
    index.refresh()
    assert (old.exists(), in_use.exists()) == (False, True)


def test_workers_give_the_same_graph_as_one_process(repo, index):
    for number in range(900):
        repo.write(f"pkg/m{number}.py", f"from .m{number + 1} import f as g\ndef f(): g()\n")
    index.refresh()
    alone = CodeIndex(repo.root, None)
    alone.refresh(deadline=time.monotonic() + 60)
    edges = sorted(Relations(index).edges())
    assert len(edges) == 2 * 899
    assert edges == sorted(Relations(alone).edges())


def run_script(repo, tmp_path, body):
    script = tmp_path / "script.py"
    script.write_text(
        "import sys\nfrom pathlib import Path\nfrom memoor.graph.index import CodeIndex\n"
        f"index = CodeIndex(Path(sys.argv[1]), Path(sys.argv[2]))\n{body}\n"
    )
    return subprocess.Popen(
        [sys.executable, script, repo.root, tmp_path / "cache"], stdout=subprocess.PIPE, text=True
    )


def test_unchanged_files_need_no_heavy_import(repo, index, tmp_path):
    os.utime(repo.write("a.py", TOTAL), (1e9, 1e9))
    index.refresh()
    value = index.fingerprint("a.py", "total").value
    body = "print(index.fingerprint('a.py', 'total').value, index.named('total')[0].name, *sys.modules)"
    found, name, *modules = run_script(repo, tmp_path, body).communicate()[0].split()
    assert (found, name) == (value, "total")
    heavy = {"tree_sitter", "dataclasses", "subprocess", "pathspec", "multiprocessing", "logging", "hashlib"}
    assert not heavy & set(modules)


def test_scripts_without_a_main_guard_can_index_at_the_same_time(repo, tmp_path):
    write_many(repo)
    scripts = [run_script(repo, tmp_path, "print(index.refresh().symbols)") for _ in range(3)]
    assert [script.communicate()[0] for script in scripts] == ["300\n"] * 3


@pytest.mark.skipif(
    sys.platform != "linux" or len(os.sched_getaffinity(0)) < 2, reason="finds workers in /proc"
)
def test_workers_end_when_their_parent_is_killed(repo, tmp_path):
    for number in range(1500):
        repo.write(f"m{number}.py", TOTAL * 100)
    script = run_script(repo, tmp_path, "index.refresh(lambda *_: print(flush=True))")
    script.stdout.readline()
    workers = Path(f"/proc/{script.pid}/task/{script.pid}/children").read_text().split()
    script.kill()
    script.communicate()

    def is_running(worker):
        with contextlib.suppress(FileNotFoundError, ProcessLookupError):
            return "zombie" not in Path(f"/proc/{worker}/status").read_text()
        return False

    deadline = time.monotonic() + 5
    while any(map(is_running, workers)) and time.monotonic() < deadline:
        time.sleep(0.02)
    assert workers
    assert not any(map(is_running, workers))
