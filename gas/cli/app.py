"""The commands, put together."""

from __future__ import annotations

import importlib
from collections.abc import Callable, Sequence
from typing import Annotated

import typer

from gas.cli.output import fail, say

GROUP = "gas.commands"
_OWN = ("run", "fuzz", "sweep", "replay", "new", "serve")
"""The built-in commands. Each is a function in the module of the same name."""


def make_app(arguments: Sequence[str]) -> typer.Typer:
    """Only the commands that these arguments may need are imported."""
    app = typer.Typer(no_args_is_help=True, pretty_exceptions_enable=False)
    app.callback()(_options)
    first = arguments[0] if arguments else ""
    for name in [first] if first in _OWN else _OWN:
        app.command(name)(getattr(importlib.import_module(f"gas.cli.{name}"), name))
    if first not in (*_OWN, "--version"):
        _add_others(app)
    return app


def _add_others(app: typer.Typer) -> None:
    from importlib.metadata import entry_points

    for entry in sorted(entry_points(group=GROUP), key=lambda entry: entry.name):
        if entry.name in _OWN:
            continue
        try:
            command = entry.load()
        except Exception as error:  # one broken package must not take the other commands with it
            anything = {"allow_extra_args": True, "ignore_unknown_options": True}
            stand_in = _broken(f"`gas {entry.name}` cannot be loaded from {entry.value}: {error}")
            app.command(entry.name, help="Cannot be loaded. Run it to see why.", context_settings=anything)(
                stand_in
            )
        else:
            if isinstance(command, typer.Typer):
                app.add_typer(command, name=entry.name)
            else:
                app.command(entry.name)(command)


def _broken(message: str) -> Callable[[], None]:
    def command() -> None:
        fail(message)

    return command


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import PackageNotFoundError, version

        try:
            say(f"gas {version('gameplay-ability-system')}")
        except PackageNotFoundError:
            say("gas (not installed, so of no known version)")
        raise typer.Exit


def _options(
    version: Annotated[
        bool, typer.Option("--version", help="Print the version.", callback=_print_version, is_eager=True)
    ] = False,
) -> None:
    """Run a game's abilities over simulated networks, and see what each machine did."""
