"""`gas arena`. Every `gas --help` imports this, so the game is imported only once it is to be played."""

from __future__ import annotations

import importlib.util
import math
import re
import secrets
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import attrs
from typer import Option

import gas
from gas.cli.output import fail
from gas.cli.playing import PlayOptions, run_command, with_play_options
from gas.net import Game

from .options import Options

if TYPE_CHECKING:
    from .window import Window

__all__ = ["play"]

_KIT = ("attributes", "effects", "abilities", "cues")
_EXTRAS = {"shooter": ("numpy", "panda3d"), "net": ("cryptography", "qh3")}


def play(game: Game, window: Window | None = None) -> None:
    """Read the program's arguments, which are those of `gas arena`, play a `deathmatch`, and exit."""
    program = getattr(sys.modules["__main__"], "__file__", None)
    run_command(_command_for(lambda: (game, [program] if program else []), window))


def _command_for(load: Callable[[], tuple[Game, list[str]]], own: Window | None) -> Callable[..., None]:
    """`load` gives the game, and the code that a recording lists."""

    @with_play_options
    def arena(
        play: PlayOptions,
        dedicated: Annotated[
            bool, Option("--dedicated", help="No window: serve, or with --join, let a bot play.")
        ] = False,
        bots: Annotated[
            int | None, Option(min=0, max=15, help="How many bots the server runs: 3, or 0 if dedicated.")
        ] = None,
        level: Annotated[str | None, Option(help="The name of the level to start in.")] = None,
        kills: Annotated[
            int | None, Option(min=1, max=1_000_000, help="Play one round, to this many kills.")
        ] = None,
        seed: Annotated[int | None, Option(help="The world's seed; a secret one if not given.")] = None,
        record: Annotated[Path | None, Option(help="Record the match here, for `gas replay`.")] = None,
        size: Annotated[str | None, Option(metavar="WIDTHxHEIGHT", help="Of the window.")] = None,
        sensitivity: Annotated[float | None, Option(min=0.001, max=5, help="Degrees for each pixel.")] = None,
        mute: Annotated[bool, Option("--mute", help="Play no sound.")] = False,
    ) -> None:
        """Play a first-person game made of the shooter kit: alone against bots, or over a network."""
        if play.join is not None:
            _refuse(bots=bots, level=level, kills=kills, seed=seed, record=record)
        if dedicated and play.screenshot is not None:
            fail("--screenshot needs a window, and --dedicated has none")
        if dedicated and play.join is None:
            play = attrs.evolve(play, host=True)
        elif dedicated:
            play = attrs.evolve(play, name=play.name or f"bot {secrets.token_hex(2)}")
        play = play.checked()
        name = play.name
        if not (name.strip() and len(name) <= 64 and name.isprintable() and name != "server"):
            fail("a name is up to 64 printable characters, and is not blank or 'server'")
        if math.isnan(sensitivity or 0):
            fail("--sensitivity takes a number")
        pixels = None if size is None else _parse_size(size)
        _require_kit()
        is_networked = play.host or play.join is not None or play.rtt or play.loss
        _require_extras(["shooter", "net"] if is_networked else ["shooter"])

        options = Options(
            play=play,
            dedicated=dedicated,
            bots=(0 if dedicated else 3) if bots is None else bots,
            level=level,
            kills=kills,
            seed=secrets.randbits(63) if seed is None else seed,
            record=record,
        )
        window = None
        if not dedicated:
            from .window import Window  # only now is the renderer needed

            window = own or Window()
            window.size, window.sensitivity = pixels or window.size, sensitivity or window.sensitivity
            window.mute |= mute
        from .running import run

        run(*load(), options, window)

    return arena


def _load_arena() -> tuple[Game, list[str]]:
    from .game import CODE, game

    return game, [CODE]


arena = _command_for(_load_arena, None)


def _refuse(**options: object) -> None:
    for option, value in options.items():
        if value is not None:
            fail(f"--{option} does not apply with --join, as the server is another's")


def _parse_size(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"([0-9]{3,4})x([0-9]{3,4})", text)
    if match is None:
        fail(f"--size reads WIDTHxHEIGHT, each from 100 to 9999, such as 1920x1080, not {text!r}")
    return int(match[1]), int(match[2])


def _require_kit() -> None:
    """The kit's packages have plain names, which a user's own file can take. That file is never run."""
    home = Path(gas.__file__).resolve().parents[1]
    for name in _KIT:
        spec = importlib.util.find_spec(name)
        if spec is None or spec.origin is None:
            fail(f"the kit's package `{name}` is missing; install gas again")
        if Path(spec.origin).resolve().parent != home / name:
            fail(f"{spec.origin} hides the kit's package `{name}`; rename it, or run from another folder")


def _require_extras(extras: list[str]) -> None:
    if not all(importlib.util.find_spec(module) for extra in extras for module in _EXTRAS[extra]):
        fail(f'this needs more packages; in the folder of gas, run: pip install ".[{",".join(extras)}]"')
