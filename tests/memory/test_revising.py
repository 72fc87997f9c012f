from pathlib import Path

import pytest

from memoor.api import MemoorError
from stores import rewrite, save, texts

GOOD, BAD = "Deploys happen on Tuesdays.", "Deploys happen on Sundays."


@pytest.mark.parametrize("scope", ["user", "project", "team"])
def test_restore_undoes_a_forget(memory, scope):
    saved = save(memory, GOOD, scope=scope, cues=["release day"])
    data = Path(saved.path).read_bytes()
    memory.forget(saved.id)
    with pytest.raises(MemoorError, match=f"memoor restore {saved.id}"):
        memory.show(saved.id)
    assert memory.restore(saved.id[:5]).memory == saved
    assert Path(saved.path).read_bytes() == data


@pytest.mark.parametrize("shared", [False, True])
@pytest.mark.parametrize("by_hand", [False, True])
def test_restore_undoes_a_bad_edit(memory, shared, by_hand):
    saved = save(memory, GOOD)
    serving = memory.share(saved.id).memory if shared else saved
    rewrite(serving.path, GOOD, BAD) if by_hand else memory.edit(saved.id, text=BAD)
    assert texts(memory) == [BAD]
    assert memory.restore(saved.id).memory == serving
    assert GOOD in Path(saved.path).read_text(encoding="utf-8")
    assert memory.check() == []


def test_restore_undoes_an_edit_that_broke_the_file_and_keeps_that_edit(memory):
    saved = save(memory, GOOD)
    rewrite(saved.path, "kind: note", "kind: [only here")
    with pytest.raises(MemoorError, match=r"\.md:\d+: "):
        memory.edit(saved.id, pin=True)
    assert memory.restore(saved.id).memory == saved
    (aside,) = Path(saved.path).parent.glob("*.broken")
    assert b"only here" in aside.read_bytes()


@pytest.mark.parametrize("shared", [False, True])
def test_restore_undoes_git_clean(repo, memory, shared):
    saved = memory.share(save(memory, GOOD).id).memory if shared else save(memory, GOOD, scope="team")
    repo.git("clean", "-fdq")
    assert memory.restore(saved.id).memory == saved


def test_undoing_an_edit_where_the_team_file_is_absent_adds_nothing_to_the_repository(repo, memory):
    saved = memory.share(save(memory, GOOD).id).memory
    repo.git("clean", "-fdq")
    memory.edit(saved.id, text=BAD)
    assert memory.restore(saved.id).memory.text == GOOD
    assert repo.git("status", "--porcelain") == ""


def test_restore_leaves_alone_another_memory_that_took_the_file_name(repo, memory):
    repo.write(".memoor/memories/notes.md", f"---\nid: first\n---\n{GOOD}")
    memory.forget("first")
    repo.write(".memoor/memories/notes.md", f"---\nid: second\n---\n{BAD}")
    memory.restore("first")
    assert texts(memory) == [BAD, GOOD]


def test_restore_returns_to_a_numbered_revision(memory):
    saved = save(memory, GOOD)
    with pytest.raises(MemoorError, match="never changed"):
        memory.restore(saved.id)
    for text in (BAD, "Never deploy."):
        memory.edit(saved.id, text=text)
    with pytest.raises(MemoorError, match="revisions 1 to 3"):
        memory.restore(saved.id, 4)
    assert memory.restore(saved.id, 1).memory.text == GOOD


def test_forgetting_a_shared_memory_removes_both_copies(memory):
    saved = save(memory, GOOD)
    memory.share(saved.id)
    memory.forget(saved.id)
    assert texts(memory) == []


def test_a_mute_stays_private_and_outlasts_sharing(repo, memory):
    saved = save(memory, GOOD)
    memory.edit(saved.id, mute=True)
    shared = memory.share(saved.id).memory
    assert shared.muted
    assert b"muted" not in Path(shared.path).read_bytes()
    repo.commit()
    assert not memory.edit(saved.id, mute=False).judged.memory.muted
    assert repo.git("status", "--porcelain") == ""
