"""Random play makes up aims and payloads for a file that has none."""

import math
import os
import pickle
import subprocess
import sys

import pytest

from gas.lab import fuzz, scenario
from gas.lab.fuzz.plan import make_plan
from gas.lab.fuzz.trial import attempt_seed
from tests.lab import yard

HEAD = """
import enum
from typing import Literal

import attrs
from attrs import validators

import gas
"""
METEOR = """
class Meteor(gas.Ability):
    input = "fire"

    async def activate(self):
        target = await self.wait_target(gas.Sphere(radius=1, range=15, confirm={confirm}))
        self.cue("Cue.Hit" if target.actors else "Cue.Miss")
        {then}
"""
FIELD = """
players.alice = { attributes = ["Placement"], abilities = ["Meteor"], values = { position = [3, 4] } }
actors.orc = { attributes = ["Placement"], values = { position = [11, -2] } }
"""
EQUIP = """
@attrs.frozen
class Slot:
    index: int
    label: str = ""

class Equip(gas.Ability):
    triggers = "Event.Equip"

    @property
    def index(self):
        return self.payload_as(Slot).index

    async def activate(self):
        if {allowed}:
            self.cue("Cue." + {{0: "Sword", 1: "Bow"}}[self.index])
"""
ARMOURY = """
sendable = { "Event.Equip.Hand" = "Slot" }
players.alice = { abilities = ["Equip"] }
"""
ORDER = """
stun = gas.Effect("stun", 1, granted_tags="State.Stunned")

class Stance(enum.Enum):
    CALM = 0
    WILD = 1

@attrs.frozen
class Escort:
    who: gas.AbilitySystem
    behind: "Escort | None" = None

@attrs.frozen
class Order:
    count: int
    speed: float
    words: str
    urgent: bool
    stance: Stance
    side: Literal["left", "right"]
    at: tuple[float, float]
    route: tuple[int, ...]
    escort: Escort
    tag: gas.Tag
    effect: gas.Effect
    stock: dict[str, int]
    rank: int = attrs.field(validator=[validators.ge(40), validators.lt(50)])
    colour: str = attrs.field(validator=validators.in_({"red", "green", "blue"}))
    limit: int | None = None

    def __attrs_post_init__(self):
        if self.count == 3:
            raise ValueError("never three")

class Obey(gas.Ability):
    triggers = "Event.Order"

    async def activate(self):
        self.cue("Cue.Obey", magnitude=self.payload_as(Order).speed)
"""
ARMY = """
sendable = { "Event.Order" = "Order" }
players = { alice = { abilities = ["Obey"] }, bob = { abilities = ["Obey"] } }
actors.orc = { abilities = ["Obey"] }
"""


@pytest.fixture
def write(tmp_path):
    def write(code, tables):
        (tmp_path / "game.py").write_text(HEAD + code)
        (tmp_path / "game.toml").write_text(f'load = ["game.py"]\nduration = 2\n{tables}')
        return tmp_path / "game.toml"

    return write


def meteor(then="", confirm=False):
    return METEOR.format(then=then, confirm=confirm)


def plan_of(path):
    return make_plan(scenario.read(path), random=True)


def steps_of(plan, seeds=200):
    return [step for seed in range(seeds) for step in plan.case(seed).step]


def faults_of(plan, seeds=12):
    return [fault for seed in range(seeds) for fault in attempt_seed(plan, seed).faults]


def saved_failure(path):
    """The steps of the saved scenario, and what its run raises."""
    failure = fuzz.run(path, 200, jobs=1).failure
    saved = scenario.read(fuzz.save(failure, path.parent / "failures"))
    return saved.step, scenario.run(saved).crash


@pytest.mark.parametrize("confirm", [False, True])
def test_a_game_with_no_aim_step_gets_hits_misses_and_rejections_and_stays_silent(write, confirm):
    plan = plan_of(write(meteor(confirm=confirm), FIELD))
    trace = [event for seed in range(12) for event in scenario.run(plan.case(seed)).lab.trace]
    assert {"Cue.Hit", "Cue.Miss"} <= {event.name for event in trace if event.machine == "server"}
    assert "bad_target" in {event.detail.get("reason") for event in trace}
    assert faults_of(plan) == []


def test_aims_are_at_and_beside_actors_and_around_the_range_and_come_before_each_start(write):
    steps = steps_of(plan_of(write(meteor(), FIELD)))
    aims = {step.aim for step in steps if step.aim}
    assert aims >= {(11, -2), (11, -1), (3, 4), (18, 4), (18.15, 4), (3, -26)}
    assert all(steps[n - 1].aim for n, step in enumerate(steps) if step.press == "fire")
    assert any(step.aim and steps[n + 1].at != step.at for n, step in enumerate(steps))


def test_a_fault_that_needs_an_aim_at_the_edge_of_the_range_is_found_and_saved(write):
    code = "import math\n" + meteor("assert not self.is_authority or math.dist(target.point, (3, 4)) < 15")
    steps, crash = saved_failure(write(code, FIELD))
    assert isinstance(crash, AssertionError)
    assert math.dist(steps[0].aim, (3, 4)) == pytest.approx(15)


def test_a_fault_that_needs_an_aim_at_an_actor_is_found_and_saved(write):
    steps, crash = saved_failure(write(meteor("assert not target.actors"), FIELD))
    assert isinstance(crash, AssertionError)
    assert math.dist(steps[0].aim, (11, -2)) <= 1.5
    assert [step.press for step in steps] == [None, "fire"]


