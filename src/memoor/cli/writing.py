"""Commands that change memories."""

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

import click

from memoor.cli.common import (
    KIND,
    SCOPE,
    id_argument,
    note,
    print_json,
    progress_bars,
    reporting,
    warn_of_broken_files,
)
from memoor.cli.showing import note_redaction, report, report_saved
from memoor.memory.model import KINDS

if TYPE_CHECKING:
    from memoor.api import Memoor

_ON = "Anchor to path::Class.method, a file, a folder, a glob or a pattern. Repeatable."
_FORBID = "Text that the anchored files, or all files, must not hold. `check` enforces it."
_FORBID_COMMAND = "A shell command that assistants are refused."
_CUE = "A request, in everyday words, during which this should come up. Repeatable."


def _piped_text() -> str:
    try:
        return sys.stdin.buffer.read().decode("utf-8-sig")
    except UnicodeDecodeError:
        raise click.UsageError("standard input is not UTF-8; convert it first") from None


@click.command()
@click.argument("text")
@click.option("--kind", type=KIND, metavar="KIND", help=f"One of {', '.join(KINDS)}.  [default: note]")
@click.option(
    "--scope", type=SCOPE, help="user: all your projects; team: in the repository.  [default: project]"
)
@click.option("--on", metavar="TARGET", multiple=True, help=_ON)
@click.option("--cue", "cues", multiple=True, help=_CUE)
@click.option("--tag", "tags", multiple=True, help="A label to filter by. Repeatable.")
@click.option(
    "--replaces", metavar="ID", multiple=True, help="Retire that memory, and take over what is not given."
)
@click.option("--forbid", metavar="REGEX", multiple=True, help=_FORBID)
@click.option("--forbid-command", metavar="REGEX", multiple=True, help=_FORBID_COMMAND)
@click.option("--pin", is_flag=True, help="Open every session with it.")
@reporting
def remember(memoor: "Memoor", text: str, as_json: bool, **options: Any) -> None:
    """Save a memory. A TEXT of - is read from standard input.

    \b
    memoor remember "Sessions stay in PostgreSQL: operations will not run Redis." \\
        --kind decision --on src/sessions.py::Store.save --cue "make login faster"
    """
    saved = memoor.remember(_piped_text() if text == "-" else text, **options)
    report_saved("Saved" if saved.is_new else "Already saved", saved, as_json)


@click.command()
@id_argument
@click.option("--text", help="New wording.")
@click.option("--kind", type=KIND, metavar="KIND", help="Another kind.")
@click.option("--on", metavar="TARGET", multiple=True, help=f"{_ON} Replaces the anchors; '' leaves none.")
@click.option("--cue", "cues", multiple=True, help=f"{_CUE} Replaces the cues.")
@click.option("--tag", "tags", multiple=True, help="Replaces the tags. Repeatable.")
@click.option("--forbid", metavar="REGEX", multiple=True, help=f"{_FORBID} '' leaves none.")
@click.option("--forbid-command", metavar="REGEX", multiple=True, help=f"{_FORBID_COMMAND} '' leaves none.")
@click.option("--pin/--unpin", default=None, help="Open every session with it, or no longer.")
@click.option("--mute/--unmute", default=None, help="Never deliver it unasked, or do so again.")
@reporting
def edit(memoor: "Memoor", memory_id: str, as_json: bool, **options: Any) -> None:
    """Change a memory. With no option, its text opens in your editor."""
    changes = {name: value for name, value in options.items() if value not in (None, ())}
    if "on" in changes:
        changes["on"] = [target for target in changes["on"] if target]
    if not changes:
        memory = memoor.show(memory_id).memory
        if not sys.stdin.isatty():
            raise click.UsageError(f"nothing to change; give an option such as --text, or edit {memory.path}")
        changes["text"] = click.edit(memory.text, extension=".md")
    report_saved("Edited", memoor.edit(memory_id, **changes), as_json)


@click.command()
@id_argument
@reporting
def confirm(memoor: "Memoor", memory_id: str, as_json: bool) -> None:
    """Vouch that a memory holds for the code as it is now.

    It also accepts a proposal, or a command guard that came with the repository.
    """
    report("Confirmed", memoor.confirm(memory_id), as_json)


@click.command()
@id_argument
@reporting
def share(memoor: "Memoor", memory_id: str, as_json: bool) -> None:
    """Copy a memory into the repository, for the team."""
    judged = memoor.share(memory_id)
    report("Shared", judged, as_json)
    if not as_json:
        click.echo(
            f"Commit {Path(judged.memory.path).relative_to(memoor.project.root).as_posix()} to pass it on."
        )


@click.command()
@id_argument
@click.option("--purge", is_flag=True, help="Also erase it from the history, log and indexes, for good.")
@reporting
def forget(memoor: "Memoor", memory_id: str, purge: bool, as_json: bool) -> None:
    """Delete a memory. `restore` brings it back."""
    judged, unreached = memoor.purge(memory_id) if purge else (memoor.forget(memory_id), [])
    report("Purged" if purge else "Forgot", judged, as_json)
    for place in unreached:
        note(f"Out of memoor's reach: {place}.")
    for old in judged.memory.replaces[:1]:
        note(f"It replaced {old}, which is current again unless it is forgotten or replaced too.")


@click.command()
@id_argument
@click.option("--revision", type=int, help="Return to this revision; `show --history` numbers them.")
@reporting
def restore(memoor: "Memoor", memory_id: str, revision: int | None, as_json: bool) -> None:
    """Bring back a forgotten or deleted memory, or undo its last edit."""
    report("Restored", memoor.restore(memory_id, revision), as_json)


@click.command("import")
@click.argument("file", type=click.File("rb"))
@reporting
def import_file(memoor: "Memoor", file: BinaryIO, as_json: bool) -> None:
    """Import memories from JSON Lines: all of them, or on any error none.

    Each line holds "text", and may hold "kind", "scope", "cues", "tags" and "anchors".
    """
    with progress_bars() as progress:
        imported = memoor.import_file(file, progress)
    if as_json:
        print_json(
            {"added": imported.added, "already_there": imported.already_there, "redacted": imported.removed}
        )
    else:
        click.echo(f"Imported {imported.added:,}; {imported.already_there:,} were there already.")
    note_redaction(imported.removed)
    if waiting := memoor.meaning.waiting:
        note(f"{waiting:,} are not embedded yet; `memoor index` does it now, and the MCP server in time.")


@click.command()
@reporting
def export(memoor: "Memoor", as_json: bool) -> None:
    """Print every memory as JSON Lines, which `import` restores without loss."""
    for row in memoor.export():
        click.echo(json.dumps(row, ensure_ascii=False))
    warn_of_broken_files(memoor)
