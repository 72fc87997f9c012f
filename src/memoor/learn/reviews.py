"""Pull-request review comments, as `gh api` prints them, become proposals. Only English chatter is recognised."""

import hashlib
import json
import re
from collections.abc import Iterator
from typing import Any, BinaryIO, NamedTuple

from memoor.base import clock
from memoor.base.errors import InvalidFileError
from memoor.base.words import terms
from memoor.learn import hunks, proposals, prose
from memoor.memory import transfer
from memoor.memory.fields import Reader
from memoor.memory.model import new_id
from memoor.memory.workspace import Workspace

MOST_BYTES = 200_000_000
_LONGEST_TEXT = 2000
_FEWEST_TERMS = 3
_CURE = "give the output of `gh api --paginate 'repos/{owner}/{repo}/pulls/comments'`"
_NOT_THE_REVIEWERS = (
    r"(?ms)^ {0,3}(`{3,}|~{3,})suggestion.*?(?:^ {0,3}\1|\Z)|<!--.*?(?:-->|\Z)|^ {0,3}>[^\n]*\n?"
)
_CODE = r"(?ms)^ {0,3}(`{3,}|~{3,}).*?(?:^ {0,3}\1|\Z)"
_CHATTER = (
    r"(?:@[\w-]+\W*)*\W*(?:(?:oh|ah|ok|okay|yes|yep|yeah|sure|right|oops|very|really|great|nice|good)\W+)*"
    r"(?:(?:done|fixed|addressed|resolved|updated|removed|changed|added|renamed|reverted|moved)"
    r"(?:\W*$|,| (?:in|it|this|that|them|the|a|an|as|now|to|and|with|by)\b)"
    r"|(?:thanks?|thx|lgtm|will (?:do|fix)|i(?:'ll| will|'ve| have)? (?:fix|chang|updat|remov|address|push|add)\w*"
    r"|agreed|makes sense|you're right|sounds good|looks? (?:good|great|fine)|(?:i )?(?:love|like) (?:this|it|how|the)"
    r"|(?:nice|great|good|awesome|excellent|neat)"
    r"(?: (?:catch|point|idea|work|job|call|find|one|\w*(?:up|factor\w*))|[!,.])"
    r"|(?:this|that)(?: is|'s| looks) (?:so |much |really )*(?:great|nice|awesome|neat|clean|better)\w*"
    r"|same (?:here|as above)|ditto)(?!\w))"
)
# What makes a sentence worth keeping though it begins with a courtesy.
_SUBSTANCE = r"\b(?:but|however|because|otherwise|must|should|always|never|please)\b"


class LearntReviews(NamedTuple):
    comments: int
    proposed: int
    already_there: int
    """Including those that were confirmed or forgotten."""
    left_out: int


def read(name: object, stream: BinaryIO) -> list[dict[str, Any]]:
    """The comments in any sequence of JSON objects, arrays of them, and arrays of such pages."""
    if len(data := stream.read(MOST_BYTES + 1)) > MOST_BYTES:
        raise InvalidFileError(name, 1, f"past the limit of {MOST_BYTES // 10**6} MB; learn it in parts")
    try:
        text = data.decode(json.detect_encoding(data))
        return [comment for line, value in _values(text) for comment in _comments(name, line, value)]
    except UnicodeError:
        raise InvalidFileError(name, 1, "not UTF-8; save it as UTF-8") from None
    except (ValueError, RecursionError) as error:
        cause = getattr(error, "msg", "too deep or too long")
        raise InvalidFileError(
            name, getattr(error, "lineno", 1), f"not valid JSON ({cause}); {_CURE}"
        ) from None


