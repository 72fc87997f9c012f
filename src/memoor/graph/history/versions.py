"""Comparing the symbols of a commit's files with what they were before it."""

from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from typing import NamedTuple

from memoor.graph.analysis import parse
from memoor.graph.history.reading import Blobs
from memoor.graph.history.records import ChangedSymbol, FileChange, How
from memoor.graph.symbols import is_source

_PARSED_VERSIONS = 4
# Code that moved is looked for in this many of a commit's other files.
_MOST_ORIGINS = 60
# Stands for a content's two ends, so that code added there counts as a difference.
_EDGE = b"\0"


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

    def landmarks(self, name: str) -> dict[bytes, int] | None:
        """Passages with how often each occurs. A content with the same counts has the same symbol.

        They are its code with a line on either side, the headers of what encloses it, and its bare name,
        which another definition would add to. None if the same code occurs twice.
        """
        content = self._content
        start, end = self.spans[name][0][0], self.spans[name][-1][1]
        above = content.rfind(b"\n", 0, len(content[:start].rstrip())) + 1
        below = content.find(b"\n", len(content) - len(content[end:].lstrip())) + 1
        code = (b"" if above else _EDGE) + (content[above:below] if below else content[above:] + _EDGE)
        passages = [code, _leaf(name).encode()]
        while name := name.rpartition(".")[0]:
            for text in self.text(name) if name in self.spans else ():
                passages += [line for line in text.splitlines() if _leaf(name).encode() in line][:1]
        counts = _counts(content, passages)
        return counts if counts[code] == 1 else None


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
        content = self._content = lru_cache(_PARSED_VERSIONS)(blobs.read)
        self.version = lru_cache(_PARSED_VERSIONS)(lambda path, blob: Version(path, content(blob)))
        self._landmarks: dict[str, dict[bytes, int] | None] = {}
        self._departures: dict[FileChange, list[str]] = {}

    def follow(self, change: FileChange, name: str, commit: list[FileChange]) -> Origin | None:
        """What one file's `change`, among the others of its `commit`, did to a symbol. None if nothing."""
        if self._is_plainly_untouched(change, name) or name not in self._sides(change)[1].spans:
            return None
        origin = self._origin(change, name, commit)
        source, old_name = (origin.change, origin.name) if origin else (change, name)
        before = self._sides(source)[0]
        if old_name in before.spans:
            self._landmarks[old_name] = before.landmarks(old_name)
        return origin

    def changed(self, commit: list[FileChange]) -> Iterator[ChangedSymbol]:
        """A class is listed only for a change to its outline, since its members are listed themselves."""
        gone = [ChangedSymbol(each.old_path, name, "removed") for each in commit for name in self._left(each)]
        continued = set()
        for change in commit:
            before, after = self._sides(change)
            for name in after.spans:
                if origin := self._origin(change, name, commit):
                    was = origin.was(change.path, name)
                    continued.add(was)
                    in_place = not was and name in before.spans
                    if not (
                        in_place
                        and after.members(name)
                        and before.fingerprint(name) == after.fingerprint(name)
                    ):
                        yield ChangedSymbol(change.path, name, origin.how, was)
        yield from (symbol for symbol in gone if symbol.target not in continued)

    def _sides(self, change: FileChange) -> tuple[Version, Version]:
        return self.version(change.old_path, change.old_blob), self.version(change.path, change.blob)

    def _left(self, change: FileChange) -> list[str]:
        """The names that the file lost."""
        if change not in self._departures:
            before, after = self._sides(change)
            self._departures[change] = [name for name in before.spans if name not in after.spans]
        return self._departures[change]

    def _is_plainly_untouched(self, change: FileChange, name: str) -> bool:
        """Most commits to a file leave a given symbol alone, and this tells so without parsing."""
        known = self._landmarks.get(name)
        if known is None or change.path != change.old_path:
            return False
        return all(_counts(self._content(blob), known) == known for blob in (change.blob, change.old_blob))

    def _origin(self, change: FileChange, name: str, commit: list[FileChange]) -> Origin | None:
        before, after = self._sides(change)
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
        others = [each for each in commit if each != change and each.old_blob and is_source(each.old_path)]
        for source in [change, *others[:_MOST_ORIGINS]]:
            is_parsed = source == change or source in self._departures
            if not is_parsed and _leaf(name).encode() not in self._content(source.old_blob):
                continue
            left = [old for old in self._left(source) if source == change or _leaf(old) == _leaf(name)]
            same = [old for old in left if _is_recognisable(self._sides(source)[0], old, after, name)]
            same = [old for old in same if _leaf(old) == _leaf(name)] or same
            if len(same) == 1:
                return Origin("renamed" if source == change else "moved", source, same[0])
            if name in left:
                return Origin("moved" if name in same else "changed", source, name)
        return None


def _leaf(name: str) -> str:
    return name.rpartition(".")[2]


def _counts(content: bytes, passages: Iterable[bytes]) -> dict[bytes, int]:
    whole = _EDGE + content + _EDGE
    return {passage: whole.count(passage) for passage in passages}


def _is_recognisable(before: Version, old: str, after: Version, new: str) -> bool:
    """Trivial code proves nothing unless it kept its own name."""
    fingerprint = after.fingerprint(new)
    is_distinct = fingerprint is not None and not fingerprint.trivial
    return (is_distinct or _leaf(old) == _leaf(new)) and _same_code(before, old, after, new)


def _same_code(before: Version, old: str, after: Version, new: str) -> bool:
    """A class's fingerprint covers only its outline, so its members are compared too."""
    members = after.members(new)
    return members == before.members(old) and all(
        before.text(old + ending) == after.text(new + ending)
        or before.fingerprint(old + ending) == after.fingerprint(new + ending)
        for ending in [*members, ""]
    )
