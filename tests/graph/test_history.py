import os
import sqlite3
import time
from contextlib import closing

import pytest

from memoor.graph.history import reading, updating
from memoor.graph.history.index import History
from memoor.graph.history.messages import read_message
from memoor.graph.history.store import BULK_FILES
from support import Repo

LONG = "".join(f"line {number} of a file that git can recognise\n" for number in range(30))


@pytest.fixture
def opened(tmp_path):
    """Opens the history of a folder, up to date. All those of one folder share a cache."""
    made = []

    def open_history(root, **options):
        made.append(History(root, tmp_path / "cache" / root.name, **options))
        made[-1].update()
        return made[-1]

    yield open_history
    for history in made:
        history.close()


def edit(repo, *paths, message="Change", author="Ada <ada@example.com>", date="2024-06-01T12:00:00Z"):
    for path in paths:
        file = repo.root / path
        repo.write(path, (file.read_text("utf-8") if file.exists() else f"{path}\n") + "more\n")
    repo.git("add", "-A")
    repo.git("commit", "-q", "-m", message, "--author", author, "--date", date)


def subjects(history, path=""):
    return [commit.subject for commit in history.recent(path, limit=100)]


def test_files_that_change_together_are_listed_and_chance_meetings_are_not(repo, opened):
    for _ in range(3):
        edit(repo, "cart.py", "test_cart.py")
    edit(repo, "cart.py", "readme.md")

    assert opened(repo.root).co_changing("cart.py") == [("test_cart.py", 3, 0.75)]


def test_a_file_that_changes_with_everything_ranks_below_a_true_partner(repo, opened):
    for _ in range(2):
        edit(repo, "cart.py", "prices.py", "changelog.md")
    for number in range(8):
        edit(repo, "changelog.md", "cart.py" if number == 0 else "other.py")

    assert [each.path for each in opened(repo.root).co_changing("cart.py")] == ["prices.py", "changelog.md"]


def test_a_deleted_file_is_no_partner(repo, opened):
    for _ in range(2):
        edit(repo, "cart.py", "old.py")
    repo.git("rm", "-q", "old.py")
    repo.commit()

    assert opened(repo.root).co_changing("cart.py") == []


def test_bulk_commits_bots_and_merges_count_for_nothing(repo, opened):
    edit(repo, "cart.py", message="Start")
    many = [f"pages/{number}.py" for number in range(BULK_FILES)]
    for _ in range(2):
        edit(repo, "cart.py", *many, message="Fix style", author="Tidy <tidy@example.com>")
        edit(repo, "cart.py", "lock", message="Fix versions", author="dependabot[bot] <bot@example.com>")
    repo.git("switch", "-qc", "side")
    edit(repo, "cart.py", message="Fix the total")
    repo.git("switch", "-q", "main")
    repo.git("-c", "user.name=Merger", "merge", "-q", "--no-ff", "side", "-m", "Merge the fix")
    history = opened(repo.root)

    assert history.co_changing("cart.py") == []
    assert [expert.name for expert in history.experts("cart.py")] == ["Ada"]
    assert history.fix_density("cart.py") == (1, 2)
    assert subjects(history, "cart.py")[:3] == ["Fix the total", "Fix versions", "Fix style"]


def test_recent_work_outweighs_more_work_long_ago(repo, opened):
    for _ in range(4):
        edit(repo, "shop/cart.py", author="Old <old@example.com>", date="2015-01-01T00:00:00Z")
    edit(repo, "shop/prices.py", author="New <new@example.com>")
    edit(repo, "shopping.py", author="Outside <out@example.com>")
    history = opened(repo.root)

    new, old = history.experts("shop")
    assert (new.name, new.commits, new.latest) == ("New", 1, "2024-06-01T12:00:00Z")
    assert (old.name, old.commits) == ("Old", 4)
    assert new.share + old.share == pytest.approx(1)
    assert len(history.experts("")) == 3


def test_a_mailmap_applies_as_soon_as_it_is_written(repo, opened):
    edit(repo, "cart.py", author="gh <grace@example.com>")
    edit(repo, "cart.py", author="Grace Hopper <hopper@example.com>")
    history = opened(repo.root)
    repo.write(".mailmap", "Grace Hopper <grace@example.com>\n")

    assert history.update().read == 0
    assert [(each.name, each.commits) for each in history.experts("cart.py")] == [("Grace Hopper", 2)]


def test_no_secret_or_address_is_stored(repo, opened, tmp_path):
    token = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"
    message = f"Use {token}\n\nAsk eve@corp.example.\n<private>zanzibar</private>\nSigned-off-by: B <b@corp.example>"
    edit(repo, "cart.py", message=message, author="grace@corp.example <grace@corp.example>")

    (commit,) = opened(repo.root).commits()
    stored = b"".join(file.read_bytes() for file in (tmp_path / "cache").rglob("*.db*")).lower()
    assert (commit.author, commit.subject, commit.body) == ("grace", "Use [REDACTED]", "Ask eve.")
    assert b"redacted" in stored
    assert not any(secret in stored for secret in (b"a1b2c3", b"corp", b"zanzibar"))


