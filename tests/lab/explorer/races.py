"""Ten abilities, each with a fault that shows in one tick only. Each check holds on any network in right code."""

import gas

TICK = 1 / 60


class Hero(gas.AttributeSet):
    health = gas.Attribute(100, min=0, max=100)
    gold = gas.Attribute(50)
    loot = gas.Attribute(0)
    is_taken = gas.Replicated(False)


blow = gas.Effect(
    "blow", modifiers=[gas.Modifier(Hero.health, "add", -10)], apply_if=gas.none_of("State.Safe")
)
safe = gas.Effect("safe", 0.25, granted_tags="State.Safe")
tax = gas.Effect("tax", modifiers=[gas.Modifier(Hero.gold, "multiply", 0.5)])
stun = gas.Effect("stun", 2, granted_tags="State.Stunned")
mark = gas.Effect("mark", 5)
poison = gas.Effect("poison", 5, granted_tags="State.Poisoned")


def named(lab, name):
    return lab.actor(name).server


class Roll(gas.Ability):
    """The second half's safety starts a tick after the first's has ended."""

    async def activate(self):
        self.hold(safe)
        await self.wait(0.25 + TICK)
        if self.is_authority:
            self.hold(safe)
        await self.wait(0.2)


def strike(lab):
    alice = named(lab, "alice")
    assert not (alice.is_active(Roll) and alice.apply(blow)), "hit during a roll"


class Buy(gas.Ability):
    """It checks the purse a tick before it pays."""

    net = "server"

    async def activate(self):
        if self.owner[Hero.gold] >= 40:
            await self.wait(TICK)
            self.owner.add_base(Hero.gold, -40)
            assert self.owner[Hero.gold] >= 0, "in debt"


class Loot(gas.Ability):
    """It marks the chest a tick after it looks."""

    net = "server"

    async def activate(self):
        chest = next(it for it in self.owner.world.actors if it.name == "chest")
        if not chest[Hero.is_taken]:
            await self.wait(TICK)
            assert not chest[Hero.is_taken], "looted twice"
            chest.set(Hero.is_taken, True)


class Charge(gas.Ability):
    """A release in the tick of the press divides by zero."""

    input = "charge"

    async def activate(self):
        self.cue("Cue.Charge", magnitude=1 / await self.wait_release())


class Snipe(gas.Ability):
    """Its target can go in the tick between the look and the shot."""

    net = "server"

    async def activate(self):
        await self.wait(0.2)
        if any(it.name == "chest" for it in self.owner.world.actors):
            await self.wait(TICK)
            next(it for it in self.owner.world.actors if it.name == "chest").apply(blow)


class Slam(gas.Ability):
    """It looks for a stun a tick before it lands."""

    async def activate(self):
        await self.wait(0.3)
        if self.is_authority and not self.owner.has_tag("State.Stunned"):
            await self.wait(TICK)
            assert not self.owner.has_tag("State.Stunned"), "slammed while stunned"


class Detonate(gas.Ability):
    """A cleanse in its last tick leaves it no mark to take."""

    net = "server"

    async def activate(self):
        self.owner.apply(mark)
        await self.wait(0.3)
        if self.owner.stacks(mark):
            await self.wait(TICK)
            self.owner.remove(self.owner.effects(mark)[0])


class Combo(gas.Ability):
    """Its early and its late window both take the tick at which they meet."""

    input = "combo"

    async def activate(self):
        seconds = await self.timeout(0.8, self.wait_press("next")) or 1
        assert (seconds <= 0.25) + (0.25 <= seconds <= 0.5) < 2, "two follow-ups"


class Ward(gas.Ability):
    """It cures, and is immune only from the next tick."""

    owned_tags = "State.Warded"

    async def activate(self):
        self.owner.remove(poison)
        await self.wait(TICK)
        async with self.prediction_window():
            self.hold(WARD)
            assert not (self.is_authority and self.owner.has_tag("State.Poisoned")), "poisoned under a ward"
        await self.wait(0.3)


WARD = gas.Effect("ward", 1, immune_to="State.Poisoned")


class Drain(gas.Ability):
    """It writes back a health that it read a tick earlier, and so loses a blow."""

    net = "server"

    async def activate(self):
        await self.wait(0.2)
        health = self.owner[Hero.health]
        await self.wait(TICK)
        assert self.owner[Hero.health] == health, "a blow would be lost"
        self.owner.set_base(Hero.health, health - 5)


START = 'player = "alice", activate = "{}"'
RACES = {
    "Roll": (START, 'call = "strike"'),
    "Buy": (START, 'player = "alice", apply = "tax"'),
    "Loot": (START, 'player = "bob", activate = "Loot"'),
    "Charge": ('player = "alice", press = "charge"', 'player = "alice", release = "charge"'),
    "Snipe": (START, 'despawn = "chest"'),
    "Slam": (START, 'player = "alice", apply = "stun"'),
    "Detonate": (START, 'player = "alice", remove = "mark"'),
    "Combo": ('player = "alice", press = "combo"', 'player = "alice", press = "next"'),
    "Ward": (START, 'player = "alice", apply = "poison"'),
    "Drain": (START, 'player = "alice", apply = "blow"'),
}


def scenario_of(name):
    """The ability starts at 0.2 s, and the other action comes at any tick of the first second."""
    start, other = RACES[name]
    hero = f'{{ attributes = ["Hero"], abilities = ["{name}"] }}'
    return f"""
load = [{__file__!r}]
duration = 1.5
network = {{ rtt = 0.2 }}
players = {{ alice = {hero}, bob = {hero} }}
actors = {{ chest = {{ attributes = ["Hero"] }} }}
step = [{{ at = 0.2, {start.format(name)} }}, {{ at = {{ from = 0, to = 1 }}, {other} }}]
"""
