"""The arena's scenarios pin exact moments on one network. These tests play it on the others."""

import shutil
import subprocess
import sys
from pathlib import Path

import attrs
import pytest

import gas
from examples.hero_arena.bot import Bot
from examples.hero_arena.game import HERO, game
from examples.hero_arena.skills import Aura, Dash, Mend, effects
from examples.hero_arena.stats import Stats
from gas.lab import assert_count, assert_never, assert_no_leak, scenario

ROOT = Path(__file__).parents[2]
SCENARIOS = sorted((ROOT / "examples/hero_arena/scenarios").glob("*.toml"))

barrier, poison, slash, stun = (effects[name] for name in ("barrier", "poison", "slash", "stun"))

everywhere = pytest.mark.gas_networks("perfect", "average", "bad", host="alice", seeds=2)


@pytest.fixture
def alice(lab):
    return lab.join("alice", [Stats(health=20), gas.Placement], HERO)


@pytest.fixture
def bob(lab, alice):
    bob = lab.join("bob", [Stats, gas.Placement(position=(1.5, 0.0))], HERO)
    alice.client.aim = (1.5, 0.0)
    return bob


def tap(lab, player, input, then=0.0):
    assert player.client.press(input)
    player.client.release(input)
    lab.run(then)


def finish(lab):
    lab.settle()
    assert_never(lab, "key.reject")
    assert lab.check() == []


def history(player, attribute):
    """Each value that the player sees from now on, so that a flicker shows."""
    seen = []
    player.client.on_change(attribute, lambda old, new: seen.append(new))
    return seen


@pytest.mark.parametrize("host", [None, "alice", "bob"])
@pytest.mark.parametrize("network", ["perfect", "average", "bad"])
@pytest.mark.parametrize("path", SCENARIOS, ids=lambda path: path.stem)
def test_no_scenario_has_a_finding_on_any_network(path, network, host):
    played = attrs.evolve(scenario.read(path), network=scenario.Link(preset=network), host=host, expect=())
    outcome = scenario.run(played)
    assert outcome.passed, list(outcome.report())


@everywhere
def test_a_stun_interrupts_a_channel_and_blocks_skills(lab, alice, bob):
    bob.client.press("mend")
    lab.settle()
    tap(lab, alice, "bash")
    lab.settle()
    assert not bob.client.is_active(Mend)
    assert not bob.server.is_active(Mend)
    assert bob.client.press("barrier").reason == "blocked_tags"
    lab.run(2)
    tap(lab, bob, "barrier")
    finish(lab)


@everywhere
def test_poison_stops_at_three_stacks(lab, alice, bob):
    mana = history(alice, Stats.mana)
    for _ in range(4):
        tap(lab, alice, "dart", then=0.05)
    lab.settle()
    assert bob.client.stacks(poison) == 3
    lab.run(5)
    finish(lab)
    assert mana == [95, 90, 85, 80]
    assert bob.client[Stats.health] == 100 - 4 * 6


@everywhere
def test_a_shield_soaks_and_then_fades(lab, alice, bob):
    shield = history(alice, Stats.shield)
    tap(lab, alice, "barrier")
    lab.settle()
    alice.server.apply(slash, bob.server, level=2)
    lab.run(5)
    finish(lab)
    assert shield == [30, 15, 0]
    assert alice.client[Stats.health] == 20


@everywhere
def test_a_combo_under_bloodlust_steals_half(lab, alice, bob):
    tap(lab, alice, "bloodlust")
    for _ in range(3):
        tap(lab, alice, "attack", then=0.3)
    finish(lab)
    assert (alice.client[Stats.health], bob.client[Stats.health]) == (45, 50)
    assert_count(lab, "cue.execute Cue.Slash", 3, machine="alice")
    assert_count(lab, "cue.execute Cue.Slash", 3, machine="bob")


