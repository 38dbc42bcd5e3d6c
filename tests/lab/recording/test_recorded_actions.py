import inspect

import attrs
import pytest

import gas
from gas._core.abilities.sets import GivenSet
from gas._core.space import OpenSpace
from gas.lab import Conditions, Network
from gas.lab.recorder import steps
from gas.lab.recording import replay
from gas.net import Limits
from tests import game
from tests.game import Fireball, Vitals, haste


@attrs.frozen
class Shout:
    words: str
    at: gas.AbilitySystem | None = None


class Heat(gas.AttributeSet):
    heat = gas.Attribute(0)

    def __init__(self, level=0):
        super().__init__(heat=level * 10)


class Answer(gas.Ability):
    triggers = ["Event.Shout"]

    async def activate(self):
        self.cue(f"Cue.{self.event.payload.words}")


class Charge(gas.Ability):
    input = "charge"

    async def activate(self):
        await self.wait_release()
        self.cue("Cue.Released")


class Point(gas.Ability):
    net = "local"

    async def activate(self):
        self.cue(f"Cue.At{self.owner.aim[0]:.0f}", local=True)


class Crash(gas.Ability):
    async def activate(self):
        await self.wait(0.1)
        raise KeyError("no such thing")


class Fog(OpenSpace):
    pass


slow = gas.Effect("slow", duration=5, modifiers=[gas.Modifier(Vitals.speed, "add", gas.SetByCaller("by"))])
smite = gas.Effect(
    "smite",
    modifiers=[
        gas.Modifier(Vitals.health, "add", gas.FromAttribute(Vitals.mana, snapshot=True, coefficient=-0.1))
    ],
)
gamble = gas.Effect("gamble", modifiers=[gas.Modifier(Vitals.mana, "add", 1)], chance=0.5)
CATALOG = gas.Catalog(game, Shout, Heat, Answer, Charge, Point, Crash, slow, smite, gamble)


def writes(lab, alice, bob):
    server = alice.server
    server.set_base(Vitals.mana, value=80)
    server.add_base(Vitals.mana, -5)
    server.set(Vitals.ammo, 3)
    server.add_attributes(Heat(level=3))
    server.add_base(Heat.heat, 1)
    server.remove_attributes(Heat)
    server.add_tag("A.B")
    bob.seen_by(alice).add_tag("Marked")
    server.remove_tag("A.B")


def abilities(lab, alice, bob):
    alice.server.give(Charge, level=2, source=Shout("sword"))
    lab.settle()
    alice.client.press("charge")
    alice.client.activate("Ability.Fireball")
    lab.run(0.2)
    alice.client.release("charge")
    alice.client.cancel(Fireball)
    lab.settle()
    alice.server.shorten_cooldown(Fireball, 0.5)
    alice.server.reset_cooldown(Fireball)
    alice.server.revoke(Fireball)
    alice.server.activate(Fireball)


def events(lab, alice, bob):
    alice.server.give(Answer)
    lab.catalog.allow_event("Event.Shout", Shout)
    lab.settle()
    alice.client.send_event("Event.Shout", Shout("Hey", bob.seen_by(alice)), source=alice.client)


def aim(lab, alice, bob):
    alice.server.give(Point)
    lab.settle()
    alice.client.aim = (7.0, 1.0)
    alice.client.activate(Point)


def handles(lab, alice, bob):
    first, second, _ = (alice.server.apply(slow, set_by_caller={"by": -by}) for by in (10, 20, 40))
    alice.server.remove(second)
    alice.server.remove(second)
    alice.server.adjust(first, set_by_caller={"by": -1}, remaining=gas.INFINITE)
    alice.server.remove(alice.server.effects()[-1])
    alice.server.remove(alice.server.apply(gamble))
    alice.server.apply(haste)
    alice.server.remove(gas.any_of("State.Hasted", gas.all_of("A", "B")))


def specs(lab, alice, bob):
    boss = lab.spawn("boss", [Vitals(mana=50)])
    spec = boss.server.make_spec(smite, tags={"Holy"}, context=gas.Context(hit=gas.Hit(bob.server, (1, 2))))
    boss.server.set_base(Vitals.mana, 0)
    boss.server.despawn()
    alice.server.apply(spec)
    alice.server.apply(haste, source=boss.server)


