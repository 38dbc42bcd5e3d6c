"""The manual's recipes, under rejections, bad networks and saves. Their code is read from the page."""

import linecache
import re
import sys
import types
from pathlib import Path

import pytest

import gas

(PAGE,) = (Path(__file__).parents[2] / "docs").rglob("recipes.md")
POSITION = gas.Placement.position


def load_page():
    module = sys.modules["recipes"] = types.ModuleType("recipes")
    parts = re.split(r"```(?:python)?", PAGE.read_text(encoding="utf-8"))
    parts[::2] = ["\n" * prose.count("\n") for prose in parts[::2]]  # so that lines keep their numbers
    source = "".join(parts)
    linecache.cache[str(PAGE)] = (len(source), None, source.splitlines(True), str(PAGE))  # for the checker
    exec(compile(source, str(PAGE), "exec"), vars(module))
    return module


page = load_page()
Vitals = page.Vitals
CATALOG = gas.Catalog(page, gas.Placement, *page.ITEMS.values())
stun = gas.Effect("stun", duration=0.3, granted_tags="State.Stunned")


def rejections_of(player):
    reasons = []
    player.client.on_reject(lambda rejection: reasons.append(rejection.reason))
    return reasons


def saved_and_loaded(lab, name="alice"):
    world = gas.World()
    world.load(lab.server.world.save(), CATALOG)
    return next(actor for actor in world.actors if actor.name == name)


def equip(actor, item):
    return actor.send_event("Event.Equip", page.Choice(item))


@pytest.fixture
def alice(lab):
    lab.catalog.allow_event("Event.Equip", page.Choice)
    sets = [Vitals, gas.Placement, page.Anchor, page.Tamer, page.Bag(items=("sword", "axe"))]
    abilities = [page.Blink, page.StoneSkin, page.SummonWolf, page.Bloodlust, page.Barrier, page.Equip]
    alice = lab.join("alice", sets, abilities)
    alice.client.aim = (2, 0)
    return alice


@pytest.fixture
def orc(lab):
    return lab.spawn("orc", [page.Mortal(health=60), gas.Placement(position=(0, 1.5))])


@pytest.mark.gas_networks(gas.lab.Network.named("perfect").changed(latency=0.1), host="alice")
@pytest.mark.parametrize(
    "name", [name for name, it in vars(page).items() if name.startswith("test_") and it.__code__.co_argcount]
)
def test_a_recipe_gives_the_checker_nothing_to_find(lab, name):
    getattr(page, name)(lab)
    lab.settle()
    assert lab.check(fair_play=True) == []


def test_a_rejected_swing_does_not_count(lab, alice, orc):
    alice.server.give(page.Slash)
    lab.settle()
    reasons = rejections_of(alice)
    alice.client.press("attack")
    lab.run(0.45)
    alice.server.apply(stun)
    alice.client.press("attack")
    assert alice.client.stacks(page.combo) == 2
    lab.run(0.4)
    assert "blocked_tags" in reasons
    assert (alice.client.stacks(page.combo), orc.server[Vitals.health]) == (1, 50)


def test_a_combo_goes_on_after_a_load_and_starts_again_after_a_pause(lab, alice, orc):
    alice.server.give(page.Slash)
    lab.settle()
    for _ in range(2):
        alice.client.press("attack")
        lab.run(0.5)
    for pause, health in (0, 10), (1, 30):
        hero = saved_and_loaded(lab)
        hero.world.advance(pause)
        hero.press("attack")
        hero.world.advance(1)
        assert hero.world.actors[1][Vitals.health] == health


@pytest.mark.parametrize("presses", [1, 2])
def test_a_rejected_blink_leaves_no_recast(lab, alice, presses):
    reasons = rejections_of(alice)
    alice.server.apply(stun)
    for _ in range(presses):
        assert alice.client.press("blink")
        lab.step()
    lab.run(1)
    assert reasons[0] == "blocked_tags"
    assert alice.client[POSITION] == (0, 0)
    assert page.Return not in alice.client.abilities
    assert alice.client.can_activate(page.Blink)


