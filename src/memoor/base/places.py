"""Where the store and a server's endpoint are.

The hook client imports this on every prompt and tool call, so it uses only `os` and `zlib`.
"""

import os
import sys
import zlib

from memoor import __version__


def store_home(given: str | None = None) -> str:
    """The store's folder: as given, else `MEMOOR_HOME`, else the platform's user data folder."""
    home = given or os.environ.get("MEMOOR_HOME") or os.path.join(_user_data_folder(), "memoor")
    return os.path.realpath(os.path.expanduser(home))


def _user_data_folder() -> str:
    if sys.platform == "win32":
        return os.environ.get("LOCALAPPDATA") or "~/AppData/Local"
    if sys.platform == "darwin":
        return "~/Library/Application Support"
    return os.environ.get("XDG_DATA_HOME") or "~/.local/share"


def ancestors(folder: str) -> list[str]:
    """`folder` and each folder above it, nearest first."""
    chain = [folder]
    while (parent := os.path.dirname(chain[-1])) != chain[-1]:
        chain.append(parent)
    return chain


def endpoint(home: str, root: str) -> str:
    """The address at which the server for this store, checkout and version answers hooks.

    It depends on no environment variable, because hosts give hooks and servers different ones,
    and it is short, because macOS allows a socket's path 104 bytes.
    """
    key = f"{zlib.crc32(os.fsencode(home)):08x}{zlib.crc32(os.fsencode(root)):08x}-{__version__}"
    if sys.platform == "win32":
        return rf"\\.\pipe\memoor-{key}"
    return f"/tmp/memoor-{os.getuid()}/{key}"


def is_private(folder: str) -> bool:
    """Whether `folder` is this user's alone. Anyone can claim a name under /tmp first."""
    if sys.platform == "win32":
        return True
    status = os.lstat(folder)
    return status.st_uid == os.getuid() and not status.st_mode & 0o077
