import subprocess

import pytest

from memoor.api import Memoor
from memoor.base import database
from memoor.learn import commits
from memoor.learn.commits import learn_git, learn_reverts
from memoor.learn.episodes import Episodes
from memoor.learn.passages.index import FILE_NAME
from memoor.learn.passages.search import search

ROUNDING = "Fix rounding of totals\n\nBanks reject fractions of a cent, so they are rounded before charging."


def change(repo, expression, message):
    repo.write(
        "cart.py",
        f"def total(prices):\n    return {expression}\n\n\ndef count(prices):\n    return len(prices)\n",
    )
    repo.commit(message)
    return repo.git("rev-parse", "HEAD").strip()


def revert(repo, reason=""):
    repo.git("revert", "--no-edit", "HEAD")
    repo.git("commit", "--amend", "-qm", f"{repo.git('log', '-1', '--format=%B')}{reason}")


def found(ws, query):
    return search(ws, None, "off", query)


def dead_ends(ws, subject="cart.py::total"):
    return [each.text for each in ws.resource(Episodes).observed(subject)]


@pytest.fixture
def ws(memory, repo):
    change(repo, "sum(prices)", "Add the cart")
    return memory.workspace


@pytest.mark.parametrize("linking_seconds", [60, 0])
def test_a_commit_with_a_reason_is_found_with_its_symbols(ws, repo, monkeypatch, linking_seconds):
    monkeypatch.setattr(commits, "_LINKING_SECONDS_WHEN_LEARNING", linking_seconds)
    commit = change(repo, "round(sum(prices), 2)", ROUNDING)
    change(
        repo, "round(sum(prices), 3)", "Tidy the banks\n\nCloses #12\nSigned-off-by: Ada <ada@example.com>"
    )
    assert found(ws, "banks") == []
    assert learn_git(ws) == (3, 1, 1, 1, 0)
    assert learn_git(ws).added == 0
    (passage,) = found(ws, "banks")
    assert (passage.kind, passage.commit, passage.text) == ("commit", commit, ROUNDING)
    assert (passage.targets, passage.tags) == (("cart.py::total",), ("fix",))


def test_learnt_history_follows_new_commits_and_survives_a_deleted_index(ws, repo):
    learn_git(ws)
    change(repo, "round(sum(prices), 2)", ROUNDING)
    assert len(found(ws, "banks")) == 1
    ws.close()
    database.delete(ws.project.cache / FILE_NAME)
    assert len(found(ws, "banks")) == 1


def test_a_rewritten_commit_is_found_only_as_it_is_now(ws, repo):
    change(repo, "round(sum(prices), 2)", ROUNDING)
    learn_git(ws)
    repo.git("commit", "--amend", "-qm", "Round totals because banks reject fractions")
    assert [each.text for each in found(ws, "banks")] == ["Round totals because banks reject fractions"]


def test_a_reverted_commit_is_a_dead_end_until_it_is_applied_again(ws, repo):
    tried = change(repo, "fsum(prices)", "Use fsum because it is exact")
    revert(repo, "It turns decimals into floats.")
    assert learn_git(ws).dead_ends == 1
    text = f"tried and reverted: Use fsum because it is exact ({tried[:7]}), because It turns decimals into floats."
    assert dead_ends(ws) == dead_ends(ws, "cart.py") == [text]
    assert dead_ends(ws, "cart.py::count") == []
    assert {each.commit: each.tags for each in found(ws, "fsum")}[tried] == ("reverted",)
    revert(repo)
    assert learn_reverts(ws) == 0
    assert dead_ends(ws) == []


def test_a_revert_is_matched_by_its_subject_when_the_hash_has_changed(ws, repo):
    tried = change(repo, "fsum(prices)", "Use fsum")
    change(repo, "sum(prices)", f'Revert "Use fsum" (#7)\n\nThis reverts commit {"a" * 40}.')
    assert learn_reverts(ws) == 1
    assert dead_ends(ws) == [f"tried and reverted: Use fsum ({tried[:7]})"]


def test_reverts_start_no_process_while_head_stays(ws, repo, monkeypatch):
    change(repo, "fsum(prices)", "Use fsum")
    revert(repo)
    assert learn_reverts(ws) == 1
    monkeypatch.delattr(subprocess, "Popen")
    assert learn_reverts(ws) == 0


def test_a_folder_without_git_has_nothing_to_learn(tmp_path):
    (tmp_path / "plain").mkdir()
    with Memoor(tmp_path / "plain") as memoor:
        assert learn_git(memoor.workspace) == (0, 0, 0, 0, 0)
