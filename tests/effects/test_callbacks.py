"""The order of events, and callbacks that re-enter, raise or never stop."""

import contextlib

import pytest

import gas
from tests.solo import Vitals


def add(attribute, amount):
    return gas.Modifier(attribute, "add", amount)


def fail(*_):
    raise ZeroDivisionError("the game's own")


def story(world, since=0):
    return [f"{event.kind} {event.name}" for event in world.trace.events[since:]]


class Aura(gas.Ability):
    async def activate(self):
        await self.wait(100)


blessing = gas.Effect(
    "blessing",
    duration=5,
    modifiers=[add(Vitals.armor, 10)],
    granted_tags=["State.Blessed", "State.Lit"],
    granted_abilities=[Aura],
    cues=["Cue.Glow", "Cue.Hum"],
    stacking=gas.Stacking(limit=3),
)
hit = gas.Effect("hit", modifiers=[add(Vitals.health, -10)], cues=["Cue.Hit"])


def test_a_lasting_effect_starts_in_order_and_ends_in_reverse():
    world = gas.World(trace=True)
    hero = world.spawn("hero", attributes=[Vitals])
    hero.apply(blessing)
    hero.remove(blessing)
    assert story(world) == [
        "effect.apply blessing",
        "attribute.change Vitals.armor",
        "tag.add State.Blessed",
        "tag.add State.Lit",
        "cue.add Cue.Glow",
        "cue.add Cue.Hum",
        "cue.remove Cue.Hum",
        "cue.remove Cue.Glow",
        "tag.remove State.Lit",
        "tag.remove State.Blessed",
        "attribute.change Vitals.armor",
        "effect.remove blessing",
    ]


def test_abilities_come_after_tags_and_before_cues():
    seen = []

    def note(who):
        return lambda _: seen.append((who, Aura in hero.abilities))

    hero = gas.World(cues=gas.CueHandlers({"Cue.Glow": note("cue")})).spawn("hero", attributes=[Vitals])
    hero.on_tag("State.Blessed", note("tag"))
    hero.remove(hero.apply(blessing))
    assert seen == [("tag", False), ("cue", True), ("cue", True), ("tag", False)]


def test_an_execution_changes_bases_then_runs_hooks_then_is_announced_then_cues():
    seen = []

    class Hooked(Vitals):
        def after_execute(self, executed):
            seen.append(f"hook at {self.health:g}")

    hero = gas.World(cues=gas.CueHandlers({"Cue": lambda _: seen.append("cue")})).spawn("hero", [Hooked])
    hero.on_change(Vitals.health, lambda old, new: seen.append("base"))
    hero.on_effect(hit, lambda change: seen.append(change.kind))
    hero.apply(hit)
    assert seen == ["base", "hook at 90", "execute", "cue"]


class Stage:
    """An actor whose every callback about `blessing` is numbered, so that one of them can interfere."""

    def __init__(self, trace, moment, interfere):
        self.calls, self.heard = 0, []
        self.moment, self.interfere = moment, interfere
        cues = gas.CueHandlers({"Cue": lambda cue: self.hear(cue.tag, cue.phase == "add")})
        self.world = gas.World(trace=trace, cues=cues)
        self.hero = hero = self.world.spawn("hero", attributes=[Vitals])
        hero.on_effect(blessing, self.hear_effect)
        hero.on_change(Vitals.armor, lambda old, new: self.hear("armor", None))
        hero.on_tag("State.Blessed", lambda count: self.hear("blessed", bool(count)))
        hero.on_tag("State.Lit", lambda count: self.hear("lit", bool(count)))

    def hear_effect(self, change):
        self.hear(change.handle, {"apply": True, "remove": False}.get(change.kind))

    def hear(self, subject, starts):
        self.heard.append((subject, starts))
        self.calls += 1
        if self.calls == self.moment:
            self.interfere(self.hero)


INTERFERENCE = {
    "removes": lambda hero: hero.remove(blessing),
    "applies": lambda hero: hero.apply(blessing),
    "replaces": lambda hero: (hero.remove(blessing), hero.apply(blessing)),
    "despawns": lambda hero: hero.despawn(),
    "raises": fail,
}


