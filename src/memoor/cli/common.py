"""What all commands share. Commands import the library inside their bodies, so that `--help` stays fast."""

import functools
import json
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any

import click

from memoor.memory.model import KINDS, SCOPES

if TYPE_CHECKING:
    from memoor.api import Memoor
    from memoor.api.indexing import Progress

Command = Callable[..., None]

KIND = click.Choice(KINDS, case_sensitive=False)
SCOPE = click.Choice(SCOPES, case_sensitive=False)


def _keep(context: click.Context, parameter: click.Parameter, value: str | None) -> None:
    if value is not None:
        context.meta[f"memoor.{parameter.name}"] = value


def place_options(hidden: bool) -> Callable[[Command], Command]:
    """They are listed before the command's name, and accepted after it too."""
    shared: dict[str, Any] = {"expose_value": False, "callback": _keep, "hidden": hidden, "metavar": "DIR"}
    folder = click.option("-C", "folder", type=click.Path(), help="Work as if started in DIR.", **shared)
    home = click.option(
        "--home", type=click.Path(), help="Use DIR as the store, as MEMOOR_HOME does.", **shared
    )
    return lambda command: folder(home(command))


def open_memoor(context: click.Context) -> "Memoor":
    from memoor.api import Memoor

    return Memoor(context.meta.get("memoor.folder", "."), context.meta.get("memoor.home"))


def with_memoor(command: Command) -> Command:
    """Pass the project's `Memoor` as the first argument."""

    @functools.wraps(command)
    def run(**arguments: object) -> None:
        context = click.get_current_context()
        if context.invoked_subcommand:
            return  # a group's own report; the subcommand may name another folder or store
        with open_memoor(context) as memoor:
            command(memoor, **arguments)

    return place_options(hidden=True)(run)


def reporting(command: Command) -> Command:
    """As `with_memoor`, with the flag `--json` passed as `as_json`."""
    return click.option("--json", "as_json", is_flag=True, help="Print JSON.")(with_memoor(command))


def id_argument(command: Command) -> Command:
    return click.argument("memory_id", metavar="ID", shell_complete=_complete_id)(command)


def _complete_id(context: click.Context, _parameter: click.Parameter, start: str) -> list[Any]:
    from click.shell_completion import CompletionItem

    with suppress(Exception), open_memoor(context) as memoor:
        index = memoor.workspace.run(lambda: memoor.workspace.index)
        entries = filter(None, map(index.get, index.ids_starting(start)[:200]))
        return [
            CompletionItem(each.memory.id, help=" ".join(each.memory.text.split())[:60]) for each in entries
        ]
    return []


def print_json(value: object) -> None:
    click.echo(json.dumps(value, indent=2 if sys.stdout.isatty() else None, ensure_ascii=False, default=str))


def note(text: str) -> None:
    """For the person, not for a program that reads the output."""
    if text:
        click.secho(text, err=True, fg="yellow")


def warn_of_broken_files(memoor: "Memoor") -> None:
    broken = memoor.broken_files()
    for file in broken[:5]:
        note(f"Skipped {file.path}:{file.line}: {file.reason}")
    if len(broken) > 5:
        note(f"Skipped {len(broken) - 5} more; `memoor check` lists them.")


@contextmanager
def progress_bars() -> Iterator["Progress | None"]:
    """Bars on a terminal, and nothing elsewhere."""
    if not sys.stderr.isatty():
        yield None
        return
    from rich import progress as rich
    from rich.console import Console

    columns = (rich.TextColumn("{task.description}"), rich.BarColumn(), rich.TaskProgressColumn())
    with rich.Progress(
        *columns, rich.TimeElapsedColumn(), console=Console(stderr=True), transient=True
    ) as bars:
        task = bars.add_task("Looking at the project", total=None)

        def update(step: str, done: int, total: int) -> None:
            nonlocal task
            if bars.tasks[0].description != step:
                bars.remove_task(task)
                task = bars.add_task(step, total=None)
            bars.update(task, completed=done, total=total or None)

        yield update
