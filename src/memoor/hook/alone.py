"""Handling a hook in its own process, when no server answers. It does without the model and NumPy."""

import os
from collections.abc import Callable
from pathlib import Path

from memoor.assist.activation import is_active
from memoor.assist.events import START
from memoor.base import project as projects
from memoor.base.project import Project
from memoor.hosts import dispatch

_LOCK_WAIT_SECONDS = 0.1
# Of the time that the hook has, this much may go to catching up with changed files.
_CATCH_UP_SHARE = 0.45


def handle(
    home: str,
    request: tuple[str, str, str, bytes],
    ask_server_of: Callable[[str], bytes | None],
    write: Callable[[bytes], None],
    seconds: float,
) -> None:
    if (call := dispatch.parse(*request)) is None:
        return
    root = projects.session_root(Path(home), Path(call.event.folder))
    # The host may have started the hook elsewhere than where the assistant works.
    if (
        root != projects.find_root(Path(home), Path(os.curdir))
        and (output := ask_server_of(str(root))) is not None
    ):
        write(output)
    elif os.path.isdir(home) and (project := projects.find(Path(home), root)) and is_active(project):
        _respond(project, call, write, seconds)


def _respond(project: Project, call: dispatch.Call, write: Callable[[bytes], None], seconds: float) -> None:
    from memoor.assist import failures, moments
    from memoor.memory.workspace import Workspace

    ws = Workspace(project, wait=_LOCK_WAIT_SECONDS)
    with failures.noted(project):
        reply = ws.run(
            lambda: moments.respond(ws, None, call.event),
            thorough=call.event.moment == START,
            seconds=seconds * _CATCH_UP_SHARE,
        )
        write(call.output(reply.text, reply.refuses))
        reply.commit(ws)
