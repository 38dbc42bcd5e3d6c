"""What happens when the two copies of an ability, or the two views of a grant, drift apart."""

import attrs
import pytest

import gas
from tests.game import Vitals, change, doing, haste, history, names, tag_history, verdicts


class Shield(gas.Ability):
    cost = change(Vitals.gold, 1)

    async def activate(self):
        while True:
            await self.wait(0.1)
            async with self.prediction_window():
                self.commit()
                self.cue("Cue.Pulse")


@pytest.mark.parametrize("outage_at", [0, 1])
def test_a_channel_is_predicted_again_after_an_outage(lab, outage_at):
    alice = lab.join("alice", [Vitals], [Shield])
    alice.client.activate(Shield)
    lab.run(outage_at)
    lab.outage(2)
    lab.run(8)
    before = len(verdicts(lab))

    lab.run(2)

    assert verdicts(lab)[before:] == ["confirm"] * 20


def test_withholding_keys_delays_a_channels_payments_by_one_bound_in_all(lab):
    alice = lab.join("alice", [Vitals], [Shield])
    alice.client.activate(Shield)
    lab.run(0.05)
    alice.up.hold()
    lab.run(30)
    assert alice.server[Vitals.gold] >= 300 - (0.1 + 0.25 + 0.2 + 0.5) * 10 - 1


def test_a_long_channel_leaves_nothing_growing_on_the_client(lab):
    alice = lab.join("alice", [Vitals], [Shield])
    alice.client.activate(Shield)
    sizes = []
    for _ in range(2):
        lab.run(10)
        layers = alice._client._predictor.layers
        sizes.append((len(layers.tallies), len(layers.operations)))
    assert sizes[0] == sizes[1]


def test_a_client_that_is_too_far_ahead_leaves_an_ability_to_the_server(lab):
    class Hum(gas.Ability):
        instancing = "per_activation"

        async def activate(self):
            for _ in range(120):
                await self.wait(1 / 60)
                async with self.prediction_window():
                    self.owner.add_base(Vitals.gold, 1)

    alice = lab.join("alice", [Vitals], [Hum])
    for _ in range(12):
        alice.client.activate(Hum)
    for _ in range(240):
        lab.step()
        assert len(alice._client.open_keys) <= 64
    assert (alice.left, alice.client[Vitals.gold]) == (None, 12 * 120)


def test_a_window_that_ran_without_its_key_is_not_shown_paid_twice(lab):
    class PayLater(gas.Ability):
        cost = change(Vitals.mana, -30)

        async def activate(self):
            await self.wait(0.5)
            async with self.prediction_window():
                self.commit()
            await self.wait(5)

    alice = lab.join("alice", [Vitals], [PayLater])
    mana = history(alice.client, Vitals.mana)
    alice.client.activate(PayLater)
    lab.run(0.3)
    alice.up.outage(2)
    lab.run(3)
    assert (mana, verdicts(lab)) == ([70], ["confirm", "late"])


@pytest.mark.parametrize(("gap", "rejected"), [(0.1, 1), (0, 0)])
def test_copies_that_were_woken_a_different_number_of_times_fall_back_into_step(lab, gap, rejected):
    class Flinch(gas.Ability):
        async def activate(self):
            while True:
                await self.wait_change(Vitals.health)
                async with self.prediction_window():
                    self.cue("Cue.Flinch")

    alice = lab.join("alice", [Vitals], [Flinch])
    alice.client.activate(Flinch)
    lab.settle()
    for pause in (gap, 3, 3, 3, 3):
        alice.server.add_base(Vitals.health, -1)
        lab.run(pause)

    assert verdicts(lab).count("no_window") == rejected
    assert verdicts(lab)[-3:] == ["confirm"] * 3


@attrs.frozen
class Gun:
    name: str


class Fire(gas.Ability):
    def __init__(self):
        self.shots = 0

    async def activate(self):
        self.shots += 1
        self.cue(f"Cue.Shot{self.shots}")
        await self.wait(5)


