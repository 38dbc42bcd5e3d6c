"""What a player may do while sprinting or climbing, sliding, and landing."""

import math

import pytest

import gas
from abilities import shooter
from abilities.locomotion import Character, Sprint, Wish, load_movement
from abilities.weapons import Loadout, WeaponTags
from attributes import Tags
from gas.scene import Avatar, Levels, Scene
from gas.scene.vectors import direction, scale
from tests.scene.grounds import alone, box, corrections, join, level, pawn_of, speed, tap

LEDGE = box((250, 0, 100), (400, 400, 200))


def soldier(tmp_path, rules, text=""):
    (tmp_path / "movement.toml").write_text(rules)

    class Ruled(Character):
        movement = load_movement(tmp_path / "movement.toml")

    outfit = shooter.outfit()
    sets = [Ruled(start="west") if isinstance(it, Character) else it for it in outfit["attributes"]]
    lab = gas.Lab(rtt=0.2, space=Levels(level(text)))
    alice = lab.join("alice", sets, outfit["abilities"])
    lab.run(0.5)
    return lab, alice


def sprint(lab, alice):
    alice.client.press("sprint")
    alice.client.steer(forward=1)
    lab.run(0.6)


def assert_all_was_predicted(lab, alice):
    lab.run(0.5)
    assert (corrections(alice), list(lab.trace.select(kind="key.reject"))) == (0, [])
    assert Loadout.of(alice.client).rounds == Loadout.of(alice.server).rounds


@pytest.mark.parametrize("input", ["fire", "aim", "swap", "kick", "totem"])
def test_by_default_a_sprinter_may_act_and_sprints_on(tmp_path, input):
    lab, alice = soldier(tmp_path, "")
    sprint(lab, alice)
    assert alice.client.press(input)
    lab.run(0.2)
    assert alice.server.has_tag(Tags.SPRINTING)


@pytest.mark.parametrize("action", ["fire", "aim", "swap", "drop", "kick", "interact", "grab", "totem"])
def test_what_is_refused_in_a_sprint_is_refused_by_the_server_too(tmp_path, action):
    lab, alice = soldier(tmp_path, f'while_sprinting.{action} = "refuse"')
    sprint(lab, alice)
    tag = {"interact": "Ability.Interaction.Interact", "kick": "Ability.Kick"}.get(action)
    for side in (alice.client, alice.server):
        assert (side.activate(tag) if tag else side.press(action)).tags == (Tags.SPRINTING,)


def test_a_sprint_interrupts_held_fire_which_takes_up_again_after_it(tmp_path):
    lab, alice = soldier(tmp_path, 'while_sprinting.fire = "interrupt"')
    alice.client.press("fire")
    lab.run(0.25)
    sprint(lab, alice)
    rounds = Loadout.of(alice.server).rounds
    lab.run(0.4)
    assert Loadout.of(alice.server).rounds == rounds < 30
    alice.client.release("sprint")
    lab.run(0.4)
    alice.client.release("fire")
    assert Loadout.of(alice.server).rounds < rounds
    assert_all_was_predicted(lab, alice)


def test_a_reload_that_is_only_refused_is_finished_in_a_sprint(tmp_path):
    lab, alice = soldier(tmp_path, 'while_sprinting.reload = "refuse"')
    tap(alice.client, "fire")
    assert tap(alice.client, "reload")
    sprint(lab, alice)
    assert alice.server.is_active(WeaponTags.RELOAD)


@pytest.mark.parametrize("action", ["fire", "aim", "swap"])
def test_an_action_can_end_the_sprint(tmp_path, action):
    lab, alice = soldier(tmp_path, f'while_sprinting.{action} = "end_sprint"')
    sprint(lab, alice)
    assert tap(alice.client, action)
    assert not alice.client.is_active(Sprint)
    assert_all_was_predicted(lab, alice)
    assert (alice.server.is_active(Sprint), speed(pawn_of(alice.server))) == (False, pytest.approx(600))


