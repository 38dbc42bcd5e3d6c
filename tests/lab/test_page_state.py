"""What the page says of each actor at the cursor, and how it spells it."""

from pathlib import Path

import pytest

import gas
from gas.lab import Lab, scenario
from gas.lab.timeline import draw_timeline
from tests.lab.pages import PAINTED_WORDS, event, press, states, trace_of

EXAMPLES = Path(__file__).parents[2] / "examples"
PERSIAN, FIRE, WATER = "می\u200cخواهم", "אש", "מים"  # noqa: RUF001
LEFT_EDGES = """([selector, words]) => words.map((word) => {
  const texts = document.createTreeWalker(document.querySelector(selector), NodeFilter.SHOW_TEXT);
  while (!texts.nextNode().data.includes(word));
  const range = new Range();
  range.setStart(texts.currentNode, texts.currentNode.data.indexOf(word));
  range.setEnd(texts.currentNode, range.startOffset + word.length);
  return range.getBoundingClientRect().left;
})"""


class Body(gas.AttributeSet):
    health = gas.Attribute(100)
    armor = gas.Attribute(0)


class Pack(gas.AttributeSet):
    holds = gas.Replicated(())


class Wave(gas.Ability):
    blocked_tags = ["Stunned"]

    async def activate(self):
        self.cue("Cue.Wave")


@pytest.fixture
def lab():
    return Lab(rtt=0.2)


def start(lab):
    lab.run(1)
    lab.restart_clock()


def test_a_whole_number_in_a_tuple_is_no_difference(show, lab):
    lab.join("alice", [gas.Placement(position=(0, 0))])
    start(lab)
    assert "server:" not in show(lab).inner_text("#state")


def test_a_player_who_joins_again_has_the_new_actors_values_and_is_away_between(show, lab):
    alice = lab.join("alice", [Body(armor=5)])
    lab.join("bob")
    start(lab)
    alice.server.set_base(Body.health, 30)
    lab.run(1)
    lab.disconnect(alice)
    lab.run(1)
    lab.join("alice", [Body(armor=9)])
    lab.run(1)
    page = show(lab)
    assert states(page, 0.5)[:2] == ["server armor 5 health 30", "alice's client armor 5 health 30"]
    assert states(page, 1) == [
        "server gone since 1.000 s",
        "alice's client not connected since 1.000 s (disconnected)",
        "bob's client gone on the server armor 5 health 30",
    ]
    assert {it.partition(" armor ")[2] for it in states(page, lab.time)} == {"9 health 100"}
    assert {"gone", "not connected"} <= set(page.evaluate(PAINTED_WORDS))
    assert page.evaluate("run.rows.map((row) => valueAt(row, run.end))") == [100] * 3


def test_a_client_is_not_connected_before_it_joins_or_once_it_hears_that_it_was_dropped(show, lab):
    lab.run(1)
    alice = lab.join("alice")
    alice.server.despawn()
    lab.run(2 - lab.time)
    alice._connection.disconnect("kicked")
    lab.run(1)
    page = show(lab)
    assert [states(page, time)[1] for time in (0.5, 2, 2.5)] == [
        "alice's client not connected yet",
        "alice's client",
        "alice's client not connected since 2.100 s (kicked)",
    ]


def test_an_actor_that_is_replaced_within_one_moment_shows_the_last(show, lab):
    for armor in (1, 2):
        boss = lab.spawn("boss", [Body(armor=armor)]).server
        boss.apply(
            gas.Effect(f"tough {armor}", duration=9, modifiers=[gas.Modifier(Body.health, "add", armor)])
        )
        if armor == 1:
            boss.despawn()
    start(lab)
    page = show(lab)
    assert states(page) == ["server armor 2 health 102 effects tough 2"]
    assert page.evaluate("valueAt(run.rows.find((row) => row.plotted), 0)") == 102


def test_actors_that_share_a_name_each_have_their_own_rows_and_state(show, lab):
    lab.join("alice")
    older = lab.spawn("boss", [Body]).server
    older.set_base(Body.armor, 3)
    newer = lab.spawn("boss", [Body]).server
    start(lab)
    older.set_base(Body.health, 70)
    older.add_tag("Wet")
    lab.run(1)
    newer.despawn()
    lab.run(1)
    page = show(lab)
    both = "boss #2 armor 3 health 70 tags Wet boss #3 armor 0 health 100"
    assert states(page, 0.5) == [f"server {both}", f"alice's client {both}"]
    assert states(page, 2)[0] == "server boss #2 armor 3 health 70 tags Wet boss #3 gone since 1.000 s"
    assert (
        page.evaluate("run.rows.filter((it) => it.name === 'Wet').map((it) => it.actor)") == ["boss #2"] * 2
    )
    assert "every lane shows boss #2" in draw_timeline(lab)


def test_an_attribute_is_shown_only_while_the_actor_has_it(show, lab):
    lab.join("alice")
    boss = lab.spawn("boss").server
    start(lab)
    for change in (lambda: boss.add_attributes(Body(armor=4)), lambda: boss.remove_attributes(Body)):
        lab.run(1)
        change()
    lab.run(1)
    page = show(lab)
    shown = [["armor 4" in it for it in states(page, time)] for time in (0.5, 1.5, 2.5)]
    assert shown == [[False, False], [True, True], [False, False]]


