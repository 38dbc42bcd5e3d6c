import pytest

import gas
from tests.game import Fireball, Vitals, change, doing, haste, history, names, verdicts


def test_all_that_happens_before_the_first_wait_carries_the_activations_key(lab):
    class Echo(gas.Ability):
        async def activate(self):
            self.cue("Cue.Echo")

    class Shout(Fireball):
        async def activate(self):
            self.commit()
            self.owner.activate(Echo)
            await self.wait(0.1)

    alice = lab.join("alice", [Vitals], [Shout, Echo])
    start = len(lab.trace)

    alice.client.activate(Shout)

    events = lab.trace.events[start:]
    assert {(event.key, event.predicted) for event in events} == {("alice:1", True)}
    assert {"effect.apply", "attribute.change", "tag.add", "cue.execute"} <= {event.kind for event in events}
    lab.run(0.5)
    assert lab.trace.select(machine="server", name="Cue.Echo")[0].key == "alice:1"
    assert lab.trace.select(machine="alice", kind="ability.end", name="Shout")[0].key is None


def test_between_windows_a_clients_writes_are_left_to_the_server(lab):
    results = []

    class Slow(Fireball):
        async def activate(self):
            await self.wait(0.1)
            done = [self.commit(), self.owner.apply(haste), self.cue("Cue.Slow"), self.owner.remove(ward)]
            if not self.is_authority:
                results.extend(
                    [*done, self.owner[Vitals.mana], self.owner.stacks(haste), self.owner.stacks(ward)]
                )

    ward = gas.Effect("ward", 10)
    alice = lab.join("alice", [Vitals], [Slow])
    alice.server.apply(ward)
    lab.settle()

    alice.client.activate(Slow)
    lab.run(1)

    assert results == [gas.LEFT_TO_SERVER] * 4 + [100, 0, 1]
    assert gas.LEFT_TO_SERVER
    assert (alice.client[Vitals.mana], alice.client.stacks(haste), alice.client.stacks(ward)) == (70, 1, 0)
    assert names(lab, "alice", "cue.execute") == ["Cue.Slow"]


def test_what_a_window_does_to_another_actor_is_left_to_the_server(lab):
    def strike(ability):
        other = ability.owner.world.actors[0]
        results.append((other.apply(blow), other.remove(haste), other[Vitals.health]))

    results, hit, blow = [], doing(strike), change(Vitals.health, -10)
    slime, alice = lab.spawn("slime", [Vitals]), lab.join("alice", abilities=[hit])

    alice.client.activate(hit)
    lab.settle()

    assert results[0] == (gas.LEFT_TO_SERVER, gas.LEFT_TO_SERVER, 100)
    assert slime.seen_by(alice)[Vitals.health] == 90


def test_outside_an_ability_a_clients_writes_are_refused(lab):
    alice = lab.join("alice", [Vitals])
    client = alice.client

    results = [
        client.apply(haste),
        client.remove(haste),
        client.set_base(Vitals.mana, 1),
        client.give(Fireball),
    ]
    results += [client.set(Vitals.ammo, 1), client.despawn()]
    lab.settle()

    assert [(bool(result), result.reason) for result in results] == [(False, "not_authority")] * 6
    assert (client[Vitals.mana], client[Vitals.ammo], client.effects(), client.abilities) == (100, 30, [], ())


class Channel(gas.Ability):
    blocked_tags = "State.Stunned"

    async def activate(self):
        try:
            await self.wait(10)
        finally:
            self.owner.apply(haste)
            self.cue("Cue.Fizzle")


def test_a_finally_block_runs_under_the_key_of_its_cancel(lab):
    alice = lab.join("alice", [Vitals], [Channel])
    alice.client.activate(Channel)
    lab.settle()

    alice.client.cancel(Channel)
    assert alice.client.stacks(haste) == 1
    lab.settle()

    for machine in ("alice", "server"):
        assert [event.key for event in lab.trace.select(machine=machine, name="Cue.Fizzle")] == ["alice:2"]
    assert names(lab, "alice", "effect.apply") == ["haste"]


def test_after_a_rejection_a_finally_block_changes_nothing(lab):
    alice = lab.join("alice", [Vitals], [Channel])
    alice.server.add_tag("State.Stunned")

    alice.client.activate(Channel)
    lab.settle()

    assert names(lab, "alice", "ability.cancel") == ["Channel"]
    assert lab.trace.select(name="haste") == lab.trace.select(name="Cue.Fizzle") == []


def test_a_later_window_goes_on_at_once_and_the_server_runs_it_under_the_same_key(lab):
    alice = lab.join("alice", [Vitals], [Fireball])
    start = lab.time

    alice.client.activate(Fireball)
    lab.run(1)

    mine, servers = (
        lab.trace.select(machine=it, name="Cue.Fireball.Release")[0] for it in ("alice", "server")
    )
    assert (mine.time - start, servers.time - start) == pytest.approx((0.5, 0.6))
    assert mine.key == servers.key == "alice:2"


def test_keys_are_matched_by_activation_and_ordinal(lab):
    class Volley(gas.Ability):
        instancing = "per_activation"

        async def activate(self):
            for shot in range(3):
                await self.wait(0.1)
                async with self.prediction_window():
                    self.cue(f"Cue.Shot{shot}")

    alice = lab.join("alice", abilities=[Volley])
    for gap in (0, 0.1, 1):
        alice.client.activate(Volley)
        lab.run(gap)

    mine, servers = (
        [(event.name, event.key) for event in lab.trace.select(machine=it, kind="cue.execute")]
        for it in ("alice", "server")
    )
    assert mine == servers
    assert verdicts(lab) == ["confirm"] * 12


