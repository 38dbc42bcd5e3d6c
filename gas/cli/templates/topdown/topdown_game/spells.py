"""What heroes and monsters can do. The owner's client runs the same code as the server, ahead of it."""

from pathlib import Path

import gas
from gas.topdown import Missile, Walker


class Vitals(gas.AttributeSet):
    max_health = gas.Attribute(100, min=1)
    health = gas.Attribute(100, min=0, max=max_health, keep="fraction")
    power = gas.Attribute(0)

    def after_change(self, change: gas.Change[float]) -> None:
        if change.attribute is Vitals.health and change.new == 0:
            self.owner.cue("Cue.Death")
            self.owner.apply(effects["dead"])


effects = gas.load_effects(Path(__file__).with_name("effects.toml"), Vitals, Walker)


def is_alive(actor: gas.AbilitySystem) -> bool:
    return not actor.has_tag("State.Dead")


def is_prey(actor: gas.AbilitySystem) -> bool:
    return not actor.has_tag(gas.any_of("State.Dead", "State.Hidden", "State.Safe"))


class Spell(gas.Ability):
    cancelled_by = "State.Dead"
    cancels = "Ability.Channel"


class Firebolt(Spell):
    """A skill shot. The server flies it among the monsters as the caster saw them."""

    input = "attack"
    repeat = True
    cooldown = effects["firebolt cooldown"]
    missile = Missile("bolt", effects["burn"], speed=18, range=10, ignores="State.Dead", cue="Cue.Impact")

    async def activate(self) -> None:
        target = await self.wait_target(gas.Line(range=self.missile.range))
        self.commit()  # starts the cooldown
        self.cue("Cue.Cast")
        self.missile.launch(self, target)


class Nova(Spell):
    input = "skill"
    cooldown = effects["nova cooldown"]
    area = gas.Sphere(radius=4, line_of_sight=True, hits="enemies", filter=is_alive)

    async def activate(self) -> None:
        target = await self.wait_target(self.area)
        self.commit()
        self.cue("Cue.Nova")
        for monster in target.actors:
            monster.apply(effects["frost"])


class Mend(Spell):
    """A channel. The mage stands and heals until the effect runs out, or until the key is pressed again."""

    input = "special"
    tags = "Ability.Channel"
    cooldown = effects["mend cooldown"]

    async def activate(self) -> None:
        self.commit()
        self.hold(effects["mending"])  # it ends with the ability
        await self.race(self.wait_tag("State.Mending", present=False), self.wait_press())


class Stab(Spell):
    input = "attack"
    repeat = True
    cooldown = effects["stab cooldown"]
    area = gas.Cone(range=2.2, angle=110, line_of_sight=True, hits="enemies", filter=is_alive)

    async def activate(self) -> None:
        target = await self.wait_target(self.area)
        self.commit()
        self.cue("Cue.Stab", location=target.point)
        wound = effects["ambush"] if self.owner.has_tag("State.Hidden") else effects["cut"]
        self.owner.remove(effects["hidden"])
        for monster in target.actors:
            monster.apply(wound)


class Dash(Spell):
    input = "skill"
    cooldown = effects["dash cooldown"]
    charges = 2

    async def activate(self) -> None:
        target = await self.wait_target(gas.GroundPoint(range=5, clamp=True))
        self.commit()
        self.cue("Cue.Dash")
        await Walker.of(self.owner).dash_to(target, seconds=0.2, curve="ease_out")


class Vanish(Spell):
    """Stealth. Monsters lose the rogue, whose next stab is an ambush."""

    input = "special"
    cooldown = effects["vanish cooldown"]

    async def activate(self) -> None:
        self.commit()
        self.cue("Cue.Vanish")
        self.owner.apply(effects["hidden"])


class Strike(gas.Ability):
    """A monster winds up, and then hits whoever has not stepped away."""

    owned_tags = ["State.Striking", "State.Rooted"]
    cancelled_by = "State.Dead"
    cooldown = effects["strike cooldown"]
    area = gas.Sphere(radius=1.6, line_of_sight=True, hits="enemies", filter=is_prey)

    async def activate(self) -> None:
        self.commit()
        await self.wait(0.6)
        self.cue("Cue.Strike")
        for hero in self.area.find(self.owner).actors:
            hero.apply(effects["blow"])


class Hunt(gas.Ability):
    """A monster's mind: go to where the nearest hero was last seen, and strike when near."""

    passive = True
    cancelled_by = "State.Dead"
    sight = gas.Sphere(radius=10, line_of_sight=True, hits="enemies", filter=is_prey)
    reach = gas.Sphere(radius=1.1, line_of_sight=True, hits="enemies", filter=is_prey)

    async def activate(self) -> None:
        while True:
            if hero := self.sight.nearest(self.owner):
                Walker.of(self.owner).go_to(hero)
                if self.reach.nearest(self.owner):
                    self.owner.activate(Strike)
            await self.wait(0.2)


classes = gas.load_effects(Path(__file__).with_name("classes.toml"), globals())


class Swap(Spell):
    input = "swap"
    required_tags = "State.Safe"  # in the camp

    async def activate(self) -> None:
        self.cue("Cue.Vanish")
        self.owner.apply(classes["rogue"] if self.owner.has_tag("Hero.Mage") else classes["mage"])
