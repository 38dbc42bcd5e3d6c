"""The least that a hand-written Python server must do for a networked tick.

It decodes each player's datagram, runs her casts on floor.py's actors, and sends each client one message with what
changed. It has no prediction layers, timelines, visibility or checks.
"""

import msgpack

from benchmarks import floor

COOLDOWN = ("Cooldown.Bolt", "Cooldown")
MANA, TAG, CUE = range(3)


class Server:
    def __init__(self, players):
        self.world = floor.World()
        self.actors = [floor.Actor(self.world, mana=1e7) for _ in range(players)]
        self.inboxes = [[] for _ in self.actors]
        self.outboxes = [[] for _ in self.actors]
        self.news = []
        self.ticks = 0

    def tell(self, *item):
        self.news.append(msgpack.packb(item))

    def tick(self):
        self.ticks += 1
        self.world.advance(1 / 60)
        verdicts = {}
        for number, inbox in enumerate(self.inboxes):
            for datagram in inbox:
                _, *keys = msgpack.unpackb(datagram)
                for key in keys:
                    verdicts[number] = (key, self.cast(number))
            inbox.clear()
        if self.news or verdicts:
            news = b"".join(self.news)
            self.news.clear()
            for number, outbox in enumerate(self.outboxes):
                outbox.append(msgpack.packb((self.ticks, verdicts.get(number))) + news)

    def cast(self, number):
        actor = self.actors[number]
        if not actor.cast("mana", 30.0, COOLDOWN, 0.499):
            return False
        self.world.later(0.499, self.tell, number, TAG, 0)
        self.tell(number, MANA, actor["mana"], TAG, 1, CUE, 1)
        return True


def feed(server):
    """Before each tick: every player sends her time, and twice a second a cast."""
    for number, inbox in enumerate(server.inboxes):
        casts = (server.ticks + number) % 30 == 0
        inbox.append(msgpack.packb([server.ticks, server.ticks // 30] if casts else [server.ticks]))
    for outbox in server.outboxes:
        outbox.clear()
