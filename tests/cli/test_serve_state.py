"""`gas serve --state` when it is killed. Each server is on loopback, and stops by itself."""

import contextlib
import os
import random
import signal
import subprocess
import sys

import pytest

import gas
from gas.lab.loading import load_code

pytestmark = pytest.mark.skipif(os.name == "nt", reason="it needs POSIX signals")

GAME = """
import gas
from gas.net.state import keeper

class Bag(gas.AttributeSet):
    items = gas.Attribute(1000)
    trades = gas.Attribute(0)

class Give(gas.Ability):
    net = "server"

    async def activate(self):
        for other in self.owner.world.actors:
            if other is not self.owner:
                for actor, change in ((self.owner, -1), (other, 1)):
                    actor.set_base(Bag.items, actor[Bag.items] + change * len(self.owner.name))
                    actor.set_base(Bag.trades, actor[Bag.trades] + 1)

game = gas.net.Game(
    gas.Catalog(Bag, Give),
    on_start=lambda server: setattr(keeper, "INTERVAL", 0.02),  # so that a kill is likely to meet a write
    on_join=lambda player: player.spawn(attributes=[Bag], abilities=[Give]),
)
"""


def test_no_item_is_made_or_lost_when_a_server_is_killed_during_trades(tmp_path):
    (tmp_path / "game.py").write_text(GAME)
    (game,) = load_code([tmp_path / "game.py"])
    command = [
        sys.executable,
        "-m",
        "gas",
        "serve",
        "game.py",
        "--port=0",
        "--seconds=60",
        "--state=players.db",
    ]
    chance, trades = random.Random(1), 0
    for ending in (
        signal.SIGTERM,
        signal.SIGKILL,
        signal.SIGKILL,
        signal.SIGHUP,
        signal.SIGKILL,
        signal.SIGINT,
    ):
        with contextlib.ExitStack() as stack:
            server = stack.enter_context(
                subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True)
            )
            stack.callback(server.kill)
            invitation = server.stdout.readline().strip()
            clients = [
                stack.enter_context(
                    gas.net.Connection(invitation, game.game, name, identity=tmp_path / "key")
                )
                for name in ("al", "beatrice")
            ]
            one, other = (it.actor for it in clients)
            assert one[game.Bag.items] + other[game.Bag.items] == 2000
            assert one[game.Bag.trades] == other[game.Bag.trades] >= trades
            trades = one[game.Bag.trades]
            for _ in range(chance.randrange(10, 40)):
                for client in clients:
                    client.actor.activate(game.Give)
                    client.run(chance.uniform(0, 0.02))
            if ending != signal.SIGKILL:
                trades = one[game.Bag.trades]
            server.send_signal(ending if signal.getsignal(ending) != signal.SIG_IGN else signal.SIGTERM)
            assert server.wait(30) == (-ending if ending == signal.SIGKILL else 0)
    assert trades > 0


HOSTED = """
import resource
import gas

class Bag(gas.AttributeSet):
    items = gas.Attribute(0)

def on_start(server):
    (hero,) = server._roster.add_host("ann").actors
    print("items:", hero[Bag.items])
    hero.set_base(Bag.items, hero[Bag.items] + 1)
    {then}

game = gas.net.Game(gas.Catalog(Bag), on_start=on_start, on_join=lambda player: player.spawn(attributes=[Bag]))
"""


def test_a_last_write_that_fails_is_the_exit_status_and_the_good_state_stays(tmp_path, process):
    def serve(then, *options):
        (tmp_path / "game.py").write_text(HOSTED.format(then=then))
        done = process("serve", "game.py", "--port=0", "--seconds=0.2", "--state=players.db", *options)
        return done.returncode, (done.stdout + done.stderr).decode()

    assert serve("pass", "--record=match.gasrec")[0] == 0
    status, printed = serve("resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))")
    assert (status, "players.db: it cannot be read or written" in printed) == (2, True)
    assert "items: 1" in serve("pass")[1]


ON_A_MAP = """
import gas
from gas.topdown import Map, Missile, Placed, Walker, Zone

mud = gas.Effect("mud", gas.INFINITE, modifiers=[gas.Modifier(Walker.speed, "multiply", 0.5)])

def on_start(server):
    (hero,) = server._roster.add_host("ann").actors
    walker = Walker.of(hero)

    def report_and_go_on():
        print("state:", walker.position, walker.speed, [it.name for it in server.world.actors])
        walker.teleport((walker.position[0] + 4, 0))
        Missile("slow", speed=0.01).launch(hero, (0, 9))

    server.world.after(0.05, report_and_go_on)

space = Map(
    zones=[Zone("bog", [(3, -1), (5, -1), (5, 1), (3, 1)], mud)],
    actors=[Placed("imp", (0, -5))],
    kinds={"imp": lambda world, placed: world.spawn("imp", [Walker(placed.position)])},
)
game = gas.net.Game(
    gas.Catalog(), space=space, on_start=on_start, on_join=lambda player: player.spawn(attributes=[Walker((0, 0))])
)
"""


def test_a_walker_comes_back_to_its_place_and_its_zone_and_a_missile_does_not(tmp_path, process):
    (tmp_path / "game.py").write_text(ON_A_MAP)
    for state in ("(0.0, 0.0) 5.0", "(4.0, 0.0) 2.5", "(8.0, 0.0) 5.0"):
        done = process("serve", "game.py", "--port=0", "--seconds=0.3", "--state=players.db")
        assert f"state: {state} ['imp', 'ann']" in done.stdout.decode(), done.stderr
