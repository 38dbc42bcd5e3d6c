"""Playing alone, hosting and joining, behind one front. Whatever draws a game need not know which it is."""

from __future__ import annotations

import contextlib
import secrets
import time
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

import attrs

from gas._base.errors import UsageError
from gas._core.system import AbilitySystem
from gas._world import World
from gas.net.client import Client
from gas.net.link import NetworkError
from gas.net.server import Game, Server

if TYPE_CHECKING:
    from gas.net.quic.connection import Connection

_MOST_CATCH_UP = 0.25


@attrs.define
class PlaySession:
    """This machine's part in a game, whether it plays alone, hosts or has joined. `open_session` makes one."""

    game: Game
    world: World
    """The client's world if somebody plays here, and otherwise the server's."""
    poll: Callable[[], object]
    """Call this at each frame. It runs the ticks that are due, and never waits."""
    me: AbilitySystem | None = None
    """The first actor that the player owns, or None if only a server runs here."""
    server: Server | None = None
    """The server, if it runs in this process."""
    client: Client | None = None
    """The client, if somebody plays here."""
    invitation: str | None = None
    """The server's invitation as text, or None if the session has no socket."""

    @property
    def left(self) -> str | None:
        """Why the player is out of the game, or None while it is in."""
        return None if self.client is None else self.client.left

    @property
    def reconnecting(self) -> bool:
        """Whether the client has lost its connection, and is trying to get it back."""
        return self.client is not None and self.client.reconnecting


@contextlib.contextmanager
def open_session(
    game: Game,
    name: str | None,
    *,
    host: bool = False,
    join: str | None = None,
    address: str = "127.0.0.1",
    port: int = 7777,
    rtt: float = 0,
    loss: float = 0,
    make_server: Callable[[], Server] | None = None,
) -> Iterator[PlaySession]:
    """Open a `PlaySession` for a `with` block: join the invitation `join`, or else run a server here.

    With `host`, others can join that server.

    The player `name` is a client even of its own server, so it predicts, and is told only what others would be.
    With no name, only the server runs. `rtt` and `loss` go under this player, or with no name under all.
    `make_server` is called once the port has been bound, so that a failure to listen overwrites no recording.
    """
    if join is not None and (host or name is None):
        raise UsageError("to join another's server, give a name and leave out `host`")
    make_server = make_server or (lambda: Server(game, seed=secrets.randbits(63)))
    if join is None and not (host or rtt or loss):
        yield _without_socket(make_server(), name)
        return

    from gas.net import Connection, Host  # only now is the extra `net` needed

    with contextlib.ExitStack() as stack:
        own = None
        if join is None:
            address, port = (address, port) if host else ("127.0.0.1", 0)
            lag, lost = (rtt, loss) if name is None else (0, 0)
            own = stack.enter_context(Host(game, address=address, port=port, rtt=lag, loss=lost))
            own.server, join = make_server(), str(own.invitation)
        if name is None:
            assert own is not None
            yield PlaySession(game, own.server.world, own.poll, server=own.server, invitation=join)
            return
        # A host that listens everywhere puts its machine's name in the invitation, which may not resolve here.
        nearest = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(address)
        where = attrs.evolve(own.invitation, host=nearest) if own and nearest else join
        connection = Connection(where, game, name, rtt=rtt, loss=loss)
        stack.callback(connection.close)
        poll = _join(connection, own.poll if own else lambda: None)
        server = own.server if own else None
        yield PlaySession(game, connection.world, poll, connection.actor, server, connection.client, join)


def _join(connection: Connection, poll_server: Callable[[], None]) -> Callable[[], None]:
    """Wait until the player is in the game, and give the function that polls both ends."""

    def poll() -> None:
        poll_server()
        connection.poll()

    while not connection.joined and connection.left is None:
        poll()
        time.sleep(0.002)
    connection.join()  # it raises the reason for a refusal
    return poll


def _without_socket(server: Server, name: str | None) -> PlaySession:
    if name is None:
        return PlaySession(
            server.game, server.world, _Metronome(server.tick, server.tick_rate), server=server
        )
    up, down = _Queue(), _Queue()
    player, client = server.connect(down), Client(name, up, server.game)

    def tick() -> None:
        client.flush()
        up.deliver(player.receive)
        server.tick()
        down.deliver(client.receive)
        client.tick()

    while not client.joined and client.left is None:
        tick()
    if not client.actors:
        raise NetworkError(f"{name} could not join: {client.left or 'the server spawned no actor'}")
    poll = _Metronome(tick, server.tick_rate)
    return PlaySession(server.game, client.world, poll, client.actors[0], server, client)


class _Queue:
    """A link within one process."""

    backlog = 0

    def __init__(self) -> None:
        self._sent: list[bytes] = []

    def send(self, data: bytes, reliable: bool) -> None:
        self._sent.append(data)

    def deliver(self, receive: Callable[[bytes], None]) -> None:
        sent, self._sent = self._sent, []
        for data in sent:
            receive(data)


class _Metronome:
    """Ticks a game that has no socket. Nobody else is waiting, so time that a stall took is let go."""

    def __init__(self, tick: Callable[[], None], rate: int) -> None:
        self._tick, self._seconds = tick, 1 / rate
        self._ticked_to = time.perf_counter()

    def __call__(self) -> None:
        now = time.perf_counter()
        self._ticked_to = max(self._ticked_to, now - max(_MOST_CATCH_UP, self._seconds))
        while self._ticked_to + self._seconds <= now:
            self._ticked_to += self._seconds
            self._tick()
