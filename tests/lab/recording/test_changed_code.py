import pytest

import gas
from gas.lab.recording import replay
from tests.game import Vitals, change


def bolt(price=30, delay=0.2, cues=("Cue.Hit",), error=None):
    class Bolt(gas.Ability):
        cost = change(Vitals.mana, -price, name="bolt cost")

        async def activate(self):
            self.commit()
            await self.wait(delay)
            if error:
                raise error
            for cue in cues:
                self.cue(cue)

    return Bolt


@pytest.fixture
def recorded(path):
    with gas.Lab(record=path) as lab:
        ability = bolt()
        lab.spawn("boss", [Vitals], [ability]).server.activate(ability)
        lab.run(1)
    return lab.trace.events


def test_the_same_code_built_again_gives_the_same_trace(path, recorded):
    assert replay(path, [Vitals, bolt()]).trace.events == recorded


def test_a_changed_number_is_shown_beside_the_recorded_one(path, recorded):
    again = replay(path, [Vitals, bolt(price=31)])
    difference = again.difference
    assert not again.same
    assert (difference.recorded.detail["new"], difference.now.detail["new"]) == (70, 69)
    assert difference.recorded == recorded[difference.index]._replace(actor_id=0)
    assert again.trace.events[: difference.index] == recorded[: difference.index]


@pytest.mark.parametrize(("then", "now"), [(0.2, 0.1), (2.5, 0.1), (0.2, 2.5)])
def test_an_event_that_has_moved_in_time_is_shown_beside_itself(path, then, now):
    with gas.Lab(record=path) as lab:
        ability = bolt(delay=then)
        lab.spawn("boss", [Vitals], [ability]).server.activate(ability)
        lab.run(3)
    difference = replay(path, [Vitals, bolt(delay=now)]).difference
    assert (difference.recorded.time, difference.now.time) == (then, now)


def test_an_event_that_does_not_come_is_a_difference(path, recorded):
    difference = replay(path, [Vitals, bolt(delay=5)]).difference
    assert (difference.recorded.name, difference.now) == ("Cue.Hit", None)


def test_an_event_after_the_last_recorded_one_is_a_difference(path):
    with gas.Lab(record=path) as lab:
        ability = bolt(delay=5)
        lab.spawn("boss", [Vitals], [ability]).server.activate(ability)
        lab.run(0.5)
    difference = replay(path, [Vitals, bolt(delay=0.5)]).difference
    assert (difference.recorded, difference.now.name) == (None, "Cue.Hit")


def test_a_new_exception_is_a_difference_and_is_not_raised(path, recorded):
    assert isinstance(replay(path, [Vitals, bolt(error=KeyError())]).difference.error, KeyError)


def test_an_exception_that_was_recorded_is_raised_again_and_listed(path):
    ability = bolt(error=KeyError())
    with gas.Lab(record=path) as lab:
        lab.spawn("boss", [Vitals], [ability]).server.activate(ability)
        with pytest.raises(KeyError):
            lab.run(1)
    again = replay(path, lab.catalog)
    assert again.same
    assert [type(error) for error in again.errors] == [KeyError]


def test_a_definition_that_is_gone_is_named(path, recorded):
    assert "unknown ability 'Bolt'" in str(replay(path, [Vitals]).difference.error)


def test_an_effect_of_the_games_is_taken_from_the_code_and_not_from_the_file(path):
    wound = change(Vitals.health, -5, name="wound")
    with gas.Lab(catalog=gas.Catalog(wound), record=path) as lab:
        lab.spawn("boss", [Vitals]).server.apply(wound)
    assert replay(path, [Vitals, change(Vitals.health, -6, name="wound")]).difference.now.detail["new"] == 94
    assert "unknown effect 'wound'" in str(replay(path, [Vitals]).difference.error)
