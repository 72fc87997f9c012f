"""Running git without letting it prompt, lock or run a repository's own programs."""

import os
from pathlib import Path

_SAFE_OPTIONS = ("--no-optional-locks", "-c", "core.fsmonitor=false", "-c", "core.quotePath=false")
# Set when memoor runs inside a git hook; they would point git at another repository than `folder`.
_LOCATION_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE")


def command(folder: Path, *arguments: str) -> list[str]:
    return ["git", *_SAFE_OPTIONS, "-C", str(folder), *arguments]


def environment() -> dict[str, str]:
    inherited = {name: value for name, value in os.environ.items() if name not in _LOCATION_VARIABLES}
    return inherited | {"GIT_TERMINAL_PROMPT": "0", "GIT_NO_LAZY_FETCH": "1"}


def run(folder: Path, *arguments: str, stdin: bytes = b"", timeout: float = 60.0) -> bytes | None:
    """What git prints, or None if it fails, takes too long or is not installed."""
    import subprocess  # costs a hook 10 ms, and most hooks never need git

    try:
        done = subprocess.run(
            command(folder, *arguments),
            input=stdin,
            capture_output=True,
            env=environment(),
            timeout=timeout,
            check=True,
        )
    except (OSError, subprocess.SubprocessError):
        return None
    return done.stdout


def lines(folder: Path, *arguments: str) -> list[str]:
    """The lines that git prints; none if it fails."""
    return (run(folder, *arguments) or b"").decode("utf-8", "replace").splitlines()


def common_folder(root: Path) -> Path | None:
    """The git folder that all worktrees of the checkout at `root` share, found without running git."""
    folder = root / ".git"
    if folder.is_file():
        folder = root / os.fsdecode(folder.read_bytes()).removeprefix("gitdir:").strip()
    if (folder / "commondir").is_file():
        folder = folder / os.fsdecode((folder / "commondir").read_bytes()).strip()
    return folder.resolve() if (folder / "HEAD").is_file() else None
