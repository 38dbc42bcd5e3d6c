"""The commands, put together."""

from __future__ import annotations

import gc
import importlib
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Option
from typer.core import TyperCommand, TyperGroup

from gas.cli.output import fail, say

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

GROUP = "gas.commands"
_OWN = ("run", "lint", "graph", "explore", "fuzz", "sweep", "replay", "new", "serve", "schema")
"""The built-in commands. Each is a function in the module of the same name."""


def make_app(arguments: Sequence[str]) -> typer.Typer:
    """If the arguments name a command, only that one is imported. Otherwise all are, for the help to list."""
    app = typer.Typer(cls=_Group, no_args_is_help=True, pretty_exceptions_enable=False)
    app.callback()(_options)
    first = arguments[0] if arguments else ""
    if first == "--version":
        return app
    others = {} if first in _OWN else _entry_points()
    names = dict.fromkeys([*_OWN, *sorted(others)])
    for name in [first] if first in names else names:
        if name in _OWN:
            app.command(name)(getattr(importlib.import_module(f"gas.cli.{name}"), name))
        else:
            _add_entry_point(app, others[name])
    return app


class _Group(TyperGroup):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        _hide_flag_types(self, ctx)
        return super().parse_args(ctx, args)


class PlainFlags(TyperCommand):
    """The same, for a program that is a single command."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        _hide_flag_types(self, ctx)
        return super().parse_args(ctx, args)


def _hide_flag_types(command: Any, context: Any) -> None:
    """Typer's help would print `<bool>` beside each flag, as if it took a value."""
    for parameter in command.get_params(context):
        if getattr(parameter, "is_flag", False):
            parameter.metavar = ""
    for inner in getattr(command, "commands", {}).values():
        _hide_flag_types(inner, context)


def _entry_points() -> dict[str, EntryPoint]:
    from importlib import metadata  # it is slow to import, and a built-in command does not need it

    return {entry.name: entry for entry in metadata.entry_points(group=GROUP)}


def _add_entry_point(app: typer.Typer, entry: EntryPoint) -> None:
    try:
        command = entry.load()
    except Exception as error:  # one broken package must not stop the other commands
        message = f"`gas {entry.name}` cannot be loaded from {entry.value}: {error}"
        anything = {"allow_extra_args": True, "ignore_unknown_options": True}
        add = app.command(entry.name, help="Cannot be loaded. Run it to see why.", context_settings=anything)
        add(lambda: fail(message))
        return
    if isinstance(command, typer.Typer):
        app.add_typer(command, name=entry.name)
    else:
        app.command(entry.name)(command)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib import metadata

        try:
            say(f"gas {metadata.version('gameplay-ability-system')}")
        except metadata.PackageNotFoundError:
            say("gas (not installed, so of no known version)")
        raise typer.Exit


def _options(
    version: Annotated[
        bool, Option("--version", help="Print the version.", callback=_print_version, is_eager=True)
    ] = False,
) -> None:
    """Run a game's abilities over simulated networks, and see what each machine did."""
    # This runs after the imports and before the command. What is loaded by now is never garbage, and
    # searching it for cycles, during the run and again at exit, would take a tenth of a short run's time.
    gc.freeze()
