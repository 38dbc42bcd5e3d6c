"""Servers and clients, which do no I/O, and the `Host` and `Connection` that put them on a network."""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING

from gas._prediction.limits import Limits
from gas.net.client import Client
from gas.net.invitation import Invitation
from gas.net.link import Link, NetworkError
from gas.net.player import Player
from gas.net.server import Game, Server

if TYPE_CHECKING:
    from gas.net.quic.connection import Connection
    from gas.net.quic.host import Host
else:

    def __getattr__(name: str) -> object:
        """These two need the extra `net`, and the lab must work without it."""
        if name in ("Connection", "Host"):
            return getattr(importlib.import_module(f"gas.net.quic.{name.lower()}"), name)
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
    "Player",
    "Server",
]
