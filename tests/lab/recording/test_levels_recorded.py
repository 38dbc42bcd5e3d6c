import inspect
import logging
import shutil

import attrs
import pytest

import gas
from gas.lab.recorder import steps
from gas.lab.recording import RecordedServer, replay
from gas.net import Client, Game
from gas.scene import Ball, Box, Levels, Pawn, Route, Scene, Thing, load_level
from tests.lab import yard
from tests.lab.yard import Bell, Reload, Walker, walker


@pytest.fixture
def levels(tmp_path):
    yard.write_into(tmp_path)
    return Levels(*(load_level(tmp_path / name) for name in yard.FILES), uses=[yard])


def places(world):
    return [(it.actor.name, it.position, it.rotation, it.blocks) for it in Scene.of(world).things]


def steering(lab, scene, alice):
    alice.client.steer(1, yaw=5)
    lab.run(0.7)
    alice.client.press("reload")
    scene.pawn(alice.server).place((500, 20, 0))


def pawns(lab, scene, alice):
    old = scene.pawn(alice.server)
    old.launch((400, 0, 300))
    lab.run(0.2)
    scene.possess(alice.server, None)
    new = scene.restart(alice.server, at=(400, 300, 0))
    new.follow_path("hop", [(0, 0, 100)], 0.2)
    lab.run(0.3)
    scene.possess(alice.server, old)
    old.teleport((600, 0, 0), yaw=90)
    old.jump()


def travels(lab, scene, alice):
    pawn, gate = scene.pawn(alice.server), lab.actor("gate").server
    for start in (
        lambda: pawn.dash((0, -90, 0), 0.1, curve=lambda time: time**3, exit_velocity=(50, 0, 0)),
        lambda: pawn.blink((0, 40, 0)),
        lambda: pawn.push((30, 0, 0), 0.1, curve="ease_in"),
        lambda: pawn.pull(gate, 0.1, within=500),
        lambda: pawn.knock_back(gate, 80, 0.1),
        lambda: pawn.follow_path("hop", [(0, 90, 50)], 0.4, curve=lambda time: time**3),
    ):
        travel = start()
        lab.run(0.3)
    travel.stop()


def things(lab, scene, alice):
    crate, gate, ferry = (scene.thing(lab.actor(name).server) for name in ("crate", "gate", "ferry"))
    crate.push((9000, 0, 0), at=(0, 1020, 60))
    gate.swing(60, 200)
    ferry.follow(Route([(0, -800, 300)], 400))
    ball = scene.spawn("ball", (0, 300, 200), Ball(20), mass=2)
    ball.weightless, ball.velocity = True, (100, 0, 0)
    scene.spawn("post", (0, -300, 50), Box((9, 9, 99)), placed=gate.placed).set_blocks(["shot"])
    lab.run(0.2)
    gate.lock()
    crate.actor.despawn()
    crate.set_blocks(())


def travel(lab, scene, alice):
    scene.on_level(lambda level: alice.server.add_tag("Travelled"))
    scene.travel("cellar", keep=[lab.spawn("pet").server])


def callbacks(lab, scene, alice):
    world = lab.server.world
    world.after(0.1, lambda: alice.server.cue("Cue.Later", location=(1, 2, 3)))
    world.after(0.1, callback=lambda: alice.server.add_tag("Never")).cancel()
    world.on_spawn(lambda actor: actor.add_tag("New"))
    world.on_despawn(lambda actor: alice.server.add_tag("Bereft"))
    Scene.of(alice.client).on_tick(lambda: alice.client.steer(1, yaw=lab.time * 20))
    lab.spawn("rat").server.despawn()


def services(lab, scene, alice):
    assert scene.part(Bell) is scene.part(Bell)


def other_calls(lab, scene, alice):
    bot = lab.spawn("bot", sets=[walker]).server
    bot.activate(Reload, event=gas.Event("Event.Go", (1, 2), source=alice.server))
    bot.steer(right=1)
    alice.server.disconnect("enough")


