from pathlib import Path

import pytest

from memoor.api import Memoor, MemoorError
from stores import holding, rewrite, save, store_folder, texts
from support import Repo

WORD = "zanzibarx"
TEXT = f"The merger with {WORD} closes in May."


def break_file(memory, saved):
    rewrite(saved.path, "kind: note", "kind: [")


def break_and_restore(memory, saved):
    break_file(memory, saved)
    memory.restore(saved.id)


def share_and_confirm(memory, saved):
    memory.share(saved.id)
    memory.confirm(saved.id)


PASTS = {
    "edited": lambda memory, saved: memory.edit(saved.id, text="Nothing to see."),
    "forgotten": lambda memory, saved: memory.forget(saved.id),
    "shared": share_and_confirm,
    "broken": break_file,
    "restored": break_and_restore,
    "half written": lambda _, saved: (
        Path(saved.path).with_name(f".{'a' * 16}.tmp").write_bytes(TEXT.encode())
    ),
}


@pytest.mark.parametrize("past", PASTS)
def test_a_purge_leaves_the_text_in_no_stored_byte(repo, memory, past):
    save(memory, "This one stays.")
    saved = save(memory, TEXT, cues=[f"news of {WORD}"])
    PASTS[past](memory, saved)
    memory.list()
    assert holding(WORD, store_folder())
    memory.purge(saved.id[:6])
    assert holding(WORD, store_folder(), repo.root) == []
    assert texts(memory) == ["This one stays."]
    with pytest.raises(MemoorError, match="no memory"):
        memory.restore(saved.id)


def test_purging_a_user_memory_reaches_every_project_even_an_open_one(memory, tmp_path):
    saved = save(memory, TEXT, scope="user")
    with Memoor(Repo.create(tmp_path / "other").root) as other:
        other.share(saved.id)
        unreached = memory.purge(saved.id).unreached
        assert holding(WORD, store_folder()) == []
        assert any("shared with" in place and other.project.name in place for place in unreached)


def test_a_purge_names_the_git_history_that_it_cannot_reach(repo, memory):
    saved = save(memory, TEXT, scope="team")
    repo.commit()
    assert any("git history" in place for place in memory.purge(saved.id).unreached)
