"""How the page and the terminal's timeline show what is out of a client's view."""

import pytest

import gas
from gas.lab import draw_timeline
from tests.lab.heist import Vitals
from tests.lab.pages import PAINTED_WORDS, states, trace_of

IS_HATCHED = """([machine, actor, name, time]) => {
  paint();
  const strip = view.strips.find(({ row }) => row?.machine === machine && row.actor === actor && row.name === name);
  const top = strip.top + topHeight() - chart.scrollTop;
  const { data } = pen.getImageData(Math.round(xOf(time)), top, 12, strip.height);
  const pixel = (x, y) => data.slice(4 * (12 * y + x), 4 * (12 * y + x + 1)).join();
  const slants = [...Array(strip.height - 1).keys()].every((y) => pixel(0, y) === pixel(1, y + 1));
  return slants && new Set([0, 1, 2, 3, 4, 5].map((x) => pixel(x, 3))).size > 1;
}"""


def parts(x, side=""):
    return [Vitals, gas.Placement(position=(x, 0)), gas.Team(side=side)]


@pytest.fixture
def lab():
    lab = gas.Lab(
        tick_rate=20, visibility=gas.Visibility(radius=10, hidden_by="Hidden", team_only=[Vitals.mana])
    )
    lab.join("ben", parts(0, "blue"))
    return lab


@pytest.fixture
def hiding(lab):
    """The orc is out of Ben's view from 1.05 s to 2.05 s, and is hurt meanwhile."""
    orc = lab.spawn("orc", parts(5)).server
    lab.restart_clock()
    orc.add_tag("Angry")
    orc.set_base(Vitals.health, 80)
    lab.run(1)
    orc.add_tag("Hidden")
    lab.run(0.5)
    orc.set_base(Vitals.health, 30)
    lab.run(0.5)
    orc.remove_tag("Hidden")
    lab.run(1)
    return lab


def of_orc(page, time):
    page.select_option("#actor", "orc")
    return states(page, time)[1].removeprefix("ben's client orc ")


@pytest.mark.parametrize("is_bare", [False, True])
def test_an_actors_rows_are_hatched_while_it_is_out_of_view(show, hiding, is_bare):
    page = show(trace_of(hiding.trace) if is_bare else hiding)
    for name in ("Vitals.health", "Angry"):
        assert [page.evaluate(IS_HATCHED, ["ben", "orc", name, it]) for it in (0.7, 1.7, 2.7)] == [
            False,
            True,
            False,
        ]
        assert not page.evaluate(IS_HATCHED, ["server", "orc", name, 1.7])
    page.uncheck("[name=message]")
    assert page.evaluate(PAINTED_WORDS).count("out of view") == 1
    assert "out of view" in page.inner_text("#legend")


def test_a_change_of_view_has_an_arrow(show, hiding):
    words = show(hiding).evaluate("run.links.get('ben').news.map((it) => it.words)")
    assert words[-2:] == ["out of view", "back in view, state"]


def test_the_state_has_no_values_of_an_actor_that_is_out_of_view(show, hiding):
    page = show(hiding)
    assert of_orc(page, 0.5).startswith("health 80")
    assert of_orc(page, 1.7) == "out of view since 1.050 s"
    assert of_orc(page, 2.05).startswith("health 30")


def test_an_actor_that_a_client_has_never_had_is_shown_as_not_yet_in_view(show, lab):
    orc = lab.spawn("orc", parts(50)).server
    lab.restart_clock()
    orc.set_base(Vitals.health, 80)
    lab.run(1)
    page = show(lab)
    assert of_orc(page, 0.5) == "not yet in view"
    assert "not yet in view" in page.evaluate(PAINTED_WORDS)
    assert "/ orc not yet in view" in draw_timeline(lab)


def test_a_namesake_that_is_in_view_keeps_the_rows(show, lab):
    seen, hidden = (lab.spawn("orc", parts(5)).server for _ in range(2))
    lab.restart_clock()
    seen.set_base(Vitals.health, 80)
    hidden.add_tag("Hidden")
    lab.run(1)
    page = show(lab)
    assert not page.evaluate(IS_HATCHED, ["ben", f"orc #{seen.id}", "Vitals.health", 0.5])
    (on_client,) = (it for it in states(page, 0.5) if it.startswith("ben's client"))
    assert f"orc #{seen.id} health 80" in on_client
    assert f"orc #{hidden.id} out of view" in on_client


@pytest.mark.parametrize("turncoat", ["ben", "orc"])
def test_a_value_does_not_go_on_while_it_is_a_secret(show, lab, turncoat):
    lab.spawn("orc", parts(5, "blue")).server.set_base(Vitals.mana, 70)
    lab.restart_clock()
    for side in ("red", "blue"):
        lab.run(1)
        lab.actor(turncoat).server.set(gas.Team.side, side)
    lab.run(1)
    page = show(lab)
    assert ["mana 70" in of_orc(page, it) for it in (0.5, 1.5, 2.5)] == [True, False, True]
    assert "mana" not in of_orc(page, 1.5)
    assert [page.evaluate(IS_HATCHED, ["ben", "orc", "Vitals.mana", it]) for it in (0.7, 1.7, 2.7)] == [
        False,
        True,
        False,
    ]


def test_a_run_with_no_rules_says_nothing_of_views(show):
    lab = gas.Lab(rtt=0.2)
    lab.join("ben")
    lab.spawn("orc", [Vitals], wait=False).server.set_base(Vitals.health, 1)
    lab.run(1)
    assert "view" not in show(lab).inner_text("body") + draw_timeline(lab)


@pytest.mark.parametrize("is_bare", [False, True])
def test_the_terminal_marks_the_first_event_that_a_client_misses(hiding, is_bare):
    lines = draw_timeline(list(hiding.trace) if is_bare else hiding).splitlines()
    assert [line[:5] for line in lines if "/ orc out of view" in line] == ["1.500"]
    assert lines[-1].startswith("/ out of view")


def test_the_terminals_marks_end_when_the_client_leaves(lab):
    orc = lab.spawn("orc", parts(5)).server
    orc.add_tag("Hidden")
    lab.run(1)
    lab.disconnect(lab.players["ben"])
    orc.set_base(Vitals.health, 1)
    assert "/ orc" not in draw_timeline(lab)


def test_the_terminal_says_once_that_an_actor_is_not_yet_in_view(lab):
    orc = lab.spawn("orc", parts(50)).server
    for health in (80, 70, 60):
        orc.set_base(Vitals.health, health)
        lab.actor("ben").server.set_base(Vitals.health, health)
        lab.run(0.5)
    assert draw_timeline(lab).count("not yet in view") == 1
