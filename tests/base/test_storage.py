import os
from contextlib import closing
from pathlib import Path

import pytest

from memoor.base import database, files


@pytest.mark.parametrize(
    ("kind", "remote"), [("nfs4", True), ("9p", True), ("fuse.sshfs", True), ("ext4", False)]
)
def test_the_nearest_mount_decides_whether_a_disk_is_remote(kind, remote):
    mounts = {str(Path("/")): "nfs", str(Path("/mnt/c")): kind}
    assert database.is_network_path(Path("/mnt/c/store/a.db"), mounts) is remote


@pytest.mark.parametrize(("remote", "mode"), [(True, "delete"), (False, "wal")])
def test_a_database_on_a_network_disk_has_no_write_ahead_log(tmp_path, monkeypatch, remote, mode):
    monkeypatch.setattr(database, "on_network_disk", lambda _: remote)
    with closing(database.open_cache(tmp_path / "a.db", "CREATE TABLE IF NOT EXISTS t (x)")) as db:
        assert db.execute("PRAGMA journal_mode").fetchone() == (mode,)


def test_a_damaged_durable_database_is_set_aside(tmp_path):
    (tmp_path / "a.db").write_bytes(b"precious" * 200)
    database.open_durable(tmp_path / "a.db", "CREATE TABLE IF NOT EXISTS t (x)").close()
    assert [file.read_bytes() for file in tmp_path.glob("*.damaged-*")] == [b"precious" * 200]


def test_a_failure_while_renaming_takes_back_the_new_files(tmp_path):
    folder = tmp_path / "files"
    (folder / "taken" / "inside").mkdir(parents=True)
    with pytest.raises(OSError, match="files"):
        files.write_all([(folder / "new", b"1"), (folder / "taken", b"2")])
    assert os.listdir(folder) == ["taken"]


def test_a_held_lock_is_an_error_after_the_timeout(tmp_path):
    with (
        files.locked(tmp_path / "lock"),
        pytest.raises(files.LockedError),
        files.locked(tmp_path / "lock", 0.01),
    ):
        pass
