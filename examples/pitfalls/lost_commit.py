"""The commit is in a branch that only the client runs."""

import gas


class Vitals(gas.AttributeSet):
    mana = gas.Attribute(100, min=0)


price = gas.Effect("price", modifiers=[gas.Modifier(Vitals.mana, "add", -30)])


class WrongBlink(gas.Ability):
    cost = price

    async def activate(self) -> None:
        if self.is_local:
            self.commit()
            self.cue("Cue.Camera.Swoosh", local=True)


class Blink(gas.Ability):
    cost = price

    async def activate(self) -> None:
        self.commit()
        if self.is_local:
            self.cue("Cue.Camera.Swoosh", local=True)
