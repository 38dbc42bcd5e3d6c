"""A small game with something of each kind that rules of visibility can hide."""

import gas


class Vitals(gas.AttributeSet):
    health = gas.Attribute(100, min=0)
    mana = gas.Attribute(100, min=0)
    luck = gas.Attribute(1, min=0)


hurt = gas.Effect("hurt", modifiers=[gas.Modifier(Vitals.health, "add", -10)], cues="Cue.Hurt")
cloak = gas.Effect("cloak", duration=1, granted_tags="State.Hidden", cues="Cue.Cloak")
curse = gas.Effect("curse", duration=2, granted_tags="Secret.Cursed")


class Cloak(gas.Ability):
    input = "cloak"
    cooldown = gas.Effect("cloak cooldown", duration=1.5, granted_tags="Cooldown.Cloak")

    async def activate(self):
        self.commit()
        self.owner.apply(cloak)


class Stab(gas.Ability):
    input = "stab"
    blocked_tags = "Secret.Cursed"
    cost = gas.Effect("stab cost", modifiers=[gas.Modifier(Vitals.mana, "add", -5)])

    async def activate(self):
        target = await self.wait_target(gas.Line(range=20))
        self.commit()
        self.cue("Cue.Stab")
        for actor in target.actors:
            actor.apply(hurt)
            actor.cue("Cue.Blood")


class Pray(gas.Ability):
    input = "pray"
    blocked_tags = "Secret.Cursed"
    cost = gas.Effect("pray cost", modifiers=[gas.Modifier(Vitals.luck, "add", -1)])

    async def activate(self):
        self.commit()
        self.cue("Secret.Cue")
        self.cue("Team.Ping")


class Leap(gas.Ability):
    input = "leap"

    async def activate(self):
        target = await self.wait_target(gas.GroundPoint(range=15, clamp=True))
        self.owner.set(gas.Placement.position, target.point)


class Mark(gas.Ability):
    """To the server, a target that is out of the player's view is nobody."""

    triggers = "Event.Mark"
    cost = Stab.cost

    async def activate(self):
        if self.event.target is not None:
            self.commit()
            self.cue("Cue.Mark")


def is_awake(viewer, actor):
    return not viewer.has_tag("State.Asleep")
