"""Pins the manual's order of events."""

import attrs
import pytest

import gas
from tests.abilities.games import PLACES, Vitals, cooldown, play, spend


@pytest.fixture(params=PLACES)
def game(request):
    yield from play(request.param)


@pytest.fixture
def alone():
    yield from play("alone")


class Log:
    """The trace of the player's machine from now on, with what the test adds in between."""

    def __init__(self, game):
        self.game = game
        self.lines = []
        self.read = len(game.trace)

    def add(self, line):
        self.catch_up()
        self.lines.append(line)

    def catch_up(self):
        events, self.read = self.game.trace.events[self.read :], len(self.game.trace)
        mine = (it for it in events if it.machine == self.game.machine and not it.kind.startswith("key."))
        self.lines += [f"{event.kind} {event.name}" for event in mine]

    def take(self):
        self.catch_up()
        lines, self.lines = self.lines, []
        return lines


class Aura(gas.Ability):
    passive = True

    async def activate(self):
        await self.wait(gas.INFINITE)


class Sprint(gas.Ability):
    tags = "Ability.Move"

    async def activate(self):
        await self.wait(gas.INFINITE)


plate = gas.Effect("plate", duration=1, modifiers=[gas.Modifier(Vitals.armor, "add", 10)])
blessing = attrs.evolve(
    plate,
    name="blessing",
    granted_tags=["State.A", "State.B"],
    granted_abilities=[Aura],
    cues=["Cue.A", "Cue.B"],
    active_if=gas.none_of("Cursed"),
)
ON = [
    "attribute.change Vitals.armor",
    "tag.add State.A",
    "tag.add State.B",
    "ability.activate Aura",
    "cue.add Cue.A",
    "cue.add Cue.B",
]
OFF = [
    "cue.remove Cue.B",
    "cue.remove Cue.A",
    "ability.cancel Aura",
    "tag.remove State.B",
    "tag.remove State.A",
    "attribute.change Vitals.armor",
]


def doing(action):
    """An ability that does this to its owner, so that a client predicts it."""

    class Do(gas.Ability):
        async def activate(self):
            action(self.owner)

    return Do


def test_an_activation_checks_then_owns_its_tags_cancels_others_announces_and_runs(game):
    class Roll(gas.Ability):
        owned_tags = "State.Rolling"
        cancels = "Ability.Move"

        def can_activate(self):
            log.add("checks")
            return True

        async def activate(self):
            log.add("body")
            await self.wait(1)

    hero = game.start(Roll, Sprint)
    hero.activate(Sprint)
    log = Log(game)
    hero.activate(Roll)
    assert log.take() == [
        "checks",
        "tag.add State.Rolling",
        "ability.cancel Sprint",
        "ability.activate Roll",
        "body",
    ]


def test_the_owners_tags_are_checked_before_the_sources_and_those_before_the_targets(alone):
    class Counter(gas.Ability):
        triggers = "Event.Hit"
        required_tags = "Own"
        source_required_tags = "Source"
        target_required_tags = "Target"

    hero, reasons = alone.start(Counter), []
    hero.on_ability(Counter, lambda change: reasons.append(change.reason))
    for tag in ("Own", "Source", "Target"):
        hero.send_event("Event.Hit", source=hero)
        assert tag in reasons[-1]
        hero.add_tag(tag)


def test_a_retrigger_cancels_the_old_run_before_the_new_one_begins(game):
    class Swing(Sprint):
        retrigger = True
        owned_tags = "State.Swinging"

    hero = game.start(Swing)
    hero.activate(Swing)
    log = Log(game)
    hero.activate(Swing)
    assert log.take() == [
        "ability.cancel Swing",
        "tag.remove State.Swinging",
        "tag.add State.Swinging",
        "ability.activate Swing",
    ]


def test_a_commit_checks_then_starts_the_cooldown_pays_and_announces(game):
    class Shell(gas.Cost):
        def can_pay(self, ability):
            log.add("check")
            return True

        def pay(self, ability):
            log.add("own cost")

    class Fire(gas.Ability):
        cost = [Shell(), attrs.evolve(spend(10), name="price")]
        cooldown = attrs.evolve(cooldown(1), name="pause")

    hero = game.start(Fire)
    log = Log(game)
    hero.activate(Fire)
    assert log.take() == [
        "check",
        "ability.activate Fire",
        "check",
        "effect.apply pause",
        "tag.add Cooldown.Spell",
        "attribute.change Vitals.mana",
        "effect.execute price",
        "own cost",
        "ability.commit Fire",
        "ability.end Fire",
    ]