def test_a_sprint_waits_for_the_end_of_an_action_that_would_end_it(tmp_path):
    lab, alice = soldier(tmp_path, 'while_sprinting.aim = "end_sprint"')
    alice.client.press("aim")
    sprint(lab, alice)
    assert not alice.server.has_tag(Tags.SPRINTING)
    alice.client.release("aim")
    assert_all_was_predicted(lab, alice)
    assert alice.server.has_tag(Tags.SPRINTING)


@pytest.mark.parametrize(
    ("rules", "allowed"), [("", ["fire"]), ('while_climbing = { fire = "refuse", kick = "allow" }', ["kick"])]
)
def test_the_file_says_what_a_climber_may_do(tmp_path, rules, allowed):
    lab, alice = soldier(tmp_path, rules, LEDGE)
    tap(alice.client, "jump")
    lab.run(0.2)
    assert [it for it in ("fire", "kick") if tap(alice.client, it)] == allowed
    assert_all_was_predicted(lab, alice)


def test_a_rule_that_is_not_known_is_named(tmp_path):
    with pytest.raises(gas.FileError, match=r"while_climbing\.fire: this cannot be 'end_sprint'"):
        soldier(tmp_path, 'while_climbing.fire = "end_sprint"')


class Slide(gas.Ability):
    input = "slide"
    required_tags = Tags.SPRINTING
    blocked_tags = Tags.FALLING
    owned_tags = Wish.CROUCH

    async def activate(self):
        pawn = Scene.of(self.owner).pawn(self.owner)
        ahead = direction(pawn.yaw)
        await pawn.dash(scale(ahead, 500), 0.7, curve="ease_out", exit_velocity=scale(ahead, 300))


@pytest.mark.parametrize("loss", [0, 0.05])
def test_a_slide_goes_under_a_beam_with_no_correction(loss):
    lab = gas.Lab(rtt=0.3, loss=loss, space=Levels(level(box((600, 0, 180), (100, 400, 100)))))
    alice = join(lab, start="west", abilities=[Slide])
    sprint(lab, alice)
    assert tap(alice.client, "slide")
    lab.run(1.5)
    assert (pawn_of(alice.server).position[0] > 900, corrections(alice)) == (True, 0)
    assert not list(lab.trace.select(kind="key.reject"))


@pytest.mark.parametrize("tick_rate", [20, 60])
@pytest.mark.parametrize("height", [100, 1000])
def test_a_landing_gives_the_speed_of_the_fall_at_any_tick_rate(height, tick_rate):
    hero, pawn = alone("west", Levels(level(), tick_rate=tick_rate))
    speeds = []
    hero.on_event(Tags.LANDED, lambda it: speeds.append(it.magnitude))
    pawn.teleport((0, 0, height))
    hero.world.advance(2)
    pawn.teleport((500, 0, 0))
    hero.world.advance(0.5)
    assert speeds == [pytest.approx(math.sqrt(2 * 980 * height), abs=3)]


def test_a_landing_is_predicted_and_so_is_what_it_triggers():
    class Bounce(gas.Ability):
        triggers = Tags.LANDED

        async def activate(self):
            if self.event.magnitude > 300:
                pawn_of(self.owner).launch((0, 0, self.event.magnitude / 2))

    class Hop(gas.Ability):
        async def activate(self):
            pawn_of(self.owner).jump()

    lab = gas.Lab(rtt=0.3, space=Levels(level()))
    alice = lab.join("alice", [Avatar], [Bounce, Hop])
    lab.run(0.5)
    hers, its = [], []
    alice.client.on_event(Tags.LANDED, lambda it: hers.append(round(it.magnitude)))
    alice.server.on_event(Tags.LANDED, lambda it: its.append(round(it.magnitude)))
    alice.client.activate(Hop)
    lab.run(0.9)
    assert (hers, its) == ([420], [])
    lab.run(1)
    assert (hers, its, corrections(alice)) == ([420, 210], [420, 210], 0)
