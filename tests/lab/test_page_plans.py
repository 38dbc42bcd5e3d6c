"""How the page and the terminal's timeline show walkers and missiles."""

import math

import pytest

import gas
from gas.lab import draw_timeline, plans
from gas.lab.page.content import content_of
from gas.lab.recording import RecordedServer
from gas.lab.recording.playback import open_recording, play
from gas.topdown import Map, Missile, Walker, Zone
from tests.lab import cave
from tests.lab.cave import Bolt, Roll, Vitals, bolt, mud
from tests.lab.pages import PAINTED_WORDS
from tests.topdown.maps import box

MAP = Map(
    [((12, -6), (12, 6))], solids=[box(3, -5, 4, -4)], zones=[Zone("<b>bog</b>", box(-3, 4, 0, 6), mud)]
)


def duel(**options):
    lab = gas.Lab(rtt=0.2, space=MAP, **options)
    ann, ben = (
        lab.join("ann", [Vitals, Walker((0, 0))], [Bolt, Roll]),
        lab.join("ben", [Vitals, Walker((8, 0))]),
    )
    lab.restart_clock()
    return lab, ann, ben


def drawn(page, time, selector):
    """For each machine, the titles of what its plan has."""
    page.evaluate("(time) => goTo(time)", time)
    return {
        it.locator("figcaption").inner_text().removesuffix("'s client"): it.locator(
            f"{selector} title"
        ).all_text_contents()
        for it in page.locator("#plans figure").all()
    }


@pytest.fixture(scope="module")
def shots():
    lab, ann, _ = duel()
    for aim in ((1, 0), (12, 4)):
        ann.client.aim = aim
        ann.client.activate(Bolt)
        lab.run(1)
    return lab


def test_a_launch_a_hit_and_a_miss_are_in_the_terminal_predicted_or_not(shots):
    lanes = [
        [it.strip() for it in line.split("|")[1:3]]
        for line in draw_timeline(shots, ascii_only=True).splitlines()
    ]
    owners, servers = ([it[lane] for it in lanes if it and " bolt" in it[lane]] for lane in (0, 1))
    told = ["launch bolt", "bolt hits ben", "launch bolt", "bolt misses (wall)"]
    assert (owners, servers) == ([f"? {it}" for it in told], [f"ann: {it}" for it in told])


def test_each_machines_plan_has_the_missile_where_that_machine_has_it(show, shots):
    page = show(shots)
    assert drawn(page, 0.3, "circle.missile") == {
        "ann": ["bolt at [6, 0]"],
        "server": ["bolt at [4, 0]"],
        "ben": ["bolt at [2.333, 0]"],
    }
    assert drawn(page, 0.3, "circle.own") == {
        "ann": ["ann at [0, 0]"],
        "server": [],
        "ben": ["ben at [8, 0]"],
    }
    assert drawn(page, 0.4, ".mark") == {"ann": ["bolt hits ben"], "server": [], "ben": []}
    assert drawn(page, 1.9, ".mark")["server"] == ["bolt misses (wall)"]
    assert drawn(page, 1.9, "path.zone")["server"] == ["<b>bog</b>"]
    assert [page.locator(f"#plans {it}").count() for it in (".walls", ".solid", "circle.missile")] == [
        3,
        3,
        0,
    ]
    assert {"launch", "hits ben", "misses (wall)"} <= set(page.evaluate(PAINTED_WORDS))
    page.uncheck("[name=map]")
    assert not page.is_visible("#plans")


def test_a_correction_shows_where_the_walker_was_and_where_the_server_has_it(show):
    lab, ann, _ = duel()
    Walker.of(ann.server).push((0, -2), 0.01)
    lab.run(1)
    (correction,) = lab.trace.select(kind="move.correct")
    page = show(lab)
    assert "by 2 units" in page.inner_text("#problems")
    assert drawn(page, correction.time - 0.05, ".ghost")["ann"][0] == "on the server, ann at [0, -2]"
    page.keyboard.press("n")
    marks = page.locator("#plans circle.corrected title").all_text_contents()
    assert marks == ["CORRECTED by 2 units, from where ann was at [0, 0]"]


def test_a_hundred_missiles_share_one_row_and_one_line(show):
    lab, ann, _ = duel(visibility=gas.Visibility(radius=5))
    for _ in range(100):
        bolt.launch(ann.server, (12, 3))
    lab.run(1)
    text = draw_timeline(lab)
    assert "launch bolt (100 times)" in text
    assert len([it for it in text.splitlines() if "bolt" in it]) == 4
    page = show(lab)
    assert page.evaluate("run.rows.filter((it) => it.actor !== 'ben' && it.group !== 'view').length") == 3
    assert not page.evaluate("[...run.lives, ...run.unseen].some((it) => it.actor === 'bolt')")
    assert [len(it) for it in drawn(page, 0.2, "circle.missile").values()] == [100, 100, 0]
    page.evaluate("goTo(0)")
    assert "ann: launch bolt (100 times)" in page.inner_text("#moment")


def test_a_run_with_no_map_has_no_plans(show):
    page = show(gas.Lab())
    assert (page.is_visible("#plans"), page.locator("[name=map], [name=missile]").count()) == (False, 0)


def test_a_trail_keeps_only_its_turns_and_stays_near_the_way_that_was_taken():
    lab = gas.Lab(space=Map())
    imp, ways = lab.spawn("imp", [Walker((0, 0))]).server, {}
    Missile("wisp", speed=3, turn_rate=90, hits="allies").launch(imp, imp, start=(0, 3))
    Walker.of(imp).move((1, 0))
    for _ in range(50):
        ways[lab.time] = Missile.in_flight(lab.server.world)[0].position
        lab.step()
    walked, flown = lab.trace.plans.trails
    assert len(walked.points) == 2 < len(flown.points) < 50
    for (since, *start), (until, *end) in zip(flown.points, flown.points[1:], strict=False):
        for time in (it for it in ways if since <= it <= until):
            between = [
                a + (b - a) * (time - since) / (until - since) for a, b in zip(start, end, strict=True)
            ]
            assert math.dist(between, ways[time]) < 0.01


def test_plans_that_grow_too_large_stop_and_say_so(show, monkeypatch):
    lab, ann, _ = duel()
    monkeypatch.setattr(plans, "MAX_POINTS", 12)
    ann.client.activate(Roll)
    lab.run(1)
    page = show(lab)
    assert drawn(page, 1, "circle")["server"] == []
    assert "the plans stop at" in page.inner_text("#plans")


def test_the_replay_of_a_server_has_its_plan(tmp_path):
    game = gas.net.Game(gas.Catalog(cave), space=MAP)
    server = RecordedServer(game, tmp_path / "run.gasrec", seed=0)
    Walker.of(server.world.spawn("imp", [Walker((0, 0))])).move((1, 0))
    for _ in range(60):
        server.tick()
    server.close()
    trace = play(open_recording(tmp_path / "run.gasrec"), [game], for_a_page=True).trace
    assert [it[-1] for it in content_of(trace, [])["map"]["trails"]] == [[[0, 0, 0], [1, 5, 0]]]
