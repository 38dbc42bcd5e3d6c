"""The real `Host` and `Connection`, with real QUIC, over an in-memory network on a virtual clock.

    net = VirtualNetwork(rtt=0.05, loss=0.05, seed=1)
    host = net.host(game)
    alice = net.join(host, game, "alice")
    net.pause(alice, 4)  # or the host; the process is not polled, and its socket fills
    net.run(10, each_frame=lambda: ...)

The seed decides every loss and delay. TLS draws its own random bytes, so a handshake's size varies a little.
"""

import itertools
import math
from collections import deque
from heapq import heappop, heappush
from random import Random

import attrs

from gas.net import Connection, Host, Server
from gas.net.quic.machine import Machine

HEADER_BYTES = 28
"""IPv4's and UDP's."""
SOCKET_PACKETS = 256
"""What a socket holds for a process that does not read it. The rest is lost."""


@attrs.define
class Path:
    """One direction between a client and the host: a router's queue, and then a wire that keeps order."""

    random: Random
    latency: float = 0.0
    jitter: float = 0.0
    loss: float = 0.0
    bandwidth: float = math.inf
    """Bits a second."""
    queue: int = 64_000
    """The bytes that may wait at the router."""
    mtu: int = 1472
    """The largest UDP payload that gets through."""
    down_until: float = 0.0
    lose_next: int = 0
    """So many of the next packets are lost."""
    sizes: list[int] = attrs.Factory(list)
    """Of every packet that was sent."""
    _free_at: float = 0.0
    _last_arrival: float = 0.0

    def arrival(self, size, now):
        """When a packet that is sent now arrives, or None."""
        self.sizes.append(size)
        if self.lose_next:
            self.lose_next -= 1
            return None
        waiting = (self._free_at - now) * self.bandwidth / 8 if self._free_at > now else 0
        if size > self.mtu or now < self.down_until or waiting + size > self.queue:
            return None
        self._free_at = max(now, self._free_at) + (size + HEADER_BYTES) * 8 / self.bandwidth
        if self.random.random() < self.loss:
            return None
        delay = self.latency + self.random.uniform(-self.jitter, self.jitter)
        self._last_arrival = max(self._last_arrival, self._free_at + delay)
        return self._last_arrival


class Process(Machine):
    """One program's machine, which is also its socket. A client's has the two paths, `up` and `down`."""

    def __init__(self, net, address):
        self.net, self.address = net, address
        self.program = self.server = self.up = self.down = None
        self.paused_until = 0.0
        self.sockets = 0
        self.inbox = deque()

    def now(self):
        return self.net.time

    def sleep(self, seconds):
        """In `Connection.join` or `run`, the other programs go on meanwhile."""
        self.net.pause(self.program, seconds + self.net.frame)
        self.net.run(max(seconds, self.net.frame))
        self.paused_until = 0.0

    def open(self, host, port, *, listen):
        self.server = None if listen else (host, port)
        self.sockets += 1
        return self, self.server or self.address

    def recvfrom(self, size):
        if not self.inbox:
            raise BlockingIOError
        return self.inbox.popleft()

    def send(self, data):
        self.sendto(data, self.server)

    def sendto(self, data, address):
        self.net.carry(data, self, self.net.processes[address])

    def close(self):
        self.sockets -= 1

    @property
    def closed(self):
        return not self.sockets


class VirtualNetwork:
    """Every program is polled once a frame. Conditions are `rtt` and the fields of `Path`."""

    def __init__(self, seed=0, frame_rate=60, **conditions):
        self.frame = 1 / frame_rate
        self.frames = 0
        self.processes = {}
        self._seed = seed
        self._conditions = conditions
        self._packets = []
        self._order = itertools.count()

    @property
    def time(self):
        # A little over, so that rounding never leaves a frame without its tick.
        return self.frames * self.frame * (1 + 1e-9)

    def host(self, game, **settings):
        process = self._start()
        server = game if isinstance(game, Server) else Server(game, seed=self._seed)
        process.program = Host(server, _machine=process, **settings)
        return process.program

    def connect(self, host, game, name="alice", **settings):
        """Begin to join a host, or by an invitation."""
        process = self._start()
        process.up, process.down = (
            Path(Random(f"{self._seed}/{len(self.processes)}/{way}")) for way in ("up", "down")
        )
        invitation = host.invitation if isinstance(host, Host) else host
        process.program = Connection(invitation, game, name, _machine=process, **settings)
        self.change(process.program, **self._conditions)
        return process.program

    def join(self, host, game, name="alice", **settings):
        """Connect, and run until the player is in or has been refused."""
        connection = self.connect(host, game, name, **settings)
        self.until(lambda: connection.joined or connection.left)
        return connection

    def of(self, program):
        return next(process for process in self.processes.values() if process.program is program)

    def change(self, connection, rtt=None, **conditions):
        """Set conditions in both directions. For one, set them on `of(connection).up` or `.down`."""
        if rtt is not None:
            conditions["latency"] = rtt / 2
        for path in (self.of(connection).up, self.of(connection).down):
            for name, value in conditions.items():
                setattr(path, name, value)

    def outage(self, connection, seconds):
        self.change(connection, down_until=self.time + seconds)

    def move(self, connection):
        """Give a client a new port, as a NAT may. What is sent to the old one still reaches it."""
        process = self.of(connection)
        process.address = ("127.0.0.1", 1000 + len(self.processes))
        self.processes[process.address] = process

    def pause(self, program, seconds):
        self.of(program).paused_until = self.time + seconds

    def is_paused(self, program):
        return self.time < self.of(program).paused_until

    def step(self):
        self.frames += 1
        for process in dict.fromkeys(self.processes.values()):
            while self._packets and self._packets[0][0] <= self.time:
                _, _, data, sender, receiver = heappop(self._packets)
                if len(receiver.inbox) < SOCKET_PACKETS:
                    receiver.inbox.append((data, sender.address))
            if not process.closed and self.time >= process.paused_until:
                process.program.poll()

    def run(self, seconds, each_frame=lambda: None):
        for _ in range(round(seconds / self.frame)):
            each_frame()
            self.step()

    def until(self, done, within=30):
        """Run until something holds, and give the seconds that it took."""
        start = self.time
        while not done():
            assert self.time - start < within, f"it did not happen within {within} s"
            self.step()
        return self.time - start

    def carry(self, data, sender, receiver):
        arrival = (sender.up or receiver.down).arrival(len(data), self.time)
        if arrival is not None:
            heappush(self._packets, (arrival, next(self._order), data, sender, receiver))

    def _start(self):
        address = ("127.0.0.1", 1000 + len(self.processes))
        self.processes[address] = Process(self, address)
        return self.processes[address]
