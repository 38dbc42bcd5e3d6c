"""Saving and loading a whole world."""

import gas
from benchmarks.measure import Line, timed


class Stats(gas.AttributeSet):
    most = gas.Attribute(100)
    health = gas.Attribute(100, min=0, max=most)
    mana = gas.Attribute(100, min=0)
    power = gas.Attribute(10)
    armor = gas.Attribute(0)


def adds(name, duration, attribute, magnitude, **settings):
    return gas.Effect(name, duration, modifiers=[gas.Modifier(attribute, "add", magnitude)], **settings)


EFFECTS = [
    adds("plate", gas.INFINITE, Stats.armor, 10),
    adds("vigour", 30, Stats.most, 20, granted_tags="State.Vigorous"),
    adds("rage", 20, Stats.power, gas.Curve({1: 1, 5: 9}), stacking=gas.Stacking(limit=3)),
    adds("regrowth", 40, Stats.mana, 1, period=1),
    adds("burn", 10, Stats.health, gas.FromAttribute(Stats.power, snapshot=True, coefficient=-0.1), period=1),
]


def times(count):
    """The best of three, in seconds, to save and to load into a new world. Each actor's burn is from another."""
    world = gas.World()
    actors = [world.spawn(f"actor {number}", [Stats]) for number in range(count)]
    for number, actor in enumerate(actors):
        for effect in EFFECTS:
            actor.apply(effect, source=actors[number - 1] if effect.name == "burn" else None)
    data, catalog = world.save(), gas.Catalog(Stats, *EFFECTS)
    return min(timed(world.save, 3)), min(timed(lambda: gas.World().load(data, catalog), 3))


def world_save(scale):
    for verb, small, large in zip(("Save", "Load"), times(1000), times(10_000), strict=True):
        most = 0.25 * scale
        yield Line(
            f"{verb} 1,000 actors with 5 effects each", f"{small:.3f} s", "", f"{most:.2f} s", small <= most
        )
        yield Line(f"{verb} 10,000", f"{large:.2f} s, {large / small:.1f}x", "", "12x", large <= 12 * small)