def test_a_rejected_recast_can_be_tried_again(lab, alice):
    alice.client.press("blink")
    lab.settle()
    alice.server.apply(stun)
    assert alice.client.press("blink")
    lab.run(1)
    assert alice.client[POSITION] == (2, 0)
    alice.client.press("blink")
    lab.settle()
    assert alice.server[POSITION] == (0, 0)


@pytest.mark.parametrize("ticks", [0, 1, 11, 12, 13, 179, 180])
def test_both_sides_agree_on_whether_a_recast_came_in_time(lab, alice, ticks):
    reasons = rejections_of(alice)
    alice.client.press("blink")
    lab.run(ticks / 60)
    alice.client.press("blink")
    lab.settle()
    assert (reasons, alice.server[POSITION]) == ([], (0, 0) if ticks < 180 else (2, 0))


def test_a_recast_outlasts_a_save(lab, alice):
    alice.client.press("blink")
    lab.settle()
    hero = saved_and_loaded(lab)
    assert hero[POSITION] == (2, 0)
    hero.press("blink")
    assert hero[POSITION] == (0, 0)


@pytest.mark.parametrize("presses", [1, 2])
def test_a_rejected_stance_is_off_though_a_second_press_comes_after_the_stun(lab, alice, presses):
    alice.server.apply(stun)
    lab.step()
    alice.server.adjust(stun, remaining=0.12)
    for _ in range(presses):
        assert alice.client.press("stance")
        lab.run(0.05)
    lab.run(2)
    assert (alice.client[Vitals.armor], alice.client[Vitals.mana]) == (0, 100)


