"""Predicted removals, chains of predictions, true bases and shared random numbers."""

import pytest

import gas
from tests.game import Fireball, Vitals, change, doing, haste, history, names, tag_history, verdicts

poison = change(Vitals.speed, -10, duration=5, stacking=gas.Stacking(limit=5), granted_tags="State.Poisoned")


def poisoned(lab, ability, rejected):
    alice = lab.join("alice", [Vitals], [ability])
    for _ in range(3):
        alice.server.apply(poison)
    lab.run(1.1)
    if rejected:
        alice.server.add_tag("State.Stunned")
    return alice


@pytest.mark.parametrize("rejected", [False, True])
@pytest.mark.parametrize(
    ("action", "stacks"),
    [
        (lambda it: it.owner.remove(poison), 0),
        (lambda it: it.owner.remove(poison, 1), 2),
        (lambda it: it.owner.apply(poison), 4),
    ],
)
def test_removals_and_stacks_are_predicted_and_undone_with_the_right_time_left(lab, action, stacks, rejected):
    ability = doing(action)
    alice = poisoned(lab, ability, rejected)
    speed = history(alice.client, Vitals.speed)

    alice.client.activate(ability)
    assert alice.client.stacks(poison) == stacks
    lab.run(1)

    assert speed == [500 - 10 * stacks, *[470] * rejected]
    assert alice.client.stacks(poison) == alice.server.stacks(poison)
    if rejected:
        assert alice.client.remaining(poison) == pytest.approx(3)


class Guard(gas.Ability):
    tags = "Ability.Guard"
    owned_tags = "State.Guarding"

    async def activate(self):
        self.hold(haste)
        await self.wait(1)
        with self.uncancellable():
            await self.wait(0.5)
        async with self.prediction_window():
            self.cue("Cue.Guard.Done")


def test_a_cancel_is_predicted(lab):
    alice = lab.join("alice", [Vitals], [Guard])
    counts = tag_history(alice.client, "State")
    alice.client.activate(Guard)
    lab.run(0.5)

    assert alice.client.cancel(Guard)
    assert (alice.client.tags, alice.server.is_active(Guard)) == ((), True)
    lab.settle()

    assert (counts, verdicts(lab), alice.server.tags) == ([1, 2, 1, 0], ["confirm", "confirm"], ())


def test_a_rejected_cancel_is_undone_and_the_ability_ends_when_it_would_have(lab):
    interrupt = doing(lambda it: None, cancels="Ability.Guard")
    alice = lab.join("alice", [Vitals], [Guard, interrupt])
    start = lab.time
    alice.client.activate(Guard)
    lab.run(0.5)
    alice.server.add_tag("State.Stunned")

    alice.client.activate(interrupt)
    assert not alice.client.is_active(Guard)
    lab.run(0.3)

    assert alice.client.is_active(Guard)
    assert alice.client.has_tag("State.Guarding")
    assert alice.client.remaining(haste) == pytest.approx(2.2)
    lab.run(2)
    assert lab.trace.select(machine="server", kind="ability.end")[0].time - start == pytest.approx(1.6)
    assert (alice.client.tags, names(lab, "alice", "cue.execute")) == (("State.Stunned",), ["Cue.Guard.Done"])


class Triggered(gas.Ability):
    triggers = "Event.Spark"
    owned_tags = "State.Burning"

    async def activate(self):
        await self.wait(5)


def test_an_activation_inside_a_window_shares_its_key_and_is_not_sent(lab):
    spark = doing(lambda it: it.owner.send_event("Event.Spark"))
    alice = lab.join("alice", abilities=[spark, Triggered])

    alice.client.activate(spark)
    lab.settle()

    for machine in ("alice", "server"):
        assert [it.key for it in lab.trace.select(machine=machine, kind="ability.activate")] == [
            "alice:1"
        ] * 2
    assert not any(b"Triggered" in message.data for message in alice.up.messages)
    assert alice.client.is_active(Triggered)


@pytest.mark.parametrize("how", ["refused", "rejected afterwards"])
def test_what_a_rejected_ability_triggered_survives_on_no_machine(lab, how):
    def action(ability):
        ability.owner.send_event("Event.Spark")
        if ability.is_authority:
            ability.reject("no")

    spark = doing(action)
    alice, bob = lab.join("alice", abilities=[spark, Triggered]), lab.join("bob")
    if how == "refused":
        alice.server.add_tag("State.Stunned")

    alice.client.activate(spark)
    assert alice.client.is_active(Triggered)
    lab.settle()

    for system in (alice.client, alice.server, alice.seen_by(bob)):
        assert not system.has_tag("State.Burning")
    assert names(lab, "alice", "ability.cancel") == ["Triggered"]


def test_what_a_rejected_prediction_allowed_fails_the_servers_own_checks(lab):
    quicken = doing(lambda it: it.owner.apply(haste))
    lunge = doing(
        lambda it: it.commit(), "Lunge", required_tags="State.Hasted", blocked_tags=(), cost=Fireball.cost
    )
    alice = lab.join("alice", [Vitals], [quicken, lunge])
    alice.server.add_tag("State.Stunned")

    alice.client.activate(quicken)
    lab.run(0.05)
    assert alice.client.activate(lunge)
    lab.settle()

    assert (verdicts(lab), alice.client[Vitals.mana]) == (["blocked_tags", "required_tags"], 100)


