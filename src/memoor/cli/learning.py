"""Commands for episodes, and for learning from what is already there."""

import time
from typing import TYPE_CHECKING, BinaryIO

import click

from memoor.cli.common import note, print_json, progress_bars, reporting

if TYPE_CHECKING:
    from memoor.api import Memoor


@click.group()
def learn() -> None:
    """Learn from transcripts, commits, reviews, tests and deployments.

    Each can be repeated, and adds nothing twice.
    """


@learn.command()
@click.argument("paths", nargs=-1, type=click.Path())
@click.option("--no-embed", is_flag=True, help="Leave indexing and embedding to later use.")
@reporting
def transcripts(memoor: "Memoor", paths: tuple[str, ...], no_embed: bool, as_json: bool) -> None:
    """Import this project's past Claude Code and Codex sessions, or JSON Lines of turns."""
    from memoor.base.words import count

    with progress_bars() as progress:
        learnt = memoor.past.learn_transcripts(paths, progress, embed=not no_embed)
    if as_json:
        print_json(learnt._asdict())
    else:
        click.echo(
            f"Learnt {count(learnt.turns, 'turn')} of {count(learnt.sessions, 'session')} from "
            f"{count(learnt.files, 'file')}; {learnt.already_there:,} were there already."
        )
        note(
            f"Left out {count(learnt.other_projects, 'file')} of other projects."
            if learnt.other_projects
            else ""
        )
    for problem in learnt.problems:
        note(f"Skipped {problem}")
    _note_waiting(memoor)


@learn.command()
@reporting
def git(memoor: "Memoor", as_json: bool) -> None:
    """Make commit messages that give a reason findable, and note reverts as dead ends."""
    with progress_bars() as progress:
        learnt = memoor.past.learn_git(progress)
    if as_json:
        print_json(learnt._asdict())
    else:
        click.echo(
            f"Commits: {learnt.commits:,}; with a reason: {learnt.with_reason:,} ({learnt.added:,} new, "
            f"{learnt.fixes:,} fixes); dead ends: {learnt.dead_ends:,}."
        )
    _note_waiting(memoor)


@learn.command()
@click.argument("file", type=click.File("rb"), default="-")
@reporting
def reviews(memoor: "Memoor", file: BinaryIO, as_json: bool) -> None:
    """Propose review comments as memories, from FILE or standard input.

    \b
    gh api --paginate 'repos/{owner}/{repo}/pulls/comments' | memoor learn reviews
    """
    if file.isatty():
        raise click.UsageError("give a FILE, or pipe in the output of `gh api`")
    learnt = memoor.past.learn_reviews(file)
    if as_json:
        print_json(learnt._asdict())
    else:
        click.echo(
            f"Comments: {learnt.comments:,}; proposed: {learnt.proposed:,}; known already: "
            f"{learnt.already_there:,}; left out as bots, chatter or questions: {learnt.left_out:,}."
        )
        note("`memoor list --proposals` shows them." if learnt.proposed else "")


@learn.command()
@click.argument("files", nargs=-1, required=True, type=click.Path(), metavar="FILE...")
@click.option("--commit", metavar="REF", help="The commit that was tested.  [default: the working tree]")
@reporting
def junit(memoor: "Memoor", files: tuple[str, ...], commit: str | None, as_json: bool) -> None:
    """Note the failing and flaky tests in JUnit XML reports."""
    learnt = memoor.past.learn_junit(files, commit)
    if as_json:
        print_json(learnt._asdict())
    else:
        click.echo(
            f"Tests at {learnt.commit[:7]}: {learnt.passed:,} passed, {learnt.failed:,} failed, "
            f"{learnt.flaky:,} flaky; earlier failures retracted: {learnt.retracted:,}."
        )


@learn.command()
@click.argument("outcome")
@click.option("--environment", default="", metavar="NAME", help="Where to, such as production.")
@click.option("--commit", metavar="REF", help="The commit that was deployed.  [default: HEAD]")
@click.option("--note", "remark", default="", help="What happened, in a sentence.")
@reporting
def deploy(
    memoor: "Memoor", outcome: str, environment: str, commit: str | None, remark: str, as_json: bool
) -> None:
    """Note how a deployment went. OUTCOME is success or failure."""
    learnt = memoor.past.learn_deploy(outcome, environment, commit, remark)
    print_json(learnt._asdict()) if as_json else click.echo(f"Noted that {learnt.text}.")


def _note_waiting(memoor: "Memoor") -> None:
    if waiting := memoor.past.waiting:
        note(
            f"{waiting:,} passages are not embedded yet; `memoor index` does it now, and the MCP server in time."
        )


def _when(at: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(at))


@click.group(invoke_without_command=True)
@click.option(
    "--limit", "-n", default=20, type=click.IntRange(1), show_default=True, help="At most this many."
)
@reporting
def episodes(memoor: "Memoor", limit: int, as_json: bool) -> None:
    """List, show or erase the recorded sessions."""
    if click.get_current_context().invoked_subcommand:
        return
    found = memoor.past.episodes(limit)
    if as_json:
        print_json([episode.to_json() for episode in found])
        return
    for each in found:
        work = ", ".join(f"{name} {len(counts)}" for name, counts in each.work.items())
        click.echo(
            f"{click.style(each.session, bold=True)}  {_when(each.started)}  {each.host}  {each.branch}".rstrip()
        )
        click.echo(
            "".join(f"  {line}\n" for line in (each.title, work and click.style(work, dim=True)) if line),
            nl=False,
        )
    click.echo("" if found else "No session has been recorded yet.\n", nl=False)


@episodes.command()
@click.argument("session")
@reporting
def show(memoor: "Memoor", session: str, as_json: bool) -> None:
    """Show all that is recorded of one session."""
    episode = memoor.past.episode(session)
    if as_json:
        print_json(episode.to_json())
        return
    for turn in episode.turns:
        click.secho(f"{_when(turn.at)}  {turn.speaker}", bold=True)
        click.echo("\n".join(f"  {line}" for line in turn.text.splitlines()))
    for name, counts in episode.work.items():
        click.secho(name, bold=True)
        click.echo("\n".join(f"  {times} x {subject}" for subject, times in counts.items()))
    for each in episode.observations:
        click.echo(
            "" if each.kind == "change" else f"{click.style(each.kind, bold=True)}  {each.text}\n", nl=False
        )


@episodes.command()
@click.argument("session", required=False)
@click.option("--before", metavar="DATE", help="All that ended before this date.")
@click.option("--all", "everything", is_flag=True, help="Every episode of this project.")
@reporting
def purge(memoor: "Memoor", session: str | None, before: str | None, everything: bool, as_json: bool) -> None:
    """Erase episodes, with what was learnt from them, for good. Memories stay."""
    from memoor.base.words import count

    if [bool(session), bool(before), everything].count(True) != 1:
        raise click.UsageError("give one of SESSION, --before DATE and --all")
    purged, unreached = memoor.past.purge(session or None, before=before)
    print_json({"purged": purged, "unreached": unreached}) if as_json else click.echo(
        f"Erased {count(purged, 'episode')}."
    )
    for place in unreached:
        note(f"Out of memoor's reach: {place}.")
