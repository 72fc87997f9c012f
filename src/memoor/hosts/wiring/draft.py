"""Changes to several files, held in memory until all of them are known to be possible."""

import json
import os
from contextlib import suppress
from pathlib import Path

from memoor.base.errors import MemoorError
from memoor.base.files import make_private_folder, write_all
from memoor.hosts.wiring.document import Document

_RECORD = "wiring.json"
_ITSELF = "itself"


def read(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise MemoorError(f"cannot read {path} ({error.strerror}); mend that and try again") from None


class Draft:
    """Pending changes. A file whose content is None does not exist.

    The store keeps one record: which folders, files and JSON containers were there, empty, before we
    put something in them. Without it they are taken for ours and removed. It holds no settings,
    because those hold keys.
    """

    def __init__(self, root: Path, home: Path) -> None:
        self._kept_folders = (root, Path.home().resolve())
        self._record = home / _RECORD
        self._found_empty = self._load_record()
        self._before: dict[Path, bytes | None] = {}
        self._after: dict[Path, bytes | None] = {}

    def content(self, path: Path) -> bytes | None:
        if path not in self._before:
            self._before[path] = self._after[path] = read(path)
        return self._after[path]

    def document(self, path: Path) -> Document:
        return Document(path, self.content(path), self._found_empty.setdefault(str(path), {}))

    def put(self, path: Path, data: bytes | None) -> bool:
        """Set a file's content, and say whether that changes it."""
        if data is None and path.is_symlink():
            data = None if self.content(path) is None else b"{}\n"  # deleting would break the user's link
        changed = data != self.content(path)
        self._after[path] = data
        return changed

    def put_lines(self, path: Path, data: bytes) -> bool:
        """Like `put`, for a plain file that is needed only while it has lines."""
        before = self.content(path)
        if data == (before or b""):
            return False
        if before == b"":
            self._found_empty[str(path)] = {_ITSELF: ""}
        is_kept = data != b"" or self._take_mark(path) or path.is_symlink()
        return self.put(path, data if is_kept else None)

    def verify(self) -> None:
        for path in self._changed():
            if read(path) != self._before[path]:
                raise MemoorError(f"another program has just changed {path}; try again")
            real = path.resolve()
            folder = _nearest_existing(real.parent)
            if not os.access(folder, os.W_OK) or (real.exists() and not os.access(real, os.W_OK)):
                raise MemoorError(f"{path} or its folder is read-only; make it writable and try again")

    def save(self) -> None:
        self.verify()
        # Through symbolic links, which are the user's own: no target in a checkout has one.
        changed = {path.resolve(): self._after[path] for path in self._changed()}
        written = {path: data for path, data in changed.items() if data is not None}
        created = [path for path in written if not path.exists()]
        try:
            for path in created:
                self._make_folder(path.parent)
            write_all(written.items())
            for path in created:
                if path.suffix == ".json":
                    path.chmod(0o600)  # hosts add keys to these files and keep the mode they find
            for path in changed.keys() - written.keys():
                path.unlink()
                self._remove_empty_folders(path.parent)
            self._save_record()
        except OSError as error:
            for path in created:
                self._remove_empty_folders(path.parent)
            names = ", ".join(map(str, changed))
            raise MemoorError(f"cannot write {names} ({error.strerror}); mend that and try again") from None

    def _changed(self) -> list[Path]:
        return [path for path, data in self._after.items() if data != self._before[path]]

    def _make_folder(self, folder: Path) -> None:
        existing = _nearest_existing(folder)
        if not any(existing.iterdir()):
            self._found_empty[str(existing)] = {_ITSELF: ""}
        if existing != folder:
            self._found_empty.pop(str(folder), None)
            folder.mkdir(parents=True)

    def _remove_empty_folders(self, innermost: Path) -> None:
        with suppress(OSError):
            for folder in (innermost, *innermost.parents):
                if any(folder.iterdir()) or self._take_mark(folder):
                    return
                if folder in self._kept_folders or self._is_behind_link(folder):
                    return
                folder.rmdir()

    def _take_mark(self, path: Path) -> bool:
        """Whether `path` was found empty. It is empty again, so the record forgets it."""
        return _ITSELF in self._found_empty.pop(str(path), {})

    def _is_behind_link(self, folder: Path) -> bool:
        return any(path.parent.is_symlink() and path.parent.resolve() == folder for path in self._before)

    def _load_record(self) -> dict[str, dict[str, str]]:
        try:
            return {path: dict(found) for path, found in json.loads(self._record.read_bytes()).items()}
        except (OSError, ValueError, TypeError, AttributeError):
            return {}

    def _save_record(self) -> None:
        if record := {path: found for path, found in self._found_empty.items() if found}:
            make_private_folder(self._record.parent)
            write_all([(self._record, json.dumps(record, indent=2).encode())])
        else:
            self._record.unlink(missing_ok=True)


def _nearest_existing(path: Path) -> Path:
    return next(candidate for candidate in (path, *path.parents) if candidate.exists())
