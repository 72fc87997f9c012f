"""The real Claude Code client, headless, against a scripted model and cut off from everything else."""

import os
import shutil
import signal
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from clients import namespace, npm
from clients.anthropic import MockModel, text_of
from support import unavailable

VERSION = "2.1.358"
_DEADLINE_SECONDS = 90
# MCP tools are left out, so a call to one succeeds only if the wiring approved it.
_PERMISSIONS = ("--permission-mode", "default", "--allowedTools", "Read,Edit,Write,NotebookEdit,Bash")


class ClaudeCode:
    """A client whose user has the home folder `home`."""

    def __init__(self, home):
        if not namespace.is_supported():
            unavailable("real clients run only in a network namespace, which `unshare` cannot make here")
        self.home = Path(home)
        self.executable = npm.executable("@anthropic-ai/claude-code", VERSION, "claude")

    def run(self, prompt, **options):
        """Run a whole session. Takes the options of `start`."""
        with self.start(prompt, **options) as session:
            session.wait()
        return session

    def start(self, prompt, *, cwd, script=(), env=None, arguments=()):
        """Start a session without waiting for it. Use the result in a `with` block."""
        command = [self.executable, *_PERMISSIONS, *arguments, "-p", "--", prompt]
        return Session(command, cwd, self._environment() | (env or {}), script)

    def _environment(self):
        scratch = self.home / "tmp"
        scratch.mkdir(exist_ok=True)
        return {
            "HOME": self.home,
            "TMPDIR": scratch,
            "PATH": os.pathsep.join([os.path.dirname(shutil.which("git")), os.defpath]),
            "ANTHROPIC_BASE_URL": "http://{}:{}".format(*namespace.ADDRESS),
            "ANTHROPIC_API_KEY": "dummy",
            "DISABLE_AUTOUPDATER": "1",
            "DISABLE_TELEMETRY": "1",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        }


class Session:
    """One run of the client. `requests` holds the body of each request that offered the model tools."""

    def __init__(self, command, cwd, environment, script):
        # A file, because a process that outlived the client would hold a pipe open.
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        self.process, listener = namespace.start(
            command,
            cwd=cwd,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=self._log,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
        self._model = MockModel(listener, script)
        self.requests = self._model.requests
        self.output = ""

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()
        self._model.close()
        self._log.close()

    def text(self, number=-1):
        """All the text that the model received in a request: system prompt, messages and tool results."""
        return text_of(self.requests[number])

    def news(self, number=-1):
        """What a request adds after the model's last reply: a prompt or tool result, and hooks' context."""
        messages = self.requests[number]["messages"]
        replies = [index for index, message in enumerate(messages) if message["role"] == "assistant"]
        return text_of(messages[max(replies, default=-1) + 1 :])

    def wait(self):
        """Wait for the client to finish, which it must do cleanly and after the whole script."""
        status = self.process.wait(_DEADLINE_SECONDS)
        self._log.seek(0)
        self.output = self._log.read().decode("utf-8", "replace")
        if self._model.failures:
            raise self._model.failures[0]
        assert status == 0, self.output
        assert len(self.requests) >= max(len(self._model.script), 1), f"ended early: {self.output}"

    def wait_for_requests(self, count):
        deadline = time.monotonic() + _DEADLINE_SECONDS
        while len(self.requests) < count:
            assert self.process.poll() is None, f"the client ended after {len(self.requests)} requests"
            assert time.monotonic() < deadline, f"only {len(self.requests)} requests arrived"
            time.sleep(0.01)

    def kill(self):
        """SIGKILL the client alone, leaving its children to notice."""
        self.process.kill()
        self.process.wait()
