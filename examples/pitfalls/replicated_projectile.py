"""A projectile's position is replicated. Here its launch values are, and each machine flies it."""

import gas
from abilities.ballistics import FIRE_CUE, Projectile, fly_tracers, launch
from effects import Damage

ARROW = Projectile(speed=2000, impacts={"default": "Cue.Impact"})
cues = gas.CueHandlers({FIRE_CUE: fly_tracers})


class Loose(gas.Ability):
    async def activate(self) -> None:
        launch(self, ARROW, origin=(0, 0, 150), directions=[(1, 0, 0.25)], damage=Damage(40))
