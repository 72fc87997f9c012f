"""From a host's raw hook payload to our event, and from our reply to the host's output."""

import json
import os
from typing import NamedTuple

from memoor.assist.events import Event
from memoor.base.errors import InvalidInputError
from memoor.hosts import claude_code

_ADAPTERS = {claude_code.NAME: claude_code}


class Call(NamedTuple):
    event: Event
    name: str
    """The host's name for the event."""

    def output(self, text: str, refuses: bool = False) -> bytes:
        """ASCII JSON, which survives any code page."""
        return (
            json.dumps(_ADAPTERS[self.event.host].answer(self.name, text, refuses)).encode() if text else b""
        )


def parse(host: str, name: str, folder: str, payload: bytes) -> Call | None:
    """`name` may be empty where the payload holds it; `folder` is where the hook was started."""
    if host not in _ADAPTERS:
        raise InvalidInputError(f"memoor-hook knows no host {host!r}; choose from {', '.join(_ADAPTERS)}")
    decoded = json.loads(payload.decode("utf-8-sig", "replace"))
    name = decoded.get("hook_event_name") or name
    event = _ADAPTERS[host].parse(decoded, name)
    return event and Call(event._replace(folder=os.path.join(folder, event.folder)), name)
