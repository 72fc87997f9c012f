"""What the model reads of a file and of each symbol: a few words, since it takes its time over each."""

import re
from hashlib import blake2b

from memoor.graph.conventions import is_test_file
from memoor.graph.symbols import Symbol

_MOST_DOC_WORDS = 20
_MOST_SIGNATURE_WORDS = 5
_MOST_FILE_NAME_WORDS = 24
_MOST_HEADER_LINES = 16
_MOST_LINE_BYTES = 300

_WORD = re.compile(r"[A-Z]{2,}s?(?![a-z])|[A-Z]?[a-z]+|[^\W\x00-\x7f]+")
_COMMENT = re.compile(r"\s*(?:/\*+|\*(?=\s|/|$)|//[/!]?|#(?![\[!a-z]))\s*")
_DOCSTRING = re.compile(r"""\s*[rRuU]?(\"\"\"|''')""")
_LITERAL = re.compile(r"""(["'`]).*?\1""")
_BOILERPLATE = re.compile(r"(?i)copyright|licen[cs]e|coding[:=]|eslint|noqa|^@")
_FILLER = frozenset(
    """self cls this args kwargs none null true false str string int number bool boolean any void optional
    const function async await new return src lib init index main py""".split()  # noqa: SIM905
)


def describe(path: str, lines: list[bytes], symbols: list[Symbol]) -> list[str]:
    """A text for the file, then one for each symbol. Constants and the symbols of tests get ""."""
    place = _words(path.rpartition(".")[0])[-5:]
    names = _words(" ".join(symbol.name for symbol in symbols if "." not in symbol.name))
    if is_test_file(path):
        return [" ".join(dict.fromkeys(place + names[: _MOST_FILE_NAME_WORDS // 3])), *[""] * len(symbols)]
    start = _decoded(lines[:_MOST_HEADER_LINES])
    summary = _docstring(start[:3]) or _first_sentence(_leading_comment(start))
    whole = f"{' '.join(place)}: {summary} {' '.join(names[:_MOST_FILE_NAME_WORDS])}"
    return [whole, *("" if each.kind == "constant" else _symbol(place[-2:], lines, each) for each in symbols)]


def key(text: str) -> int:
    """Names a text's vector in the cache; 0 stands for no text."""
    return int.from_bytes(blake2b(text.encode(), digest_size=8).digest(), signed=True) if text else 0


def _symbol(place: list[str], lines: list[bytes], symbol: Symbol) -> str:
    own = _decoded(lines[symbol.line - 1 : min(symbol.end_line, symbol.line + _MOST_HEADER_LINES)])
    leaf = symbol.name.rpartition(".")[2]
    first = next((n for n, line in enumerate(own) if leaf in line and not line.lstrip().startswith("@")), 0)
    last = next((n for n in range(first, len(own)) if own[n].rstrip().endswith((":", "{", ";"))), first)
    above = _decoded(lines[max(symbol.line - 1 - _MOST_HEADER_LINES, 0) : symbol.line - 1])
    doc = _docstring(own[last + 1 : last + 4]) or _first_sentence(_leading_comment(above[::-1])[::-1])
    named = list(dict.fromkeys(place + _words(symbol.name)))
    if doc:
        return f"{' '.join(named)}: {doc}"
    signature = _LITERAL.sub("", " ".join(own[first : last + 1]).partition(leaf)[2])
    return " ".join(named + [word for word in _words(signature) if word not in named][:_MOST_SIGNATURE_WORDS])


def _decoded(lines: list[bytes]) -> list[str]:
    return [line[:_MOST_LINE_BYTES].decode("utf-8", "replace") for line in lines]


def _words(code: str) -> list[str]:
    words = dict.fromkeys(map(str.lower, _WORD.findall(code)))
    return [word for word in words if len(word) > 1 and word not in _FILLER]


def _docstring(lines: list[str]) -> str:
    opening = _DOCSTRING.match(lines[0]) if lines else None
    if opening is None:
        return ""
    return _first_sentence("\n".join(lines)[opening.end() :].partition(opening[1])[0].splitlines())


def _leading_comment(lines: list[str]) -> list[str]:
    found = []
    for line in lines:
        if not (marker := _COMMENT.match(line)):
            break
        found.append(line[marker.end() :].rstrip("*/ "))
    return found


def _first_sentence(lines: list[str]) -> str:
    prose = " ".join(line for line in lines if not _BOILERPLATE.search(line))
    return " ".join(prose.partition(". ")[0].split()[:_MOST_DOC_WORDS])
