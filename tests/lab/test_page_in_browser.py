"""The page in Chromium. Every test also fails on a script error, a dialog or a request."""

import math
from pathlib import Path

import pytest

import gas
from gas.lab import Lab, scenario
from gas.lab.timeline import Note
from tests.lab.pages import PAINTED_WORDS, event, press, states, trace_of

DEMO = Path(__file__).parents[2] / "examples" / "first_game" / "demo.toml"

PLOTS = """() => {
  const [plots, real] = [[], paintPlot];
  paintPlot = (row) => plots.push([row.name, row.range]);
  paint();
  paintPlot = real;
  return plots;
}"""
STROKES = """() => {
  let count = 0;
  const names = ["fillRect", "fill", "stroke", "fillText"];
  for (const name of names) pen[name] = () => count++;
  paint();
  for (const name of names) delete pen[name];
  return count;
}"""
RED_PIXELS = """([from, to]) => {
  paint();
  const lane = view.lanes.get("alice");
  const { data } = pen.getImageData(xOf(from), topHeight() + lane.top, xOf(to) - xOf(from), lane.bottom - lane.top);
  let red = 0;
  for (let at = 0; at < data.length; at += 4) red += data[at] > data[at + 1] + 10 && data[at + 2] >= data[at + 1] - 2;
  return red / (data.length / 4);
}"""


@pytest.fixture(scope="module")
def demo():
    return scenario.run(scenario.read(DEMO))


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_the_page_opens_on_the_rejection_and_only_that_cast_is_red(show, demo, scheme):
    page = show(demo.lab, notes=demo.notes, scheme=scheme)
    assert page.inner_text("#tally").split() == ["✕", "1", "rejected✓", "2", "confirmed"]
    assert "UNDO: mana 40 → 70" in page.inner_text("#moment")
    assert "✕ Fireball rejected (blocked_tags: State.Stunned)" in page.evaluate(PAINTED_WORDS)
    assert page.evaluate(RED_PIXELS, [2.56, 2.74]) > 0.6
    assert page.evaluate(RED_PIXELS, [0.11, 2.5]) < 0.01
    assert page.get_attribute("html", "data-theme") == scheme
    press(page, "t")
    assert page.get_attribute("html", "data-theme") != scheme


def test_keys_move_the_cursor_and_each_machines_state_follows(show, demo):
    page = show(demo.lab)
    assert press(page, "Home", "ArrowRight") == "At 0.100 s"
    alice, server, bob = states(page)
    assert "mana 70 (server: 100)" in alice
    assert "open keys ? alice:1 abilities ? Fireball effects ? fireball cooldown" in alice
    assert server == "server health 100 mana 100 max_health 100"
    assert "mana 100" in bob
    assert press(page, "ArrowRight", "ArrowRight") == "At 0.300 s"
    assert "?" not in states(page)[0]
    assert "tags Cooldown.Fireball" in states(page)[2]
    assert press(page, "End", "ArrowLeft") == "At 2.750 s"
    assert press(page, "Home", "n") == "At 2.750 s"


def test_an_attribute_is_plotted_on_one_scale_for_every_machine(show, demo):
    page = show(demo.lab)
    plots = page.evaluate(PLOTS)
    assert [scale for name, scale in plots if name.endswith("mana")] == [[40, 100]] * 3


def test_zoom_keeps_the_cursor_in_view_and_stays_inside_the_run(show, demo):
    page = show(demo.lab)
    press(page, "+", "+")
    start, end = page.evaluate("[view.from, view.to]")
    assert end - start == pytest.approx(0.75)
    assert start < 2.75 < end
    press(page, *["Shift+ArrowRight"] * 3)
    assert page.evaluate("view.to") == pytest.approx(3)
    press(page, "0", "-")
    assert page.evaluate("[view.from, view.to]") == [0, 3]


def test_a_click_snaps_to_an_event_and_pointing_describes_it(show, demo):
    page = show(demo.lab)
    x, y = page.evaluate(
        """[xOf(0.6) + 4, canvas.getBoundingClientRect().top + topHeight() + view.lanes.get("alice").bottom - 10]"""
    )
    page.evaluate("paint()")
    page.mouse.move(x, y)
    assert "CONFIRMED alice:2" in page.inner_text("#tip")
    page.mouse.click(x, y)
    assert press(page) == "At 0.600 s"


def test_filters_take_rows_and_lanes_away_and_work_by_keyboard(show, demo):
    page = show(demo.lab)
    assert {"State.Hasted", "haste", "bob's client"} <= set(page.evaluate(PAINTED_WORDS))
    page.focus("[name=tag]")
    press(page, "Space")
    page.select_option("#machine", "alice")
    assert not {"State.Hasted", "bob's client"} & set(page.evaluate(PAINTED_WORDS))
    press(page, "/", "s", "t", "u", "n", "Enter")
    words = page.evaluate(PAINTED_WORDS)
    assert "stun" in words
    assert "haste" not in words
    assert page.evaluate("document.activeElement.id") == "chart"


