"""Analysing many files in worker processes.

Workers are plain subprocesses that run this module: unlike `multiprocessing`, that neither forks a parent
with threads nor imports its main script again. A worker writes its results as it goes, so when its parent
dies, the next write fails and ends it.
"""

import marshal
import os
import queue
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from memoor.graph.analysis import Analysis, Job, analyse

MAX_WORKERS = 8
# A worker takes as long to start as this many files take to analyse.
_FILES_PER_WORKER = 60
_FILES_PER_MESSAGE = 16
_WAITING_MESSAGES = 64
_START = "import sys; sys.path[:] = sys.argv[1:]; from memoor.graph.workers import serve; serve()"

_Inbox = queue.Queue[list[Any] | None]


def analyse_all(root: str, jobs: list[Job]) -> Iterator[Analysis]:
    """One analysis for each job, in any order. What workers fail to deliver is done in this process."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    count = min(cores, MAX_WORKERS, len(jobs) // _FILES_PER_WORKER)
    remaining = {job.path: job for job in jobs}
    if count > 1 and sys.executable and not getattr(sys, "frozen", False):
        for analysis in _from_workers(root, [jobs[index::count] for index in range(count)]):
            del remaining[analysis.path]
            yield analysis
    for job in remaining.values():
        yield analyse(root, job)


def _from_workers(root: str, shares: list[list[Job]]) -> Iterator[Analysis]:
    inbox: _Inbox = queue.Queue(_WAITING_MESSAGES)
    workers = []
    running = 0
    try:
        with suppress(OSError):
            for share in shares:
                workers.append(worker := _start())
                request = marshal.dumps((root, [tuple(job) for job in share]))
                threading.Thread(target=_relay, args=(worker, request, inbox), daemon=True).start()
                running += 1
        while running:
            message = inbox.get()
            running -= message is None
            yield from map(Analysis._make, message or ())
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
    root, jobs = marshal.loads(sys.stdin.buffer.read())
    for start in range(0, len(jobs), _FILES_PER_MESSAGE):
        batch = jobs[start : start + _FILES_PER_MESSAGE]
        message = marshal.dumps([tuple(analyse(root, Job(*job))) for job in batch])
        sys.stdout.buffer.write(len(message).to_bytes(4) + message)
        sys.stdout.buffer.flush()
