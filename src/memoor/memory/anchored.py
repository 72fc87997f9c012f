"""Which memories are anchored at a piece of code, also when that code has moved there."""

import os
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from memoor.base import globs
from memoor.graph.symbols import Symbol
from memoor.memory.index import GLOB, AnchorRow
from memoor.memory.model import PATTERN, Anchor
from memoor.memory.verdicts import judge_anchor
from memoor.memory.workspace import Workspace

_MOST_MOVES_CHECKED = 20
_MOST_FILES_CHECKED = 200


class Link(NamedTuple):
    doc: int
    target: Anchor
    """Where the anchor points today."""
    inferred: bool
    pattern: str = ""
    """The pattern that the memory is anchored to, where `target` is one of its members."""

    @property
    def why(self) -> str:
        return f"anchored to {self.pattern or self.target.target}"


def in_file(ws: Workspace, path: str, symbols: Sequence[Symbol]) -> list[Link]:
    """Anchors on the file or on any symbol in it, and those that have followed `symbols` here."""
    links = [_link(row) for row in ws.index.anchors("path", [path])]
    suspects = ws.index.anchors("sketch", {symbol.sketch for symbol in symbols})
    suspects += ws.index.anchors("symbol", {symbol.name for symbol in symbols})
    suspects += _files_that_may_have_moved(ws, path)
    names, exists = {symbol.name for symbol in ws.code.symbols(path)} if suspects else (), cache(ws.code.has)
    strays = [
        row
        for row in suspects
        if row.path != GLOB
        and not (row.symbol in names if row.path == path else exists(row.path, row.symbol))
    ]
    for entry in ws.index.entries([*{row.doc: None for row in strays}][-_MOST_MOVES_CHECKED:]):
        for anchor in entry.memory.anchors:
            now = judge_anchor(ws, anchor).now
            if now and now != anchor.target and f"{path}/".startswith(f"{Anchor(now).path}/"):
                links.append(Link(entry.doc, Anchor(now), anchor.inferred))
    if rows := ws.index.anchors("path", [PATTERN]):
        from memoor.graph import patterns

        members = patterns.in_file(ws.code, path, {row.symbol for row in rows})
        links += [
            Link(row.doc, Anchor(member.target), False, pattern)
            for pattern, member in members
            for row in rows
            if row.symbol == pattern
        ]
    return list(dict.fromkeys(links))


def around(ws: Workspace, path: str) -> list[Link]:
    """Anchors on the folders and globs that hold `path`."""
    parts = path.split("/")
    folders = [".", *("/".join(parts[:length]) for length in range(1, len(parts)))]
    return [_link(row) for row in ws.index.anchors("path", folders)] + [
        Link(row.doc, Anchor(row.symbol), row.inferred)
        for row in ws.index.anchors("path", [GLOB])
        if globs.matches(row.symbol, path)
    ]


def _files_that_may_have_moved(ws: Workspace, path: str) -> list[AnchorRow]:
    """Anchors on files of this type, and on folders. Among very many, those with this name or folder."""
    folder, _, name = path.rpartition("/")
    rows = [
        row
        for row in ws.index.whole_files()
        if os.path.splitext(row.path)[1] in ("", os.path.splitext(path)[1])
    ]
    if len(rows) <= _MOST_FILES_CHECKED:
        return rows
    return [row for row in rows if not {folder, name}.isdisjoint(row.path.rpartition("/"))]


def _link(row: AnchorRow) -> Link:
    return Link(row.doc, Anchor(f"{row.path}::{row.symbol}" if row.symbol else row.path), row.inferred)