def test_fix_density_of_a_file_a_folder_and_all_files(repo, opened):
    edit(repo, "shop/cart.py", "shop/prices.py", message="Add a shop")
    edit(repo, "shop/cart.py", "shop/prices.py", message="Fix rounding")
    edit(repo, "shop/cart.py", message="fix(cart): keep the order")
    history = opened(repo.root)

    assert history.fix_densities() == {"shop/cart.py": (2, 3), "shop/prices.py": (1, 2)}
    assert history.fix_density("shop/") == (2, 3)
    assert history.fix_density("shop/prices.py").density == 0.5
    assert history.fix_density("absent.py").density == 0


@pytest.mark.parametrize(
    ("subject", "is_fix"),
    [
        ("Fixed #12 -- Prevented a crash of migrate.", True),
        ("Fixed #13 -- Added support for tuples.", False),
        ("fix!: close the socket", True),
        ("feat: report a bug from the menu", False),
        ("Fix a typo", False),
        ("Add a prefix to fixtures", False),
        ('Revert "Fix rounding"', False),
    ],
)
def test_what_counts_as_a_fix(subject, is_fix):
    assert read_message(subject).is_fix is is_fix


def test_renames_are_followed_and_a_new_file_of_the_old_name_starts_afresh(repo, opened):
    repo.write("a.py", LONG)
    repo.commit("Write")
    history = opened(repo.root)
    repo.git("mv", "a.py", "b.py")
    edit(repo, "b.py", message="Rename and edit")
    repo.git("mv", "b.py", "c d é.py")
    repo.commit("Rename")
    edit(repo, "a.py", message="Reuse")
    history.update()

    assert subjects(history, "c d é.py") == ["Rename", "Rename and edit", "Write"]
    assert history.fix_density("c d é.py").commits == 2
    assert subjects(history, "a.py") == ["Reuse"]


def test_an_edit_on_a_branch_follows_a_rename_made_meanwhile(repo, opened, monkeypatch):
    def at(day):
        monkeypatch.setenv("GIT_COMMITTER_DATE", f"2024-06-0{day}T00:00:00Z")

    at(1)
    repo.write("a.py", LONG)
    repo.commit("Write")
    repo.git("branch", "side")
    at(2)
    repo.git("mv", "a.py", "b.py")
    repo.commit("Rename")
    at(3)
    repo.git("switch", "-q", "side")
    edit(repo, "a.py", message="Edit")
    repo.git("merge", "-q", "main", "-m", "Merge")

    assert subjects(opened(repo.root), "b.py") == ["Edit", "Rename", "Write"]


def test_switches_amends_and_rebases_are_followed_and_no_commit_is_read_twice(repo, opened):
    edit(repo, "a.py", message="One")
    repo.git("switch", "-qc", "side")
    edit(repo, "b.py", message="Side")
    history = opened(repo.root)

    def after(*command):
        repo.git(*command)
        return history.update().read, subjects(history)

    assert after("switch", "-q", "main") == (0, ["One"])
    edit(repo, "a.py", message="Two")
    assert after("commit", "-q", "--amend", "-m", "Amended") == (1, ["Amended", "One"])
    assert after("switch", "-q", "side") == (0, ["Side", "One"])
    assert after("rebase", "-q", "main") == (1, ["Side", "Amended", "One"])
    assert after("pack-refs", "--all") == (0, ["Side", "Amended", "One"])
    repo.git("reset", "-q", "--hard", "HEAD^")
    assert after("pack-refs", "--all") == (0, ["Amended", "One"])
    assert after("checkout", "-q", "--detach", "HEAD^") == (0, ["One"])


@pytest.mark.parametrize("packed", [False, True])
def test_git_is_not_needed_while_head_stays(repo, opened, monkeypatch, packed):
    edit(repo, "a.py")
    if packed:
        repo.git("pack-refs", "--all")
    opened(repo.root)
    monkeypatch.setenv("PATH", "")

    assert opened(repo.root).update() == (1, 0, True)


def test_without_git_the_history_stays_as_it_was_and_says_so(repo, opened, monkeypatch):
    edit(repo, "a.py", message="One")
    history = opened(repo.root)
    edit(repo, "a.py", message="Two")
    with monkeypatch.context() as patch:
        patch.setenv("PATH", "")
        assert history.update() == (1, 0, False)

    assert history.update() == (2, 1, True)


def test_a_locked_history_answers_as_it_was(repo, opened, tmp_path):
    edit(repo, "a.py", message="One")
    history = opened(repo.root, wait=0)
    edit(repo, "a.py", message="Two")
    with closing(sqlite3.connect(next((tmp_path / "cache").rglob("*.db")))) as other:
        other.execute("BEGIN IMMEDIATE")
        assert (history.update(), subjects(history)) == ((1, 0, False), ["One"])

    assert history.update() == (2, 1, True)


