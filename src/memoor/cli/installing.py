"""Commands that set memoor up in a project, and take it out again."""

import gc
from typing import TYPE_CHECKING

import click

from memoor.cli.common import note, open_memoor, place_options, print_json, progress_bars, reporting
from memoor.cli.upkeep import describe_index

if TYPE_CHECKING:
    from memoor.api import Memoor
    from memoor.api.setup import Initialised
    from memoor.hosts.wiring.setup import Change

_RECORDED = """
What memoor records, on this machine only, with secrets and <private> text removed:
  memories; your prompts and the assistant's final answers; which files and symbols it reads and edits;
  its commands, their outcomes and a line of each error; and a log of what was delivered.
  Pause it with `memoor config set capture off`, leave paths out with `memoor config set exclude GLOBS`,
  look at it with `memoor episodes`, and undo all this with `memoor uninstall`.
"""
_NEXT = """Try next:
  memoor remember "Prices are whole cents, never floats." --kind convention
  memoor recall "how do we store money?"
  Start a new assistant session, and ask it to remember a decision.
  memoor learn git    make the reasons in your commit messages findable
  memoor log          what was delivered, and why
  memoor check        memories that the code has outgrown"""


@click.command()
@click.option(
    "--host", "hosts", metavar="HOST", multiple=True, help="Wire this assistant, found or not. Repeatable."
)
@click.option("--in-repo", is_flag=True, help="Keep new memories in the repository's .memoor/ by default.")
@click.option("--dry-run", is_flag=True, help="Say what would change, and change nothing.")
@reporting
def init(memoor: "Memoor", hosts: tuple[str, ...], in_repo: bool, dry_run: bool, as_json: bool) -> None:
    """Index this project and wire your assistants to memoor. No tracked file changes."""
    from memoor.api import setup

    with progress_bars() as progress:
        done = setup.init(memoor, hosts, in_repo=in_repo, dry_run=dry_run, progress=progress)
    if as_json:
        indexed = done.indexed and done.indexed._asdict()
        print_json(
            done._asdict() | {"changes": [change._asdict() for change in done.changes], "indexed": indexed}
        )
    elif dry_run:
        _print_changes("A real run would index the project and have:", done.changes)
        click.echo(
            "" if done.changes else "A real run would index the project and change no file.\n", nl=False
        )
    else:
        _print_summary(memoor, done)
    note(memoor.meaning.notice(again=True))
    for step in done.left_to_do:
        note(f"Left to do: {step}")


def _print_summary(memoor: "Memoor", done: "Initialised") -> None:
    click.secho(f"memoor is set up for {memoor.project.root}", bold=True)
    click.echo(done.indexed and describe_index(done.indexed))
    if memoor.meaning.name != "off" and not memoor.meaning.is_missing:
        click.echo(f"The embedding model {memoor.meaning.name} is ready. It runs on this machine.")
    if not done.hosts:
        click.echo("No assistant was found. `memoor init --host claude-code` wires one all the same.")
    elif not done.changes:
        click.echo(f"Already wired: {', '.join(done.hosts)}.")
    _print_changes(f"Wired {', '.join(done.hosts)}, without changing a tracked file:", done.changes)
    in_repo = memoor.settings().default_scope == "team"
    click.echo(f"New memories go to {memoor.project.root / '.memoor' if in_repo else memoor.project.folder}")
    click.echo(_RECORDED)
    click.echo(_NEXT)
    if done.transcripts:
        click.echo(f"  memoor learn transcripts    make {done.transcripts:,} earlier sessions here findable")


def _print_changes(title: str, changes: "list[Change]") -> None:
    by_file: dict[object, list[str]] = {}
    for change in changes:
        by_file.setdefault(change.path, []).append(change.what)
    if by_file:
        click.echo("\n".join([title, *(f"  {path}: {', '.join(whats)}" for path, whats in by_file.items())]))


@click.command()
@reporting
def uninstall(memoor: "Memoor", as_json: bool) -> None:
    """Take memoor out of this project's assistants. The memories stay."""
    from memoor.api import setup

    changes = setup.uninstall(memoor)
    if as_json:
        print_json([change._asdict() for change in changes])
        return
    _print_changes("Unwired:", changes)
    click.echo(f"Hooks do nothing here now. Your memories stay in {memoor.project.folder}")


@click.command()
@place_options(hidden=True)
def mcp() -> None:
    """Run the MCP server on standard input and output. Assistants start it."""
    # Importing the SDK makes a great many objects and no garbage. `serve` switches collection back on.
    gc.disable()
    from memoor.mcp.server import serve

    serve(open_memoor(click.get_current_context()))


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
def completion(shell: str) -> None:
    """Print the script that completes commands, options and ids in SHELL.

    \b
    bash, zsh:  eval "$(memoor completion bash)"
    fish:       memoor completion fish | source
    """
    from click.shell_completion import shell_complete

    program = click.get_current_context().find_root().command
    shell_complete(program, {}, "memoor", "_MEMOOR_COMPLETE", f"{shell}_source")
