"""Memories as people read them in a terminal."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import click

from memoor.base import clock
from memoor.cli.common import note, print_json
from memoor.memory.model import Judged

if TYPE_CHECKING:
    from memoor.learn.passages.passage import Passage
    from memoor.memory.saving import Saved

COLOURS = {
    "fresh": "green",
    "moved": "cyan",
    "changed": "yellow",
    "missing": "red",
    "invalid": "red",
    "violation": "red",
}


def heading(judged: Judged) -> str:
    memory = judged.memory
    flags = [name for name in ("pinned", "muted") if getattr(memory, name)] + [
        "proposal"
    ] * memory.is_proposal
    facts = " · ".join([memory.kind, memory.scope, clock.age(memory.created), *flags])
    state = click.style(judged.state, fg=COLOURS[judged.state]) if judged.anchors else ""
    return f"{click.style(memory.id, bold=True)}  {click.style(facts, dim=True)}  {state}".rstrip()


def print_memory(judged: Judged, more: Iterable[str] = ()) -> None:
    lines = judged.memory.text.splitlines()
    for verdict in judged.anchors:
        colour = None if verdict.state == "fresh" else COLOURS[verdict.state]
        named = " (named in the text)" if verdict.anchor.inferred else ""
        lines.append(click.style(f"on {verdict.describe()}{named}", fg=colour, dim=colour is None))
    memory = judged.memory
    guards = [f"forbids {each}" for each in memory.forbid] + [
        f"forbids the command {each}" for each in memory.forbid_command
    ]
    lines += [click.style(line, dim=True) for line in (*guards, *filter(None, [memory.source]), *more)]
    click.echo("\n  ".join([heading(judged), *lines]))


def print_passage(passage: "Passage") -> None:
    from memoor.learn.recalling import heading as said

    place = f" · session {passage.session}, turn {passage.turn}" if passage.session else ""
    lines = [*passage.text.splitlines(), click.style(passage.why, dim=True)]
    click.echo("\n  ".join([click.style(said(passage), bold=True) + click.style(place, dim=True), *lines]))


def print_diff(lines: Iterable[str]) -> None:
    for line in lines:
        click.secho(f"    {line}", fg={"+": "green", "-": "red"}.get(line[0]))


def report(done: str, judged: Judged, as_json: bool) -> None:
    if as_json:
        print_json(judged.to_json())
    else:
        click.echo(f"{done} ", nl=False)
        print_memory(judged)


def report_saved(done: str, saved: "Saved", as_json: bool) -> None:
    if as_json:
        print_json(saved.to_json())
    else:
        report(done, saved.judged, as_json=False)
        for how, others in (("May conflict with", saved.conflicting), ("Close to", saved.close[:3])):
            for other in others:
                click.echo(f"{how} {other.id}: {' '.join(other.text.split())[:100]}")
        if saved.conflicting or saved.close:
            click.echo("Both are kept. To retire the older one, run this again with --replaces ID.")
    note_redaction(saved.removed)


def note_redaction(removed: tuple[str, ...]) -> None:
    note(f"Redacted before saving: {', '.join(removed)}." if removed else "")
