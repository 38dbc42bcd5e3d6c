"""What gas has written must open in every later release. `samples/` has one of each kind and version.

A new version wants a new sample, which `ACCEPT` makes. No run changes a sample that is there.
"""

from pathlib import Path

import attrs
import msgpack
import pytest

import gas
from abilities.inventory import Inventory
from gas._state import saves
from gas.lab import golden, scenario
from gas.lab.golden import UPDATE_FLAG, golden_fault, write_golden
from gas.lab.recorder import frames
from gas.lab.recording import RecordedServer, replay
from gas.net import Client, Game, Server, wire
from tests.release.samples import game

SAMPLES = Path(__file__).with_name("samples")
ACCEPT = f"python dev.py test tests/release {UPDATE_FLAG}"


@pytest.fixture
def sample(accepting):
    """The path of the present version's sample, which `make` writes if it is missing and that was asked for."""

    def sample(name, make):
        path = SAMPLES / name
        if accepting and not path.exists():
            make(path)
        assert path.exists(), f"this version has no sample; make {name} with: {ACCEPT}"
        return path

    return sample


def with_earlier(path):
    return sorted(SAMPLES.glob(f"{path.stem.rpartition('-')[0]}-[0-9]*{path.suffix}"))


def walker():
    from tests.release.samples import walker

    return walker


def walking_game():
    return Game(
        gas.Catalog(game.catalog, walker()),
        on_join=lambda player: player.spawn(attributes=[walker().Walker]).give_set(game.mage),
        space=gas.scene.Levels(gas.scene.load_level(SAMPLES / "level-1-floor.toml")),
    )


@attrs.define
class Way:
    """One direction of a link, which takes a tick and notes what it carries."""

    name: str
    noted: list[str]
    waiting: list[bytes] = attrs.Factory(list)
    backlog: int = 0

    def send(self, data, reliable):
        self.noted.append(f"{self.name} {'stream' if reliable else 'datagram'} {data.hex()}")
        self.waiting.append(data)

    def deliver(self, receive):
        while self.waiting:
            receive(self.waiting.pop(0))


def play_a_match(server):
    """A client joins, casts, is refused, shouts and is thrown out. It gives each message as a line."""
    lines = []
    up, down = Way("up", lines), Way("down", lines)
    client, player = Client("zoë", up, server.game), server.connect(down)

    def run(ticks):
        for _ in range(ticks):
            client.flush()
            up.deliver(player.receive)
            server.tick()
            down.deliver(client.receive)
            client.tick()

    run(5)
    (mine,), (theirs,) = client.actors, player.actors
    if server.game.space is not None:
        mine.steer(forward=1)
    mine.press("fire")
    run(20)
    mine.release("fire")
    mine.activate(game.Guard)
    mine.send_event("Event.Shout", game.Shout(3))
    theirs.set(game.Vitals.mood, game.Mood.ANGRY)
    run(30)
    mine.cancel(game.Guard)
    theirs.apply(game.stun)
    mine.activate(game.Fireball)
    run(5)
    player.disconnect("the match is over")
    run(1)
    return lines


GAMES = {"plain": lambda: game.game, "level": walking_game}


@pytest.mark.parametrize("kind", GAMES)
def test_the_wire_changes_only_with_its_version(sample, kind):
    text = "".join(f"{line}\n" for line in play_a_match(Server(GAMES[kind](), seed=7)))
    path = sample(f"wire-{kind}-{wire.PROTOCOL}.txt", lambda path: path.write_bytes(text.encode()))
    assert text == path.read_text(encoding="ascii"), (
        f"if this is meant, raise wire.PROTOCOL and run: {ACCEPT}"
    )


@pytest.mark.parametrize("protocol", [wire.PROTOCOL - 1, wire.PROTOCOL + 1])
def test_a_client_of_another_protocol_is_told_so_whatever_else_its_hello_holds(protocol):
    server, down = Server(game.game, seed=0), Way("down", [])
    server.connect(down).receive(msgpack.packb([0, protocol, {"something": "else"}]))
    server.tick()
    reason = f"the server speaks protocol {wire.PROTOCOL}, and the client {protocol}"
    assert [msgpack.unpackb(data) for data in down.waiting] == [[5, reason]]


