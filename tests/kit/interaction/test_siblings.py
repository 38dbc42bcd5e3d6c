"""Each option of a target has its own state, slots, cooldown and cycles."""

import pytest

import gas
from abilities.interaction import (
    INTERACTION,
    PLACEABLES,
    Hold,
    Interactable,
    Interactor,
    Option,
    TargetEvents,
    TargetSettings,
    catalog,
)
from abilities.interaction.target.actions import MOST_COUNTED
from gas.scene import Avatar, Levels, load_level
from tests.kit.interaction.room import TICK, Count, deeds, mine, offering

COMPLETED = ("completed", "none")


class Bench(Interactable):
    options = (
        Option("Repair", Count, cooldown=2),
        Option("Craft", Count, Hold(0.5)),
        Option("Upgrade", Count, cycles=2),
        Option("Lift", Count, Hold(0.5), quorum=2),
    )


def states(target):
    return [target.action(it.name).state for it in Bench.options]


def use(room, player, option, seconds=0.3):
    refusal = room.ask(player, option=option)
    room.run(seconds)
    return refusal


def test_one_action_cools_down_while_its_sibling_is_free(either):
    alice, bench = either.join(), either.put(Bench)
    assert use(either, alice, "Repair") is None
    assert states(bench) == states(either.seen_by(alice)) == ["cooldown", "awake", "awake", "awake"]
    assert (bench.state, use(either, alice, "Repair"), use(either, alice, "Craft", 0.7)) == (
        "awake",
        "on cooldown",
        None,
    )
    either.run(0.9)
    assert use(either, alice, "Repair") is None
    assert [bench.action("Repair").cycles, bench.action("Craft").cycles, bench.cycles] == [2, 1, 3]


def test_the_server_holds_a_client_to_an_actions_limits(room):
    alice, bench = room.join(), room.put(Bench)
    for option in ("Repair", "Repair", "Upgrade", "Upgrade", "Upgrade"):
        room.inject(alice, option=option)
        room.run(0.2)
    assert room.verdicts() == ["none", "on cooldown", "none", "none", "not usable"]
    assert (states(bench), deeds(bench)) == (["cooldown", "awake", "completed", "awake"], 3)


def test_an_action_has_its_own_slots_and_its_siblings_refuse_meanwhile(room):
    (alice, bob, carol), bench = map(room.join, ("alice", "bob", "carol")), room.put(Bench)
    use(room, alice, "Lift", 0.8)
    seen = room.seen_by(bob)
    assert (states(seen), deeds(bench)) == (["awake", "awake", "awake", "active"], 0)
    assert [len(seen.action(it).slots) for it in ("Craft", "Lift")] == [0, 1]
    assert (use(room, bob, "Craft"), use(room, bob, "Lift", 0.2)) == ("sibling active", None)
    assert use(room, carol, "Lift", 0.6) == "occupied"
    assert (room.resolved(alice), deeds(bench), bench.action("Lift").cycles) == ([COMPLETED], 2, 1)
    use(room, alice, "Craft", 0.2)
    assert use(room, bob, "Craft") == "occupied"


def test_an_action_for_one_needs_no_quorum_on_a_target_for_two(host):
    alice, target = host.join(), host.put(offering(Option("Look", Count, slots=1)), slots=2, quorum=2)
    host.tap(alice)
    assert deeds(target) == 1


@pytest.mark.parametrize(("settings", "state"), [({"cooldown": 3}, "cooldown"), ({"cycles": 1}, "completed")])
def test_the_limits_of_a_target_hold_for_all_its_actions_together(host, settings, state):
    alice, bench = host.join(), host.put(Bench, **settings)
    host.ask(alice, option="Upgrade")
    assert (states(bench), bench.action("Craft").cooldown) == ([state] * 4, settings.get("cooldown", 0))
    assert host.ask(alice, option="Craft") is not None


def test_the_prompt_moves_on_to_an_action_that_is_ready_and_shows_them_all(room):
    alice, bench = room.join(), room.put(Bench)
    use(room, alice, "Upgrade")
    room.tap(alice)
    room.run(0.3)
    prompt = mine(alice).prompt
    assert (prompt.text, prompt.state, prompt.blocked) == ("Craft", "awake", None)
    assert [(it.text, it.state, it.slots, it.cycles, it.cycles_left) for it in prompt.statuses] == [
        ("Repair", "cooldown", 1, 1, None),
        ("Craft", "awake", 1, 0, None),
        ("Upgrade", "awake", 1, 1, 1),
        ("Lift", "awake", 2, 0, None),
    ]
    for _ in range(3):
        room.tap(alice, "next_action")
    prompt = mine(alice).prompt
    assert (prompt.state, prompt.blocked.kind, prompt.widget) == ("cooldown", "on cooldown", "interaction")
    while bench.action("Repair").state == "cooldown":
        room.lab.step()
    assert prompt.statuses[0].ready_at == pytest.approx(bench.owner.world.time, abs=1.5 * TICK)