def test_a_later_windows_key_falls_with_its_activation_but_the_server_gives_its_verdict():
    lab = gas.Lab(rtt=0.8)
    alice = lab.join("alice", [Vitals], [Fireball])
    alice.client.activate(Fireball)
    lab.run(0.3)
    alice.server.add_tag("State.Stunned")

    lab.run(0.3)
    assert alice.client.has_tag("State.Hasted")
    lab.run(0.25)
    assert (alice.client.has_tag("State.Hasted"), verdicts(lab)) == (False, ["blocked_tags"])
    lab.settle()
    assert verdicts(lab) == ["blocked_tags", "not_active"]


def test_a_percentage_buff_is_predicted_from_the_true_base(lab):
    quicken = doing(lambda it: it.owner.apply(haste))
    alice = lab.join("alice", [Vitals], [quicken])
    alice.server.apply(haste)
    lab.settle()

    alice.client.activate(quicken)

    assert alice.client[Vitals.speed] == pytest.approx(600)


def test_an_ability_that_an_effect_grants_is_predicted_too(lab):
    stance = gas.Effect("stance", 5, granted_abilities=[Fireball])
    shift = doing(lambda it: it.owner.apply(stance))
    alice = lab.join("alice", [Vitals], [shift])

    alice.client.activate(shift)
    assert alice.client.activate(Fireball)
    lab.run(1)

    assert verdicts(lab) == ["confirm"] * 3


def rolls(seed, plan):
    """What each side draws, over a plan of casts that are accepted and casts that are burnt."""
    drawn = {False: [], True: []}

    class Spray(gas.Ability):
        blocked_tags = "State.Stunned"

        async def activate(self):
            drawn[self.is_authority].append(self.random.random())
            await self.wait(0.05)
            async with self.prediction_window():
                drawn[self.is_authority].append(self.random.random())

    lab = gas.Lab(rtt=0.2, seed=seed)
    alice = lab.join("alice", abilities=[Spray])
    for step in plan:
        if step == "burn":
            alice.server.add_tag("State.Stunned")
        alice.client.activate(Spray)
        lab.run(0.1)
        if step == "burn":
            lab.settle()
            alice.server.remove_tag("State.Stunned")
            lab.settle()
    lab.settle()
    return drawn[False], drawn[True]


def test_client_and_server_draw_the_same_numbers_under_one_key():
    mine, servers = rolls(1, ["cast"] * 4)
    assert mine == servers
    assert len(set(mine)) == 8
    assert set(mine).isdisjoint(rolls(2, ["cast"] * 4)[0])


def test_burning_keys_buys_no_luck():
    mine, servers = rolls(1, ["burn", "burn", "cast", "cast"])
    assert servers == mine[4:] == rolls(1, ["cast", "cast"])[1]


def test_each_ability_draws_its_own_numbers_so_casting_another_rerolls_nothing():
    def first_draws(*order):
        drawn = {}

        def draw(ability):
            if ability.is_authority:
                drawn[ability.name] = ability.random.random()

        abilities = [doing(draw, name) for name in order]
        lab = gas.Lab(rtt=0.2)
        alice = lab.join("alice", abilities=abilities)
        for ability in abilities:
            alice.client.activate(ability)
            lab.settle()
        return drawn

    drawn = first_draws("Spray", "Scatter")
    assert drawn["Spray"] != drawn["Scatter"]
    assert drawn == first_draws("Scatter", "Spray")


def test_a_client_cannot_foresee_the_worlds_generator():
    secret = 0x1234_5678_9ABC_DEF0
    alice = gas.Lab(seed=secret).join("alice")
    assert alice.client.world.random.random() != alice.server.world.random.random()
    assert not any(secret.to_bytes(8, "big") in message.data for message in alice.down.messages)


def test_the_owner_sees_a_server_ability_as_active_and_hears_no_start_or_end(lab):
    class Ritual(gas.Ability):
        net = "server"

        async def activate(self):
            await self.wait(1)

    alice = lab.join("alice", abilities=[Ritual])
    heard = []
    alice.client.on_ability(Ritual, heard.append)

    alice.client.activate(Ritual)
    lab.run(0.5)
    assert alice.client.is_active(Ritual)
    lab.run(1)
    assert (alice.client.is_active(Ritual), heard) == (False, [])


def test_in_minimal_mode_the_owner_still_times_its_effects_so_a_short_one_shows_once(lab):
    blink = gas.Effect("blink", duration=0.05, granted_tags="State.Blinking", cues="Cue.Blink")
    ability = doing(lambda it: it.owner.apply(blink))
    alice = lab.join("alice", abilities=[ability], replication="minimal")
    heard = tag_history(alice.client, "State.Blinking")

    alice.client.activate(ability)
    lab.run(1)

    assert heard == [1, 0]
    assert names(lab, "alice", "cue.add") == ["Cue.Blink"]
