"""A mage and her one spell."""

import gas


class Vitals(gas.AttributeSet):
    max_health = gas.Attribute(100, min=1)
    health = gas.Attribute(100, min=0, max=max_health)
    mana = gas.Attribute(100, min=0)


haste = gas.Effect("haste", duration=3, granted_tags=["State.Hasted"], cues=["Cue.Haste"])
stun = gas.Effect("stun", duration=1, granted_tags=["State.Stunned"])


class Fireball(gas.Ability):
    tags = ["Ability.Fireball"]
    blocked_tags = ["State.Stunned"]
    cost = gas.Effect("fireball cost", modifiers=[gas.Modifier(Vitals.mana, "add", -30)])
    cooldown = gas.Effect("fireball cooldown", duration=2, granted_tags=["Cooldown.Fireball"])

    async def activate(self) -> None:
        self.commit()  # pays, or cancels the ability here
        self.cue("Cue.Fireball.Cast")
        await self.wait(0.5)  # the activation's prediction window closes
        async with self.prediction_window():  # a new key: the client predicts again
            self.cue("Cue.Fireball.Release")
            self.owner.apply(haste)
