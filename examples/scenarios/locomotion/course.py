"""What the course and its scenarios need beside the kit: a slowing zone's effect, and a haste to predict."""

import gas
from abilities.locomotion import catalog, runner
from attributes import Mobility

__all__ = ["Haste", "catalog", "chill", "haste", "mud", "runner"]

mud = gas.Effect(
    "mud",
    duration=gas.INFINITE,
    modifiers=[gas.Modifier(Mobility.move_speed, "multiply", 0.5)],
    granted_tags=["State.Muddy"],
    cues=["Cue.Mud"],
)
haste = gas.Effect("haste", duration=1, modifiers=[gas.Modifier(Mobility.move_speed, "multiply", 1.5)])
chill = gas.Effect("chill", duration=1.5, modifiers=[gas.Modifier(Mobility.move_speed, "multiply", 0.4)])


class Haste(gas.Ability):
    input = "haste"
    cooldown = gas.Effect("haste cooldown", duration=5, granted_tags=["Cooldown.Haste"])

    async def activate(self) -> None:
        self.commit()
        self.owner.apply(haste)
