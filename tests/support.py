"""Real repositories and real processes for tests."""

import json
import os
import subprocess
import sysconfig
import textwrap
from pathlib import Path

import pytest

SCRIPTS = Path(sysconfig.get_path("scripts"))
MEMOOR = str(SCRIPTS / "memoor")
HOOK = str(SCRIPTS / "memoor-hook")


def unavailable(reason):
    """Skip for a user who lacks a service; in CI nothing may be missing."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


class Repo:
    def __init__(self, root):
        self.root = Path(root)

    @classmethod
    def create(cls, root):
        root.mkdir(parents=True)
        repo = cls(root.resolve())
        repo.git("init", "-q")
        return repo

    def git(self, *arguments):
        done = subprocess.run(
            ["git", *map(str, arguments)], cwd=self.root, check=True, capture_output=True, encoding="utf-8"
        )
        return done.stdout

    def write(self, name, text):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(textwrap.dedent(text).lstrip("\n").encode())
        return path

    def commit(self, message="Change"):
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message)

    def run(self, *arguments, status=0, cwd=None, stdin=""):
        """Run the installed `memoor` command and check its exit status."""
        done = subprocess.run(
            [MEMOOR, *map(str, arguments)],
            cwd=cwd or self.root,
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            check=False,
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done

    def json(self, *arguments, **options):
        return json.loads(self.run(*arguments, "--json", **options).stdout)