def test_a_failed_commit_is_announced_before_the_ability_unwinds(alone):
    class Fire(gas.Ability):
        cost = spend(60)

        async def activate(self):
            self.commit()
            log.take()
            try:
                self.commit()
            finally:
                log.add("finally")

    hero = alone.start(Fire)
    log = Log(alone)
    hero.activate(Fire)
    assert log.take() == ["ability.fail Fire", "finally", "ability.cancel Fire"]


@pytest.mark.parametrize("how", ["end", "cancel"])
def test_an_end_cleans_up_lets_go_announces_and_then_loses_its_tags(game, how):
    class Guard(gas.Ability):
        owned_tags = "State.Owned"

        async def activate(self):
            self.hold("State.Held")
            self.hold(plate)
            self.hold_cue("Cue.Held")
            try:
                await self.wait(0.5)
            finally:
                if self.is_local:
                    log.add("finally")

    hero = game.start(Guard)
    hero.activate(Guard)
    log = Log(game)
    if how == "cancel":
        hero.cancel(Guard)
    game.run(0.5)
    assert log.take() == [
        "finally",
        "cue.remove Cue.Held",
        "attribute.change Vitals.armor",
        "effect.remove plate",
        f"ability.{how} Guard",
        "tag.remove State.Held",
        "tag.remove State.Owned",
    ]


def test_a_listener_of_an_end_can_start_what_the_abilitys_tags_blocked(game):
    class Reload(gas.Ability):
        owned_tags = "State.Busy"

        async def activate(self):
            await self.wait(0.5)

    class Fire(Sprint):
        blocked_tags = "State.Busy"

    hero = game.start(Reload, Fire)
    hero.on_ability(Reload, lambda change: change.kind == "end" and hero.activate(Fire))
    hero.activate(Reload)
    game.run(0.5)
    assert hero.is_active(Fire)


def test_an_event_reaches_listeners_then_tasks_then_triggers(alone):
    class Triggered(Sprint):
        triggers = "Event.Hit"

    class Waiting(gas.Ability):
        async def activate(self):
            await self.wait_event("Event.Hit")

    hero = alone.start(Triggered, Waiting)
    hero.activate(Waiting)
    log = Log(alone)
    hero.on_event("Event", lambda event: log.add("listener"))
    hero.send_event("Event.Hit")
    assert log.take() == ["listener", "ability.end Waiting", "ability.activate Triggered"]


def test_a_press_reaches_tasks_before_it_starts_abilities(game):
    class Bound(Sprint):
        input = "fire"

    class Waiting(gas.Ability):
        async def activate(self):
            await self.wait_press("fire")

    hero = game.start(Bound, Waiting)
    hero.activate(Waiting)
    log = Log(game)
    hero.press("fire")
    assert log.take() == ["ability.end Waiting", "ability.activate Bound"]


def test_an_applications_checks_refuse_in_order(alone):
    curse = gas.Effect(
        "curse",
        duration=1,
        tags="Curse",
        apply_if="Mortal",
        remove_if="Blessed",
        chance=gas.SetByCaller("chance"),
        check=lambda inputs: False,
    )
    hero = alone.start()
    ward = hero.apply(gas.Effect("ward", duration=1, immune_to="Curse"))
    hero.add_tag("Blessed")
    values = {"chance": 0}
    for reason, remedy in [
        ("immune", lambda: hero.remove(ward)),
        ("apply_if", lambda: hero.add_tag("Mortal")),
        ("remove_if", lambda: hero.remove_tag("Blessed")),
        ("chance", lambda: values.update(chance=1)),
    ]:
        assert hero.apply(curse, set_by_caller=values).reason == reason
        remedy()
    assert hero.apply(curse, set_by_caller=values).reason == "check"


def test_a_lasting_effect_is_announced_then_modifies_tags_grants_and_cues(game):
    bless = doing(lambda hero: hero.apply(blessing))
    hero = game.start(bless)
    log = Log(game)
    hero.activate(bless)
    assert log.take()[1:-1] == ["effect.apply blessing", *ON]


@pytest.mark.parametrize("how", ["expiry", "removal"])
def test_an_effect_is_undone_in_reverse(game, how):
    bless = doing(lambda hero: hero.remove(blessing) if hero.stacks(blessing) else hero.apply(blessing))
    hero = game.start(bless)
    hero.activate(bless)
    game.run(0.5)
    log = Log(game)
    if how == "removal":
        hero.activate(bless)
    game.run(0.5)
    assert [line for line in log.take() if not line.endswith("Do")] == [*OFF, "effect.remove blessing"]


