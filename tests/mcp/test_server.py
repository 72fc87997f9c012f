import json
import os
import shutil
import sqlite3
import subprocess
import time
from contextlib import closing
from pathlib import Path

import pytest

from assistant import CUES, DECISION, SAVE, Session, eventually, ids_in, served, shop, use_model
from memoor.base.places import endpoint
from memoor.mcp.tools import recall
from memoor.memory.index import FILE_NAME
from support import HOOK, MEMOOR, Repo


@pytest.fixture
def memoor(repo):
    with shop(repo) as opened:
        yield opened


@pytest.fixture
def server(repo, memoor):
    with served(repo) as running:
        yield running


def test_schemas_and_instructions_stay_within_a_thousand_tokens(server):
    tools = [tool.model_dump(by_alias=True, exclude_none=True) for tool in server.tools()]
    assert {"recall", "remember", "revise"} <= {tool["name"] for tool in tools}
    assert len(json.dumps(tools) + server.client.instructions) / 4 <= 1000
    assert len(server.client.instructions) <= 250  # all that Codex passes on


def test_remember_recall_and_revise(server, memoor):
    reply = server.call("remember", text=DECISION, kind="decision", anchors=[SAVE], cues=CUES)
    (saved,) = (judged.memory for judged in memoor.list())
    assert reply == f"Saved [{saved.id}] (decision, project), anchored to {SAVE}."
    assert ids_in(server.call("recall", query="redis")) == [saved.id]
    assert server.call("recall", query="banana bread") == "No related memories."

    server.call("revise", id=saved.id, action="replace", text="Sessions are in Memcached now.")
    (new,) = (judged.memory for judged in memoor.list())
    assert (new.kind, new.anchors[0].target, new.cues) == ("decision", SAVE, tuple(CUES))
    assert ids_in(server.call("recall", query="redis")) == [new.id]
    server.call("revise", id=new.id, action="edit", cues=["swap the backend"])
    assert memoor.show(new.id).memory.cues == ("swap the backend",)
    server.call("revise", id=new.id, action="forget")
    assert new.id not in [judged.memory.id for judged in memoor.list()]


def test_a_save_names_conflicts_and_redactions(server):
    server.call("remember", text="Refunds are accepted for 30 days.")
    reply = server.call("remember", text="Refunds are accepted for 90 days. " + "AKIA" + "Z7Q3M5XN2PLK8RTV")
    assert "Refunds are accepted for 30 days." in reply
    assert "Redacted before saving" in reply
    assert "Z7Q3M5XN2PLK8RTV" not in server.call("recall", query="refunds")


@pytest.mark.parametrize("action", ["forget", "mute", "edit"])
def test_tools_cannot_take_a_pin_away(server, memoor, action):
    pinned = memoor.remember("Never push to the release branch.", pin=True).judged.memory
    assert "pinned" in server.call("revise", id=pinned.id, action=action, text="Anything goes.", fails=True)
    assert memoor.show(pinned.id).memory == pinned


def test_bad_calls_get_a_clear_error_and_save_nothing(server, memoor):
    for name, arguments, cause in [
        ("remember", {"text": " "}, "empty"),
        ("remember", {"text": "x" * 9000}, "8,000"),
        ("remember", {"text": "x", "anchors": ["../outside.py"]}, "outside the project"),
        ("remember", {"text": "x", "anchors": ["shop/sessions.py::SessionStore.sav"]}, "SessionStore.save"),
        ("remember", {"text": "x", "kind": "idea"}, "decision"),
        ("remember", {"text": "x", "pin": True}, "unknown argument 'pin'"),
        ("remember", {"text": 7}, "must be a string"),
        ("remember", {}, "missing argument 'text'"),
        ("revise", {"id": "nosuchid", "action": "confirm"}, "no memory"),
        ("recall", {"query": ""}, "empty"),
        ("code", {"query": "shop/a\0.py::b"}, "symbol's name"),
        ("dance", {}, "no tool"),
    ]:
        assert cause in server.call(name, fails=True, **arguments)
    assert memoor.list() == []


