"""Reading JUnit XML as a stream. Of a failure's text only the first `_MOST_TRACE` characters are kept."""

import os
import re
from collections.abc import Iterator
from typing import NamedTuple
from xml.parsers import expat

from memoor.base.errors import InvalidFileError

_MOST_TRACE = 20_000
_CHUNK_BYTES = 1 << 18
_ROOTS = ("testsuites", "testsuite")
_FAILURES = ("failure", "error")
# Maven's record of the failed tries of a test that passed in the end.
_RETRIES = ("flakyFailure", "flakyError")


class Case(NamedTuple):
    """One run of a test, which has both `passed` and `failed` if it was tried again, and neither if skipped."""

    file: str
    group: str
    """The module, class, package or `describe` block."""
    name: str
    passed: bool = True
    failed: bool = False
    message: str = ""
    trace: str = ""

    @property
    def title(self) -> str:
        """jest repeats the name as the group, and Go reports a package that does not build as a test."""
        parts = (self.group, re.sub(r"^\[\w+ failed\]$", "", self.name))
        return ".".join(dict.fromkeys(filter(None, parts)))


def read(path: str | os.PathLike[str]) -> Iterator[Case]:
    reader = _Reader(path)
    with open(path, "rb") as file:
        while chunk := file.read(_CHUNK_BYTES):
            yield from reader.feed(chunk)
    yield from reader.feed(b"")


class _Reader:
    def __init__(self, path: object) -> None:
        self._path = path
        self._open: list[str] = []
        self._suite_file = ""
        self._case: Case | None = None
        self._done: list[Case] = []
        self._parser = expat.ParserCreate(namespace_separator=" ")
        self._parser.buffer_text = True
        self._parser.StartElementHandler = self._start
        self._parser.EndElementHandler = self._end
        self._parser.CharacterDataHandler = self._text
        self._parser.EntityDeclHandler = self._refuse_entity

    def feed(self, chunk: bytes) -> list[Case]:
        """The cases that end in `chunk`. An empty one ends the file."""
        try:
            self._parser.Parse(chunk, not chunk)
        except (expat.ExpatError, ValueError, LookupError) as error:  # the last two: an unknown encoding
            cause = str(error).partition(": line")[0]
            raise self._fault(f"not valid XML ({cause}); give a whole JUnit report") from None
        done, self._done = self._done, []
        return done

    def _start(self, qualified: str, attributes: dict[str, str]) -> None:
        tag = qualified.rpartition(" ")[2]
        if not self._open and tag not in _ROOTS:
            raise self._fault(f"<{tag[:40]}> begins no JUnit report; expected <testsuites> or <testsuite>")
        self._open.append(tag)
        if tag == "testsuite":
            self._suite_file = attributes.get("file", "")
        elif tag == "testcase":
            group, name = (attributes.get(key, "").strip() for key in ("classname", "name"))
            if not group and not name:
                return  # pytest writes one when it is interrupted
            self._case = Case(attributes.get("file", self._suite_file), group, name)
        elif self._case and tag == "skipped":
            self._case = self._case._replace(passed=False)
        elif self._case and tag in _FAILURES + _RETRIES:
            message = self._case.message or attributes.get("message", "")
            self._case = self._case._replace(passed=tag in _RETRIES, failed=True, message=message)

    def _text(self, text: str) -> None:
        if self._case and self._open[-1] in _FAILURES:
            self._case = self._case._replace(trace=(self._case.trace + text)[:_MOST_TRACE])

    def _end(self, _: str) -> None:
        if self._open.pop() == "testcase" and self._case:
            self._done.append(self._case)
            self._case = None

    def _refuse_entity(self, *_: object) -> None:
        raise self._fault("it declares an XML entity, which no JUnit report needs; remove the declaration")

    def _fault(self, reason: str) -> InvalidFileError:
        return InvalidFileError(self._path, self._parser.CurrentLineNumber, reason)
