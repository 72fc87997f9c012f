"""The one gate that text passes before memoor writes it anywhere."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import redact_secret

PLACEHOLDER = "[REDACTED]"
PRIVATE = "private text"

_PRIVATE_TAG = r"(?i)<(/?)private(?:\s[^<>]{0,200})?>"
_SECRET_NOUN = (
    r"(?:pass(?:word|wd|phrase|code)|pwd|secret|token|credentials?|(?:api|access|secret|private)[ _-]?key)"
)
_PROSE_LINK = (
    r"(?: (?:for|of|on|to|in) [^\n]{1,60}?)?(?: is| was| to| are|:|=| =)?:?(?: now| still| set to)? ?"
)
_PROSE_VALUE = r"\"[^\"\n]{4,200}\"|'[^'\n]{4,200}'|\S{6,200}"

# What redact-secret does not look for: (kind, words of which one must occur, pattern whose group 1 is
# the secret). Patterns are compiled only when one of their words occurs, which keeps hooks fast.
_PATTERNS = (
    (
        "webhook",
        ("hook",),
        r"(?i)https://(?:hooks\.slack\.com/\w+|(?:\w+\.)?discord(?:app)?\.com/api/webhooks"
        r"|[\w.-]{1,80}\.office\.com/webhook\w*|hooks\.zapier\.com/hooks)/([\w@/-]{16,})",
    ),
    (
        "private key",
        ("private key",),
        r"(-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----(?:(?:\s|\\n)*+[A-Za-z0-9+/=]{16,})+"
        r"(?:(?:\s|\\n)*+[A-Za-z0-9+/=]{0,15}(?:\s|\\n)*+-----END [A-Z ]{1,50}-----)?)",
    ),
    (
        "access token",
        ("ghp_", "gho_", "ghs_", "ghu_", "github_pat_", "glpat-", "xox", "sk-", "k_live_", "akia", "asia"),
        r"\b((?:gh[pous]_|github_pat_|glpat-|xox[abprs]-|sk-(?:ant|proj)-|[sr]k_live_)[\w-]{16,}"
        r"|A[KS]IA[A-Z0-9]{16}\b)",
    ),
    (
        "AWS secret key",
        ("aws", "akia", "secret"),
        r"(?<![\w/+.-])(?=[\w/+]{0,39}\d)(?=[\w/+]{0,39}[A-Z]{2})(?=[\w/+]{0,39}[a-z])([A-Za-z0-9/+]{40})(?![\w/+.-])",
    ),
    ("password", ("mysql", "mariadb"), r"\b(?:mysql\w*|mariadb)\b[^\n|;&]{0,200}? -p['\"]?([^\s'\"$]{3,})"),
    ("password", ("sshpass", "--pass"), r"(?:\bsshpass -p ?|--pass(?:word)?=)['\"]?([^\s'\"$<{]{3,})"),
)
_NOUN_HINTS = ("pass", "pwd", "secret", "token", "credential", "key")
_compile = cache(re.compile)


class Scrubbed(NamedTuple):
    text: str
    removed: tuple[str, ...]
    """The kinds of thing that were taken out, never the things themselves."""


def scrub(text: str) -> Scrubbed:
    """Drop `<private>` passages and replace secrets. Scrubbing the result changes nothing more."""
    text = text.encode("utf-8", "replace").decode()  # JSON can carry half a surrogate pair; files cannot
    public = _without_private(text)
    removed = [PRIVATE] if public != text else []
    pieces, position = [], 0
    for start, end, kind in sorted(_secrets(public)):
        if start >= position and not public[start:end].startswith(PLACEHOLDER[:-1]):
            pieces += [public[position:start], PLACEHOLDER]
            removed.append(kind)
            position = end
        elif start < position:
            position = max(position, end)
    return Scrubbed("".join(pieces) + public[position:], tuple(dict.fromkeys(removed)))


def _without_private(text: str) -> str:
    """Tags may nest, and one that is never closed hides all that follows it."""
    if "<" not in text:
        return text
    kept, position, depth = [], 0, 0
    for tag in _compile(_PRIVATE_TAG).finditer(text):
        if depth == 0:
            kept.append(text[position : tag.start()])
        depth = max(depth - 1, 0) if tag[1] else depth + 1
        position = tag.end()
    return "".join(kept) + (text[position:] if depth == 0 else "")


def _secrets(text: str) -> Iterator[tuple[int, int, str]]:
    # Every finding is redacted: the library's own policy only warns of those with medium confidence.
    for finding in redact_secret.scan(text):
        yield finding.start, finding.end, finding.type.replace("contextual_", "").replace("_", " ")
    lowered = text.lower()
    for kind, hints, pattern in _PATTERNS:
        if any(hint in lowered for hint in hints):
            yield from ((*match.span(1), kind) for match in _compile(pattern).finditer(text))
    if any(hint in lowered for hint in _NOUN_HINTS):
        yield from _secrets_in_prose(text)


def _secrets_in_prose(text: str) -> Iterator[tuple[int, int, str]]:
    """As in "the password for staging is hunter2", but not "the password is hashed with argon2"."""
    pattern = rf"(?i)(?<![a-z])({_SECRET_NOUN})\b({_PROSE_LINK})(?=({_PROSE_VALUE}))"
    for match in _compile(pattern).finditer(text):
        noun, link, written = match.groups()
        value = written.rstrip(".,;:)").strip("\"'`")
        is_password = noun.lower().startswith("p")
        stated = link.rstrip(" :").endswith(("is", "was", "now", "still")) or link.strip() == ":"
        if _looks_secret(value, is_password and stated, quoted=written[0] in "\"'"):
            start = match.start(3) + written.index(value)
            yield start, start + len(value), "password" if is_password else "secret"


def _looks_secret(value: str, stated_password: bool, *, quoted: bool) -> bool:
    code_or_place = (
        r"[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+|[$<{~/%].*|.*(?:[(\[]|://).*|[A-Za-z_]+(?:[./][A-Za-z_]+)+"
    )
    measure_or_scheme = (
        r"(?i)\d+[- ]?[a-z]{1,10}|(?:sha|md|aes|rsa|hs|rs|es|argon|pbkdf|base|utf|oauth)-?\d+\S*"
    )
    if _compile(code_or_place).fullmatch(value) or _compile(measure_or_scheme).fullmatch(value):
        return False
    digits = sum(character.isdigit() for character in value)
    letters = any(character.isalpha() for character in value)
    if stated_password:
        return quoted or digits > 0 or value.count("-") >= 3 or any(mark in value for mark in "!@#$%^&*")
    return " " not in value and letters and digits >= 2 and (len(value) >= 16 or value.lower() != value)
