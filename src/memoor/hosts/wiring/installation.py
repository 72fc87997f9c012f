"""Where the running installation's executables are, and whether they will still be there tomorrow."""

import re
import sys
import sysconfig
from pathlib import Path
from typing import NamedTuple

from memoor.base.errors import InvalidInputError, NotFoundError

MAIN_PROGRAM = "memoor"
HOOK_PROGRAM = "memoor-hook"
_SUFFIX = ".exe" if sys.platform == "win32" else ""
_UV_CACHE_BUCKET = re.compile(r"(archive|builds|environments)-v\d+")
_PIPX_RUN_ENVIRONMENT = re.compile(r"[0-9a-f]{15}")
_INSTALL_ADVICE = "install it with `uv tool install` or `pipx install`, then run `memoor init` again"


class Launch(NamedTuple):
    """Absolute paths, because hosts give the programs they start neither our PATH nor MEMOOR_HOME."""

    main: str
    hook: str
    store: str


def find(home: Path) -> Launch:
    schemes = (sysconfig.get_default_scheme(), sysconfig.get_preferred_scheme("user"))
    folders = [Path(sysconfig.get_path("scripts", scheme)) for scheme in schemes]
    folder = next((folder for folder in folders if (folder / (HOOK_PROGRAM + _SUFFIX)).is_file()), folders[0])
    main, hook = (str(folder / (program + _SUFFIX)) for program in (MAIN_PROGRAM, HOOK_PROGRAM))
    return Launch(main, hook, str(home.absolute()))


def require_lasting(launch: Launch) -> None:
    for program in (launch.main, launch.hook):
        if not Path(program).is_file():
            raise NotFoundError(f"{program} does not exist, so memoor is not installed; {_INSTALL_ADVICE}")
    environment = Path(launch.main).parent.parent
    if _is_temporary(environment):
        raise InvalidInputError(f"memoor runs from a temporary environment, {environment}; {_INSTALL_ADVICE}")


def _is_temporary(environment: Path) -> bool:
    if any(_UV_CACHE_BUCKET.fullmatch(part) for part in environment.parts):
        return True
    # The tag alone would not do: tox and others put it above environments that last.
    is_cached = (environment.parent / "CACHEDIR.TAG").exists()
    return is_cached and bool(_PIPX_RUN_ENVIRONMENT.fullmatch(environment.name))
