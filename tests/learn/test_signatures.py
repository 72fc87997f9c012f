import json
from pathlib import Path

import pytest

from memoor.learn.signatures import MOST_ERRORS, errors

# Real outputs: each error as it first appeared, and as it returned in another setting.
RECORDED = json.loads(Path(__file__).with_name("recorded-failures.json").read_text(encoding="utf-8"))


def signatures(output):
    return {error.signature for error in errors(output)}


@pytest.mark.parametrize("name", RECORDED)
def test_a_returning_error_matches_itself_and_no_other(name):
    returned = signatures(RECORDED[name][1])
    assert [other for other, (first, _) in RECORDED.items() if signatures(first) & returned] == [name]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (r"OSError: cannot open 'C:\\Users\\Ada L\\shop.ini'", "OSError: cannot open '/srv/app/shop.ini'"),
        (
            "TimeoutError: no lock after 3.2s at 10:11:12",
            "web-1  | TimeoutError: no lock after 41ms at 09:00:01",
        ),
        ("sh: 1: pnpm: not found\r\n", "starting\n/bin/sh: 14: pnpm: not found"),
        (
            "--- FAIL: TestTax (0.01s)\n    a_test.go:9: got 3",
            "--- FAIL: TestTax (2s)\n    b_test.go:70: got 3",
        ),
    ],
)
def test_places_and_times_do_not_matter(one, other):
    assert signatures(one) == signatures(other) != set()


@pytest.mark.parametrize(
    "template",
    [
        "Error: the server answered 40{}",
        "FAILED tests/test_a.py::test_case{} - assert False",
        "  ● cart › adds item {}\n\n    expect(received).toBe(expected)",
        'Traceback:\n  File "a.py", line 3, in step{}\n    1 / 0\nZeroDivisionError: division by zero',
    ],
)
def test_another_value_test_or_function_is_another_error(template):
    assert len(signatures(template.format(1)) | signatures(template.format(3))) == 2


@pytest.mark.parametrize(
    "output",
    [
        "",
        "Exit code 1",
        "Error: Command failed with exit code 1",
        "error: could not compile `shop` (lib) due to 1 previous error",
        "make: *** [Makefile:3: all] Error 2",
        "npm ERR! code ELIFECYCLE",
        "AssertionError",
        "Error: something went wrong",
    ],
)
def test_output_that_says_nothing_specific_has_no_signature(output):
    assert errors(output) == []


def test_errors_are_few_short_and_redacted():
    key = "AKIA" + "\x1b[0m" + "Q3EGRTZ7MXW4PLK2"
    found = errors("".join(f"KeyError: 'k{n}' {key} {'x' * 5000}\n" for n in range(100)))
    assert len(found) == MOST_ERRORS
    assert all(len(error.signature) < 300 and "AKIA" not in error.signature for error in found)
