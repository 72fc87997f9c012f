import pytest

from memoor.base import settings
from memoor.base.errors import InvalidFileError, InvalidInputError


def test_the_project_overrides_the_user_and_the_environment_both(memory, monkeypatch):
    memory.configure("stale", "hide", everywhere=True)
    assert memory.settings().stale == "hide"
    memory.configure("stale", "Demote")
    assert memory.settings().stale == "demote"
    monkeypatch.setenv("MEMOOR_STALE", "caveat")
    assert memory.settings().stale == "caveat"


def test_a_repository_has_no_settings(repo, memory):
    repo.write(".memoor/config.toml", 'default_scope = "team"')
    assert memory.settings().default_scope == "project"


def test_a_change_keeps_comments_and_line_ends(tmp_path):
    file = tmp_path / "config.toml"
    file.write_bytes(b'# mine\r\nstale = "hide" # for now\r\n')
    settings.change(tmp_path, "capture", "off")
    assert file.read_bytes() == b'# mine\r\nstale = "hide" # for now\r\ncapture = false\r\n'


@pytest.mark.parametrize(
    "line", ["stale = hide", 'stale = "drop"', "colour = 1", "brief_tokens = 5", "model = false"]
)
def test_a_bad_line_is_named(tmp_path, line):
    (tmp_path / "config.toml").write_bytes(f"\ufeffcapture = true\n{line}\n".encode())
    with pytest.raises(InvalidFileError, match=r"config\.toml:2: "):
        settings.load(tmp_path)


@pytest.mark.parametrize(("name", "value"), [("colour", "red"), ("capture", "maybe"), ("model", "")])
def test_a_bad_change_writes_nothing(tmp_path, name, value):
    with pytest.raises(InvalidInputError):
        settings.change(tmp_path, name, value)
    assert not (tmp_path / "config.toml").exists()
