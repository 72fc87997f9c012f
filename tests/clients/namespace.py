"""Starts a program in a network namespace that holds nothing but loopback and a mock's port.

The port is opened inside the namespace and its descriptor handed to the test, so the mock's
script can be ordinary test code. This file is also the launcher that does so.
"""

import functools
import os
import shutil
import socket
import struct
import subprocess
import sys

# No other test shares the namespace, so one port serves all.
ADDRESS = ("127.0.0.1", 8080)
_UNSHARE_OPTIONS = ("--net", "--map-current-user", "--keep-caps")
_SIOCSIFFLAGS = 0x8914
_IFF_UP = 1


@functools.cache
def is_supported():
    unshare = shutil.which("unshare")
    if unshare is None:
        return False
    trial = subprocess.run([unshare, *_UNSHARE_OPTIONS, "true"], capture_output=True, check=False)
    return trial.returncode == 0


def start(command, **options):
    """The process of `command` itself, not of a wrapper, and the socket that listens at `ADDRESS`."""
    ours, theirs = socket.socketpair()
    launcher = [shutil.which("unshare"), *_UNSHARE_OPTIONS, sys.executable, "-I", __file__]
    with ours:
        with theirs:
            channel = theirs.fileno()
            process = subprocess.Popen([*launcher, str(channel), *command], pass_fds=[channel], **options)
        _, descriptors, _, _ = socket.recv_fds(ours, 1, 1)
    assert descriptors, f"the network namespace was not set up (exit status {process.wait()})"
    return process, socket.socket(fileno=descriptors[0])


def _launch(channel, command):
    import fcntl  # absent on Windows, where this module must still import

    with socket.socket(fileno=channel) as test:
        with socket.socket() as control:
            fcntl.ioctl(control, _SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", _IFF_UP))
        with socket.create_server(ADDRESS) as listener:
            socket.send_fds(test, [b"."], [listener.fileno()])
    os.execv(command[0], command)


if __name__ == "__main__":
    _launch(int(sys.argv[1]), sys.argv[2:])
