"""Skill shots, dashes and crowd control for a top-down game. The scenarios beside this file show each at work."""

import gas
from gas.topdown import Missile, Walker


class Vitals(gas.AttributeSet):
    health = gas.Attribute(100, min=0)
    mana = gas.Attribute(100, min=0)


class Hero(Walker):
    def doing(self) -> list[str]:
        return ["State.Moving"] if any(self.velocity) else []


def hurting(name: str, health: float) -> gas.Effect:
    return gas.Effect(name, modifiers=[gas.Modifier(Vitals.health, "add", -health)])


burn = hurting("burn", 20)
root = gas.Effect("root", duration=1, granted_tags="State.Rooted")
silence = gas.Effect("silence", duration=1, granted_tags="State.Silenced")
mud = gas.Effect("mud", gas.INFINITE, modifiers=[gas.Modifier(Walker.speed, "multiply", 0.5)])
scald = gas.Effect("scald", gas.INFINITE, period=0.5, modifiers=[gas.Modifier(Vitals.health, "add", -1)])

firebolt = Missile("firebolt", burn, speed=20, range=15, cue="Cue.Impact", ignores="State.Rolling")
wisp = Missile("wisp", root, speed=8, range=20, turn_rate=270, cue="Cue.Impact")
ball = Missile("ball", hurting("bruise", 5), speed=25, range=40, bounces=3, pierces=2, cue="Cue.Impact")
hook = Missile("hook", silence, speed=30, range=12, event="Event.Hooked")


class Spell(gas.Ability):
    blocked_tags = "State.Silenced"
    cancelled_by = "State.Silenced"


class Firebolt(Spell):
    cost = gas.Effect("firebolt cost", modifiers=[gas.Modifier(Vitals.mana, "add", -5)])

    async def activate(self) -> None:
        aim = await self.wait_target(gas.Line(range=15))
        self.commit()
        firebolt.launch(self, aim)


class Wisp(Spell):
    """It homes on whoever was aimed at, and roots."""

    async def activate(self) -> None:
        wisp.launch(self, await self.wait_target(gas.Cone(range=15, angle=40)))


class Ricochet(Spell):
    """Three balls in a row. Each bounces off walls, and goes through two walkers."""

    cooldown = gas.Effect("ricochet cooldown", duration=0.5, granted_tags="Cooldown.Ricochet")

    async def activate(self) -> None:
        aim = await self.wait_target(gas.Line(range=15))
        self.commit()
        for _ in range(3):
            await self.wait(0.1)
            async with self.prediction_window():
                ball.launch(self, aim)


class Hook(Spell):
    """Only the server knows what a missile hits, so it is the server that pulls."""

    async def activate(self) -> None:
        hook.launch(self, await self.wait_target(gas.Line(range=12)))
        hit = await self.timeout(0.6, self.wait_event("Event.Hooked"))
        if hit is not None and hit.target is not None and (caught := hit.target.attributes(Walker)):
            caught.pull(self.owner, seconds=0.3, within=1.2)


class Roll(Spell):
    owned_tags = "State.Rolling"

    async def activate(self) -> None:
        walker = Walker.of(self.owner)
        x, y = walker.facing
        await walker.dash((4 * x, 4 * y), seconds=0.4, curve="ease_out", exit_velocity=(2 * x, 2 * y))


class Blink(Spell):
    async def activate(self) -> None:
        walker = Walker.of(self.owner)
        x, y = walker.facing
        walker.blink((3 * x, 3 * y))


mage = gas.AbilitySet(attributes=[Vitals, Hero], abilities=[Firebolt, Wisp, Ricochet, Hook, Roll, Blink])
