"""The game that made these samples. It is a user's code as of this release, so it is never edited.

It uses nothing of the kit, whose numbers may be tuned.
"""

import enum

import attrs

import gas


class Mood(enum.Enum):
    CALM = 0
    ANGRY = 1


@attrs.frozen
class Shout:
    volume: int


@attrs.frozen(kw_only=True)
class Spark(gas.Context):
    critical: bool = False


class Vitals(gas.AttributeSet):
    max_health = gas.Attribute(100, min=1)
    health = gas.Attribute(100, min=0, max=max_health)
    mana = gas.Attribute(100, min=0)
    mood = gas.Replicated(Mood.CALM)
    pack = gas.Replicated(())


stun = gas.Effect("stun", duration=0.5, granted_tags=["State.Stunned"])
burn = gas.Effect(
    "burn", duration=3, period=1, modifiers=[gas.Modifier(Vitals.health, "add", gas.SetByCaller("heat"))]
)
vigour = gas.Effect(
    "vigour",
    duration=10,
    modifiers=[gas.Modifier(Vitals.max_health, "add", gas.Curve({1: 10, 3: 30}))],
    cues=["Cue.Vigour"],
    stacking=gas.Stacking(limit=3),
)


class Fireball(gas.Ability):
    input = "fire"
    tags = ["Ability.Fireball"]
    blocked_tags = ["State.Stunned"]
    cost = gas.Effect("fireball cost", modifiers=[gas.Modifier(Vitals.mana, "add", -30)])
    cooldown = gas.Effect("fireball cooldown", duration=0.75, granted_tags=["Cooldown.Fireball"])

    async def activate(self):
        self.commit()
        self.cue("Cue.Cast")
        await self.wait(0.25)
        async with self.prediction_window():
            self.owner.apply(vigour)


class Guard(gas.Ability):
    owned_tags = ["State.Guarding"]

    async def activate(self):
        await self.wait(60)


def cheer(lab):
    lab.actor("alice").server.cue("Cue.Cheer")


def welcome(player):
    player.spawn(attributes=[Vitals], abilities=[Fireball, Guard])


mage = gas.AbilitySet(attributes=[Vitals], abilities=[Fireball, Guard])
catalog = gas.Catalog(
    Vitals, Mood, Shout, Spark, stun, burn, vigour, Fireball, Guard, sendable={"Event.Shout": Shout}
)
game = gas.net.Game(catalog, on_join=welcome)
