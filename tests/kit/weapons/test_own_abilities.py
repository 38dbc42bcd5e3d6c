"""A weapon that brings its own abilities."""

import attrs
import pytest

import gas
from abilities import shooter
from abilities.ballistics import Projectile
from abilities.classes import PlayerClass
from abilities.locomotion import Character, runner
from abilities.weapons import Loadout, WeaponAbility, WeaponTags, armed, load_weapon, weapon_of
from abilities.weapons.fire import FireAutomatic
from abilities.weapons.weapon import DATA
from attributes import Vitals
from gas.scene.vectors import add
from tests.kit.weapons.firing_range import (
    LEVELS,
    RIFLE,
    SCENARIOS,
    listening,
    open_range,
    pawn,
    refusals,
    rounds,
    shots,
    stand,
    steady,
    tap,
    wounds,
)
from tests.kit.weapons.test_modified_clients import shot

SLUG = Projectile(speed=50_000)


class Charge(WeaponAbility):
    async def activate(self):
        held = await self.timeout(1, self.wait_release())
        await self.shoot(damage=10 + 40 * (1 if held is None else held))


class Volley(WeaponAbility):
    input = "alt_fire"
    tags = "Ability.Volley"
    rounds = 12
    cooldown = gas.Effect("volley cooldown", duration=0.5, granted_tags="Cooldown.Volley")

    async def activate(self):
        if await self.shoot(projectile=SLUG, bullets=3):
            await self.shoot(projectile=SLUG, bullets=3, first=False)


class Workshop(Loadout):
    weapons = (
        steady(RIFLE, "railgun", abilities=[Charge], wall_avoidance=None),
        attrs.evolve(RIFLE, name="volley gun", abilities=[Volley]),
        *Loadout.weapons,
    )


def join(lab, *names, at="line"):
    issues = {weapon.name: weapon.issue for weapon in Workshop.weapons}
    items = {item: count for name in names for item, count in issues[name].items()}
    player = lab.join("alice", [Character(start=at), Vitals], sets=[runner, armed(items, Workshop)])
    lab.run(0.1)
    return player


@pytest.mark.parametrize(("held", "damage"), [(0.5, 30), (2, 50)])
def test_a_charged_shot_replaces_the_kit_s_fire_and_keeps_the_file_s_multipliers(any_server, held, damage):
    lab = any_server
    alice, bob = join(lab, "railgun"), stand(lab, "bob", "ten metres")
    assert FireAutomatic not in alice.client.abilities
    alice.client.press("fire")
    lab.run(held)
    alice.client.release("fire")
    assert rounds(alice.client)[0] == 29
    lab.run(0.5)
    assert (wounds(bob), rounds(alice.server)[0], refusals(lab)) == (2 * damage, 29, [])  # in the head


def test_a_swap_takes_the_abilities_back_and_cancels_a_charge(lab):
    alice = join(lab, "railgun", "rifle")
    alice.client.press("fire")
    tap(alice, "swap")
    alice.client.release("fire")
    lab.run(1.5)
    assert shots(lab) == []
    assert Charge not in alice.server.abilities


def test_an_alternate_fire_has_the_weapon_s_rate_spread_recoil_and_ammunition():
    heard, cues = listening()
    lab = open_range(cues=cues)
    alice, bob = join(lab, "volley gun"), stand(lab, "bob", "aside")
    tap(alice, "fire")
    assert tap(alice, "alt_fire")
    assert alice.client.is_active(WeaponTags.FIRE)
    lab.run(0.7)
    start = shots(lab, "alice")[0].time
    assert [it.time - start for it in shots(lab, "alice")] == pytest.approx([0, 0.1, 0.2], abs=0.017)
    hers, his = ([cue for cue in heard if cue.target.world is it.client.world] for it in (alice, bob))
    assert [cue.context for cue in hers] == [cue.context for cue in his]
    assert [len(set(cue.context.directions)) for cue in his] == [1, 3, 3]
    assert (his[1].context.projectile, weapon_of(his[1]).name) == (SLUG, "volley gun")
    assert pawn(alice.client).view[1] > 0.7
    assert rounds(alice.client)[0] == rounds(alice.server)[0] == 5
    assert tap(alice, "alt_fire").reason == "cost"
    assert lab.check() == []


@pytest.mark.parametrize(
    ("at", "offset", "reasons"),
    [
        ("line", (0, 0, 0), ["too_fast"] * 2),
        ("line", (800, 0, 0), ["far_origin"] * 4),
        ("at the screen", (0, 0, 0), ["muzzle_blocked"] * 4),
    ],
)
def test_the_server_checks_each_of_its_shots(monkeypatch, at, offset, reasons):
    async def at_once(ability, weapon, first):
        return shot(add(pawn(ability.owner).eye, offset))

    lab = open_range()
    alice = join(lab, "railgun", at=at)
    monkeypatch.setattr(Charge, "_next_shot", at_once)
    for _ in range(4):
        tap(alice, "fire")
        lab.step()
    lab.settle()
    assert (refusals(lab), rounds(alice.client)[0]) == (reasons, 26 + len(reasons))


def test_a_game_s_catalog_has_the_abilities_of_its_classes_weapons():
    gunner = PlayerClass("gunner", armed(Workshop.weapons[0].issue, Workshop))
    lab = gas.Lab(
        game=shooter.game(SCENARIOS / "levels/firing_range.toml", offered=[gunner], uses=[]), rtt=0.1
    )
    alice = lab.join("alice")
    assert Charge in alice.client.abilities


def test_mistakes_are_named():
    with pytest.raises(gas.DefinitionError, match=r"subclasses of gas\.Ability, not 'Charge'"):
        load_weapon(DATA / "rifle.toml", abilities=["Charge"])
    with pytest.raises(gas.DefinitionError, match=r"Greedy\.rounds is a whole number"):
        type("Greedy", (WeaponAbility,), {"rounds": 1.5})

    class Empty(WeaponAbility):
        async def activate(self):
            await self.shoot(bullets=0)

    hero = gas.World(space=LEVELS).spawn("hero", [*runner.attributes], [Empty])
    hero.give_set(armed(RIFLE.issue))
    with pytest.raises(gas.UsageError, match="1 to 64 bullets, not 0"):
        hero.activate(Empty)
