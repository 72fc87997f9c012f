"""Import and export, as JSON Lines."""

import json
from collections.abc import Iterator
from functools import partial
from typing import Any, BinaryIO, NamedTuple

from memoor.base import clock
from memoor.base.errors import InvalidFileError, InvalidInputError, MemoorError
from memoor.memory import document, markdown, store
from memoor.memory.fields import HEADER_KEYS, Reader, to_values
from memoor.memory.model import Anchor, Memory, merge_anchors, new_id
from memoor.memory.saving import as_shared, merged, resolve_all, same_text, with_context
from memoor.memory.workspace import Workspace

MOST_ROWS = 500_000
_MOST_ERRORS_SOUGHT = 20
_MOST_ROW_BYTES = 2 * document.MOST_BYTES


class Imported(NamedTuple):
    added: int
    already_there: int
    removed: tuple[str, ...]


class Row(NamedTuple):
    memory: Memory
    unknown_keys: str
    shared_from: str


def export(ws: Workspace) -> Iterator[dict[str, object]]:
    """Every memory that is not forgotten, oldest first, with all that an import needs to restore it."""
    for entry in sorted(ws.index.all(), key=lambda entry: (entry.memory.created, entry.doc)):
        memory, written = entry.memory, markdown.read(entry.memory.path)
        if memory.scope == "user":
            memory = markdown.to_memory(written, memory.path, memory.scope)
        if memory.project == ws.project.id:
            memory = memory._replace(project="")  # where it is imported, this project has another id
        values = to_values(memory) | {
            "anchors": [{"fingerprints": []} | anchor for anchor in to_values(memory)["anchors"]],
            "header": markdown.unknown_keys(written),
            "shared_from": next((c.scope for c in store.copies(ws, memory) if c.path != memory.path), ""),
        }
        yield {"text": memory.text, "scope": memory.scope} | {
            key: value for key, value in values.items() if value
        }


def read_rows(name: object, stream: BinaryIO) -> list[tuple[int, dict[str, Any]]]:
    """Each row with its line number."""
    rows = []
    for number, line in enumerate(iter(lambda: stream.readline(_MOST_ROW_BYTES + 1), b""), 1):
        if len(line) > _MOST_ROW_BYTES or number > MOST_ROWS:
            limits = f"{MOST_ROWS:,} lines of {_MOST_ROW_BYTES // 1024} KB"
            raise InvalidFileError(name, number, f"past the limit of {limits}; put one memory on each line")
        try:
            text = line.decode("utf-8-sig").strip()
            row = json.loads(text) if text else None
        except (ValueError, RecursionError) as error:
            cause = "not UTF-8" if isinstance(error, UnicodeError) or b"\0" in line else "not valid JSON"
            raise InvalidFileError(name, number, f"{cause}; write one JSON object a line, in UTF-8") from None
        if text and not isinstance(row, dict):
            raise InvalidFileError(name, number, 'expected an object such as {"text": "..."}, one a line')
        if row is not None:
            rows.append((number, {key.strip().lower(): value for key, value in row.items()}))
    return rows


def import_rows(ws: Workspace, name: object, raw_rows: list[tuple[int, dict[str, Any]]]) -> Imported:
    """All rows or none. Importing the same rows again adds nothing."""
    reader = Reader()
    by_line: dict[int, Row] = {}
    errors: dict[int, MemoorError] = {}
    resolved: dict[str, Anchor] = {}
    # In the order of their anchors, so that each file is parsed once rather than once for each row.
    for number, raw in sorted(raw_rows, key=lambda row: str(row[1].get("anchors"))):
        try:
            by_line[number] = _row(ws, raw, reader, resolved)
        except MemoorError as error:
            errors[number] = error
            if len(errors) == _MOST_ERRORS_SOUGHT:
                break
    if errors:
        raise InvalidFileError(name, min(errors), f"{errors[min(errors)]} (nothing was imported)")
    rows = [by_line[number] for number in sorted(by_line)]
    with ws.writing():
        new, grown = _plan(ws, rows)
        files = [file for row in new for file in _files(ws, row)]
        for old, addition in grown:
            grow = partial(merged, new=addition)
            files += [store.revised(ws, copy, grow) for copy in store.copies(ws, old)]
        store.write(ws, files)
    store.log(ws, "imported", "", f"{len(new)} new memories")
    return Imported(len(new), len(rows) - len(new), reader.removed)


def _row(ws: Workspace, raw: dict[str, Any], reader: Reader, resolved: dict[str, Anchor]) -> Row:
    written = raw.get("anchors") or []
    written = written if isinstance(written, list) else [written]
    plain = {key: value for key, value in raw.items() if key != "anchors"}
    blank = Memory("", "", scope=ws.settings.default_scope, created=clock.iso(), origin="import")
    memory = blank._replace(**reader.fields({"text": None} | plain))
    anchors = []
    for item in written:
        target = item.get("target") if isinstance(item, dict) and "fingerprints" not in item else item
        if isinstance(target, str):
            anchors.append(resolved.get(target) or resolved.setdefault(target, resolve_all(ws, [target])[0]))
        else:
            anchors += reader.fields({"anchors": [item]})["anchors"]
    memory = memory._replace(anchors=merge_anchors((), tuple(anchors)))
    reader.fields({"anchors": [anchor.target for anchor in memory.anchors]})
    shared_from = reader.fields({"scope": raw.get("shared_from")}).get("scope", "")
    # A row with an id comes from an export, and gains no anchors.
    if not memory.id or memory.scope == "user":
        memory = with_context(ws, memory)
    return Row(memory, _unknown_keys(raw.get("header"), reader), shared_from)


def _unknown_keys(header: object, reader: Reader) -> str:
    if not header:
        return ""
    fields = document.parse("header", f"---\n{str(header).strip()}\n---\n".encode("utf-8", "replace"))
    if fields.fields.keys() & HEADER_KEYS:
        raise InvalidInputError("header may hold only keys that memoor does not know")
    reader.clean(str(header))  # so that the caller is told of what is taken out below
    return markdown.unknown_keys(fields)


def _plan(ws: Workspace, rows: list[Row]) -> tuple[list[Row], list[tuple[Memory, Memory]]]:
    """The rows that become new files, and the memories that only gain cues or anchors."""
    new: dict[object, Row] = {}
    grown: dict[str, tuple[Memory, Memory]] = {}
    ids: set[str] = set()
    for row in rows:
        memory = row.memory
        holder = ws.index.get(memory.id) if memory.id else None
        is_held = (
            holder and holder.memory.text == memory.text and store.is_in(ws, holder.memory, memory.scope)
        )
        if twin := (holder.memory if holder and is_held else same_text(ws, memory)):
            grown[twin.id] = (twin, merged(grown.get(twin.id, (twin, twin))[1], memory))
        elif (key := (memory.scope, memory.id, *memory.text.split())) in new:
            new[key] = new[key]._replace(memory=merged(new[key].memory, memory))
        else:
            is_free = memory.id and holder is None and memory.id not in ids
            new[key] = row if is_free else row._replace(memory=memory._replace(id=new_id()))
            ids.add(memory.id)
    return list(new.values()), [(old, addition) for old, addition in grown.values() if addition != old]


def _files(ws: Workspace, row: Row) -> list[tuple[Memory, bytes]]:
    copies = [row.memory]
    if row.memory.scope == "team" and row.shared_from not in ("", "team"):
        private = as_shared(ws, row.memory._replace(scope=row.shared_from))
        copies = [row.memory, with_context(ws, private) if row.shared_from == "user" else private]
    return [(store.place(ws, copy), markdown.render(copy, row.unknown_keys)) for copy in copies]
