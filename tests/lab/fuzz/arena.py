"""A game with no mistake in it, which uses as much of prediction as it can."""

import gas


class Vitals(gas.AttributeSet):
    max_health = gas.Attribute(100, min=1)
    health = gas.Attribute(100, min=0, max=max_health)
    mana = gas.Attribute(300, min=0)
    speed = gas.Attribute(500, min=0)
    shells = gas.Replicated(2)


def spend(name, mana):
    return gas.Effect(f"{name} cost", modifiers=[gas.Modifier(Vitals.mana, "add", -mana)])


def cool(name, seconds):
    return gas.Effect(f"{name} cooldown", seconds, granted_tags=f"Cooldown.{name}")


stun = gas.Effect("stun", 0.6, granted_tags="State.Stunned", cues="Cue.Stun")
drain = gas.Effect("drain", modifiers=[gas.Modifier(Vitals.mana, "add", -120)])
hit = gas.Effect("hit", modifiers=[gas.Modifier(Vitals.health, "add", gas.SetByCaller("damage"))])
burn = gas.Effect("burn", 1, period=0.25, modifiers=[gas.Modifier(Vitals.health, "add", -3)], cues="Cue.Burn")
mend = gas.Effect("mend", 0.9, period=0.3, predictable=True, modifiers=[gas.Modifier(Vitals.mana, "add", 4)])
haste = gas.Effect(
    "haste",
    0.8,
    modifiers=[gas.Modifier(Vitals.speed, "multiply", 1.1)],
    granted_tags="State.Hasted",
    cues="Cue.Haste",
    stacking=gas.Stacking(limit=3),
)
guard = gas.Effect("guard", gas.INFINITE, modifiers=[gas.Modifier(Vitals.speed, "add", -200)])


class Fireball(gas.Ability):
    input = "fire"
    tags = "Ability.Fireball"
    owned_tags = "State.Casting"
    blocked_tags = "State.Stunned"
    cost = spend("Fireball", 30)
    cooldown = cool("Fireball", 0.7)

    async def activate(self):
        self.commit()
        self.cue("Cue.Cast")
        await self.wait(0.3)
        async with self.prediction_window():
            self.cue("Cue.Release")
            self.owner.apply(haste)
            if self.is_authority:
                self.cue("Cue.Impact")


class Bolt(gas.Ability):
    input = "bolt"
    repeat = True
    blocked_tags = ["State.Stunned", "State.Silenced"]
    cost = spend("Bolt", 5)
    cooldown = cool("Bolt", 0.25)

    async def activate(self):
        self.commit()
        self.cue("Cue.Bolt")
        self.owner.apply(hit, set_by_caller={"damage": -self.random.randint(1, 4)})


class Shield(gas.Ability):
    input = "shield"
    owned_tags = "State.Shielded"
    blocked_tags = "State.Stunned"
    cancels = "Ability.Fireball"

    async def activate(self):
        self.hold(guard)
        self.hold_cue("Cue.Shield")
        await self.wait_release()
        self.cue("Cue.Shield.Drop")


class Reload(gas.Ability):
    owned_tags = "State.Reloading"
    blocked_tags = "State.Stunned"

    async def activate(self):
        for _ in range(2):
            await self.wait(0.2)
            async with self.prediction_window():
                self.owner.set(Vitals.shells, self.owner[Vitals.shells] + 1)
        await self.wait(0.15)


class Cleanse(gas.Ability):
    blocked_tags = "State.Silenced"
    charges = 2
    cooldown = cool("Cleanse", 1)

    async def activate(self):
        self.commit()
        self.owner.remove(burn)
        self.owner.remove(haste, 1)
        self.owner.apply(mend)
        self.owner.send_event("Event.Cleansed")


class Glow(gas.Ability):
    triggers = "Event.Cleansed"
    owned_tags = "State.Glowing"

    async def activate(self):
        self.cue("Cue.Glow")
        await self.wait(0.2)