@pytest.mark.parametrize("trace", [True, False])
@pytest.mark.parametrize("how", INTERFERENCE)
def test_whichever_callback_interferes_each_start_has_one_end_and_nothing_is_left(trace, how):
    for moment in range(1, 15):
        stage = Stage(trace, moment, INTERFERENCE[how])
        hero = stage.hero
        for step in (hero.apply, hero.apply, hero.remove, hero.remove):
            with contextlib.suppress(ZeroDivisionError):
                step(blessing)
        assert (hero.effects(), hero.tags, hero.abilities) == ([], (), ()), moment
        assert hero.tag_count("State") == 0, moment
        assert not hero.alive or hero[Vitals.armor] == 0, moment
        for subject in dict.fromkeys(subject for subject, _ in stage.heard):
            turns = [starts for each, starts in stage.heard if each == subject and starts is not None]
            assert turns == [not index % 2 for index in range(len(turns))], (moment, subject)
            # A despawn ends the listener that caused it, so that one may not hear its tag go.
            assert not (turns and turns[-1]) or (not hero.alive and subject in ("blessed", "lit")), moment
        stage.heard.clear()
        stage.world.advance(10)
        assert stage.heard == [], moment


def test_a_cue_handler_can_remove_its_effect_while_a_stack_is_being_added():
    burn = gas.Effect(
        "burn",
        duration=5,
        period=1,
        modifiers=[add(Vitals.health, -1)],
        granted_tags=["State.Burning"],
        cues=["Cue.Burn"],
        stacking=gas.Stacking(),
    )
    cues = gas.CueHandlers({"Cue.Burn": lambda cue: cue.target.stacks(burn) == 2 and cue.target.remove(burn)})
    world = gas.World(trace=True, cues=cues)
    hero = world.spawn("hero", attributes=[Vitals])
    hero.apply(burn)
    hero.apply(burn)
    world.advance(10)
    assert story(world).count("effect.remove burn") == 1
    assert story(world)[-1] == "effect.remove burn"
    assert (hero[Vitals.health], hero.tags) == (97, ())


def test_a_listener_can_remove_an_effect_while_a_stack_is_being_added(hero):
    heard = []
    hero.on_effect(blessing, lambda change: change.kind == "stack" and hero.remove(blessing))
    hero.on_effect(blessing, lambda change: heard.append(change.kind))
    hero.apply(blessing)
    hero.apply(blessing)
    assert heard[-1] == "remove"
    assert heard.count("remove") == 1
    assert hero.explain(Vitals.armor).modifiers == ()


def test_nothing_is_heard_of_a_periodic_effect_after_its_own_period_removes_it():
    burn = gas.Effect("burn", duration=5, period=1, modifiers=[add(Vitals.health, -60)], cues=["Cue.Burn"])
    world = gas.World(trace=True)
    hero = world.spawn("hero", attributes=[Vitals])
    hero.on_change(Vitals.health, lambda old, new: new == 0 and hero.remove(burn))
    hero.apply(burn)
    world.advance(5)
    assert story(world)[-1] == "effect.remove burn"


def test_a_listener_hears_no_end_without_its_start(hero):
    heard = []
    hero.on_effect(blessing, lambda change: hero.remove(blessing))
    hero.on_effect(blessing, lambda change: heard.append(change.kind))
    hero.apply(blessing)
    assert heard in ([], ["apply", "remove"])


def test_a_listener_hears_of_an_application_before_the_stack_that_another_listener_added(hero):
    heard = []
    hero.on_effect(blessing, lambda change: change.kind == "apply" and hero.apply(blessing))
    hero.on_effect(blessing, lambda change: heard.append((change.kind, change.stacks)))
    hero.apply(blessing)
    assert (heard[0][0], heard[-1][1]) == ("apply", 2)


def test_nested_effects_each_show_their_own_damage():
    class Wounds(Vitals):
        damage = gas.Attribute(meta=True)

        def after_execute(self, executed):
            if executed.spec.effect is first:
                self.owner.apply(second)
            self.owner.add_base(Vitals.health, -self.damage)

    first = gas.Effect("A", modifiers=[add(Wounds.damage, 10)], cues=["Cue.A"])
    second = gas.Effect("B", modifiers=[add(Wounds.damage, 5)], cues=["Cue.B"])
    shown = {}
    cues = gas.CueHandlers({"Cue": lambda cue: shown.update({str(cue.tag): cue.magnitude})})
    hero = gas.World(cues=cues).spawn("hero", attributes=[Wounds])
    hero.apply(first)
    assert (hero[Vitals.health], hero[Wounds.damage]) == (85, 0)
    assert shown == {"Cue.A": 10, "Cue.B": 5}


