"""Where a file or folder went."""

import os
import posixpath
import zlib
from collections.abc import Collection
from contextlib import suppress

from memoor.graph.index import CodeIndex
from memoor.graph.symbols import is_source
from memoor.memory import contents, moves
from memoor.memory.model import Anchor
from memoor.memory.snapshots import Snapshot
from memoor.memory.workspace import Workspace

_MOST_FILES_COMPARED = 300
_MOST_BYTES_COMPARED = 256 * 1024
_SLIGHT_BYTES = 40
_NAMES_LOOKED_UP = 5
_LANDMARKS = 3
_LANDMARK_CHOICES = 50


def copies(ws: Workspace, code: CodeIndex, path: str, digests: Collection[str]) -> list[str]:
    """The other files with this content, among those that `path` could become; namesakes first."""
    others = [file for file in _same_type(ws, code, path) if _is_comparable(ws, file)]
    files = dict.fromkeys(_namesakes(code, path) + others)
    return [file for file in files if file != path and contents.current_digest(ws.root, file) in digests]


def same_file(ws: Workspace, anchor: Anchor) -> str | None:
    """The one new file with this content. A slight or duplicated one must also have kept its name."""
    digests = {value.partition("-")[2] for value in anchor.fingerprints}
    found, name = copies(ws, ws.current_code(), anchor.path, digests), posixpath.basename(anchor.path)
    new = [file for file in found if file not in anchor.twins and contents.read(ws.root, file)]
    if len(new) == 1 and not anchor.twins and contents.size(ws.root, new[0]) >= _SLIGHT_BYTES:
        return new[0]
    named = [file for file in new if posixpath.basename(file) == name]
    rivals = {twin for twin in anchor.twins if posixpath.basename(twin) == name}
    return moves.heir(anchor, named, rivals - set(found)) if len(rivals) < moves.MOST_TWINS else None


def definitions(code: CodeIndex, path: str) -> list[str]:
    return sorted({f"{symbol.name} {symbol.sketch}" for symbol in code.symbols(path)})


def relatives(code: CodeIndex, path: str, defines: list[str]) -> list[str]:
    """The files that define most of the same symbols alike; for a file without any, its namesakes."""
    if not defines:
        return _namesakes(code, path)
    # The longest names are the least likely to be everywhere.
    wanted = sorted(defines, key=len)[-_NAMES_LOOKED_UP:]
    symbols = (symbol for each in wanted for symbol in code.named(each.rpartition(" ")[0]))
    files = sorted({symbol.path for symbol in symbols if f"{symbol.name} {symbol.sketch}" in wanted})
    return [
        file for file in files if file != path and _mostly_agree(set(defines), set(definitions(code, file)))
    ]


def edited_file(ws: Workspace, anchor: Anchor, before: Snapshot) -> str | None:
    """Where a file went that was edited too."""

    def is_alike(file: str) -> bool:
        return bool(before.defines) or (
            _is_comparable(ws, file) and moves.resembles(before.text, contents.text(ws.root, file))
        )

    then = before.relatives.get(posixpath.basename(anchor.path))
    return moves.newcomer(anchor, then, relatives(ws.current_code(), anchor.path, before.defines), is_alike)


def folder_fingerprint(ws: Workspace, code: CodeIndex, folder: str) -> str | None:
    """Landmarks: for a few large files near the top, a hash of the name, the depth, and a digest."""
    inside = sorted(
        (file for file in code.files() if file.startswith(f"{folder}/")), key=lambda f: f.count("/")
    )
    choices = [file for file in inside[:_LANDMARK_CHOICES] if _is_comparable(ws, file)]
    marks = [
        f"{_name_hash(file)}{file.count('/') - folder.count('/'):02x}{digest}"
        for file in sorted(choices, key=lambda file: -contents.size(ws.root, file))[:_LANDMARKS]
        if (digest := contents.current_digest(ws.root, file))
    ]
    return "-".join([contents.FOLDER, *marks]) if marks else None


def folders_like(ws: Workspace, code: CodeIndex, fingerprint: str) -> list[str]:
    """The folders that hold most of the landmarks by name, and one of them unchanged."""
    marks = [mark for mark in fingerprint.split("-")[1:] if len(mark) > 10]
    names = {mark[:8] for mark in marks}
    held: dict[str, dict[str, str]] = {}
    for file in (file for file in code.files() if _name_hash(file) in names):
        for mark in marks:
            if mark.startswith(_name_hash(file)):
                held.setdefault("/".join(file.split("/")[: -int(mark[8:10], 16)]), {})[mark] = file
    return [
        folder
        for folder, files in held.items()
        if folder and 2 * len(files) > len(marks)
        if any(contents.current_digest(ws.root, file) == mark[10:] for mark, file in files.items())
    ]


def same_folder(ws: Workspace, anchor: Anchor, fingerprint: str) -> str | None:
    if len(anchor.twins) >= moves.MOST_TWINS:
        return None
    found = folders_like(ws, ws.current_code(), fingerprint)
    new = [folder for folder in found if folder not in anchor.twins]
    home = moves.heir(anchor, new, set(anchor.twins) - set(found))
    return home and home + anchor.target.removeprefix(anchor.path)


def _namesakes(code: CodeIndex, path: str) -> list[str]:
    return [file for file in code.files_named(posixpath.basename(path)) if file != path][
        : moves.MOST_RELATIVES
    ]


def _same_type(ws: Workspace, code: CodeIndex, path: str) -> list[str]:
    """Files with its extension: all while they are few, or else those beside it.

    Source files are many, and their symbols find them further away.
    """
    folder, extension = posixpath.dirname(path), posixpath.splitext(path)[1]
    files = [] if is_source(path) else [file for file in code.files() if file.endswith(extension)]
    files = [file for file in files if extension or not posixpath.splitext(file)[1]]
    if 0 < len(files) <= _MOST_FILES_COMPARED:
        return files
    with suppress(OSError):
        names = sorted(
            name for name in os.listdir(ws.root / folder) if posixpath.splitext(name)[1] == extension
        )
        return list(filter(code.is_listed, (posixpath.join(folder, n) for n in names[:_MOST_FILES_COMPARED])))
    return []


def _is_comparable(ws: Workspace, file: str) -> bool:
    return _SLIGHT_BYTES <= contents.size(ws.root, file) <= _MOST_BYTES_COMPARED


def _mostly_agree(old: set[str], new: set[str]) -> bool:
    return len(old & new) >= max(moves.SAME_ORIGIN * max(len(old), len(new)), 2)


def _name_hash(file: str) -> str:
    return f"{zlib.crc32(file.rpartition('/')[2].encode()):08x}"
