"""The small game that the tests of prediction and replication share."""

import gas


class Vitals(gas.AttributeSet):
    max_health = gas.Attribute(100, min=1)
    health = gas.Attribute(100, min=0, max=max_health)
    mana = gas.Attribute(100, min=0)
    speed = gas.Attribute(500, min=150, max=1000)
    gold = gas.Attribute(0, owner_only=True)
    ammo = gas.Replicated(30)


def change(attribute, amount, **fields):
    modifiers = [gas.Modifier(attribute, "add", amount)]
    return gas.Effect(fields.pop("name", f"{attribute} {amount:+}"), modifiers=modifiers, **fields)


haste = gas.Effect(
    "haste",
    duration=3,
    modifiers=[gas.Modifier(Vitals.speed, "multiply", 1.1)],
    granted_tags=["State.Hasted"],
    cues=["Cue.Haste"],
)


class Fireball(gas.Ability):
    tags = ["Ability.Fireball"]
    owned_tags = ["State.Casting"]
    blocked_tags = ["State.Stunned"]
    cost = change(Vitals.mana, -30)
    cooldown = gas.Effect("fireball cooldown", duration=2, granted_tags=["Cooldown.Fireball"])

    async def activate(self):
        self.commit()
        self.cue("Cue.Fireball.Cast")
        await self.wait(0.5)
        async with self.prediction_window():
            self.cue("Cue.Fireball.Release")
            self.owner.apply(haste)


def doing(action, name="Act", **fields):
    """An ability that does one thing in its first window. A stun on the server gets it rejected."""

    async def activate(self):
        action(self)

    return type(name, (gas.Ability,), {"activate": activate, "blocked_tags": "State.Stunned", **fields})


def names(lab, machine, kind, **fields):
    return [event.name for event in lab.trace.select(machine=machine, kind=kind, **fields)]


def verdicts(lab, machine="alice"):
    """Each verdict that reached a client: `confirm`, or the reason for the rejection."""
    events = [
        event for event in lab.trace.select(machine=machine) if event.kind in ("key.confirm", "key.reject")
    ]
    return [event.detail.get("reason", "confirm") for event in events]


def history(system, attribute):
    """A list that grows with each value that listeners hear."""
    values = []
    system.on_change(attribute, lambda old, new: values.append(new))
    return values


def tag_history(system, tag):
    counts = []
    system.on_tag(tag, counts.append, every_count=True)
    return counts