def test_hand_edits_reach_a_running_server_also_in_a_large_store(repo, memoor, tmp_path):
    rows = tmp_path / "rows.jsonl"
    rows.write_text("".join(json.dumps({"text": f"Fact about topic{n}."}) + "\n" for n in range(300)))
    memoor.import_file(rows)
    path = Path(memoor.remember("Invoices go out on Mondays.").judged.memory.path)
    with served(repo) as server:
        for day in ("Fridays", "Sundays"):
            with path.open("a") as file:
                file.write(f"Reminders go out on {day}.\n")
            eventually(lambda: day in server.call("recall", query=day))  # noqa: B023
        repo.write(".memoor/memories/new.md", "Zebras are not shipped abroad.")
        assert "abroad" in server.call("recall", query="zebras")
        path.unlink()
        assert server.call("recall", query="invoices") == "No related memories."


def test_the_server_survives_losing_its_caches(server, memoor):
    server.call("remember", text=DECISION, anchors=[SAVE])
    shutil.rmtree(memoor.project.cache)
    assert DECISION in server.call("recall", query="redis")


def test_a_hook_that_a_server_answers_imports_next_to_nothing(repo, server, memoor):
    memoor.remember(DECISION)
    payload = {
        "session_id": "s",
        "hook_event_name": "UserPromptSubmit",
        "prompt": "sessions in Redis or PostgreSQL?",
    }

    def answered_by_server():
        environment = os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
        done = subprocess.run(
            [HOOK, "claude-code"],
            cwd=repo.root,
            input=json.dumps(payload | {"session_id": os.urandom(4).hex()}),
            env=environment,
            capture_output=True,
            text=True,
            check=True,
        )
        loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
        return DECISION in done.stdout and not loaded & {"json", "sqlite3", "socket", "pathlib", "typing"}

    eventually(answered_by_server)


def test_meaning_reaches_hooks_through_whichever_server_is_left(repo, memoor, monkeypatch):
    use_model(monkeypatch, repo)
    memoor.remember(DECISION, cues=CUES)
    paraphrase = "Could signing in be quicker with memcached?"
    assert Session(repo).prompt(paraphrase) == ""
    first = served(repo)
    first.__enter__()
    with served(repo) as second:
        eventually(lambda: DECISION in Session(repo).prompt(paraphrase))
        first.__exit__(None, None, None)
        eventually(lambda: DECISION in Session(repo).prompt(paraphrase))
        assert "Close to" in second.call(
            "remember", text="We keep session data in Postgres rather than in Redis."
        )


def test_running_without_the_model_is_said_once(repo, memoor, monkeypatch, tmp_path):
    memoor.remember(DECISION)
    monkeypatch.setenv("MEMOOR_MODEL", "Xenova/all-MiniLM-L6-v2")
    monkeypatch.setenv("HF_HOME", str(tmp_path / "empty"))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    with served(repo) as server:
        answers = [server.first_answer, *(server.call("recall", query="redis") for _ in range(2))]
    assert DECISION in answers[-1]
    assert ["not available" in answer for answer in answers] == [True, False, False]


def test_changes_made_while_the_index_was_locked_are_seen_afterwards(repo, memoor, tmp_path):
    rows = tmp_path / "rows.jsonl"
    rows.write_text("".join(json.dumps({"text": f"Fact about topic{n}."}) + "\n" for n in range(300)))
    memoor.import_file(rows)
    path = Path(memoor.remember("Invoices go out on Mondays.").judged.memory.path)
    with served(repo) as server:
        server.call("code", query="total")
        with closing(sqlite3.connect(memoor.project.checkout_cache / FILE_NAME)) as other:
            other.execute("BEGIN EXCLUSIVE")
            with path.open("a") as file:
                file.write("Reminders go out on Fridays.\n")
            repo.write("shop/cart.py", "def discount(price):\n    return price // 2\n")
            assert "shop/cart.py::discount, function" in server.call("code", query="discount")
        assert "shop/cart.py::discount, function" in server.call("code", query="discount")
        assert "Fridays" in server.call("recall", query="reminders")


