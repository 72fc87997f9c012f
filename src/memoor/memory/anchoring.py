"""Making anchors: from a target that someone names, or from the names in a memory's text."""

import os
from collections.abc import Iterable
from pathlib import Path

from memoor.base import globs
from memoor.base.errors import InvalidInputError, NotFoundError
from memoor.graph.index import CodeIndex
from memoor.memory import contents, moves, path_moves, snapshots
from memoor.memory.fields import clean_target
from memoor.memory.mentions import mentions, names
from memoor.memory.model import MOST_ITEM_CHARACTERS, Anchor
from memoor.memory.snapshots import Snapshot
from memoor.memory.verdicts import glob_matches
from memoor.memory.workspace import Workspace

_MOST_INFERRED = 5
_MOST_HINTS = 3


def resolve(ws: Workspace, written: str, start: Path | None = None) -> Anchor:
    """The anchor for a target as people write it. `start` is the folder that they are in."""
    if len(written) > MOST_ITEM_CHARACTERS:
        raise InvalidInputError(
            f"an anchor has more than {MOST_ITEM_CHARACTERS} characters; name a file or symbol"
        )
    if not written.strip() or "\0" in written:
        raise InvalidInputError(f"{written!r} is no anchor; name a file or symbol")
    if Anchor(written).is_pattern:
        return _pattern(ws, written.strip())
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
        for glob in (wanted.target, _from_root(ws, f"./{wanted.target}", start or ws.root)):
            if glob_matches(code, glob):
                return Anchor(glob)
        raise NotFoundError(f"no file matches {written!r}; globs are relative to the project's root")
    found = [] if "/" in path else code.named(f"{path}.{symbol}".rstrip(".").removesuffix("()"))
    if len(found) == 1:
        return capture(ws, found[0].target)
    if found:
        raise InvalidInputError(
            f"{written!r} is ambiguous; choose from {', '.join(s.target for s in found[:8])}"
        )
    hint = _hint(_nearest_targets(code, path))
    raise NotFoundError(f"{written!r} is no file or symbol in this project{hint}")


def locate(ws: Workspace, written: str, start: Path | None = None) -> str:
    """The target of a symbol that is written as `path::name`, without making an anchor."""
    wanted = Anchor(_from_root(ws, written, start or ws.root))
    if not contents.is_inside(ws.root, wanted.path):
        hint = _hint(_nearest_targets(ws.current_code(), wanted.path))
        raise NotFoundError(f"{wanted.path!r} is no file in this project{hint}")
    return f"{wanted.path}::{_qualified(ws, wanted.path, wanted.symbol.replace('::', '.'))}"


def _pattern(ws: Workspace, written: str) -> Anchor:
    from memoor.graph import patterns

    if not patterns.members(ws.current_code(), written):
        close = _nearest(written, patterns.recurring(ws.code), 0.6)
        cure = (
            f"did you mean {', '.join(close)}?" if close else "use pattern:base:NAME, :decorator: or :suffix:"
        )
        raise NotFoundError(f"nothing follows {written!r}; {cure}")
    return Anchor(written)


def capture(ws: Workspace, target: str, *, inferred: bool = False) -> Anchor:
    """An anchor on `target` as it is now. The target exists."""
    anchor = Anchor(target, inferred=inferred)
    if anchor.is_pattern:
        return anchor
    if anchor.symbol:
        return _capture_symbol(ws, anchor)
    return _capture_folder(ws, anchor) if os.path.isdir(ws.root / anchor.path) else _capture_file(ws, anchor)


def infer(ws: Workspace, text: str, known: Iterable[str]) -> tuple[Anchor, ...]:
    """Anchors for the names in `text` that can mean only one thing, other than the `known` targets."""
    if not names(text):
        return ()
    found = [
        mention.targets[0]
        for mention in mentions(ws.recent_code(), text)
        if len(mention.targets) == 1 and not mention.is_loose
    ]
    taken = set(known)
    new = [target for target in dict.fromkeys(found) if target not in taken]
    present = (target for target in new[:_MOST_INFERRED] if contents.is_inside(ws.root, Anchor(target).path))
    return tuple(capture(ws, target, inferred=True) for target in present)


def _capture_symbol(ws: Workspace, anchor: Anchor) -> Anchor:
    code = ws.recent_code()
    fingerprint, text = code.fingerprint(anchor.path, anchor.symbol), code.source(anchor.path, anchor.symbol)
    if fingerprint is None or text is None:
        raise NotFoundError(f"{anchor.target} has just changed; try again")
    relatives = {anchor.symbol: moves.relatives(code, anchor)}
    snapshots.keep(ws, anchor.path, fingerprint.value, Snapshot(text, relatives, [], fingerprint.trivial))
    return anchor._replace(fingerprints=(fingerprint.value,), twins=moves.twins(code, anchor, fingerprint))


