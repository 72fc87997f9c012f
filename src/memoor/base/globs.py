"""Matching project paths against globs as people write them in rule and ignore files."""

from fnmatch import fnmatchcase
from functools import lru_cache

_MOST_ALTERNATIVES = 64


def is_glob(text: str) -> bool:
    return "*" in text or "?" in text or ("{" in text and "," in text)


def matches(glob: str, path: str) -> bool:
    """`**` spans folders, `{a,b}` offers choices, and a glob without a slash applies at any depth.

    A glob that matches a folder matches all that is in it.
    """
    parts = path.split("/")
    return any(_matches(pattern, parts) for pattern in _alternatives(glob))


def _matches(pattern: list[str], parts: list[str]) -> bool:
    # Every position that the pattern so far can reach; there is no backtracking to explode.
    reached = {0}
    for segment in pattern:
        if segment == "**":
            reached = set(range(min(reached), len(parts) + 1))
        else:
            reached = {
                at + 1
                for at in reached
                if at < len(parts) and (parts[at] == segment or fnmatchcase(parts[at], segment))
            }
        if not reached:
            return False
    return True


@lru_cache(maxsize=1024)
def _alternatives(glob: str) -> list[list[str]]:
    done: list[str] = []
    pending = [glob.rstrip("/")]
    while pending and len(done) < _MOST_ALTERNATIVES:
        text = pending.pop()
        end = text.find("}")
        start = text.rfind("{", 0, max(end, 0))
        if start < 0:
            done.append(text)
        else:
            pending += [
                text[:start] + choice + text[end + 1 :] for choice in text[start + 1 : end].split(",")
            ]
    return [text.split("/") if "/" in text else ["**", text] for text in done]
