"""What the checker makes of dashes and missiles."""

import linecache

import pytest

import gas
from gas.topdown import Map, Missile, Walker, Zone
from tests.lab.cave import Bolt, Roll, Vitals, bolt, mud
from tests.topdown.maps import box

hook = Missile("hook", speed=30, event="Event.Hooked")


class LateDash(gas.Ability):
    async def activate(self):
        await self.wait(0.1)
        await Walker.of(self.owner).dash((2, 0), 0.2)  # here


class ShotAfterADash(gas.Ability):
    async def activate(self):
        await Walker.of(self.owner).dash((2, 0), 0.2)
        bolt.launch(self, (9, 0))  # here


class OwnersShot(gas.Ability):
    async def activate(self):
        if not self.is_authority:
            bolt.launch(self, (9, 0))  # here


class LocalBlink(gas.Ability):
    net = "local"

    async def activate(self):
        Walker.of(self.owner).blink((2, 0))  # here


class Combo(gas.Ability):
    async def activate(self):
        await Walker.of(self.owner).dash((2, 0), 0.2)
        async with self.prediction_window():
            bolt.launch(self, (9, 0))
            Walker.of(self.owner).blink((0, 2))


class Grapple(gas.Ability):
    async def activate(self):
        hook.launch(self, (9, 0))
        hit = await self.wait_event("Event.Hooked")
        await Walker.of(self.owner).pull(hit.target, 0.2, within=1)


class Shove(gas.Ability):
    async def activate(self):
        await self.wait(0.1)
        for actor in self.owner.world.actors:
            if actor.name == "imp":
                Walker.of(actor).knock_back(self.owner, 2, 0.2)
        if self.is_authority:
            bolt.launch(self, (9, 0))


class Charge(gas.Ability):
    net = "server_initiated"

    async def activate(self):
        await Walker.of(self.owner).dash((2, 0), 0.2)


def findings(ability, rtt=0.2, then=lambda ann: None):
    lab = gas.Lab(rtt=rtt, space=Map(zones=[Zone("bog", box(-1, 1, 3, 9), mud)]))
    ann = lab.join("ann", [Vitals, Walker((0, 0))], [ability])
    lab.spawn("imp", [Vitals, Walker((5, 0))])
    (ann.server if ability is Charge else ann.client).activate(ability)
    then(ann)
    lab.run(1.5)
    lab.settle()
    return lab.check(fair_play=True)


@pytest.mark.parametrize(
    ("ability", "kind", "start"),
    [
        (LateDash, "unpredicted", "LateDash starts a dash outside any prediction window"),
        (ShotAfterADash, "unpredicted", "ShotAfterADash launches bolt outside any prediction window"),
        (OwnersShot, "client_only", "OwnersShot launches bolt in a branch that only the client runs"),
        (
            LocalBlink,
            "client_only",
            "LocalBlink starts a blink, but a local ability never runs on the server",
        ),
    ],
)
@pytest.mark.parametrize("rtt", [0, 0.2])
def test_a_dash_or_a_launch_that_is_not_predicted_is_found_on_its_line(ability, kind, start, rtt):
    (finding,) = findings(ability, rtt)
    assert (finding.kind, finding.message[: len(start)]) == (kind, start)
    assert linecache.getline(finding.file, finding.line).endswith("# here\n")


@pytest.mark.parametrize("ability", [Bolt, Roll, Combo, Grapple, Shove, Charge])
@pytest.mark.parametrize("rtt", [0, 0.2])
def test_what_is_predicted_or_is_the_servers_to_decide_is_no_finding(ability, rtt):
    assert findings(ability, rtt) == []


@pytest.mark.parametrize("ability", [Bolt, Roll])
def test_a_rejected_or_cancelled_one_is_no_finding(ability):
    assert findings(ability, then=lambda ann: ann.server.add_tag("State.Silenced")) == []
    assert findings(ability, then=lambda ann: ann.client.cancel(ability)) == []
