import pytest
from rich.cells import cell_len

import gas
from gas.lab import draw_timeline
from gas.lab.timeline import Note, Timeline


class Vitals(gas.AttributeSet):
    mana = gas.Attribute(100)


class Fireball(gas.Ability):
    blocked_tags = ["State.Stunned"]
    cost = gas.Effect("cost", modifiers=[gas.Modifier(Vitals.mana, "add", -30)])
    cooldown = gas.Effect("cooldown", duration=2, granted_tags=["Cooldown.Fireball"])


@pytest.fixture
def rejected(lab):
    lab.join("bob")
    alice = lab.join("alice", [Vitals], [Fireball])
    lab.restart_clock()
    alice.server.add_tag("State.Stunned")
    alice.client.activate(Fireball)
    lab.settle()
    return lab.trace


def event(machine="server", name="Cue.A", actor="alice", time=0.0):
    return gas.TraceEvent(time, machine, "cue.execute", actor, name, None, False, {})


def lane(text, number):
    return [line.split("│")[number].strip() for line in text.splitlines() if "│" in line]


def test_lanes_go_from_the_one_who_predicts_to_those_who_watch(rejected):
    text = Timeline(rejected, machines=["bob", "server", "alice"]).text()
    assert [lane(text, number)[0] for number in (1, 2, 3)] == ["alice's client", "server", "bob's client"]


def test_a_rejection_and_what_it_undid_show_without_colour(rejected):
    alice = lane(draw_timeline(rejected, width=120), 1)
    assert "? mana 100 -> 70" in alice
    assert any(line.startswith("X REJECTED alice:1") for line in alice)
    assert [line for line in alice if "UNDO" in line] == [
        "< UNDO: mana 70 -> 100",
        "< UNDO: -tag Cooldown.Fireball",
        "< UNDO: -effect cooldown",
    ]


def test_what_a_confirmed_key_did_is_not_undone_when_it_expires(lab):
    lab.join("alice", [Vitals], [Fireball]).client.activate(Fireball)
    lab.run(3)
    text = draw_timeline(lab)
    assert "= CONFIRMED alice:1" in text
    assert "UNDO" not in text


@pytest.mark.parametrize("width", [40, 60, 80, 100, 120])
def test_no_line_is_wider_than_asked(rejected, width):
    events = [*rejected, event(name="火" * 90), event(name="A." * 90 + "B", actor="x" * 60)]
    text = Timeline(events, notes=[Note(0, "word " * 60)]).text(width)
    assert max(map(cell_len, text.splitlines())) <= width
    assert text.count("火") == 90


def test_many_machines_share_a_lane_and_are_merged_when_alike():
    events = [event(), *(event(f"p{number}") for number in range(30)), event("odd", "Cue.B")]
    shared = " ".join(lane(draw_timeline(events, width=80), 3))
    assert shared == "30 machines on p1, p2, p3 and 26 more: play Cue.A on odd: play Cue.B"


def test_another_actors_event_names_that_actor():
    assert "boss: play Cue.A" in draw_timeline([event("alice"), event("alice", actor="boss")])


def test_a_note_comes_before_the_events_of_its_moment():
    notes = [Note(2.0, "last"), Note(1.0, "look")]
    text = Timeline([event(), event(name="Cue.B", time=1.0)], notes=notes).text()
    assert text.index("Cue.A") < text.index("look") < text.index("Cue.B") < text.index("last")


def test_control_characters_are_spelt_out_and_ascii_is_available():
    text = draw_timeline([event(name="\x1b[2J\né")], ascii_only=True)
    assert r"\x1b[2J\n\xe9" in text
    assert text.isascii()


def test_an_empty_trace_says_so():
    assert draw_timeline([]) == "(no events)"
