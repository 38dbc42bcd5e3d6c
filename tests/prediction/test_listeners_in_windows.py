"""A listener that runs inside a window may be on both machines, or only on the client."""

import pytest

import gas
from tests.game import Vitals, change, doing, history, names, verdicts

sip = change(Vitals.mana, 5)
Potion = doing(lambda it: it.owner.apply(sip), "Potion")
Remote = doing(lambda it: it.owner.apply(sip), "Remote", net="server")
Triggered = doing(lambda it: it.owner.apply(sip), "Triggered", triggers=[gas.Trigger("Event.Sip")])
Secure = doing(lambda it: it.owner.apply(sip), "Secure", security="server_only")


class Chant(gas.Ability):
    async def activate(self):
        try:
            await self.wait(60)
        finally:
            self.owner.apply(sip)


class Cast(gas.Ability):
    blocked_tags = "State.Stunned"
    delay = 0

    async def activate(self):
        if self.delay:
            await self.wait(self.delay)
        async with self.prediction_window():
            self.owner.add_base(Vitals.mana, -30)


class SlowCast(Cast):
    delay = 0.3


REQUESTS = {
    "activate": lambda actor: actor.activate(Potion),
    "activate on the server": lambda actor: actor.activate(Remote),
    "cancel": lambda actor: actor.cancel(Chant),
    "event": lambda actor: actor.send_event("Event.Sip"),
}


@pytest.fixture
def lab():
    return gas.Lab(rtt=0.2, sendable={"Event.Sip": None})


def listening(lab, request, sides):
    alice = lab.join("alice", [Vitals], [Cast, SlowCast, Potion, Remote, Triggered, Secure, Chant])
    alice.client.activate(Chant)
    lab.run(0.5)
    for actor in (getattr(alice, side) for side in sides):
        actor.on_change(Vitals.mana, lambda old, new, actor=actor: (old, new) == (100, 70) and request(actor))
    return alice


@pytest.mark.parametrize("cast", [Cast, SlowCast])
@pytest.mark.parametrize("sides", [["client"], ["client", "server"]], ids=["client", "both"])
@pytest.mark.parametrize("asked", REQUESTS)
def test_what_a_listener_asks_for_happens_once(lab, asked, sides, cast):
    alice = listening(lab, REQUESTS[asked], sides)
    mana = history(alice.client, Vitals.mana)
    alice.client.activate(cast)
    lab.run(1)
    assert (mana, alice.server[Vitals.mana]) == ([70, 75], 75)
    assert set(verdicts(lab)) == {"confirm"}


def test_it_falls_with_a_key_that_is_rejected(lab):
    alice = listening(lab, REQUESTS["activate"], ["client"])
    alice.server.add_tag("State.Stunned")
    alice.client.activate(Cast)
    lab.run(1)
    assert alice.client[Vitals.mana] == alice.server[Vitals.mana] == 100


def test_it_cannot_start_what_a_client_may_not(lab):
    alice = listening(lab, lambda actor: actor.activate(Secure), ["client"])
    alice.client.activate(Cast)
    lab.run(1)
    assert "Secure" not in names(lab, "server", "ability.activate")
