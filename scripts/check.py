"""Run the linters and the tests, in an environment that this script makes: `python3 scripts/check.py`.

The tests run against the built wheel, so they see what users install. Arguments are passed to pytest.
"""

import os
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
ENVIRONMENT = ROOT / ".cache" / "checks"
SCRIPTS = ENVIRONMENT / ("Scripts" if sys.platform == "win32" else "bin")


def run(program: str, *arguments: object, folder: object = ROOT) -> None:
    print(f"$ {program}", *arguments, flush=True)
    if status := subprocess.call([SCRIPTS / program, *map(str, arguments)], cwd=str(folder)):
        sys.exit(status)


def main() -> None:
    if not SCRIPTS.exists():
        venv.create(ENVIRONMENT, with_pip=True)
    with tempfile.TemporaryDirectory() as outside:
        run("python", "-m", "pip", "wheel", "-q", "--no-deps", "-w", outside, ROOT)
        (wheel,) = Path(outside).glob("*.whl")
        run("python", "-m", "pip", "install", "-q", f"{wheel}[dev]")
        run("python", "-m", "pip", "install", "-q", "--no-deps", "--force-reinstall", wheel)
        run("ruff", "check")
        run("ruff", "format", "--check")
        run("mypy")
        run("lint-imports")
        # Hooks give up after a second by design, so the tests must not starve them of a core.
        workers = min(max((os.cpu_count() or 1) // 2, 1), 8)
        run(
            "pytest", "-q", "-n", workers if workers > 1 else 0, ROOT / "tests", *sys.argv[1:], folder=outside
        )


if __name__ == "__main__":
    main()
