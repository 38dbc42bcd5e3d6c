"""Each test changes code that runs only on the shooter's machine. The server's stays as it ships."""

import itertools
import math
import struct

import msgpack
import pytest

from abilities.ballistics import Launch
from abilities.inventory import Inventory
from abilities.weapons import WEAPONS, Loadout, WeaponTags, fire
from attributes import Vitals
from gas._prediction import messages
from gas.net import wire
from gas.scene.vectors import add
from tests.kit.weapons.firing_range import (
    RIFLE,
    listening,
    open_range,
    pawn,
    refusals,
    rounds,
    shots,
    stand,
    tap,
    wounds,
)

AHEAD = (1.0, 0.0, 0.0)


@pytest.fixture
def lab():
    return open_range()


@pytest.fixture
def send(monkeypatch):
    """Make the client send `make(eye)` for each shot, whatever she has and wherever she is."""

    def modify(make, gap=0.1):
        async def next_shot(ability, weapon, first):
            await ability.wait(gap)
            return make(pawn(ability.owner).eye)

        monkeypatch.setattr(fire.FireMode, "_next_shot", next_shot)

    return modify


def shot(origin, aims=(AHEAD,), weapon=RIFLE):
    return Launch.of(weapon.projectile, origin, aims).packed


def forge(lab, player, *commands):
    """Silence her own client, and send these as its next commands. Her next key is 2."""
    inputs = [it.fields for it in player.up.messages if it.fields[0] == wire.INPUT]
    _, now, _, *_ = inputs[-1]
    following = max(first + len(sent) for _, _, first, *sent in inputs)
    packed = [msgpack.unpackb(wire.pack_command(now, it)) for it in commands]
    player.up.hold()
    player.down.hold()
    player.up.forge(msgpack.packb([wire.INPUT, now, following, *packed]))
    lab.run(0.5)


def hold_fire(lab, player, seconds):
    player.client.press("fire")
    lab.run(seconds)
    player.client.release("fire")
    lab.settle()
    lab.run(0.1)


@pytest.mark.parametrize("seconds", [1, 4])
@pytest.mark.parametrize("gap", [0.02, 0.09])
def test_firing_too_fast_gains_the_tolerance_once(lab, send, seconds, gap):
    alice = stand(lab, "alice", "line", "machine gun")
    send(shot, gap)
    hold_fire(lab, alice, seconds + gap)
    honest, tolerated = seconds * 10 + 1, 1
    assert honest <= len(shots(lab)) <= honest + tolerated
    assert set(refusals(lab)) <= {"too_fast"}
    assert rounds(alice.client)[0] == rounds(alice.server)[0] == 500 - len(shots(lab))


@pytest.mark.parametrize(("weapon", "most"), [("pistol", 7), ("burst rifle", 6)])
def test_pulling_again_and_again_gains_nothing(lab, send, monkeypatch, weapon, most):
    alice = stand(lab, "alice", "line", weapon)
    held = Loadout.of(alice.client).weapon
    send(lambda eye: shot(eye, weapon=held), gap=0.001)
    monkeypatch.setattr(fire.Fire, "can_activate", lambda _: True)
    for _ in range(30):
        tap(alice, "fire")
        lab.run(1 / 30)
    lab.settle()
    assert 4 <= len(shots(lab)) <= most
    assert set(refusals(lab)) == {"too_fast"}


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda eye: shot(add(eye, (800, 0, 0))), "far_origin"),
        (lambda eye: shot(add(eye, (0, 55, 0))), "far_origin"),
        (lambda eye: shot((1e6, 0, 0)), "far_origin"),
        (lambda eye: shot(eye, [AHEAD] * 2), "bullet_count"),
        (lambda eye: shot(eye, weapon=WEAPONS["rocket launcher"]), "wrong_weapon"),
        (lambda eye: shot(eye)[:3] + struct.pack("<3f", math.nan, 0, 0) + shot(eye)[15:], "malformed"),
        (lambda eye: shot(eye)[:3] + struct.pack("<3f", 0, math.inf, 0) + shot(eye)[15:], "malformed"),
        (lambda eye: shot(eye) + shot(add(eye, (800, 0, 0))), "malformed"),
        (lambda eye: shot(eye)[:15], "malformed"),
        (lambda eye: ("hit", "bob"), "malformed"),
    ],
)
def test_a_false_shot_spends_nothing_hurts_nobody_and_leaves_fire_running(lab, send, make, reason):
    alice, bob = stand(lab, "alice", "line", "machine gun"), stand(lab, "bob", "ten metres")
    send(make)
    alice.client.press("fire")
    lab.run(0.45)
    assert alice.server.is_active(WeaponTags.FIRE)
    assert refusals(lab) == [reason] * 3
    assert (shots(lab), shots(lab, "bob"), wounds(bob), rounds(alice.server)[0]) == ([], [], 0, 500)

    send(shot)
    lab.run(0.4)
    assert wounds(bob) > 0


