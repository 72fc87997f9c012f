"""Wiring Claude Code, on real files and repositories."""

import json
import os
import shutil
import sys
import sysconfig
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from clients.claude_code import ClaudeCode
from clients.script import say, tool
from memoor.base.errors import InvalidFileError, MemoorError
from memoor.hosts.wiring.claude_code import MATCHERS
from memoor.hosts.wiring.setup import inspect, installed_hosts, unwire, wire, wired_hosts
from support import HOOK, MEMOOR, Repo

pytestmark = pytest.mark.skipif(
    sys.platform == "win32", reason="there, hooks always go in the user's settings"
)

CLAUDE = ["claude-code"]
LOCAL = ".claude/settings.local.json"
THEIR_HOOK = {"type": "command", "command": "echo /bin/memoor-hook"}
# Stands in for both executables, and says that it was reached.
PROBE = """
import json, sys
if "mcp" not in sys.argv:
    event = json.load(sys.stdin)["hook_event_name"]
    if event in ("UserPromptSubmit", "PostToolUse"):
        output = {"hookEventName": event, "additionalContext": event + " ran"}
        print(json.dumps({"hookSpecificOutput": output}))
    sys.exit()
about = {"name": "memoor", "version": "1"}
results = {
    "initialize": {"protocolVersion": "2025-11-25", "capabilities": {"tools": {}}, "serverInfo": about},
    "tools/list": {"tools": [{"name": "recall", "inputSchema": {"type": "object"}}]},
    "tools/call": {"content": [{"type": "text", "text": "served " + sys.argv[2]}]},
}
for request in map(json.loads, sys.stdin):
    if "id" in request:
        result = results.get(request["method"])
        reply = {"result": result} if result else {"error": {"code": -32601, "message": "Unknown"}}
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **reply}), flush=True)
"""


