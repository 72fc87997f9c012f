"""The memory loop in the real Claude Code client, judged by what the model receives."""

import os
import sys

import pytest

from assistant import CUES, DECISION, SAVE, SESSIONS, eventually, processes_in, use_model
from clients.claude_code import ClaudeCode
from clients.script import HANG, say, tool


@pytest.fixture
def claude(repo, scratch_home, monkeypatch):
    client = ClaudeCode(scratch_home)
    repo.write("shop/sessions.py", SESSIONS)
    repo.write("README.md", "# Shop\n")
    repo.commit()
    use_model(monkeypatch, repo)
    repo.run("init", "--host", "claude-code")
    assert repo.git("status", "--porcelain") == ""
    return client


def test_a_decision_is_saved_delivered_followed_and_marked_when_stale(repo, claude):
    source = repo.root / "shop/sessions.py"

    def session(prompt, *script, cwd=repo.root):
        return claude.run(prompt, cwd=cwd, script=[*script, say("Done.")])

    def read(path):
        return tool("Read", file_path=str(path))

    def edit(path, old, new):
        return tool("Edit", file_path=str(path), old_string=old, new_string=new)

    # Saved, then carried out in the same turn.
    first = session(
        "Keep sessions in the database, as an upsert.",
        tool("mcp__memoor__remember", text=DECISION, kind="decision", anchors=[SAVE], cues=CUES),
        read(source),
        edit(source, "insert into", "insert or replace into"),
    )
    assert "Saved [" in first.news(1)
    assert "memoor:" not in first.news(2) + first.news(3)
    (memory,) = repo.json("list")
    assert (memory["state"], memory["origin"]) == ("fresh", "assistant")
    assert repo.json("check") == []

    # In other words, from a subfolder; on reading its code; and not otherwise.
    assert DECISION in session("Could signing in be quicker with memcached?", cwd=source.parent).news(0)
    unrelated = session(
        "Fix the typo in the README", read(repo.root / "README.md"), read(source), read(source)
    )
    assert DECISION not in unrelated.text(1)
    assert DECISION in unrelated.news(2)
    assert unrelated.text(3).count(DECISION) == 1

    # Reformatted and moved.
    moved = repo.write(
        "shop/storage.py",
        source.read_text()
        .replace('"', "'")
        .replace("(data, sort_keys=True)", "(\n data,\n sort_keys=True,\n)"),
    )
    source.unlink()
    delivered = session("Look at the storage module", read(moved)).text(1)
    assert DECISION in delivered
    assert "moved, on shop/storage.py::SessionStore.save" in delivered
    assert "May be stale" not in delivered
    assert [problem["problem"] for problem in repo.json("check", "--fix")] == ["moved"]

    # Its logic changes: the editor is asked once, and later sessions see what changed.
    editing = session("Tidy up", read(moved), edit(moved, "return key", "return payload"))
    assert f"this edit changed the code under [{memory['id']}]" in editing.news(2)
    marked = session("Shall we put a cache in front of login?").news(0)
    assert all(part in marked for part in (DECISION, "CHANGED", "- return key", "+ return payload"))
    assert [problem["problem"] for problem in repo.json("check", status=1)] == ["changed"]

    session("It still holds", tool("mcp__memoor__revise", id=memory["id"], action="confirm"))
    assert repo.json("check") == []

    moved.write_text(moved.read_text().replace("self.db.execute('insert", "self.cache.execute('insert"))
    repo.run("check", status=1)
    session(
        "We have Redis now",
        tool("mcp__memoor__revise", id=memory["id"], action="replace", text="Sessions use Redis."),
    )
    assert repo.json("check") == []
    after = session("Look at the storage module", read(moved)).text(1)
    assert "Sessions use Redis." in after
    assert DECISION not in after


def test_a_fix_is_learnt_and_told_when_its_error_returns(repo, claude):
    def bash(command):
        return tool("Bash", command=command)

    broken = "LIMITS = {'daily': 5}\n\ndef limit():\n    return LIMITS['weekly']\n\nprint(limit())\n"
    script, run = repo.write("quota.py", broken), bash(f"{sys.executable} quota.py")
    mend = tool(
        "Edit", file_path=str(script), old_string="{'daily': 5}", new_string="{'daily': 5, 'weekly': 20}"
    )
    steps = [run, tool("Read", file_path=str(script)), mend, run, say("Fixed.")]
    assert "memoor:" not in claude.run("Fix the quota script", cwd=repo.root, script=steps).news(1)

    script.write_text(f"import os\n\n\n{broken}")
    other = bash(f"{sys.executable} -c \"import os; os.environ['NO_SUCH_NAME']\"")
    later = claude.run("Run it", cwd=repo.root, script=[other, run, say("I see.")])
    assert "KeyError" in later.news(1)
    assert "memoor:" not in later.news(1)
    assert "this has happened before" in later.news(2)
    assert "'weekly': 20" in later.news(2)


def test_a_guard_refuses_a_command(repo, claude):
    repo.run(
        "remember", "The marker file is made by the release job alone.", "--forbid-command", "touch marker"
    )
    session = claude.run("Go", cwd=repo.root, script=[tool("Bash", command="touch marker"), say("Refused.")])
    assert "release job alone" in session.news(1)
    assert not (repo.root / "marker").exists()


def test_the_brief_opens_a_session(repo, claude):
    repo.run("remember", "Never push to the release branch.", "--pin")
    assert "Never push to the release branch." in claude.run("Hello", cwd=repo.root, script=[say("Hi")]).text(
        0
    )


@pytest.mark.skipif(not os.path.isdir("/proc"), reason="lists processes through /proc")
def test_nothing_outlives_a_killed_assistant(repo, claude):
    with claude.start("Hello", cwd=repo.root, script=[HANG]) as session:
        session.wait_for_requests(1)
        assert processes_in(repo.root)
        session.kill()
        eventually(lambda: not processes_in(repo.root), seconds=5)