def given_sets(lab, alice, bob):
    kit = gas.AbilitySet(
        attributes=[Heat(2)], effects=[haste], abilities=[gas.GrantedAbility(Charge, level=3)]
    )
    given = [player.server.give_set(kit) for player in (alice, bob)]
    lab.settle()
    bob.server.revoke(given[1])


def saves(lab, alice, bob):
    alice.server.apply(haste)
    bob.server.load(alice.server.save(), CATALOG)


def effects_made_on_the_spot(lab, alice, bob):
    magnitude = gas.Curve({1: -1, 3: -9})
    modifier = gas.Modifier(Vitals.health, "add", magnitude, target_tags=gas.none_of("Safe"))
    poison = gas.Effect(
        "poison", 1, 0.25, modifiers=[modifier], stacking=gas.Stacking(limit=2), on_expire=[haste]
    )
    alice.server.apply(poison, level=2)
    alice.server.apply(bob.server.make_spec(poison))
    lab.run(1.2)


def comings_and_goings(lab, alice, bob):
    lab.disconnect(alice)
    again = lab.join("alice", [Vitals(mana=31)], [Fireball], replication="full", network="average")
    again.client.activate(Fireball)
    lab.server.world.spawn("rat", [Vitals]).apply(haste)
    lab.server.players[0].spawn("pet", [Vitals]).apply(haste)
    lab.restart_clock()
    lab.run(0.3)
    lab.server.players[0].disconnect("kicked")


def weather(lab, alice, bob):
    lab.set_network("bad", player=bob)
    alice.up.conditions = Conditions(latency=0.3)
    alice.client.activate(Fireball)
    lab.outage(0.4)
    lab.run(0.6)
    lab.set_network(Network(), duplication=0.5)


def congestion(lab, alice, bob):
    lab.set_network(bandwidth=8000, packet_size=40, loss=0.2)
    alice.client.activate(Fireball)
    lab.run(1)


def meddling(lab, alice, bob):
    alice.up.drop(lambda message: message.number % 3, count=9)
    bob.down.hold(count=1)
    alice.client.activate(Fireball)
    lab.run(1)
    bob.down.release()
    lab.run(0.5)
    bob.up.forge(b"\x91\x05")


def draws(lab, alice, bob):
    for _ in range(10):
        lab.server.world.random.choice("abc")
        lab.server.world.random.random()
        alice.server.apply(gamble)


def listeners(lab, alice, bob):
    def hurt(old, new):
        if new < 60:
            bob.server.apply(haste)

    hearing = alice.server.on_change(Vitals.mana, hurt)
    bob.server.on_effect(haste, callback=lambda change: bob.server.remove(change.handle))
    bob.client.on_tag("Stop", lambda count: lab.outage(0.2))
    alice.server.set_base(Vitals.mana, 80)
    alice.client.activate(Fireball)
    lab.settle()
    hearing.cancel()
    alice.server.set_base(Vitals.mana, 10)
    bob.server.add_tag("Stop")


def mistakes(lab, alice, bob):
    with pytest.raises(gas.UsageError, match="must be finite"):
        alice.server.set_base(Vitals.mana, float("nan"))
    bob.server.give(Crash)
    bob.server.activate(Crash)
    for _ in range(60):
        try:
            lab.step()
        except KeyError:
            alice.server.add_tag("Survived")


@pytest.mark.parametrize(
    "play",
    [
        *(writes, abilities, events, aim, handles, specs, given_sets, saves, effects_made_on_the_spot),
        *(comings_and_goings, weather, congestion, meddling, draws, listeners, mistakes),
    ],
)
def test_a_replay_does_all_that_the_test_did_and_recording_changes_nothing(path, play):
    traces = []
    for record in (None, path):
        with gas.Lab(rtt=0.1, jitter=0.02, loss=0.1, seed=3, catalog=CATALOG, record=record) as lab:
            play(lab, lab.join("alice", [Vitals], [Fireball]), lab.join("bob", [Vitals]))
            lab.settle()
        traces.append(list(lab.trace))
    again = replay(path, CATALOG)
    assert (again.difference, again.cut_at, again.lab.time) == (None, None, lab.time)
    assert list(again.trace) == traces[0] == traces[1] != []


