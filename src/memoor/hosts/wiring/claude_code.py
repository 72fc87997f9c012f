"""Claude Code's settings.

The server goes in the project's part of `~/.claude.json`, which unlike `.mcp.json` is untracked and
needs no consent. Hooks go in the main checkout's `.claude/settings.local.json`. Both serve every
subfolder and worktree, so the server is left to find its checkout from the folder it is started in.

Where that file cannot be used, hooks go in the user's settings, to be shared by such projects.
They do nothing in a project where `init` has not run.
"""

import os
import sys
from pathlib import Path

from memoor.base import git
from memoor.base.errors import InvalidInputError
from memoor.hosts.wiring import untracked
from memoor.hosts.wiring.document import Document
from memoor.hosts.wiring.draft import read
from memoor.hosts.wiring.entries import Approval, Entry, Hooks, Server
from memoor.hosts.wiring.host import Host, Target
from memoor.hosts.wiring.installation import Launch

NAME = "claude-code"
_SERVER = "memoor"
_FILE_TOOLS = ("Read", "Edit", "MultiEdit", "Write", "NotebookEdit")
_WATCHED_TOOLS = (*_FILE_TOOLS, "Bash", f"mcp__{_SERVER}__.*")
MATCHERS: dict[str, str | None] = {
    "SessionStart": None,
    "SubagentStart": None,
    "UserPromptSubmit": None,
    "PreToolUse": "Bash",
    # As a regular expression it would otherwise match any name that contains one of these.
    "PostToolUse": f"^({'|'.join(_WATCHED_TOOLS)})$",
    "PostToolUseFailure": "Bash",
    "Stop": None,
}
_TIMEOUT_SECONDS = 5
_ALL_TOOLS = f"mcp__{_SERVER}__*"


def _config_folder() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude").absolute()


def _state_file() -> Path:
    legacy = _config_folder() / ".config.json"
    if legacy.exists():
        return legacy
    return (_config_folder() if os.environ.get("CLAUDE_CONFIG_DIR") else Path.home()) / ".claude.json"


def _user_settings() -> Path:
    return _config_folder() / "settings.json"


def _local_settings(project: Path) -> Path:
    return project / ".claude" / "settings.local.json"


def _project(root: Path) -> Path:
    """The folder by which Claude Code knows a checkout: the main one, or else the bare repository."""
    common = git.common_folder(root)
    if common is None or (root / ".git").is_dir():
        return root
    own = git.lines(root, "rev-parse", "--absolute-git-dir")
    if own and Path(own[0]).resolve() == common:
        return root  # a submodule, whose `.git` is a file like a linked worktree's
    return common.parent if common.name == ".git" else common


def _uses_local_settings(project: Path) -> bool:
    if not untracked.can_hold(project, _local_settings(project)):
        return False
    if not (project / ".git").exists():
        return not (project / "HEAD").is_file()
    # In these cases Claude Code reads the file only when it is started in that very folder.
    if sys.platform == "win32" or project == Path.home().resolve():
        return False
    paths = (project, project / ".git", project / ".claude")
    return all(path.stat().st_uid == os.geteuid() for path in paths if path.exists())


def _settings_entries(launch: Launch) -> tuple[Entry, ...]:
    # With `args` there is no shell, and a missing executable is an error that blocks nothing.
    handler = {
        "type": "command",
        "command": launch.hook,
        "args": [NAME, "--home", launch.store],
        "timeout": _TIMEOUT_SECONDS,
    }
    return Hooks(("hooks",), MATCHERS, handler), Approval(("permissions", "allow"), _ALL_TOOLS)


def _server(project_key: str, launch: Launch) -> Server:
    fields = {"type": "stdio", "command": launch.main, "args": ["--home", launch.store, "mcp"]}
    return Server(("projects", project_key, "mcpServers", _SERVER), fields)


def _targets(root: Path, launch: Launch) -> list[Target]:
    for path in launch:
        if "${" in path:
            raise InvalidInputError(f"Claude Code would expand the ${{...}} in {path}; rename that folder")
    project = _project(root)
    server = Target(_state_file(), (_server(project.as_posix(), launch),))
    if _uses_local_settings(project):
        return [Target(_local_settings(project), _settings_entries(launch), project), server]
    return [Target(_user_settings(), _settings_entries(launch)), server]


def _removable(root: Path, launch: Launch) -> list[Target]:
    project = _project(root)
    targets = [Target(_state_file(), (_server(project.as_posix(), launch),))]
    if untracked.can_hold(project, _local_settings(project)):
        targets.insert(0, Target(_local_settings(project), _settings_entries(launch), project))
    if b"memoor" in (read(_user_settings()) or b"") and not _others_need_user_settings(project, launch):
        targets.append(Target(_user_settings(), _settings_entries(launch)))
    return targets


def _others_need_user_settings(project: Path, launch: Launch) -> bool:
    state = _open(_state_file())
    return any(
        _server(key, launch).programs(state) and Path(key).is_dir() and not _uses_local_settings(Path(key))
        for key, settings in (state.get(("projects",), dict) or {}).items()
        if Path(key) != project and isinstance(settings, dict) and settings.get("mcpServers")
    )


def _obstacles(root: Path) -> list[str]:
    project = _project(root)
    by_precedence = (_local_settings(project), root / ".claude" / "settings.json", _user_settings())
    documents = {path: _open(path) for path in (*by_precedence, _state_file()) if path.is_file()}
    found = [
        f"Claude Code ignores {path} because it has comments or trailing commas; remove them"
        for path, document in documents.items()
        if not document.source.is_strict
    ]
    state = documents.pop(_state_file(), None)
    if state and _SERVER in (state.get(("projects", project.as_posix(), "disabledMcpServers"), list) or []):
        found.append("the memoor server is switched off in Claude Code; enable it there with /mcp")
    switches = [(path, document.get(("disableAllHooks",))) for path, document in documents.items()]
    deciding = [(path, is_off) for path, is_off in switches if is_off is not None][:1]
    found += [f"{path} switches all hooks off; remove its disableAllHooks" for path, off in deciding if off]
    for path, document in documents.items():
        denied = document.get(("permissions", "deny"), list) or []
        if _ALL_TOOLS in denied or f"mcp__{_SERVER}" in denied:
            found.append(f"{path} denies memoor's tools; remove that rule from permissions.deny")
    return found


def _open(path: Path) -> Document:
    return Document(path, read(path), {})


HOST = Host(NAME, "claude", _config_folder, _targets, _removable, _obstacles)
