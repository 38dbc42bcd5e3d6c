import math

import attrs
import pytest

import gas
from abilities.kick import KICKED, Kick, KickSettings, lattice
from abilities.kick.denting import CageSettings
from attributes import Tags, Vitals
from effects import DamageReceiver
from gas.lab import assert_count, assert_never
from gas.scene import Box, Hinge
from tests.kit.damage.yard import LEVELS, in_yard, join, scene_of, story, thing_named, with_and_without_host

pytestmark = in_yard


class Crate(DamageReceiver):
    taken = 0

    def take_damage(self, amount, context):
        self.taken += amount


def kick(lab, player, seconds=1.0):
    assert player.client.press("kick")
    player.client.release("kick")
    lab.run(seconds)


@with_and_without_host
def test_the_order_of_a_kick_on_every_machine(host):
    lab = gas.Lab(rtt=0.2, space=LEVELS, host=host)
    alice, bob = join(lab, "alice", [Kick]), join(lab, "bob", start="facing alice")
    began = lab.time
    kick(lab, alice, 1.2)

    cues = ["cue.execute Cue.Kick.Swing", "cue.execute Cue.Kick.Impact"]
    for machine in ("alice", "server"):
        assert story(lab, machine, "ability.", "cue.", "montage.play", "montage.notify") == [
            "ability.activate Kick",
            "ability.commit Kick",
            "montage.play kick",
            cues[0],
            "montage.notify contact",
            cues[1],
            "ability.end Kick",
        ]
    assert story(lab, "bob", "ability.", "cue.", "montage.play") == ["montage.play kick", *cues]
    felt = lab.trace.select(machine="server" if host else "alice", kind="cue.execute", actor="alice")
    assert [event.time - began for event in felt] == pytest.approx([0, 0.25], abs=0.001)
    assert bob.client[Vitals.health] == 75
    assert lab.check() == []


def test_she_predicts_the_thud_and_never_the_damage(lab):
    alice, bob = join(lab, "alice", [Kick]), join(lab, "bob", start="facing alice", vitals=Vitals(armor=100))
    kick(lab, alice, 0.3)
    assert_count(lab, "cue.execute Cue.Kick.Impact", 1, machine="alice")
    assert bob.seen_by(alice)[Vitals.health] == bob.server[Vitals.health] == 100
    lab.settle()
    assert bob.seen_by(alice)[Vitals.health] == 87.5


@pytest.mark.parametrize(
    "tag", ["FALLING", "CROUCHED", "PRONE", "VAULTING", "CLIMBING", "GRABBING", "RELOADING", "DEAD"]
)
def test_what_blocks_a_kick(tag):
    kicker = gas.World().spawn("kicker", abilities=[Kick])
    kicker.add_tag(getattr(Tags, tag))
    assert kicker.activate(Kick).tags == (getattr(Tags, tag),)


@pytest.mark.parametrize(("before", "after", "health"), [(0, 180, 75), (180, 0, 100)])
def test_the_aim_is_fixed_at_activation(lab, before, after, health):
    alice, bob = join(lab, "alice", [Kick]), join(lab, "bob", start="facing alice")
    alice.client.steer(yaw=before)
    kick(lab, alice, 0.1)
    alice.client.steer(yaw=after)
    lab.run(0.5)
    assert bob.server[Vitals.health] == health


def test_the_origin_is_fixed_at_activation(lab):
    alice, bob = join(lab, "alice", [Kick]), join(lab, "bob", start="facing alice")
    kick(lab, alice, 0.15)
    scene_of(lab).pawn(alice.server).teleport((-900, 0, 0))
    lab.run(0.5)
    assert bob.server[Vitals.health] == 75


def test_a_kick_does_not_land_once_its_pawn_is_gone(lab):
    alice, bob = join(lab, "alice", [Kick]), join(lab, "bob", start="facing alice")
    kick(lab, alice, 0.15)
    scene_of(lab).restart(alice.server, at=(-900, 0, 0))
    lab.run(0.5)
    assert bob.server[Vitals.health] == 100


@pytest.mark.parametrize(("pitch", "limit"), [(85, 20), (-85, -55), (-30, -30)])
def test_the_pitch_is_limited(lab, pitch, limit):
    alice, blows = join(lab, "alice", [Kick]), []
    slab = scene_of(lab).spawn("slab", (100, 0, 200), Box((20, 400, 400)))
    slab.actor.on_event(KICKED, lambda event: blows.append(event.payload))
    lab.settle()
    alice.client.steer(pitch=pitch)
    kick(lab, alice)
    assert [math.degrees(math.asin(blow.direction[2])) for blow in blows] == pytest.approx([limit], abs=0.1)


def test_a_kick_at_the_air_has_no_impact_and_one_at_a_wall_has(lab):
    alice, bob = join(lab, "alice", [Kick]), join(lab, "bob", [Kick], start="wall")
    kick(lab, alice)
    assert_never(lab, "cue.execute Cue.Kick.Impact")
    kick(lab, bob)
    assert_count(lab, "cue.execute Cue.Kick.Impact", 3)