def replayed(path, *definitions):
    result = replay(path, definitions)
    assert (result.difference, result.cut_at, result.errors) == (None, None, ()), path.name
    return result


@pytest.mark.parametrize("kind", GAMES)
def test_the_recordings_of_a_server_replay(sample, kind):
    def record(path):
        server = RecordedServer(GAMES[kind](), path, seed=7)
        play_a_match(server)
        server.close()

    for path in with_earlier(sample(f"server-{kind}-{frames.VERSION}.gasrec", record)):
        trace = replayed(path, GAMES[kind]()).trace
        assert [len(trace.select(kind=it, actor="zoë")) for it in ("ability.commit", "key.reject")] == [1, 1]


def recorder_of(name):
    return lambda path: scenario.run(scenario.read(SAMPLES / name), record=path)


def test_the_recordings_of_a_lab_replay(sample):
    for path in with_earlier(sample(f"lab-plain-{frames.VERSION}.gasrec", recorder_of("scenario-1.toml"))):
        result = replayed(path, game)
        assert result.lab.actor("alice").server[game.Vitals.mana] == 50


def test_the_recordings_of_a_lab_with_a_level_replay(sample):
    for path in with_earlier(
        sample(f"lab-level-{frames.VERSION}.gasrec", recorder_of("scenario-1-level.toml"))
    ):
        alice = replayed(path, walker()).lab.actor("alice").server
        assert gas.scene.Scene.of(alice).pawn(alice).position == pytest.approx((-200, 0, 0), abs=5)


def cave():
    from tests.release.samples import cave

    return cave


def test_the_recordings_of_a_lab_with_a_map_replay(sample):
    for path in with_earlier(sample(f"lab-map-{frames.VERSION}.gasrec", recorder_of("scenario-1-map.toml"))):
        ann = replayed(path, cave()).lab.actor("ann").server
        assert (cave().Walker.of(ann).position, ann[cave().Vitals.health]) == ((0, 2), 90)


def start_a_skirmish(world):
    """In a tenth of a second, a walker is on a route through a zone, another is pushed, and a missile flies."""
    walker = cave().Walker
    hero, imp = (
        world.spawn(name, [cave().Vitals, walker(at)]) for name, at in (("hero", (0, 2)), ("imp", (4, 2)))
    )
    walker.of(hero).go_to((9, 0))
    walker.of(imp).push((0, 0.2), 1, curve="ease_in")
    cave().bolt.launch(hero, imp)
    return hero


def test_the_recordings_of_a_server_with_a_map_replay(sample):
    def record(path):
        server = RecordedServer(cave().game, path, seed=7)
        start_a_skirmish(server.world)
        for _ in range(30):
            server.tick()
        server.close()

    for path in with_earlier(sample(f"server-map-{frames.VERSION}.gasrec", record)):
        assert len(replayed(path, cave().game).trace.select(kind="missile.hit")) == 1


def test_the_saves_of_a_map_and_of_a_walker_load_whole(sample):
    def start():
        return gas.World(catalog=cave().game.catalog, space=cave().ground)

    world, walker = start(), cave().Walker
    hero = start_a_skirmish(world)
    world.advance(0.1)
    for path in with_earlier(sample(f"map-{saves.VERSION}.gassave", lambda it: it.write_bytes(world.save()))):
        (loaded := start()).load(path.read_bytes())
        loaded.advance(5)
        ends = [(*walker.of(it).position, it[cave().Vitals.health]) for it in loaded.actors]
        assert (ends[0], ends[1][2]) == ((9, 0, 100), 90)
    for path in with_earlier(
        sample(f"walker-{saves.VERSION}.gassave", lambda it: it.write_bytes(hero.save()))
    ):
        (loaded := start().spawn("hero")).load(path.read_bytes())
        loaded.world.advance(0.1)
        assert (walker.of(loaded).position, loaded[walker.speed]) == (pytest.approx((0, 2), abs=0.5), 2.5)


def test_a_recording_that_holds_the_plain_fields_of_an_inventory_replays():
    alice = replayed(SAMPLES / "kit-inventory-1.gasrec", Inventory).lab.actor("alice").server
    assert alice.attributes(Inventory).starting_items == {"rope": 2}


