"""The `memoor` command. Exit status: 0; 1 when `check` or `doctor` finds a fault; 2 for an error."""

import io
import os
import sys

import click

from memoor import __version__
from memoor.base.errors import MemoorError, StorageError
from memoor.cli import configuring, exploring, installing, learning, reading, upkeep, writing
from memoor.cli.common import place_options

_SECTIONS: dict[str, list[click.Command]] = {
    "Set up": [installing.init, upkeep.doctor, installing.uninstall, configuring.config, configuring.project],
    "Remember": [
        writing.remember,
        writing.edit,
        writing.confirm,
        writing.share,
        writing.forget,
        writing.restore,
    ],
    "Look": [reading.recall, reading.list_memories, reading.show, reading.brief, reading.log, upkeep.check],
    "Code": [exploring.symbol, exploring.search, exploring.context],
    "The past": [learning.learn, learning.episodes],
    "Other": [writing.import_file, writing.export, upkeep.index, installing.mcp, installing.completion],
}


class _Sectioned(click.Group):
    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, commands in _SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl([(f"{each.name:<10}", each.get_short_help_str(80)) for each in commands])


@click.group(
    cls=_Sectioned,
    commands=[command for section in _SECTIONS.values() for command in section],
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@place_options(hidden=False)
@click.version_option(__version__, prog_name="memoor")
def memoor() -> None:
    """Memory for coding assistants, moored to the code. Start with `memoor init`."""
    context = click.get_current_context()
    if not context.invoked_subcommand:
        click.echo(context.get_help())


def main() -> None:
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        sys.exit(memoor.main(prog_name="memoor", standalone_mode=False, windows_expand_args=False))
    except click.ClickException as error:
        context = getattr(error, "ctx", None)
        _fail(error.format_message() + (f" (see `{context.command_path} --help`)" if context else ""))
    except click.Abort:
        sys.exit(130)
    except MemoorError as error:
        _fail(str(error))
    except OSError as error:
        _fail(str(StorageError(error)))
    except Exception as error:  # Python would exit 1, which CI takes for a stale memory
        if os.environ.get("MEMOOR_DEBUG"):
            raise
        _fail(f"unexpected {type(error).__name__}: {error}; please report it, as shown with MEMOOR_DEBUG=1")


def _fail(message: str) -> None:
    from memoor.base.redaction import scrub

    click.echo(f"memoor: {' '.join(scrub(message).text.splitlines())}", err=True)
    sys.exit(2)