def _capture_file(ws: Workspace, anchor: Anchor) -> Anchor:
    code, path = ws.recent_code(), anchor.path
    if (data := contents.read(ws.root, path)) is None:
        return anchor
    defines, digest = path_moves.definitions(code, path), contents.digest(data)
    value = f"{contents.FOLLOWED if defines else contents.WATCHED}-{digest}"
    if (text := "" if defines else contents.as_text(data)) is not None:
        relatives = {os.path.basename(path): path_moves.relatives(code, path, defines)}
        snapshots.keep(ws, path, value, Snapshot(text, relatives, defines))
    twins = path_moves.copies(ws, code, path, {digest})
    return anchor._replace(fingerprints=(value,), twins=tuple(twins[: moves.MOST_TWINS]))


def _capture_folder(ws: Workspace, anchor: Anchor) -> Anchor:
    code = ws.recent_code()
    if (value := path_moves.folder_fingerprint(ws, code, anchor.path)) is None:
        return anchor
    twins = [folder for folder in path_moves.folders_like(ws, code, value) if folder != anchor.path]
    return anchor._replace(fingerprints=(value,), twins=tuple(twins[: moves.MOST_TWINS]))


def _from_root(ws: Workspace, written: str, start: Path) -> str:
    """Links are resolved, because assistants' reads and edits are matched by a file's real path."""
    path, separator, symbol = written.replace("\\", "/").partition("::")
    explicit = os.path.isabs(path) or path.partition("/")[0] in (".", "..")
    is_local = explicit or (not os.path.lexists(ws.root / path) and os.path.lexists(start / path))
    full = (start if is_local else ws.root) / path
    for place in (Path(os.path.realpath(full)), Path(os.path.normpath(full))) if path else ():
        if place.is_relative_to(ws.root):
            path = place.relative_to(ws.root).as_posix() + ("/" if path.endswith("/") else "")
            break
    try:
        return clean_target(path + separator + symbol)
    except ValueError as error:
        raise InvalidInputError(str(error)) from None


def _qualified(ws: Workspace, path: str, name: str) -> str:
    if name and ws.code.has(path, name):
        return name
    defined = list(dict.fromkeys(symbol.name for symbol in ws.code.symbols(path)))
    endings = [each for each in defined if each.endswith(f".{name}")]
    if len(endings) == 1:
        return endings[0]
    if endings:
        raise InvalidInputError(f"{name!r} is ambiguous in {path}; choose from {', '.join(endings[:8])}")
    if ws.code.is_broken(path) and (not defined or name.rpartition(".")[2] in contents.text(ws.root, path)):
        raise NotFoundError(
            f"{path} does not parse, so {name!r} cannot be found; mend it, or anchor to the file"
        )
    if not defined:
        raise NotFoundError(f"memoor finds no symbols in {path}; anchor to the file itself")
    elsewhere = [symbol.target for symbol in ws.current_code().named(name, _MOST_HINTS)]
    raise NotFoundError(f"{path} defines no {name!r}{_hint(elsewhere or _nearest(name, defined, 0.0))}")


def _nearest_targets(code: CodeIndex, written: str) -> list[str]:
    """Files, folders and, for a bare name, symbols whose own name is most like the one written."""
    files, last = code.files(), os.path.basename(written)
    by_name: dict[str, list[str]] = {}
    for place in (*files, *sorted({os.path.dirname(file) for file in files})):
        by_name.setdefault(os.path.basename(place), []).append(place)
    if "/" not in written:
        for symbol in (symbol for file in files for symbol in code.symbols(file)):
            name = symbol.name if "." in written else symbol.name.rpartition(".")[2]
            by_name.setdefault(name, []).append(symbol.target)
    names = [last] if last in by_name else _nearest(last, by_name, 0.7)
    return [place for name in names for place in _nearest(written, set(by_name[name]), 0.0)][:_MOST_HINTS]


def _nearest(name: str, choices: Iterable[str], cutoff: float) -> list[str]:
    import difflib

    return difflib.get_close_matches(name, choices, _MOST_HINTS, cutoff)


def _hint(close: list[str]) -> str:
    return f"; did you mean {', '.join(close)}?" if close else "; use path or path::Class.method"
