"""Making anchors: from a target that someone names, or from the names in a memory's text."""

import os
from collections.abc import Iterable
from pathlib import Path

from memoor.base import globs
from memoor.base.errors import InvalidInputError, NotFoundError
from memoor.graph.symbols import is_source
from memoor.memory import contents, snapshots
from memoor.memory.fields import clean_target
from memoor.memory.mentions import mentions, names
from memoor.memory.model import MOST_ITEM_CHARACTERS, Anchor
from memoor.memory.workspace import Workspace

MOST_TWINS = 8
_MOST_INFERRED = 5


def resolve(ws: Workspace, written: str, start: Path | None = None) -> Anchor:
    """The anchor for a target as people write it. `start` is the folder that they are in."""
    if len(written) > MOST_ITEM_CHARACTERS:
        raise InvalidInputError(
            f"an anchor has more than {MOST_ITEM_CHARACTERS} characters; name a file or symbol"
        )
    wanted = Anchor(_from_root(ws, written.strip(), start or ws.root))
    path, symbol = wanted.path, wanted.symbol.removesuffix("()").replace("::", ".")
    if contents.is_inside(ws.root, path):
        return capture(ws, f"{path}::{_qualified(ws, path, symbol)}" if symbol else wanted.target)
    if os.path.exists(ws.root / path):
        raise InvalidInputError(
            f"{written!r} is a link that leads outside the project; anchor to a file inside it"
        )
    code = ws.current_code()
    if globs.is_glob(path) and not symbol:
        if any(globs.matches(path, file) for file in code.files()):
            return wanted
        raise NotFoundError(f"no file matches {written!r}; globs are relative to the project's root")
    found = [] if "/" in path else code.named(f"{path}.{symbol}".rstrip(".").removesuffix("()"))
    if len(found) == 1:
        return capture(ws, found[0].target)
    if found:
        raise InvalidInputError(
            f"{written!r} is ambiguous; choose from {', '.join(s.target for s in found[:8])}"
        )
    same_name = code.files_named(os.path.basename(path))
    raise NotFoundError(
        f"{written!r} is no file or symbol in this project{_nearest(path, same_name or code.files())}"
    )


def capture(ws: Workspace, target: str, *, inferred: bool = False) -> Anchor:
    """An anchor on `target` as it is now. The target exists."""
    anchor = Anchor(target, inferred=inferred)
    path, symbol = anchor.path, anchor.symbol
    if symbol:
        fingerprint = ws.code.fingerprint(path, symbol)
        if fingerprint is None:
            raise NotFoundError(f"{target} has just changed; try again")
        if not snapshots.has(ws, fingerprint.value):
            snapshots.keep(ws, path, fingerprint.value, ws.code.source(path, symbol))
        twins = [each.target for each in ws.recent_code().with_fingerprint(fingerprint.value)]
        return anchor._replace(fingerprints=(fingerprint.value,), twins=_others(twins, target))
    if (data := contents.read(ws.root, path)) is None:
        return anchor
    symbols = ws.code.symbols(path) if is_source(path) else []
    value = f"{contents.FOLLOWED if symbols else contents.WATCHED}-{contents.digest(data)}"
    snapshots.keep(ws, path, value, "\n".join(each.name for each in symbols) or contents.as_text(data))
    namesakes = ws.recent_code().files_named(os.path.basename(path))[:100]
    twins = [other for other in namesakes if contents.read(ws.root, other) == data]
    return anchor._replace(fingerprints=(value,), twins=_others(twins, target))


def infer(ws: Workspace, text: str, known: Iterable[str]) -> tuple[Anchor, ...]:
    """Anchors for the names in `text` that can mean only one thing, other than the `known` targets."""
    if not names(text):
        return ()
    found = [mention.targets[0] for mention in mentions(ws.recent_code(), text) if len(mention.targets) == 1]
    taken = set(known)
    new = [target for target in dict.fromkeys(found) if target not in taken]
    present = (target for target in new[:_MOST_INFERRED] if contents.is_inside(ws.root, Anchor(target).path))
    return tuple(capture(ws, target, inferred=True) for target in present)


def _from_root(ws: Workspace, written: str, start: Path) -> str:
    path, separator, symbol = written.replace("\\", "/").partition("::")
    explicit = os.path.isabs(path) or path.partition("/")[0] in (".", "..")
    if path and (explicit or (not os.path.lexists(ws.root / path) and os.path.lexists(start / path))):
        full = Path(os.path.normpath(start / path))
        full = full if full.is_relative_to(ws.root) else full.resolve()
        if full.is_relative_to(ws.root):
            path = full.relative_to(ws.root).as_posix() + ("/" if path.endswith("/") else "")
    try:
        return clean_target(path + separator + symbol)
    except ValueError as error:
        raise InvalidInputError(str(error)) from None


def _qualified(ws: Workspace, path: str, name: str) -> str:
    defined = list(dict.fromkeys(symbol.name for symbol in ws.code.symbols(path)))
    endings = [name] if name in defined else [each for each in defined if each.endswith(f".{name}")]
    if len(endings) == 1:
        return endings[0]
    if endings:
        raise InvalidInputError(f"{name!r} is ambiguous in {path}; choose from {', '.join(endings[:8])}")
    if not defined:
        raise NotFoundError(f"memoor finds no symbols in {path}; anchor to the file itself")
    elsewhere = [symbol.target for symbol in ws.current_code().named(name, 3)]
    hint = f"; did you mean {', '.join(elsewhere)}?" if elsewhere else _nearest(name, defined, cutoff=0.0)
    raise NotFoundError(f"{path} defines no {name!r}{hint}")


def _nearest(name: str, choices: list[str], cutoff: float = 0.5) -> str:
    import difflib

    close = difflib.get_close_matches(name, choices, 3, cutoff)
    return f"; did you mean {', '.join(close)}?" if close else "; use path or path::Class.method"


def _others(targets: list[str], own: str) -> tuple[str, ...]:
    return tuple(target for target in targets if target != own)[:MOST_TWINS]
