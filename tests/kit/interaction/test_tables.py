"""The tables and settings, which need no scene."""

from pathlib import Path
from typing import get_args

import pytest

import gas
from abilities.interaction import (
    OUTCOMES,
    Deed,
    Door,
    Hold,
    Interactable,
    InteractorSettings,
    Mash,
    Option,
    Reason,
    State,
    Tagged,
    TargetSettings,
    ToggleBehavior,
)
from abilities.interaction.focus.choice import Candidate, choose
from abilities.interaction.request.buckets import Bucket
from abilities.interaction.target.states import TRANSITIONS, diagram

DOCS = Path(__file__).parents[3] / "docs" / "shooter"


def test_the_states_and_their_moves():
    assert list(TRANSITIONS) == list(get_args(State))
    assert {old: " ".join(row) for old, row in TRANSITIONS.items()} == {
        "awake": "active disabled suppressed",
        "attention": "",
        "active": "awake paused cooldown completed disabled suppressed",
        "paused": "active awake disabled suppressed",
        "cooldown": "awake disabled suppressed",
        "completed": "",
        "disabled": "awake",
        "suppressed": "awake disabled",
    }


def test_the_manual_draws_the_table():
    assert f"```mermaid\n{diagram()}\n```" in (DOCS / "interaction.md").read_text(encoding="utf-8")


def test_the_reasons_and_their_outcomes():
    assert list(OUTCOMES) == list(get_args(Reason))
    grouped = {}
    for reason, outcomes in OUTCOMES.items():
        grouped.setdefault(" or ".join(outcomes), []).append(reason)
    assert {outcomes: ", ".join(reasons) for outcomes, reasons in grouped.items()} == {
        "completed or rejected": "none",
        "cancelled": "released, target lost",
        "cancelled or rejected": "timeout, interactor lost, out of range, no line of sight, not usable, tag gated, "
        "behavior refused, interrupted",
        "rejected": "stale serial, throttled, request pending, not replicated, invalid target, on cooldown, "
        "occupied, sibling active, arbiter denied, no behavior",
    }
    manual = (DOCS / "interaction-protocol.md").read_text(encoding="utf-8")
    for outcomes, reasons in grouped.items():
        assert f"| {outcomes} | {', '.join(f'`{it}`' for it in reasons)} |" in manual


def test_a_bucket_gives_its_burst_then_its_rate_and_never_saves_up_more():
    bucket = Bucket(rate=4, burst=3)
    assert [bucket.take(0) for _ in range(4)] == [True, True, True, False]
    assert [bucket.take(now) for now in (0.2, 0.25, 0.25)] == [False, True, False]
    assert sum(bucket.take(100) for _ in range(10)) == 3


def candidates(**fields):
    return [Candidate(name, id, *numbers) for id, (name, numbers) in enumerate(fields.items())]


@pytest.mark.parametrize(
    ("choice", "winner"),
    [
        ("nearest", "near"),
        ("nearest then priority", "near_and_better"),
        ("priority", "best"),
        ("priority then nearest", "best_and_nearer"),
        ("priority when close", "close"),
        ("centre", "central"),
    ],
)
def test_each_choice_has_its_winner_in_any_order(choice, winner):
    found = candidates(  # distance, priority, degrees off centre
        near=(50, 0, 30),
        near_and_better=(50, 1, 30),
        close=(140, 2, 30),
        best=(400, 9, 30),
        best_and_nearer=(300, 9, 30),
        central=(450, 0, 1),
    )
    assert choose(found, choice, 150).query == choose(found[::-1], choice, 150).query == winner


def test_beyond_the_threshold_distance_decides():
    assert choose(candidates(best=(400, 9, 0), near=(200, 0, 0)), "priority when close", 150).query == "near"


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: InteractorSettings(requests_per_second=21), "requests_per_second: .*above 0 and at most 20"),
        (lambda: InteractorSettings(slack=5), "slack: .*at least 1 and at most 4"),
        (lambda: InteractorSettings(interval=float("nan")), "interval: .*at least 0.01 and at most 5"),
        (lambda: InteractorSettings(mode="cone"), "mode: .*trace, volume"),
        (lambda: InteractorSettings(mode="volume", spheres=()), "spheres: .*at least one"),
        (lambda: TargetSettings(range=300, attention=299), "attention: .*at least the range, 300"),
        (lambda: TargetSettings(slots=0), "slots: .*at least 1 and at most 64"),
        (lambda: TargetSettings(quorum=2), "quorum: .*from 1 to the slots, 1"),
        (lambda: TargetSettings(queue=1), "queue: .*`slots` of 2"),
        (lambda: Tagged(required="not a..tag"), "required: "),
        (lambda: Hold(-1), "seconds: .*at least 0 and at most 3600"),
        (lambda: Mash(decay=0), "decay: .*at least 0.01"),
        (lambda: Option("use", gas.Ability), "ability: .*Deed"),
        (lambda: Option("use", trigger=Hold), "trigger: "),
        (lambda: Option("use", conditions=[bool]), "conditions: "),
        (lambda: Option("use", conditions=Tagged()), "conditions: expected a list"),
        (lambda: Option(Deed), "prompt: expected the text"),
        (lambda: type("Bell", (Interactable,), {"options": Option("Ring")}), "Bell must offer a list"),
        (lambda: type("Bell", (Interactable,), {"behavior": ToggleBehavior}), r"Bell\.behavior: .*instance"),
        (lambda: Door(settings=TargetSettings()), r"Door\.settings: expected DoorSettings"),
    ],
)
def test_a_bad_setting_names_its_field_and_its_range(make, message):
    with pytest.raises(gas.DefinitionError, match=message):
        make()


def test_settings_are_read_from_a_file(tmp_path):
    path = tmp_path / "use.toml"
    path.write_text('mode = "volume"\n[[spheres]]\nradius = 300\noffset = [100, 0, 0]\n')
    assert gas.files.load(path, InteractorSettings).spheres[0].offset == (100, 0, 0)
    path.write_text("version = 1\nburst = 0\n")
    with pytest.raises(gas.FileError, match=r"use\.toml:2: burst: .*at least 1 and at most 20"):
        gas.files.load(path, InteractorSettings)


def test_an_option_cannot_be_changed():
    with pytest.raises(AttributeError):
        Option("use").prompt = "other"


def test_the_manual_adds_an_interactable_in_under_thirty_lines():
    page = (DOCS / "interactables.md").read_text(encoding="utf-8")
    assert 10 < page.split('title="pump.py"\n')[1].split("```")[0].count("\n") < 30


def test_distances_within_a_centimetre_are_a_tie_that_priority_breaks():
    found = candidates(near=(100, 0, 0), better=(100.3, 1, 0))
    assert choose(found, "nearest then priority", 150).query == "better"
