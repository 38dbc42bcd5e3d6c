"""Saves, chained requests, and targets that come and go."""

import pytest

import gas
from abilities.interaction import (
    INTERACTION,
    PLACEABLES,
    Car,
    Deed,
    Hold,
    Interactable,
    Interactor,
    Option,
    Tagged,
    TargetEvents,
    TargetSettings,
    catalog,
)
from abilities.interaction.request.interact import Interact
from abilities.inventory import Inventory
from gas.scene import Avatar, Box, Levels, load_level
from tests.kit.interaction.room import Button, Count, Tally, Valve, deeds, events_of, mine, offering

COMPLETED = ("completed", "none")


def once(action):
    """A listener that acts the first time only."""
    left = [action]
    return lambda *_: left and left.pop()()


def bot(room, name="bob"):
    actor = room.lab.server.world.spawn(name, [Avatar(start=name)])
    actor.give_set(INTERACTION)
    return Interactor.of(actor)


@pytest.mark.parametrize("slots", [1, 2])
@pytest.mark.parametrize("event", [TargetEvents.STARTED, TargetEvents.CYCLE_COMPLETED, TargetEvents.STOPPED])
def test_a_request_that_a_listener_makes_runs_no_deed_twice(either, event, slots):
    alice, bob, target = either.join(), bot(either), either.put(slots=slots)
    target.owner.on_event(event, once(lambda: bob.use(target.owner)))
    either.tap(alice)
    either.run(0.3)
    assert (deeds(target), target.cycles, target.slots, either.verdicts()) == (2, 2, (), ["none"])


@pytest.mark.parametrize("kind", ["predicted end", "resolved"])
def test_a_hold_that_is_asked_for_as_the_last_one_ends_is_not_ended_with_it(either, kind):
    alice, target = either.join(), either.put(Valve)
    again = once(lambda: either.ask(alice))
    mine(alice).on_step(lambda step: step.kind == kind and again())
    either.ask(alice)
    either.run(0.3)
    mine(alice).stop()
    either.run(1.5)
    assert (either.resolved(alice), deeds(target)) == ([("cancelled", "released"), COMPLETED], 1)


def test_a_bot_takes_the_first_option_that_can_be_used(host):
    locked = Option("Unlock", conditions=[Tagged(required="Has.Key")], priority=1)
    alice, target = host.join(), host.put(offering(locked, Option("Knock", Count)))
    assert (host.ask(alice), deeds(target)) == (None, 1)


def test_two_options_of_one_name_are_a_mistake():
    with pytest.raises(gas.DefinitionError, match="two options named 'Open'"):
        offering(Option("Open"), Option("Open", trigger=Hold(3)))


class Safe(Interactable):
    def options_for(self, query):
        return [Option("Open", Count, Hold(1))] if query.user.has_tag("Has.Key") else []


def test_a_hold_does_not_complete_an_option_that_is_no_longer_offered(either):
    alice, target = either.join(), either.put(Safe)
    alice.server.add_tag("Has.Key")
    either.notice()
    alice.client.press("interact")
    either.run(0.3)
    alice.server.remove_tag("Has.Key")
    either.run(1)
    assert (either.resolved(alice), deeds(target)) == ([("cancelled", "not usable")], 0)


class Revive(Deed):
    def act(self):
        self.target.remove_attributes(Fallen)


class Fallen(Interactable):
    options = (Option("Revive", Revive, Hold(0.5)),)


def fallen(room, player):
    player.server.add_attributes(Fallen(settings=TargetSettings(range=400, anchor_offset=(0, 0, 100))))
    room.notice()


@pytest.mark.parametrize(("early", "outcome"), [(False, COMPLETED), (True, ("cancelled", "target lost"))])
def test_an_actor_can_stop_being_an_interactable_while_it_is_used(either, early, outcome):
    alice, bob = either.join(), either.join("bob")
    fallen(either, bob)
    alice.client.press("interact")
    either.run(0.3)
    if early:
        bob.server.remove_attributes(Fallen)
    either.run(0.6)
    assert (either.resolved(alice), mine(alice).prompt.target) == ([outcome], None)


def test_nobody_can_use_herself(room):
    alice = room.join()
    fallen(room, alice)
    room.inject(alice, "alice", "Revive")
    room.run(0.8)
    assert room.verdicts() == ["invalid target"]


def test_a_pickup_tells_of_its_use_before_it_goes_and_wakes_what_depends_on_it(host):
    alice = host.join(attributes=[Inventory])
    events = events_of(host.place("pickup", name="fuse", items={"fuse": 1}))
    lamp = host.place("light switch", (0, 150, 160), "lamp", depends_on="fuse")
    fuse = host.actor("fuse")
    host.tap(alice)
    assert ("Completed" in events, fuse.alive, lamp.state) == (True, False, "awake")


@pytest.mark.parametrize("taken", [True, False])
def test_a_world_loads_after_what_a_target_depends_on_has_despawned(tmp_path, taken):
    (tmp_path / "cellar.toml").write_text("""
        box = [{ at = [0, 0, -10], size = [2000, 2000, 20] }]
        spawn = [{ at = [0, 0, 0] }]
        actor = [
            { kind = "pickup", name = "fuse", at = [150, 0, 160], settings = { items = { fuse = 1 } } },
            { kind = "light switch", name = "lamp", at = [0, 150, 160], settings = { depends_on = "fuse" } },
        ]
    """)
    levels = Levels(load_level(tmp_path / "cellar.toml"), uses=PLACEABLES)
    world = gas.World(space=levels)
    hero = world.spawn("hero", [Avatar, Inventory])
    hero.give_set(INTERACTION)
    world.advance(0.3)
    fuse = next(it for it in world.actors if it.name == "fuse")
    Interactor.of(hero).use(fuse) if taken else fuse.despawn()
    assert not fuse.alive

    for loaded in (gas.World(space=levels), world):
        loaded.load(world.save(), catalog)
        loaded.advance(0.1)
        lamp = next(it for it in loaded.actors if it.name == "lamp")
        assert lamp[Interactable.state] == ("awake" if taken else "suppressed")