def test_lost_messages_show_and_empty_ticks_only_when_asked_for(show):
    class Wave(gas.Ability):
        async def activate(self):
            self.cue("Cue.Wave")

    lab = Lab(rtt=0.2)
    alice = lab.join("alice", abilities=[Wave])
    lab.run(1)
    lab.restart_clock()
    alice.down.drop()
    alice.client.activate(Wave)
    lab.run(0.8)
    page = show(lab)
    assert "1 message lost" in page.inner_text("#tally")
    words = " | ".join(page.evaluate(PAINTED_WORDS))
    assert "lost: confirm alice:1" in words
    assert "again: confirm alice:1" in words
    quiet = page.evaluate(STROKES)
    page.check("[name=idle]")
    assert page.evaluate(STROKES) > quiet + 20


def test_a_finding_gives_its_file_and_line_and_leads_to_its_moment(show):
    found = event(1.5, "finding", "played_twice", message="Cue.Hit was played twice", file="hit.py", line=7)
    page = show(trace_of([event(2, "cue.execute", "Cue.Hit"), found]))
    press(page, "Home")
    page.focus("#problems button")
    assert "Cue.Hit was played twice\nhit.py:7" in page.inner_text("#problems button")
    assert press(page, "Enter") == "At 1.500 s"


def test_names_are_shown_as_text(show):
    name = "</script><!--<script><img src=x onerror=alert(1)>$title&amp;\x1b\u2028\u202e\ud800"
    shown = r"</script><!--<script><img src=x onerror=alert(1)>$title&amp;\x1b\u2028\u202e\ud800"
    where = {"machine": name, "actor": name}
    events = [
        event(1, "effect.apply", name, **where),
        event(1, "field.change", "__proto__", old=name, new=name, **where),
        event(1, "key.reject", name, key=name, reason=name, **where),
        event(1, "finding", name, message=name, file=name, line=1, **where),
    ]
    page = show(trace_of(events), title=name, notes=[Note(1, name)])
    assert page.title() == page.inner_text("h1") == shown
    for part in ("#problems", "#moment", "#state", "#machine", "#actor"):
        assert shown in page.text_content(part)
    assert page.locator("img").count() == 0
    assert page.locator("script").count() == 2


def test_an_empty_run_and_extreme_values_are_drawn(show):
    assert "Nothing happened in this run." in show(Lab()).evaluate(PAINTED_WORDS)
    changes = [
        event(0, "attribute.change", "Stats.vast", old=-1.7e308, new=1.7e308),
        event(0, "field.change", "Stats.odd", old=math.nan, new=math.inf),
        event(0, "effect.apply", "poison"),
        event(0, "effect.stack", "poison", stacks=3),
        event(0, "effect.inhibit", "poison"),
    ]
    assert states(show(trace_of(changes))) == [
        "server odd inf vast 1.7e+308 effects poison \xd73 (inhibited)"
    ]


def test_a_narrow_window_needs_no_sideways_scrolling_and_shows_the_rejection(show, demo):
    page = show(demo.lab, width=380)
    assert page.evaluate("document.documentElement.scrollWidth") <= 380
    assert "✕ Fireball rejected" in page.evaluate(PAINTED_WORDS)


def test_fifty_thousand_events_are_painted_by_the_pixel_and_one_rejection_among_them_shows(show):
    events = []
    for cast in range(10_000):
        time, guess = cast / 20, {"machine": "alice", "key": f"alice:{cast}", "predicted": True}
        verdict = "key.reject" if cast == 7000 else "key.confirm"
        events += [
            event(time, "key.open", "Shoot", **guess),
            event(time, "cue.execute", "Cue.Shot", **guess),
            event(time, "attribute.change", "Gun.heat", old=cast % 9, new=(cast + 1) % 9, **guess),
            event(time + 0.04, verdict, "Shoot", machine="alice", key=guess["key"]),
            event(time, "cue.execute", "Cue.Shot", machine=f"watcher {cast % 500}"),
        ]
    page = show(trace_of(events))
    assert press(page, "0") == "At 350.040 s"
    assert page.evaluate(STROKES) < 6000
    assert "✕ Shoot rejected" in page.evaluate(PAINTED_WORDS)


def test_the_page_opens_on_a_correction_and_shows_the_montage_that_was_playing(show):
    played = event(0.5, "montage.play", "reload", "alice", seconds=1)
    notified = event(0.8, "montage.notify", "shell in", "alice", montage="reload")
    corrected = event(1.2, "move.correct", "", "alice", distance=16.9)
    page = show(trace_of([played, notified, corrected, event(2, "tag.add", "Late", "alice")]))
    assert page.inner_text("#tally") == "≠ 1 correction"
    assert "CORRECTED by 16.9 cm" in page.inner_text("#moment")
    assert {"corrections", "16.9 cm", "reload", "shell in"} <= set(page.evaluate(PAINTED_WORDS))
    assert states(page) == ["alice's client montage reload"]
    press(page, "End")
    assert states(page) == ["alice's client tags Late"]
    page.uncheck("[name=montage]")
    assert "shell in" not in page.evaluate(PAINTED_WORDS)
