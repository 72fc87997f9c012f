"""From a command's output to the signatures of its errors.

A signature is the error's own line without what differs between two runs: places, folders, times, addresses.
Only the first `MOST_ERRORS` errors count, and only the first `_LONGEST_LINE` characters of a line.
"""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from memoor.base.redaction import scrub

MOST_ERRORS = 20
_LONGEST_LINE = 400
_LONGEST_SIGNATURE = 240
_LINES_AHEAD = 12

_COLOUR = r"\x1b(?:\[[\d;?]{0,40}[A-Za-z]|\]8;[^\x07\x1b]{0,400}(?:\x07|\x1b\\))"
# Patterns are compiled, and tried on a line, only where one of these occurs.
_HINTS = (
    *("rror", "ERR", "xception", "FAIL", "fatal", "panic", "E  ", "__ ", "not ok", "●", "✖"),
    *(
        "undefined",
        "multiple def",
        "not found",
        "denied",
        "No such",
        "No rule",
        "No module",
        "--trace-uncaught",
    ),
)
# What CI, Docker and loggers put before a line.
_PREFIX = r"^(?:\[?(?:\d{4}-\d\d-\d\d[T ])?\d\d:\d\d:\d\d[\d.,Z]*\]?(?: -)? +|#\d+ [\d.]+ |[\w-]+-\d+ +\| )"
_TEST_HEADING = (
    r"_{2,} (?!ERROR collecting)(?:ERROR at \w+ of )?([^_ ].*?) _{2,}$|(?:FAIL|ERROR): (\w+) \([\w.]+\)$"
    r"|not ok \d+ - (.+)|✖ (.+) \([\d.]+m?s\)$|FAIL +\S+ > (.+)"
)
# Here the message is the line that follows.
_ANNOUNCEMENT = (
    r"thread '(.+?)'(?: \(\d+\))? panicked at \S+:$|● (?!Console|Test suite failed)(.+)|--- FAIL: (\S+)"
    r"|error: \|-$"
)
_PYTEST_SUMMARY = r"(?:FAILED|ERROR) (\S+?\.py)::(.+?)(?: - (.+))?$"
_PLACE = r"(?:[A-Za-z]:)?[^:]+?(?::\d+(?::\d+)?(?::| -)|\(\d+,\d+\):|:\[\d+,\d+\]) "
_MESSAGES = (
    r"E {3,}(\S.*)",
    # A place with only a class's name ends one of pytest's frames, and says less than the message above it.
    rf"(?:{_PLACE}(?=\S+ )|Uncaught |Caused by: |Exception in thread \S+ )?"
    r"((?:[\w$]+\.)*\w*(?:Error|Exception)(?: \[\w+\])?(?:: .*|$))",
    rf"(?:{_PLACE}|[^\s:]+: )?(?:fatal )?(?i:error|fatal|panic)((?:\[\w+\]| [A-Z]+\d+)?: .+)",
    rf"(?:npm (?:ERR!|error)|\[ERROR\]) (?:{_PLACE})?(.*(?:not |[Mm]issing|unable|No ).*)",
    r".*?\b((?:undefined (?:reference to|symbol:)|multiple definition of|No rule to make target) [^\s;,]+)",
    r".*?\b([^\s:]+: (?:command not found|not found|Permission denied|No such file or directory)"
    r"|(?:command not found:|No module named) \S+)$",
)
_VOLATILE = (
    (r"^(?:Assertion)?Error(?: \[ERR_ASSERTION\])?(?:: |$)|^: |^\S+\.go:\d+: ", ""),
    (r"^'([^']*)'$", r"\1"),
    (r"(?<=<)[\w.<>]+\.(?=\w+ object at )", ""),
    (r"[;.]? \(?[Dd]id you mean.*| imported from .*| \(first use in this function\)| \[-W[\w=+-]+\]", ""),
    (r"[‘’`]", "'"),
    (r"\\+", "/"),
    (r"(?<=')(?:file://)?(?:[A-Za-z]:)?/[^':]*/", ""),
    (r"(?<![\w/:.@-])(?:file://)?(?:[A-Za-z]:|~|\.\.?)?/(?:[^\s/'\":]+/)*(?=[\w.])", ""),
    (r"(\.[a-z]{1,4})(?::\d+){1,2}\b|\b(line|column|position|char|pid|PID|process)[ =:]+\d+", r"\1\2"),
    (
        r"\d{4}-\d\d-\d\d(?:[T ][\d:.,]+(?:Z|[+-][\d:]+)?)?|\b\d\d?:\d\d:\d\d[\d.,]*|\b0x[\da-fA-F]{5,}"
        r"|\b[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}|\b(?=[a-f]*\d)[\da-f]{7,}\b|(?<![\w.])\d{5,}(?:\.\d+)?"
        r"|\b\d[\d.]* ?(?:[mµn]?s|seconds?)\b|\btmp[\w-]{6,}",
        "…",
    ),
    (r"\s+", " "),
)
# What a tool says after any error at all.
_AFTERMATH = (
    r"(?i)could not compile|aborting due to|ld returned|linker command failed|linking with|test failed|not have"
    r" been|to rerun|previous error|exit(?:ed with)? (?:code|status)|subtests? failed|complete log|failed to push"
)
_VAGUE = frozenset(
    """a an the error errors exception runtimeerror failed failure fatal command build compilation test tests
    unknown unexpected internal occurred something went wrong with process assert assertion false
    true""".split()  # noqa: SIM905
)
# These arise from a thousand causes, and so are told apart by where they arose.
_COMMONPLACE = (
    r"(?i)assert|expect(?:ed values|\()|NoneType|out of (?:range|bounds)|by zero|unwrap\(\)|overflow|recursion"
    r"|call stack|null ?pointer|^\w+$"
)
_FRAME = r'File ".*", line \d+, in (\w+)$'
_compile = cache(re.compile)