def test_flipping_what_a_target_depends_on_does_not_cut_its_cooldown_short(host):
    alice, _ = host.join(), host.place("light switch", name="mains", on=True)
    lamp = host.place("light switch", (0, 150, 160), "lamp", depends_on="mains", cooldown=2)
    for name in ("lamp", "mains", "mains"):
        assert host.ask(alice, name) is None
    assert lamp.state == "cooldown"
    host.run(0.5)
    host.ask(alice, "mains")
    host.run(2)
    assert lamp.state == "suppressed"


def test_a_target_that_is_spawned_by_hand_can_depend_on_another(host):
    host.join(), host.put(name="mains")
    assert host.put(at=(0, 150, 160), name="lamp", depends_on="mains").state == "suppressed"


def test_an_anchor_that_is_spawned_later_is_found(room):
    alice, _ = room.join(), room.put(anchor_actor="knob")
    room.scene.spawn("knob", (150, 30, 160), Box((5, 5, 5)))
    room.notice()
    assert mine(alice).prompt.anchor == (150, 30, 160)


@pytest.mark.parametrize("saved_in_use", [True, False])
@pytest.mark.parametrize("loaded_in_use", [True, False])
def test_a_load_leaves_no_use_without_its_request(either, saved_in_use, loaded_in_use):
    alice, target = either.join(), either.put(Valve)
    saved = target.owner.save()
    either.ask(alice)
    either.run(0.3)
    saved = target.owner.save() if saved_in_use else saved
    if not loaded_in_use:
        mine(alice).stop()
        either.run(0.2)
    target.owner.load(saved, either.lab.catalog)
    either.run(1)
    assert (target.state, target.slots, target.progress, len(either.resolved(alice))) == ("awake", (), 0, 1)


def test_a_grant_that_was_saved_with_its_player_is_still_taken_back(host):
    alice, _ = host.join(), host.put(Button)
    alice.server.load(alice.server.save(), gas.Catalog(host.lab.catalog, catalog))
    host.move(alice, (-600, 0, 0))
    host.notice()
    assert Count not in alice.server.abilities


def test_a_car_that_was_saved_under_way_still_arrives(host):
    host.join()
    host.place("elevator", (0, 500, 0), "lift", speed=800)
    lift = host.actor("lift")
    lift.attributes(Car).call("top")
    host.run(0.2)
    lift.load(lift.save())
    host.run(1)
    assert (lift[Car.stop], host.scene.thing(lift).position) == ("top", (0, 500, 400))


@pytest.mark.parametrize("drift", [0, 100])
def test_a_client_that_starts_early_and_names_its_target_late_saves_no_time(room, monkeypatch, drift):
    carry = Interact.carry

    async def dawdle(ability, parts):
        if ability.is_authority:
            return await carry(ability, parts)
        request = parts.requests.take_outgoing()
        await ability.wait(0.45)
        return await ability.from_owner(object, lambda: request)

    monkeypatch.setattr(Interact, "carry", dawdle)
    alice, target, times = room.join(), room.put(Valve, drift=drift), []
    target.owner.on_change(Interactable.state, lambda old, new: times.append(room.lab.time))
    room.inject(alice, option="Turn")
    room.run(2)
    assert times[1] - times[0] == pytest.approx(1, abs=0.02)


def test_a_thing_that_becomes_a_target_later_is_heard_and_held_like_any_other(room):
    alice = room.join()
    room.put(name="mains", at=(0, 150, 160))
    lamp = room.scene.spawn("lamp", (150, 0, 160), Box((20, 20, 20)), attributes=[Tally]).actor
    room.notice()
    lamp.add_attributes(Button(settings=TargetSettings(depends_on="mains")))
    room.notice()
    assert room.seen_by(alice, "lamp").state == "suppressed"

    heard = events_of(room.seen_by(alice, "lamp"))
    assert room.ask(alice, "mains") is None
    room.notice()
    assert heard == ["StateChanged"]


@pytest.mark.parametrize("away", [0, 2])
def test_a_hold_ends_when_its_player_loses_the_connection(room, away):
    alice, target = room.join(), room.put(Valve)
    room.ask(alice)
    room.run(0.3)
    assert target.slots
    room.lab.drop(alice)
    room.run(away)
    room.lab.resume(alice)
    room.run(2)
    assert (deeds(target), target.slots, alice.client.is_active(Interact)) == (0, (), False)
    room.ask(alice)
    room.run(2)
    assert deeds(target) == 1


@pytest.mark.parametrize("kind", [Button, Valve])
@pytest.mark.parametrize("uses", [1, 3])
def test_a_restarted_client_can_use_things_at_once(room, kind, uses):
    alice, target = room.join(), room.put(kind)
    for _ in range(uses):
        room.ask(alice)
        room.run(2.5)
    room.lab.crash(alice)
    alice = room.join()
    room.ask(alice)
    room.run(2.5)
    assert (deeds(target), room.resolved(alice)) == (uses + 1, [COMPLETED])
