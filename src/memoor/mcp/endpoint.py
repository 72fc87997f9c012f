"""Answering hooks on a socket that only this user can reach, or on Windows a named pipe."""

import os
import sys
import threading
import time
from contextlib import suppress
from multiprocessing.connection import Connection, Listener
from pathlib import Path

from memoor.assist import failures, moments
from memoor.assist.activation import is_active
from memoor.assist.events import PROMPT
from memoor.base import database
from memoor.base import project as projects
from memoor.base.files import LockedError, locked, make_private_folder
from memoor.base.places import endpoint, is_private
from memoor.hook.client import ANSWER, NOT_MINE, PATIENCE_SECONDS, WAIT
from memoor.hosts import dispatch
from memoor.mcp.resident import Resident
from memoor.memory.index import FILE_NAME as INDEX_FILE

_TAKEOVER_SECONDS = 0.5
_MOST_WARMING_SECONDS = 2.5
_MOST_LOCKED_LOOKS = 4
_CATCH_UP_SECONDS = 0.12


class Endpoint:
    def __init__(self, resident: Resident) -> None:
        self._resident = resident
        self._project = resident.project
        self._address = endpoint(str(self._project.home), str(self._project.root))

    def start(self) -> None:
        threading.Thread(target=self._lead, daemon=True).start()

    def close(self) -> None:
        if self._resident.leads and sys.platform != "win32":
            Path(self._address).unlink(missing_ok=True)

    def _lead(self) -> None:
        """Wait to be the checkout's leading server. Without an endpoint, hooks do the work themselves."""
        with suppress(OSError):
            lock = self._lock_file()
            while True:
                with suppress(LockedError), locked(lock, timeout=0):
                    self._resident.leads = True
                    self.close()
                    self._listen()
                time.sleep(_TAKEOVER_SECONDS)

    def _lock_file(self) -> Path:
        make_private_folder(self._project.checkout_cache)
        if sys.platform == "win32":
            return self._project.checkout_cache / "server.lock"
        folder = Path(self._address).parent
        folder.mkdir(mode=0o700, exist_ok=True)
        if not is_private(str(folder)):
            raise PermissionError(folder)
        return Path(f"{self._address}.lock")

    def _listen(self) -> None:
        with Listener(self._address, backlog=32) as listener:
            while True:
                threading.Thread(target=self._serve, args=(listener.accept(),), daemon=True).start()

    def _serve(self, connection: "Connection[bytes, bytes]") -> None:
        # On any failure the connection closes, and the hook tries by itself.
        with suppress(Exception), connection:
            *words, payload = connection.recv_bytes().split(b"\0", 4)
            home, host, name, folder = map(os.fsdecode, words)
            call = dispatch.parse(host, name, folder, payload)
            project = call and self._project_at(Path(home), Path(call.event.folder))
            if call is not None and project is None:
                connection.send_bytes(NOT_MINE)
            elif call is None or project is None or not is_active(project):
                connection.send_bytes(ANSWER)
            else:
                self._answer(connection, call, project)

    def _project_at(self, home: Path, folder: Path) -> projects.Project | None:
        """None unless `folder` is in this server's checkout."""
        place = home, projects.session_root(home, folder)
        return projects.find(*place) if place == (self._project.home, self._project.root) else None

    def _wait_for_model(self, connection: "Connection[bytes, bytes]") -> bool:
        """A session's first prompt comes right after the server starts, and the model is worth the wait.

        Returns False if warming up is stuck behind another process's lock, which is not.
        """
        index = self._resident.project.checkout_cache / INDEX_FILE
        deadline, looks_locked = time.monotonic() + _MOST_WARMING_SECONDS, 0
        while not self._resident.is_warm.is_set() and time.monotonic() < deadline:
            connection.send_bytes(WAIT)
            self._resident.is_warm.wait(PATIENCE_SECONDS / 5)
            looks_locked = looks_locked + 1 if database.is_locked(index) else 0
            if looks_locked == _MOST_LOCKED_LOOKS:
                return False
        return True

    def _answer(
        self, connection: "Connection[bytes, bytes]", call: dispatch.Call, project: projects.Project
    ) -> None:
        self._resident.is_wanted.set()
        is_prompt = call.event.moment == PROMPT
        if is_prompt and not self._wait_for_model(connection):
            return
        with self._resident.serving(project) as memoor:
            ws = memoor.workspace
            with failures.noted(ws.project):
                reply = ws.run(
                    lambda: moments.respond(
                        ws, memoor.meaning.for_query() if is_prompt else None, call.event
                    ),
                    thorough=False,
                    seconds=_CATCH_UP_SECONDS,
                )
            # This fails if the hook has stopped waiting, and then nothing is recorded as delivered.
            connection.send_bytes(ANSWER + call.output(reply.text, reply.refuses))
            with failures.noted(ws.project):
                reply.commit(ws)