@pytest.mark.parametrize("at", [(7,), (7, 0, 2), (7, 0, 2, 1)])
def test_aims_fit_a_space_of_the_games_own_and_an_ability_that_reads_aim_in_a_helper(write, at):
    code = f"""
class Space:
    def position(self, actor):
        return {at} if actor.name == "orc" else (0,) * {len(at)}

space = Space()

def pointed_at(actor):
    return actor.aim

class Point(gas.Ability):
    net = "local"

    async def activate(self):
        assert len(pointed_at(self.owner)) == {len(at)}
"""
    plan = plan_of(write(code, 'players.alice = { abilities = ["Point"] }\nactors.orc = {}'))
    assert at in {step.aim for step in steps_of(plan, 20)}
    assert faults_of(plan, 4) == []


def test_in_a_level_a_pawn_aims_at_things_in_some_seeds_and_along_its_view_in_others(write, tmp_path):
    yard.write_into(tmp_path)
    tables = 'level = "levels/yard.toml"\nplayers.alice = { sets = ["walker"], abilities = ["Meteor"] }'
    plan = plan_of(write("from yard import *\n" + meteor().replace("15", "1500"), tables))
    firing = [it.step for it in map(plan.case, range(40)) if any(step.press == "fire" for step in it.step)]
    assert {any(step.aim for step in steps) for steps in firing} == {False, True}
    assert any(math.dist(step.aim, (0, 1000, 40)) < 5 for steps in firing for step in steps if step.aim)
    assert faults_of(plan, 3) == []


def test_a_fault_that_needs_a_negative_index_is_found_and_saved(write):
    (step,), crash = saved_failure(write(EQUIP.format(allowed="self.index < 2"), ARMOURY))
    assert isinstance(crash, KeyError)
    assert step.payload["index"] < 0


def test_an_ability_that_checks_its_payload_is_started_and_stays_silent(write):
    plan = plan_of(write(EQUIP.format(allowed="0 <= self.index < 2"), ARMOURY))
    names = {event.name for seed in range(12) for event in scenario.run(plan.case(seed)).lab.trace}
    assert {"Cue.Sword", "Cue.Bow"} <= names
    assert faults_of(plan) == []


def test_every_kind_of_field_is_varied_within_what_the_class_accepts(write):
    plan = plan_of(write(ORDER, ARMY))
    events = [step for step in steps_of(plan) if step.event]

    def seen(field):
        return [step.payload.get(field) for step in events]

    assert {0, -1, 2**62} <= set(seen("count"))
    assert 3 not in seen("count")
    assert {0, -1, 0.001, 1e18} <= set(seen("speed")) & {step.magnitude for step in events}
    assert {"", "é火🔥", "x" * 300} <= set(seen("words"))
    assert {None, -1} <= set(seen("limit"))
    assert {0, 1, 20} <= {len(it) for it in seen("route")}
    assert {"State.Stunned", "Made.Up"} <= set(seen("tag"))
    assert set(seen("urgent")) == {False, True}
    assert set(seen("stance")) == {"CALM", "WILD"}
    assert set(seen("side")) == {"left", "right"}
    assert set(seen("effect")) == {"stun"}
    assert set(seen("rank")) == {40, 41, 49}
    assert set(seen("colour")) == {"red", "green", "blue"}
    assert {it["who"] for it in seen("escort")} == {"alice", "bob", "orc"}
    assert any("behind" in it for it in seen("escort"))
    assert {step.target for step in events} == {None, "alice", "bob", "orc"}
    assert faults_of(plan) == []


def test_made_up_steps_read_back_from_a_file_as_they_were(write, tmp_path):
    plan = plan_of(write(ORDER, ARMY))
    cases = [plan.case(seed) for seed in range(15)]
    assert any(step.payload for case in cases for step in case.step)
    for case in cases:
        (tmp_path / "case.toml").write_text(scenario.dumps(case), encoding="utf-8")
        assert scenario.read(tmp_path / "case.toml").step == case.step


def test_an_event_is_left_out_if_no_payload_can_be_made_up_for_it(write):
    code = """
@attrs.frozen
class Blob:
    data: bytes

class Store(gas.Ability):
    input = "store"
    triggers = "Event.Blob"
"""
    tables = 'sendable = { "Event.Blob" = "Blob" }\nplayers.alice = { abilities = ["Store"] }'
    assert not any(step.event for step in steps_of(plan_of(write(code, tables)), 20))


def test_no_payload_or_target_names_a_player_who_is_absent(write):
    plan = plan_of(write(ORDER, ARMY))
    named = 0
    for case in map(plan.case, range(300)):
        for change in (step for step in case.step if step.join or step.disconnect):
            for step in case.step:
                if (change.join or change.disconnect) in (step.target, *str(step.payload).split("'")):
                    named += 1
                    assert step.at > change.at if change.join else step.at < change.at
    assert named


def test_a_seed_gives_the_same_steps_in_any_process_and_from_a_pickle_with_no_game(write):
    path = write(ORDER + meteor(), ARMY.replace('["Obey"]', '["Obey", "Meteor"], attributes = ["Placement"]'))
    plan = plan_of(path)
    assert all(any(getattr(step, key) for step in steps_of(plan, 20)) for key in ("aim", "payload"))
    program = """
import pickle, sys
from gas.lab import scenario
from gas.lab.fuzz.plan import make_plan
sent, made = pickle.load(sys.stdin.buffer), make_plan(scenario.read(sys.argv[1]), True)
pickle.dump([[it.case(seed).step for seed in range(20)] for it in (sent, made)], sys.stdout.buffer)
"""
    command, environment = [sys.executable, "-c", program, path], os.environ | {"PYTHONHASHSEED": "7"}
    done = subprocess.run(command, input=pickle.dumps(plan), env=environment, capture_output=True, check=True)
    assert pickle.loads(done.stdout) == [[plan.case(seed).step for seed in range(20)]] * 2