def test_cancelling_for_one_source_leaves_the_other_running_on_the_server(lab):
    alice = lab.join("alice")
    for hand in ("left", "right"):
        alice.server.give(Fire, source=Gun(hand))
    lab.settle()
    for hand in ("left", "right"):
        alice.client.activate(Fire, source=Gun(hand))

    alice.client.cancel(Fire, source=Gun("left"))
    lab.settle()

    assert [alice.server.is_active(Fire, source=Gun(hand)) for hand in ("left", "right")] == [False, True]


def test_firing_a_weapon_that_was_just_taken_does_not_fire_the_next(lab):
    alice = lab.join("alice")
    alice.server.give(Fire, source=Gun("pistol"))
    lab.settle()

    alice.server.revoke(Fire)
    alice.server.give(Fire, source=Gun("rocket"))
    alice.client.activate(Fire)
    lab.settle()

    assert verdicts(lab) == ["not_granted"]


def test_an_ability_granted_afresh_in_one_tick_has_a_fresh_instance_on_both_sides(lab):
    alice = lab.join("alice", abilities=[Fire])
    for _ in range(2):
        alice.client.activate(Fire)
        lab.settle()
        alice.server.revoke(Fire)
        alice.server.give(Fire)
        lab.settle()
    assert names(lab, "alice", "cue.execute") == names(lab, "server", "cue.execute") == ["Cue.Shot1"] * 2


def test_a_delayed_message_does_not_bring_back_an_effect_whose_end_has_not_moved(lab):
    burn = gas.Effect("burn", 1, granted_tags="State.Burning", stacking=gas.Stacking(refresh=False))
    alice = lab.join("alice")
    counts = tag_history(alice.client, "State.Burning")
    alice.server.apply(burn)
    lab.run(0.9)

    alice.down.drop()
    alice.server.apply(burn)
    lab.run(2)

    assert counts == [1, 0]


def test_one_window_can_apply_one_effect_to_two_actors_of_one_player(lab):
    def hasten_all(ability):
        for actor in ability.owner.world.actors:
            actor.apply(haste)

    rally = doing(hasten_all)
    alice = lab.join("alice", [Vitals], [rally])
    lab.server.players[0].spawn("pet", [Vitals])
    lab.settle()
    alice.server.apply(gas.Effect("rooted", 10, immune_to="State.Hasted"))

    alice.client.activate(rally)
    lab.run(4)

    assert [event.kind for event in lab.trace.select(machine="alice", actor="pet", name="haste")] == [
        "effect.apply",
        "effect.remove",
    ]


@pytest.mark.parametrize("how", ["triggered", "allowed"])
def test_a_local_ability_falls_with_the_prediction_that_it_depended_on(lab, how):
    class Glow(gas.Ability):
        net = "local"
        triggers = "Event.Spark" if how == "triggered" else ()
        required_tags = () if how == "triggered" else "State.Hasted"

        async def activate(self):
            await self.wait(5)

    spark = doing(lambda it: (it.owner.apply(haste), it.owner.send_event("Event.Spark")))
    alice = lab.join("alice", [Vitals], [spark, Glow])
    alice.server.add_tag("State.Stunned")
    alice.client.activate(spark)
    alice.client.activate(Glow)
    assert alice.client.is_active(Glow)

    lab.settle()

    assert not alice.client.is_active(Glow)


def test_a_listener_can_release_an_input_from_inside_a_window(lab):
    spray = doing(lambda it: it.commit(), input="fire", repeat=True, cost=change(Vitals.mana, -10))
    alice = lab.join("alice", [Vitals], [spray])
    alice.client.on_change(Vitals.mana, lambda old, new: new == 70 and alice.client.release("fire"))
    alice.client.press("fire")
    lab.run(1)
    assert alice.server[Vitals.mana] == 70


def test_a_rejection_between_windows_tells_the_game_why(lab):
    class Doubt(gas.Ability):
        async def activate(self):
            await self.wait(0.3)
            if self.is_authority:
                self.reject("out of sight")
            await self.wait(5)

    alice, rejections = lab.join("alice", abilities=[Doubt]), []
    alice.client.on_reject(rejections.append)
    alice.client.activate(Doubt)
    lab.run(1)
    assert rejections == [gas.Rejection(Doubt, "out of sight", "", None)]


