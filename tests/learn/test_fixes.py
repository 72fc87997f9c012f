import time

import pytest

from assistant import Session, shop
from memoor.base.database import transaction
from memoor.learn import capture, fixes
from memoor.learn.episodes import EDIT, Action, Episodes
from memoor.learn.signatures import errors

PASSED = "3 passed in 0.02s"


def failure(error="KeyError: 'price'", line=2):
    return (
        f"______ test_total ______\nE       {error}\n\ntests/test_cart.py:{line}: {error.partition(':')[0]}\n"
        f"FAILED tests/test_cart.py::test_total - {error}\n1 failed, 2 passed in 0.05s"
    )


class Work:
    """One session, recorded in the real store."""

    def __init__(self, ws):
        self.ws, self.episodes = ws, ws.resource(Episodes)
        self.episode = self.episodes.open("session", "test")

    def run(self, command, output="", failed=False):
        with transaction(self.episodes.db):
            fixes.record(self.ws, self.episode, None, command, output, failed)

    def edit(self, path):
        self.episodes.add_action(self.episode, Action(EDIT, path))

    def advice(self, output, command="pytest", failed=True):
        return "\n".join(each.text for each in fixes.advise(self.ws, command, output, failed))


@pytest.fixture
def work(memory):
    return Work(memory.workspace)


def test_a_later_session_hears_the_fix_through_the_hook(repo):
    shop(repo).close()
    first, call = Session(repo), {"tool_name": "Bash", "tool_input": {"command": "pytest"}}
    first.send("PostToolUseFailure", error=failure(), **call)
    first.edit("shop/cart.py", "price.cents", "price.amount")
    first.send("PostToolUse", tool_response={"stdout": PASSED, "stderr": ""}, **call)
    told = Session(repo).send("PostToolUseFailure", error=failure(line=40), **call)
    assert f"On {capture.day(time.time())}, " in told and "edited shop/cart.py (total)" in told
    assert Session(repo).send("PostToolUseFailure", error=failure("KeyError: 'tax'"), **call) == ""


@pytest.mark.parametrize(
    ("again", "is_same"),
    [
        ("python3 -m pytest -xvs ./tests/test_cart.py", True),
        ("uv run pytest --tb=short", True),
        (r".venv\Scripts\pytest.exe tests\test_cart.py::test_total", True),
        ("pytest tests 2>&1 | tail -5", True),
        ("pytest tests/test_orders.py", False),
        ("pytest -k refund", False),
        ("cat last-run.log", False),
    ],
)
def test_only_a_pass_that_runs_the_failing_test_proves_a_fix(work, again, is_same):
    work.run("pytest -q tests/test_cart.py", failure(), failed=True)
    work.edit("cart.py")
    work.run(again, PASSED)
    assert ("edited cart.py" in work.advice(failure())) == is_same


def test_one_error_giving_way_to_another_has_its_own_fix(work):
    missing = failure("ModuleNotFoundError: No module named 'yaml'")
    work.run("pytest", missing, failed=True)
    work.run("pip install pyyaml")
    work.run("pytest", failure(), failed=True)
    work.edit("cart.py")
    work.run("pytest", PASSED)
    assert work.advice(missing).endswith("after this: ran `pip install pyyaml`")
    assert work.advice(failure()).endswith("after this: edited cart.py")


@pytest.mark.parametrize("outputs", [(failure(), PASSED), (PASSED, failure())])
def test_a_flip_with_no_change_is_flaky(work, outputs):
    for output in outputs:
        work.run("pytest", output, failed=output != PASSED)
    assert "may be flaky" in work.advice(failure())
    assert "went away" not in work.advice(failure())


def test_a_failure_behind_tail_is_seen_and_is_no_pass(work):
    piped = "pytest 2>&1 | tail -20"
    work.run(piped, failure())
    work.edit("in_vain.py")
    work.run(piped, failure())
    assert work.advice(failure()) == ""
    work.edit("cart.py")
    work.run(piped, PASSED)
    assert work.advice(failure(), piped, failed=False).endswith("after this: edited cart.py")


def test_a_test_that_a_report_showed_flaky_is_told_when_it_fails(repo, work):
    repo.write("tests/test_cart.py", "def test_total():\n    pass\n")
    repo.commit()
    case = '<testcase classname="tests.test_cart" name="test_total">{}</testcase>'
    repo.run(
        "learn", "junit", repo.write("r.xml", f"<testsuite>{case.format('<failure/>')}{case}</testsuite>")
    )
    assert "may be flaky" in work.advice(failure())


@pytest.mark.parametrize(
    ("first", "again"),
    [
        (
            "a.c:2:3: error: 'cart' has no member named 'id'",
            "src/b.c:9:1: error: ‘cart’ has no member named ‘id’",
        ),
        (
            "a.ts(1,2): error TS2304: Cannot find name 'x'.",
            "b.ts:7:1 - \x1b[91merror\x1b[0m TS2304: Cannot find name 'x'.",
        ),
        (
            "E   assert <a.Cart object at 0x7fa9fc5d> is None",
            "E   assert <b.c.Cart object at 0x7f46bf6d> is None",
        ),
        ("^\nthe till is closed\n(Use `node --trace-uncaught ...`", "Error: the till is closed"),
    ],
)
def test_an_error_keeps_its_signature_elsewhere(first, again):
    assert len(errors(first)) == 1
    assert errors(first) == errors(again)
