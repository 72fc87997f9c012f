"""What hooks record, and what later sessions hear of it."""

import json
import time

import pytest

from assistant import SAVE, Session, ids_in, served, shop
from memoor.learn import capture, upkeep
from memoor.learn.episodes import Episodes

SECRET = "AKIA" + "Z7Q3M5XN2PLK8RTV"
ANSWER = (
    "Webhook retries back off exponentially and stop after five attempts, because the gateway bans bursts."
)
ERROR = 'Exit code 1\nTraceback (most recent call last):\n  File "{}/app.py", line {}, in <module>\n{}'
MISSING = "ModuleNotFoundError: No module named 'zoneinfo_extras'"


@pytest.fixture
def memoor(repo):
    with shop(repo) as opened:
        yield opened


def run(session, command, error=None, **more):
    given = {"tool_name": "Bash", "tool_input": {"command": command}} | more
    if error:
        return session.send("PostToolUseFailure", error=error, **given)
    return session.send("PostToolUse", tool_response={"stdout": "ok", "stderr": ""}, **given)


def stored(memoor):
    return b"".join(file.read_bytes() for file in memoor.project.home.rglob("*") if file.is_file())


def converse(repo, prompt="How should webhook retries behave when the gateway is down?", answer=ANSWER):
    session = Session(repo)
    session.prompt(prompt)
    session.stop(answer)
    return session.fields["session_id"]


def test_an_episode_is_complete_without_any_end_event(repo, memoor):
    retrieved = memoor.remember("Auditors read these rows.", on=[SAVE]).judged.memory.id
    session = Session(repo)
    session.prompt("Fix the double charge")
    session.read("shop/sessions.py")
    session.edit("shop/sessions.py", "age > now", "age >= now")
    for _ in range(2):
        run(
            session,
            "pytest -q",
            "Exit code 1\nFAILED tests/test_a.py::test_x - KeyError: 'a'",
            tool_use_id="same",
        )
    session.stop("Fixed it.")
    (episode,) = repo.json("episodes")
    assert [(turn["speaker"], turn["text"]) for turn in episode["turns"]] == [
        ("user", "Fix the double charge"),
        ("assistant", "Fixed it."),
    ]
    assert episode["branch"] == "main"
    assert episode["work"] == {
        "read": {"shop/sessions.py": 1},
        "retrieved": {retrieved: 1},
        "edited": {"shop/sessions.py::expire_sessions": 1},
        "failed": {"pytest -q": 1},
    }


def test_later_work_nearby_hears_what_changed_and_why(repo, memoor):
    first = Session(repo)
    first.prompt("Please fix the double charge. It happens on retries.")
    first.prompt("go on")
    first.edit("shop/cart.py", "price.cents", "price.net_cents")
    assert first.edit("shop/sessions.py", "return key", "return key, 1") == ""
    later = Session(repo)
    today = capture.day(time.time())
    line = f"`total` changed on {today} while fixing the double charge, together with `SessionStore.save`"
    assert later.read("shop/cart.py").splitlines()[1:] == [f"- {line}"]
    assert later.read("shop/cart.py") == ""
    assert Session(repo).read("shop/sessions.py", offset=17, limit=4) == ""


@pytest.mark.parametrize("by_command", [False, True])
def test_code_that_is_put_back_is_a_dead_end(repo, memoor, by_command):
    session = Session(repo)
    session.prompt("speed up the cart total")
    session.edit("shop/cart.py", "sum(price.cents", "fsum(price.cents")
    if by_command:
        repo.git("restore", "shop/cart.py")
        run(session, "git restore shop/cart.py")
        session.stop()
    else:
        session.edit("shop/cart.py", "fsum(price.cents", "sum(price.cents")
    told = Session(repo).read("shop/cart.py")
    assert "tried `return fsum(price.cents for price in prices)` in total" in told
    assert "changed on" not in told


def test_debugging_lines_and_stashed_work_are_no_dead_ends(repo, memoor):
    session = Session(repo)
    session.edit("shop/cart.py", "    return", "    print(prices)\n    return")
    session.edit("shop/cart.py", "    print(prices)\n    return", "    return")
    session.edit("shop/sessions.py", "return key", "return None")
    repo.git("stash", "-q")
    run(session, "git stash")
    session.stop()
    assert "tried" not in Session(repo).read("shop/cart.py") + Session(repo).read("shop/sessions.py")


