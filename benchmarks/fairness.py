"""Seeded matches of the arena's bots, each on a client of its own: is what a player sees what happened?

A hit is a projectile or a kick that meets a player. The server's own impact cues say which hits it made.
A player can see a hit if its client has the victim in view both then and when the news of it is due.
"""

import statistics
from collections import Counter, defaultdict, deque
from random import Random
from typing import NamedTuple

import attrs

import gas
from abilities.ballistics import FIRE_CUE, fly_tracers
from benchmarks.measure import Line
from examples.arena.bots import Bot
from examples.arena.game import game

BOTS, RTT = 8, 0.1
SEEDS, SECONDS = range(3), 60
WINDOW = 0.25
"""A hit that is shown counts as one of the server's if it has the same victim and shooter, this near in time."""


class Hit(NamedTuple):
    time: float
    shooter: str | None
    """None on a machine that cannot see the shooter."""
    victim: str
    cue: str


def play(seed, seconds):
    """The server's hits, each with the players who can see it; those that each client showed; and the corrections."""
    made, shown, on_its_way = [], defaultdict(list), deque()

    def note(cue):
        if cue.surface != "flesh":
            return
        hit, world = cue.context and cue.context.hit, cue.target.world
        shooter = (cue.context and cue.context.instigator) or cue.target
        victim = hit.actor.name if hit else "someone"  # a kick's cue does not say
        seen = Hit(lab.time, shooter.name if shooter.name in players else None, victim, str(cue.tag))
        if world is lab.server.world:
            subject = players.get(victim) or players.get(seen.shooter)
            viewers = {name for name, it in players.items() if subject and it.sees(subject)}
            made.append((seen, viewers))
            on_its_way.append((lab.time + RTT / 2, subject, viewers))
        else:
            shown[next(name for name, it in players.items() if it.client.world is world)].append(seen)

    cues = gas.CueHandlers({FIRE_CUE: fly_tracers, "Cue.Impact": note, "Cue.Kick.Impact": note})
    # A listen host handles cues, which a dedicated server does not. Nobody plays on it.
    lab = gas.Lab(game=attrs.evolve(game, cues=cues), rtt=RTT, seed=seed, host="nobody")
    players = {f"bot {number}": lab.join(f"bot {number}") for number in range(BOTS)}
    bots = [Bot(it.client, Random(f"{seed} {name}")) for name, it in players.items()]
    for _ in range(round(seconds * lab.tick_rate)):
        for bot in bots:
            bot.tick()
        lab.step()
        while on_its_way and on_its_way[0][0] < lab.time - 1e-6:
            _, subject, viewers = on_its_way.popleft()
            viewers -= {name for name in viewers if not players[name].sees(subject)}
    end = lab.time
    for player in players.values():
        player.client.release("fire")
    lab.run(1)  # for the last hits to reach everyone
    living, all, dead = Counter(), Counter(), set()
    for event in lab.trace:
        if event.machine == event.actor and event.name == "between lives":
            (dead.add if event.kind == "effect.apply" else dead.discard)(event.machine)
        elif event.kind == "move.correct" and event.detail["distance"] > 10:
            all[event.machine] += 1
            living[event.machine] += event.machine not in dead
    return made, shown, [(living[name] * 60 / seconds, all[name] * 60 / seconds) for name in players], end


def pair(made, shown):
    """Match a machine's hits with the server's, one to one and in order. Give those of each that have a match."""
    matched, left = [], list(shown)
    for hit in made:
        alike = (it for it in left if it[2:] == hit[2:] and it.shooter in (None, hit.shooter))
        if (twin := next((it for it in alike if abs(it.time - hit.time) <= WINDOW), None)) is not None:
            left.remove(twin)
            matched.append(hit)
    return matched, left


def measure(seeds=SEEDS, seconds=SECONDS):
    counts, corrections = Counter(), []
    for seed in seeds:
        made, shown, per_minute, end = play(seed, seconds)
        corrections += per_minute
        for name in (f"bot {number}" for number in range(BOTS)):
            visible = [hit for hit, viewers in made if name in viewers]
            matched, false = pair(visible, shown[name])[0], pair([it for it, _ in made], shown[name])[1]
            counts["visible"] += sum(hit.time <= end for hit in visible)
            counts["shown"] += sum(hit.time <= end for hit in matched)
            for hit in (it for it in shown[name] if it.time <= end):
                counts["own" if hit.shooter == name else "others"] += 1
            for hit in (it for it in false if it.time <= end):
                counts["own false" if hit.shooter == name else "others false"] += 1
    return counts, [statistics.median(it) for it in zip(*corrections, strict=True)]


def fairness(scale, seeds=SEEDS, seconds=SECONDS):
    counts, (corrections, with_deaths) = measure(seeds, seconds)
    true = 1 - counts["own false"] / counts["own"]
    shown = counts["shown"] / counts["visible"]
    false = counts["others false"]
    yield Line(
        f"{BOTS} bots at {RTT * 1e3:g} ms: a shooter's hits that the server made",
        f"{true:.1%} of {counts['own']}",
        target="98%",
        met=true >= 0.98,
    )
    yield Line(
        "  the server's hits, shown to each who can see them",
        f"{shown:.1%} of {counts['visible']}",
        target="100%",
        met=shown == 1,
    )
    yield Line(
        "  others' hits that are shown, and were not made",
        f"{false} of {counts['others']}",
        target="0",
        met=not false,
    )
    yield Line(
        "  corrections over 10 cm, for the median player while alive",
        f"{corrections:.1f} a minute",
        target="under 1",
        met=corrections < 1,
    )
    yield Line("  and counting a corpse's, which the ragdoll hides", f"{with_deaths:.1f} a minute")