@pytest.fixture
def store(tmp_path):
    folder = tmp_path / "Ada's $tore"
    folder.mkdir()
    return folder


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Make the running installation appear to lie in another environment."""

    def install_in(environment):
        scripts = tmp_path / environment / "bin"
        scripts.mkdir(parents=True)
        for name in ("memoor", "memoor-hook"):
            (scripts / name).write_text(f"#!{sys.executable}{PROBE}", encoding="utf-8")
            (scripts / name).chmod(0o755)
        monkeypatch.setattr(sysconfig, "get_path", lambda *arguments: str(scripts))
        return scripts

    return install_in


def load(path):
    return json.loads(path.read_bytes())


def snapshot(*folders):
    return {
        path: (path.lstat().st_mode, path.is_file() and path.read_bytes())
        for folder in folders
        for path in folder.rglob("*")
        if path.name != "index"
    }


def faults(root, store):
    return "\n".join(finding.text for finding in inspect(root, store) if not finding.ok)


def track_local_settings(repo):
    repo.write(LOCAL, "{}")
    repo.commit()


def test_wiring_adds_hooks_server_and_approval_unseen_by_git(repo, store, scratch_home):
    before = snapshot(repo.root, scratch_home, store)
    planned = wire(CLAUDE, repo.root, store, dry_run=True)
    assert snapshot(repo.root, scratch_home, store) == before
    assert wire(CLAUDE, repo.root, store) == planned

    settings = load(repo.root / LOCAL)
    handler = {
        "type": "command",
        "command": HOOK,
        "args": ["claude-code", "--home", str(store)],
        "timeout": 5,
    }
    assert list(settings["hooks"]) == list(MATCHERS)
    assert settings["hooks"]["PreToolUse"] == [{"matcher": "Bash", "hooks": [handler]}]
    assert settings["permissions"] == {"allow": ["mcp__memoor__*"]}
    state = scratch_home / ".claude.json"
    server = load(state)["projects"][str(repo.root)]["mcpServers"]["memoor"]
    assert server == {"type": "stdio", "command": MEMOOR, "args": ["--home", str(store), "mcp"]}
    assert state.stat().st_mode & 0o777 == 0o600
    assert repo.git("status", "--porcelain") == ""
    assert wire(CLAUDE, repo.root, store) == []
    assert wired_hosts(repo.root, store) == CLAUDE
    assert inspect(repo.root, store) == [(True, "claude-code is wired")]


@pytest.mark.parametrize(
    ("settings", "needs_record"),
    [
        (None, False),
        ('\ufeff{\r\n\t// mine\r\n\t"permissions": {"allow": ["Read",],},\r\n}', False),
        (json.dumps({"hooks": {"Stop": [{"hooks": [THEIR_HOOK]}, 7]}}, indent=4), False),
        ("", True),
        ("{ }\n", True),
        ('{"hooks": {"Stop": []}, "permissions": {"allow": [\n]}}', True),
    ],
)
def test_unwiring_gives_back_every_byte(repo, store, scratch_home, settings, needs_record):
    if settings is not None:
        repo.write(LOCAL, settings).chmod(0o640)
    (repo.root / ".git/info/exclude").write_bytes(b"*.log\r\nno-line-break")
    before = snapshot(repo.root, scratch_home)
    wire(CLAUDE, repo.root, store)
    assert repo.git("status", "--porcelain") == ""
    if not needs_record:
        shutil.rmtree(store)
    assert unwire(repo.root, store)
    assert snapshot(repo.root, scratch_home) == before
    assert unwire(repo.root, store) == wired_hosts(repo.root, store) == []


def test_only_folders_that_we_made_are_removed(repo, store, scratch_home, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(scratch_home / "work/claude"))
    (repo.root / ".claude").mkdir()
    shutil.rmtree(repo.root / ".git/info")
    before = snapshot(repo.root, scratch_home)
    wire(CLAUDE, repo.root, store)
    assert str(repo.root) in load(scratch_home / "work/claude/.claude.json")["projects"]
    unwire(repo.root, store)
    assert snapshot(repo.root, scratch_home) == before


def test_later_edits_by_others_survive(repo, store):
    wire(CLAUDE, repo.root, store)
    settings = load(repo.root / LOCAL)
    settings["permissions"]["allow"].append("Bash(ls)")
    settings["hooks"]["Stop"][0]["hooks"].append(THEIR_HOOK)
    repo.write(LOCAL, json.dumps(settings))
    assert wire(CLAUDE, repo.root, store) == []
    unwire(repo.root, store)
    expected = {"hooks": {"Stop": [{"hooks": [THEIR_HOOK]}]}, "permissions": {"allow": ["Bash(ls)"]}}
    assert load(repo.root / LOCAL) == expected


def test_a_moved_installation_and_store_replace_our_entries(repo, store, scratch_home, install):
    before = snapshot(repo.root, scratch_home)
    old = install("old-venv")
    wire(CLAUDE, repo.root, store / "old-store")
    shutil.rmtree(old)
    install("new-venv")
    assert f"runs {old}/memoor-hook, which is missing" in faults(repo.root, store)
    changes = wire(CLAUDE, repo.root, store)
    assert [change.what for change in changes] == ["updated hooks", "updated the MCP server"]
    text = "".join(change.path.read_text(encoding="utf-8") for change in changes)
    assert "old-" not in text
    assert text.count("new-venv") == len(MATCHERS) + 1
    unwire(repo.root, store)
    assert snapshot(repo.root, scratch_home) == before


@pytest.mark.parametrize("text", ['{\n"projects": {,}}', '{\n"projects": []}'])
def test_one_broken_file_leaves_all_untouched(repo, store, scratch_home, text):
    (scratch_home / ".claude.json").write_text(text, encoding="utf-8")
    before = snapshot(repo.root, scratch_home)
    with pytest.raises(InvalidFileError, match=r"\.claude\.json:2: "):
        wire(CLAUDE, repo.root, store)
    assert snapshot(repo.root, scratch_home) == before


def test_another_server_of_our_name_is_left_alone(repo, store, scratch_home):
    state = {"projects": {str(repo.root): {"mcpServers": {"memoor": {"command": "docker", "args": []}}}}}
    (scratch_home / ".claude.json").write_text(json.dumps(state), encoding="utf-8")
    with pytest.raises(MemoorError, match="runs another program"):
        wire(CLAUDE, repo.root, store)
    assert unwire(repo.root, store) == []


@pytest.mark.parametrize("case", ["tracked", "unignored", "linked folder", "linked file"])
def test_unusable_local_settings_give_way_to_the_users(repo, store, scratch_home, tmp_path, case):
    outside = tmp_path / "outside"
    outside.mkdir()
    if case == "tracked":
        repo.write(LOCAL, "{}")
    elif case == "unignored":
        repo.write(".gitignore", "!*.json")
    elif case == "linked folder":
        (repo.root / ".claude").symlink_to(outside)
    else:
        (repo.root / ".claude").mkdir()
        (repo.root / LOCAL).symlink_to(outside / "planted.json")
    repo.commit()
    project, user = snapshot(repo.root, outside), snapshot(scratch_home)
    wire(CLAUDE, repo.root, store)
    assert snapshot(repo.root, outside) == project
    assert list(load(scratch_home / ".claude/settings.json")["hooks"]) == list(MATCHERS)
    assert not faults(repo.root, store)
    unwire(repo.root, store)
    assert snapshot(scratch_home) == user


def test_shared_hooks_stay_until_the_last_project_leaves(store, scratch_home, tmp_path):
    before = snapshot(scratch_home)
    first, second = (Repo.create(tmp_path / name) for name in ("first", "second"))
    for repo in (first, second):
        track_local_settings(repo)
        wire(CLAUDE, repo.root, store)
    unwire(first.root, store)
    assert wired_hosts(first.root, store) == []
    assert inspect(second.root, store) == [(True, "claude-code is wired")]
    unwire(second.root, store)
    assert snapshot(scratch_home) == before


def test_projects_wired_at_once_all_get_their_server(store, scratch_home, tmp_path):
    roots = [Repo.create(tmp_path / f"project-{number}").root for number in range(6)]
    with ThreadPoolExecutor(len(roots)) as pool:
        list(pool.map(lambda root: wire(CLAUDE, root, store), roots))
    assert set(load(scratch_home / ".claude.json")["projects"]) == set(map(str, roots))


def test_the_users_own_links_are_kept_and_their_keys_not_copied(repo, store, scratch_home):
    real = scratch_home / "dotfiles.json"
    real.write_bytes(b'{"primaryApiKey": "hunter2", "projects": {}}')
    (scratch_home / ".claude.json").symlink_to(real)
    before = snapshot(scratch_home)
    wire(CLAUDE, repo.root, store)
    assert str(repo.root) in load(real)["projects"]
    assert all(b"hunter2" not in path.read_bytes() for path in store.iterdir())
    unwire(repo.root, store)
    assert snapshot(scratch_home) == before


def test_worktrees_share_the_main_checkouts_wiring(repo, store, tmp_path):
    repo.commit()
    repo.git("worktree", "add", "-q", tmp_path / "branch")
    wire(CLAUDE, tmp_path / "branch", store)
    assert wire(CLAUDE, repo.root, store) == []
    assert os.listdir(tmp_path / "branch") == [".git"]


def test_a_folder_without_git_is_wired_and_left_as_it_was(store, tmp_path):
    folder = tmp_path / "notes"
    folder.mkdir()
    wire(CLAUDE, folder, store)
    assert (folder / LOCAL).is_file()
    shutil.rmtree(store)
    unwire(folder, store)
    assert os.listdir(folder) == []


@pytest.mark.parametrize("environment", ["cache/uv/archive-v0/Xy3", "cache/pipx/0123456789abcde"])
def test_a_temporary_environment_is_refused(repo, store, install, environment):
    (install(environment).parent.parent / "CACHEDIR.TAG").touch()
    with pytest.raises(MemoorError, match=r"temporary environment.*uv tool install"):
        wire(CLAUDE, repo.root, store)


def test_an_unknown_host_and_a_path_that_would_be_expanded_are_refused(repo, store):
    with pytest.raises(MemoorError, match="choose from claude-code"):
        wire(["clippy"], repo.root, store)
    with pytest.raises(MemoorError, match="would expand"):
        wire(CLAUDE, repo.root, store / "${HOME}")


@pytest.mark.parametrize(
    ("old", "new", "fault"),
    [
        ("{", '{"disableAllHooks": true,', "switches all hooks off"),
        ("{", "{ // mine", "has comments"),
        ("{", "{,", "settings.local.json:1: "),
        ('"Stop"', '"Notification"', "lacks hooks"),
        ('"allow"', '"deny"', "denies memoor's tools"),
    ],
)
def test_inspection_names_what_keeps_the_wiring_from_working(repo, store, old, new, fault):
    wire(CLAUDE, repo.root, store)
    repo.write(LOCAL, (repo.root / LOCAL).read_text(encoding="utf-8").replace(old, new, 1))
    assert fault in faults(repo.root, store)


def test_a_host_is_found_by_its_folder(repo, store, scratch_home, monkeypatch):
    monkeypatch.setenv("PATH", str(scratch_home))
    assert installed_hosts() == []
    Path(scratch_home, ".claude").mkdir()
    assert installed_hosts() == CLAUDE
    assert "run `memoor init`" in faults(repo.root, store)


@pytest.mark.parametrize("is_tracked", [False, True])
def test_the_real_client_uses_the_wiring_in_a_worktrees_subfolder(
    repo, store, scratch_home, tmp_path, install, is_tracked
):
    client = ClaudeCode(scratch_home)
    repo.write("src/cart.py", "")
    if is_tracked:
        repo.write(LOCAL, "{}")
    repo.commit()
    repo.git("worktree", "add", "-q", tmp_path / "branch")
    scripts = install("my venv")
    wire(CLAUDE, repo.root, store)

    session = client.run(
        "Hello", cwd=tmp_path / "branch/src", script=[tool("mcp__memoor__recall"), say("Done")]
    )
    assert "UserPromptSubmit ran" in session.text(0)
    assert f"served {store}" in session.news(1)
    assert "PostToolUse ran" in session.news(1)

    shutil.rmtree(scripts)
    script = [tool("Bash", command="echo still $((6 * 7))"), say("Done")]
    assert "still 42" in client.run("Hello", cwd=repo.root, script=script).news(1)