def test_every_public_method_of_an_actor_is_recorded_or_only_reads():
    reads = {"base", "explain", "has_attributes", "make_spec", "effects", "stacks", "remaining", "has_tag"}
    reads |= {"tag_count", "is_active", "cooldown", "charges", "save", "attributes"}
    reads |= {"cooldown_progress", "pressed_abilities", "grants"}
    reads |= {"update"}  # it is recorded as the `set` that it makes
    reads |= {"spawn"}  # and this as the `spawn` of its player or its world
    public = {
        name for name, it in vars(gas.AbilitySystem).items() if inspect.isfunction(it) and name[0] != "_"
    }
    assert public - reads == steps.METHODS["actor"].keys() - {"aim"}


def test_the_labs_settings_are_recorded(path):
    tags = gas.TagRegistry(["New"], redirects={"Old": "New"})
    limits = Limits(open_keys=3)
    with gas.Lab(seed=10**30, tick_rate=20, host="alice", tags=tags, limits=limits, record=path) as lab:
        lab.join("alice").client.add_tag("Old")
    again = replay(path, [])
    assert again.same
    assert (again.lab.seed, again.lab.tick_rate, again.lab.server.limits) == (10**30, 20, limits)
    assert [(event.machine, event.name) for event in again.trace] == [("server", "New")]


def test_a_lab_that_keeps_no_trace_still_records_its_events(path):
    with gas.Lab(trace=False, record=path) as lab:
        lab.join("alice").server.add_tag("A")
    assert (len(lab.trace), len(replay(path, []).trace)) == (0, 1)


def test_a_replay_needs_the_space_that_the_run_had(path):
    gas.Lab(space=Fog(), record=path).close()
    with pytest.raises(gas.FileError, match="a space of the class 'Fog'"):
        replay(path, [])
    assert replay(path, [], space=Fog()).same


@pytest.mark.parametrize(
    "action",
    [
        lambda lab, actor: actor.send_event("Event.Shout", object()),
        lambda lab, actor: actor.send_event("Event.Shout", Shout("x" * 2**22)),
        lambda lab, actor: actor.apply(haste, source=gas.World().spawn("stranger")),
        lambda lab, actor: actor.revoke(GivenSet(actor._actor, gas.AbilitySet(), None)),
        lambda lab, actor: lab.server.tick(),
    ],
)
def test_an_action_that_cannot_be_recorded_is_refused_before_it_is_done(path, action):
    with gas.Lab(record=path) as lab:
        boss = lab.spawn("boss", [Vitals], [Answer]).server
        with pytest.raises(gas.UsageError, match="cannot be recorded, so it was not made"):
            action(lab, boss)
        assert not lab.trace.events
        boss.apply(haste)
    assert replay(path, CATALOG).same


class Tally:
    def __init__(self):
        self.marks = []


class Purse(gas.AttributeSet):
    coins = gas.Attribute(0)

    def __init__(self, coins=0, file=None):
        super().__init__(coins=coins)
        self.tally, self.first, self.file = Tally(), coins, file

    def after_change(self, change):
        self.tally.marks.append(change.new)


def test_a_set_with_plain_state_is_recorded_if_only_its_numbers_and_collections_are_special(path):
    with gas.Lab(record=path) as lab:
        lab.spawn("boss", [Purse(coins=3)]).server.add_base(Purse.coins, 1)
        marked = Purse()
        marked.tally.marks.append(9)
        with pytest.raises(gas.UsageError, match=r"Purse\.tally is a plain Python field"):
            lab.spawn("cheat", [marked])
        with pytest.raises(gas.UsageError, match=r"Purse\.file is a plain Python field"):
            lab.spawn("miser", [Purse(file="coins.txt")])
    again = replay(path, [Purse])
    purse = again.lab.actor("boss").server.attributes(Purse)
    assert (again.same, purse.first, purse.tally.marks) == (True, 3, [4])


def test_a_recording_cannot_hand_a_set_a_path(path, monkeypatch):
    monkeypatch.setattr("gas.lab.recorder.values.changed_fields", lambda value: {"file": "coins.txt"})
    with gas.Lab(record=path) as lab:
        lab.spawn("boss", [Purse()])
    assert "Purse.file cannot be set by a recording" in str(replay(path, [Purse]).difference.error)


def test_a_closed_lab_runs_on_unrecorded(path):
    with gas.Lab(record=path) as lab:
        alice = lab.join("alice")
    written = path.read_bytes()
    alice.server.add_tag("A")
    lab.settle()
    lab.close()
    assert alice.client.has_tag("A")
    assert path.read_bytes() == written


def test_a_lab_that_is_not_recorded_has_plain_actors():
    assert type(gas.Lab().join("alice").client) is gas.AbilitySystem