@everywhere
@pytest.mark.parametrize(("held", "ticks"), [(1.25, 2), (4, 6)])
def test_each_tick_of_a_channel_is_seen_once(lab, alice, held, ticks):
    health = history(alice, Stats.health)
    alice.client.press("mend")
    lab.run(held)
    alice.client.release("mend")
    finish(lab)
    assert health == [30, 40, 50, 60, 70, 80][:ticks]
    assert alice.server[Stats.health] == health[-1]


@everywhere
def test_a_dash_never_snaps_back(lab, alice):
    places = history(alice, gas.Placement.position)
    alice.client.aim = (20, 0)
    tap(lab, alice, "dash")
    tap(lab, alice, "dash", then=1)
    assert alice.client.charges(Dash) == 0
    lab.run(1)
    tap(lab, alice, "dash")
    finish(lab)
    assert places == [(4, 0), (8, 0), (12, 0)]


@everywhere
def test_an_aura_is_unbroken_until_she_leaves(lab, alice):
    power = history(alice, Stats.power)
    lab.spawn("banner", [gas.Placement], [Aura])
    lab.run(10)
    assert power == [1.5]
    alice.client.aim = (4, 0)
    tap(lab, alice, "dash", then=2)
    finish(lab)
    assert power == [1.5, 1]


def test_an_aura_ends_with_its_bearer(lab, alice):
    banner = lab.spawn("banner", [gas.Placement], [Aura])
    assert alice.client[Stats.power] == 1.5
    banner.server.despawn()
    finish(lab)
    assert alice.client[Stats.power] == 1


@everywhere
def test_she_can_act_as_soon_as_she_has_cleansed(lab, alice, bob):
    alice.server.apply(stun, bob.server)
    alice.server.apply(poison, bob.server)
    lab.settle()
    tap(lab, alice, "cleanse")
    assert alice.client.stacks("Debuff") == 0
    tap(lab, alice, "dash")
    finish(lab)
    assert alice.server.stacks("Debuff") == 0
    assert_count(lab, "tag.add State.Stunned", 1, machine="alice")


def test_power_multiplies_a_slash(lab, alice, bob):
    alice.server.apply(effects["rallied"])
    tap(lab, alice, "attack")
    finish(lab)
    assert bob.client[Stats.health] == 85


@pytest.mark.parametrize(
    ("played", "old", "new", "read", "value"),
    [
        ("combo", "[3, 25]", "[3, 40]", lambda lab: value_of(lab, "bob", "health"), 15),
        ("poison", "magnitude = -5", "magnitude = -7", lambda lab: value_of(lab, "alice", "mana"), 72),
        (
            "stun",
            "duration = 6",
            "duration = 60",
            lambda lab: lab.actor("alice").client.remaining("Cooldown") // 10,
            5,
        ),
    ],
    ids=["damage", "cost", "cooldown"],
)
def test_a_number_changes_with_no_python_touched(tmp_path, played, old, new, read, value):
    copy = shutil.copytree(ROOT / "examples/hero_arena", tmp_path / "retuned_arena")
    data = copy / "effects.toml"
    data.write_text(data.read_text("utf-8").replace(old, new), "utf-8")
    assert read(gas.lab.run_scenario(copy / f"scenarios/{played}.toml").lab) == value


def value_of(lab, actor, attribute):
    """A copy of the game has a `Stats` class of its own."""
    return getattr(lab.actor(actor).client.attribute_sets[0], attribute)


in_teams = pytest.mark.gas_lab(game=game)


@in_teams
def test_a_party_frame_has_what_an_enemy_is_not_told(lab):
    alice, bob, carol = map(lab.join, ["alice", "bob", "carol"])
    tap(lab, alice, "barrier")
    finish(lab)
    friend, enemy = alice.seen_by(carol), alice.seen_by(bob)
    assert (friend[Stats.mana], friend.has_tag("Cooldown.Barrier")) == (80, True)
    assert 3 < friend.remaining(barrier) <= 4
    assert (enemy[Stats.shield], enemy.tags, list(enemy.effects())) == (30, (), [])
    with pytest.raises(gas.UsageError, match="mana"):
        enemy[Stats.mana]


