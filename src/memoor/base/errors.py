"""Errors that entry points show to people as they are: one line, with the cause and the cure."""

import errno

_CURES = {
    errno.ENOENT: "check the path",
    errno.ENOSPC: "free some disk space and try again",
    errno.EDQUOT: "free some disk space and try again",
    errno.EFBIG: "raise the limit on the size of files and try again",
    errno.EROFS: "allow writing there, or run this outside the sandbox",
    errno.EPERM: "allow access to it, or run this outside the sandbox",
    errno.EACCES: "allow access to it, or run this outside the sandbox",
}


class MemoorError(Exception):
    """The base of every error that memoor raises on purpose."""


class InvalidInputError(MemoorError):
    """An argument or a row of input cannot be used. Nothing was changed."""


class NotFoundError(MemoorError):
    """No memory, project or symbol has that name."""


class InvalidFileError(MemoorError):
    """A file that people edit cannot be understood. It is left untouched."""

    def __init__(self, path: object, line: int, reason: str) -> None:
        super().__init__(f"{path}:{line}: {reason}")
        self.line = line
        self.reason = reason


class StorageError(MemoorError):
    """The system refused to read or write a file."""

    def __init__(self, error: OSError) -> None:
        place = f"{error.filename}: " if error.filename else ""
        cure = _CURES.get(error.errno or 0, "mend that and try again")
        super().__init__(f"{place}{error.strerror or error}; {cure}")


class NewerStoreError(MemoorError):
    """Durable data was written by a later memoor, so this one must not write to it."""

    def __init__(self, path: object) -> None:
        super().__init__(f"{path} was written by a newer memoor; upgrade memoor to change this store")
