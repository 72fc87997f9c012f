"""What an assistant did, in terms that are the same for every host."""

from typing import NamedTuple

START, PROMPT, READ, EDIT, OWN_TOOL, STOP = "start", "prompt", "read", "edit", "own tool", "stop"


class Touch(NamedTuple):
    path: str
    """As the host gave it: absolute, or relative to the event's folder."""
    lines: tuple[tuple[int, int], ...] = ()
    """First and last line of each part, counted from 1. None means the whole file."""


class Event(NamedTuple):
    moment: str
    host: str
    session: str
    folder: str
    agent: str = ""
    """A subagent has a context window of its own."""
    text: str = ""
    """The prompt, or what one of memoor's own tools answered."""
    touches: tuple[Touch, ...] = ()
    is_resumed: bool = False
    """At START: the window still holds what was delivered before."""

    @property
    def context(self) -> str:
        return f"{self.host}/{self.session}/{self.agent}"
