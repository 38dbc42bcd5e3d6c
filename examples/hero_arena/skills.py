"""Eleven skills, each beside its effects. Every one has a scenario in `scenarios/`."""

import gas

from .stats import Stats, cooldown, mana
from .teams import enemies


class Skill(gas.Ability):
    """What a hero cannot start while she is stunned, and what a stun interrupts."""

    tags = "Ability.Skill"
    cancelled_by = "State.Stunned"


class Attack(Skill):
    """A skill that is aimed at enemies. It ends its owner's stealth."""

    async def aim(self, shape: gas.Targeting) -> gas.TargetData:
        target = await self.wait_target(shape)
        self.owner.remove("Buff.Stealth")
        return target


MELEE = gas.Cone(range=2, angle=90)

stun = gas.Effect("stun", duration=1.5, tags="Debuff.Stun", granted_tags="State.Stunned", cues="Cue.Stunned")


class Bash(Attack):
    """Stun every enemy in reach."""

    input = "bash"
    cooldown = cooldown("Bash", 6)

    async def activate(self) -> None:
        target = await self.aim(MELEE)
        self.commit()
        self.cue("Cue.Bash")
        for enemy in enemies(self.owner, target.actors):
            enemy.apply(stun)


poison = gas.Effect(
    "poison",
    duration=4,
    period=1,
    execute_on_apply=False,
    modifiers=[gas.Modifier(Stats.damage, "add", 2)],
    stacking=gas.Stacking(limit=3, reset_period=False),
    tags="Debuff.Poison",
    cues="Cue.Poisoned",
)


class Dart(Attack):
    """Poison the first one in line: 2 damage a second for each stack, up to three."""

    input = "dart"
    cost = mana(5)

    async def activate(self) -> None:
        target = await self.aim(gas.Line(range=10))
        self.commit()
        self.cue("Cue.Dart", location=target.point)
        for enemy in enemies(self.owner, target.actors):
            enemy.apply(poison)


# When the effect ends the maximum falls to zero, and takes what is left of the shield with it.
barrier = gas.Effect(
    "barrier",
    duration=4,
    modifiers=[gas.Modifier(Stats.max_shield, "add", 30)],
    on_apply=[gas.Effect("fill shield", modifiers=[gas.Modifier(Stats.shield, "add", 30)])],
    tags="Buff.Shield",
    cues="Cue.Barrier",
)


class Barrier(Skill):
    """Soak the next 30 damage, for up to 4 seconds."""

    input = "barrier"
    cost = mana(20)
    cooldown = cooldown("Barrier", 5)

    async def activate(self) -> None:
        self.commit()
        self.owner.apply(barrier)


bloodlust = gas.Effect(
    "bloodlust", duration=3, modifiers=[gas.Modifier(Stats.life_steal, "add", 0.5)], cues="Cue.Bloodlust"
)


class Bloodlust(Skill):
    """For 3 seconds, heal by half of the health that she takes from others."""

    input = "bloodlust"
    cooldown = cooldown("Bloodlust", 10)

    async def activate(self) -> None:
        self.commit()
        self.owner.apply(bloodlust)


mending = gas.Effect(
    "mending",
    duration=gas.INFINITE,
    period=0.5,
    execute_on_apply=False,
    predictable=True,
    modifiers=[gas.Modifier(Stats.health, "add", 10)],
    cues="Cue.Mend",
)


class Mend(Skill):
    """Heal 10 every half second and do nothing else, for 3 seconds or until the button is let go."""

    input = "mend"
    blocks = "Ability.Skill"
    cost = mana(20)

    async def activate(self) -> None:
        self.commit()
        self.hold(mending)
        await self.timeout(3, self.wait_release())


slash = gas.Effect("slash", modifiers=[gas.Modifier(Stats.damage, "add", gas.SetByCaller("damage"))])


class Combo(Attack):
    """Up to three slashes, each harder than the last, if each press follows within 0.6 seconds."""

    input = "attack"

    async def activate(self) -> None:
        await self.swing(10)
        for damage in (15, 25):
            if await self.timeout(0.6, self.wait_press()) is None:
                return
            await self.swing(damage)

    async def swing(self, damage: float) -> None:
        target = await self.aim(MELEE)
        self.cue("Cue.Slash", magnitude=damage)
        for enemy in enemies(self.owner, target.actors):
            enemy.apply(slash, set_by_caller={"damage": damage * self.owner[Stats.power]})


class Dash(Skill):
    """Leap up to 4 metres. It holds two charges, and one comes back every 2 seconds."""

    input = "dash"
    cooldown = cooldown("Dash", 2)
    charges = 2

    async def activate(self) -> None:
        target = await self.wait_target(gas.GroundPoint(range=4, clamp=True))
        self.commit()
        self.cue("Cue.Dash")
        self.owner.set(gas.Placement.position, target.point)


rallied = gas.Effect(
    "rallied",
    duration=gas.INFINITE,
    modifiers=[gas.Modifier(Stats.power, "multiply", 1.5)],
    cues="Cue.Rallied",
)


class Aura(gas.Ability):
    """Everyone within 3 metres hits half as hard again."""

    passive = True
    net = "server"

    async def activate(self) -> None:
        while True:
            self.hold_on(gas.Sphere(radius=3).find(self.owner).actors, rallied)
            await self.wait(0.5)


purity = gas.Effect("purity", duration=1, removes="Debuff", immune_to="Debuff", cues="Cue.Purity")


class Cleanse(gas.Ability):
    """Shed every debuff, and take none for a second. It is no `Skill`, so it works while stunned."""

    input = "cleanse"
    cooldown = cooldown("Cleanse", 8)

    async def activate(self) -> None:
        self.commit()
        self.owner.apply(purity)


stealth = gas.Effect(
    "stealth", duration=5, tags="Buff.Stealth", granted_tags="State.Hidden", cues="Cue.Stealth"
)


class Vanish(Skill):
    """The other team is told nothing of this hero for 5 seconds, or until the hero attacks."""

    input = "vanish"
    cost = mana(25)
    cooldown = cooldown("Vanish", 8)

    async def activate(self) -> None:
        self.commit()
        self.owner.apply(stealth)


revealed = gas.Effect(
    "revealed", duration=2, tags="Debuff.Revealed", granted_tags="State.Revealed", cues="Cue.Revealed"
)


class Flare(Skill):
    """For 2 seconds, stealth hides no enemy who was within 4 metres of where it lands.

    The client cannot find a hidden enemy. It sends only the point, and the server finds who is there.
    """

    input = "flare"
    cost = mana(15)
    cooldown = cooldown("Flare", 4)

    async def activate(self) -> None:
        target = await self.wait_target(gas.Sphere(radius=4, range=12))
        self.commit()
        self.cue("Cue.Flare", location=target.point)
        for enemy in enemies(self.owner, target.actors):
            enemy.apply(revealed)
