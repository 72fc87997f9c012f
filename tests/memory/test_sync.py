import os
import shutil
from pathlib import Path

from memoor.api import Memoor
from stores import CART, rewrite, rows, save, texts
from support import Repo


def test_an_edit_in_place_is_seen_at_once_even_with_the_same_size_and_time(memory):
    saved = save(memory, "Keep logs 30 days.")
    os.utime(saved.path, (1e9, 1e9))
    memory.list()
    rewrite(saved.path, "30 days", "90 days")
    os.utime(saved.path, (1e9, 1e9))
    assert texts(memory) == ["Keep logs 90 days."]


def test_a_hand_edit_is_seen_in_a_large_folder(memory):
    memory.import_file(rows(*({"text": f"Fact {number}."} for number in range(250))))
    saved = save(memory, "Keep logs 30 days.")
    memory.list()
    rewrite(saved.path, "30 days", "a year")
    assert memory.show(saved.id).memory.text == "Keep logs a year."


def test_a_renamed_file_keeps_its_id_and_a_deleted_one_is_gone(memory):
    saved = save(memory, "Keep logs 30 days.")
    renamed = Path(saved.path).rename(Path(saved.path).with_name("my notes é.MD"))
    assert memory.show(saved.id).memory.path == str(renamed)
    renamed.unlink()
    assert memory.recall("logs") == []


def test_a_copied_file_is_reported_and_not_listed_twice(memory):
    saved = save(memory, "Keep logs 30 days.")
    copy = shutil.copy(saved.path, saved.path.replace(".md", " copy.md"))
    assert [(each.path, each.problem) for each in memory.check()] == [(copy, "invalid")]
    assert len(memory.list()) == 1


def test_a_user_memory_travels_without_its_anchors(repo, memory, tmp_path):
    repo.write("cart.py", CART)
    saved = save(memory, "I sum with generators.", scope="user", on=["cart.py::total"])
    with Memoor(Repo.create(tmp_path / "other").root) as other:
        assert other.show(saved.id).anchors == ()
        other.confirm(saved.id)
    assert memory.show(saved.id).memory.anchors == saved.anchors