def test_a_running_server_follows_a_split_and_a_link(repo, server, memoor):
    server.call("remember", text=DECISION)
    repo.run("project", "split")
    assert server.call("recall", query="redis") == "No related memories."
    server.call("remember", text="Zebras are not shipped abroad.")
    assert [each["text"] for each in repo.json("list")] == ["Zebras are not shipped abroad."]
    repo.run("project", "link", memoor.project.id)
    assert DECISION in server.call("recall", query="redis")
    assert DECISION in Session(repo).prompt("Are sessions in Redis or PostgreSQL?")


def test_a_recall_that_is_logged_after_a_purge_brings_no_word_back(repo, memoor):
    saved = memoor.remember("The vault's codename is quokkazephyr.").judged.memory
    assert saved.id in recall(memoor, "quokkazephyr")
    repo.run("forget", saved.id, "--purge")
    memoor.workspace.flush()
    files = [file for file in memoor.project.home.rglob("*") if file.is_file()]
    assert [file for file in files if b"quokkazephyr" in file.read_bytes()] == []


def test_a_prompt_does_not_wait_for_a_server_that_starts_on_a_locked_index(repo, memoor):
    memoor.remember(DECISION)
    repo.write(".memoor/memories/new.md", "Zebras are not shipped abroad.")
    with closing(sqlite3.connect(memoor.project.checkout_cache / FILE_NAME)) as other:
        other.execute("BEGIN EXCLUSIVE")
        with subprocess.Popen([MEMOOR, "mcp"], cwd=repo.root, stdin=subprocess.PIPE):
            eventually(lambda: os.path.exists(endpoint(str(memoor.project.home), str(repo.root))))
            began = time.monotonic()
            Session(repo).prompt("Are sessions in Redis or PostgreSQL?")
            assert time.monotonic() - began < 1.8  # the server itself waits two seconds for the lock


def test_a_file_that_is_tracked_against_the_ignore_rules_stays_current(repo, memoor, tmp_path):
    repo.git("worktree", "add", tmp_path / "other")
    other = Repo((tmp_path / "other").resolve())
    other.write(".gitignore", "out/\n")
    other.write("out/made.py", "def first():\n    pass\n")
    with served(other) as server:
        assert server.call("code", query="first") == "No code matches."
        other.git("add", "-f", "out/made.py")
        assert "out/made.py::first, function" in server.call("code", query="first")
        other.write("out/made.py", "def second():\n    pass\n")
        assert "out/made.py::second, function" in server.call("code", query="second")


def test_a_name_as_it_is_imported_is_not_ambiguous(repo, server):
    repo.write("shop/json/__init__.py", "def dumps(value):\n    pass\n")
    repo.write("shop/json/provider.py", "class Provider:\n    def dumps(self, value):\n        pass\n")
    assert server.call("code", query="shop.json.dumps").startswith("shop/json/__init__.py::dumps, function")
    assert "ambiguous" in server.call("code", query="shop.dumps")


def test_merging_with_the_same_text_cannot_narrow_a_guard_or_silence_a_pin(server, memoor):
    guard = memoor.remember("Never print.", forbid=["print"]).judged.memory
    pinned = memoor.remember("Never push to the release branch.", pin=True).judged.memory
    local = memoor.remember("Carts are small.", on=["shop/cart.py"]).judged.memory
    muted = memoor.edit(memoor.remember("Anything goes.").judged.memory.id, mute=True).judged.memory
    before = [judged.memory for judged in memoor.list()]
    for arguments in [
        {"text": f"{guard.text}<private>Dropped.</private>", "anchors": ["shop/cart.py"]},
        {"text": local.text, "replaces": guard.id},
        {"text": muted.text, "replaces": pinned.id},
    ]:
        assert "only the user" in server.call("remember", fails=True, **arguments)
    assert [judged.memory for judged in memoor.list()] == before
    assert server.call("remember", text=guard.text, cues=["debug it"]).startswith("Already saved")
