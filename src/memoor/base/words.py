"""Turning prose and code into search terms. Indexes and queries must go through the same function."""

import re
import unicodedata
from functools import cache

from Stemmer import Stemmer

STOP_WORDS = frozenset(
    """a about above after again all also am an and any anything are aren as at be because been before being
    below between both but by can cannot could couldn d did didn do does doesn doing don down during each
    either else etc even ever every everything few for from further had has hasn have haven having he her here
    hers him his how however i if in into is isn it its itself just let ll m may me might more most much must
    my neither never no nor not nothing now of off ok okay on once one only onto or other our ours out over
    own please pls quite rather re really s same shall she should shouldn since so some something such t than
    that the their them then there therefore these they this those though through thus to too under until up
    upon us ve very via was wasn we were what whatever when whenever where whether which while who whom whose
    why will with within without won would wouldn yes yet you your""".split()  # noqa: SIM905
)

_WORD = re.compile(r"\w+")
_IDENTIFIER_PART = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])\d*|[A-Z]?[a-z]+\d*|\d+")
_LONGEST_TERM = 64
# Each call's result is a new list, and the cache that is not thread-safe is switched off.
_stem_words = Stemmer("english", 0).stemWords


def terms(text: str) -> list[str]:
    """Stems of the meaningful words of `text`, in order. An identifier gives itself and its parts."""
    if not text.isascii():
        text = _simplify(text)
    words: list[str] = []
    for word in _WORD.findall(text):
        if len(word) > _LONGEST_TERM:
            continue
        if word.isascii() and ("_" in word or not word[1:].islower()):
            parts = [part.lower() for part in _IDENTIFIER_PART.findall(word)]
            words += [*parts, "".join(parts)] if len(parts) > 1 else parts
        else:
            words += word.casefold().split("_")
    return _stem_words([word for word in words if word and word not in STOP_WORDS])  # type: ignore[no-any-return]


def _simplify(text: str) -> str:
    """Drop accents, and cut scripts that are written without spaces into overlapping pairs."""
    accents, unspaced = _patterns()
    plain = unicodedata.normalize("NFC", accents.sub("", unicodedata.normalize("NFKD", text)))
    return unspaced.sub(_pairs, plain)


def _pairs(match: re.Match[str]) -> str:
    run = match[0]
    return f" {' '.join(run[start : start + 2] for start in range(max(len(run) - 1, 1)))} "


@cache
def _patterns() -> tuple[re.Pattern[str], re.Pattern[str]]:
    # Compiling these ranges takes milliseconds, which hooks on ASCII text need not pay.
    thai_kana_han_hangul = "[\u0e01-\u0e30\u3041-\u30fa\u30fc\u3400-\u9fff\uac00-\ud7a3]+"
    return re.compile("[\u0300-\u036f]"), re.compile(thai_kana_han_hangul)


def tokens(text: str) -> int:
    """An estimate of a model's tokens: four ASCII characters make one, and any other character is one."""
    ascii_length = len(text.encode("ascii", "ignore"))
    return (ascii_length + 3) // 4 + len(text) - ascii_length


def clip(text: str, most_tokens: int) -> str:
    """`text`, cut with an ellipsis where it would pass `most_tokens`."""
    if tokens(text) <= most_tokens:
        return text
    text = text[: most_tokens * 4]
    while text and (excess := tokens(text) + 1 - most_tokens) > 0:
        text = text[:-excess]
    return text.rstrip() + "…"


def count(number: int, singular: str, plural: str = "") -> str:
    return f"{number:,} {singular if number == 1 else plural or singular + 's'}"
