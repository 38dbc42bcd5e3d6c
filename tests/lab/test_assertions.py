import pytest

import gas
from gas.lab import assert_count, assert_never, assert_order


class Wave(gas.Ability):
    async def activate(self):
        self.commit()
        self.cue("Cue.Wave")


@pytest.fixture
def waved(lab):
    lab.join("alice", abilities=[Wave]).client.activate(Wave)
    lab.settle()
    return lab


def test_an_order_allows_other_events_between(waved):
    assert_order(waved, "ability.activate Wave", "key.confirm", machine="alice")
    assert_order(waved.trace, "alice: cue.execute", "server: cue.execute", "alice: key.confirm")


def test_a_wrong_order_fails_with_the_timeline(waved):
    with pytest.raises(AssertionError, match=r"(?s)came only earlier.*alice's client.*CONFIRMED"):
        assert_order(waved, "cue.execute", "ability.commit", machine="alice")


def test_one_event_cannot_stand_for_two(waved):
    with pytest.raises(AssertionError):
        assert_order(waved, "cue.execute", "cue.execute", machine="alice")


def test_counts_and_absence(waved):
    assert_count(waved, "cue.execute Cue.Wave", 2)
    assert_never(waved, "key.reject")
    with pytest.raises(AssertionError, match="happened once"):
        assert_never(waved, "cue.execute", machine="server")


@pytest.mark.parametrize(
    ("event", "where"),
    [("key.rejct", {}), ("key.reject", {"machine": "alise"}), ("key.reject", {"actor": "alise"})],
)
def test_a_misspelling_cannot_make_an_absence_hold(waved, event, where):
    with pytest.raises(gas.UsageError, match="did you mean"):
        assert_never(waved, event, **where)