def test_a_cue_whose_amount_only_the_server_knows_is_left_to_it(lab):
    burn = gas.Effect(
        "burn", executions=[lambda inputs: [gas.Modifier(Vitals.health, "add", -25)]], cues="Cue.Burn"
    )
    ignite = doing(lambda it: it.owner.apply(burn))
    lab.join("alice", [Vitals], [ignite]).client.activate(ignite)
    lab.settle()
    assert [it.detail["magnitude"] for it in lab.trace.select(machine="alice", name="Cue.Burn")] == [-25]


def test_anothers_buff_follows_her_own_predicted_attribute(lab):
    bonus = gas.Modifier(Vitals.speed, "add", gas.FromAttribute(Vitals.mana, of="target"))
    sip = doing(lambda it: it.commit(), cost=change(Vitals.mana, -30))
    alice, bard = lab.join("alice", [Vitals], [sip]), lab.spawn("bard")
    alice.server.apply(gas.Effect("song", 10, modifiers=[bonus]), bard.server)
    lab.settle()
    alice.client.activate(sip)
    assert alice.client[Vitals.speed] == 570


def test_her_pets_buff_follows_her_own_predictions_without_a_flicker(lab):
    bond = gas.Effect(
        "bond", 10, modifiers=[gas.Modifier(Vitals.speed, "add", gas.FromAttribute(Vitals.mana))]
    )
    bind = doing(lambda it: it.owner.world.actors[1].apply(bond), "Bind")
    sip = doing(lambda it: it.commit(), cost=change(Vitals.mana, -10))
    alice = lab.join("alice", [Vitals], [bind, sip])
    lab.server.players[0].spawn("pet", [Vitals])
    lab.settle()
    speed = history(alice.world.actors[1], Vitals.speed)

    for ability in (bind, sip, sip, sip):
        alice.client.activate(ability)
        lab.run(0.15)
    lab.settle()

    assert speed == [600, 590, 580, 570]


def test_an_effect_that_reads_anothers_secret_is_left_to_the_server_and_its_cue_keeps_it(lab):
    tithe = gas.Effect(
        "tithe",
        modifiers=[gas.Modifier(Vitals.mana, "add", gas.FromAttribute(Vitals.gold))],
        cues="Cue.Tithe",
    )
    collect = doing(lambda it: it.owner.apply(tithe, it.owner.world.actors[0]))
    lab.spawn("bank", [Vitals(gold=77)])
    alice = lab.join("alice", [Vitals], [collect])
    alice.client.activate(collect)
    lab.settle()
    assert alice.client[Vitals.mana] == 177
    assert [it.detail for it in lab.trace.select(machine="alice", name="Cue.Tithe")] == [{}]


def test_a_listener_may_leave_the_game_in_the_middle_of_a_message(lab):
    alice = lab.join("alice", abilities=[Fire])
    alice.client.on_tag("Match.Over", lambda count: alice._client.disconnect())
    alice.server.add_tag("Match.Over")
    alice.server.activate(Fire)
    lab.run(1)
    assert (alice.left, alice.client.alive) == ("left", False)


def test_neither_free_events_nor_cancelled_starts_reroll_an_ability():
    class Gamble(gas.Ability):
        async def activate(self):
            await self.wait(0.1)
            async with self.prediction_window():
                rolls.append(self.random.random())

    rolls = []
    for tries in (0, 3):
        lab = gas.Lab(rtt=0.2, sendable={"Event.Wave": None})
        alice = lab.join("alice", abilities=[Gamble])
        for _ in range(tries):
            alice.client.send_event("Event.Wave")
            alice.client.activate(Gamble)
            alice.client.cancel(Gamble)
        alice.client.activate(Gamble)
        lab.run(1)
    assert rolls == [rolls[0]] * 4
