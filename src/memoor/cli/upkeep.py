"""Commands that check and refresh."""

import os
from typing import TYPE_CHECKING

import click

from memoor.cli.common import SCOPE, note, print_json, progress_bars, reporting, warn_of_broken_files
from memoor.cli.showing import COLOURS, print_diff

if TYPE_CHECKING:
    from memoor.api import Memoor
    from memoor.api.indexing import Indexed

_MOST_DIFF_LINES = 20


@click.command()
@click.option("--scope", type=SCOPE, help="Only this scope; CI has only team.")
@click.option("--since", metavar="REF", help="Only memories whose code was touched since this git revision.")
@click.option("--fix", is_flag=True, help="Rewrite the targets of moved anchors. It never confirms.")
@reporting
def check(memoor: "Memoor", scope: str | None, since: str | None, fix: bool, as_json: bool) -> None:
    """Find stale memories and broken guards. Exits 1 if there are any."""
    from memoor.base.words import count

    problems = memoor.check(scope=scope, since=since, fix=fix)
    faults = sum(problem.is_fault for problem in problems)
    if as_json:
        print_json([problem._asdict() for problem in problems])
    else:
        for problem in problems:
            label = click.style(problem.problem, fg=COLOURS.get(problem.problem), bold=True)
            click.echo(f"{label}  {problem.message}")
            if problem.text:
                click.echo(f"  {click.style(problem.id, bold=True)}  {' '.join(problem.text.split())[:200]}")
            click.secho(f"  {problem.path.removeprefix(os.getcwd() + os.sep)}:{problem.line}", dim=True)
            print_diff(problem.diff[:_MOST_DIFF_LINES])
        click.echo(count(faults, "fault") + "." if faults else "No memory is stale.")
        if any(problem.problem in ("changed", "missing") for problem in problems):
            click.echo(
                'If a memory still holds: memoor confirm ID. If not: memoor remember "..." --replaces ID.'
            )
        if not fix and any(problem.problem == "moved" for problem in problems):
            click.echo("Moved anchors keep working; `memoor check --fix` writes their new places down.")
    click.get_current_context().exit(1 if faults else 0)


@click.command()
@click.option(
    "--graph-only", is_flag=True, help="Index the code's structure alone: no embeddings, no git history."
)
@reporting
def index(memoor: "Memoor", graph_only: bool, as_json: bool) -> None:
    """Bring the indexes up to date, and wait for it."""
    with progress_bars() as progress:
        indexed = memoor.index(graph_only=graph_only, progress=progress)
    if as_json:
        print_json(indexed._asdict())
    else:
        click.echo(describe_index(indexed))
    note(memoor.meaning.notice(again=True))
    warn_of_broken_files(memoor)


def describe_index(indexed: "Indexed") -> str:
    from memoor.base.words import count

    skipped = f" ({indexed.skipped:,} skipped as binary, minified or oversized)" if indexed.skipped else ""
    return (
        f"Indexed {count(indexed.symbols, 'symbol')} in {count(indexed.files, 'source file')}{skipped}, "
        f"and {count(indexed.memories, 'memory', 'memories')}."
    )


@click.command()
@reporting
def doctor(memoor: "Memoor", as_json: bool) -> None:
    """Prove that saving, recall, the hook and the MCP server work. Exits 1 on a fault."""
    from memoor.api.doctor import doctor as examine

    findings = examine(memoor)
    if as_json:
        print_json([finding._asdict() for finding in findings])
    else:
        for finding in findings:
            label = (
                click.style("ok   ", fg="green") if finding.ok else click.style("FAULT", fg="red", bold=True)
            )
            click.echo(f"{label} {finding.text}")
    click.get_current_context().exit(0 if all(finding.ok for finding in findings) else 1)
