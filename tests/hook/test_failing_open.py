"""Whatever is wrong, a hook exits 0 without blocking. The deadline here is loose: it only catches a hang."""

import os
import shutil
import socket
import sqlite3
import subprocess
import sys
import time
from pathlib import Path

import pytest

from assistant import DECISION, SAVE, Session, shop
from memoor.base.places import endpoint
from support import HOOK, Repo

PROMPT = "should sessions move from PostgreSQL to Redis?"
PAYLOADS = Path(__file__).parent.parent / "hosts" / "payloads" / "claude-code"


@pytest.fixture
def project(repo):
    with shop(repo) as memoor:
        memoor.remember(DECISION, on=[SAVE])
    return memoor.project


def run(repo, payload, *arguments, **options):
    command = [HOOK, *(arguments or ["claude-code"])]
    return subprocess.run(
        command, cwd=repo.root, input=payload, capture_output=True, check=True, timeout=20, **options
    )


@pytest.mark.parametrize(
    "payload", [b"", b"not json", b"[]", b"{}", b"\xff\xfe", b"[" * 100_000, b'{"prompt": 1}']
)
def test_a_broken_payload_gives_no_output(repo, project, payload):
    assert run(repo, payload).stdout == b""


def test_an_unknown_host_is_named(repo, project):
    assert b"no host 'emacs'" in run(repo, b"{}", "emacs").stderr


def test_every_recorded_payload_is_understood(repo, project):
    for file in sorted(PAYLOADS.glob("*.json")):
        payload = file.read_bytes().replace(b"/home/dev/shop", repo.root.as_posix().encode())
        assert run(repo, payload).stderr == b"", file.name


def test_hooks_do_nothing_where_init_has_not_run(tmp_path, repo):
    repo.run("remember", DECISION, "--scope", "user", "--pin")
    other = Repo.create(tmp_path / "other")
    before = sorted((tmp_path / "store").rglob("*"))
    assert [Session(each).start() + Session(each).prompt(PROMPT) for each in (repo, other)] == ["", ""]
    assert sorted((tmp_path / "store").rglob("*")) == before
    assert not (other.root / ".git" / "memoor-project").exists()


def test_a_missing_store(repo, project):
    shutil.rmtree(project.home)
    assert Session(repo).prompt(PROMPT) == ""
    assert not project.home.exists()


def test_corrupt_databases_are_made_anew(repo, project):
    for file in project.home.rglob("*.db"):
        file.write_bytes(os.urandom(9000))
    assert DECISION in Session(repo).prompt(PROMPT)


def test_locked_databases_do_not_stop_a_delivery(repo, project):
    holders = [sqlite3.connect(file, isolation_level=None) for file in project.home.rglob("*.db")]
    for holder in holders:
        holder.execute("BEGIN EXCLUSIVE")
    assert DECISION in Session(repo).prompt(PROMPT)


@pytest.mark.skipif(sys.platform == "win32", reason="Unix sockets")
@pytest.mark.parametrize("is_listening", [True, False])
def test_a_hung_or_dead_server_is_passed_by(repo, project, is_listening):
    address = endpoint(str(project.home), str(project.root))
    os.makedirs(os.path.dirname(address), mode=0o700, exist_ok=True)
    with socket.socket(socket.AF_UNIX) as hung:
        hung.bind(address)
        if is_listening:
            hung.listen()
        try:
            assert DECISION in Session(repo).prompt(PROMPT)
        finally:
            os.unlink(address)


@pytest.mark.skipif(sys.platform == "win32", reason="named pipes in the file system")
def test_a_store_that_never_answers_is_given_up(repo, project):
    os.mkfifo(project.folder / "config.toml")
    assert (
        run(repo, b'{"session_id": "s", "hook_event_name": "UserPromptSubmit", "prompt": "x"}').stdout == b""
    )


def test_a_failure_is_shown_by_doctor(repo, project):
    (project.folder / "config.toml").write_text("stale = \n")
    assert Session(repo).prompt(PROMPT) == ""
    (project.folder / "config.toml").unlink()
    assert "config.toml:1" in repo.run("doctor", "--json").stdout


def test_text_survives_any_locale(repo, project, monkeypatch):
    repo.run("remember", "会话保存在数据库里，不要改用缓存。")
    for name, value in {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}.items():
        monkeypatch.setenv(name, value)
    assert "不要改用缓存" in Session(repo).prompt("把会话改用缓存保存")


def test_the_payload_says_where_the_assistant_works(repo, project, tmp_path):
    assert DECISION in Session(repo, cwd=str(repo.root / "shop")).prompt(PROMPT, started_in=tmp_path)


def imported_by_hook(repo, payload):
    log = run(repo, payload, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}).stderr.decode()
    return {line.rpartition("|")[2].strip() for line in log.splitlines()}


def test_a_hook_without_a_server_loads_nothing_heavy(repo, project):
    payload = b'{"session_id": "s", "hook_event_name": "UserPromptSubmit", "prompt": "%b"}' % PROMPT.encode()
    imported_by_hook(repo, payload)
    loaded = imported_by_hook(repo, payload)
    assert "memoor.recall.ranking" in loaded
    heavy = {"numpy", "yaml", "click", "tree_sitter", "subprocess", "dataclasses", "logging", "asyncio"}
    assert not loaded & heavy


def test_a_session_that_steps_into_a_submodule_keeps_its_memory(repo, project, tmp_path):
    library = Repo.create(tmp_path / "library")
    library.commit()
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", library.root, "library")
    assert DECISION in Session(repo, cwd=str(repo.root / "library")).prompt(PROMPT)


def test_a_pinned_rule_is_in_the_first_brief_from_a_huge_store_without_an_index(repo, project):
    for number in range(6000):
        (project.folder / "memories" / f"{number}.md").write_text(f"Fact {number} about topic{number}.")
    (project.folder / "memories" / "rule.md").write_text("---\npinned: yes\n---\nNever push to release.")
    time.sleep(0.05)
    shutil.rmtree(project.cache)
    assert "Never push to release." in Session(repo).start()


def test_a_prompt_of_megabytes_on_one_line_is_still_answered(repo, project):
    assert DECISION in Session(repo).prompt(f"{PROMPT} {'data ' * 300_000} {PROMPT}")
