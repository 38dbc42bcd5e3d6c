"""Cues and their handlers on one machine."""

import pytest

import gas


class Vitals(gas.AttributeSet):
    health = gas.Attribute(100)


hit = gas.Effect("hit", modifiers=[gas.Modifier(Vitals.health, "add", -10)], cues=["Cue.Hit.Fire"])
glow = gas.Effect("glow", duration=2, cues=["Cue.Glow"])


@pytest.fixture
def handlers():
    return gas.CueHandlers()


@pytest.fixture(params=[True, False], ids=["traced", "untraced"])
def world(request, handlers):
    return gas.World(trace=request.param, cues=handlers)


@pytest.fixture
def hero(world):
    return world.spawn("hero", attributes=[Vitals])


@pytest.fixture
def played(handlers):
    played = []
    handlers.on("Cue")(played.append)
    return played


def phases(cues):
    return [cue.phase for cue in cues]


def recorder(log):
    class Recorder(gas.CueHandler):
        def on_execute(self, cue):
            log.append(("execute", self))

        def on_add(self, cue):
            log.append(("add", self))

        def on_present(self, cue):
            log.append(("present", self))

        def on_remove(self, cue):
            log.append(("remove", self))

    return Recorder


def test_an_instant_effect_executes_its_cue(hero, played):
    hero.apply(hit)
    assert [(cue.tag, cue.phase, cue.target, cue.source) for cue in played] == [
        ("Cue.Hit.Fire", "execute", hero, hero)
    ]


def test_a_lasting_effect_adds_and_removes_its_cue(world, hero, played):
    hero.apply(glow)
    assert phases(played) == ["add"]
    world.advance(2)
    assert phases(played) == ["add", "remove"]


def test_a_periodic_effect_executes_its_cue_at_each_period(world, hero, played):
    hero.apply(gas.Effect("burn", duration=2, period=1, cues=["Cue.Burn"]))
    world.advance(2)
    assert phases(played) == ["add", "execute", "execute", "execute", "remove"]


def test_a_refused_effect_plays_nothing(hero, played):
    hero.apply(gas.Effect("dud", cues=["Cue.Hit"], apply_if="State.Wet"))
    assert played == []


def test_a_cue_carries_magnitude_level_place_normal_surface_and_context(world, hero, played):
    archer = world.spawn("archer")
    context = gas.Context(causer="arrow", hit=gas.Hit(hero, (1, 2, 3), (0, 0, 1), "flesh"))
    hero.apply(hit, source=archer, level=3, context=context)
    (cue,) = played
    assert (cue.magnitude, cue.level, cue.source) == (-10, 3, archer)
    assert (cue.location, cue.normal, cue.surface) == ((1, 2, 3), (0, 0, 1), "flesh")
    assert (cue.context.causer, cue.context.instigator) == ("arrow", archer)


def test_no_cue_is_lost_however_many_play_at_once(hero, played):
    hero.apply(gas.Effect("fireworks", cues=[f"Cue.Rocket{number}" for number in range(300)]))
    assert len(played) == 300


def test_two_effects_that_hold_one_cue_make_one_add_and_one_remove(world, hero, played):
    hero.apply(glow)
    hero.apply(gas.Effect("halo", duration=5, cues=["cue.glow"]))
    world.advance(4)
    assert phases(played) == ["add"]
    world.advance(1)
    assert phases(played) == ["add", "remove"]


def test_each_actor_has_its_own_lasting_cue(world, hero, played):
    other = world.spawn("other")
    hero.apply(glow)
    other.apply(glow)
    other.despawn()
    assert [(cue.phase, cue.target) for cue in played] == [("add", hero), ("add", other), ("remove", other)]


def test_the_most_specific_handler_takes_a_cue(handlers, hero, played):
    heard = []
    handlers.on("cue.hit")(heard.append)
    handlers.on("Cue.Hit.Fire.Blue")(played.append)
    handlers.on("Cue.Hit.Fi")(played.append)
    hero.apply(hit)
    assert (len(heard), played) == (1, [])


def test_a_handler_can_pass_a_cue_to_its_parents(handlers, hero, played):
    handlers.on("Cue.Hit.Fire")(lambda cue: gas.PASS_TO_PARENT)
    hero.apply(hit)
    assert [cue.tag for cue in played] == ["Cue.Hit.Fire"]


@pytest.mark.parametrize("method", ["on_add", "on_present"])
def test_a_class_can_pass_a_cue_to_its_parents(handlers, hero, played, method):
    handlers.on("Cue.Glow")(type("Passer", (gas.CueHandler,), {method: lambda *_: gas.PASS_TO_PARENT}))
    hero.apply(glow)
    assert phases(played) == ["add"]


def test_one_instance_of_a_class_sees_a_lasting_cue_from_start_to_end(handlers, hero):
    log = []
    handlers.on("Cue")(recorder(log))
    hero.remove(hero.apply(glow))
    hero.apply(glow)
    hero.apply(hit)
    assert [phase for phase, _ in log] == ["add", "present", "remove", "add", "present", "execute"]
    assert log[0][1] is log[1][1] is log[2][1] is not log[3][1]


def test_a_cue_found_running_is_present_without_its_burst(handlers, hero):
    log = []
    handlers.on("Cue")(recorder(log))
    earlier = gas.World().spawn("hero")
    earlier.apply(glow)
    hero.load(earlier.save(), gas.Catalog(glow))
    hero.world.advance(2)
    assert [phase for phase, _ in log] == ["present", "remove"]


def test_a_class_that_removes_its_effect_in_the_burst_starts_no_loop_afterwards(handlers, hero):
    log = []

    @handlers.on("Cue.Glow")
    class Snuffer(recorder(log)):
        def on_add(self, cue):
            cue.target.remove(glow)

    hero.apply(glow)
    assert log[-1][0] == "remove"


def test_a_parent_hears_no_add_after_the_remove_that_its_child_caused(handlers, hero, played):
    handlers.on("Cue.Glow")(lambda cue: cue.target.remove(glow) and gas.PASS_TO_PARENT)
    hero.apply(glow)
    assert phases(played)[-1:] != ["add"]


def test_a_handler_that_raises_is_logged_and_play_goes_on(handlers, hero, played, caplog):
    handlers.on("Cue.Broken")(lambda cue: 1 / 0)
    assert hero.apply(gas.Effect("both", modifiers=hit.modifiers, cues=["Cue.Broken", "Cue.Fine"]))
    assert (hero[Vitals.health], [cue.tag for cue in played]) == (90, ["Cue.Fine"])
    assert "Cue.Broken" in caplog.text
    assert "ZeroDivisionError" in caplog.text


def test_the_trace_shows_cues_where_no_handler_runs():
    world = gas.World(trace=True)
    world.spawn("hero", attributes=[Vitals]).apply(hit)
    assert [event.name for event in world.trace.select(kind="cue.execute")] == ["Cue.Hit.Fire"]


def test_a_tag_has_one_handler(handlers, played):
    with pytest.raises(gas.DefinitionError, match="already"):
        handlers.on("CUE")(print)


async def slow_handler(cue):
    pass


@pytest.mark.parametrize("handler", [None, "sparks", dict, slow_handler])
def test_a_handler_is_a_plain_function_or_a_handler_class(handler):
    with pytest.raises(gas.DefinitionError):
        gas.CueHandlers({"Cue": handler})


@pytest.mark.parametrize("argument", ["cues", "tags", "catalog"])
def test_a_world_refuses_a_plain_container_for_its_handlers_registry_or_catalog(argument):
    with pytest.raises(gas.GasError, match=argument):
        gas.World(**{argument: {"Cue": print}})
