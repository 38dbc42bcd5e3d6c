"""Each connection's own numbers for actors and names, under rules of visibility."""

import pytest

import gas
from gas._state.codec import pack
from gas.lab.pipe import transmissions
from gas.net import wire
from gas.topdown import Map, Walker


class Notes(gas.AttributeSet):
    text = gas.Replicated(b"")
    about = gas.Replicated(None)


def field():
    lab = gas.Lab(space=Map(), rtt=0.1, visibility=gas.Visibility(hidden_by="State.Hidden"))
    return lab, lab.join("ann")


def numbers_given(player):
    states = (it.fields for it in transmissions(player.down) if it.fields[0] in (wire.STATE, wire.BUSY_STATE))
    items = (item for fields in states for item in fields[3:] if type(item) is not int)
    return {item[2]: item[1] for item in items if item[0] == wire.SPAWN}


def test_a_change_costs_no_more_bytes_than_with_no_rules():
    def cost(visibility):
        lab = gas.Lab(space=Map(), visibility=visibility)
        ann, imp = lab.join("ann"), lab.spawn("imp", [Notes, Walker])
        imp.server.set(Notes.text, b"a")
        imp.server.set(Notes.about, imp.server)
        lab.settle()
        before = ann.down.bytes_sent
        imp.server.set(Notes.text, b"%b 100%")
        imp.server.set(Notes.about, ann.server)
        Walker.of(imp.server).move((1, 0))
        lab.run(0.5)
        assert (imp.seen_by(ann)[Notes.text], imp.seen_by(ann)[Notes.about]) == (b"%b 100%", ann.client)
        return ann.down.bytes_sent - before

    assert cost(gas.Visibility()) == pytest.approx(cost(None), abs=5)


def test_a_number_rests_before_another_actor_gets_it():
    lab, ann = field()
    lab.spawn("first").server.add_tag("State.Hidden")
    lab.run(4)
    lab.spawn("second")
    lab.run(1.1)
    third = lab.spawn("third")
    assert numbers_given(ann) == {"ann": 1, "first": 2, "second": 3, "third": 2}
    assert third.seen_by(ann).id == third.server.id


def test_poses_are_ignored_if_their_numbers_may_have_passed_to_others():
    lab, ann = field()
    imp = lab.spawn("imp", [Walker((0, 0))])
    Walker.of(imp.server).move((1, 0))
    lab.run(0.2)
    number, pose = [it.fields for it in transmissions(ann.down) if it.fields[0] == wire.POSES][-1][4:]
    Walker.of(imp.server).move((0, 1))
    lab.run(0.5)
    Walker.of(imp.server).move((0, 0))
    lab.run(6)
    there = Walker.of(imp.seen_by(ann)).position
    ann.down.send(pack((wire.POSES, lab.server.ticks, 0, (), number, pose)), False)
    lab.run(0.5)
    assert Walker.of(imp.seen_by(ann)).position == there


def test_poses_are_trusted_however_long_there_is_no_other_news():
    lab, ann = field()
    imp = lab.spawn("imp", [Walker((0, 0), speed=1)])
    lab.run(6)
    Walker.of(imp.server).move((1, 0))
    lab.run(0.3)
    assert Walker.of(imp.seen_by(ann)).position[0] > 0.1
    lab.run(11)
    assert Walker.of(imp.seen_by(ann)).position[0] > 11
