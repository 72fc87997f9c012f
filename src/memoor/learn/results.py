"""How a command came out, judged by its exit status where that can be trusted and otherwise by its output."""

import re
from typing import NamedTuple

from memoor.learn.shell import Command
from memoor.learn.signatures import Error, errors, plain

PASSED, FAILED, UNKNOWN = "passed", "failed", "outcome unknown"

# The closing lines of pytest, jest, vitest, mocha and cargo; of Node; of unittest and Go; of Maven.
_TALLY = (
    r"(?m)^[= ]{0,200}(?:Tests:? +|test result: \w+\. )?"
    r"(\d{1,9} (?:passed|failed|errors?|skipped|passing|failing)\b.{0,99})"
    r"|^[#ℹ] (pass|fail) (\d{1,9})\r?$|^(OK|ok(?= +\t)|FAILED(?= \()|FAIL(?=\t))\b"
    r"|Tests run: (\d{1,9}), Failures: (\d{1,9}), Errors: (\d{1,9}), Skipped: (\d{1,9})\r?$"
)
_FAILURE = (
    r"(?m)^(?:Traceback \(most|npm (?:ERR!|error)|make.{0,9}: \*\*\*|error\b|Found [1-9]\d* errors?|Segmentation fault"
    r"|Exit code [1-9])|BUILD FAIL"
)


class Result(NamedTuple):
    outcome: str
    summary: str = ""
    """Of a test run, such as "2 failed, 31 passed"."""
    errors: tuple[Error, ...] = ()


def judge(command: Command, output: str, failed: bool | None) -> Result:
    if not command.runs:  # `cat build.log` shows errors and has none
        return Result(FAILED if failed else PASSED)
    is_test = any(run.is_test for run in command.runs)
    is_trusted = failed is not None and not command.hides_status
    if is_trusted and not failed and not is_test:
        return Result(PASSED)
    output = plain(output)
    tally = _tally(output)
    passes, failures = tally or (0, 0)
    summary = ", ".join(f"{n} {word}" for n, word in ((failures, FAILED), (passes, PASSED)) if n)
    if failed or failures:
        return Result(FAILED, summary, tuple(errors(output)))
    if tally or is_trusted:
        return Result(UNKNOWN if tally and not passes else PASSED, summary)
    if (found := errors(output)) or re.search(_FAILURE, output):
        return Result(FAILED, summary, tuple(found))
    return Result(UNKNOWN if is_test or command.hides_output else PASSED)


def _tally(output: str) -> tuple[int, int] | None:
    """How many tests passed and failed. A runner that only says "OK" counts as one."""
    counts: list[tuple[str, int]] = []
    for line, word, number, verdict, run, failures, faults, skipped in re.findall(_TALLY, output):
        if line:
            counts += [(kind, int(n)) for n, kind in re.findall(r"(\d{1,9}) (pass|fail|error)", line)]
            counts.append(("pass", 0))
        elif run:
            bad = int(failures) + int(faults)
            counts += [("fail", bad), ("pass", int(run) - bad - int(skipped))]
        else:
            counts.append((word, int(number)) if word else ("pass" if verdict.upper() == "OK" else "fail", 1))
    passes = sum(number for kind, number in counts if kind == "pass")
    return (passes, sum(number for _, number in counts) - passes) if counts else None
