"""`memoor-hook HOST [EVENT] [--home STORE]`: the payload on standard input, the answer on standard output.

It always exits 0, and gives up in time for the prompt to go through within a second.
"""

import _thread
import os
import sys
import time

from memoor.base.places import store_home
from memoor.hook.client import PATIENCE_SECONDS, ask

MOST_PAYLOAD_BYTES = 32 * 1024 * 1024
_GIVE_UP_SECONDS = 0.85
# Only a server that keeps saying that it is loading the model is waited for this long.
_LAST_RESORT_SECONDS = 4.0


def main() -> None:
    try:
        _give_up_after(_LAST_RESORT_SECONDS)
        _run(sys.argv[1:])
    except BaseException as error:  # whatever went wrong, the assistant must go on
        sys.stderr.write(f"memoor-hook: {type(error).__name__}: {error}\n")
        sys.stderr.flush()
    finally:
        # Tearing the interpreter down would only cost time, and a failing flush would change the status.
        os._exit(0)


def _run(arguments: list[str]) -> None:
    given_home = None
    if "--home" in arguments[:-1]:
        at = arguments.index("--home")
        given_home, arguments = arguments[at + 1], arguments[:at] + arguments[at + 2 :]
    if not arguments or arguments[0].startswith("-"):
        sys.stderr.write(f"{__doc__}")
        sys.stderr.flush()
        return
    home, folder = store_home(given_home), os.getcwd()
    host, name = [*arguments, ""][:2]
    payload = sys.stdin.buffer.read(MOST_PAYLOAD_BYTES)
    request = os.fsencode(f"{home}\0{host}\0{name}\0{folder}\0") + payload
    began = time.monotonic()
    if (output := ask(home, folder, request)) is not None:
        _write(output)
        return
    seconds = _GIVE_UP_SECONDS - min(time.monotonic() - began, PATIENCE_SECONDS)
    _give_up_after(seconds)
    import gc

    gc.disable()
    from memoor.hook.alone import handle

    handle(home, (host, name, folder, payload), lambda other: ask(home, other, request), _write, seconds)


def _write(output: bytes) -> None:
    sys.stdout.buffer.write(output)
    sys.stdout.buffer.flush()


def _give_up_after(seconds: float) -> None:
    def wait() -> None:
        time.sleep(seconds)
        os._exit(0)

    _thread.start_new_thread(wait, ())
