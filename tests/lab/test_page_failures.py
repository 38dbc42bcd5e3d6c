"""A run that fails, or a replay that differs, has a red page which opens at the cause."""

import json
import re
import shutil
from pathlib import Path

import pytest

from gas.lab import scenario
from gas.lab.loading import load_code
from gas.lab.recording import RecordedServer
from gas.net import Client
from tests.cli.conftest import command as command
from tests.lab.pages import PAINTED_WORDS, event, press, states, trace_of
from tests.release.test_binary_formats import Way

EXAMPLES = Path(__file__).parents[2] / "examples"
SAMPLES = Path(__file__).parents[1] / "release" / "samples"
RELEASE = 'self.cue("Cue.Fireball.Release")'
HEADER_IS_RED = """() => {
  const [red, green, blue] = getComputedStyle(document.querySelector("header")).backgroundColor.match(/\\d+/g);
  return red > 180 && green < 60 && blue < 60;
}"""
SERVED = """
import gas
from fireball import Vitals

def on_tick(server):
    if server.ticks >= 90:
        raise KeyError("no such door")

game = gas.net.Game(
    gas.Catalog(Vitals), on_tick=on_tick, on_join=lambda player: player.spawn(attributes=[Vitals])
)
"""


@pytest.fixture(autouse=True)
def _game(command, tmp_path):
    for name in ("demo.toml", "fireball.py"):
        shutil.copy(EXAMPLES / "first_game" / name, tmp_path)


def edit(name, old, new):
    """Give the number of the line that was changed."""
    text = Path(name).read_text()
    Path(name).write_text(text.replace(old, new, 1))
    return text[: text.index(old)].count("\n") + 1


def content(name):
    return json.loads(re.search(r'application/json">(.*?)</script>', Path(name).read_text("utf-8"))[1])


def assert_opens_at(page, time, *words):
    assert page.evaluate(HEADER_IS_RED)
    assert "FAILED" in page.inner_text("#tally")
    assert press(page) == f"At {time:.3f} s"
    for part in ("#problems button >> nth=0", "#moment"):
        assert [it for it in words if it not in page.inner_text(part)] == []


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_a_crash_opens_at_its_line(command, show, tmp_path, scheme):
    line = edit("fireball.py", RELEASE, "1 / 0")
    assert command("run", "demo.toml", "--html", "run.html")[0] == 1
    page = show(tmp_path / "run.html", scheme=scheme)
    assert_opens_at(page, 0.6, "ZeroDivisionError", f"fireball.py:{line}")
    assert "✖ ZeroDivisionError: division by zero" in page.evaluate(PAINTED_WORDS)


def test_a_failed_expectation_comes_before_an_earlier_rejection_and_no_filter_hides_it(
    command, show, tmp_path
):
    line = edit("demo.toml", "{ mana = 70 }", "{ mana = 71 }")
    assert command("run", "demo.toml", "--html", "run.html")[0] == 1
    page = show(tmp_path / "run.html")
    assert_opens_at(page, 3, "mana is 71", f"demo.toml:{line}")
    page.select_option("#machine", "bob")
    page.select_option("#actor", "alice")
    page.focus("#chart")
    press(page, "Home", "n")
    assert_opens_at(page, 3, "mana is 71")


def test_a_run_that_passes_is_not_red(command, show, tmp_path):
    assert command("run", "demo.toml", "--html", "run.html")[0] == 0
    assert not show(tmp_path / "run.html").evaluate(HEADER_IS_RED)


def test_failures_are_shown_as_text_wherever_they_are_in_time(show):
    failures = [(9, "late", "", 0), (7 / 60, "<img src=x>\n\x1b", "<b>.py", 3)]
    page = show(trace_of([event(0.1, "tag.add", "Wet")]), failures=iter(failures))
    assert_opens_at(page, 7 / 60, "<img src=x>\n", "\\x1b", "<b>.py:3")
    assert press(page, "n") == "At 9.000 s"
    assert_opens_at(show(trace_of([]), failures=failures[1:]), 7 / 60, "<b>.py:3")


def test_an_outcome_lists_skipped_steps_expectations_and_missing_findings_by_time():
    Path("late.toml").write_text(
        'load = ["fireball.py"]\nduration = 1\nnetwork.rtt = 0.2\n'
        'findings = ["cue_twice"]\n'
        'players.alice = { attributes = ["Vitals"], abilities = ["Fireball"] }\n'
        'expect = [{ at = 0.5, actor = "alice", attributes.mana = 1 }]\n'
        'step = [{ at = 0, join = "alice" }, { at = 0.1, player = "alice", activate = "Fireball" }]\n'
    )
    failures = scenario.run(scenario.read("late.toml")).failures
    assert [(time, file, line) for time, _, file, line in failures] == [
        (0.1, "late.toml", 7),
        (0.5, "late.toml", 6),
        (1, "late.toml", 4),
    ]
    assert failures[-1][1] == "Expected the finding cue_twice\nthere is none"


@pytest.mark.parametrize("arguments", [("run", "demo.toml"), ("replay", "demo.gasrec")])
def test_code_that_does_not_load_leaves_no_earlier_page(command, show, tmp_path, arguments):
    command("run", "demo.toml", "--record", "demo.gasrec", "--html", "run.html")
    line = edit("fireball.py", "import gas", "import gas)")
    assert command(*arguments, "--html", "run.html")[0] == 2
    assert_opens_at(show(tmp_path / "run.html"), 0, "SyntaxError", f"fireball.py:{line}")