def test_no_hook_runs_after_a_listener_despawns_the_actor(world):
    heard = []

    class Hooked(Vitals):
        def after_change(self, change):
            heard.append(change.attribute)

    hero = world.spawn("hero", attributes=[Hooked])
    hero.on_change(Vitals.armor, lambda old, new: (hero.despawn(), heard.clear()))
    hero.apply(gas.Effect("maul", modifiers=[add(Vitals.health, -100), add(Vitals.armor, -5)]))
    assert heard == []


@pytest.mark.parametrize("where", ["check", "duration"])
def test_an_effect_whose_own_code_despawns_the_target_is_not_left_on_it(hero, where):
    fields = {"duration": 5, where: lambda inputs: inputs.target.despawn() and 1}
    hero.apply(gas.Effect("doom", granted_tags=["State.Doomed"], **fields))
    assert (hero.effects(), hero.tags) == ([], ())


def test_a_despawn_in_the_middle_of_a_removal_leaves_no_count_behind():
    cues = gas.CueHandlers({"Cue": lambda cue: cue.phase == "remove" and cue.target.despawn()})
    hero = gas.World(cues=cues).spawn("hero", attributes=[Vitals])
    hero.remove(hero.apply(blessing))
    assert (hero.tags, hero.tag_count("State")) == ((), 0)


def test_a_despawned_actor_keeps_its_values_and_refuses_every_change(world, hero):
    hero.apply(blessing)
    hero.add_tag("State.Loose")
    assert hero.despawn()
    assert (hero[Vitals.armor], hero.effects(), hero.tags, world.actors) == (10, [], (), ())
    refusals = [hero.apply(hit), hero.add_tag("A"), hero.set_base(Vitals.armor, 1), hero.despawn()]
    assert {refusal.reason for refusal in refusals} == {"despawned"}


def test_a_despawn_sets_off_no_further_effects(hero):
    hero.apply(gas.Effect("bomb", duration=5, on_remove=[hit], on_expire=[hit]))
    hero.despawn()
    assert hero[Vitals.health] == 100


def test_a_listener_cancelled_by_an_earlier_one_is_not_called(hero):
    heard = []
    hero.on_change(Vitals.health, lambda old, new: later.cancel())
    later = hero.on_change(Vitals.health, lambda old, new: heard.append(new))
    hero.apply(hit)
    later.cancel()
    assert (heard, later.active) == ([], False)


def test_an_endless_chain_of_listeners_stops_with_an_error_that_names_it(hero):
    ping, pong = gas.Effect("ping"), gas.Effect("pong")
    hero.on_effect(ping, lambda _: hero.apply(pong))
    hero.on_effect(pong, lambda _: hero.apply(ping))
    with pytest.raises(gas.LoopError, match=r"40 steps.*(ping.*pong.*ping|pong.*ping.*pong)"):
        hero.apply(ping)
    hero.apply(blessing)
    assert hero[Vitals.armor] == 10


def test_an_endless_chain_that_branches_stops_too(hero):
    hero.on_effect(hit, lambda _: (hero.apply(hit), hero.apply(hit)))
    with pytest.raises(gas.LoopError, match="hit"):
        hero.apply(hit)


def test_a_listener_that_keeps_changing_its_attribute_is_stopped(hero):
    hero.on_change(Vitals.armor, lambda old, new: hero.add_base(Vitals.armor, 1))
    with pytest.raises(gas.LoopError, match=r"Vitals\.armor"):
        hero.add_base(Vitals.armor, 1)


@pytest.mark.parametrize("hook", ["before_change", "before_execute", "after_execute"])
def test_a_hook_that_sets_itself_off_is_stopped(world, hook):
    hooked = type("Hooked", (Vitals,), {hook: lambda self, *_: self.owner.apply(hit) and 1})
    with pytest.raises(gas.LoopError):
        world.spawn("hero", attributes=[hooked]).apply(hit)


@pytest.mark.parametrize("field", ["check", "executions", "chance"])
def test_a_calculation_that_applies_its_own_effect_is_stopped(hero, field):
    echo = gas.Effect("echo", **{field: lambda inputs: inputs.target.apply(echo) and 0})
    with pytest.raises(gas.LoopError, match="echo"):
        hero.apply(echo)


