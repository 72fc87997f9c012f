"""What an assistant did, in terms that are the same for every host."""

from typing import NamedTuple

START, PROMPT, STOP = "start", "prompt", "stop"
READ, EDIT, BEFORE_COMMAND, COMMAND, OWN_TOOL = "read", "edit", "before command", "command", "own tool"


class Touch(NamedTuple):
    path: str
    """As the host gave it: absolute, or relative to the event's folder."""
    lines: tuple[tuple[int, int], ...] = ()
    """First and last line of each part, counted from 1. With none, it is the whole file."""
    before: str | None = None
    """The whole file before an edit, where the host gives it."""
    replaced: tuple[str, str] | None = None
    """Otherwise, the text that an edit took out and the text that it put in."""


class Event(NamedTuple):
    moment: str
    host: str
    session: str
    folder: str
    agent: str = ""
    """A subagent has a context window of its own."""
    key: str | None = None
    """The host's id of this prompt or tool call."""
    text: str = ""
    """The prompt, the final answer, or what a command or one of memoor's own tools gave."""
    touches: tuple[Touch, ...] = ()
    command: str = ""
    failed: bool | None = None
    """None where the host gives no exit status."""
    is_resumed: bool = False
    """At START: the window still holds what was delivered before."""

    @property
    def context(self) -> str:
        return f"{self.host}/{self.session}/{self.agent}"
