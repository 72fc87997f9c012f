import ctypes
import os
import random
import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, contextmanager

import pytest

from memoor.api import Memoor
from memoor.memory.index import FILE_NAME
from stores import rows, save, save_in, store_folder, texts
from support import MEMOOR

WRITER = """
import sys
from memoor.api import Memoor
print("ready", flush=True)
sys.stdin.readline()
with Memoor() as memoor:
    for number in range(int(sys.argv[2])):
        print(memoor.remember(f"Writer {sys.argv[1]} learnt fact {number}.").judged.memory.id, flush=True)
"""
posix = pytest.mark.skipif(sys.platform == "win32", reason="needs resource limits and mode bits")


def start_writers(repo, count, saves, first=0):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    writers = [
        subprocess.Popen(
            [sys.executable, "-c", WRITER, str(n), str(saves)], cwd=repo.root, text=True, **pipes
        )
        for n in range(first, first + count)
    ]
    assert [writer.stdout.readline() for writer in writers] == ["ready\n"] * count
    for writer in writers:
        print(file=writer.stdin, flush=True)
    return writers


def index_file():
    (file,) = store_folder().rglob(FILE_NAME)
    return file


@contextmanager
def index_locked():
    with closing(sqlite3.connect(index_file(), isolation_level=None)) as db:
        db.execute("BEGIN EXCLUSIVE")
        yield


def ids(repo):
    with Memoor(repo.root) as memoor:
        assert memoor.check() == []
        return {judged.memory.id for judged in memoor.list()}


def run_writers(repo):
    outputs = [writer.communicate(timeout=120) for writer in start_writers(repo, 8, 50)]
    assert [errors for _, errors in outputs] == [""] * 8
    acknowledged = {line for output, _ in outputs for line in output.split()}
    assert len(acknowledged) == 400
    return acknowledged


def test_eight_writers_lose_nothing_in_a_project_that_does_not_exist_yet(repo):
    assert run_writers(repo) == ids(repo)
    assert len(os.listdir(store_folder() / "projects")) == 1


def test_eight_writers_lose_nothing_with_a_locked_index(repo):
    first = save_in(repo.root, "First.")
    with index_locked():
        acknowledged = run_writers(repo)
    assert ids(repo) == acknowledged | {first.id}


def test_eight_writers_lose_nothing_with_a_corrupt_index(repo):
    first = save_in(repo.root, "First.")
    index_file().write_bytes(b"not a database" * 1000)
    assert run_writers(repo) | {first.id} == ids(repo)


@pytest.mark.parametrize("change", ["edit", "forget"])
def test_a_change_with_a_locked_index_happens_once_and_is_reported_truly(repo, change):
    saved = save_in(repo.root, "Old.")
    time.sleep(0.03)  # until the file's stamp has settled, every run writes to the index first
    assert texts(repo.root) == ["Old."]
    with index_locked(), Memoor(repo.root) as memoor:
        memoor.workspace.wait = 0.01
        if change == "edit":
            assert memoor.edit(saved.id, text="New.").judged.memory.text == "New."
        else:
            assert memoor.forget(saved.id).memory == saved
    assert texts(repo.root) == ["New."] * (change == "edit")


def test_a_killed_writer_loses_nothing_that_it_acknowledged(repo):
    acknowledged = set()
    for attempt in range(4):
        (writer,) = start_writers(repo, 1, 100_000, first=attempt)
        acknowledged |= {writer.stdout.readline().strip() for _ in range(5)}
        time.sleep(0.0013 * attempt)
        writer.kill()
        acknowledged |= set(writer.communicate()[0].split())
    assert acknowledged <= ids(repo)


def test_damage_to_any_page_of_the_index_loses_nothing(repo):
    facts = sorted(
        f"Fact {number} about invoices. " + "Long. " * 900 * (number < 2) + "End." for number in range(12)
    )
    with Memoor(repo.root) as memoor:
        memoor.import_file(rows(*({"text": fact} for fact in facts)))
        time.sleep(0.03)
        memoor.list()
    file, chance = index_file(), random.Random(0)
    sound = file.read_bytes()
    for start in range(0, len(sound), 4096):
        for damage in (bytes(4096), chance.randbytes(4096)):
            file.write_bytes(sound[:start] + damage + sound[start + 4096 :])
            with Memoor(repo.root) as memoor:
                assert texts(memoor) == facts, start
                assert memoor.recall("invoices"), start


@posix
def test_deleting_the_caches_under_an_open_process_loses_nothing(repo, memory):
    save(memory, "Before.")
    shutil.rmtree(store_folder() / "cache")
    save(memory, "After.")
    assert texts(memory) == texts(repo.root) == ["After.", "Before."]


def run_confined(repo, confine, *arguments):
    return subprocess.run(
        [MEMOOR, *arguments], cwd=repo.root, preexec_fn=confine, capture_output=True, text=True, check=False
    )


@posix
def test_a_full_disk_refuses_what_does_not_fit_and_keeps_the_rest(repo, tmp_path):
    import resource

    def confine():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    saved = save_in(repo.root, "Before.")
    (tmp_path / "rows").write_bytes(rows({"text": "Fits."}, {"text": "long " * 400}).read())
    for arguments in (["edit", saved.id, "--text", "long " * 400], ["import", tmp_path / "rows"]):
        done = run_confined(repo, confine, *arguments)
        assert (done.returncode, done.stderr.count("\n")) == (2, 1)
        assert "try again" in done.stderr
    assert run_confined(repo, confine, "remember", "Small.").returncode == 0
    assert texts(repo.root) == ["Before.", "Small."]
    assert list(store_folder().rglob("*.tmp")) == []


def obey_mode_bits():
    """Root ignores them, unless the child gives up the capability to."""
    drop_from_bounding_set, override_permissions = 24, 1
    if os.getuid() == 0:
        ctypes.CDLL(None).prctl(drop_from_bounding_set, override_permissions, 0, 0, 0)


@posix
def test_a_read_only_store_is_read_and_refuses_a_save_in_one_line(repo):
    saved = save_in(repo.root, "Invoices are numbered without gaps.")
    repo.write(".memoor/memories/new.md", "Invoices go out on Fridays.")
    subprocess.run(["chmod", "-R", "a-w", store_folder()], check=True)
    try:
        found = run_confined(repo, obey_mode_bits, "recall", "invoices")
        refused = run_confined(repo, obey_mode_bits, "remember", "More.")
    finally:
        subprocess.run(["chmod", "-R", "u+w", store_folder()], check=True)
    assert saved.id in found.stdout and "Fridays" in found.stdout
    assert (refused.returncode, refused.stderr.count("\n")) == (2, 1)
    assert "Permission denied; allow" in refused.stderr
