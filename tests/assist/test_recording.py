"""What is kept of a session when hooks collide, paths are excluded, or its time is up."""

import sqlite3
import threading
from contextlib import closing

import pytest

from assistant import Session, shop
from memoor.assist import recording
from memoor.assist.events import STOP, Event
from memoor.learn.episodes import ASSISTANT, FILE_NAME, Episodes
from memoor.memory.workspace import Workspace

RULE = "Use the logger: printed lines corrupt the worker protocol."


@pytest.fixture
def memoor(repo):
    with shop(repo) as opened:
        yield opened


def test_an_event_waits_for_another_hook_that_is_writing(repo, memoor):
    ws = Workspace(memoor.project, wait=0.01)
    ws.resource(Episodes)
    path = memoor.project.folder / FILE_NAME
    with closing(sqlite3.connect(path, isolation_level=None, check_same_thread=False)) as other:
        other.execute("BEGIN IMMEDIATE")
        release = threading.Timer(0.15, other.rollback)
        release.start()
        try:
            recording.turn(Event(STOP, "claude-code", "one", "."), ASSISTANT, "Renamed it.")(ws)
        finally:
            release.join()
            ws.close()
    assert [turn["text"] for turn in repo.json("episodes")[0]["turns"]] == ["Renamed it."]


def test_an_excluded_path_is_not_kept_from_output_a_folder_or_a_guard(repo, memoor):
    memoor.remember(RULE, forbid=[r"\bprint\("])
    repo.write("legal/merger.py", "PRICE = 1\n")
    repo.run("config", "set", "exclude", "legal/")
    session, bash = Session(repo), {"tool_name": "Bash", "tool_input": {"command": "pytest"}}
    assert "forbids" in session.edit("legal/merger.py", "1", "print(1)")
    error = "Exit code 1\nFAILED legal/test_merger.py::test_price - KeyError: 'merger'"
    session.send("PostToolUseFailure", error=error, **bash)
    inside = Session(repo, cwd=str(repo.root / "legal"))
    inside.send("PostToolUse", tool_name="Bash", tool_input={"command": "wc merger.py"})
    records = b"".join(file.read_bytes() for file in memoor.project.folder.glob("*.db*"))
    assert b"pytest" in records
    assert b"merger" not in records


def test_an_expired_episode_leaves_the_log_too(repo, memoor):
    memoor.remember("Webhook retries stop after five attempts, as the gateway bans bursts.")
    Session(repo).prompt("Why do webhook retries stop after five attempts for Zanzibar?")
    assert "Zanzibar" in repo.run("log", "--json").stdout
    memoor.workspace.resource(Episodes).db.execute("UPDATE episodes SET ended = ended - 3 * 86400")
    repo.run("config", "set", "episode_days", 1)
    Session(repo).start()
    assert "Zanzibar" not in repo.run("log", "--json").stdout


def test_with_delivery_off_a_statement_is_saved_in_silence(repo, memoor):
    repo.run("config", "set", "deliver", "off")
    assert Session(repo).prompt("Remember that invoices are numbered per legal entity.") == ""
    assert len(repo.json("list")) == 1


def test_a_change_is_put_down_to_the_request_not_to_what_came_before_it(repo, memoor):
    session = Session(repo)
    session.prompt("That looks much tidier, thanks. Now fix the double charge.")
    session.edit("shop/cart.py", "price.cents", "price.net")
    assert "while fixing the double charge" in Session(repo).read("shop/cart.py")


def test_an_old_match_is_not_blamed_on_an_edit_that_gives_only_its_patch(repo, memoor):
    memoor.remember(RULE, forbid=[r"\bprint\("])
    given = {"file_path": str(repo.write("old.py", "print(1)\nx = 2\nprint(3)\n"))}
    patch = {"structuredPatch": [{"newStart": 3, "lines": ["+print(3)"]}]}
    told = Session(repo).send("PostToolUse", tool_name="MultiEdit", tool_input=given, tool_response=patch)
    assert "forbids, at old.py:3." in told


def test_purging_a_memory_reaches_an_answer_that_rewords_it(repo, memoor):
    session = Session(repo)
    session.prompt("Remember that this project ships to Zanzibar on Tuesdays.")
    session.stop("Noted, I will keep the Zanzibar schedule in mind from here on.")
    session.prompt("Rename the footer")
    session.stop("Renamed.")
    repo.run("forget", repo.json("list")[0]["id"], "--purge")
    assert [turn["text"] for turn in repo.json("episodes")[0]["turns"]] == ["Rename the footer", "Renamed."]
