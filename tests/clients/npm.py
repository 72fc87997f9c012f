"""Fresh copies of assistants, installed from npm on first use."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from memoor.base.files import locked
from support import unavailable

CACHE = Path(__file__).resolve().parents[2] / ".cache" / "clients"
# Read before tests replace HOME, which is where npm learns the user's registry.
_USER_ENVIRONMENT = dict(os.environ)
_INSTALL_SECONDS = 600


def executable(package, version, name):
    """The command `name` of a pinned package. Parallel test workers install it once."""
    folder = CACHE / f"{name}-{version}"
    CACHE.mkdir(parents=True, exist_ok=True)
    with locked(CACHE / f"{name}.lock", timeout=_INSTALL_SECONDS):
        if not folder.exists():
            _install(f"{package}@{version}", folder)
    return folder / "node_modules" / ".bin" / name


def _install(requirement, folder):
    npm = shutil.which("npm", path=_USER_ENVIRONMENT.get("PATH"))
    if npm is None:
        unavailable(f"npm is needed to install {requirement}")
    # Staged, so that an interrupted download is never taken for a client.
    with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
        staged = Path(scratch, "client")
        done = subprocess.run(
            [npm, "install", "--prefix", staged, "--no-save", "--no-audit", "--no-fund", requirement],
            env=_USER_ENVIRONMENT | {"npm_config_fetch_retries": "0"},
            capture_output=True,
            encoding="utf-8",
            timeout=_INSTALL_SECONDS,
            check=False,
        )
        if done.returncode:
            unavailable(f"npm could not install {requirement}: {done.stderr}")
        staged.rename(folder)