@pytest.mark.parametrize(
    ("origin", "aim"),
    [((60, -8, -8), AHEAD), ((0, 0, 0), AHEAD), ((45, 0, 0), (-1.0, 0.0, 0.0))],
    ids=["from beyond it", "from the eye", "back at it"],
)
def test_a_shot_through_a_wall_is_refused(lab, send, origin, aim):
    alice = stand(lab, "alice", "at the screen", "bare rifle")
    bob = stand(lab, "bob", "behind the screen")
    send(lambda eye: shot(add(eye, origin), [aim]))
    hold_fire(lab, alice, 0.35)
    assert refusals(lab) == ["muzzle_blocked"] * 3
    assert (shots(lab), wounds(bob), rounds(alice.server)[0]) == ([], 0, 30)


@pytest.mark.parametrize(("aside", "refused"), [(300, []), (450, ["far_origin"])])
def test_a_false_origin_on_the_move_is_refused_or_replaced_by_her_own_muzzle(send, aside, refused):
    heard, cues = listening()
    lab = open_range(cues=cues)
    alice, bob = stand(lab, "alice", "line", "machine gun"), stand(lab, "bob", "aside")
    send(lambda eye: shot(add(eye, (0, aside, 0))))
    alice.client.steer(forward=0.2)
    lab.run(0.3)
    hold_fire(lab, alice, 0.15)
    assert refusals(lab) == refused
    origins = [cue.context.origin for cue in heard if cue.target is alice.seen_by(bob)]
    assert [abs(y) < 20 for _, y, _ in origins] == ([] if refused else [True])


def test_an_empty_weapon_fires_nothing(lab, send, monkeypatch):
    alice = stand(lab, "alice", "line", items={"bare rifle": 1, "bare rifle ammo": 2})
    honest = fire.Cartridge.can_pay
    monkeypatch.setattr(fire.Cartridge, "can_pay", lambda cost, it: it.owner.is_local or honest(cost, it))
    send(shot)
    hold_fire(lab, alice, 0.55)
    assert refusals(lab) == ["empty"] * 3
    hold_fire(lab, alice, 0.25)
    assert "cost" in refusals(lab)
    assert len(shots(lab)) == 2


def test_a_weapon_that_she_does_not_carry_cannot_be_taken_out(lab, monkeypatch):
    alice = stand(lab, "alice", "line", "pistol")
    monkeypatch.setattr("abilities.weapons.equipping.Swap._wanted", lambda _: "rocket launcher")
    tap(alice, "swap")
    lab.settle()
    assert refusals(lab) == ["not_carried"]
    assert Loadout.of(alice.server).equipped == "pistol"


def test_she_cannot_cut_a_swap_short(lab):
    alice = stand(lab, "alice", "line", "pistol", "rifle")
    tap(alice, "swap")
    assert alice.client.cancel(WeaponTags.SWAP).reason == "net_policy"


