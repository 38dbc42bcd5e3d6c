"""An expiry or a normal end has no key of its own. What it sets off gets one, and so is predicted."""

import attrs
import pytest

import gas
from tests.game import Vitals, change, doing, history, names, tag_history, verdicts

tired = change(Vitals.speed, -100, name="tired", duration=1, granted_tags="State.Tired", cues="Cue.Tired")
gasp = change(Vitals.mana, -10, name="gasp", cues="Cue.Gasp")
rush = gas.Effect("rush", duration=1, granted_tags="State.Rushing", on_expire=[tired, gasp])
Rush = doing(lambda it: it.owner.apply(rush), "Rush")
calm = gas.Effect("calm", duration=1, granted_tags="State.Calm")
Calm = doing(lambda it: it.owner.apply(calm), "Calm")
restless = gas.Effect(
    "restless", gas.INFINITE, granted_tags="State.Restless", active_if=gas.none_of("State.Calm")
)


def when(lab, machine, kind, name):
    return [it.time for it in lab.trace.select(machine=machine, kind=kind) if it.name == name]


def test_what_an_expiry_applies_comes_and_goes_on_time_and_once(lab):
    alice, bob = lab.join("alice", [Vitals], [Rush]), lab.join("bob")
    speeds, mana, start = history(alice.client, Vitals.speed), history(alice.client, Vitals.mana), lab.time

    alice.client.activate(Rush)
    lab.run(3)

    assert when(lab, "alice", "effect.apply", "tired") == [pytest.approx(start + 1)]
    assert when(lab, "alice", "effect.remove", "tired") == [pytest.approx(start + 2)]
    assert (speeds, mana, alice.server[Vitals.mana]) == ([400, 500], [90], 90)
    for machine in ("alice", bob.machine):
        assert (names(lab, machine, "cue.add"), names(lab, machine, "cue.execute")) == (
            ["Cue.Tired"],
            ["Cue.Gasp"],
        )
    assert (verdicts(lab), lab.check()) == (["confirm", "confirm"], [])


def test_an_expiry_that_sets_nothing_off_opens_no_key(lab):
    alice = lab.join("alice", abilities=[Calm])
    alice.client.activate(Calm)
    lab.run(2)
    assert verdicts(lab) == ["confirm"]


def test_a_listener_hears_an_expiry_outside_any_window_and_so_can_send_a_command(lab):
    alice = lab.join("alice", [Vitals], [Rush, Calm])
    alice.client.on_tag("State.Rushing", lambda count: count or alice.client.activate(Calm))
    alice.client.activate(Rush)
    lab.run(1.5)
    assert alice.server.has_tag("State.Calm")


def test_what_a_normal_end_between_windows_sets_off_is_predicted(lab):
    effort = gas.Effect("effort", duration=gas.INFINITE, on_remove=[tired])

    class Strain(gas.Ability):
        async def activate(self):
            self.hold(effort)
            await self.wait(1)

    alice = lab.join("alice", [Vitals], [Strain])
    speeds, start = history(alice.client, Vitals.speed), lab.time
    alice.client.activate(Strain)
    lab.run(3)

    assert when(lab, "alice", "effect.apply", "tired") == [pytest.approx(start + 1)]
    assert (speeds, lab.check()) == ([400, 500], [])


def test_the_end_of_a_slow_that_the_server_applied_is_predicted_too(lab):
    stun = gas.Effect("stun", duration=1, moves=True, on_expire=[tired])
    alice, witch = lab.join("alice", [Vitals]), lab.spawn("witch")
    speeds = history(alice.client, Vitals.speed)
    alice.server.apply(stun, source=witch.server)
    lab.run(3)

    assert when(lab, "alice", "effect.apply", "tired") == when(lab, "alice", "effect.remove", "stun")
    assert (speeds, verdicts(lab)) == ([400, 500], ["confirm"])


def test_what_reads_another_actors_secret_is_left_to_the_server(lab):
    fine = change(Vitals.mana, 1, name="fine")
    fine = attrs.evolve(fine, modifiers=[gas.Modifier(Vitals.mana, "add", gas.FromAttribute(Vitals.gold))])
    alice, witch = lab.join("alice", [Vitals]), lab.spawn("witch", [Vitals(gold=-7)])
    mana = history(alice.client, Vitals.mana)
    alice.server.apply(gas.Effect("stun", duration=1, moves=True, on_expire=[fine]), source=witch.server)
    lab.run(2)
    assert mana == [93]


class Rest(gas.Ability):
    passive = True
    blocked_tags = cancelled_by = "State.Calm"
    owned_tags = "State.Resting"

    async def activate(self):
        await self.wait(60)


