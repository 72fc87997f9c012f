"""Commands that ask about the code."""

from typing import TYPE_CHECKING

import click

from memoor.cli.common import note, print_json, reporting

if TYPE_CHECKING:
    from memoor.api import Memoor

_REPORT_TOKENS = 20_000


@click.command()
@click.argument("target")
@click.option(
    "--limit", "-n", default=25, type=click.IntRange(1), show_default=True, help="Places in each list."
)
@reporting
def symbol(memoor: "Memoor", target: str, limit: int, as_json: bool) -> None:
    """Show a symbol's callers, callees, tests, history and memories.

    TARGET is path::Class.method, or a bare name. Only what the code proves is listed.
    """
    from memoor.explore.writing import report_text

    report = memoor.code.symbol(target)
    if as_json:
        print_json(report.to_json())
    else:
        click.echo(report_text(memoor.workspace, report, _REPORT_TOKENS, limit))


@click.command()
@click.argument("query", nargs=-1, required=True)
@click.option("--limit", "-n", default=10, show_default=True, help="At most this many.")
@reporting
def search(memoor: "Memoor", query: tuple[str, ...], limit: int, as_json: bool) -> None:
    """Find code by meaning or by name."""
    hits = memoor.code.search(" ".join(query), limit)
    if as_json:
        print_json([hit._asdict() for hit in hits])
    else:
        lines = (
            f"{hit.target}:{hit.line}  {click.style(f'{hit.kind} · {hit.why}', dim=True)}" for hit in hits
        )
        click.echo("\n".join(lines) or "No code matches.")
    note(memoor.meaning.notice())


@click.command()
@click.argument("task", nargs=-1)
@click.option("--tokens", "--budget", type=int, help="The answer's ceiling.  [default: 1500]")
@reporting
def context(memoor: "Memoor", task: tuple[str, ...], tokens: int | None, as_json: bool) -> None:
    """Gather the code and memories for a TASK, or map the project."""
    from memoor.api.code import CONTEXT_TOKENS
    from memoor.base.words import tokens as cost

    text = memoor.code.context_text(" ".join(task), CONTEXT_TOKENS if tokens is None else tokens)
    if as_json:
        print_json({"text": text, "tokens": cost(text)})
    else:
        click.echo(text)
    note(memoor.meaning.notice())
