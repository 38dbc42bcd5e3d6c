"""The top-down game that made these samples. It is a user's code as of this release, so it is never edited."""

import gas
from gas.topdown import Map, Missile, Walker, Zone


class Vitals(gas.AttributeSet):
    health = gas.Attribute(100)


burn = gas.Effect("burn", modifiers=[gas.Modifier(Vitals.health, "add", -10)])
mud = gas.Effect("mud", gas.INFINITE, modifiers=[gas.Modifier(Walker.speed, "multiply", 0.5)])
bolt = Missile("bolt", burn, speed=10, bounces=1, cue="Cue.Impact")
ground = Map([((6, -4), (6, 4))], zones=[Zone("bog", [(-2, 1), (3, 1), (3, 9), (-2, 9)], mud)], name="cave")


class Bolt(gas.Ability):
    async def activate(self):
        bolt.launch(self, (1, 0))


def volley(lab):
    ann, imp = (lab.actor(name).server for name in ("ann", "imp"))
    bolt.launch(imp, ann)
    travel = Walker.of(imp).push((0, -9), 1)
    travel.stop()


game = gas.net.Game(gas.Catalog(Vitals, burn, Bolt), space=ground)
