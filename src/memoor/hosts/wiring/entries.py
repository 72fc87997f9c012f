"""The kinds of entry that memoor keeps in a host's settings.

An entry is known as ours by the program it runs, wherever that lies, so none depends on a record.
"""

from collections.abc import Iterator
from pathlib import PureWindowsPath
from typing import Any, NamedTuple, Protocol

from memoor.base.errors import InvalidInputError
from memoor.hosts.wiring.document import Document, Keys
from memoor.hosts.wiring.installation import HOOK_PROGRAM, MAIN_PROGRAM


class Entry(Protocol):
    @property
    def what(self) -> str:
        """Its name in messages."""

    def add(self, document: Document) -> None:
        """Add it or bring it up to date. If it is current, change nothing."""

    def remove(self, document: Document) -> None: ...

    def programs(self, document: Document) -> list[str]:
        """The executables that it names at present."""


class Hooks(NamedTuple):
    """`{event: [{"matcher": ..., "hooks": [handler]}]}` at `keys`. A matcher of None takes every event."""

    keys: Keys
    matchers: dict[str, str | None]
    handler: dict[str, Any]
    what: str = "hooks"

    def add(self, document: Document) -> None:
        for event, matcher in self.matchers.items():
            if not self._current(document, event):
                group = {"matcher": matcher} if matcher else {}
                document.append((*self.keys, event), group | {"hooks": [self.handler]})
        for event in document.get(self.keys):
            self._remove_from(document, event, keep=self._current(document, event))

    def remove(self, document: Document) -> None:
        for event in document.get(self.keys, dict) or {}:
            self._remove_from(document, event, keep=None)

    def programs(self, document: Document) -> list[str]:
        events = document.get(self.keys, dict) or {}
        return [handler["command"] for event in events for _, _, handler in self._ours(document, event)]

    def _ours(self, document: Document, event: str) -> Iterator[tuple[Keys, Any, Any]]:
        """The place, group and value of each handler of ours."""
        for group_index, group in _numbered(document.get((*self.keys, event))):
            for index, handler in _numbered(group.get("hooks")):
                if runs(handler, HOOK_PROGRAM):
                    yield (*self.keys, event, group_index, "hooks", index), group, handler

    def _current(self, document: Document, event: str) -> Keys | None:
        if event in self.matchers:
            for keys, group, handler in self._ours(document, event):
                if handler == self.handler and group.get("matcher") == self.matchers[event]:
                    return keys
        return None

    def _remove_from(self, document: Document, event: str, keep: Keys | None) -> None:
        # Last first, so that the places of the rest stay true.
        for keys, _, _ in reversed(list(self._ours(document, event))):
            if keys != keep:
                is_alone = len(document.get(keys[:-1])) == 1
                document.remove(keys[:-2] if is_alone else keys)


class Server(NamedTuple):
    """An MCP server's definition at `keys`. Fields that the user added to it, such as `env`, stay."""

    keys: Keys
    fields: dict[str, Any]
    what: str = "the MCP server"

    def add(self, document: Document) -> None:
        if document.get(self.keys) is not None and not self.programs(document):
            raise InvalidInputError(
                f"{document.source.name} has an MCP server named {self.keys[-1]} that runs another program; "
                "rename or remove it and try again"
            )
        for name, value in self.fields.items():
            document.put((*self.keys, name), value)

    def remove(self, document: Document) -> None:
        if self.programs(document):
            document.remove(self.keys)

    def programs(self, document: Document) -> list[str]:
        server = document.get(self.keys)
        return [server["command"]] if runs(server, MAIN_PROGRAM) else []


class Approval(NamedTuple):
    """A rule, in the list at `keys`, that lets the assistant call our tools without asking."""

    keys: Keys
    rule: str
    what: str = "approval of memoor's tools"

    def add(self, document: Document) -> None:
        if self.rule not in (document.get(self.keys, list) or []):
            document.append(self.keys, self.rule)

    def remove(self, document: Document) -> None:
        while self.rule in (rules := document.get(self.keys, list) or []):
            document.remove((*self.keys, rules.index(self.rule)))

    def programs(self, document: Document) -> list[str]:
        return []


def runs(definition: object, program: str) -> bool:
    """Whether a handler or server starts `program` itself, rather than a shell line that mentions it."""
    if not isinstance(definition, dict) or "args" not in definition:
        return False
    # This flavour of path splits at both kinds of slash.
    return PureWindowsPath(str(definition.get("command"))).name.lower() in (program, f"{program}.exe")


def _numbered(array: object) -> list[tuple[int, dict[str, Any]]]:
    """The objects in an array that others wrote, which may hold anything."""
    elements = array if isinstance(array, list) else []
    return [(index, element) for index, element in enumerate(elements) if isinstance(element, dict)]
