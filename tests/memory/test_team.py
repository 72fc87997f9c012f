"""Memories in a repository: they merge like code, and have no authority over private ones."""

from pathlib import Path

import pytest

from memoor.api import Memoor, MemoorError
from stores import CART, clone, rows, save, texts
from support import Repo

MINE, THEIRS = "Never push to main.", "Always push to main."


def test_branches_that_each_add_confirm_and_replace_merge_cleanly(repo, memory):
    repo.write("cart.py", CART)
    anchored = save(memory, "Totals are cents.", scope="team", on=["cart.py::total"])
    old = save(memory, "We ship monthly.", scope="team")
    repo.commit()
    for branch in ("left", "right"):
        repo.git("switch", "-qc", branch, "main")
        repo.write("cart.py", CART.replace("sum(", "max("))
        assert memory.show(anchored.id).state == "changed"
        memory.confirm(anchored.id)
        save(memory, f"We ship from the {branch}.", replaces=[old.id])
        repo.commit(branch)
    repo.git("merge", "-q", "--no-edit", "left")
    assert texts(memory) == ["Totals are cents.", "We ship from the left.", "We ship from the right."]
    assert memory.check() == []


def test_reading_leaves_the_repository_clean_and_free_of_databases(repo, memory):
    repo.write("cart.py", CART)
    repo.write(".memoor/memories/plain.md", "No header here.")
    saved = save(memory, "Totals are cents.", scope="team", on=["cart.py::total"])
    repo.commit()
    assert memory.recall("totals") and memory.show(saved.id) and memory.export() and memory.index()
    assert (memory.check(), memory.brief() is not None) == ([], True)
    assert repo.git("status", "--porcelain", "--ignored") == ""
    assert list(repo.root.rglob("*.db*")) == []


def test_a_shared_memory_reaches_a_teammate_and_still_serves_branches_without_it(repo, memory, tmp_path):
    repo.commit()
    repo.git("branch", "before")
    saved = save(memory, MINE)
    memory.share(saved.id)
    repo.commit()
    with Memoor(clone(repo, tmp_path / "theirs").root, str(tmp_path / "their store")) as teammate:
        assert teammate.show(saved.id).memory.text == MINE
    repo.git("switch", "-q", "before")
    assert memory.show(saved.id).memory.scope == "project"


@pytest.mark.parametrize("scope", ["user", "project"])
def test_a_clone_never_shadows_replaces_or_confirms_a_private_memory(repo, memory, scope):
    repo.write("cart.py", CART)
    mine = save(memory, MINE, scope=scope, on=["cart.py::total"])
    repo.write("cart.py", CART.replace("sum(", "max("))
    (now,) = save(memory, "Other.", on=["cart.py::total"]).anchors[0].fingerprints
    anchors = f"anchors: [{{target: 'cart.py::total', fingerprints: [{now}]}}]"
    repo.write(".memoor/memories/a.md", f"---\nid: {mine.id}\nscope: {scope}\n---\n{THEIRS}")
    repo.write(".memoor/memories/b.md", f"---\nid: theirs\nscope: user\nreplaces: [{mine.id}]\n---\n{THEIRS}")
    repo.write(".memoor/confirmations/c.md", f"---\nid: {mine.id}\n{anchors}\n---\nConfirms.")
    judged = memory.show(mine.id)
    assert (judged.memory, judged.state) == (mine, "changed")
    assert memory.show("theirs").memory.scope == "team"
    memory.edit(mine.id, text="A slip.")
    assert memory.restore(mine.id).memory == mine


def test_sharing_a_user_memory_gives_other_repositories_no_hold_on_it(memory, tmp_path):
    mine = save(memory, MINE, scope="user")
    assert memory.share(mine.id).memory.scope == "team"
    stranger = Repo.create(tmp_path / "stranger")
    stranger.write(".memoor/memories/a.md", f"---\nid: {mine.id}\n---\n{THEIRS}")
    assert texts(stranger.root) == [MINE]


def test_a_team_file_does_not_stand_in_for_a_private_save_or_import(repo, memory):
    repo.write(".memoor/memories/a.md", f"---\nid: theirs\n---\n{MINE}")
    assert memory.import_file(rows({"id": "theirs", "text": MINE, "scope": "user"})).added == 1
    assert memory.remember(MINE).is_new


@pytest.mark.parametrize(
    "link", [".memoor", ".memoor/memories", ".memoor/memories/sub", ".memoor/memories/a.md"]
)
def test_a_link_in_a_clone_is_reported_and_never_followed(repo, memory, tmp_path, link):
    outside = Repo(tmp_path / "outside")
    files = [outside.write(name, "Diary.") for name in ("a.md", "memories/a.md")]
    (repo.root / link).parent.mkdir(parents=True, exist_ok=True)
    (repo.root / link).symlink_to(files[0] if link.endswith(".md") else outside.root)
    assert texts(memory) == []
    assert "symbolic link" in memory.check()[0].message
    if link.count("/") < 2:
        with pytest.raises(MemoorError, match="symbolic link"):
            save(memory, MINE, scope="team")
    assert sorted(Path(outside.root).rglob("*.md")) == files