def test_inhibition_and_resumption_are_announced_before_their_steps(alone):
    hero = alone.start()
    hero.apply(blessing)
    log = Log(alone)
    hero.add_tag("Cursed")
    assert [line for line in log.take() if "Cursed" not in line] == ["effect.inhibit blessing", *OFF]
    hero.remove_tag("Cursed")
    assert [line for line in log.take() if "Cursed" not in line] == ["effect.resume blessing", *ON]


def test_an_execution_changes_bases_runs_hooks_is_announced_and_cues(alone):
    class Hooked(gas.AttributeSet):
        health = gas.Attribute(100)

        def before_execute(self, executed):
            log.add("before_execute")
            return executed.magnitude

        def before_change(self, attribute, old, new):
            log.add("before_change")
            return new

        def after_change(self, change):
            log.add("after_change")

        def after_execute(self, executed):
            log.add("after_execute")

    hero = alone.start(attributes=[Hooked])
    log = Log(alone)
    hero.watch(Hooked.health, lambda change: log.add("listener"))
    hero.apply(gas.Effect("cut", modifiers=[gas.Modifier(Hooked.health, "add", -1)], cues="Cue.Cut"))
    assert log.take() == [
        "before_execute",
        "before_change",
        "attribute.change Hooked.health",
        "after_change",
        "listener",
        "after_execute",
        "effect.execute cut",
        "cue.execute Cue.Cut",
    ]


def test_a_periodic_effect_executes_after_it_is_applied_and_before_it_is_removed(alone):
    hero = alone.start()
    log = Log(alone)
    hero.apply(gas.Effect("burn", duration=1, period=1, granted_tags="State.Burning"))
    alone.run(1)
    assert log.take() == [
        "effect.apply burn",
        "tag.add State.Burning",
        "effect.execute burn",
        "effect.execute burn",
        "tag.remove State.Burning",
        "effect.remove burn",
    ]


@pytest.mark.parametrize("ending", ["on_expire", "on_remove"])
def test_what_an_effect_sets_off_comes_after_it(alone, ending):
    follow_ups = {"on_apply": [gas.Effect("first")], ending: [gas.Effect("last")]}
    cure = gas.Effect("cure", duration=1, removes="Poison", **follow_ups)
    hero = alone.start()
    hero.apply(gas.Effect("poison", duration=5, tags="Poison"))
    log = Log(alone)
    hero.apply(cure)
    if ending == "on_remove":
        hero.remove(cure)
    alone.run(1)
    assert log.take() == [
        "effect.apply cure",
        "effect.remove poison",
        "effect.execute first",
        "effect.remove cure",
        "effect.execute last",
    ]


def test_a_stack_is_announced_before_its_modifiers(alone):
    layers = attrs.evolve(plate, stacking=gas.Stacking())
    hero = alone.start()
    hero.apply(layers)
    log = Log(alone)
    hero.apply(layers)
    hero.remove(layers, 1)
    assert log.take() == ["effect.stack plate", "attribute.change Vitals.armor"] * 2


def test_all_of_an_effects_modifiers_and_all_of_its_tags_are_in_before_one_is_heard(alone):
    both = [gas.Modifier(Vitals.armor, "add", 1), gas.Modifier(Vitals.mana, "add", 1)]
    hero, seen = alone.start(), []
    hero.watch(Vitals.armor, lambda change: seen.append(hero[Vitals.mana]))
    hero.on_tag("A", lambda count: seen.append(hero.has_tag("B")))
    hero.apply(gas.Effect("both", duration=1, modifiers=both, granted_tags=["A", "B"]))
    assert seen == [101, True]


def test_timers_fire_by_due_time_and_then_by_creation(game):
    class Pause(gas.Ability):
        async def activate(self):
            self.owner.apply(gas.Effect("earlier", duration=1))
            await self.wait(1)

    later = doing(lambda hero: [hero.apply(gas.Effect(f"{it} s", duration=it)) for it in (1, 0.5)])
    hero = game.start(Pause, later)
    hero.activate(Pause)
    hero.activate(later)
    log = Log(game)
    game.run(2)
    assert log.take() == [
        "effect.remove 0.5 s",
        "effect.remove earlier",
        "ability.end Pause",
        "effect.remove 1 s",
    ]


