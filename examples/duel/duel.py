"""A turn-based duel with no network: `python examples/duel/duel.py [SEED]`.

A turn is one unit of the clock, so every duration, period and cooldown here counts turns.
"""

import sys

import attrs

import gas


class Stats(gas.AttributeSet):
    health = gas.Attribute(40, min=0)
    armor = gas.Attribute(0)
    damage = gas.Attribute(meta=True)

    def after_execute(self, executed: gas.Executed) -> None:
        if executed.attribute is Stats.damage:
            self.owner.add_base(Stats.health, -max(1, self.damage - self.armor))


@attrs.frozen
class Weapon:
    """The source of an ability."""

    least: int
    most: int


@attrs.frozen
class Turn:
    """The payload of the event that tells a duellist to move."""

    foe: gas.AbilitySystem


wound = gas.Effect("wound", modifiers=[gas.Modifier(Stats.damage, "add", gas.SetByCaller("damage"))])
daze = gas.Effect("daze", duration=2, granted_tags="State.Dazed")
guard = gas.Effect("guard", duration=4, modifiers=[gas.Modifier(Stats.armor, "add", 4)])
burn = gas.Effect(
    "burn", duration=3, period=1, execute_on_apply=False, modifiers=[gas.Modifier(Stats.health, "add", -3)]
)


class Move(gas.Ability):
    blocked_tags = "State.Dazed"

    @property
    def foe(self) -> gas.AbilitySystem:
        return self.payload_as(Turn).foe


class Strike(Move):
    triggers = "Move.Strike"

    async def activate(self) -> None:
        self.commit()
        weapon = self.source_as(Weapon)
        self.foe.apply(wound, set_by_caller={"damage": self.random.randint(weapon.least, weapon.most)})


class Pommel(Move):
    """The foe loses her next move."""

    triggers = "Move.Pommel"
    cooldown = gas.Effect("pommel cooldown", duration=8, granted_tags="Cooldown.Pommel")

    async def activate(self) -> None:
        self.commit()
        self.foe.apply(wound, set_by_caller={"damage": 3})
        self.foe.apply(daze)


class Guard(Move):
    triggers = "Move.Guard"
    cooldown = gas.Effect("guard cooldown", duration=8, granted_tags="Cooldown.Guard")

    async def activate(self) -> None:
        self.commit()
        self.owner.apply(guard)


class Ignite(Move):
    """A curse that takes a turn to catch, and then burns through any armor for three."""

    triggers = "Move.Ignite"
    cooldown = gas.Effect("ignite cooldown", duration=6, granted_tags="Cooldown.Ignite")

    async def activate(self) -> None:
        self.commit()
        await self.wait(1)
        self.foe.apply(burn)


def enter(world: gas.World, name: str, weapon: Weapon, special: type[Move]) -> gas.AbilitySystem:
    duellist = world.spawn(name, [Stats], [special, Guard])
    duellist.give(Strike, source=weapon)
    return duellist


def duel(seed: int) -> None:
    world = gas.World(seed)
    knight = enter(world, "knight", Weapon(6, 10), Pommel)
    witch = enter(world, "witch", Weapon(4, 8), Ignite)

    mover, foe = knight, witch
    while knight[Stats.health] and witch[Stats.health]:
        moves = [move.name for move in mover.abilities if mover.can_activate(move)]
        move = world.random.choice(moves) if moves else "is dazed"
        if moves:
            mover.send_event(f"Move.{move}", Turn(foe))
        world.advance(1)
        score = f"knight {knight[Stats.health]:2g}, witch {witch[Stats.health]:2g}"
        print(f"turn {world.time:2g}: {mover.name:6} {move:8}  {score}")
        mover, foe = foe, mover

    standing = [it.name for it in world.actors if it[Stats.health]]
    print(f"The {standing[0]} wins." if standing else "Both fall.")


if __name__ == "__main__":
    duel(int(sys.argv[1]) if len(sys.argv) > 1 else 0)