@pytest.mark.parametrize(
    ("new", "words"), [('self.cue("Cue.Other")', "Cue.Other"), ("1 / 0", "Raised: ZeroDivisionError")]
)
def test_a_replay_that_differs_opens_at_the_line_that_did_it(command, show, tmp_path, new, words):
    edit("demo.toml", "{ mana = 70 }", "{ mana = 71 }")
    command("run", "demo.toml", "--record", "demo.gasrec")
    line = edit("fireball.py", RELEASE, new)
    assert command("replay", "demo.gasrec", "--html", "replay.html")[0] == 1
    page = show(tmp_path / "replay.html")
    assert_opens_at(page, 0.6, "The replay differs", "Cue.Fireball.Release", words, f"fireball.py:{line}")
    assert page.evaluate("[run.failures.length, run.notes.length, run.end]") == [1, 4, 0.6]


@pytest.mark.parametrize("options", [["--check"], []])
@pytest.mark.parametrize(
    ("name", "old", "new", "failures", "finds"),
    [
        ("demo.toml", "", "", 0, False),
        ("demo.toml", "{ mana = 70 }", "{ mana = 71 }", 1, False),
        ("fireball.py", RELEASE, "1 / 0", 1, False),
        ("fireball.py", RELEASE, f"self.owner.is_authority or {RELEASE}", 0, True),
    ],
)
def test_a_replays_page_is_the_runs(command, options, name, old, new, failures, finds):
    edit(name, old, new)
    command("run", "demo.toml", "--record", "demo.gasrec", "--html", "run.html")
    out = command("replay", "demo.gasrec", "--html", "replay.html", "--json", *options)[1]
    run = content("run.html")
    assert content("replay.html") == run
    assert (bool(run["notes"]), len(run["failures"]), "finding" in run["texts"]) == (True, failures, finds)
    assert "finding" not in [it["kind"] for it in json.loads(out)["events"]]


def test_a_replay_is_checked_for_fair_play_if_its_scenario_was(command):
    edit("demo.toml", "duration", "fair_play = true\nduration")
    edit(
        "demo.toml",
        'at = 2.5\nplayer = "alice"\nmachine = "server"\napply = "stun"',
        'at = 0\ncall = "secret"',
    )
    with Path("fireball.py").open("a") as file:
        file.write('def secret(lab): lab.players["alice"].server.add_tag("State.Stunned", replicate=False)')
    command("run", "demo.toml", "--record", "demo.gasrec", "--html", "run.html")
    command("replay", "demo.gasrec", "--check", "--html", "replay.html")
    assert "unfair_rejection" in content("replay.html")["texts"]
    assert content("replay.html") == content("run.html")


@pytest.mark.parametrize("kind", ["lab", "server"])
def test_a_recording_of_the_first_version_has_a_page(command, show, tmp_path, kind):
    recording = SAMPLES / f"{kind}-plain-1.gasrec"
    assert command("replay", recording, "--load", SAMPLES / "game.py", "--html", "old.html")[0] == 0
    page = show(tmp_path / "old.html")
    assert not page.evaluate(HEADER_IS_RED)
    assert "mana" in page.inner_text("#state")


def test_a_real_servers_page_has_its_exceptions_and_a_player_who_joins_again(command, show, tmp_path):
    Path("served.py").write_text(SERVED)
    (code,) = load_code([tmp_path / "served.py"])
    server = RecordedServer(code.game, "match.gasrec", ["served.py"], seed=1, on_error=lambda error: None)
    for hurt in (30, 0):
        up = Way("up", [])
        Client("zoë", up, server.game)
        up.deliver((player := server.connect(Way("down", []))).receive)
        for tick in range(60):
            server.tick()
            if tick == 10:
                player.actors[0].add_base(code.Vitals.health, -hurt)
            if tick == 44:
                player.disconnect("left")
    server.close()
    assert command("replay", "match.gasrec", "--html", "match.html")[0] == 0
    page = show(tmp_path / "match.html")
    assert_opens_at(page, 1.5, "KeyError: 'no such door'", "Raised 31 times", "served.py:7")
    assert states(page) == ["server health 100 mana 100 max_health 100"]
    assert states(page, 0.5) == ["server health 70 mana 100 max_health 100"]
    assert states(page, 0.9) == ["server gone since 0.750 s"]


def test_a_real_servers_page_has_its_findings(command, show, tmp_path):
    edit("fireball.py", RELEASE, f"{RELEASE}\n            if self.is_authority:\n                {RELEASE}")
    with Path("fireball.py").open("a") as file:
        file.write("\ngame = gas.net.Game(gas.Catalog(Vitals, Fireball, haste))\n")
    (code,) = load_code([tmp_path / "fireball.py"])
    server = RecordedServer(code.game, "match.gasrec", ["fireball.py"], seed=1, on_error=lambda error: None)
    server.world.spawn("me", [code.Vitals], [code.Fireball]).activate(code.Fireball)
    for _ in range(40):
        server.tick()
    server.close()
    assert command("replay", "match.gasrec", "--check", "--html", "match.html")[0] == 1
    assert "fireball.py:" in show(tmp_path / "match.html").inner_text("#problems .finding")
