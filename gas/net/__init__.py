"""Servers and clients, which do no I/O, and the `Host` and `Connection` that put them on a network."""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING

from gas._prediction.limits import Limits
from gas.net.client import Client
from gas.net.invitation import Invitation
from gas.net.link import Link, NetworkError
from gas.net.player import Player
from gas.net.playing import PlaySession, open_session
from gas.net.server import Game, Server

if TYPE_CHECKING:
    from gas.net.quic.connection import Connection
    from gas.net.quic.host import Host
    from gas.net.state.file import StateFile
else:

    def __getattr__(name: str) -> object:
        """The first two need the extra `net`, and the last needs SQLite. The lab must work without either."""
        if name in ("Connection", "Host"):
            return getattr(importlib.import_module(f"gas.net.quic.{name.lower()}"), name)
        if name == "StateFile":
            return importlib.import_module("gas.net.state.file").StateFile
        raise AttributeError(f"module 'gas.net' has no attribute {name!r}")


__all__ = [
    "Client",
    "Connection",
    "Game",
    "Host",
    "Invitation",
    "Limits",
    "Link",
    "NetworkError",
    "PlaySession",
    "Player",
    "Server",
    "StateFile",
    "open_session",
]