@pytest.mark.parametrize("ticks", [0, 59, 60, 61, 66, 120])
def test_a_press_turns_the_stance_off_even_as_upkeep_falls_due(lab, alice, ticks):
    reasons = rejections_of(alice)
    alice.client.press("stance")
    lab.run(ticks / 60)
    alice.client.press("stance")
    lab.run(1.5)
    assert (reasons, alice.server[Vitals.armor]) == ([], 0)
    assert alice.server[Vitals.mana] == 90 - 10 * (ticks // 60)


def test_the_stance_ends_when_mana_runs_out_and_is_off_after_a_load(lab, alice):
    alice.server.set_base(Vitals.mana, 25)
    lab.settle()
    alice.client.press("stance")
    lab.run(1.5)
    hero = saved_and_loaded(lab)
    assert (hero[Vitals.armor], hero[Vitals.mana]) == (0, 5)
    lab.run(0.5)
    assert (alice.client[Vitals.armor], alice.client[Vitals.mana]) == (0, 5)
    lab.settle()


def test_a_rejected_summon_costs_nothing_and_a_second_replaces_the_first(lab, alice):
    alice.server.apply(stun)
    assert alice.client.activate(page.SummonWolf)
    lab.run(1)
    assert (alice.client[Vitals.mana], alice.client[page.Tamer.pet]) == (100, None)
    for _ in range(2):
        alice.client.activate(page.SummonWolf)
        lab.settle()
    assert alice.world.actors == (alice.client, alice.client[page.Tamer.pet])


def test_a_pet_keeps_its_bond_and_its_life_span_across_a_save(lab, alice):
    alice.client.activate(page.SummonWolf)
    lab.run(1)
    hero = saved_and_loaded(lab)
    wolf = hero[page.Tamer.pet]
    hero.set_base(Vitals.power, 30)
    assert wolf[Vitals.power] == 25
    hero.world.advance(59.5)
    assert not wolf.alive
    assert hero.activate(page.SummonWolf)
    assert hero[page.Tamer.pet].alive
    assert hero.world.actors == (hero, hero[page.Tamer.pet])


@pytest.mark.parametrize("host", [None, "alice"])
def test_a_pet_comes_back_with_its_player_after_a_restart(tmp_path, host):
    sets = [Vitals, gas.Placement, page.Tamer]
    game = gas.net.Game(CATALOG, on_join=lambda player: player.spawn(None, sets, [page.SummonWolf]))
    for is_first in True, False:
        lab = gas.Lab(game=game, rtt=0.2, host=host)
        with gas.net.StateFile(tmp_path / "players.db") as state:
            state.keep(lab.server)
            alice = lab.join("alice")
            if is_first:
                alice.client.activate(page.SummonWolf)
            lab.settle()
            wolf = alice.client[page.Tamer.pet]
            assert alice.world.actors == (alice.client, wolf)
            assert wolf.is_local
            assert wolf[Vitals.power] == 15


def test_a_rejected_blow_kills_nobody_and_a_kill_after_a_load_resets(lab, alice, orc):
    alice.server.give(page.Execute)
    orc.server.set_base(Vitals.health, 30)
    lab.settle()
    alice.client.aim = (0, 2)
    alice.server.apply(stun)
    assert alice.client.activate(page.Execute)
    lab.run(1)
    assert (orc.server[Vitals.health], alice.client.cooldown(page.Execute)) == (30, 0)

    hero = saved_and_loaded(lab)
    hero.aim = (0, 2)
    hero.activate(page.Execute)
    assert (hero.world.actors[1][Vitals.health], hero.cooldown(page.Execute)) == (0, 0)


def test_a_kill_by_an_actor_that_has_gone_is_harmless(lab, alice, orc):
    spec = alice.server.make_spec(page.wound, set_by_caller={"damage": 60})
    lab.disconnect(alice)
    assert orc.server.apply(spec)
    assert orc.server[Vitals.health] == 0


def test_a_rejected_barrier_starts_no_cooldown(lab, alice):
    alice.server.apply(stun)
    assert alice.client.activate(page.Barrier)
    lab.run(4)
    assert alice.client.effects() == []
    assert alice.client[Vitals.mana] == 100


@pytest.mark.parametrize("after", [1, 2.95, 3.05])
def test_a_dispel_starts_the_cooldown_once(lab, alice, after):
    alice.client.activate(page.Barrier)
    lab.run(after)
    alice.server.remove(page.barrier)
    lab.run(0.5)
    assert [it.effect for it in alice.client.effects()] == [page.barrier_cooldown]


def test_a_save_does_not_skip_the_cooldown(lab, alice):
    alice.client.activate(page.Barrier)
    lab.run(1)
    hero = saved_and_loaded(lab)
    hero.world.advance(hero.remaining(page.barrier))
    assert hero.cooldown(page.Barrier) == 8


def test_a_rejected_swap_puts_the_old_weapon_back(lab, alice):
    equip(alice.client, "sword")
    lab.settle()
    alice.server.apply(stun)
    equip(alice.client, "axe")
    assert alice.client[Vitals.power] == 22
    lab.run(1)
    assert alice.client[Vitals.power] == 15
    assert page.Slash in alice.client.abilities
    assert page.Execute not in alice.client.abilities


def test_an_item_that_has_left_the_bag_is_not_equipped(lab, alice):
    alice.server.set(page.Bag.items, ())
    equip(alice.client, "axe")
    assert alice.client[Vitals.power] == 22
    lab.settle()
    assert alice.client[Vitals.power] == 10


def test_a_weapon_works_at_once_and_swapping_keeps_its_cooldown(lab, alice):
    reasons = rejections_of(alice)
    equip(alice.client, "axe")
    assert alice.client.activate(page.Execute)
    for item in "sword", "axe", "axe":
        equip(alice.client, item)
    lab.settle()
    assert (reasons, alice.server[Vitals.power]) == ([], 22)
    assert alice.client.activate(page.Execute).reason == "cooldown"

    hero = saved_and_loaded(lab)
    assert hero[Vitals.power] == 22
    equip(hero, "sword")
    assert hero[Vitals.power] == 15
    assert page.Execute not in hero.abilities


def test_neither_side_of_a_fight_is_favoured():
    assert 80 < sum(page.first_wins(page.KNIGHT, page.KNIGHT, seed) for seed in range(200)) < 120