def test_a_target_with_no_action_ready_has_no_widget(host):
    alice, _ = host.join(), host.put(offering(Option("Ring", cooldown=1)))
    host.tap(alice)
    assert (mine(alice).prompt.widget, mine(alice).prompt.markers) == ("none", ())


def test_a_late_joiner_sees_each_action_and_hears_its_changes(room):
    alice, bench = room.join(), room.put(Bench)
    for option in ("Upgrade", "Upgrade", "Repair"):
        use(room, alice, option)
    bench.action("Lift").disable()
    seen, heard = room.seen_by(room.join("bob")), []
    seen.owner.on_event(TargetEvents.ACTION_CHANGED, lambda event: heard.append(event.payload))
    assert (states(seen), seen.action("Upgrade").cycles) == (
        ["cooldown", "awake", "completed", "disabled"],
        2,
    )
    assert seen.action("Repair").cooldown == pytest.approx(bench.action("Repair").cooldown + 0.05, abs=0.02)
    room.run(2)
    assert heard == [("Repair", "cooldown", "awake")]


def test_disabling_an_action_cancels_its_use_and_leaves_its_siblings(either):
    alice, bench = either.join(), either.put(Bench)
    use(either, alice, "Craft", 0.2)
    bench.action("Craft").disable()
    either.run(0.2)
    assert either.resolved(alice) == [("cancelled", "not usable")]
    assert (use(either, alice, "Craft"), use(either, alice, "Repair")) == ("not usable", None)
    bench.action("Craft").wake()
    bench.action("Repair").wake()
    assert (states(bench), bench.owner.effects()) == (["awake"] * 4, [])


def test_a_wrong_name_or_move_is_an_error(room):
    alice, bench = room.join(), room.put(Bench)
    with pytest.raises(gas.UsageError, match=r"target has no option 'Repiar'.*Repair"):
        bench.action("Repiar")
    with pytest.raises(gas.UsageError, match="'Craft' of target cannot go from awake to awake"):
        bench.action("Craft").wake()
    with pytest.raises(gas.UsageError, match="only the server"):
        room.seen_by(alice).action("Craft").disable()
    with pytest.raises(gas.DefinitionError, match=r"quorum: .*slots, 1"):
        Option("Lift", slots=1, quorum=2)
    with pytest.raises(gas.DefinitionError, match="queue: "):
        Bench(settings=TargetSettings(slots=2, queue=1))


class Till(Interactable):
    def options_for(self, query):
        return [Option(f"Ticket {self.cycles}"), Option("Prize", cycles=2)]


def test_options_with_ever_new_names_are_forgotten_but_not_one_with_a_limit(host):
    alice, till = host.join(requests_per_second=20), host.put(Till)
    for option in ["Prize", *[None] * (MOST_COUNTED + 1)]:
        assert use(host, alice, option, 4 * TICK) is None
    assert [till.action(it).cycles for it in ("Prize", "Ticket 1", "Ticket 2")] == [1, 0, 1]


SHOP = """
box = [{ at = [0, 0, -10], size = [2000, 2000, 20] }]
spawn = [{ at = [0, 0, 0] }]
[[actor]]
kind = "workbench"
name = "bench"
at = [150, 0, 50]
settings.actions = [{ prompt = "Repair", cooldown = 2 }, { prompt = "Upgrade", cycles = 1 }, { prompt = "Scrap" }]
"""


@pytest.mark.parametrize("whole_world", [True, False])
@pytest.mark.parametrize("fresh", [True, False])
def test_a_save_keeps_each_actions_state_cycles_and_time_left(tmp_path, whole_world, fresh):
    (tmp_path / "shop.toml").write_text(SHOP)

    def new_world():
        return gas.World(space=Levels(load_level(tmp_path / "shop.toml"), uses=PLACEABLES))

    def bench_of(world):
        return next(Interactable.of(it) for it in world.actors if it.name == "bench")

    world = new_world()
    hero = world.spawn("hero", [Avatar])
    hero.give_set(INTERACTION)
    for name in ("Upgrade", "Repair"):
        assert Interactor.of(hero).use(bench_of(world).owner, name) is None
        world.advance(0.5)
    bench_of(world).action("Scrap").disable()
    data = (world if whole_world else bench_of(world).owner).save()
    world = new_world() if fresh else world
    world.advance(1)
    (world if whole_world else bench_of(world).owner).load(data, catalog)

    actions = [bench_of(world).action(name) for name in ("Repair", "Upgrade", "Scrap")]
    assert [(it.state, it.cycles) for it in actions] == [("cooldown", 1), ("completed", 1), ("disabled", 0)]
    assert actions[0].cooldown == pytest.approx(1.5)
    world.advance(1.5)
    assert actions[0].state == "awake"


def test_loading_an_earlier_save_ends_an_actions_cooldown(host):
    alice, bench = host.join(), host.put(Bench)
    data = bench.owner.save()
    host.tap(alice)
    bench.owner.load(data)
    assert (bench.action("Repair").state, bench.action("Repair").cycles) == ("awake", 0)
