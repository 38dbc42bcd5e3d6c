"""The core, against the least that hand-written Python must do."""

import gas
from benchmarks import floor, peer
from benchmarks.measure import Line, against, best_of

CALLS = 2000
REPEAT = range(CALLS)


class Stats(gas.AttributeSet):
    speed = gas.Attribute(100, min=0)
    health = gas.Attribute(1e12, min=0)
    mana = gas.Attribute(1e12, min=0)


def buff(number, duration=gas.INFINITE):
    modifier = (
        gas.Modifier(Stats.speed, "multiply", 1.1) if number % 2 else gas.Modifier(Stats.speed, "add", 5)
    )
    return gas.Effect(f"buff {number}", duration, modifiers=[modifier], granted_tags=f"State.Buff{number}")


def floor_buff(actor, number, duration=None):
    add, multiply = (0, 1.1) if number % 2 else (5, 1)
    return actor.apply("speed", add, multiply, (f"State.Buff{number}", "State"), duration)


def crowd(count):
    """The same actors in both worlds."""
    world, bare = gas.World(), floor.World()
    ours = [world.spawn(f"actor {number}", [Stats]) for number in range(count)]
    return world, ours, bare, [floor.Actor(bare, speed=100, health=1e12, mana=1e12) for _ in range(count)]


def buffed():
    _, (hero,), _, (bare,) = crowd(1)
    for number in range(10):
        hero.apply(buff(number))
        floor_buff(bare, number)
    return hero, bare


def against_peer(what, ours, work, least):
    if work is None:
        return Line(what, "not measured: Evennia is not installed", "", f"{least}x as fast")
    (theirs,) = best_of(work, calls=peer.CALLS, rounds=10)
    speed = theirs / ours
    return Line(
        what, f"{speed:.0f}x as fast", f"Evennia {theirs:.3g} us", f"{least}x as fast", speed >= least
    )


def read():
    hero, bare = buffed()
    speed = Stats.speed

    def ours():
        for _ in REPEAT:
            hero[speed]

    def floors():
        for _ in REPEAT:
            bare["speed"]

    times = best_of(ours, floors, calls=CALLS)
    yield against("Read an attribute with 10 modifiers", *times, 2)
    yield against_peer("  against the peer", times[0], peer.read(), 100)


def lasting_times():
    hero, bare = buffed()
    speed, effect, tag = Stats.speed, buff(10), ("State.Buff10", "State")

    def ours():
        for _ in REPEAT:
            handle = hero.apply(effect)
            hero[speed]
            hero.remove(handle)
            hero[speed]

    def floors():
        for _ in REPEAT:
            handle = bare.apply("speed", 5, 1, tag)
            bare["speed"]
            bare.remove(handle)
            bare["speed"]

    return best_of(ours, floors, calls=CALLS)


def lasting():
    times = lasting_times()
    yield against("Apply a lasting effect, read, remove, read", *times, 3)
    yield against_peer("  against the peer", times[0], peer.lasting(), 8)


def instant():
    _, (hero,), _, (bare,) = crowd(1)
    hit = gas.Effect("hit", modifiers=[gas.Modifier(Stats.health, "add", -1)])

    def ours():
        for _ in REPEAT:
            hero.apply(hit)

    def floors():
        for _ in REPEAT:
            bare.change("health", -1)

    yield against("Apply an instant effect", *best_of(ours, floors, calls=CALLS), 5)


def advancing(world, step, times):
    def work():
        for _ in range(times):
            world.advance(step)

    return work


def idle():
    effects = [buff(number, 1e6) for number in range(5)]
    for count in (1000, 10_000):
        world, actors, bare, bare_actors = crowd(count)
        for actor, bare_actor in zip(actors, bare_actors, strict=True):
            for number, effect in enumerate(effects):
                actor.apply(effect)
                floor_buff(bare_actor, number, 1e6)
        times = best_of(advancing(world, 1 / 60, CALLS), advancing(bare, 1 / 60, CALLS), calls=CALLS)
        yield against(f"A tick with {count:,} actors, each with 5 idle effects", *times, 3)


def periodic():
    burn = gas.Effect("burn", gas.INFINITE, 1, modifiers=[gas.Modifier(Stats.health, "add", -1)])
    works = []
    for count in (1000, 10_000):
        world, actors, bare, bare_actors = crowd(count)
        for actor, bare_actor in zip(actors, bare_actors, strict=True):
            actor.apply(burn)
            bare_actor.repeat("health", -1, 1)
        works += [advancing(world, 1, 10_000 // count), advancing(bare, 1, 10_000 // count)]
    few, floors, many, _ = best_of(*works, calls=10_000, rounds=10)
    yield against("A period with 1,000 actors, for each actor", few, floors, 3)
    yield against("  with 10,000", many, few, 1.5, name="1,000:")


class Zap(gas.Ability):
    cost = gas.Effect("zap cost", modifiers=[gas.Modifier(Stats.mana, "add", -30)])
    cooldown = gas.Effect("zap cooldown", 0.5, granted_tags="Cooldown.Zap")

    async def activate(self):
        self.commit()


def cast():
    world, (hero,), bare_world, (bare,) = crowd(1)
    hero.give(Zap)
    tag = ("Cooldown.Zap", "Cooldown")

    def ours():
        for _ in REPEAT:
            hero.activate(Zap)
            world.advance(0.5)

    def floors():
        for _ in REPEAT:
            bare.cast("mana", 30, tag, 0.5)
            bare_world.advance(0.5)

    times = best_of(ours, floors, calls=CALLS, rounds=15)
    assert hero[Stats.mana] == bare["mana"], "both must have made every cast"
    yield against("Activate, commit, end, and let the cooldown expire", *times, 10)