class Fidget(gas.Ability):
    triggers = [gas.Trigger("State.Restless", "gained")]

    async def activate(self):
        self.cue("Cue.Fidget")


class Meditate(gas.Ability):
    cancelled_by = "State.Restless"

    async def activate(self):
        await self.wait(60)


@pytest.mark.parametrize(
    ("ability", "kind"),
    [(Rest, "ability.activate"), (Fidget, "ability.activate"), (Meditate, "ability.cancel")],
)
def test_an_expiry_starts_and_cancels_abilities_at_once(lab, ability, kind):
    alice = lab.join("alice", abilities=[Calm, ability])
    start = lab.time
    alice.client.activate(Calm)
    alice.client.activate(Meditate)
    lab.run(0.5)
    alice.server.apply(restless)
    lab.run(1.5)

    for machine, delay in (("alice", 0), ("server", 0.1)):
        times = [it for it in when(lab, machine, kind, ability.name) if it > start + 0.5]
        assert times == [pytest.approx(start + 1 + delay)]
    assert (set(verdicts(lab)), lab.check()) == ({"confirm"}, [])


def test_a_passive_that_has_had_its_run_is_not_started_again_when_what_blocks_it_ends(lab):
    lull = attrs.evolve(calm, name="lull", moves=True)

    class Once(gas.Ability):
        passive = True
        blocked_tags = "State.Calm"

        async def activate(self):
            self.owner.apply(lull)

    lab.join("alice", abilities=[Once])
    lab.run(2)
    assert names(lab, "alice", "ability.activate") == ["Once"]


def test_it_falls_with_the_key_that_applied_the_effect(lab):
    dash = gas.Effect("dash", duration=0.1, on_expire=[tired])
    ability = doing(lambda it: it.owner.apply(dash))
    alice = lab.join("alice", [Vitals], [ability])
    alice.server.add_tag("State.Stunned")
    alice.client.activate(ability)
    lab.run(0.15)
    assert alice.client.has_tag("State.Tired")
    lab.run(0.06)
    assert not alice.client.has_tag("State.Tired")


def test_it_is_undone_if_the_server_removed_the_effect_first(lab):
    alice = lab.join("alice", [Vitals], [Rush])
    heard = tag_history(alice.client, "State.Tired")
    alice.client.activate(Rush)
    lab.run(1)
    alice.server.remove(rush)
    lab.run(0.5)
    assert heard == [1, 0]


def test_it_counts_once_when_its_key_comes_after_the_server_has_gone_on(lab):
    alice = lab.join("alice", [Vitals], [Rush])
    speeds, mana = history(alice.client, Vitals.speed), history(alice.client, Vitals.mana)
    alice.client.activate(Rush)
    lab.run(0.8)
    alice.up.outage(0.9)
    lab.run(3)

    assert (speeds, mana) == ([400, 500], [90])
    assert (names(lab, "alice", "cue.add"), names(lab, "alice", "cue.execute")) == (
        ["Cue.Tired"],
        ["Cue.Gasp"],
    )


def test_an_effect_that_resumes_cancels_what_it_would_on_application(lab):
    class Chant(gas.Ability):
        tags = "Ability.Spell"

        async def activate(self):
            await self.wait(60)

    silence = attrs.evolve(restless, name="silence", cancels="Ability.Spell")
    alice, start = lab.join("alice", abilities=[Calm, Chant]), lab.time
    alice.client.activate(Calm)
    alice.client.activate(Chant)
    lab.run(0.5)
    alice.server.apply(silence)
    lab.run(1)

    for machine, delay in (("alice", 0), ("server", 0.1)):
        assert when(lab, machine, "ability.cancel", "Chant") == [pytest.approx(start + 1 + delay)]


def test_what_the_server_sets_off_after_a_foreseen_expiry_is_not_taken_for_part_of_it(lab):
    trigger = gas.Trigger("State.Hurt", when="gained")
    Flinch = doing(lambda it: it.owner.apply(gasp), "Flinch", triggers=[trigger])
    alice = lab.join("alice", [Vitals], [Calm, Flinch])
    mana = history(alice.client, Vitals.mana)
    alice.client.activate(Calm)
    lab.run(2)

    alice.server.add_tag("State.Hurt")
    lab.run(1)

    assert (mana, names(lab, "alice", "cue.execute")) == ([90], ["Cue.Gasp"])
    assert not any(it.key for it in lab.trace.select(name="gasp"))
    assert (verdicts(lab), lab.check()) == (["confirm"], [])