@pytest.mark.parametrize("play", [steering, pawns, travels, things, travel, callbacks, services, other_calls])
def test_a_run_with_levels_replays_to_the_same_places(path, levels, play):
    runs = []
    for record in (None, path):
        with gas.Lab(rtt=0.1, loss=0.1, catalog=gas.Catalog(yard), space=levels, record=record) as lab:
            play(lab, Scene.of(lab.server.world), lab.join("alice", sets=[walker]))
            lab.run(0.6)
        runs.append((list(lab.trace), places(lab.server.world)))
    again = replay(path, yard)
    assert again.difference is None
    assert (list(again.trace), places(again.lab.server.world)) == runs[0] == runs[1]


QUERIES = ("trace", "sweep", "overlaps", "near", "boxes")


@pytest.mark.parametrize(
    ("kind", "target", "reads"),
    [
        (gas.World, "world", {"advance", "save", "load"}),
        (
            Scene,
            "scene",
            {"of", "thing", "pawn", "corrections", "rewind_for", "ragdoll", "index_sight", *QUERIES},
        ),
        (Thing, "thing", {"bounds", "rewind_for"}),
        (Pawn, "thing", {"bounds", "position_before"}),
    ],
)
def test_every_public_write_to_a_world_a_scene_or_a_thing_is_recorded(kind, target, reads):
    writes = {name for name, it in vars(kind).items() if inspect.isfunction(it) and name[0] != "_"}
    if target == "thing":
        writes |= {name for name, it in vars(kind).items() if isinstance(it, property) and it.fset}
    assert writes - reads <= steps.METHODS[target].keys()


def test_a_level_that_has_changed_or_gone_is_named(path, levels, tmp_path):
    gas.Lab(space=levels, record=path).close()
    file = tmp_path / "levels" / "cellar.toml"
    file.write_text("# only a comment is new\n" + yard.CELLAR.replace("300,", "300.0,"))
    assert replay(path, yard).same
    file.write_text(yard.CELLAR.replace("300", "301"))
    with pytest.raises(gas.FileError, match=r"level has changed since it was recorded: .*cellar\.toml"):
        replay(path, yard)
    file.unlink()
    with pytest.raises(gas.FileError, match=r"level is not where it was: .*cellar\.toml"):
        replay(path, yard)
    assert replay(path, yard, space=levels).same


def test_a_folder_with_a_recording_and_its_levels_can_move(path, levels, tmp_path, tmp_path_factory):
    gas.Lab(space=levels, record=path).close()
    moved = shutil.move(tmp_path, tmp_path_factory.mktemp("elsewhere") / "moved")
    assert replay(moved / path.name, yard).same


class Wire:
    backlog = 0

    def __init__(self):
        self.sent = []

    def send(self, data, reliable):
        self.sent.append(data)

    def deliver(self, receive):
        while self.sent:
            receive(self.sent.pop(0))


class Match:
    """A listen host with a bot and one remote player, driven as a game's own loop would."""

    def __init__(self, levels, path=None):
        cues = gas.CueHandlers({"Cue": self.show})
        self.game = Game(
            gas.Catalog(yard, Careless), on_join=lambda it: it.spawn().give_set(walker), space=levels
        )
        self.server = RecordedServer(attrs.evolve(self.game, cues=cues), path, seed=7, listen_host=True)
        self.host, self.bot = (self.server.world.spawn(name, [Walker], [Reload]) for name in ("host", "bot"))
        self.up, self.down = Wire(), Wire()
        self.client, self.player = Client("bob", self.up, self.game), self.server.connect(self.down)

    def show(self, cue):
        cue.target.cue("Echo", local=True, magnitude=cue.target.world.random.random())

    def play(self, ticks):
        for tick in range(ticks):
            self.host.steer(forward=1, yaw=tick / 10)
            self.bot.steer(forward=1, yaw=self.server.world.random.uniform(-30, 30))
            if tick % 20 == 5:
                self.host.cue("Cue.Step")
                for actor in (self.host, self.bot, *self.client.actors[:1]):
                    actor.press("reload")
                    actor.release("reload")
                    actor.steer(forward=1)
            self.client.flush()
            self.up.deliver(self.player.receive)
            self.server.tick()
            self.down.deliver(self.client.receive)
            self.client.tick()