def test_a_door_turns_about_its_hinge_and_faster_the_further_from_it_she_kicks():
    def opened(hinge_side, hinge_at):
        lab = gas.Lab(rtt=0.1, space=LEVELS)
        alice = join(lab, "alice", [Kick])
        centre, hinge = (110, hinge_at - 50 * hinge_side, 107), Hinge((0, 50 * hinge_side, 0))
        door = scene_of(lab).spawn("door", centre, Box((6, 100, 210)), mass=40, hinge=hinge)
        lab.settle()
        kick(lab, alice, 0.45)
        angle = door.angle
        lab.run(0.3)
        assert thing_named(alice.client, "door").angle * angle > 0
        return angle

    assert opened(1, 90) > 2 * opened(1, 25) > 0
    assert opened(-1, -90) == pytest.approx(-opened(1, 90), rel=0.1)


def test_a_loose_body_is_pushed_with_its_own_multiplier_and_takes_plain_damage(lab):
    alice, bob = join(lab, "alice", [Kick]), join(lab, "bob")
    crate = scene_of(lab).spawn("crate", (130, 0, 160), Box((60, 60, 60)), mass=20, attributes=[Crate])
    crate.weightless = True
    lab.settle()
    kick(lab, alice, 0.45)
    assert crate.velocity[0] == pytest.approx(
        Kick.settings.impulse * Kick.settings.body_multiplier / 20, rel=0.02
    )
    assert crate.actor.attributes(Crate).taken == 25
    lab.run(0.5)
    assert thing_named(bob.client, "crate").position[0] > 250


def test_a_cage_dents_around_the_contact_alike_everywhere_and_only_so_far(lab):
    alice, bob = join(lab, "alice", [Kick], start="cage"), join(lab, "bob")
    cage, blows = thing_named(alice.server, "cage"), []
    cage.actor.on_event(KICKED, lambda event: blows.append(event.payload))
    whole = lattice(cage)
    kick(lab, alice)

    moved = {node: at for node, at in lattice(cage).items() if at != whole[node]}
    assert len(moved) >= 4
    for node, at in moved.items():
        assert math.dist(whole[node], blows[0].hit.location) < 60
        assert 0 < at[1] - whole[node][1] <= 12
        assert at[0] == pytest.approx(whole[node][0], abs=0.11)

    for _ in range(10):
        cage.actor.send_event(KICKED, blows[0])
    assert max(math.dist(at, whole[node]) for node, at in lattice(cage).items()) == pytest.approx(35, abs=0.1)
    carol = join(lab, "carol")
    for player in (alice, bob, carol):
        seen = lattice(thing_named(player.client, "cage"))
        assert max(math.dist(seen[node], at) for node, at in lattice(cage).items()) < 0.01


def test_settings_that_cannot_work_are_refused():
    with pytest.raises(gas.files.FieldError, match="spacing"):
        CageSettings(spacing=1)
    with pytest.raises(gas.files.FieldError, match="contact"):
        KickSettings(**attrs.asdict(Kick.settings, recurse=False) | {"montage": gas.Montage("kick", 1)})


@pytest.mark.gas_lab(space=LEVELS, rtt=0.15)
def test_she_kicks_one_who_runs_past_where_she_saw_him(lab):
    alice, bob = join(lab, "alice", [Kick]), join(lab, "bob")
    scene_of(lab).pawn(bob.server).teleport((130, -600, 0), yaw=90)
    lab.run(0.3)
    bob.client.steer(forward=1)
    seen = thing_named(alice.client, "bob's pawn")
    for _ in range(120):
        lab.step()
        if seen.position[1] < 0 < seen.position[1] + seen.velocity[1] * 0.25:
            break
    kick(lab, alice, 0.35)
    assert scene_of(lab).pawn(bob.server).position[1] > 100
    assert bob.server[Vitals.health] == 75


def test_the_next_kick_waits_for_the_cooldown(lab):
    alice = join(lab, "alice", [Kick])
    kick(lab, alice, Kick.settings.cooldown - 0.1)
    assert alice.client.activate(Kick).reason == "cooldown"
    lab.run(0.15)
    assert alice.client.activate(Kick)


def test_a_door_takes_no_part_of_a_loose_body_s_multiplier():
    class MuleKick(Kick):
        settings = attrs.evolve(Kick.settings, body_multiplier=9)

    def opened(ability):
        lab = gas.Lab(rtt=0.1, space=LEVELS)
        alice = join(lab, "alice", [ability])
        door = scene_of(lab).spawn(
            "door", (110, 0, 107), Box((6, 100, 210)), mass=40, hinge=Hinge((0, 50, 0))
        )
        kick(lab, alice, 0.4)
        return door.angle

    assert opened(MuleKick) == pytest.approx(opened(Kick))
    assert opened(Kick) != 0
