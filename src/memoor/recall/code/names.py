"""Finding code by its name, from the code index alone."""

import heapq
import json
import math
import re
from typing import NamedTuple

from memoor.base.words import terms
from memoor.graph.conventions import is_test_file
from memoor.graph.index import CodeIndex

EXACT, OTHER_CASE, START, INSIDE = range(4)

_ONE_NAME = re.compile(r"(?=.*[^\W_])[\w$./:#@-]{1,300}")
_CODE_SHAPED = re.compile(
    r"`([\w.]+)|\b(\w+)\(|\b(\w*(?:[^\W_]_\w|[a-z0-9][A-Z]|[A-Z]{2}[a-z]|\w\.\w)[\w.]*)"
)
_SHORTEST_PART = 3
_MOST_MATCHES = 200
_MOST_MENTIONS = 20
_MOST_SCANNED_TERMS = 6
# A name with more definitions than this, such as `get`, points nowhere.
_MOST_NAMESAKES = 10

_SYMBOLS = "SELECT path, name FROM symbols JOIN files ON files.id = file WHERE listed AND nth = 0"
# Through the narrow index of names, which is several times quicker to scan than the table.
_CONTAINING = (
    f"{_SYMBOLS} AND symbols.id IN"
    " (SELECT id FROM symbols INDEXED BY symbols_by_leaf WHERE leaf LIKE ? ESCAPE '!')"
)


class Place(NamedTuple):
    """`name` is "" for a file."""

    path: str
    name: str


def matching(code: CodeIndex, query: str) -> dict[Place, int]:
    """If the query is one name, path or target, or a part of one: what it names, and how closely."""
    written = query.strip().strip("`").removesuffix("()").replace("\\", "/").removeprefix("./")
    if not _ONE_NAME.fullmatch(written):
        return {}
    file, separator, name = written.rpartition("::")
    if separator and not _files(code, file):
        file, name = "", written.replace("::", ".")
    found = {} if separator else _files(code, written)
    outer, _, leaf = name.rpartition(".")
    is_long = len(leaf) >= _SHORTEST_PART or not leaf.isascii()
    rows = code.db.execute(
        f"{_CONTAINING} AND path LIKE ? ESCAPE '!' AND name LIKE ? ESCAPE '!' ORDER BY length(leaf) LIMIT ?",
        (_like(leaf, "%{}%" if is_long else "{}"), _like(file, "%{}"), _like(outer, "%{}%"), _MOST_MATCHES),
    )
    return found | {Place(path, own): _closeness(name, own, ".") for path, own in rows}


def mentioned(code: CodeIndex, query: str) -> dict[Place, float]:
    """The symbols that prose names in a code-like way. Namesakes share a weight of 1."""
    written = dict.fromkeys("".join(groups).strip(".") for groups in _CODE_SHAPED.findall(query))
    found: dict[Place, float] = {}
    for name in list(written)[:_MOST_MENTIONS]:
        rows = code.db.execute(
            f"{_SYMBOLS} AND leaf IN (SELECT value FROM json_each(?)) LIMIT ?",
            (json.dumps(name.split(".")[-2:]), _MOST_MATCHES),
        )
        places = list(map(Place._make, rows))
        places = [place for place in places if f".{place.name}".endswith(f".{name}")] or places
        places = [place for place in places if not is_test_file(place.path)] or places
        if len(places) <= _MOST_NAMESAKES:
            found |= {place: max(found.get(place, 0), 1 / len(places)) for place in places}
    return found


def resembling(code: CodeIndex, query: str) -> dict[Place, float]:
    """Symbols by the share of the query's terms that their name and path hold, rarer terms counting more.

    For files that the word index has not reached.
    """
    wanted = sorted(set(terms(query)), key=lambda term: (-len(term), term))[:_MOST_SCANNED_TERMS]
    rarities: dict[str, float] = {}
    scores: dict[Place, float] = {}
    for term in wanted:
        # A stem may end in a letter that its word lacks, as "queri" does.
        stem = term.removesuffix("i") if len(term) > _SHORTEST_PART else term
        places = list(map(Place._make, code.db.execute(_CONTAINING, (_like(stem, "%{}%"),))))
        rarities[stem] = 1 / math.log(2 + len(places)) if places else 0.0
        scores |= {place: scores.get(place, 0.0) + rarities[stem] for place in places}
    found = {}
    for place in heapq.nlargest(_MOST_MATCHES, scores, key=scores.__getitem__):
        outer, _, leaf = place.name.lower().rpartition(".")
        around = f"{place.path.lower()} {outer}"
        nearby = sum(rarity for stem, rarity in rarities.items() if stem in around and stem not in leaf)
        found[place] = (scores[place] + nearby / 2) / sum(rarities.values())
    return found


def _files(code: CodeIndex, written: str) -> dict[Place, int]:
    """Files of any type. A bare word must be the whole name, apart from the extension."""
    is_path = "/" in written or "." in written
    pattern = _like(written, "%{}%") if is_path else _like(written, "{}.%")
    column = "path" if "/" in written else "basename"
    query = (
        f"SELECT path FROM files WHERE listed AND {column} LIKE ? ESCAPE '!' ORDER BY length(path) LIMIT ?"
    )
    paths = [path for (path,) in code.db.execute(query, (pattern, _MOST_MATCHES))]
    return {Place(path, ""): _closeness(written, path, "/") for path in paths + code.files_named(written)}


def _closeness(written: str, name: str, separator: str) -> int:
    written, name = separator + written, separator + name
    if name.endswith(written):
        return EXACT
    if name.lower().endswith(written.lower()):
        return OTHER_CASE
    return START if written.lower() in name.lower() else INSIDE


def _like(text: str, pattern: str) -> str:
    return pattern.format(re.sub("[%_!]", r"!\g<0>", text))