def test_equal_values_are_no_difference_however_a_machine_came_by_them(show, lab):
    boss, pet = lab.spawn("boss", [Pack]).server, lab.spawn("pet").server
    boss.set(Pack.holds, (("pistol", 1), frozenset("ab"), pet))
    lab.spawn("imp", [Pack]).server.set(Pack.holds, (("pistol", 1),))
    pet.despawn()
    lab.join("alice")
    _, alice = states(show(lab), lab.time)
    assert alice.count("pistol") == 2
    assert "(server:" not in alice


def test_the_machines_agree_at_the_end_of_a_death(show):
    lab = scenario.run(scenario.read(EXAMPLES / "scenarios/combat/death.toml")).lab
    page = show(lab)
    page.select_option("#actor", "alice")
    shown = " ".join(states(page, lab.time))
    assert shown.count("stacks") == 2
    assert "(server:" not in shown


def test_differences_come_first_even_if_they_are_small_and_the_rest_keep_one_order(show):
    changes = [
        event(0, "attribute.change", f"Stats.{name}", machine, actor, old=0, new=1)
        for machine, names in (("server", "bza"), ("alice", "azb"))
        for actor in ("ant", "bee")
        for name in names
    ]
    changes.append(event(0, "attribute.change", "Stats.z", "alice", "bee", old=1, new=1.000000000001))
    assert states(show(trace_of(changes))) == [
        "server ant a 1 b 1 z 1 bee a 1 b 1 z 1",
        "alice's client bee z 1.000000000001 (server: 1) a 1 b 1 ant a 1 b 1 z 1",
    ]


def test_the_box_the_rows_and_the_state_agree_on_the_filter(show, lab):
    boss = lab.spawn("boss", [Body]).server
    boss.add_tag("Armored")
    boss.add_tag("Wet")
    page = show(lab)
    press(page, "/", "a", "r", "m", "Enter")
    assert (page.input_value("#search"), states(page)) == ("arm", ["server armor 0 tags Armored"])
    page.uncheck("[name=tag]")
    assert states(page) == ["server armor 0"]
    page.check("[name=tag]")
    page.uncheck("[name=attribute]")
    press(page, "/", "Escape")
    assert (page.input_value("#search"), states(page)) == ("", ["server tags Armored, Wet"])
    assert "Wet" in page.evaluate(PAINTED_WORDS)
    assert page.evaluate("document.activeElement.id") == "chart"


def test_a_rejection_says_how_long_it_was_seen_even_if_a_later_session_never_hears_of_it(show, lab):
    for is_heard in (True, False):
        alice = lab.join("alice", abilities=[Wave])
        lab.run(1)
        if not is_heard:
            alice.down.hold()
        alice.server.add_tag("Stunned")
        alice.client.activate(Wave)
        lab.run(1.5)
        if is_heard:
            lab.disconnect(alice)
    first, second = show(lab).locator("#problems button").all_inner_texts()
    assert "alice saw the wrong thing for 200 ms\n" in first
    assert "alice saw the wrong thing for 1.50 s, and was never told" in second


@pytest.mark.parametrize("name", [PERSIAN, "👩\u200d🚒", "火\u3000球", "feu\xa0!"])
def test_joiners_and_spaces_are_shown_as_typed(show, lab, name):
    boss = lab.spawn("boss", [Pack]).server
    boss.apply(gas.Effect(name, duration=1))
    boss.set(Pack.holds, (name, "\\u200c", "\x1b"))
    page = show(lab, title=name, failures=[(0, name, name, 1)])
    assert page.text_content("h1") == name
    assert page.text_content("#problems").count(name) == 2
    assert page.text_content("#state dl") == rf"holds('{name}', '\\u200c', '\x1b')effects{name}"
    assert page.text_content("#moment").count(name) == 4
    assert any(name in words for words in page.evaluate(PAINTED_WORDS))
    assert f"+effect {name}" in draw_timeline(lab)


def test_names_that_run_from_right_to_left_keep_their_places(show):
    events = [
        event(1, "tag.add", f"{FIRE} 2", actor=WATER),
        event(1, "tag.add", WATER, actor=WATER),
        event(1, "attribute.change", f"Stats.{FIRE}", actor="boss", old=40, new=70),
        event(1, "field.change", "Pack.holds", actor="imp", old="()", new=f"('{FIRE}', '{WATER}')"),
    ]
    page = show(trace_of(events), notes=[(1, f"{FIRE}, {WATER} 5")])
    for selector, from_the_left in (
        ("#state dd", ["2", FIRE, WATER]),
        ("#state dl:last-of-type dd", [FIRE, WATER]),
        ("#moment li:nth-child(3)", ["boss", FIRE, "40", "70"]),
        ("#moment .note", ["5", WATER, FIRE]),
    ):
        edges = page.evaluate(LEFT_EDGES, [selector, from_the_left])
        assert edges == sorted(edges), selector
    assert f"('\u2067{FIRE}\u2069', '\u2067{WATER}\u2069')" in show(
        trace_of([*events, event(9, "tag.add", "Late")])
    ).evaluate(PAINTED_WORDS)
