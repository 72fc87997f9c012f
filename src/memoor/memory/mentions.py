"""Finding the code that a text names: in a memory, a prompt or a pasted traceback."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from memoor.graph.index import CodeIndex
from memoor.graph.symbols import Symbol

_MOST_MENTIONS = 40
_MOST_MEANINGS = 12
_MOST_NAMESAKES = 50
# Chinese, Japanese and Korean put no space around a name, so only ASCII continues one that is not backticked.
_TOKEN = re.compile(r"`([\w$./:@-]{1,200})(?:\(\))?`|(?a:([\w$][\w$./:\\@-]{0,300}))(\()?")
_FRAME = (
    r'File "([^"\n]{1,300})", line \d+, in (\w+)|\bat (?:async |new )?([\w$.]{1,200}) \(([^\n():]{1,300}):\d+'
)


class Mention(NamedTuple):
    written: str
    symbols: tuple[Symbol, ...] = ()
    paths: tuple[str, ...] = ()
    in_traceback: bool = False
    is_loose: bool = False
    """Only a part of what was written is in the checkout, or a plain word beside its file's name."""

    @property
    def targets(self) -> tuple[str, ...]:
        return (*(symbol.target for symbol in self.symbols), *self.paths)


def mentions(code: CodeIndex, text: str) -> list[Mention]:
    """Backticked or code-shaped names that exist in the checkout. Plain words such as "run" are not."""
    found = _frames(code, text)
    for name in names(text):
        path, _, symbol = name.replace("\\", "/").partition("::")
        files = _files(code, re.sub(r"(?::\d+)+$", "", path)) if "." in path else ()
        if symbol and files:
            found.append(Mention(name, _defined(code, files, symbol)))
        elif files:
            found.append(Mention(name, paths=files))
        elif "/" not in path:
            found.append(_by_name(code, name.replace("::", ".")))
    found += _beside_their_file(code, text, found)
    return [mention for mention in found if 0 < len(mention.targets) <= _MOST_MEANINGS]


def names(text: str) -> list[str]:
    found: dict[str, None] = {}
    for backticked, word, called in _TOKEN.findall(text):
        name = backticked or word.rstrip(".:-/")
        if len(name) > 2 and (backticked or called or _is_code_shaped(name)):
            found[name] = None
    # A long paste says most at its ends: the request, and the innermost frame.
    ordered, half = list(found), _MOST_MENTIONS // 2
    return ordered if len(ordered) <= _MOST_MENTIONS else ordered[:half] + ordered[-half:]


def _by_name(code: CodeIndex, name: str) -> Mention:
    if symbols := symbols_named(code, name, _MOST_NAMESAKES):
        return Mention(name, _originals(symbols))
    # A member that is yet to be written, as in `Cart.clear_all`, or one of a variable, as in `cart.add_line`.
    owner, _, member = name.rpartition(".")
    parts = (part for part in (owner, member) if owner and "." not in part and _is_code_shaped(part))
    return Mention(name, _originals(next(filter(None, map(code.named, parts)), ())), is_loose=True)


def _originals(symbols: Sequence[Symbol]) -> tuple[Symbol, ...]:
    """A name is not ambiguous for also being in build output, declarations or tests."""
    if len(symbols) > 1:
        from memoor.graph.conventions import is_derived_file, is_test_file

        symbols = [
            each for each in symbols if not is_derived_file(each.path) and not is_test_file(each.path)
        ] or symbols
    return tuple(symbols)


def _beside_their_file(code: CodeIndex, text: str, found: list[Mention]) -> list[Mention]:
    """As in "rewrite gunzip in utils/gz.py"."""
    files = [mention.paths[0] for mention in found if len(mention.paths) == 1]
    if len(files) != 1:
        return []
    words = set(re.findall(r"(?<![\w/.])\w{4,}(?![\w/]|\.\w)", text))
    named = {symbol.name: symbol for symbol in code.symbols(files[0]) if symbol.name in words}
    return [Mention(name, (symbol,), is_loose=True) for name, symbol in named.items()]


def _is_code_shaped(word: str) -> bool:
    has_hump = not word[1:].islower() and not word.isupper() and word.isalnum()
    return any(map(str.isalpha, word)) and ("_" in word or "." in word or "::" in word or has_hump)


def symbols_named(code: CodeIndex, name: str, limit: int = _MOST_MEANINGS + 1) -> tuple[Symbol, ...]:
    if found := code.named(name, limit):
        return tuple(found)
    # `sessions.Store.save` and `self.save_all`: what comes first must be the module or the instance.
    prefix, _, rest = name.partition(".")
    inner = symbols_named(code, rest, _MOST_NAMESAKES) if rest else ()
    if exact := [each for each in inner if _dotted(each).endswith(f".{name}")]:
        return tuple(exact)
    return tuple(each for each in inner if prefix in ("self", "this", "cls", *re.split(r"[/.]", each.path)))


def _dotted(symbol: Symbol) -> str:
    """As an import spells it, after a leading dot."""
    module = symbol.path.rpartition(".")[0].removesuffix("/__init__")
    return f".{module.replace('/', '.')}.{symbol.name}"


def _files(code: CodeIndex, written: str) -> tuple[str, ...]:
    """The files that share the longest ending with `written`, which may be another machine's path."""
    parts = written.split("/")
    candidates = code.files_named(parts[-1])
    for length in range(len(parts), 0, -1):
        ending = parts[-length:]
        if found := [path for path in candidates if path.split("/")[-length:] == ending]:
            # A name alone does not make site-packages/werkzeug/utils.py our utils.py.
            enough = length > 1 or len(parts) == 1
            return tuple(path for path in found if enough or "/" not in path)
    return ()


def _defined(code: CodeIndex, files: tuple[str, ...], name: str) -> tuple[Symbol, ...]:
    symbols = (symbol for path in files[:_MOST_MEANINGS] for symbol in code.symbols(path))
    return tuple({each.target: each for each in symbols if f".{each.name}".endswith(f".{name}")}.values())


def _frames(code: CodeIndex, text: str) -> list[Mention]:
    if 'File "' not in text and " at " not in text:
        return []
    frames = [(one or other, first or second) for one, first, second, other in re.findall(_FRAME, text)]
    return [
        Mention(
            name, _defined(code, _files(code, path.replace("\\", "/")), name.rpartition(".")[2]), (), True
        )
        for path, name in list(dict.fromkeys(frames))[-_MOST_MENTIONS:]
    ]