def test_a_golden_trace_still_matches(sample):
    lab = gas.Lab(rtt=0.2)
    lab.join("zoë", sets=[game.mage]).client.activate(game.Fireball)
    lab.run(1.5)
    for path in with_earlier(sample(f"golden-{golden.VERSION}.txt", lambda it: write_golden(it, lab.trace))):
        assert golden_fault(path, lab.trace) is None


def save_a_hero(path):
    world = gas.World()
    hero, dragon = world.spawn("hero", [game.Vitals]), world.spawn("dragon")
    hero.give(game.Fireball, level=2, input="cast")
    hero.apply(game.burn, source=dragon, set_by_caller={"heat": -5}, context=game.Spark(critical=True))
    hero.activate(game.Fireball)
    hero.apply(game.vigour, level=3)
    hero.set(game.Vitals.mood, game.Mood.ANGRY)
    hero.set(game.Vitals.pack, ("épée", 2, game.Shout(3), dragon))
    hero.add_tag("State.Wet")
    hero.add_tag("Local.Note", replicate=False)
    world.advance(0.5)
    path.write_bytes(hero.save())


def test_the_saves_load_whole(sample):
    for path in with_earlier(sample(f"hero-{saves.VERSION}.gassave", save_a_hero)):
        world = gas.World()
        dragon, hero = world.spawn("dragon"), world.spawn("hero")
        hero.load(path.read_bytes(), game.catalog)

        assert [hero[it] for it in (game.Vitals.health, game.Vitals.mana)] == [95, 70]
        assert hero[game.Vitals.mood] is game.Mood.ANGRY
        assert hero[game.Vitals.pack] == ("épée", 2, game.Shout(3), dragon)
        assert all(map(hero.has_tag, ["State.Wet", "Local.Note"]))
        (burn,), (vigour,) = hero.effects(game.burn), hero.effects(game.vigour)
        assert (burn.source, burn.remaining, vigour.stacks) == (dragon, 2.5, 2)
        assert burn.spec.context_as(game.Spark).critical
        assert hero.cooldown(game.Fireball) == 0.25

        world.advance(0.5)
        hero.press("cast")
        assert [hero[it] for it in (game.Vitals.health, game.Vitals.mana)] == [90, 40]


def test_every_save_of_a_shooter_loads_with_her_class_wounds_and_items(sample):
    """The kit's saved fields, effects and abilities go by name, the private ones too."""
    from abilities import shooter
    from abilities.classes import choose_class
    from abilities.inventory import Inventory
    from abilities.weapons import Loadout
    from attributes import Vitals

    def start():
        served = shooter.game(SAMPLES / "level-1-floor.toml")
        world = gas.World(catalog=served.catalog, space=served.space)
        return world, world.spawn("zoë", **shooter.outfit())

    def make(path):
        world, actor = start()
        choose_class(actor, "scout")
        world.advance(1)
        actor.set_base(Vitals.health, 41)
        actor.set_base(Loadout.magazine, 3)
        Inventory.of(actor).add("clé")
        path.write_bytes(actor.save())

    for path in with_earlier(sample(f"shooter-{saves.VERSION}.gassave", make)):
        world, actor = start()
        actor.load(path.read_bytes())
        world.advance(0.5)
        loadout = Loadout.of(actor)
        assert [it.name for it in loadout.carried] == ["pistol", "shotgun", "grenade", "melee"]
        assert (actor[Vitals.health], loadout.rounds, Inventory.of(actor).count("clé")) == (41, 3, 1)


def test_every_state_file_restores_its_players(sample, tmp_path):
    from gas.net.state import database

    def play(path, then):
        lab = gas.Lab(game=game.game)
        with gas.net.StateFile(path) as state:
            state.keep(lab.server)
            lab.join("zoë")
            then(lab.server.players[0])

    def earn(player):
        player.actors[0].set(game.Vitals.pack, ("épée", player.spawn("wolf", [game.Vitals(health=7)])))

    def check(player):
        hero, wolf = player.actors
        assert (hero[game.Vitals.pack], wolf[game.Vitals.health]) == (("épée", wolf), 7)

    for path in with_earlier(sample(f"players-{database.VERSION}.gasstate", lambda it: play(it, earn))):
        (tmp_path / path.name).write_bytes(path.read_bytes())
        play(tmp_path / path.name, check)
