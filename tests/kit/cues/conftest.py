from pathlib import Path

import pytest

import cues
import gas
from abilities.death import Death
from abilities.kick import Kick
from abilities.locomotion import LOCOMOTION, Character
from abilities.tools import Flashlight, Tools
from abilities.weapons import armed
from attributes import Mobility, Vitals
from gas.scene import Levels, load_level
from tests.kit.cues.figures import edited_rig

LEVEL = load_level(Path(__file__).parent / "levels" / "stage.toml")
ARMS = armed({"rifle": 1, "rifle ammo": 90})
EVERY_FRAME = edited_rig("interval = [[600, 0], [1200, 0.034], [3000, 0.067]]", "interval = 0")


class Show:
    """Alice and Bob, each with a presenter. `hers` and `his` are their frames since the last `run` began."""

    def __init__(self, arms=ARMS, rig=EVERY_FRAME, **lab):
        self.lab = gas.Lab(space=Levels(LEVEL), cues=cues.handlers(), **{"rtt": 0.1, **lab})
        self.alice, self.bob = self.join("alice", arms), self.join("bob", arms)
        self.presenters = cues.Presenter(self.alice.client, rig), cues.Presenter(self.bob.client, rig)
        self.run(0.8)

    def join(self, name, arms=ARMS, start=None):
        return self.lab.join(
            name,
            attributes=[Mobility, Vitals, Tools, Character(start=start or name), *arms.attributes],
            abilities=[*LOCOMOTION, *(it.ability for it in arms.abilities), Death, Kick, Flashlight],
        )

    def run(self, seconds):
        self.hers, self.his = [], []
        for _ in range(round(seconds * 60)):
            self.lab.step()
            self.hers.append(self.presenters[0].frame(1 / 60))
            self.his.append(self.presenters[1].frame(1 / 60))

    def tap(self, input, seconds):
        self.alice.client.press(input)
        self.alice.client.release(input)
        self.run(seconds)


@pytest.fixture
def make_show(caplog):
    """What a cue handler raises is only logged, so the log has to be empty."""
    yield Show
    assert not [it for it in caplog.get_records("call") if it.exc_info]


@pytest.fixture
def show(make_show):
    return make_show()