def test_she_cannot_end_a_swap_with_another_that_is_refused(lab, monkeypatch):
    alice = stand(lab, "alice", "line", "pistol", "rocket launcher")
    tap(alice, "swap")
    monkeypatch.setattr("abilities.weapons.equipping.Swap._wanted", lambda _: "nothing")
    for input in ("swap", "fire"):
        lab.step()
        assert tap(alice, input)
    lab.settle()
    assert (refusals(lab)[:2], shots(lab)) == (["not_carried", "too_fast"], [])


@pytest.mark.parametrize(("weapon", "rounds_in"), [("pistol", 1.0), ("shotgun", 0.35)])
def test_she_cannot_cut_a_reload_short_once_its_rounds_are_in(lab, weapon, rounds_in):
    alice = stand(lab, "alice", "line", weapon)
    for input, seconds in (("fire", 0.8), ("reload", rounds_in + 0.05)):
        tap(alice, input)
        lab.run(seconds)
    assert alice.client.cancel(WeaponTags.RELOAD).reason == "net_policy"


@pytest.mark.parametrize("aims", [1, 8])
def test_a_client_cannot_send_every_pellet_along_one_line(send, aims):
    heard, cues = listening()
    lab = open_range(cues=cues)
    alice, bob = stand(lab, "alice", "line", "shotgun"), stand(lab, "bob", "aside")
    send(lambda eye: shot(eye, [AHEAD] * aims, WEAPONS["shotgun"]))
    hold_fire(lab, alice, 0.3)
    lines = [len(set(cue.context.directions)) for cue in heard if cue.target is alice.seen_by(bob)]
    assert (lines, refusals(lab)) == (([8], []) if aims == 1 else ([], ["bullet_count"]))


def test_shots_that_a_client_dates_in_the_past_land_no_faster_than_the_rate(lab, send):
    alice, bob = stand(lab, "alice", "line", "machine gun"), stand(lab, "bob", "ten metres")
    lab.run(4)
    times, landed = itertools.count(alice.client.world.time - 10, 0.25), []
    bob.server.watch(Vitals.health, lambda _: landed.append(lab.time))
    send(lambda eye: (next(times), shot(eye)), gap=0.01)
    hold_fire(lab, alice, 0.6)
    lab.run(3)
    assert len(landed) == len(shots(lab)) > 6
    assert min(later - earlier for earlier, later in itertools.pairwise(landed)) > 0.08


def test_automatic_fire_ends_when_its_owner_abandons_it(lab):
    alice = stand(lab, "alice", "line", "rifle")
    me = alice.server.id
    press, start = messages.InputChange(me, "fire", True), messages.Start(2, me, "FireAutomatic", 0, True)
    forge(lab, alice, press, start, messages.Abandon(me, 2, "FireAutomatic", 0))
    assert lab.trace.select(machine="server", kind="ability.activate", name="FireAutomatic")
    assert not alice.server.is_active(WeaponTags.FIRE)
    assert (shots(lab), alice.left) == ([], None)


def test_she_can_neither_start_nor_stop_what_keeps_count_of_her_items(lab):
    alice = stand(lab, "alice", "line", "rifle")
    me = alice.server.id
    start = messages.Start(2, me, "LoseItemsAtDeath", 0, False)
    forge(lab, alice, start, messages.Cancel(3, me, "Carry", 0))
    assert refusals(lab) == ["net_policy"] * 2
    assert rounds(alice.server) == (30, 120)


def test_a_pull_with_no_shot_does_not_end_a_shell_reload(lab, send):
    alice = stand(lab, "alice", "line", items={"shotgun": 1, "shotgun ammo": 1})
    Inventory.of(alice.server).add("shotgun ammo", 20)
    lab.settle()
    send(lambda eye: fire.CEASE_FIRE, gap=0.001)
    for _ in range(4):
        tap(alice, "reload")
        lab.run(0.36)
        tap(alice, "fire")
        lab.step()
    lab.settle()
    assert rounds(alice.server)[0] == 4  # one was there, and at half a second each there is time for three
