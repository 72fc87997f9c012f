import subprocess
import sys

import pytest

from assistant import SAVE, Session, shop

TEST = "tests/test_sessions.py"
FAILS = '<failure message="assert 1 == 2">trace</failure>'


@pytest.fixture
def project(repo):
    """Its last commit changed `SessionStore.save` alone."""
    repo.write(TEST, "class TestStore:\n    def test_save(self):\n        assert 1 == 2\n")
    with shop(repo) as memoor:
        change(repo, "sort_keys=True", "sort_keys=False")
        repo.commit("Stop sorting keys")
        yield memoor


@pytest.fixture
def report(tmp_path):
    def write(inside="", case='classname="tests.test_sessions.TestStore" name="test_save"'):
        path = tmp_path / f"{len(list(tmp_path.iterdir()))}.xml"
        path.write_text(f"<testsuite><testcase {case}>{inside}</testcase></testsuite>", encoding="utf-8")
        return path

    return write


def change(repo, old, new):
    repo.write("shop/sessions.py", (repo.root / "shop/sessions.py").read_text("utf-8").replace(old, new))


def heard(repo, path="shop/sessions.py", **window):
    return Session(repo).read(path, **window)


def test_a_real_pytest_failure_is_told_once_at_the_changed_symbol_and_the_test(repo, project, tmp_path):
    file = tmp_path / "report.xml"
    subprocess.run([sys.executable, "-m", "pytest", f"--junitxml={file}"], cwd=repo.root, check=False)
    assert [repo.json("learn", "junit", file)["failed"] for _ in range(2)] == [1, 1]
    assert heard(repo, offset=8, limit=1).count("test_save failed (assert 1 == 2)") == 1
    assert "Stop sorting keys" in heard(repo, TEST)
    assert heard(repo, offset=13, limit=1) == ""


def test_a_later_pass_retracts_and_an_old_report_does_not_bring_it_back(repo, project, report):
    repo.run("learn", "junit", report(FAILS))
    assert repo.json("learn", "junit", report(), "--commit", "HEAD~1")["retracted"] == 0
    repo.commit("Unrelated")
    repo.run("learn", "junit", report(FAILS), report("<skipped/>"))
    assert "failed" in heard(repo)
    repo.commit("Mend")
    assert repo.json("learn", "junit", report())["retracted"] == 1
    repo.run("learn", "junit", report(FAILS), "--commit", "HEAD~1")
    assert heard(repo) == heard(repo, TEST) == ""


@pytest.mark.parametrize("runs", [(FAILS, ""), ("", FAILS), (FAILS, "", FAILS, ""), ("<flakyFailure/>",)])
def test_passing_and_failing_on_one_commit_is_flaky(repo, project, report, runs):
    assert [repo.json("learn", "junit", report(run)) for run in runs][-1]["flaky"] == 1
    assert heard(repo, TEST).count("may be flaky") == 1
    assert heard(repo) == ""


def test_a_pass_after_an_uncommitted_edit_is_no_flake(repo, project, report):
    repo.run("learn", "junit", report(FAILS))
    change(repo, "False", "True")
    learnt = repo.json("learn", "junit", report())
    assert (learnt["flaky"], learnt["retracted"]) == (0, 1)


def test_a_module_that_loads_again_is_retracted(repo, project, report):
    repo.run("learn", "junit", report("<error/>", 'classname="" name="tests.test_sessions"'))
    repo.commit("Mend the import")
    assert repo.json("learn", "junit", report())["retracted"] == 1


@pytest.mark.parametrize(
    ("path", "source", "case", "failure"),
    [
        (
            "src/test/java/com/shop/CartTest.java",
            "package com.shop;\nclass CartTest { void adds(int n) {} }\n",
            'classname="com.shop.CartTest" name="adds(int)[1]"',
            '<failure message="wrong sum" type="AssertionFailedError"><![CDATA[at x]]></failure>',
        ),
        (
            "cart/cart_test.go",
            "package cart\nfunc TestAdds(t *testing.T) {}\n",
            'classname="example.com/shop/cart" name="TestAdds/empty"',
            '<failure message="Failed">    wrong sum</failure>',
        ),
        (
            "web/cart.test.js",
            "test('adds', () => {});\n",
            'classname="cart adds" name="cart adds"',
            "<failure>wrong sum\n    at Object.toBe (D:\\a\\shop\\web\\cart.test.js:1:9)</failure>",
        ),
    ],
)
def test_other_runners_tests_are_found(repo, project, report, path, source, case, failure):
    repo.write(path, source)
    repo.run("learn", "junit", report(failure, case))
    assert "failed (wrong sum)" in heard(repo, path)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('<!DOCTYPE t [<!ENTITY a "b">]><testsuite/>', "declares an XML entity"),
        ("<testsuite><testcase name='a'/>", "not valid XML"),
        ("", "not valid XML"),
        ("<coverage/>", "no JUnit report"),
    ],
)
def test_a_bad_report_is_refused_with_all_others(repo, project, report, text, cause):
    (line,) = repo.run(
        "learn", "junit", report(FAILS), repo.write("bad.xml", text), status=2
    ).stderr.splitlines()
    assert cause in line and "bad.xml:1" in line
    assert heard(repo) == ""


def test_a_failed_deploy_is_told_until_that_commit_is_deployed(repo, project):
    token = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7bC0eF3hJ6"
    for _ in range(2):
        repo.run("learn", "deploy", "failure", "--environment", "production", "--note", f"timed out {token}")
    repo.run("learn", "deploy", "success", "--environment", "staging")
    assert heard(repo).count("deployment to production failed (timed out") == 1
    assert token not in heard(repo)
    assert repo.json("learn", "deploy", "success", "--environment", "production")["kind"] == "deploy"
    assert heard(repo) == ""


def test_a_merge_stands_for_what_it_brought_in(repo, project):
    repo.git("checkout", "-q", "-b", "release", "HEAD~1")
    repo.git("merge", "-q", "--no-ff", "-m", "Merge", "main")
    assert repo.json("learn", "deploy", "failed")["subjects"] == ["shop/sessions.py", SAVE]


def test_unknown_outcomes_and_commits_are_named(repo, project):
    assert "'meh' is no outcome" in repo.run("learn", "deploy", "meh", status=2).stderr
    assert "'v9' is no commit" in repo.run("learn", "deploy", "ok", "--commit", "v9", status=2).stderr
