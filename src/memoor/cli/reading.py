"""Commands that look at memories."""

import time
from typing import TYPE_CHECKING

import click

from memoor.cli.common import (
    KIND,
    SCOPE,
    Command,
    id_argument,
    note,
    print_json,
    reporting,
    warn_of_broken_files,
)
from memoor.cli.showing import print_diff, print_memory, print_passage
from memoor.memory.model import KINDS, PAST_KINDS, STATES

if TYPE_CHECKING:
    from memoor.api import Memoor

_ANY_KIND = click.Choice(KINDS + PAST_KINDS, case_sensitive=False)


def _filters(command: Command) -> Command:
    command = click.option("--tag", help="Only memories with this tag.")(command)
    return click.option("--scope", type=SCOPE, help="Only this scope.")(command)


@click.command()
@click.argument("query", nargs=-1, required=True)
@click.option("--limit", "-n", default=8, show_default=True, help="At most this many.")
@click.option(
    "--kind", type=_ANY_KIND, metavar="KIND", help="Only this kind of memory, or episode, or commit."
)
@_filters
@reporting
def recall(
    memoor: "Memoor", query: tuple[str, ...], limit: int, as_json: bool, **filters: str | None
) -> None:
    """Find memories, past conversations and commits.

    QUERY can be a question, a name such as SessionStore.save, or a pasted traceback.
    """
    from memoor.recall.selection import Hit

    hits = memoor.recall(" ".join(query), limit, **filters)
    if as_json:
        print_json([hit.to_json() for hit in hits])
    else:
        for hit in hits:
            if not isinstance(hit, Hit):
                print_passage(hit)
                continue
            conflicts = [f"may conflict with {', '.join(hit.conflicts)}"] if hit.conflicts else []
            print_memory(hit.judged, [*dict.fromkeys([*conflicts, hit.why])])
        click.echo("" if hits else "No related memories.\n", nl=False)
    note(memoor.meaning.notice())
    if waiting := memoor.meaning.waiting:
        note(
            f"{waiting:,} memories are not embedded yet, and are found by words only; `memoor index` does it."
        )
    warn_of_broken_files(memoor)


@click.command("list")
@click.option("--kind", type=KIND, metavar="KIND", help="Only this kind.")
@_filters
@click.option("--state", type=click.Choice(STATES, case_sensitive=False), help="Only memories in this state.")
@click.option("--proposals", is_flag=True, help="What was inferred, and waits for `confirm` or `forget`.")
@reporting
def list_memories(
    memoor: "Memoor", state: str | None, proposals: bool, as_json: bool, **filters: str | None
) -> None:
    """List the current memories of every scope, newest first."""
    listed = [
        judged for judged in memoor.list(proposals=proposals, **filters) if state in (None, judged.state)
    ]
    if as_json:
        print_json([judged.to_json() for judged in listed])
    elif not listed:
        is_filtered = state or proposals or any(filters.values())
        click.echo(
            "No such memories." if is_filtered else 'No memories yet. Save one with: memoor remember "..."'
        )
    else:
        for judged in listed:
            print_memory(judged)
    warn_of_broken_files(memoor)


@click.command()
@id_argument
@click.option(
    "--history", "with_history", is_flag=True, help="Show every revision, also of a forgotten memory."
)
@reporting
def show(memoor: "Memoor", memory_id: str, with_history: bool, as_json: bool) -> None:
    """Show one memory, with what changed in its code."""
    from memoor.memory import changes

    if with_history:
        _show_history(memoor, memory_id, as_json)
        return
    judged = memoor.show(memory_id)
    if as_json:
        print_json(judged.to_json())
        return
    memory = judged.memory
    facts = {
        "cues": "; ".join(memory.cues),
        "tags": ", ".join(memory.tags),
        "applies to": "\n    ".join(member for verdict in judged.anchors for member in verdict.members),
        "origin": memory.origin,
        "confirmed": " ".join([memory.confirmed, *memory.confirmed_by]).strip(),
        "replaces": ", ".join(memory.replaces),
        "replaced by": ", ".join(memory.replaced_by),
        "file": memory.path,
    }
    print_memory(judged, [f"{name}: {value}" for name, value in facts.items() if value])
    for verdict in judged.anchors:
        print_diff(changes.diff(memoor.workspace, verdict, context=2))


def _show_history(memoor: "Memoor", memory_id: str, as_json: bool) -> None:
    revisions = memoor.history(memory_id)
    if as_json:
        print_json([revision._asdict() for revision in revisions])
        return
    for number, revision in enumerate(revisions, 1):
        click.secho(f"Revision {number}, {revision.at}, {revision.scope}", bold=True)
        click.echo(revision.content)


@click.command()
@reporting
def brief(memoor: "Memoor", as_json: bool) -> None:
    """Show what opens an assistant's session."""
    from memoor.base.words import tokens

    text = memoor.brief()
    if as_json:
        print_json({"text": text, "tokens": tokens(text)})
    else:
        click.echo(
            text or "The brief is empty. Pinned memories, your preferences and project-wide rules fill it."
        )
    warn_of_broken_files(memoor)


@click.command()
@click.argument("memory_id", metavar="[ID]", default="")
@click.option(
    "--limit", "-n", default=30, type=click.IntRange(1), show_default=True, help="At most this many."
)
@reporting
def log(memoor: "Memoor", memory_id: str, limit: int, as_json: bool) -> None:
    """Show what was saved, delivered or withheld, and why."""
    from memoor.base import clock

    records = memoor.log(limit, memory_id)
    if as_json:
        print_json([record._asdict() | {"at": clock.iso(record.at)} for record in records])
        return
    for record in reversed(records):
        when = time.strftime("%b %d %H:%M", time.localtime(record.at))
        entry = memoor.workspace.index.get(record.memory)
        text = " ".join(entry.memory.text.split())[:70] if entry else ""
        click.echo(
            f"{click.style(when, dim=True)}  {record.action:<10} {click.style(record.memory, bold=True)}  {text}"
        )
        occasion = (
            f"at {record.moment}" + (f" {record.subject!r}" if record.subject else "")
            if record.moment
            else ""
        )
        if details := list(filter(None, (occasion, record.why, record.tokens and f"{record.tokens} tokens"))):
            click.secho(f"{' ' * len(when)}  {' · '.join(map(str, details))}", dim=True)
    click.echo("" if records else "Nothing has happened yet.\n", nl=False)
