"""`gas arena`. Every `gas --help` imports this, so the game is imported only once it is to be played."""

from __future__ import annotations

import importlib.util
import math
import re
import secrets
from pathlib import Path
from typing import Annotated

import typer

import gas
from gas.cli.output import fail, reporting_errors

from .options import Options

_KIT = ("attributes", "effects", "abilities", "cues")
_EXTRAS = {"shooter": ("numpy", "panda3d"), "net": ("cryptography", "qh3")}


def arena(
    bots: Annotated[
        int | None, typer.Option(min=0, max=15, help="How many bots the server runs: 3, or 0 if dedicated.")
    ] = None,
    level: Annotated[str | None, typer.Option(help="Where to start: yard, or depot.")] = None,
    name: Annotated[str | None, typer.Option(help="Your name in the game.")] = None,
    host: Annotated[bool, typer.Option("--host", help="Let others join, and print an invitation.")] = False,
    join: Annotated[str | None, typer.Option(metavar="INVITATION", help="Play on another's server.")] = None,
    dedicated: Annotated[
        bool, typer.Option("--dedicated", help="No window: serve, or with --join, let a bot play.")
    ] = False,
    address: Annotated[
        str | None, typer.Option(help="Where to listen: 127.0.0.1, or 0.0.0.0 to let other machines in.")
    ] = None,
    port: Annotated[
        int | None, typer.Option(min=0, max=65535, help="The UDP port: 7777, or 0 for a free one.")
    ] = None,
    rtt: Annotated[float, typer.Option(min=0, max=2, help="Seconds of round trip to add.")] = 0,
    loss: Annotated[float, typer.Option(min=0, max=0.5, help="The chance that a packet is lost.")] = 0,
    seed: Annotated[int | None, typer.Option(help="The world's seed; a secret one if not given.")] = None,
    record: Annotated[Path | None, typer.Option(help="Record the match here, for `gas replay`.")] = None,
    seconds: Annotated[float | None, typer.Option(min=0, help="Stop after this long.")] = None,
    kills: Annotated[
        int | None, typer.Option(min=1, max=1_000_000, help="End the match once somebody has this many.")
    ] = None,
    screenshot: Annotated[Path | None, typer.Option(help="Save the last frame as this PNG file.")] = None,
    size: Annotated[str, typer.Option(metavar="WIDTHxHEIGHT", help="Of the window.")] = "1280x720",
    sensitivity: Annotated[float, typer.Option(min=0.001, max=5, help="Degrees for each pixel.")] = 0.12,
    mute: Annotated[bool, typer.Option("--mute", help="Play no sound.")] = False,
) -> None:
    """Play a first-person game made of the shooter kit: alone against bots, or over a network."""
    if any(math.isnan(number) for number in (rtt, loss, sensitivity, seconds or 0)):
        fail("--rtt, --loss, --seconds and --sensitivity take numbers")
    if join is not None:
        _refuse(
            "does not apply with --join, as the server is another's",
            host=host or None,
            bots=bots,
            level=level,
            address=address,
            port=port,
            kills=kills,
            seed=seed,
            record=record,
        )
    elif not (host or dedicated):
        _refuse("needs --host or --dedicated, or nobody can join", address=address, port=port)
    if name is not None and not (
        name.strip() and len(name) <= 64 and name.isprintable() and name != "server"
    ):
        fail("a name is up to 64 printable characters, and is not blank or 'server'")
    if screenshot is not None:
        _check_screenshot(screenshot, dedicated)
    window = _parse_size(size)
    _require_kit()
    _require_extras(
        ["shooter", "net"] if host or dedicated or join is not None or rtt or loss else ["shooter"]
    )

    options = Options(
        name=name
        or ("player" if join is None else f"{'bot' if dedicated else 'guest'} {secrets.token_hex(2)}"),
        bots=(0 if dedicated else 3) if bots is None else bots,
        level="yard" if level is None else level,
        host=host,
        join=join,
        dedicated=dedicated,
        address="127.0.0.1" if address is None else address,
        port=7777 if port is None else port,
        rtt=rtt,
        loss=loss,
        seed=secrets.randbits(63) if seed is None else seed,
        record=record,
        seconds=math.inf if seconds is None else seconds,
        kills=kills,
        screenshot=screenshot,
        size=window,
        sensitivity=sensitivity,
        mute=mute,
    )
    with reporting_errors():
        from .running import run

        run(options)


def _refuse(reason: str, **options: object) -> None:
    for option, value in options.items():
        if value is not None:
            fail(f"--{option} {reason}")


def _check_screenshot(path: Path, dedicated: bool) -> None:
    if dedicated:
        fail("--screenshot needs a window, and --dedicated has none")
    if path.suffix.lower() != ".png" or not path.parent.is_dir() or path.is_dir():
        fail(f"--screenshot takes a .png file in a folder that exists, not {path}")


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
