"""What `State.Stunned` does, apart from what `test_orders_under_every_timing.py` pins."""

import pytest

import gas
from abilities.interaction import Automatic, Hold, Option
from abilities.tools import Grab, PlantTotem
from abilities.weapons import ARMED, Loadout, WeaponTags
from attributes import Mobility, Tags
from tests.kit.damage.yard import in_yard, join, pawn_of
from tests.kit.interaction.room import Count, Room, deeds, mine, offering
from tests.kit.tools.test_grab import assert_dropped, crate_ahead
from tests.kit.weapons.firing_range import tap

stun = gas.Effect("stun", duration=0.5, granted_tags=Tags.STUNNED)
rooted = gas.Effect("rooted", duration=1, modifiers=[gas.Modifier(Mobility.move_speed, "multiply", 0)])


def join_armed(lab):
    alice = join(lab, "alice", [PlantTotem])
    alice.server.give_set(ARMED)
    lab.settle()
    return alice


@in_yard
@pytest.mark.parametrize("input", ["aim", "swap", "drop", "jump", "totem"])
def test_a_stun_refuses(lab, input):
    alice = join_armed(lab)
    alice.server.apply(stun)
    assert alice.server.press(input).reason == "blocked_tags"


@in_yard
def test_a_held_aim_takes_up_again_after_a_stun_and_a_held_sprint_does_not(lab):
    alice = join_armed(lab)
    alice.client.press("aim")
    alice.client.press("sprint")
    lab.settle()
    alice.server.apply(stun)
    lab.run(0.3)
    assert not alice.client.has_tag(Tags.AIMING)
    lab.run(0.6)
    assert alice.server.has_tag(Tags.AIMING)
    assert not alice.server.is_active("Ability.Move.Sprint")


@in_yard
def test_a_swap_that_has_begun_goes_on(lab):
    alice = join_armed(lab)
    Loadout.of(alice.client).select("shotgun")
    lab.run(0.15)
    alice.server.apply(stun)
    assert alice.server.is_active(WeaponTags.SWAP)


@in_yard
def test_a_stun_drops_a_held_body(lab):
    alice, crate = join(lab, "alice", [Grab]), crate_ahead(lab)
    tap(alice, "grab")
    alice.client.steer(yaw=180)
    lab.run(1)
    assert alice.server.has_tag(Tags.GRABBING)
    alice.server.apply(stun)
    assert_dropped(lab, crate)


@in_yard
def test_a_stun_before_the_notify_makes_a_totem_cost_nothing(lab):
    alice = join(lab, "alice", [PlantTotem])
    tap(alice, "totem")
    lab.run(0.2)
    alice.server.apply(stun)
    lab.run(1)
    assert not lab.trace.select(machine="server", kind="ability.commit")
    assert alice.client[Mobility.stamina] == 100


@in_yard
def test_a_walk_is_stopped_by_a_modifier_and_not_by_the_tag(lab):
    alice = join(lab, "alice")
    alice.server.add_tag(Tags.STUNNED)
    alice.client.steer(forward=1)
    lab.run(0.5)
    assert pawn_of(alice.server).velocity[0] == pytest.approx(600)
    alice.server.apply(rooted)
    lab.run(0.6)
    assert pawn_of(alice.server).velocity[0] == 0


def test_a_stun_interrupts_a_hold_and_the_prompt_says_why():
    room = Room()
    alice, _ = room.join(), room.put(offering(Option("Turn", Count, Hold(1))))
    room.ask(alice)
    room.run(0.2)
    alice.server.apply(stun)
    room.run(0.3)
    assert room.resolved(alice) == [("cancelled", "interrupted")]
    assert mine(alice).prompt.blocked.message == "You are stunned"


def test_an_automatic_option_starts_when_the_stun_is_over():
    room = Room()
    alice = room.join()
    alice.server.add_tag(Tags.STUNNED)
    target = room.put(offering(Option("Scan", Count, Automatic(0))))
    assert deeds(target) == 0
    alice.server.remove_tag(Tags.STUNNED)
    room.run(0.4)
    assert deeds(target) == 1
