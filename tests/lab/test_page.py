"""What the page holds, and where it may be written. `test_page_in_browser.py` looks at it."""

import os

import pytest

import gas
from gas._base.errors import FileError, UsageError
from gas.lab import Lab
from gas.lab.lab import simulation_of
from gas.lab.page import content, write_page
from gas.lab.page.arrows import arrows_of
from gas.lab.page.rows import rows_of
from gas.lab.page.writing import check_page_path
from gas.lab.wording import with_roles

glow = gas.Effect("glow", duration=5)


class Shine(gas.Ability):
    blocked_tags = ["State.Stunned"]

    async def activate(self):
        self.owner.apply(glow)


@pytest.fixture
def lab():
    return Lab(rtt=0.2)


@pytest.fixture
def alice(lab):
    alice = lab.join("alice", abilities=[Shine])
    lab.run(1)
    lab.restart_clock()
    return alice


def arrows(lab):
    sim = simulation_of(lab)
    return arrows_of(sim, sim.link_of("alice"))


def busy_arrows(lab):
    return [
        (round(it.start, 3), round(it.end, 3), it.fate, it.again, it.words)
        for it in arrows(lab)
        if it.tone != "idle"
    ]


def test_a_cast_is_one_arrow_each_way_and_its_repeats_are_idle(lab, alice):
    alice.client.activate(Shine)
    lab.run(0.5)
    assert busy_arrows(lab) == [
        (0, 0.1, "arrived", False, "start Shine (alice:1)"),
        (0.1, 0.2, "arrived", False, "confirm alice:1, state"),
    ]
    assert "repeat" in {it.words for it in arrows(lab)}


def test_the_repeat_that_makes_up_for_a_lost_datagram_is_shown(lab, alice):
    alice.up.drop()
    alice.client.activate(Shine)
    lab.run(0.5)
    assert busy_arrows(lab)[:2] == [
        (0, 0.1, "lost", False, "start Shine (alice:1)"),
        (0.017, 0.117, "arrived", True, "start Shine (alice:1)"),
    ]


def test_a_lost_verdict_is_shown_lost_and_then_sent_again(lab, alice):
    alice.down.drop()
    alice.client.activate(Shine)
    lab.run(0.5)
    assert [it[:4] for it in busy_arrows(lab)[1:]] == [
        (0.1, 0.2, "lost", False),
        (0.333, 0.433, "arrived", True),
    ]


def test_a_message_that_has_not_arrived_is_not_drawn_as_if_it_had(lab, alice):
    alice.down.hold()
    alice.client.activate(Shine)
    lab.run(0.05)
    assert [it[2] for it in busy_arrows(lab)] == ["on its way"]
    lab.run(0.5)
    assert [it[2] for it in busy_arrows(lab)] == ["arrived", "held"]


def test_bytes_that_are_no_message_still_get_an_arrow(lab, alice):
    alice.up.send(b"\xc1", False)
    assert busy_arrows(lab)[0][-1] == "unreadable"


def test_a_rejection_ends_the_predicted_effect_and_not_an_older_one_like_it(lab, alice):
    alice.client.activate(Shine)
    lab.run(0.5)
    alice.server.add_tag("State.Stunned")
    alice.client.activate(Shine)
    lab.run(0.5)
    events = lab.trace.events
    rows = rows_of(events, [role for _, role in with_roles(events)])
    older, newer = next(row.spans for row in rows if (row.machine, row.name) == ("alice", "glow"))
    assert older[1] == -1
    assert events[newer[1]].time == pytest.approx(0.7)


def test_too_many_empty_ticks_are_left_out_and_the_rest_stay(lab, alice, monkeypatch):
    monkeypatch.setattr(content, "MAX_IDLE_ARROWS", 3)
    alice.client.activate(Shine)
    lab.run(0.5)
    held = content.content_of(lab, ())
    assert not held["keepsIdle"]
    assert len(held["links"][0][1]) == 2


def test_a_page_replaces_an_older_one_and_is_the_same_for_the_same_run(lab, alice, tmp_path):
    page = tmp_path / "run.html"
    write_page(page, lab)
    first = page.read_bytes()
    write_page(page, lab)
    assert page.read_bytes() == first


@pytest.mark.parametrize("name", ["game.py", "fight.toml", "run.gasrec", "notes.txt"])
def test_a_page_never_replaces_another_kind_of_file(tmp_path, name):
    (tmp_path / name).write_text("mine")
    (tmp_path / "link.html").symlink_to(tmp_path / name)
    for path in (name, "link.html"):
        with pytest.raises(FileError, match="would write over"):
            write_page(tmp_path / path, Lab())
    assert (tmp_path / name).read_text() == "mine"


def test_a_page_never_replaces_a_recording_or_an_input_whatever_it_is_called(tmp_path):
    Lab(record=tmp_path / "run.html").close()
    with pytest.raises(FileError, match="would write over"):
        write_page(tmp_path / "run.html", Lab())
    (tmp_path / "fight.toml").write_text("")
    os.link(tmp_path / "fight.toml", tmp_path / "fight.html")
    for page, given in (("fight.html", "fight.toml"), ("later.html", "later.html")):
        with pytest.raises(FileError, match="would write over"):
            check_page_path(tmp_path / page, [tmp_path / given])


@pytest.mark.parametrize(
    ("name", "cause"),
    [(".", "is a folder"), ("no/run.html", "folder does not exist"), ("x" * 300, "too long")],
)
def test_a_path_that_cannot_be_written_is_named_with_the_cause(tmp_path, name, cause):
    with pytest.raises(FileError, match=f"the page cannot be written: .*{cause}"):
        write_page(tmp_path / name, Lab())


def test_a_page_is_drawn_only_from_a_lab_or_a_trace(tmp_path):
    with pytest.raises(UsageError, match="a Lab or a Trace"):
        write_page(tmp_path / "run.html", "lab")
