"""Cues that each client plays in its own way, and data that goes only with an actor."""

import attrs
import pytest

import gas


@attrs.frozen(kw_only=True)
class Footstep(gas.Report):
    whose: gas.SeenWith | None

    def receive(self, cue):
        cue.target.cue("Cue.Step", local=True, surface=self.whose and self.whose.data.decode())


def test_a_report_reaches_no_handler_and_its_secret_only_those_who_see_the_actor():
    heard = []
    rules = gas.Visibility(hidden_by="State.Hidden")
    lab = gas.Lab(rtt=0.1, host="host", visibility=rules, cues=gas.CueHandlers({"Cue": heard.append}))
    ann, ben, floor = lab.join("ann"), lab.join("ben"), lab.spawn("floor")
    ann.server.add_tag("State.Hidden")
    floor.server.cue("Cue.Report", context=Footstep(whose=gas.SeenWith(ann.server, b"boots")))
    lab.settle()
    assert {(cue.tag, cue.target.world, cue.surface) for cue in heard} == {
        ("Cue.Step", ann.client.world, "boots"),
        ("Cue.Step", ben.client.world, None),
    }
    assert not any(b"boots" in message.data for message in ben.down.messages)
    assert not lab.trace.select(name="Cue.Report")
    assert lab.check() == []


@attrs.frozen(kw_only=True)
class Echo(Footstep):
    whose: gas.SeenWith


@pytest.mark.parametrize("report", [Footstep, Echo])
@pytest.mark.parametrize("rules", [None, gas.Visibility(hidden_by="State.Hidden")])
def test_data_that_goes_with_an_actor_that_has_despawned_reads_as_none(rules, report):
    heard = []
    lab = gas.Lab(rtt=0.1, visibility=rules, cues=gas.CueHandlers({"Cue": heard.append}))
    ben, floor, imp = lab.join("ben"), lab.spawn("floor"), lab.spawn("imp").server
    lab.settle()
    imp.despawn()
    lab.settle()
    floor.server.cue("Cue.Report", context=report(whose=gas.SeenWith(imp, b"hooves")))
    lab.settle()
    assert (ben.left, [cue.surface for cue in heard]) == (None, [None])