@pytest.mark.parametrize("streamed", [None, "streamed.gasrec"])
def test_a_listen_hosts_match_is_saved_at_any_moment_and_goes_on(levels, tmp_path, streamed):
    match = Match(levels, streamed and tmp_path / streamed)
    match.play(70)
    match.server.save(tmp_path / "early.gasrec")
    match.player.spawn("pet").add_tag("Tame")
    match.play(13)
    match.player.disconnect("kicked")
    match.host.add_tag("Last")
    match.server.save(tmp_path / "late.gasrec")
    match.server.close()

    early, late = (replay(tmp_path / f"{name}.gasrec", [match.game]) for name in ("early", "late"))
    assert [(it.difference, it.cut_at, round(it.time * 60)) for it in (early, late)] == [
        (None, None, 70),
        (None, None, 83),
    ]
    for name in ("State.East", "reloading"):
        assert {event.actor for event in early.trace.select(name=name)} == {"host", "bot", "bob"}
    assert len(early.trace.select(name="Echo")) == 4
    assert late.trace.select(name="Tame", kind="tag.add")
    assert late.trace.events[-1].name == "Last"


class Careless(gas.Ability):
    async def activate(self):
        self.owner.add_tag("Busy")
        await self.wait(1)
        self.owner.remove_tag("Busy")


def test_the_checker_reads_the_replay_of_a_server(levels, path):
    match = Match(levels)
    match.play(60)
    match.server.save(path)
    assert replay(path, [match.game], check=True).findings == ()
    match.bot.give(Careless)
    match.bot.activate(Careless)
    match.bot.cancel(Careless)
    match.server.save(path)
    (finding,) = replay(path, [match.game], check=True).findings
    assert (finding.kind, finding.actor, finding.time, finding.file) == (
        "outlives_holder",
        "bot",
        1,
        __file__,
    )


def test_a_recorded_player_is_let_in_though_the_catalog_has_changed(levels, path):
    match = Match(levels)
    match.play(60)
    match.server.save(path)
    grown = attrs.evolve(match.game, catalog=gas.Catalog(match.game.catalog, gas.Effect("new")))
    again = replay(path, [grown])
    assert again.difference is None
    assert again.trace.select(actor="bob")


def test_a_match_saved_from_inside_a_tick_ends_with_the_last_whole_step(levels, path):
    match = Match(levels)
    match.server.world.after(0.5, lambda: match.server.save(path))
    match.play(40)
    again = replay(path, [match.game])
    assert (again.difference, round(again.time * 60)) == (None, 29)


def test_a_server_plays_on_when_a_call_cannot_be_recorded(levels, path, caplog):
    match, heard = Match(levels), []
    match.host.on_event("Event.Odd", heard.append)
    match.play(10)
    with caplog.at_level(logging.ERROR, "gas"):
        match.host.send_event("Event.Odd", object())
    match.play(10)
    match.server.save(path)
    assert len(heard) == 1
    assert "stops at 0.167 s: a call of send_event cannot be recorded" in caplog.text
    again = replay(path, [match.game])
    assert (again.same, again.cut_at, round(again.time * 60)) == (True, path.stat().st_size, 10)


def test_a_server_does_not_save_over_the_file_that_it_is_writing(levels, path):
    server = Match(levels, path).server
    with pytest.raises(gas.UsageError, match="save to another name"):
        server.save(path)
    server.close()
