import pytest

import gas
from abilities.death import Death
from abilities.tools import Flashlight, NightVision, Tools
from attributes import Vitals
from effects import deal_damage

each_toggle = pytest.mark.parametrize("name", ["flashlight", "night_vision"])


def equip(lab):
    return lab.join("alice", [Vitals, Tools], [Flashlight, NightVision, Death])


def tap(player, name):
    player.client.press(name)
    player.client.release(name)


@each_toggle
@pytest.mark.gas_networks("bad", host="alice", seeds=2)
def test_a_toggle_flips_in_the_tick_of_each_press_and_never_flickers(lab, name):
    alice, field, shown = equip(lab), getattr(Tools, name), []
    alice.client.on_change(field, lambda old, new: shown.append(new))
    for press in range(5):
        tap(alice, name)
        assert alice.client[field] is (press % 2 == 0)
        lab.run(0.05)
    lab.settle()
    assert shown == [True, False, True, False, True]
    assert alice.server[field]


def test_others_see_the_flashlight_even_late_and_never_the_night_vision(lab):
    alice, bob = equip(lab), lab.join("bob")
    tap(alice, "flashlight")
    tap(alice, "night_vision")
    lab.settle()
    for other in (bob, lab.join("carol")):
        assert alice.seen_by(other)[Tools.flashlight]
        assert alice.seen_by(other).tags == ()
        with pytest.raises(gas.GasError):
            alice.seen_by(other)[Tools.night_vision]


@each_toggle
def test_death_turns_it_off(lab, name):
    alice = equip(lab)
    tap(alice, name)
    lab.settle()
    deal_damage(alice.server, 100)
    tap(alice, name)
    tap(alice, name)
    lab.settle()
    assert not alice.client[getattr(Tools, name)]
    assert not alice.server[getattr(Tools, name)]
