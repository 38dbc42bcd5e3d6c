"""A run that ends before its verdicts, or never goes quiet, is still judged."""

import pytest

import gas
from gas.lab import run_scenario
from gas.lab.recording import replay

GAME = """
import gas

class Vitals(gas.AttributeSet):
    mana = gas.Attribute(100)
    power = gas.Attribute(0)
    clock = gas.Attribute(0)

class Blink(gas.Ability):
    async def activate(self):
        if self.is_local:
            self.commit()

class Fair(gas.Ability):
    pass

@gas.calculation(gas.FromAttribute(Vitals.clock, "target"))
def by_machine(inputs):
    return 1 + inputs.target.is_authority

impure = gas.Effect("impure", gas.INFINITE, modifiers=[gas.Modifier(Vitals.power, "add", by_machine)])
ticking = gas.Effect("ticking", gas.INFINITE, period=1 / 60, modifiers=[gas.Modifier(Vitals.clock, "add", 1)])
"""
TESTS = """
import pytest

@pytest.fixture
def alice(lab):
    return lab.join("alice", [Vitals], [Blink, Fair])

@pytest.mark.parametrize("ability", [Blink, Fair])
@pytest.mark.parametrize("link", ["slow", "held", "out", "lossy"])
def test_ends_early(lab, alice, ability, link):
    if link == "held":
        alice.up.hold()
    if link == "out":
        lab.outage(3000)
    if link == "lossy":
        lab.set_network(loss=1)
    alice.client.activate(ability)

def test_never_quiet(lab, alice):
    alice.server.apply(impure)
    alice.server.apply(ticking)
    lab.run(1)
    lab.settle()
"""
SCENARIO = """
load = ["game.py"]
duration = 0.05
network = {{ rtt = 0.4 }}
players.alice.abilities = ["{0}"]
step = [{{ at = 0, player = "alice", activate = "{0}" }}]
"""


def test_a_mistake_fails_a_test_whose_lab_has_not_settled(pytester):
    pytester.makepyfile(GAME + TESTS)
    result = pytester.runpytest()
    result.assert_outcomes(passed=4, failed=5)
    result.stdout.fnmatch_lines(["*[[]lost_commit]"] * 4 + ["*[[]disagreement]"])


@pytest.mark.parametrize("ability", ["Blink", "Fair"])
def test_a_scenario_that_ends_before_its_verdict_is_longer_only_if_that_finds_a_mistake(tmp_path, ability):
    (tmp_path / "game.py").write_text(GAME)
    (tmp_path / "cast.toml").write_text(SCENARIO.format(ability))
    result = run_scenario(tmp_path / "cast.toml", record=tmp_path / "cast.gasrec")
    is_wrong = ability == "Blink"
    assert [it.kind for it in result.findings] == ["lost_commit"] * is_wrong
    assert (result.lab.time > 0.05) == is_wrong
    assert replay(tmp_path / "cast.gasrec", [result.lab.catalog]).same


def test_an_explored_story_that_holds_its_input_back_is_judged():
    class Blink(gas.Ability):
        async def activate(self):
            if self.is_local:
                self.commit()

    def story(lab):
        alice = lab.join("alice", abilities=[Blink])
        alice.up.hold()
        alice.client.activate(Blink)

    assert [it.kind for it in gas.lab.explore(story).failures] == ["lost_commit"]
