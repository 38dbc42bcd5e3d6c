"""The limits that the manual states: what an owner sees late or wrongly, and that it comes right."""

import gas
from tests.game import Fireball, Vitals, doing, haste, history, tag_history, verdicts

tired = gas.Effect("tired", duration=1, granted_tags="State.Tired")


def test_what_an_expiry_sets_off_reaches_the_owner_a_round_trip_later(lab):
    rush = gas.Effect("rush", duration=1, on_expire=[tired])
    ability = doing(lambda it: it.owner.apply(rush))
    alice = lab.join("alice", abilities=[ability])
    heard = tag_history(alice.client, "State.Tired")

    alice.client.activate(ability)
    lab.run(1.15)
    assert (alice.client.stacks(rush), heard) == (0, [])
    lab.run(0.1)
    assert heard == [1]
    lab.run(2)
    assert heard == [1, 0]


def test_what_a_normal_end_between_windows_sets_off_reaches_the_owner_a_round_trip_later(lab):
    effort = gas.Effect("effort", duration=gas.INFINITE, on_remove=[tired])

    class Strain(gas.Ability):
        async def activate(self):
            self.hold(effort)
            await self.wait(1)

    alice = lab.join("alice", abilities=[Strain])
    alice.client.activate(Strain)
    lab.run(1.15)
    assert alice.client.effects() == []
    lab.run(0.1)
    assert alice.client.has_tag("State.Tired")


def test_in_minimal_mode_a_confirmation_ends_the_effect_and_keeps_its_values_and_tags(lab):
    alice = lab.join("alice", [Vitals], [Fireball], replication="minimal")
    speeds, cooling = history(alice.client, Vitals.speed), tag_history(alice.client, "Cooldown")

    alice.client.activate(Fireball)
    lab.run(1)

    assert (alice.client.stacks(haste), alice.client.cooldown(Fireball)) == (0, 0)
    assert alice.client.activate(Fireball).reason == "cooldown"
    assert (speeds, cooling) == ([550], [1])


def test_a_key_made_before_an_earlier_rejection_is_heard_draws_other_numbers_and_is_corrected(lab):
    ability = doing(lambda it: it.owner.set(Vitals.ammo, it.random.randrange(10**6)))
    alice = lab.join("alice", [Vitals], [ability])
    alice.server.add_tag("State.Stunned")
    alice.client.activate(ability)
    lab.run(0.05)
    alice.client.activate(ability)
    guess = alice.client[Vitals.ammo]
    lab.run(0.075)
    alice.server.remove_tag("State.Stunned")
    lab.run(1)

    assert verdicts(lab) == ["blocked_tags", "confirm"]
    assert alice.client[Vitals.ammo] == alice.server[Vitals.ammo] != guess

    alice.client.activate(ability)
    guess = alice.client[Vitals.ammo]
    lab.settle()
    assert alice.server[Vitals.ammo] == guess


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
