import pytest

GAME = """\
import os
import time
from pathlib import Path

import gas


class Vitals(gas.AttributeSet):
    mana = gas.Attribute(100, min=0)


stun = gas.Effect("stun", 1, granted_tags="State.Stunned")


class Jump(gas.Ability):
    input = "jump"


class Cast(gas.Ability):
    blocked_tags = "State.Stunned"
    cost = gas.Effect("cast cost", modifiers=[gas.Modifier(Vitals.mana, "add", -10)])

    async def activate(self):
        {body}
"""
SCENARIO = """\
load = ["game.py"]
{top}
[players.alice]
attributes = ["Vitals"]
abilities = ["Jump", "Cast"]

[players.bob]
{steps}
"""


@pytest.fixture
def game(tmp_path):
    """Write a game in which these lines are the body of `Cast`, and give its scenario's path."""

    def game(*body, top="", steps=""):
        folder = tmp_path / "my game"
        folder.mkdir(exist_ok=True)
        (folder / "game.py").write_text(GAME.format(body="\n        ".join(body or ["self.commit()"])))
        (folder / "game.toml").write_text(SCENARIO.format(top=top, steps=steps))
        return folder / "game.toml"

    return game


@pytest.fixture
def rejection_crashes(game):
    """It takes two steps and some latency to fail."""
    return game(
        "try:",
        "    await self.wait(0.5)",
        "except gas.Cancelled:",
        "    assert not self.owner.stacks(stun) or self.is_authority",
        "    raise",
    )