def test_a_worktree_has_its_own_head(repo, opened, tmp_path):
    edit(repo, "a.py", message="One")
    repo.git("worktree", "add", "-q", tmp_path / "other", "-b", "side")
    history = opened(tmp_path / "other")
    edit(Repo(tmp_path / "other"), "a.py", message="Side")
    history.update()

    assert subjects(history) == ["Side", "One"]
    assert subjects(opened(repo.root)) == ["One"]


def test_a_shallow_clone_ignores_its_boundary_until_it_is_deepened(repo, opened, tmp_path):
    edit(repo, "a.py", "b.py", message="One")
    edit(repo, "a.py", message="Two")
    edit(repo, "a.py", message="Three")
    repo.git("clone", "-q", "--depth=2", repo.root.as_uri(), tmp_path / "shallow")
    history = opened(tmp_path / "shallow")
    assert (subjects(history), history.experts("b.py")) == (["Three"], [])

    Repo(tmp_path / "shallow").git("fetch", "-q", "--unshallow")
    history.update()
    assert (subjects(history), subjects(history, "b.py")) == (["Three", "Two", "One"], ["One"])


def test_a_clone_without_old_contents_gives_its_commits(repo, opened, tmp_path):
    repo.write("a.py", LONG)
    repo.commit("One")
    repo.git("mv", "a.py", "b.py")
    edit(repo, "b.py", message="Two")
    repo.git("config", "uploadpack.allowFilter", "true")
    repo.git("clone", "-q", "--filter=blob:none", repo.root.as_uri(), tmp_path / "partial")

    assert [commit.subject for commit in opened(tmp_path / "partial").commits()] == ["Two", "One"]


def test_a_folder_gains_git_and_then_a_commit(tmp_path, opened):
    repo = Repo(tmp_path / "plain")
    repo.write("a.py", "x = 1\n")
    history = opened(repo.root)
    assert (history.update(), history.experts(""), history.recent("a.py")) == ((0, 0, True), [], [])

    repo.git("init", "-q")
    assert history.update() == (0, 0, True)
    repo.commit()
    assert history.update() == (1, 1, True)


def test_only_the_latest_commits_are_kept(repo, opened):
    for number in range(4):
        edit(repo, "a.py", message=f"Step {number}")

    assert subjects(opened(repo.root, most_commits=2)) == ["Step 3", "Step 2"]


def test_an_update_cut_short_keeps_the_newest_commits_and_goes_on(repo, monkeypatch):
    for number in range(5):
        edit(repo, "a.py", message=f"Step {number}")
    monkeypatch.setattr(updating, "_COMMITS_PER_TRANSACTION", 2)
    history, deadline = History(repo.root, None), time.monotonic() + 600
    assert not history.update(deadline=time.monotonic() - 1).complete

    def run_out(done, total):
        monkeypatch.setattr(reading.time, "monotonic", lambda: deadline)

    assert history.update(run_out, deadline) == (2, 2, False)
    assert subjects(history) == ["Step 4", "Step 3"]
    assert history.update() == (5, 3, True)
    history.close()


def test_commits_give_bodies_files_and_what_they_revert(repo, opened):
    edit(repo, "a.py", "b.py", message="One")
    edit(repo, "a.py", message=":100644 Fix the total\n\nIt was off by one.")
    fix = repo.git("rev-parse", "HEAD").strip()
    repo.git("revert", "--no-edit", "HEAD")
    repo.git("commit", "-q", "--allow-empty", "--allow-empty-message", "-m", "")
    history = opened(repo.root)

    empty, revert, fixed, first = history.commits()
    assert (empty.subject, empty.files) == ("", ())
    assert (revert.is_revert, revert.is_fix, revert.reverts) == (True, False, fix)
    assert (fixed.hash, fixed.is_fix, fixed.body) == (fix, True, "It was off by one.")
    assert first.files == ("a.py", "b.py")
    assert list(history.commits(since=fix)) == [empty, revert]
    assert len(list(history.commits(since="0" * 40))) == 4


def test_commits_since_a_hash_include_older_ones_that_were_merged_later(repo, opened, monkeypatch):
    edit(repo, "a.py", message="One")
    repo.git("switch", "-qc", "side")
    edit(repo, "b.py", message="Side")
    repo.git("switch", "-q", "main")
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2090-01-01T00:00:00Z")
    edit(repo, "a.py", message="Seen")
    seen = repo.git("rev-parse", "HEAD").strip()
    repo.git("merge", "-q", "side", "-m", "Merge")

    assert [commit.subject for commit in opened(repo.root).commits(since=seen)] == ["Side"]


@pytest.mark.skipif(os.name == "nt", reason="Windows does not allow such names")
def test_odd_names_and_git_settings_do_not_confuse_the_reading(repo, opened):
    for setting in ("log.showRoot", "diff.renames", "log.mailmap"):
        repo.git("config", setting, "false")
    repo.git("config", "color.ui", "always")
    repo.git("config", "format.pretty", "oneline")
    edit(repo, ":colon.py", 'new\nline "x".py', "HEAD")

    (commit,) = opened(repo.root).commits()
    assert commit.files == (":colon.py", "HEAD", 'new\nline "x".py')
