"""`gas lint` as a whole process, on games of 1,000 and 10,000 abilities."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.measure import Line

HEAD = """
import gas

class Vitals(gas.AttributeSet):
    health = gas.Attribute(100, min=0, max=100)
    mana = gas.Attribute(100, min=0, max=100)

stun = gas.Effect("stun", duration=1, granted_tags="State.Stunned")
cues = gas.CueHandlers({"Cue": print})

def hurt(actor, effect, event):
    actor.apply(effect)
    actor.send_event(event)

def begin(player):
    player.spawn().send_event("Event.Spell0")
"""
SPELL = """
burn{n} = gas.Effect(
    "burn {n}", duration=2, period=1, tags="Debuff.Burn{n}", granted_tags="State.Burning{n}", cues="Cue.Burn{n}",
    modifiers=[gas.Modifier(Vitals.health, "add", -1)],
)

class Spell{n}(gas.Ability):
    tags = "Ability.Spell{n}"
    blocks = "Ability"
    cancelled_by = "State.Stunned"
    blocked_tags = "State.{burning}{n}"
    triggers = "Event.Spell{n}"
    cost = gas.Effect("price {n}", modifiers=[gas.Modifier(Vitals.mana, "add", -10)])

    async def activate(self):
        target = await self.wait_target(gas.Line(range=10))
        self.commit()
        self.cue("Cue.Spell{n}")
        for enemy in target.actors:
            hurt(enemy, burn{n}, "Event.Spell{next}")
"""


def seconds_to_lint(abilities):
    """Each blocks all the others and triggers the next, and one in a hundred has a misspelt tag."""
    spells = (
        SPELL.format(n=n, next=n + 1, burning="Burning" if n % 100 else "Burnign") for n in range(abilities)
    )
    tail = "\ngame = gas.net.Game(gas.Catalog(__import__('sys').modules[__name__]), on_join=begin)\n"
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "game.py").write_text(HEAD + "".join(spells) + tail)
        start = time.perf_counter()
        done = subprocess.run(
            [sys.executable, "-m", "gas", "lint", "game.py"], capture_output=True, cwd=folder
        )
        seconds = time.perf_counter() - start
    assert done.stdout.count(b"did you mean") == len(done.stdout.splitlines()) == abilities // 100, (
        done.stderr
    )
    return seconds


def lint(scale):
    small, large, allowed = seconds_to_lint(1000), seconds_to_lint(10_000), 5 * scale
    yield Line("`gas lint`: 1,000 abilities", f"{small:.1f} s", "", f"{allowed:.1f} s", small <= allowed)
    yield Line("  10,000 abilities", f"{large:.1f} s, {large / small:.1f}x", "", "12x", large <= 12 * small)
