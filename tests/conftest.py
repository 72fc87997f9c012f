import os

import pytest

from memoor.api import Memoor
from support import Repo

# Read before tests replace HOME, so that the embedding model is downloaded once.
os.environ.setdefault("HF_HOME", os.path.expanduser("~/.cache/huggingface"))


@pytest.fixture(autouse=True)
def scratch_home(tmp_path, monkeypatch):
    """No test touches the real home, store or git configuration. The model is off unless asked for."""
    home = tmp_path / "home"
    home.mkdir()
    for name in list(os.environ):
        if name.startswith(("MEMOOR_", "CLAUDE", "XDG_", "GIT_CONFIG")):
            monkeypatch.delenv(name)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(home))
    monkeypatch.setenv("MEMOOR_HOME", str(tmp_path / "store"))
    monkeypatch.setenv("MEMOOR_MODEL", "off")
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    (home / ".gitconfig").write_text(
        "[user]\nname = Ada\nemail = ada@example.com\n[init]\ndefaultBranch = main\n", encoding="utf-8"
    )
    return home


@pytest.fixture
def repo(tmp_path):
    """An empty git repository, at a path with a space in it."""
    return Repo.create(tmp_path / "my shop")


@pytest.fixture
def memory(repo):
    """The Python API, open on `repo`."""
    with Memoor(repo.root) as opened:
        yield opened
