"""The disposable index of one checkout's view of all scopes. `memory.sync` keeps it true to the files."""

import json
import sqlite3
import zlib
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from memoor.base import database
from memoor.base.globs import is_glob
from memoor.base.words import terms
from memoor.graph.symbols import sketch_of
from memoor.memory.folders import MEMORIES, Folder
from memoor.memory.model import PATTERN, Anchor, Memory, merge_anchors, union

FILE_NAME = "memories-3.db"
BROKEN = "broken"

# A `doc` number is never used twice, so a process can tell what is new from the highest it has seen.
_SCHEMA = """
CREATE TABLE IF NOT EXISTS files (
    doc INTEGER PRIMARY KEY AUTOINCREMENT, path TEXT NOT NULL UNIQUE, folder TEXT NOT NULL,
    stamp TEXT NOT NULL, holds TEXT NOT NULL, scope TEXT NOT NULL, id TEXT, shared INTEGER, standing INTEGER,
    guard INTEGER, text_key INTEGER, meaning TEXT, data TEXT NOT NULL, terms TEXT);
CREATE INDEX IF NOT EXISTS files_by_folder ON files (folder, path, stamp);
CREATE INDEX IF NOT EXISTS files_by_id ON files (id, holds);
CREATE INDEX IF NOT EXISTS files_by_text ON files (text_key);
CREATE INDEX IF NOT EXISTS files_by_meaning ON files (holds, doc, meaning);
CREATE INDEX IF NOT EXISTS files_standing ON files (standing, scope) WHERE standing;
CREATE INDEX IF NOT EXISTS files_guarding ON files (guard) WHERE guard;
CREATE TABLE IF NOT EXISTS anchors (doc INTEGER, path TEXT, symbol TEXT, sketch TEXT, inferred INTEGER);
CREATE INDEX IF NOT EXISTS anchors_by_doc ON anchors (doc);
CREATE INDEX IF NOT EXISTS anchors_by_path ON anchors (path);
CREATE INDEX IF NOT EXISTS anchors_by_symbol ON anchors (symbol);
CREATE INDEX IF NOT EXISTS anchors_by_sketch ON anchors (sketch);
CREATE TABLE IF NOT EXISTS replacements (doc INTEGER, old TEXT, PRIMARY KEY (doc, old)) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS replacements_by_old ON replacements (old);
CREATE TABLE IF NOT EXISTS rivals (doc INTEGER, other INTEGER, PRIMARY KEY (doc, other)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS uncompared (doc INTEGER PRIMARY KEY);
CREATE TABLE IF NOT EXISTS folders (path TEXT PRIMARY KEY, stamp TEXT, size INTEGER);
CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5 (terms, content='', detail=none, tokenize=ascii);
CREATE VIRTUAL TABLE IF NOT EXISTS vocabulary USING fts5vocab (words, row)
"""

# Of the files that claim one id, a private one serves, unless it was shared and the team's copy is here.
_PRECEDENCE = (
    "(CASE WHEN {0}.scope = 'team' THEN 1 WHEN {0}.shared THEN 2 ELSE 0 END, length({0}.path), {0}.path)"
)
_SERVES = f"""NOT EXISTS (SELECT 1 FROM files other WHERE other.id = f.id AND other.holds = '{MEMORIES}'
    AND {_PRECEDENCE.format("other")} < {_PRECEDENCE.format("f")})"""
# Nothing in a repository replaces, confirms or mutes a private memory, nor the other way round.
_SUCCESSORS = """FROM replacements r JOIN files new USING (doc)
    WHERE r.old = f.id AND new.id != f.id AND (new.scope = 'team') = (f.scope = 'team')"""
_SELECT = f"""
SELECT f.doc, f.data, f.terms, f.meaning, (SELECT group_concat(new.id) {_SUCCESSORS}),
    CASE WHEN f.scope = 'team' THEN (SELECT json_group_array(json_array(mark.holds, json(mark.data)))
     FROM files mark WHERE mark.id = f.id AND mark.holds != '{MEMORIES}') END
FROM files f WHERE f.holds = '{MEMORIES}'"""

