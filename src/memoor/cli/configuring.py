"""Commands for settings and for a project's identity."""

from typing import TYPE_CHECKING

import click

from memoor.cli.common import print_json, reporting, with_memoor

if TYPE_CHECKING:
    from memoor.api import Memoor
    from memoor.base.project import Project


def _setting_names(_context: click.Context, _parameter: click.Parameter, start: str) -> list[str]:
    from memoor.base.settings import DESCRIPTIONS

    return [name for name in DESCRIPTIONS if name.startswith(start)]


_name = click.argument("name", shell_complete=_setting_names)
_everywhere = click.option(
    "--global", "everywhere", is_flag=True, help="For all your projects, not just this one."
)


def _spelled(value: object) -> str:
    if isinstance(value, tuple):
        return ", ".join(value)
    return ("on" if value else "off") if isinstance(value, bool) else str(value)


@click.group(invoke_without_command=True)
@reporting
def config(memoor: "Memoor", as_json: bool) -> None:
    """Show or change settings."""
    from memoor.base.settings import DESCRIPTIONS

    values = memoor.settings()._asdict()
    if as_json:
        print_json(values)
        return
    for name, value in values.items():
        click.echo(
            f"{click.style(name, bold=True)} = {_spelled(value)}\n  {click.style(DESCRIPTIONS[name], dim=True)}"
        )


@config.command()
@_name
@reporting
def get(memoor: "Memoor", name: str, as_json: bool) -> None:
    """Print one setting."""
    from memoor.base.settings import check_name

    check_name(name)
    value = getattr(memoor.settings(), name)
    print_json(value) if as_json else click.echo(_spelled(value))


@config.command("set")
@_name
@click.argument("value")
@_everywhere
@with_memoor
def set_value(memoor: "Memoor", name: str, value: str, everywhere: bool) -> None:
    """Change a setting."""
    memoor.configure(name, value, everywhere=everywhere)
    click.echo(f"{name} = {_spelled(getattr(memoor.settings(), name))}")


@config.command()
@_name
@_everywhere
@with_memoor
def unset(memoor: "Memoor", name: str, everywhere: bool) -> None:
    """Return a setting to its default."""
    memoor.configure(name, None, everywhere=everywhere)
    click.echo(f"{name} = {_spelled(getattr(memoor.settings(), name))}")


@click.group(invoke_without_command=True)
@reporting
def project(memoor: "Memoor", as_json: bool) -> None:
    """Show which memory this checkout uses, or change that."""
    _print_project(memoor.project, as_json)


def _print_project(shown: "Project", as_json: bool) -> None:
    from memoor.assist.activation import is_active

    facts = {
        "id": shown.id,
        "name": shown.name,
        "root": shown.root,
        "store": shown.folder,
        "hooks": is_active(shown),
    }
    if as_json:
        print_json(facts)
    else:
        click.echo("\n".join(f"{name:<6} {_spelled(value)}" for name, value in facts.items()))


@project.command("list")
@reporting
def list_projects(memoor: "Memoor", as_json: bool) -> None:
    """List the store's projects, and where each was seen."""
    from memoor.base.project import all_keys, places

    seen = places(memoor.project.home)
    rows = [
        {
            "id": other.id,
            "name": other.name,
            "places": [each["path"] for each in seen if each["key"] == other.key],
        }
        for other in (memoor.project._replace(key=key) for key in all_keys(memoor.project.home))
    ]
    if as_json:
        print_json(rows)
        return
    for row in rows:
        click.echo(f"{row['id']}  {row['name']}  {click.style(', '.join(row['places']), dim=True)}")


@project.command()
@click.argument("other")
@reporting
def link(memoor: "Memoor", other: str, as_json: bool) -> None:
    """Use the memory of OTHER: a project's id, name or folder.

    The memory used so far stays in the store; `export` before and `import` after to bring it along.
    """
    from memoor.api import setup

    _print_project(setup.link(memoor, other), as_json)


@project.command()
@reporting
def split(memoor: "Memoor", as_json: bool) -> None:
    """Give this checkout a new, empty memory of its own."""
    from memoor.api import setup

    _print_project(setup.split(memoor), as_json)
