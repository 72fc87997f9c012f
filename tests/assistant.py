"""An assistant's side of memoor: the real hook executable and the real MCP client."""

import json
import os
import re
import subprocess
import time
import uuid
from contextlib import contextmanager
from pathlib import Path

from anyio.from_thread import start_blocking_portal

from mcp import Client, StdioServerParameters
from memoor.api import Memoor, setup
from memoor.base.places import endpoint, store_home
from memoor.base.settings import Settings
from support import HOOK, MEMOOR, unavailable

SESSIONS = '''
    import json


    class SessionStore:
        """Keeps sessions."""

        def save(self, key, data):
            payload = json.dumps(data, sort_keys=True)
            self.db.execute("insert into sessions values (?, ?)", (key, payload))
            return key

        def load(self, key):
            row = self.db.execute("select data from sessions where key = ?", (key,)).fetchone()
            return json.loads(row[0]) if row else None


    def expire_sessions(store, now):
        for key, age in store.ages():
            if age > now:
                store.delete(key)
'''
SAVE = "shop/sessions.py::SessionStore.save"
DECISION = "Sessions stay in PostgreSQL, not Redis: operations will not run a second stateful service."
CUES = ["make login faster with a cache", "move carts to a key-value store"]


def shop(repo):
    """A small project in which `init` has run, without any assistant wired."""
    repo.write("shop/sessions.py", SESSIONS)
    repo.write("shop/cart.py", "def total(prices):\n    return sum(price.cents for price in prices)\n")
    repo.commit()
    memoor = Memoor(repo.root)
    setup.set_active(memoor.project, True)
    memoor.index()
    return memoor


def use_model(monkeypatch, repo):
    monkeypatch.setenv("MEMOOR_MODEL", Settings().model)
    with Memoor(repo.root) as memoor:
        memoor.index()
        if memoor.meaning.is_missing:
            unavailable("the embedding model cannot be downloaded")


def ids_in(text):
    return re.findall(r"(?m)^- \[([\w-]+)\]", text)


def eventually(condition, seconds=20):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.02)
    return result


class Session:
    """Sends Claude Code's payloads to the hook, and returns the context that it adds."""

    def __init__(self, repo, **fields):
        self.root = repo.root
        self.fields = {"session_id": str(uuid.uuid4()), "cwd": str(repo.root)} | fields

    def send(self, event, *, started_in=None, **payload):
        done = subprocess.run(
            [HOOK, "claude-code"],
            cwd=started_in or self.fields["cwd"],
            input=json.dumps(self.fields | {"hook_event_name": event} | payload, ensure_ascii=False).encode(),
            capture_output=True,
            check=True,
        )
        self.errors = done.stderr.decode()
        if not done.stdout:
            return ""
        output = json.loads(done.stdout)["hookSpecificOutput"]
        assert output["hookEventName"] == event
        return output.get("additionalContext") or output

    def start(self, source="startup"):
        return self.send("SessionStart", source=source)

    def prompt(self, text, **options):
        return self.send("UserPromptSubmit", prompt=text, **options)

    def read(self, name, **window):
        return self.send(
            "PostToolUse", tool_name="Read", tool_input={"file_path": str(self.root / name)} | window
        )

    def edit(self, name, old, new):
        path = self.root / name
        before = path.read_text(encoding="utf-8")
        assert old in before
        path.write_text(before.replace(old, new, 1), encoding="utf-8")
        lines = [f"-{line}" for line in old.splitlines()] + [f"+{line}" for line in new.splitlines()]
        hunk = {"newStart": before[: before.index(old)].count("\n") + 1, "lines": lines}
        return self.send(
            "PostToolUse",
            tool_name="Edit",
            tool_input={"file_path": str(path), "old_string": old, "new_string": new},
            tool_response={"filePath": str(path), "originalFile": before, "structuredPatch": [hunk]},
        )

    def stop(self, answer="Done."):
        return self.send("Stop", last_assistant_message=answer)


class Server:
    def __init__(self, portal, client):
        self._portal, self.client = portal, client

    def tools(self):
        return self._portal.call(self.client.list_tools).tools

    def call(self, name, /, *, fails=False, **arguments):
        result = self._portal.call(self.client.call_tool, name, arguments)
        (block,) = result.content
        assert bool(result.is_error) == fails, block.text
        assert result.structured_content is None
        return block.text


@contextmanager
def served(repo):
    """A running `memoor mcp` that already answers hooks."""
    parameters = StdioServerParameters(command=MEMOOR, args=["mcp"], env=dict(os.environ), cwd=repo.root)
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(Client(parameters)) as client:
        server = Server(portal, client)
        server.first_answer = server.call("recall", query="anything")
        eventually(lambda: os.path.exists(endpoint(store_home(), str(repo.root))))
        yield server


def processes_in(folder):
    """The ids of memoor's processes that work in `folder`. Linux only."""
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        try:
            if (process / "cwd").resolve() == folder and b"memoor" in (process / "cmdline").read_bytes():
                found.append(int(process.name))
        except OSError:
            continue
    return found
