"""The one gate that text passes before memoor writes it anywhere."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import redact_secret

PLACEHOLDER = "[REDACTED]"
PRIVATE = "private text"

# Terminal escapes and direction overrides would let stored text show people something else than it says.
_CONTROL = (
    r"\x1b(?:\[[0-9;?]{0,40}[A-Za-z]|\]8;[^\x07\x1b]{0,400}(?:\x07|\x1b\\))"
    r"|[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ufeff\ufffe\uffff]"
)
_PRIVATE_TAG = r"(?i)<(/?)private(?:\s[^<>]{0,200})?>"
_SECRET_NOUN = (
    r"(?:pass(?:word|wd|phrase|code)|pwd|secret|token|credentials?|(?:api|access|secret|private)[ _-]?key)"
)
_PROSE_LINK = (
    r"[*`]{0,2}(?: (?:for|of|on|to|in) [^\n]{1,60}?(?=[ :=]))?(?: is| was| to| are|:|=| =)?:?(?:\*\*)?"
    r"(?: now| still| set to)? ?"
)
_PROSE_VALUE = r"\"[^\"\n]{4,200}\"|'[^'\n]{4,200}'|`[^`\n]{4,200}`|\S{6,200}"
_CODE_OR_PLACE = r"[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+|[$<{~/%].*|.*(?:[(\[]|://).*|[A-Za-z_]+(?:[./][A-Za-z_]+)+"
# Words that describe a secret and are none: "the token is HS256", "password: required".
_DESCRIPTION = (
    r"(?i)\d+[- ]?[a-z]{1,10}|required|optional|(?:hmac-|jwt-)?"
    r"(?:sha|md|aes|rsa|hs|rs|es|ed|x|iso|rfc|erc|argon|[bs]crypt|pbkdf|base|utf|oauth|uuidv?)-?\d{1,5}"
    r"(?:[a-z]{1,2}|(?:-\w+)+)?"
)
# redact-secret takes quadratic time on some long runs, so it sees a long text in overlapping parts.
_PART, _LEAD, _OVERLAP = 8192, 256, 4096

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
    (
        "password",
        ("mysql", "mariadb"),
        r"\b(?:mysql\w*|mariadb)\b[^\n|;&]{0,200}? -p(?!\d+:\d)['\"]?([^\s'\"$]{3,})",
    ),
    ("password", ("pgpassword",), r"\bPGPASSWORD=['\"]?([^\s'\"$<{]{3,})"),
    ("storage key", ("accountkey", "accesskey"), r"(?i)\b(?:Account|SharedAccess)Key=([a-z0-9+/]{30,}=*)"),
    ("access token", ("@",), r"\bhttps?://(?=[\w-]{0,200}\d)([\w-]{20,200})@"),
    (
        "session cookie",
        ("sess", "sid"),
        r"(?i)\b(?:j?session_?id|phpsessid|connect\.sid)=((?=[\w%.-]{0,99}\d)[\w%.-]{20,})",
    ),
    ("password", ("sshpass", "--pass"), r"(?:\bsshpass -p ?|--pass(?:word)?=)['\"]?([^\s'\"$<{]{3,})"),
)
_NOUN_HINTS = ("pass", "pwd", "secret", "token", "credential", "key")
_compile = cache(re.compile)


class Scrubbed(NamedTuple):
    text: str
    removed: tuple[str, ...]
    """The kinds of thing that were taken out, never the things themselves."""


def scrub(text: str) -> Scrubbed:
    """Drop control characters and `<private>` passages, and replace secrets. Doing it twice changes nothing."""
    text = text.encode("utf-8", "replace").decode()  # JSON can carry half a surrogate pair; files cannot
    if not text.replace("\n", "").isprintable():
        text = _compile(_CONTROL).sub("", text)
    public = _without_private(text)
    if "<" in public and (tag := _compile(_PRIVATE_TAG).search(public)):
        public = public[: tag.start()]  # dropping a passage joined the halves of another tag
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
    yield from _secrets_by_library(text)
    lowered = text.lower()
    for kind, hints, pattern in _PATTERNS:
        if any(hint in lowered for hint in hints):
            yield from ((*match.span(1), kind) for match in _compile(pattern).finditer(text))
    if any(hint in lowered for hint in _NOUN_HINTS):
        yield from _secrets_in_prose(text)


def _secrets_by_library(text: str) -> Iterator[tuple[int, int, str]]:
    """Every finding counts: the library's own policy only warns of those with medium confidence."""
    for part in range(0, len(text), _PART):
        offset = max(part - _LEAD, 0)
        for finding in redact_secret.scan(text[offset : part + _PART + _OVERLAP]):
            start, end = offset + finding.start, offset + finding.end
            is_word = finding.type.startswith("contextual") and _compile(_DESCRIPTION).fullmatch(
                text, start, end
            )
            if part <= start < part + _PART and not is_word:
                yield start, end, finding.type.replace("contextual_", "").replace("_", " ")


def _secrets_in_prose(text: str) -> Iterator[tuple[int, int, str]]:
    """As in "the password for staging is hunter2", but not "the password is hashed with argon2"."""
    pattern = rf"(?i)(?<![a-z])({_SECRET_NOUN})\b({_PROSE_LINK})(?=({_PROSE_VALUE}))"
    for match in _compile(pattern).finditer(text):
        noun, link, written = match.groups()
        value = _compile(r"(?<=.)&\w+=").split(written)[0].rstrip(".,;:)").strip("\"'`")
        is_password = noun.lower().startswith("p")
        verb = link.strip(" *`")
        stated = verb == ":" or verb.rstrip(":").endswith(("is", "was", "now", "still"))
        # Backticks hold code as often as values, so only "the password is `...`" counts as a quotation.
        quoted = written[0] in "\"'" or (written[0] == "`" and verb != ":" and value.isalnum())
        assigned = verb in ("", "=") and _compile(r"[A-Za-z]{4,}\d+[a-z]?").fullmatch(value) is not None
        if _looks_secret(value, is_password and (stated or assigned), quoted=quoted):
            start = match.start(3) + written.index(value)
            yield start, start + len(value), "password" if is_password else "secret"


def _looks_secret(value: str, stated_password: bool, *, quoted: bool) -> bool:
    if _compile(_CODE_OR_PLACE).fullmatch(value) or _compile(_DESCRIPTION).fullmatch(value):
        return False
    digits = sum(character.isdigit() for character in value)
    letters = any(character.isalpha() for character in value)
    if stated_password:
        return quoted or digits > 0 or value.count("-") >= 3 or any(mark in value for mark in "!@#$%^&*")
    return " " not in value and letters and digits >= 2 and (len(value) >= 16 or value.lower() != value)
