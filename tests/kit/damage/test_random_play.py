"""The whole shooter under random input, while the server kills, restarts, travels and drops players."""

import random
from collections import Counter
from pathlib import Path

import pytest

import gas
from abilities import shooter
from abilities.classes import choose_class
from abilities.death import restart
from abilities.inventory import Inventory, Loose
from abilities.weapons import Loadout, WeaponTags
from attributes import Tags, Vitals
from effects import deal_damage
from gas.scene import Scene
from gas.scene.vectors import angles_of, sub

LEVELS = shooter.levels(*(Path(__file__).with_name(f"{it}.toml") for it in ("pit", "roof")))
GAPS_IN_MAGAZINES = {weapon.spent_item for weapon in Loadout.weapons}
INPUTS = [
    *["fire"] * 6,
    *["reload", "swap", "drop"] * 2,
    *["aim", "kick", "grab", "throw", "flashlight", "totem", "interact", "jump", "crouch", "sprint"],
]


def holdings(actor):
    inventory = Inventory.of(actor)
    held = sum((Counter(pocket.contents()) for pocket in inventory.pockets), Counter(inventory.items))
    return Counter({item: count for item, count in held.items() if item not in GAPS_IN_MAGAZINES})


class Match:
    """`expected` is every item that should exist. It is counted again only when a life or a level begins or ends."""

    def __init__(self, seed, host):
        self.chance = random.Random(seed)
        self.lab = gas.Lab(rtt=0.2, jitter=0.03, loss=0.05, seed=seed, host=host, space=LEVELS)
        self.world, self.players, self.expected, self.shots = self.lab.server.world, {}, None, 0

    def join(self, name):
        if name not in self.players:
            player = self.players[name] = self.lab.join(name, **shooter.outfit())
            player.server.on_ability(WeaponTags.FIRE, lambda change: self.note_shot(player.server, change))
            for event in (Tags.DIED, Tags.RESTARTED):
                player.server.on_event(event, self.forget)
            self.forget()

    def forget(self, _=None):
        self.expected = None

    def note_shot(self, actor, change):
        weapon = Loadout.of(actor).weapon
        if change.kind == "commit" and weapon.ammunition and self.expected is not None:
            self.expected[weapon.ammo_item] -= 1
            self.shots += 1

    def play(self, me):
        chance, scene = self.chance, Scene.of(me)
        if chance.random() < 0.2:
            input = chance.choice(INPUTS)
            me.release(input)
            if chance.random() < 0.6:
                me.press(input)
        if chance.random() < 0.05 and (pawn := scene.pawn(me)):
            x, y, z = chance.choice(scene.things).position
            yaw, pitch = angles_of(sub((x, y, z + 80), pawn.eye))
            me.steer(yaw=yaw, pitch=pitch, forward=chance.choice([0, 0, 1]))

    def interfere(self):
        chance = self.chance
        actor = chance.choice(list(self.players.values())).server
        match chance.randrange(8):
            case 0:
                deal_damage(actor, 1000)
            case 1:
                choose_class(actor, chance.choice(shooter.CLASSES).name)
            case 2:
                restart(actor)
            case 3:
                Scene.of(actor).travel(chance.choice(["pit", "roof"]))
                self.forget()
            case 4 if actor.name != "alice":
                self.lab.disconnect(self.players.pop(actor.name))
                self.forget()
            case 5:
                self.join(chance.choice(["bob", "carol"]))
            case 6:
                self.lab.outage(chance.uniform(0, 0.6))
            case _:
                for loose in [it for it in self.world.actors if it.has_attributes(Loose)]:
                    Inventory.of(loose).move_to(Inventory.of(actor))

    def audit(self):
        found = sum((holdings(it) for it in self.world.actors if it.has_attributes(Inventory)), Counter())
        if self.expected is None:
            self.expected = found
        assert found == self.expected
        for player in self.players.values():
            loadout = Loadout.of(player.server)
            assert set(loadout.magazines) == {weapon.name for weapon in loadout.carried}
            assert player.server[Vitals.health] > 0 or player.server.has_tag(Tags.DEAD)


@pytest.mark.parametrize("host", [None, "alice"])
@pytest.mark.parametrize("seed", range(2))
def test_no_item_is_made_or_lost_and_all_machines_end_in_agreement(seed, host):
    match = Match(seed, host)
    for name in ("alice", "bob"):
        match.join(name)
    for _ in range(600):
        for player in match.players.values():
            match.play(player.client)
        if match.chance.random() < 0.03:
            match.interfere()
        match.lab.step()
        match.audit()

    for player in match.players.values():
        player.client.steer(forward=0)
        for input in INPUTS:
            player.client.release(input)
    match.lab.set_network("perfect")
    match.lab.run(5)
    match.lab.settle()
    assert match.shots
    for player in match.players.values():
        assert Loadout.of(player.client).magazines == Loadout.of(player.server).magazines
        assert Inventory.of(player.client).items == Inventory.of(player.server).items
    assert match.lab.check() == []
