import shutil

import pytest

from memoor.api import Memoor, MemoorError, setup
from memoor.base.project import normalise_remote
from stores import clone, holding, save, save_in, store_folder, texts
from support import Repo

FACT = "Invoices are numbered without gaps."


def folder(path):
    path.mkdir(parents=True)
    return path


def test_a_subfolder_a_worktree_and_a_moved_folder_share_one_memory(repo, tmp_path):
    repo.commit()
    repo.git("worktree", "add", "-q", tmp_path / "side")
    save_in(folder(tmp_path / "side" / "deep"), FACT)
    repo.git("worktree", "remove", "--force", tmp_path / "side")
    assert texts(repo.root.rename(tmp_path / "renamed")) == [FACT]


def test_a_new_clone_finds_the_memory_of_a_deleted_one(repo, tmp_path):
    repo.commit()
    first = clone(repo, tmp_path / "first")
    save_in(first.root, FACT)
    first.root.joinpath(".git").rename(tmp_path / "bin")
    assert texts(clone(repo, tmp_path / "second").root) == [FACT]


def test_two_repositories_with_one_name_share_only_user_memories(tmp_path):
    ours, theirs = (Repo.create(tmp_path / owner / "api") for owner in ("ours", "theirs"))
    save_in(ours.root, FACT)
    save_in(ours.root, "Invoices go out on Fridays.", scope="team")
    save_in(ours.root, "I like short answers.", scope="user")
    with Memoor(theirs.root) as other:
        assert texts(other) == [row["text"] for row in other.export()] == ["I like short answers."]
        assert other.recall("invoices") == []


def test_another_repository_at_the_same_path_starts_empty(repo, tmp_path):
    save_in(repo.root, FACT)
    repo.root.rename(tmp_path / "old")
    assert texts(Repo.create(repo.root).root) == []


@pytest.mark.parametrize(("remote", "seen"), [(None, []), ("git@example.com:shop/api.git", [FACT])])
def test_a_copy_shares_the_memory_only_if_the_remotes_agree(repo, tmp_path, remote, seen):
    if remote:
        repo.git("remote", "add", "origin", remote)
    save_in(repo.root, FACT)
    assert texts(shutil.copytree(repo.root, tmp_path / "copy")) == seen
    assert texts(repo.root) == [FACT]


def test_a_folder_without_git_keeps_its_memory_in_subfolders_and_after_git_init(tmp_path):
    plain = folder(tmp_path / "plain")
    save_in(plain, FACT)
    (folder(plain / "web") / "package.json").touch()
    assert texts(plain / "web") == [FACT]
    Repo(plain).git("init", "-q")
    assert texts(plain) == [FACT]


def test_looking_in_a_parent_folder_does_not_merge_the_projects_below_it(tmp_path):
    one, two = (folder(tmp_path / "code" / name) for name in ("one", "two"))
    with Memoor(tmp_path / "code") as parent:
        assert parent.list() == parent.log() == []
    save_in(one, FACT)
    assert texts(two) == []


def test_a_repository_of_dotfiles_does_not_swallow_the_projects_in_the_home_folder(scratch_home):
    Repo(scratch_home).git("init", "-q")
    for name in ("one", "two"):
        (folder(scratch_home / name) / "pyproject.toml").touch()
    save_in(scratch_home / "one", FACT)
    assert texts(scratch_home / "two") == []


def test_link_and_split_mend_mistakes_and_lose_nothing(repo, memory, tmp_path):
    save(memory, FACT)
    other = Repo.create(tmp_path / "other")
    with Memoor(other.root) as linking:
        with pytest.raises(MemoorError, match="no known project"):
            setup.link(linking, "nowhere")
        setup.link(linking, memory.project.id)
    assert texts(other.root) == [FACT]
    with Memoor(other.root) as splitting:
        setup.split(splitting)
    assert (texts(other.root), texts(repo.root)) == ([], [FACT])


def test_the_spellings_of_one_remote_agree():
    urls = ["git@Example.com:a/b.git", "ssh://git@example.com:22/a/b", "https://me:pw@example.com/a/b.git/"]
    assert set(map(normalise_remote, urls)) == {"example.com/a/b"}


@pytest.mark.parametrize(
    "url", ["https://me:{}@example.com/a", "https://me:x/{}@example.com/a", "https://example.com/{}/a"]
)
def test_a_token_in_a_remote_is_never_stored(repo, url):
    repo.git("remote", "add", "origin", url.format("w7rk2zq9"))
    save_in(repo.root, FACT)
    assert holding("w7rk2zq9", store_folder()) == []


def test_a_marker_cannot_lead_out_of_the_store(repo):
    repo.write(".git/memoor-project", '{"key": "../../out-1", "path": "/"}')
    assert save_in(repo.root, FACT).path.startswith(str(store_folder() / "projects" / "my-shop-"))


def test_a_newer_store_is_read_but_not_written(memory):
    save(memory, FACT)
    (store_folder() / "format").write_bytes(b"2\n")
    with pytest.raises(MemoorError, match="upgrade memoor"):
        save(memory, "Another.")
    assert texts(memory) == [FACT]