def test_listeners_run_in_the_order_in_which_they_subscribed(alone):
    hero, heard = alone.start(), []

    def first(count):
        heard.append("first")
        third.cancel()
        hero.on_tag("A", lambda count: heard.append("added"))

    hero.on_tag("A", first)
    hero.on_tag("A", lambda count: heard.append("second"))
    third = hero.on_tag("A", lambda count: heard.append("third"))
    hero.add_tag("A")
    assert heard == ["first", "second"]


def test_listeners_hear_each_event_where_the_trace_has_it(game):
    bless = doing(lambda hero: hero.apply(blessing))
    hero, heard = game.start(bless), []
    hero.on_ability(None, lambda change: heard.append(f"ability.{change.kind} {change.ability.name}"))
    hero.on_effect(None, lambda change: heard.append(f"effect.{change.kind} {change.effect.name}"))
    hero.watch(Vitals.armor, lambda change: heard.append("attribute.change Vitals.armor"))
    for tag in ("State.A", "State.B"):
        hero.on_tag(tag, lambda count, tag=tag: heard.append(f"tag.{'add' if count else 'remove'} {tag}"))
    log = Log(game)
    hero.activate(bless)
    game.run(2)
    assert heard == [line for line in log.take() if not line.startswith("cue.")]


def test_a_despawn_cancels_abilities_then_removes_effects_then_drops_loose_tags(alone):
    hero = alone.start(Aura, Sprint)
    hero.activate(Sprint)
    hero.add_tag("Loose")
    for name in ("older", "newer"):
        hero.apply(gas.Effect(name, duration=1))
    log = Log(alone)
    hero.despawn()
    assert log.take() == [
        "ability.cancel Aura",
        "ability.cancel Sprint",
        "effect.remove newer",
        "effect.remove older",
        "tag.remove Loose",
    ]


def test_what_a_callback_does_finishes_before_the_sequence_goes_on(alone):
    hero = alone.start()
    hero.on_tag("State.B", lambda count: hero.apply(gas.Effect("nested")))
    log = Log(alone)
    hero.apply(blessing)
    assert log.take() == ["effect.apply blessing", *ON[:3], "effect.execute nested", *ON[3:]]


def test_an_effect_removed_while_it_starts_undoes_only_the_steps_that_it_made(alone):
    hero = alone.start()
    hero.watch(Vitals.armor, lambda change: hero.remove(blessing))
    log = Log(alone)
    hero.apply(blessing)
    assert log.take() == ["effect.apply blessing", ON[0], "effect.remove blessing", OFF[-1]]


def test_an_exception_in_a_listener_is_raised_after_the_whole_sequence(alone):
    hero = alone.start()
    hero.watch(Vitals.armor, lambda change: 1 / 0)
    log = Log(alone)
    with pytest.raises(ZeroDivisionError):
        hero.apply(blessing)
    assert log.take() == ["effect.apply blessing", *ON]


def test_a_chain_of_callbacks_stops_at_the_stated_depth(alone):
    hero = alone.start()
    hero.on_event("Event.Again", lambda event: (alone.notes.append(1), hero.send_event("Event.Again")))
    with pytest.raises(gas.LoopError, match=r"Event\.Again -> Event\.Again"):
        hero.send_event("Event.Again")
    assert len(alone.notes) == 40


def test_a_client_opens_a_key_first_and_hears_nothing_of_its_confirmation(lab):
    alice = lab.join("alice", [Vitals], [Sprint])
    alice.client.activate(Sprint)
    alice.server.set_base(Vitals.mana, 1)
    alice.server.set_base(Vitals.mana, 100)
    lab.settle()
    kinds = [event.kind for event in lab.trace.select(machine="alice")]
    assert kinds == ["key.open", "ability.activate", "key.confirm"]


@pytest.mark.parametrize("kind", ["event", "attribute", "tag"])
def test_later_listeners_still_hear_what_made_an_earlier_one_despawn_the_actor(kind):
    class Life(gas.AttributeSet):
        health = gas.Attribute(1)

    imp, heard = gas.World().spawn("imp", [Life]), []
    listen, cause = {
        "event": (lambda it: imp.on_event("Died", it), lambda: imp.send_event("Died")),
        "attribute": (lambda it: imp.watch(Life.health, it), lambda: imp.set_base(Life.health, 0)),
        "tag": (lambda it: imp.on_tag("Dead", it), lambda: imp.add_tag("Dead")),
    }[kind]
    listen(lambda _: (imp.alive and imp.despawn(), cancelled.cancel()))
    scorer = listen(lambda _: heard.append("scorer"))
    cancelled = listen(lambda _: heard.append("cancelled"))
    cause()
    assert (heard, scorer.active) == (["scorer"], False)