def test_an_effect_of_no_length_that_renews_itself_cannot_hold_the_clock(world, hero):
    flash = gas.Effect("flash", duration=gas.SetByCaller("seconds"))
    patience = iter(range(20_000))

    def renew(change):
        if change.kind == "remove" and next(patience, None) is not None:
            hero.apply(flash, set_by_caller={"seconds": 0})

    hero.on_effect(flash, renew)
    hero.apply(flash, set_by_caller={"seconds": 0})
    with pytest.raises(gas.LoopError):
        world.advance(1)


def test_a_loop_in_one_timer_does_not_silence_later_ones_in_the_same_step(world, hero):
    echo = gas.Effect("echo")
    hero.on_effect(echo, lambda _: hero.apply(echo))
    hero.apply(gas.Effect("fuse", duration=1, on_expire=[echo]))
    hero.apply(gas.Effect("bomb", duration=2, on_expire=[hit]))
    with pytest.raises(gas.LoopError):
        world.advance(3)
    assert hero[Vitals.health] == 90


def test_effects_still_follow_tags_that_changed_as_a_loop_was_stopped(hero):
    echo = gas.Effect("echo")
    ward = hero.apply(gas.Effect("ward", duration=9, active_if=gas.none_of("State.Blessed")))
    hero.on_effect(echo, lambda _: hero.apply(echo))
    hero.on_change(Vitals.armor, lambda old, new: hero.apply(echo))
    with pytest.raises(gas.LoopError):
        hero.apply(blessing)
    assert ward.inhibited == hero.has_tag("State.Blessed")


def test_an_exception_in_a_listener_reaches_the_caller_once_the_effect_is_whole(hero):
    heard = []
    hero.on_change(Vitals.armor, fail)
    hero.on_change(Vitals.armor, lambda old, new: heard.append(new))
    with pytest.raises(ZeroDivisionError) as raised:
        hero.apply(blessing)
    assert raised.traceback[-1].name == "fail"
    assert (heard, hero.has_tag("State.Blessed"), hero.abilities) == ([10], True, (Aura,))
    assert hero.apply(hit)


def test_a_second_exception_is_noted_on_the_first(hero):
    hero.on_change(Vitals.armor, fail)
    hero.on_tag("State.Lit", lambda count: {}["second"])
    with pytest.raises(ZeroDivisionError) as raised:
        hero.apply(blessing)
    assert "second" in raised.value.__notes__[0]


def test_an_exception_in_one_period_spares_the_rest_of_the_step(world, hero):
    def amount(inputs):
        return fail() if world.time == 2 else -10

    hero.apply(gas.Effect("burn", 3, 1, execute_on_apply=False, modifiers=[add(Vitals.health, amount)]))
    with pytest.raises(ZeroDivisionError):
        world.advance(5)
    assert (hero[Vitals.health], hero.effects(), world.time) == (80, [], 5)


@pytest.mark.parametrize("field", ["check", "duration", "period", "chance"])
def test_an_exception_in_a_calculation_changes_nothing(hero, field):
    with pytest.raises(ZeroDivisionError):
        hero.apply(gas.Effect("broken", granted_tags=["A"], **{"duration": 5, field: fail}))
    assert (hero.effects(), hero.tags) == ([], ())


def test_a_listener_that_raises_under_a_hook_does_not_undo_the_outer_change(world):
    class Hooked(Vitals):
        def before_execute(self, executed):
            self.owner.add_tag("State.Struck")
            return executed.magnitude

    hero = world.spawn("hero", attributes=[Hooked])
    hero.on_tag("State.Struck", fail)
    with pytest.raises(ZeroDivisionError):
        hero.apply(hit)
    assert hero[Vitals.health] == 90


def test_a_change_that_a_listener_makes_names_its_own_cause(hero):
    heard = []
    heal = gas.Effect("heal", modifiers=[add(Vitals.health, 5)])
    hero.watch(Vitals.health, lambda change: change.new == 90 and hero.apply(heal))
    hero.watch(Vitals.health, lambda change: heard.append((change.old, change.new, change.cause)))
    hero.apply(hit)
    assert heard == [(100, 90, "hit"), (90, 95, "heal")]
