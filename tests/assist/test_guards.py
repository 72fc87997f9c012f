import pytest

from assistant import SAVE, Session, served, shop
from memoor.api import Memoor, MemoorError
from support import Repo

RULE = "Use the logger: printed lines corrupt the worker protocol."
PUSH = "Never force-push: it loses other people's commits."


@pytest.fixture
def memoor(repo):
    with shop(repo) as opened:
        yield opened


def before(session, command):
    return session.send("PreToolUse", tool_name="Bash", tool_input={"command": command})


def test_an_edit_that_adds_a_match_is_told_each_time(repo, memoor):
    memoor.remember(RULE, on=["shop/"], forbid=[r"\bprint\("])
    session = Session(repo)
    session.read("shop/sessions.py")
    told = session.edit("shop/sessions.py", "        return key", "        print(key)\n        return key")
    assert "forbids, at shop/sessions.py:10" in told
    assert RULE in told
    assert "forbids" not in session.edit("shop/sessions.py", "print(key)", "print(key, 1)")
    assert "forbids, at shop/sessions.py:21." in session.edit(
        "shop/sessions.py", "store.delete(key)", "print(key)"
    )
    repo.write("tools/debug.py", "x = 1\n")
    assert "forbids" not in session.edit("tools/debug.py", "x = 1", "print(1)")


def test_a_new_file_and_a_bare_snippet_are_checked_too(repo, memoor):
    memoor.remember(RULE, forbid=[r"\bprint\("])
    path = str(repo.write("new.py", "x = 1\nprint(x)\n"))
    created = {"tool_name": "Write", "tool_input": {"file_path": path}, "tool_response": {"type": "create"}}
    assert "new.py:2" in Session(repo).send("PostToolUse", **created)
    for old, new, is_told in (("pass", "print(x)", True), ("x = 0", "x = 1", False)):
        snippet = {"file_path": path, "old_string": old, "new_string": new}
        assert (
            "forbids" in Session(repo).send("PostToolUse", tool_name="Edit", tool_input=snippet)
        ) == is_told


def test_check_lists_each_violation_with_file_and_line(repo, memoor):
    rule = repo.json("remember", RULE, "--scope", "team", "--on", "**/*.py", "--forbid", r"^\s*print\(.*\)$")
    assert repo.json("check") == []
    (repo.root / "a.py").write_bytes(b"\xef\xbb\xbfprint(1)\r\nx = 2\r\nprint(x)\r\n")
    repo.write("notes.txt", "print(1)\n")
    repo.write(".gitignore", "build/\n")
    repo.write("build/b.py", "print(1)\n")
    found = [
        (each["problem"], each["path"], each["line"], each["id"]) for each in repo.json("check", status=1)
    ]
    assert found == [("violation", "a.py", 1, rule["id"]), ("violation", "a.py", 3, rule["id"])]


def test_a_guard_on_a_symbol_follows_its_file(repo, memoor):
    memoor.remember(RULE, on=[SAVE], forbid=["print"])
    (repo.root / "shop/sessions.py").rename(repo.root / "shop/storage.py")
    with (repo.root / "shop/storage.py").open("a") as file:
        file.write("print(1)\n")
    assert [(each.problem, each.path) for each in memoor.check() if each.is_fault] == [
        ("violation", "shop/storage.py")
    ]


def test_a_pattern_that_would_backtrack_for_ever_is_quick(repo, memoor):
    memoor.remember(RULE, forbid=["(a+)+$"], on=["shop/"])
    repo.write("shop/data.txt", "a" * 100_000 + "!\n")
    assert [each.path for each in memoor.check() if each.path.endswith(".txt")] == []


@pytest.mark.parametrize(
    ("pattern", "cause"), [("print(", "not valid"), ("(?<=a)b", "lookaround"), ("x*", "empty text")]
)
def test_a_bad_pattern_is_refused(memoor, pattern, cause):
    with pytest.raises(MemoorError, match=cause):
        memoor.remember(RULE, forbid=[pattern])
    assert memoor.list() == []


def test_a_forbidden_command_is_refused_with_the_reason(repo, memoor):
    repo.run("remember", PUSH, "--forbid-command", r"git push.*--force")
    session = Session(repo)
    for command in ("git push --force", "cd x && git push \\\n  --force origin"):
        answer = before(session, command)
        assert answer["permissionDecision"] == "deny"
        assert PUSH in answer["permissionDecisionReason"]
    assert before(session, "git push") == ""


def test_a_guard_from_a_clone_only_warns_until_accepted_and_again_once_it_changes(
    repo, memoor, tmp_path, monkeypatch
):
    rule = memoor.remember(PUSH, scope="team", forbid_command=["push --force"]).judged.memory
    assert before(Session(repo), "git push --force")["permissionDecision"] == "deny"
    repo.commit()
    repo.git("clone", "-q", repo.root, tmp_path / "clone")
    monkeypatch.setenv("MEMOOR_HOME", str(tmp_path / "teammate"))
    clone = Repo((tmp_path / "clone").resolve())
    clone.run("init")
    assert "not refused" in before(Session(clone), "git push --force")
    with served(clone) as server:
        server.call("revise", id=rule.id, action="confirm")
        server.call("remember", text=PUSH, scope="team")
    assert "not refused" in before(Session(clone), "git push --force")
    clone.run("confirm", rule.id)
    assert before(Session(clone), "git push --force")["permissionDecision"] == "deny"
    (file,) = (clone.root / ".memoor/memories").iterdir()
    file.write_text(file.read_text().replace("push --force", "git"))
    assert "not refused" in before(Session(clone), "git status")


def test_tools_cannot_remove_a_guard(repo, memoor):
    rule = memoor.remember(RULE, on=["shop/"], forbid=["print"]).judged.memory
    with served(repo) as server:
        for action in ("forget", "mute", "edit"):
            assert "a guard" in server.call("revise", id=rule.id, action=action, text="x", fails=True)
        server.call(
            "remember", text="Printing is fine.", replaces=rule.id, anchors=["shop/cart.py"], fails=True
        )
        server.call("revise", id=rule.id, action="replace", text="Use the logger.")
    with Memoor(repo.root) as again:
        (current,) = again.list()
    assert (current.memory.forbid, current.memory.anchors[0].target) == (("print",), "shop/")
