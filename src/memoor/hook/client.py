"""Asking a running server. This is all that most hooks run, so it imports next to nothing.

A message is its length in four bytes, then its bytes, as `multiprocessing.connection` frames it.
"""

import os
import sys

from memoor.base.places import ancestors, endpoint, is_private

# The first byte of each message from the server.
ANSWER, WAIT, NOT_MINE = b"A", b"W", b"N"
PATIENCE_SECONDS = 0.25


def ask(home: str, folder: str, request: bytes) -> bytes | None:
    """The output for the host, or None if no server for `folder` gives it in time."""
    for root in ancestors(os.path.realpath(folder)):
        try:
            if (reply := _exchange(endpoint(home, root), request)) is not None:
                return reply[1:] if reply[:1] == ANSWER else None
        except (OSError, EOFError):
            return None
        if os.path.lexists(os.path.join(root, ".git")):
            break
    return None


if sys.platform == "win32":

    def _exchange(address: str, request: bytes) -> bytes | None:
        from multiprocessing.connection import Client

        try:
            connection = Client(address)
        except FileNotFoundError:
            return None
        with connection:
            connection.send_bytes(request)
            while connection.poll(PATIENCE_SECONDS):
                if (reply := connection.recv_bytes()) != WAIT:
                    return reply
        raise TimeoutError

else:
    import _socket  # `socket` would import `enum` and `selectors`, which take longer than the whole exchange

    def _exchange(address: str, request: bytes) -> bytes | None:
        if not os.path.exists(address) or not is_private(os.path.dirname(address)):
            return None
        connection = _socket.socket(_socket.AF_UNIX)
        try:
            connection.settimeout(PATIENCE_SECONDS)
            connection.connect(address)
            connection.sendall(len(request).to_bytes(4) + request)
            while (reply := _receive(connection, int.from_bytes(_receive(connection, 4)))) == WAIT:
                pass
            return reply
        finally:
            connection.close()

    def _receive(connection: _socket.socket, length: int) -> bytes:
        received = b""
        while len(received) < length:
            if not (more := connection.recv(length - len(received))):
                raise EOFError
            received += more
        return received