def test_a_reverted_commit_is_a_dead_end(repo, memoor):
    repo.write("shop/cart.py", "def total(prices):\n    return cached_sum(prices)\n")
    repo.commit("Cache the total")
    repo.git("revert", "--no-edit", "HEAD")
    repo.run("learn", "git")
    assert "tried and reverted: Cache the total" in Session(repo).read("shop/cart.py")


def test_a_returning_error_is_told_what_fixed_it(repo, memoor):
    first = Session(repo)
    assert run(first, "python app.py", ERROR.format("/srv/a", 3, MISSING)) == ""
    run(first, "pip install zoneinfo-extras")
    run(first, "python app.py")
    assert "pip install zoneinfo-extras" in run(
        Session(repo), "python app.py", ERROR.format("/tmp/b", 41, MISSING)
    )
    assert (
        run(Session(repo), "python app.py", ERROR.format("/srv/a", 3, MISSING.replace("zoneinfo", "locale")))
        == ""
    )


def test_recall_quotes_a_past_conversation_with_its_date(repo, memoor):
    session = converse(repo)
    found = next(each for each in repo.json("recall", "webhook retries attempts") if each["text"] == ANSWER)
    assert (found["kind"], found["session"], found["id"]) == ("episode", session, None)
    assert found["date"] == time.strftime("%Y-%m-%d", time.gmtime())
    assert repo.json("recall", "webhook retries", "--kind", "decision") == []
    with served(repo) as server:
        Session(repo).prompt("Tell me about zanzibar webhook retries")
        answer = server.call("recall", query="webhook retries")
    assert f'the assistant said on {capture.day(time.time())}: "{ANSWER}"' in answer
    assert "zanzibar" not in answer


def test_a_prompt_that_returns_to_a_subject_gets_the_passage_once(repo, memoor):
    converse(repo)
    session = Session(repo)
    assert session.prompt("add a favicon to the landing page") == ""
    assert ANSWER in session.prompt("What did we decide about webhook retries and the gateway?")
    assert session.prompt("What did we decide about webhook retries and the gateway?") == ""


def test_remember_that_is_saved_once_even_if_the_assistant_saves_it_too(repo, memoor):
    session = Session(repo)
    told = session.prompt("Remember that invoices are numbered per legal entity. Now fix the footer.")
    (saved,) = repo.json("list")
    assert (saved["text"].lower(), saved["origin"]) == ("invoices are numbered per legal entity.", "user")
    assert saved["id"] in told
    with served(repo) as server:
        server.call(
            "remember", text="Invoices are numbered per legal entity, for the auditors.", cues=["renumber"]
        )
    session.stop()
    (merged,) = repo.json("list")
    assert (merged["id"], merged["cues"], "auditors" in merged["text"]) == (saved["id"], ["renumber"], True)
    assert [each["id"] for each in repo.json("recall", "invoice numbers per legal entity")] == [saved["id"]]


def test_a_correction_is_nudged_and_waits_as_a_proposal(repo, memoor):
    session = Session(repo)
    nudge = session.prompt("No, we never mock the database in this repo, use the real one.")
    assert len(nudge.splitlines()) == 1
    assert "remember tool" in nudge
    session.stop()
    (proposal,) = repo.json("list", "--proposals")
    assert repo.json("list") == []
    assert ids_in(Session(repo).start() + Session(repo).prompt("mock the database in the real repo")) == []
    repo.run("confirm", proposal["id"])
    assert [each["id"] for each in repo.json("list")] == [proposal["id"]]


def test_no_proposal_is_left_when_the_assistant_saves_the_correction(repo, memoor):
    session = Session(repo)
    session.prompt("No, we never mock the database in this repo, use the real one.")
    memoor.remember("Tests run against real PostgreSQL; fakes hid a migration bug.", origin="assistant")
    session.stop()
    assert repo.json("list", "--proposals") == []


