"""A real server, in a process of its own, with 64 clients on loopback."""

import multiprocessing
import socket
import statistics
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import gas
from benchmarks.measure import Line, timing
from benchmarks.network import Bolt, Vitals
from gas.net import Connection, Game, Host

PLAYERS, SECONDS = 64, 5


def on_join(player):
    player.spawn(None, [Vitals], [Bolt])


GAME = Game(gas.Catalog(Vitals, Bolt), on_join=on_join)


def serve(pipe):
    sent, send = [], socket.socket.sendto
    socket.socket.sendto = lambda self, data, address: sent.append(len(data)) or send(self, data, address)
    with Host(GAME, max_players=PLAYERS, timeout=30) as host:
        pipe.send(str(host.invitation))
        host.run(60, until=pipe.poll)
        sent.clear()
        ticks, began = timing(host.server), time.process_time()
        mana = sum(it[Vitals.mana] for it in host.server.world.actors)
        host.run(SECONDS)
        casts = (mana - sum(it[Vitals.mana] for it in host.server.world.actors)) / 30
        pipe.send(
            ((time.process_time() - began) / len(ticks), statistics.fmean(ticks), sum(sent), len(sent), casts)
        )


def loopback(scale):
    ours, theirs = multiprocessing.Pipe()
    server = multiprocessing.Process(target=serve, args=(theirs,), daemon=True)
    server.start()
    with ExitStack() as stack:
        invitation, keys, clients = ours.recv(), Path(stack.enter_context(tempfile.TemporaryDirectory())), []

        def poll(seconds, until=lambda: False):
            end = time.monotonic() + seconds
            while time.monotonic() < end and not until():
                [client.poll() for client in clients]
                time.sleep(0.001)

        for number in range(PLAYERS):
            clients.append(Connection(invitation, GAME, f"player {number}", identity=keys / "key"))
            stack.callback(clients[-1].close)
            poll(10, until=lambda: clients[-1].joined)
        for client in clients:
            client.actor.press("cast")
            poll(0.5 / PLAYERS)
        ours.send("measure")
        poll(SECONDS + 10, until=ours.poll)
        whole, game, size, packets, casts = ours.recv()
    server.join(10)
    what = f"A real server's tick: {PLAYERS} clients on loopback, {casts / SECONDS:.0f} casts a second"
    yield Line(what, f"{whole * 1e3:.2f} ms", f"{game * 1e3:.2f} ms of it in `tick`")
    each = PLAYERS * SECONDS
    yield Line(
        "  UDP payload down to each client",
        f"{size / each / 1e3:.2f} kB/s",
        f"{packets / each:.0f} packets/s",
    )
