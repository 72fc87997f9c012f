"""The shapes in which a file's facts are stored, and the keys that say who depends on them."""

import zlib

from memoor.graph.chains import Chain

# What a name in a file's table is. When a name is several of these, the first listed counts.
CLASS, FUNCTION, METHOD, PROPERTY, TYPE, VARIABLE, OBJECT, FIELD, ALIAS = range(9)

# Its role; the chains of its value or result, which must agree; and the chains of its bases.
Entry = tuple[int, tuple[Chain, ...], tuple[Chain, ...]]
# By qualified name. These prefix or stand in for a name, and no identifier can be mistaken for them.
Table = dict[str, Entry]
EXPORTED = ">"
WILDCARDS = "*"
IMPLEMENTED = "+"  # a function with a body, in a language that has prototypes
TAKES = ".(takes)"  # follows a function's name. Its chains are the least and most arguments of each overload.
NAMESAKE = ".(field)"  # follows the name of a field that a method shares

CALLS, INHERITS, USES, IMPORTS, DECORATED_BY = range(5)
EDGE_KINDS = ("calls", "inherits", "uses", "imports", "decorated_by")
# For each kind of edge and chain, where it occurs: the qualified name of a symbol, or "", and a line.
References = dict[tuple[int, Chain], list[tuple[str, int]]]

# A qualified name or "", a kind (decorator, base, test or entry), a line and a name or reason.
Label = tuple[str, str, int, str]


def is_constructor(name: str) -> bool:
    """Whether a method is named after its class."""
    owner, _, leaf = name.rpartition(".")
    return owner.rpartition(".")[2] == leaf


def key(topic: str, subject: str) -> int:
    """Stands for one thing that resolving can look at. A collision only causes needless work."""
    return zlib.crc32(f"{topic}\0{subject}".encode("utf-8", "replace"))


def file_key(path: str) -> int:
    """One key for all extensions, since resolving an import tries many."""
    folder, _, name = path.rpartition("/")
    return key("/file", f"{folder}/{name.partition('.')[0]}")


def listing_keys(path: str) -> list[int]:
    """What changes when a file appears or disappears."""
    *folders, name = path.split("/")
    prefixes = ["/".join(folders[: count + 1]) for count in range(len(folders))]
    return [file_key(path), key("/named", name), *(key("/folder", prefix) for prefix in prefixes)]


def changed_keys(space: str, old: Table, new: Table) -> list[int]:
    keys = [key(space, name) for name in old.keys() | new.keys() if old.get(name) != new.get(name)]
    return keys + [key("/anywhere", name) for name in old.keys() ^ new.keys()]