GLOB = "*"
"""The `path` of every glob anchor; the glob itself is in `symbol`. Likewise PATTERN."""
PINNED, IDENTITY, RULE = 1, 2, 3


class Entry(NamedTuple):
    doc: int
    memory: Memory
    terms: list[str]
    """Of the text, cues, tags and anchored names."""
    meaning: str
    """A hash of what is embedded."""


class AnchorRow(NamedTuple):
    doc: int
    path: str
    symbol: str
    sketch: str | None
    inferred: bool


class Broken(NamedTuple):
    path: str
    scope: str
    line: int
    reason: str


class MemoryIndex:
    def __init__(self, folder: Path | None, *, wait: float = 5.0) -> None:
        self.db: sqlite3.Connection = database.open_cache(folder and folder / FILE_NAME, _SCHEMA, wait=wait)

    def entries(self, docs: Iterable[int], *, serving: bool = True) -> list[Entry]:
        """In no particular order, and without the docs that are gone."""
        listed = "f.doc IN (SELECT value FROM json_each(?))"
        return self._select(f"{listed} AND {_SERVES}" if serving else listed, json.dumps([*docs]))

    def all(self) -> list[Entry]:
        return self._select(_SERVES)

    def get(self, memory_id: str) -> Entry | None:
        return next(iter(self._select(f"f.id = ? AND {_SERVES}", memory_id)), None)

    def docs_of(self, memory_ids: Iterable[str]) -> set[int]:
        return set(
            self._column(
                "SELECT doc FROM files WHERE id IN (SELECT value FROM json_each(?))",
                json.dumps([*memory_ids]),
            )
        )

    def copies(self, memory_id: str) -> list[Memory]:
        """Every file with this id, serving or not."""
        return [entry.memory for entry in self._select("f.id = ?", memory_id)]

    def guards(self) -> list[Entry]:
        return self.entries(docs) if (docs := self._column("SELECT doc FROM files WHERE guard")) else []

    def hidden(self) -> list[Memory]:
        return [entry.memory for entry in self._select(f"NOT {_SERVES}")]

    def with_text(self, text: str) -> list[Memory]:
        found = self._select(f"f.text_key = ? AND {_SERVES}", _text_key(text))
        return [entry.memory for entry in found if entry.memory.text.split() == text.split()]

    def standing(self, rank: int, scopes: Sequence[str]) -> list[int]:
        """The docs that are PINNED, IDENTITY or project-wide RULE, newest first."""
        return self._column(
            "SELECT doc FROM files INDEXED BY files_standing WHERE standing AND standing = ?"
            " AND scope IN (SELECT value FROM json_each(?)) ORDER BY doc DESC",
            rank,
            json.dumps(scopes),
        )

    def ids_starting(self, prefix: str) -> list[str]:
        query = f"SELECT DISTINCT id FROM files WHERE id >= ?1 AND id < ?1 || '~' AND holds = '{MEMORIES}'"
        return self._column(query, prefix)

    def mark_files(self, memory_id: str) -> list[str]:
        return self._column(f"SELECT path FROM files WHERE id = ? AND holds != '{MEMORIES}'", memory_id)

    def broken(self) -> list[Broken]:
        rows = self.db.execute("SELECT path, scope, data FROM files WHERE holds = ? ORDER BY path", (BROKEN,))
        return [Broken(path, scope, *json.loads(data)) for path, scope, data in rows]

    def anchors(self, column: str, values: Iterable[str]) -> list[AnchorRow]:
        """Anchors by `path`, `symbol` or `sketch`."""
        query = f"SELECT DISTINCT * FROM anchors WHERE {column} IN (SELECT value FROM json_each(?))"
        return list(map(AnchorRow._make, self.db.execute(query, (json.dumps([*values]),))))

    def uncompared(self, limit: int) -> list[int]:
        """Docs whose conflicts with the others are not on record yet."""
        return self._column("SELECT doc FROM uncompared LIMIT ?", limit)

    def set_rivals(self, docs: list[int], pairs: list[tuple[int, int]]) -> None:
        with database.transaction(self.db):
            self.db.executemany("INSERT OR IGNORE INTO rivals VALUES (?1, ?2), (?2, ?1)", pairs)
            self.db.executemany("DELETE FROM uncompared WHERE doc = ?", [(doc,) for doc in docs])

    def rivals(self, memory: Memory) -> list[Entry]:
        docs = self._column("SELECT other FROM files JOIN rivals USING (doc) WHERE path = ?", memory.path)
        return self.entries(docs) if docs else []

    def anchored_symbols(self) -> list[tuple[str, str]]:
        return self.db.execute(
            "SELECT DISTINCT path, symbol FROM anchors WHERE sketch != '' AND symbol != '' ORDER BY 1"
        ).fetchall()

    def has_anchors(self) -> bool:
        return bool(self._column("SELECT 1 FROM anchors LIMIT 1"))

    def whole_files(self) -> list[AnchorRow]:
        """Anchors on a file, as opposed to a symbol, folder or glob."""
        query = "SELECT DISTINCT * FROM anchors WHERE symbol = '' AND sketch IS NOT NULL"
        return list(map(AnchorRow._make, self.db.execute(query)))

    def postings(self, term: str) -> list[int]:
        query = "SELECT json_group_array(rowid) FROM words WHERE words MATCH ?"
        return json.loads(self._column(query, f'"{term}"')[0])  # type: ignore[no-any-return]

    def frequency(self, term: str) -> int:
        return int(sum(self._column("SELECT doc FROM vocabulary WHERE term = ?", term)))

    def size(self) -> int:
        return int(self._column("SELECT total(size) FROM folders")[0])

    def count(self) -> int:
        """The current memories."""
        replaced = f"EXISTS (SELECT 1 {_SUCCESSORS})"
        query = f"SELECT count(*) FROM files f WHERE meaning != '' AND {_SERVES} AND NOT {replaced}"
        return int(self._column(query)[0])

    def latest(self) -> int:
        return int(self._column("SELECT total(seq) FROM sqlite_sequence")[0])

    def meanings_after(self, doc: int) -> list[tuple[int, str]]:
        query = f"SELECT doc, meaning FROM files WHERE holds = '{MEMORIES}' AND doc > ? AND meaning != '' ORDER BY doc"
        return self.db.execute(query, (doc,)).fetchall()

    def terms_after(self, doc: int) -> list[tuple[int, str]]:
        return self.db.execute(
            "SELECT doc, terms FROM files WHERE doc > ? AND terms != ''", (doc,)
        ).fetchall()

    def put(self, folder: Folder, stamp: str, memory: Memory) -> None:
        data = json.dumps(memory, ensure_ascii=False)
        # A file that was only touched keeps its number, and with it all that is cached about it.
        touched = "UPDATE files SET stamp = ? WHERE path = ? AND data = ?"
        if self.db.execute(touched, (stamp, memory.path, data)).rowcount:
            return
        searchable = _searchable(memory) if folder.holds == MEMORIES else {}
        doc = self._insert(
            folder, memory.path, stamp, holds=folder.holds, id=memory.id, data=data, **searchable
        )
        if searchable:
            self.db.execute("INSERT INTO uncompared VALUES (?)", (doc,))
            self.db.execute("INSERT INTO words (rowid, terms) VALUES (?, ?)", (doc, searchable["terms"]))
            self.db.executemany(
                "INSERT INTO replacements VALUES (?, ?)", [(doc, old) for old in memory.replaces]
            )
        self.db.executemany("INSERT INTO anchors VALUES (?, ?, ?, ?, ?)", _anchor_rows(doc, memory))

    def put_broken(self, folder: Folder, path: str, stamp: str, line: int, reason: str) -> None:
        self._insert(folder, path, stamp, holds=BROKEN, data=json.dumps([line, reason]))

    def remove(self, path: str) -> None:
        query = "SELECT doc, terms, folder FROM files WHERE path = ?"
        for doc, indexed, folder in self.db.execute(query, (path,)).fetchall():
            if indexed is not None:
                self.db.execute(
                    "INSERT INTO words (words, rowid, terms) VALUES ('delete', ?, ?)", (doc, indexed)
                )
            for table in ("files", "anchors", "replacements", "rivals", "uncompared"):
                self.db.execute(f"DELETE FROM {table} WHERE doc = ?", (doc,))
            self.db.execute("UPDATE folders SET size = size - 1 WHERE path = ?", (folder,))

    def _insert(self, folder: Folder, path: str, stamp: str, **columns: object) -> int:
        self.remove(path)
        columns |= {"path": path, "folder": str(folder.path), "stamp": stamp, "scope": folder.scope}
        query = f"INSERT INTO files ({', '.join(columns)}) VALUES ({', '.join('?' * len(columns))})"
        doc = self.db.execute(query, tuple(columns.values())).lastrowid
        grow = "INSERT INTO folders VALUES (?, '', 1) ON CONFLICT DO UPDATE SET size = size + 1"
        self.db.execute(grow, (str(folder.path),))
        return doc or 0

    def _column(self, query: str, *parameters: object) -> list[Any]:
        return [row[0] for row in self.db.execute(query, parameters)]

    def _select(self, condition: str, *parameters: object) -> list[Entry]:
        entries = []
        for doc, data, indexed, meaning, successors, marks in self.db.execute(
            f"{_SELECT} AND {condition}", parameters
        ):
            memory = _from_json(json.loads(data))
            if successors:
                memory = memory._replace(replaced_by=union(tuple(successors.split(","))))
            for holds, mark in json.loads(marks) if marks else ():
                memory = _marked(memory, holds, _from_json(mark))
            entries.append(Entry(doc, memory, indexed.split(), meaning))
        return entries