class Error(NamedTuple):
    signature: str
    test: str = ""
    """The test that it failed, as `path::name` where the output tells the path."""


def plain(output: str) -> str:
    """Without a terminal's colours and links."""
    return _compile(_COLOUR).sub("", output) if "\x1b" in output else output


def errors(output: str) -> list[Error]:
    """Each distinct error that says something specific, in order."""
    lines = [line[:_LONGEST_LINE].strip() for line in plain(output).splitlines()]
    found: dict[str, str] = {}
    paths: dict[str, str] = {}
    for message, test, path, where in dict.fromkeys(_reports(lines)):
        if path:
            paths[test] = f"{path}::{test}"
        # A summary repeats, cut short, what the test's own report said.
        is_repeat = bool(path) and test in found.values()
        if len(found) < MOST_ERRORS and not is_repeat and (signature := _signature(message, test, where)):
            found.setdefault(signature, test)
    return [Error(scrub(each).text, scrub(paths.get(test, test)).text) for each, test in found.items()]


def _reports(lines: list[str]) -> Iterator[tuple[str, str, str, str]]:
    """Each message with its test, the test's file, and the function that raised it, where those are told."""
    test, last_marked = "", -2
    for number, written in enumerate(lines):
        if not any(hint in written for hint in _HINTS):
            continue
        line = _compile(_PREFIX).sub("", written)
        if summary := _compile(_PYTEST_SUMMARY).match(line):
            yield summary[3] or "", summary[2].replace("::", "."), summary[1], ""
        elif heading := _compile(_TEST_HEADING).match(line):
            test = heading[heading.lastindex or 0]
        elif announced := _compile(_ANNOUNCEMENT).match(line):
            test = announced[announced.lastindex] if announced.lastindex else test
            test = "" if test == "main" else test
            yield next(filter(None, lines[number + 1 : number + _LINES_AHEAD]), ""), test, "", ""
        elif line.startswith("(Use `node --trace-uncaught"):  # follows a thrown value that is no Error
            yield lines[number - 1], test, "", ""
        elif line.startswith("__"):
            test = ""
        elif line.startswith("E  ") and number == last_marked + 1 and not _raises(line):
            last_marked = number  # pytest goes on to explain the error of the line before
        elif message := _message(line):
            last_marked = number if line.startswith("E  ") else last_marked
            yield message + _label(lines, number), test, "", _function(lines, number)


def _raises(line: str) -> bool:
    return bool(_compile(r"E {3}\w+Error: ").match(line))


def _message(line: str) -> str:
    if line.startswith("E  ") and _compile(r'E +File "').match(line):
        return " "
    return next((found[1] for pattern in _MESSAGES if (found := _compile(pattern).match(line))), "")


def _label(lines: list[str], number: int) -> str:
    """rustc names the types of "mismatched types" only under the code that it quotes."""
    if lines[number].startswith("error[E") and "`" not in lines[number]:
        for line in lines[number + 1 : number + _LINES_AHEAD]:
            if label := _compile(r"\^ (\w.*)").search(line):
                return f": {label[1]}"
    return ""


def _function(lines: list[str], number: int) -> str:
    """The innermost frame, which Python prints before the message, and Node and Java after it."""
    if frame := _compile(r"at (?:async |new )?([\w$.]+) ?\(").match("".join(lines[number + 1 : number + 2])):
        return str(frame[1])
    before = reversed(lines[max(number - 3, 0) : number])
    return next((frame[1] for line in before if (frame := _compile(_FRAME).match(line))), "")


def _signature(message: str, test: str, function: str) -> str:
    if not test and _compile(_AFTERMATH).search(message):
        return ""
    is_assertion = message.startswith("Assertion")
    message = _steady(message)
    is_vague = _VAGUE.issuperset(_compile(r"[^\W\d]\w+").findall(message.lower()))
    if is_vague or is_assertion or _compile(_COMMONPLACE).search(message):
        where = _steady(test) or function
        if where and (message or is_assertion):
            return f"{where}: {message or 'assertion failed'}"[:_LONGEST_SIGNATURE]
    elif test and not _compile(r"[\w.]*(?:Error|Exception)\b").match(message):
        return f"{_steady(test)}: {message}"[:_LONGEST_SIGNATURE]
    return "" if is_vague or " " not in message else message[:_LONGEST_SIGNATURE]


def _steady(text: str) -> str:
    for pattern, replacement in _VOLATILE:
        text = _compile(pattern).sub(replacement, text)
    return text.strip()
