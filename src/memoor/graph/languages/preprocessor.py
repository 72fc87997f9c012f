"""Blanking the directives and macros that the grammars of C, C++ and C# cannot read.

Every position and line stays. What is blanked never depends on layout or on errors elsewhere in the file,
or fingerprints would.
"""

import re
from itertools import pairwise

from memoor.graph.tokens import COMMENT, LITERAL

_DIRECTIVE = rb"^[ \t]*\#(?:\\\n|%s|%s|[^\n])*" % (COMMENT, LITERAL)
_NOT_CODE = re.compile(rb"%s|%s|%s" % (COMMENT, LITERAL, _DIRECTIVE), re.DOTALL | re.MULTILINE)
_CONDITIONAL = re.compile(rb"\s*#\s*(if|el|endif)")
_NEVER = re.compile(rb"\s*#\s*if\s+(0|false)\s*(/|$)")
_ELSE = re.compile(rb"\s*else\b")
_COMMENT_OR_LITERAL = re.compile(rb"(%s)|%s" % (COMMENT, LITERAL), re.DOTALL)
_NOT_A_LINE_END = re.compile(rb"\\(?!\n)|[^\n\\]")
_LOOK_BEHIND = 2_000
# Macros that stand for attributes, known by their usual names or by where they stand.
_MACROS = re.compile(
    rb"""%s|%s|(?P<directive>%s\n?)
    |(?P<macro>\b(?:[A-Z\d_]+(?:API|_EXPORT|_EXTERN|_INLINE|_PUBLIC|_NODISCARD|_NORETURN|_CONSTEXPR)|CALLBACK|INLINE)
        \b(?=\s+[A-Za-z_~]|\s*\*\s*\w+\s*\)\s*\()
      |\b[A-Z_]*(?:GUARDED_BY|LOCKS_REQUIRED|LOCKS_EXCLUDED|LOCK_FUNCTION)\s*\([^()]*\)
      |\b(?:[A-Z\d_]+_(?:(?:BEGIN|END)_(?:DECLS|NAMESPACE)|NAMESPACE_(?:BEGIN|END))|PRI[diouxX]\d+)\b(?!\s*\())
    |\b(?:class|struct)\s+(?P<before_name>[A-Z][A-Z\d_]+)(?=\s+[A-Z]\w*[a-z]\w*\s*(?:\{|:[^:]|final\b))
    |,\s*(?P<type_argument>struct)(?=\s+\w+\s*[,)])
    """
    % (COMMENT, LITERAL, _DIRECTIVE),
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)

_Span = tuple[int, int]


def _blank(code: bytes) -> bytes:
    return re.sub(rb"[^\n]", b" ", code)


def without_macros(source: bytes) -> bytes:
    """The grammars take an attribute's macro for a type, often without finding an error."""

    def replace(match: re.Match[bytes]) -> bytes:
        if match.lastgroup == "directive":
            # They also end a macro's body at its first comment, and miss a line end that follows spaces.
            line = _COMMENT_OR_LITERAL.sub(_without_comment, match[0])
            code = line.rstrip(b" \t\n")
            return (code + b"\n" * line.count(b"\n", len(code))).ljust(len(line))
        kept = match.start(match.lastgroup) - match.start() if match.lastgroup else len(match[0])
        return match[0][:kept] + _blank(match[0][kept:])

    return without_cuts(_MACROS.sub(replace, source))


def _without_comment(match: re.Match[bytes]) -> bytes:
    return _NOT_A_LINE_END.sub(b" ", match[0]) if match[1] else match[0]


def without_cuts(source: bytes) -> bytes:
    """Of a conditional that cuts through a statement, only one branch is left. Others stay whole."""
    if b"endif" not in source:
        return source
    result, code = bytearray(source), bytearray(_NOT_CODE.sub(lambda match: _blank(match[0]), source))
    unclosed: list[list[_Span]] = []
    for match in _NOT_CODE.finditer(source):
        word = _CONDITIONAL.match(match[0])
        if word and word[1] == b"if":
            unclosed.append([])
        if word and unclosed:
            unclosed[-1].append(match.span())
            for start, end in _unreadable(unclosed.pop(), source, code) if word[1] == b"endif" else ():
                result[start:end] = code[start:end] = _blank(source[start:end])
    return bytes(result)


def _unreadable(directives: list[_Span], source: bytes, code: bytearray) -> list[_Span]:
    """The parts of one conditional to blank. `code` is the source without comments, literals and directives."""
    start, end = directives[0][0], directives[-1][1]
    branches = [(before[1], after[0]) for before, after in pairwise(directives)]
    is_never = _NEVER.match(source[start : directives[0][1]]) is not None
    is_between = _ends_statement(code[max(0, start - _LOOK_BEHIND) : start]) and not _ELSE.match(code, end)
    if not is_never and is_between and all(_is_whole(code[first:last]) for first, last in branches):
        return []
    kept = branches[is_never:][:1]
    return directives + [branch for branch in branches if branch not in kept]


def _ends_statement(code: bytearray) -> bool:
    return code.rstrip()[-1:] in b";{}"


def _is_whole(branch: bytearray) -> bool:
    is_balanced = branch.count(b"{") == branch.count(b"}") and branch.count(b"(") == branch.count(b")")
    return (
        is_balanced
        and _ends_statement(branch)
        and not (_ELSE.match(branch) or branch.lstrip().startswith(b"}"))
    )