def _from_json(values: list[Any]) -> Memory:
    values[7] = [
        Anchor(target, (*prints,), inferred, (*twins,)) for target, prints, inferred, twins in values[7]
    ]
    return Memory._make([tuple(value) if type(value) is list else value for value in values])


def _marked(memory: Memory, holds: str, mark: Memory) -> Memory:
    if holds == "mutes":
        return memory._replace(muted=True)
    targets = {anchor.target for anchor in memory.anchors}
    return memory._replace(
        anchors=merge_anchors(memory.anchors, tuple(each for each in mark.anchors if each.target in targets)),
        confirmed=max(memory.confirmed, mark.created),
        confirmed_by=union(memory.confirmed_by, mark.confirmed_by),
    )


def _searchable(memory: Memory) -> dict[str, object]:
    import hashlib

    names = (anchor.symbol.rpartition(".")[2] for anchor in memory.anchors if not anchor.inferred)
    if memory.is_proposal:
        return {"text_key": _text_key(memory.text), "terms": ""}
    return {
        "shared": memory.shared,
        "guard": memory.is_guard,
        "standing": _standing(memory),
        "text_key": _text_key(memory.text),
        "meaning": hashlib.blake2b(
            "\n".join((memory.text, *memory.cues)).encode(), digest_size=10
        ).hexdigest(),
        "terms": " ".join(terms("\n".join((memory.text, *memory.cues, *memory.tags, *names)))),
    }


def _standing(memory: Memory) -> int:
    if memory.pinned:
        return PINNED
    if any(not anchor.inferred and anchor.path != "." for anchor in memory.anchors):
        return 0
    if memory.scope == "user" and memory.kind in ("preference", "principle"):
        return IDENTITY
    return RULE if memory.kind in ("constraint", "convention", "preference", "principle") else 0


def _anchor_rows(doc: int, memory: Memory) -> set[AnchorRow]:
    rows = set()
    for anchor in () if memory.is_proposal else memory.anchors:
        if anchor.is_pattern or (is_glob(anchor.path) and not anchor.symbol):
            rows.add(
                AnchorRow(doc, PATTERN if anchor.is_pattern else GLOB, anchor.path, None, anchor.inferred)
            )
            continue
        for fingerprint in anchor.fingerprints or ("",):
            sketch = sketch_of(fingerprint) if anchor.symbol else fingerprint
            rows.add(AnchorRow(doc, anchor.path, anchor.symbol, sketch or None, anchor.inferred))
    return rows


def _text_key(text: str) -> int:
    return zlib.crc32(" ".join(text.split()).encode())