@in_teams
@pytest.mark.parametrize("attack", ["attack", "bash", "dart"])
def test_an_attack_ends_stealth(lab, attack):
    alice, bob, carol = map(lab.join, ["alice", "bob", "carol"])
    tap(lab, alice, "vanish")
    tap(lab, alice, "barrier", then=0.5)
    assert (bob.sees(alice), carol.sees(alice)) == (False, True)
    alice.client.aim = (-1, 0)
    tap(lab, alice, attack)
    finish(lab)
    assert bob.sees(alice)


@in_teams
def test_a_swing_spares_the_team(lab):
    alice, bob, carol = map(lab.join, ["alice", "bob", "carol"])
    alice.client.aim = (1, 0)
    tap(lab, alice, "bash")
    finish(lab)
    assert (bob.server.stacks(stun), carol.server.stacks(stun)) == (1, 0)


def sneak(first, aim, then):
    """Alice presses `first`, dashes towards `aim`, and presses `then`, while Bob stands by."""
    lab = gas.Lab(game=game, rtt=0.1)
    alice, _ = lab.join("alice"), lab.join("bob")
    alice.client.aim = aim
    for input in (first, "dash", then):
        tap(lab, alice, input, then=0.5)
    lab.run(1)
    return lab


def test_an_enemy_learns_nothing_of_what_a_hidden_hero_does():
    secrets = [((-4, 0), "barrier"), ((0, 3), "mend"), ((0, -4), "cleanse")]
    assert_no_leak(lambda secret: sneak("vanish", *secret), "bob", *secrets)
    with pytest.raises(AssertionError):
        assert_no_leak(lambda secret: sneak("bloodlust", *secret), "bob", *secrets)


def test_an_enemy_learns_nothing_of_a_heros_mana():
    def play(mana):
        lab = gas.Lab(game=game, rtt=0.1)
        alice, _ = lab.join("alice"), lab.join("bob")
        alice.server.set_base(Stats.mana, mana)
        tap(lab, alice, "barrier", then=1)
        return lab

    assert_no_leak(play, "bob", 100, 35)


@in_teams
def test_the_bot_flares_where_its_target_vanished(lab):
    alice, bob = lab.join("alice"), lab.join("bob")
    lab.actor("dummy").server.despawn()
    alice.server.set(gas.Placement.position, (-7.0, 0.0))
    lab.settle()
    bot = Bot(bob.client)
    assert bot.play()
    tap(lab, alice, "vanish", then=0.5)
    assert not bob.sees(alice)
    for _ in range(16):  # less time than stealth lasts
        bot.play()
        lab.run(0.25)
    finish(lab)
    assert_count(lab, "cue.execute Cue.Flare", 1, machine="server")
    assert alice.server.has_tag("State.Hidden")
    assert alice.server[Stats.health] < 100


@in_teams
def test_the_bot_gives_up_on_a_target_that_never_comes_back(lab):
    alice, bob = lab.join("alice"), lab.join("bob")
    lab.actor("dummy").server.despawn()
    lab.settle()
    bot = Bot(bob.client)
    assert bot.play()
    tap(lab, alice, "vanish", then=0.5)
    lab.disconnect(alice)  # Bob is not told of a despawn out of his view
    moves = 0
    while moves < 40 and bot.play():
        lab.run(0.25)
        moves += 1
    assert 20 < moves < 40


def test_the_bot_beats_the_dummy_on_a_real_server():
    pytest.importorskip("qh3")
    serve = [sys.executable, "-m", "gas", "serve", "examples/hero_arena/game.py", "--port=0", "--seconds=60"]
    with subprocess.Popen(serve, cwd=ROOT, stdout=subprocess.PIPE, text=True) as server:
        try:
            bot = [sys.executable, "-m", "examples.hero_arena.bot", server.stdout.readline().strip(), "alice"]
            played = subprocess.run(bot, cwd=ROOT, capture_output=True, text=True, timeout=30, check=False)
        finally:
            server.kill()
    assert (played.returncode, played.stderr) == (0, "")
    assert played.stdout.splitlines()[-1] == "dummy has 0 health"
