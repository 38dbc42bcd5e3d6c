"""Servers and clients. They do no I/O: time and bytes go in, and bytes come out through a `Link`."""

from gas.net.client import Client
from gas.net.link import Link
from gas.net.server import Player, Server
from gas.prediction.limits import Limits

__all__ = ["Client", "Limits", "Link", "Player", "Server"]
