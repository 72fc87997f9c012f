"""Errors that entry points show to people as they are: one line, with the cause and the cure."""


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


class NewerStoreError(MemoorError):
    """Durable data was written by a later memoor, so this one must not write to it."""

    def __init__(self, path: object) -> None:
        super().__init__(f"{path} was written by a newer memoor; upgrade memoor to change this store")
