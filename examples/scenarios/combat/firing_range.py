"""The people on the firing range: one set for each weapon, and a body that can be shot."""

from collections import Counter, defaultdict

import gas
from abilities import locomotion, weapons
from abilities.ballistics import fly_tracers
from abilities.inventory import Inventory, LoseItemsAtDeath
from abilities.weapons import WEAPONS, Loadout, WeaponTags, armed
from abilities.weapons.hands import WeaponHands
from attributes import Vitals
from gas.scene import Scene

catalog = gas.Catalog(locomotion.catalog, weapons.catalog)

runner = locomotion.runner
mortal = gas.AbilitySet(attributes=[Vitals])

pistol = armed(WEAPONS["pistol"].issue)
rifle = armed(WEAPONS["rifle"].issue)
shotgun = armed(WEAPONS["shotgun"].issue)
rocket_launcher = armed(WEAPONS["rocket launcher"].issue)
flamethrower = armed(WEAPONS["flamethrower"].issue)
grenade = armed(WEAPONS["grenade"].issue)
melee = armed(WEAPONS["melee"].issue)
all_seven = weapons.ARMED

cues = gas.CueHandlers()
cues.on(WeaponTags.FIRE_CUE)(fly_tracers)


class Tally:
    """Kept by the scene, since a load starts a passive again while its bullets still fly."""

    def __init__(self, scene: Scene) -> None:
        self.bullets: Counter[object] = Counter()
        self.wounds: defaultdict[object, Counter[object]] = defaultdict(Counter)


class CountRounds(gas.Ability):
    """Fails the run when one of her rounds is made or lost, or someone has more wounds than she has fired bullets.

    `gas fuzz` relies on it.
    """

    net = "server"
    passive = True
    had_queued = False

    async def activate(self) -> None:
        tally = Scene.of(self.owner).part(Tally)
        self.expected, self.bullets, self.wounds = self.count(), tally.bullets, tally.wounds[self.owner]
        for actor in self.owner.world.actors:
            self.watch_over(actor)
        self.owner.world.on_spawn(self.watch_over)
        self.owner.on_ability(WeaponTags.FIRE, self.note_shot)
        self.owner.on_ability(LoseItemsAtDeath, lambda _: setattr(self, "expected", self.count()))
        Scene.of(self.owner).on_tick(self.audit)
        await self.wait(gas.INFINITE)

    def count(self) -> int:
        """In her magazines, in her inventory and on the floor."""
        holders = [self.owner, *(thing.actor for thing in Scene.of(self.owner).things)]
        bags = filter(None, (holder.attributes(Inventory) for holder in holders))
        spare = sum(bag.count(weapon.ammo_item) for bag in bags for weapon in WEAPONS.values())
        return spare + sum(Loadout.of(self.owner).magazines.values())

    def note_shot(self, change: gas.AbilityChange) -> None:
        weapon = Loadout.of(self.owner).weapon
        if change.kind == "commit" and weapon:
            self.bullets[self.owner] += weapon.fire.bullets
            self.expected -= weapon.ammunition is not None

    def watch_over(self, actor: gas.AbilitySystem) -> None:
        def note_wound(change: gas.Change[float]) -> None:
            if change.new < change.old and change.spec and change.spec.source is self.owner:
                self.wounds[actor] += 1

        if actor.has_attributes(Vitals):
            actor.watch(Vitals.health, note_wound)

    def audit(self) -> None:
        most = max(self.wounds.values(), default=0)
        assert most <= self.bullets[self.owner], "a bullet has hurt someone twice"
        # A shot that a lag spike has queued gives its round back if it cannot be fired in its turn.
        if self.had_queued and self.count() == self.expected + 1:
            self.expected += 1
        self.had_queued = WeaponHands.of(self.owner).handling.backlog > 0
        assert self.count() == self.expected, (
            f"there are {self.count()} rounds, and should be {self.expected}"
        )


counted = gas.AbilitySet(abilities=[CountRounds])
