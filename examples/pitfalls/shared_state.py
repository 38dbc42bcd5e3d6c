"""Enemies keep state on a definition that they share. Here each actor has an instance of its own."""

import gas


class Pounce(gas.Ability):
    def __init__(self) -> None:
        self.pounces = 0

    async def activate(self) -> None:
        self.pounces += 1
        await self.wait(0.2)
        self.cue("Cue.Pounce.First" if self.pounces == 1 else "Cue.Pounce.Again")