def learn_reviews(ws: Workspace, name: object, comments: list[dict[str, Any]]) -> LearntReviews:
    """Of comments that say the same, the oldest stands for all."""
    worthy = [
        (text, each) for each in comments if not _is_bot(each) and (text := _lesson(each["body"] or ""))
    ]
    first: dict[str, dict[str, Any]] = {}
    for text, comment in sorted(worthy, key=lambda pair: pair[1]["created_at"]):
        first.setdefault(text, comment)
    rows = [
        _row(ws, text, comment)
        for text, comment in first.items()
        if not proposals.was_ever_kept(ws, _id(comment)) and not ws.index.with_text(text)
    ]
    added = transfer.import_rows(ws, name, list(enumerate(rows, 1))).added if rows else 0
    return LearntReviews(len(comments), added, len(worthy) - added, len(comments) - len(worthy))


def _values(text: str) -> Iterator[tuple[int, object]]:
    """Each JSON value, with the line on which it starts."""
    decoder, visible = json.JSONDecoder(), re.compile(r"\S")
    line, counted, end = 1, 0, 0
    while start := visible.search(text, end):
        line, counted = line + text.count("\n", counted, start.start()), start.start()
        value, end = decoder.raw_decode(text, counted)
        yield line, value


def _comments(name: object, line: int, value: object) -> Iterator[dict[str, Any]]:
    if isinstance(value, list):
        yield from (comment for item in value for comment in _comments(name, line, item))
        return
    try:
        yield _checked(value)
    except ValueError as error:
        raise InvalidFileError(name, line, f"{error}; {_CURE}") from None


def _checked(value: object) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise ValueError("expected a comment as an object")
    if "message" in value and "body" not in value:
        raise ValueError(f"GitHub answered {str(value['message'])[:100]!r}")
    for key in ("body", "html_url", "created_at"):
        if key not in value or not (value[key] or key == "body"):
            raise ValueError(f"a comment has no `{key}`")
    for key in ("body", "html_url", "created_at", "path", "diff_hunk"):
        if not isinstance(value.get(key), str | None):
            raise ValueError(f"a comment's `{key}` is not text")
    if not isinstance(user := value.get("user") or {}, dict):  # null for a deleted account
        raise ValueError("a comment's `user` is not an object")
    return value | {"created_at": clock.parse(value["created_at"]), "user": user}


def _is_bot(comment: dict[str, Any]) -> bool:
    return comment["user"].get("type") == "Bot" or str(comment["user"].get("login")).endswith("[bot]")


def _lesson(body: str) -> str:
    """The reviewer's own words, or "" if they only acknowledge, praise or ask."""
    text = Reader().clean(body.encode("utf-8", "replace").decode())
    text = re.sub(r"(?m)^<{7}", r" \g<0>", re.sub(_NOT_THE_REVIEWERS, "", text))
    text = re.sub(r"\n{3,}", "\n\n", text).strip()
    said = re.sub(r"https?://\S+", "", re.sub(_CODE, "", text[:_LONGEST_TEXT])).replace("’", "'")
    sentences = [each for block in said.split("\n\n") for each in prose.sentences(" ".join(block.split()))]
    if len(terms(" ".join(filter(_states, sentences)))) < _FEWEST_TERMS:
        return ""
    return text if len(text) <= _LONGEST_TEXT else f"{text[:_LONGEST_TEXT]}…"


def _states(sentence: str) -> bool:
    own = prose.unquoted(sentence).lower()
    return "?" not in own and (not re.match(_CHATTER, own) or bool(re.search(_SUBSTANCE, own)))


def _id(comment: dict[str, Any]) -> str:
    return new_id(hashlib.sha256(comment["html_url"].strip().encode("utf-8", "replace")).digest())


def _row(ws: Workspace, text: str, comment: dict[str, Any]) -> dict[str, Any]:
    # A comment on a whole file comes with the start of its diff.
    hunk = "" if comment.get("subject_type") == "file" else comment.get("diff_hunk")
    return {
        "id": _id(comment),
        "text": text,
        "scope": "project",
        "origin": "inferred",
        "created": comment["created_at"],
        "source": f"{comment['user'].get('login') or 'ghost'}, {comment['html_url'].strip()}",
        "anchors": hunks.target(ws, comment.get("path") or "", hunk or ""),
    }