@pytest.mark.parametrize("host", [None, "alice"])
def test_waiting_inside_a_window_is_an_error_that_names_the_line(host):
    class Dawdle(gas.Ability):
        async def activate(self):
            async with self.prediction_window():
                await self.wait(1)

    line = Dawdle.activate.__code__.co_firstlineno + 2
    alice = gas.Lab(host=host).join("alice", abilities=[Dawdle])

    with pytest.raises(
        gas.UsageError, match=rf"test_windows.py:{line}: Dawdle waits inside a prediction window"
    ):
        alice.client.activate(Dawdle)


class PayLater(gas.Ability):
    owned_tags = "State.Casting"
    cost = change(Vitals.mana, -30)

    async def activate(self):
        await self.wait(0.5)
        async with self.prediction_window():
            self.commit()
            self.cue("Cue.Paid")
        await self.wait(3)


def test_a_silent_client_cannot_skip_a_cost_or_hold_an_ability_open(lab):
    alice = lab.join("alice", [Vitals], [PayLater])
    alice.client.activate(PayLater)
    lab.run(0.3)
    alice.up.hold()

    lab.run(1.0)
    assert alice.server[Vitals.mana] == 100
    lab.run(0.3)  # the wait, the latency, the lag allowed, and then the usual delay and the key's bound
    assert alice.server[Vitals.mana] == 70
    lab.run(3.1)
    assert not alice.server.is_active(PayLater)


def test_a_late_key_is_rejected_without_a_cancel_or_a_second_cue(lab):
    alice = lab.join("alice", [Vitals], [PayLater])
    lab.join("bob")
    alice.client.activate(PayLater)
    lab.run(0.3)

    alice.up.hold()
    lab.run(1.5)
    alice.up.release()
    lab.settle()

    assert verdicts(lab) == ["confirm", "late"]
    assert alice.client.is_active(PayLater)
    assert alice.server.is_active(PayLater)
    assert alice.client[Vitals.mana] == alice.server[Vitals.mana] == 70
    for machine in ("alice", "server", "bob"):
        assert names(lab, machine, "cue.execute") == ["Cue.Paid"]


@pytest.mark.gas_allow("client_only")
def test_a_key_that_no_window_takes_is_rejected_and_the_ability_goes_on(lab):
    class OneSided(gas.Ability):
        async def activate(self):
            await self.wait(0.1)
            if not self.is_authority:
                async with self.prediction_window():
                    self.owner.apply(haste)
            await self.wait(5)

    alice = lab.join("alice", [Vitals], [OneSided])
    alice.client.activate(OneSided)
    lab.run(0.2)
    lab.settle()

    assert verdicts(lab) == ["confirm", "no_window"]
    assert (alice.client.stacks(haste), alice.server.is_active(OneSided)) == (0, True)


def test_waiting_for_input_opens_a_window_and_has_no_timeout_of_its_own(lab):
    class Charge(gas.Ability):
        input = "fire"

        async def activate(self):
            held = await self.wait_release()
            self.owner.add_base(Vitals.mana, -held)

    alice = lab.join("alice", [Vitals], [Charge])
    mana = history(alice.client, Vitals.mana)
    alice.client.press("fire")
    lab.run(20)
    assert alice.server.is_active(Charge)

    alice.client.release("fire")
    assert mana == [80]
    lab.settle()
    assert (mana, alice.server[Vitals.mana], verdicts(lab)) == ([80], 80, ["confirm"] * 2)


def test_on_the_servers_own_actor_a_window_opens_at_once(lab):
    wizard = lab.spawn("wizard", [Vitals], [Fireball])
    wizard.server.activate(Fireball)
    lab.run(0.5)
    assert wizard.server.has_tag("State.Hasted")


def test_the_owner_runs_a_copy_of_what_the_server_starts_and_predicts_its_later_windows(lab):
    alice = lab.join("alice", [Vitals], [Fireball])

    alice.server.activate(Fireball)
    lab.run(1.5)

    played = lab.trace.select(machine="alice", kind="cue.execute")
    assert [(it.name, it.predicted) for it in played] == [
        ("Cue.Fireball.Cast", False),
        ("Cue.Fireball.Release", True),
    ]
    assert (verdicts(lab), alice.client[Vitals.mana], alice.client.stacks(haste)) == (["confirm"], 70, 1)


def test_an_event_that_only_the_server_saw_wakes_the_owners_copy_too(lab):
    class Riposte(gas.Ability):
        async def activate(self):
            async for event in self.wait_event("Event.Parried"):
                woke.append((self.is_authority, event.magnitude))

    woke, parry = [], doing(lambda it: it.owner.send_event("Event.Parried", magnitude=1))
    alice = lab.join("alice", abilities=[Riposte, parry])
    alice.client.activate(Riposte)
    alice.client.activate(parry)
    lab.settle()
    alice.server.send_event("Event.Parried", magnitude=2)
    lab.settle()

    assert woke == [(False, 1), (True, 1), (True, 2), (False, 2)]


def test_a_loop_that_asks_for_the_owners_data_ends_when_her_copy_has():
    class Listen(gas.Ability):
        async def activate(self):
            if self.is_authority:
                while True:
                    await self.from_owner(object, lambda: None)

    lab = gas.Lab(rtt=0.1)
    alice = lab.join("alice", abilities=[Listen])
    alice.client.activate(Listen)
    lab.run(1)
    assert not alice.server.is_active(Listen)
