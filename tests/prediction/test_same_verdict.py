"""Cases in which a client must judge as the server will."""

import gas
from tests.game import Vitals, change, history


def test_a_clients_activation_with_an_event_outside_a_window_is_refused():
    class Thank(gas.Ability):
        pass

    lab = gas.Lab(rtt=0.2)
    alice = lab.join("alice", abilities=[Thank])
    assert alice.client.activate(Thank, event=gas.Event("Event.Gift")).reason == "not_authority"


def test_a_stack_added_just_before_its_expiry_at_the_same_moment_does_not_flicker():
    rage = change(Vitals.speed, 10, name="rage", duration=0.3, stacking=gas.Stacking())

    class Roar(gas.Ability):
        async def activate(self):
            self.owner.apply(rage)

    class Swing(gas.Ability):
        async def activate(self):
            await self.wait(0.5)
            async with self.prediction_window():
                self.owner.apply(rage)

    lab = gas.Lab(rtt=0.4)
    alice = lab.join("alice", [Vitals], [Roar, Swing])
    here, there = history(alice.client, Vitals.speed), history(alice.server, Vitals.speed)
    alice.client.activate(Swing)
    lab.run(0.2)
    alice.client.activate(Roar)
    lab.run(2)
    assert here == there == [510, 520, 500]


def test_a_clients_own_tag_does_not_inhibit_what_she_predicts():
    calm = change(Vitals.speed, 50, name="calm", duration=9, active_if=gas.none_of("State.Menu"))

    class Breathe(gas.Ability):
        async def activate(self):
            self.owner.apply(calm)

    lab = gas.Lab(rtt=0.2)
    alice = lab.join("alice", [Vitals], [Breathe])
    alice.client.add_tag("State.Menu")
    alice.client.activate(Breathe)
    assert alice.client[Vitals.speed] == 550


def test_a_stack_that_expired_just_before_a_window_is_not_kept_by_another_effects_later_expiry():
    rage = change(Vitals.speed, 100, name="rage", duration=1, stacking=gas.Stacking())
    mark = gas.Effect("mark", duration=0.5)

    class Renew(gas.Ability):
        async def activate(self):
            self.owner.apply(rage)
            await self.wait(1)
            async with self.prediction_window():
                self.owner.apply(rage)

    class Mark(gas.Ability):
        async def activate(self):
            self.owner.apply(mark)

    lab = gas.Lab(rtt=0.2)
    alice = lab.join("alice", [Vitals], [Renew, Mark])
    here, there = history(alice.client, Vitals.speed), history(alice.server, Vitals.speed)
    alice.client.activate(Renew)
    lab.run(0.5)
    alice.client.activate(Mark)
    lab.run(0.45)
    alice.server.add_base(Vitals.mana, 1)  # so that she replays that moment
    lab.run(3)
    assert here == there == [600, 500, 600, 500]