def test_no_secret_reaches_the_store_by_any_event(repo, memoor):
    repo.write(".gitignore", "local.py\n")
    repo.write("local.py", "def token():\n    return 1\n")
    session = Session(repo)
    session.prompt(f"use {SECRET} <private>zanzibar</private> for the upload")
    run(session, f"upload --key {SECRET}", f"Exit code 1\nValueError: bad key {SECRET} for bucket invoices")
    session.edit("shop/cart.py", "return sum", f"key = '{SECRET}'\n    return sum")
    session.edit("local.py", "return 1", "return 'zanzibar'")
    run(session, f"upload --key {SECRET}")
    session.stop(f"I used {SECRET}.")
    repo.run("index")
    assert SECRET.lower().encode() not in stored(memoor).lower()
    assert b"zanzibar" not in stored(memoor)


def test_paused_capture_and_excluded_paths_leave_no_record(repo, memoor):
    repo.write("legal/merger.py", "PRICE = 1\n")
    repo.run("config", "set", "exclude", "legal/, *.{pem,key}")
    session = Session(repo)
    session.read("legal/merger.py")
    session.edit("legal/merger.py", "1", "2")
    run(session, "cat ./legal/merger.py")
    repo.run("config", "set", "capture", "off")
    session.prompt("Remember that the launch is in March.")
    run(session, "ls")
    assert (repo.json("episodes"), repo.json("list")) == ([], [])


def test_purging_an_episode_leaves_it_in_no_stored_byte(repo, memoor):
    session, kept = converse(repo), converse(repo, "Rename the footer", "Renamed.")
    assert repo.json("recall", "webhook retries")
    assert repo.json("episodes", "purge", session[:8])["purged"] == 1
    assert b"webhook" not in stored(memoor).lower()
    assert [each["session"] for each in repo.json("episodes")] == [kept]
    repo.run("episodes", "purge", status=2)


def test_purging_a_memory_reaches_the_conversation_that_asked_for_it(repo, memoor):
    converse(
        repo, "Remember that the merger with Zanzibar closes in March.", "Noted: Zanzibar merger, March."
    )
    repo.run("recall", "merger")
    repo.run("forget", repo.json("list")[0]["id"], "--purge")
    assert b"zanzibar" not in stored(memoor).lower()


def age(memoor, days):
    db = memoor.workspace.resource(Episodes).db
    db.execute("UPDATE events SET at = at - ?", (days * 86400,))
    db.execute("UPDATE episodes SET ended = ended - ?", (days * 86400,))
    return db


def test_old_tool_events_fold_into_their_episode(repo, memoor):
    session = Session(repo)
    session.edit("shop/cart.py", "price.cents", "price.net")
    run(session, "make")
    before = repo.json("episodes")[0]["work"]
    db = age(memoor, upkeep.FOLD_AFTER_DAYS + 1)
    Session(repo).start()
    assert db.execute("SELECT count(*) FROM events").fetchone() == (0,)
    assert repo.json("episodes")[0]["work"] == before
    assert "changed on" in Session(repo).read("shop/cart.py")


def test_episodes_can_be_given_a_lifetime(repo, memoor):
    converse(repo)
    age(memoor, 31)
    Session(repo).start()
    assert len(repo.json("episodes")) == 1
    repo.run("config", "set", "episode_days", 30)
    Session(repo).start()
    assert (repo.json("episodes"), repo.json("recall", "webhook retries")) == ([], [])


def test_init_offers_the_transcripts_that_it_finds(repo, scratch_home):
    folder = scratch_home / ".claude" / "projects" / "shop"
    folder.mkdir(parents=True)
    row = {
        "type": "user",
        "sessionId": "s1",
        "uuid": "t1",
        "cwd": str(repo.root),
        "timestamp": "2026-03-02T10:00:00Z",
    }
    (folder / "s1.jsonl").write_text(
        json.dumps(row | {"message": {"role": "user", "content": ANSWER}}) + "\n"
    )
    assert "memoor learn transcripts" in repo.run("init").stdout
    assert [repo.json("learn", "transcripts")["turns"] for _ in range(2)] == [1, 0]
    (found,) = repo.json("recall", "webhook retries")
    assert (found["session"], found["turn"], found["date"]) == ("s1", "t1", "2026-03-02")
