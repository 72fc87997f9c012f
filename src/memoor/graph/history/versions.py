"""Comparing the symbols of a commit's files with what they were before it."""

from collections.abc import Iterator
from functools import cache, lru_cache
from typing import NamedTuple

from memoor.graph.analysis import parse
from memoor.graph.history.reading import Blobs
from memoor.graph.history.records import ChangedSymbol, FileChange, How
from memoor.graph.symbols import is_source

_PARSED_VERSIONS = 4
# Code that moved is looked for in this many of a commit's other files.
_MOST_ORIGINS = 60


class Version:
    """One content of a file, parsed."""

    def __init__(self, path: str, content: bytes) -> None:
        self._content = content
        self.spans: dict[str, list[tuple[int, int]]] = {}
        if content and is_source(path):
            outline, fingerprinter = parse(path, content)
            self.fingerprint = cache(fingerprinter.fingerprint)
            for definition in outline.definitions:
                span = fingerprinter.parts(definition)[0].start_byte, definition.node.end_byte
                self.spans.setdefault(definition.name, []).append(span)

    def text(self, name: str) -> list[bytes]:
        return [self._content[start:end] for start, end in self.spans[name]]

    def members(self, name: str) -> list[str]:
        """The endings, such as `.save`, that make the names of what is defined inside."""
        return sorted(other[len(name) :] for other in self.spans if other.startswith(f"{name}."))

    def passages(self, name: str) -> list[bytes]:
        """Text that, found once in another content, shows without parsing that the symbol is the same there.

        That is its code with a line on either side, and the first lines of what encloses it.
        """
        content = self._content
        start, end = self.spans[name][0][0], self.spans[name][-1][1]
        above = content.rfind(b"\n", 0, max(len(content[:start].rstrip()), 0)) + 1
        below = content.find(b"\n", len(content) - len(content[end:].lstrip()) + 1)
        # NUL stands for the content's two ends, so that code added there counts as a difference.
        found = [
            (b"" if above else b"\0") + (content[above : below + 1] if below > 0 else content[above:] + b"\0")
        ]
        while name := name.rpartition(".")[0]:
            leaf = name.rpartition(".")[2].encode()
            found += [
                next((line for line in text.splitlines() if leaf in line), text) for text in self._texts(name)
            ]
        return found

    def _texts(self, name: str) -> list[bytes]:
        return self.text(name) if name in self.spans else []


class Origin(NamedTuple):
    """How a commit changed a symbol, and the file and name that it had before."""

    how: How
    change: FileChange
    name: str

    def was(self, path: str, name: str) -> str:
        before = (self.change.old_path, self.name)
        return "" if before == (path, name) else "::".join(before)


class Comparer:
    def __init__(self, blobs: Blobs) -> None:
        self._content = lru_cache(_PARSED_VERSIONS)(blobs.read)
        self.version = lru_cache(_PARSED_VERSIONS)(lambda path, blob: Version(path, self._content(blob)))
        self._passages: tuple[str, list[bytes]] | None = None

    def follow(self, change: FileChange, name: str, commit: list[FileChange]) -> Origin | None:
        """What one file's `change`, among the others of its `commit`, did to a symbol. None if nothing."""
        if change.path == change.old_path and self._is_plainly_the_same(change, name):
            return None
        if name not in self.version(change.path, change.blob).spans:
            return None
        origin = self._origin(change, name, commit)
        known = (change, name) if origin is None or origin.how == "added" else origin[1:]
        before = self.version(known[0].old_path, known[0].old_blob)
        if known[1] in before.spans:
            passages = before.passages(known[1])
            self._passages = (known[1], passages) if self._holds(known[0].old_blob, passages) else None
        return origin

    def changed(self, commit: list[FileChange]) -> Iterator[ChangedSymbol]:
        """A class is listed only for a change to its outline, since its members are listed themselves."""
        continued = set()
        gone: list[ChangedSymbol] = []
        for change in commit:
            after, before = (
                self.version(change.path, change.blob),
                self.version(change.old_path, change.old_blob),
            )
            gone += [
                ChangedSymbol(change.old_path, n, "removed") for n in before.spans if n not in after.spans
            ]
            for name in after.spans:
                origin = self._origin(change, name, commit)
                if origin is None:
                    continue
                was = origin.was(change.path, name)
                continued.add(was)
                only_members = (
                    not was
                    and name in before.spans
                    and after.members(name)
                    and before.fingerprint(name) == after.fingerprint(name)
                )
                if not only_members:
                    yield ChangedSymbol(change.path, name, origin.how, was)
        yield from (symbol for symbol in gone if symbol.target not in continued)

    def _holds(self, blob: str, passages: list[bytes]) -> bool:
        content = b"\0%s\0" % self._content(blob)
        return all(content.count(passage) == 1 for passage in passages)

    def _is_plainly_the_same(self, change: FileChange, name: str) -> bool:
        if self._passages is None or self._passages[0] != name:
            return False
        return self._holds(change.blob, self._passages[1]) and self._holds(change.old_blob, self._passages[1])

    def _origin(self, change: FileChange, name: str, commit: list[FileChange]) -> Origin | None:
        after, before = self.version(change.path, change.blob), self.version(change.old_path, change.old_blob)
        if name not in before.spans:
            return self._predecessor(after, change, name, commit) or Origin("added", change, name)
        if change.path == change.old_path and before.text(name) == after.text(name):
            return None
        if not _same_code(before, name, after, name):
            return Origin("changed", change, name)
        return Origin("reformatted" if change.path == change.old_path else "moved", change, name)

    def _predecessor(
        self, after: Version, change: FileChange, name: str, commit: list[FileChange]
    ) -> Origin | None:
        """The symbol that left in the commit in which `name` came, with the same code or the same name."""
        leaf = name.rpartition(".")[2]
        others = [each for each in commit if each != change and each.old_blob and is_source(each.old_path)]
        for source in [change, *others[:_MOST_ORIGINS]]:
            if source != change and leaf.encode() not in self._content(source.old_blob):
                continue
            before = self.version(source.old_path, source.old_blob)
            stayed = self.version(source.path, source.blob).spans
            left = [old for old in before.spans if old not in stayed]
            same = [old for old in left if _is_recognisable(before, old, after, name)]
            namesakes = [old for old in same if old.rpartition(".")[2] == leaf]
            if len(namesakes) == 1:
                return Origin("moved" if source != change else "renamed", source, namesakes[0])
            if len(same) == 1:
                return Origin("renamed", source, same[0])
            if name in left:
                return Origin("changed", source, name)
        return None


def _is_recognisable(before: Version, old: str, after: Version, new: str) -> bool:
    """Trivial code proves nothing unless it kept its own name."""
    fingerprint = after.fingerprint(new)
    if fingerprint is None or (fingerprint.trivial and old.rpartition(".")[2] != new.rpartition(".")[2]):
        return False
    return _same_code(before, old, after, new)


def _same_code(before: Version, old: str, after: Version, new: str) -> bool:
    """A class's fingerprint covers only its outline, so its members are compared too."""
    members = after.members(new)
    return members == before.members(old) and all(
        before.text(old + ending) == after.text(new + ending)
        or before.fingerprint(old + ending) == after.fingerprint(new + ending)
        for ending in [*members, ""]
    )
