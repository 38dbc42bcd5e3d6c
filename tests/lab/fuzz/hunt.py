"""A hunter, and a hare that runs to and fro across the line of fire."""

import itertools

import gas


class Run(gas.Ability):
    passive = True
    net = "server"

    async def activate(self):
        for y in itertools.cycle([-1.2, -0.6, 0, 0.6, 1.2, 0.6, 0, -0.6]):
            self.owner.set(gas.Placement.position, (10, y))
            await self.wait(0.1)


class Shoot(gas.Ability):
    input = "fire"
    repeat = True
    cooldown = gas.Effect("reload", 0.3, granted_tags="Cooldown.Shoot")

    async def activate(self):
        self.commit()
        for actor in (await self.wait_target(gas.Line(range=20))).actors:
            self.cue("Cue.Hit", target=actor)
