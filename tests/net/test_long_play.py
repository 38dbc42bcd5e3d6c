"""What a server keeps does not depend on how long it has run, or on who has come and gone."""

import gc
import tracemalloc
import weakref

import gas
from tests.game import Vitals, change, haste

grow = change(Vitals.gold, 1)


class Bolt(gas.Ability):
    input = "fire"
    repeat = True
    cooldown = gas.Effect("bolt cooldown", 0.1, granted_tags="Cooldown.Bolt")

    async def activate(self):
        self.commit()
        self.hold(haste)
        await self.wait(0.05)
        async with self.prediction_window():
            self.owner.apply(grow)
            self.cue("Cue.Bolt")


def test_memory_is_flat_while_a_player_casts_without_end():
    lab = gas.Lab(rtt=0.1, tick_rate=20, trace=False)
    alice, _ = lab.join("alice", [Vitals], [Bolt]), lab.join("bob")
    alice.client.press("fire")
    lab.run(5)
    sizes = []

    tracemalloc.start()
    try:
        for _ in range(3):
            lab.run(5)
            gc.collect()
            sizes.append(tracemalloc.get_traced_memory()[0])
    finally:
        tracemalloc.stop()

    assert alice.server[Vitals.gold] > 190
    # A leak grows in both stretches of 50 casts. A table that is rebuilt grows in one.
    assert min(sizes[1] - sizes[0], sizes[2] - sizes[1]) < 50 * 32


class Wire:
    """One direction of a perfect link."""

    backlog = 0

    def send(self, data, reliable):
        self.receive(data)


def test_a_server_keeps_nothing_of_a_player_who_has_left():
    game = gas.net.Game(
        gas.Catalog(Vitals, Bolt, haste, grow), on_join=lambda it: it.spawn(it.name, [Vitals], [Bolt])
    )
    server, up, down = gas.net.Server(game, seed=0), Wire(), Wire()
    player = server.connect(down)
    up.receive = player.receive
    client = gas.net.Client("alice", up, game)
    down.receive = client.receive
    for tick in range(40):
        if tick == 10:
            client.world.actors[0].press("fire")
        client.flush()
        server.tick()
        client.tick()
    assert server.world.actors[0][Vitals.gold] > 0
    kept = [weakref.ref(it) for it in (down, server.world.actors[0].attributes(Vitals))]

    player.disconnect("left")
    for _ in range(120):
        server.tick()
    del player, client, up, down
    gc.collect()

    assert [ref() for ref in kept] == [None, None]
