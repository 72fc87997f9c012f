"""Sharing a long list of work among worker processes.

Workers are plain subprocesses that run this module: unlike `multiprocessing`, that neither forks a parent
with threads nor imports its main script again. A worker writes its results as it goes, so when its parent
dies, the next write fails and ends it.
"""

import gc
import importlib
import marshal
import os
import queue
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any

MAX_WORKERS = 8
_RESULTS_PER_MESSAGE = 16
_WAITING_MESSAGES = 64
_START = "import sys; sys.path[:] = sys.argv[1:]; from memoor.graph.workers import serve; serve()"

_Inbox = queue.Queue[list[Any] | None]


def worth_starting(items: int, items_per_worker: int) -> int:
    """How many workers to start; 0 if this process had better do the work itself."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    count = min(cores, MAX_WORKERS, items // items_per_worker)
    return count if count > 1 and sys.executable and not getattr(sys, "frozen", False) else 0


def results(task: Callable[..., Iterator[Any]], shares: Sequence[tuple[Any, ...]]) -> Iterator[Any]:
    """What `task(*share)` yields for each share, in any order. Both must suit `marshal`.

    A worker that cannot start or dies delivers less, and the caller does the rest.
    """
    inbox: _Inbox = queue.Queue(_WAITING_MESSAGES)
    workers = []
    running = 0
    try:
        with suppress(OSError):
            for share in shares:
                workers.append(worker := _start())
                request = marshal.dumps((task.__module__, task.__name__, share))
                threading.Thread(target=_relay, args=(worker, request, inbox), daemon=True).start()
                running += 1
        while running:
            message = inbox.get()
            running -= message is None
            yield from message or ()
    finally:
        for worker in workers:
            worker.kill()
        while running:
            running -= inbox.get() is None


def _start() -> "subprocess.Popen[bytes]":
    return subprocess.Popen(
        [sys.executable, "-c", _START, *map(os.path.abspath, sys.path)],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )


def _relay(worker: "subprocess.Popen[bytes]", request: bytes, inbox: _Inbox) -> None:
    assert worker.stdin and worker.stdout
    try:
        with suppress(OSError, EOFError, ValueError), worker:
            worker.stdin.write(request)
            worker.stdin.close()
            while size := int.from_bytes(worker.stdout.read(4)):
                inbox.put(marshal.loads(worker.stdout.read(size)))
    finally:
        inbox.put(None)


def serve() -> None:
    module, name, share = marshal.loads(sys.stdin.buffer.read())
    found = getattr(importlib.import_module(module), name)(*share)
    # Collecting once for each message is far cheaper than collecting while a file's scopes are alive.
    gc.disable()
    while batch := list(islice(found, _RESULTS_PER_MESSAGE)):
        message = marshal.dumps(batch)
        sys.stdout.buffer.write(len(message).to_bytes(4) + message)
        sys.stdout.buffer.flush()
        gc.collect(0)
    # Freeing every cached answer one by one would only keep the parent waiting.
    os._exit(0)
