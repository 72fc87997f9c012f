"""Settings: defaults, then the user's file, then the project's, then `MEMOOR_<NAME>` variables.

Both files are in the store. A repository has no settings, because a clone has no authority.
"""

import os
import re
from pathlib import Path
from typing import Any, NamedTuple

from memoor.base.errors import InvalidFileError, InvalidInputError
from memoor.base.files import make_private_folder, write_atomic

FILE_NAME = "config.toml"
NO_MODEL = "off"


class Settings(NamedTuple):
    stale: str = "caveat"
    capture: bool = True
    exclude: tuple[str, ...] = ()
    episode_days: int = 0
    deliver: bool = True
    default_scope: str = "project"
    model: str = "Xenova/all-MiniLM-L6-v2"
    brief_tokens: int = 1200
    prompt_tokens: int = 500
    file_tokens: int = 400


DESCRIPTIONS = {
    "stale": "A memory whose code changed is marked (caveat), also ranked last (demote) or withheld (hide).",
    "capture": "Record what happens in sessions. Off pauses recording; memories are still delivered.",
    "exclude": "Globs, separated by commas. Reads, edits and commands that name these paths are not recorded.",
    "episode_days": "Erase an episode this many days after it ended; 0 keeps them all.",
    "deliver": "Let hooks deliver memories unasked.",
    "default_scope": "Where a memory goes when no scope is named. `init --in-repo` sets it to team.",
    "model": "The embedding model: a Hugging Face name, the absolute path of a folder, or off.",
    "brief_tokens": "Ceiling of the brief that opens a session.",
    "prompt_tokens": "Ceiling of what a prompt brings up.",
    "file_tokens": "Ceiling of what reading or editing a file brings up.",
}
_CHOICES = {"stale": ("caveat", "demote", "hide"), "default_scope": ("project", "team", "user")}
_BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
# Claude Code and Codex cut a hook's output at 10,000 characters.
_TOKEN_RANGE = range(100, 2401)
_DAY_RANGE = range(36_501)


def load(*folders: Path) -> Settings:
    values: dict[str, Any] = {}
    for folder in folders:
        values |= _read(folder / FILE_NAME)
    for name in Settings._fields:
        if written := os.environ.get(f"MEMOOR_{name.upper()}"):
            values[name] = convert(name, written)
    return Settings(**values)


def change(folder: Path, name: str, written: str | None) -> None:
    """Set a value in `folder`'s file, or with None remove it. Comments and layout stay."""
    import tomlkit

    check_name(name)
    path = (folder / FILE_NAME).resolve()
    text = _text(path)
    _parse(path, text)
    document = tomlkit.parse(text)
    key = next((key for key in document if _canonical(key) == name), name)
    if written is None:
        document.pop(key, None)
    else:
        document[key] = convert(name, written)
    make_private_folder(folder)
    newline = "\r\n" if "\r\n" in text else "\n"
    write_atomic(path, re.sub(r"\r?\n", newline, tomlkit.dumps(document)).encode())


def convert(name: str, written: object) -> str | bool | int | tuple[str, ...]:
    check_name(name)
    default, text = Settings._field_defaults[name], str(written).strip()
    if isinstance(default, bool):
        if (flag := parse_boolean(text)) is None:
            raise InvalidInputError(f"{name} cannot be {text!r}; use on or off")
        return flag
    if isinstance(default, int):
        allowed = _TOKEN_RANGE if name.endswith("_tokens") else _DAY_RANGE
        if not text.isdecimal() or int(text) not in allowed:
            raise InvalidInputError(f"{name} cannot be {text!r}; use {allowed[0]} to {allowed[-1]}")
        return int(text)
    if isinstance(default, tuple):
        # A comma inside braces belongs to its glob.
        items = written if isinstance(written, list) else re.split(r",(?![^{]*\})", text)
        return tuple(
            filter(None, (str(item).strip().replace("\\", "/").removeprefix("./") for item in items))
        )
    if name in _CHOICES and text.lower() not in _CHOICES[name]:
        raise InvalidInputError(f"{name} cannot be {text!r}; use {', '.join(_CHOICES[name])}")
    if not isinstance(written, str) or not text:
        raise InvalidInputError(f'{name} cannot be {text!r}; use a name in quotes, or "{NO_MODEL}"')
    return text.lower() if name in _CHOICES or text.lower() == NO_MODEL else text


def parse_boolean(text: str) -> bool | None:
    return (_BOOLEANS | {"1": True, "0": False}).get(text.lower())


def check_name(name: str) -> None:
    if name not in Settings._fields:
        raise InvalidInputError(f"there is no setting {name!r}; choose from {', '.join(Settings._fields)}")


def _canonical(key: str) -> str:
    return key.lower().replace("-", "_")


def _text(path: Path) -> str:
    try:
        return path.read_bytes().decode("utf-8-sig")
    except (FileNotFoundError, NotADirectoryError):
        return ""
    except UnicodeDecodeError:
        raise InvalidFileError(path, 1, "not UTF-8; save it as UTF-8") from None


def _parse(path: Path, text: str) -> dict[str, Any]:
    import tomllib

    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        line = re.search(r"line (\d+)", str(error))
        raise InvalidFileError(path, int(line[1]) if line else 1, f"not valid TOML: {error}") from None


def _read(path: Path) -> dict[str, Any]:
    if not (text := _text(path)):
        return {}
    values = {}
    for key, written in _parse(path, text).items():
        try:
            values[_canonical(key)] = convert(_canonical(key), written)
        except InvalidInputError as error:
            line = next((n for n, row in enumerate(text.splitlines(), 1) if row.lstrip().startswith(key)), 1)
            raise InvalidFileError(path, line, str(error)) from None
    return values
