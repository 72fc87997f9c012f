"""What a commit's message and author say about it. Only English wording is recognised."""

import re
from typing import NamedTuple

from memoor.base.redaction import scrub

_MOST_SUBJECT_CHARACTERS = 300
_MOST_BODY_CHARACTERS = 4_000
# Far past the cuts above, so that a secret which lies across one is still recognised whole.
_MOST_SCRUBBED_CHARACTERS = 20_000

_TRAILER = re.compile(r"(?im)^(?:[a-z-]+-by|cc|change-id|git-svn-id):.*\n?")
_ADDRESS = re.compile(r"(?<![\w.+-])([\w.+-]+)@(?:[\w-]+\.)+[A-Za-z]{2,}\b")
_BOT = re.compile(r"(?i)\[bot\]|[ _-]bot$|^(?:dependabot|renovate|greenkeeper|github[ -]actions|weblate)\b")
_CONVENTIONAL = re.compile(
    r"(?i)(fix|bugfix|hotfix|feat|docs?|style|refactor|perf|tests?|build|ci|chore)(?:\([^)]*\))?!?:"
)
# Some trackers close any ticket with "Fixed #1 -- Added ...": the words after the number tell what it was.
_TICKET_FOR_FEATURE = re.compile(
    r"(?i)fix\w* #\d+[#\d, ]*(?:--|:|-) *(?:add|allow|deprecat|document|implement|improv|introduc|optimi)"
)
_FIX = re.compile(r"(?i)\b(?:(?:bug|hot)?fix(?:e[sd]|ing)?|bugs?|regression|crash(?:e[sd])?|segfault)\b")
_COSMETIC = re.compile(
    r"(?i)\b(?:typos?|spelling|grammar|whitespace|lint\w*|flake8|formatting|docs?|docstrings?|documentation"
    r"|readme|changelog)\b"
)
_REVERT = re.compile(r"(?i)revert(?:s|ed)?\b")
_REVERTED = re.compile(r"(?i)\breverts\s+commit\s+([0-9a-f]{7,64})\b")


class Message(NamedTuple):
    subject: str
    body: str
    is_fix: bool
    is_revert: bool
    reverts: str


def read_message(written: str) -> Message:
    """The message without secrets, sign-offs or e-mail addresses, and what kind of commit it tells of."""
    text = _without_addresses(scrub(_TRAILER.sub("", written[:_MOST_SCRUBBED_CHARACTERS])).text)
    subject, _, body = text.strip().partition("\n")
    reverted = _REVERTED.search(body)
    is_revert = bool(reverted or _REVERT.match(subject))
    return Message(
        subject[:_MOST_SUBJECT_CHARACTERS].strip(),
        body.strip()[:_MOST_BODY_CHARACTERS],
        not is_revert and _is_fix(subject),
        is_revert,
        reverted[1].lower() if reverted else "",
    )


def author_name(written: str) -> str:
    return _without_addresses(scrub(written).text).strip()


def is_bot(name: str) -> bool:
    return _BOT.search(name) is not None


def _without_addresses(text: str) -> str:
    return _ADDRESS.sub(r"\1", text) if "@" in text else text


def _is_fix(subject: str) -> bool:
    if _COSMETIC.search(subject) or _TICKET_FOR_FEATURE.match(subject):
        return False
    declared = _CONVENTIONAL.match(subject)
    return declared[1].lower().endswith("fix") if declared else _FIX.search(subject) is not None
