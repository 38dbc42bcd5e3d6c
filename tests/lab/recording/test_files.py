import os
import random
import struct
import zlib

import msgpack
import pytest

import gas
from gas.lab.recorder import steps
from gas.lab.recorder.frames import HEADER, MAGIC, FrameReader, FrameWriter
from gas.lab.recording import playback, replay
from tests import game
from tests.game import Fireball, Vitals, haste


@pytest.fixture
def events(path):
    with gas.Lab(rtt=0.05, tick_rate=20, record=path) as lab:
        alice = lab.join("alice", [Vitals(mana=90)], [Fireball])
        alice.server.on_tag("State.Casting", lambda count: alice.server.apply(haste))
        alice.up.drop()
        alice.client.activate(Fireball)
        lab.settle()
    return lab.trace.events


def read_frames(path):
    return [frame.value for frame in FrameReader(path)]


def write_frames(path, values):
    writer = FrameWriter(path)
    for value in values:
        writer.write(msgpack.packb(value))
    writer.close()


def ticks(count):
    return ("ticks", count, (), (), None, 0)


def call(target, method, *arguments, machine=0):
    return ("call", (target, machine, 0, method, arguments, {}), (), (), None, 0)


def test_a_recording_cut_at_any_byte_replays_up_to_the_cut(path, events):
    whole, catalog, reached = path.read_bytes(), gas.Catalog(game), []
    starts = [frame.offset for frame in FrameReader(path)]
    near_a_frames_start = {start + step for start in starts for step in range(-2, 15)}
    for size in sorted({*near_a_frames_start, *range(0, len(whole), 23)}):
        if len(HEADER) <= size < len(whole):
            path.write_bytes(whole[:size])
            again = replay(path, catalog)
            assert (again.difference, again.cut_at) == (None, size)
            assert again.trace.events == events[: len(again.trace)]
            reached.append(len(again.trace))
    assert reached == sorted(reached)
    assert (reached[0], reached[-1]) == (0, len(events))


def test_a_run_that_dies_has_written_all_its_events(path):
    lab = gas.Lab(record=path)
    lab.join("alice").server.add_tag("A")
    lab.run(2.5)
    again = replay(path, [])
    assert again.cut_at == path.stat().st_size
    assert again.trace.events == lab.trace.events
    assert again.lab.time >= lab.time - 1


def test_an_interrupted_tick_is_left_out(path):
    def interrupt(count):
        raise KeyboardInterrupt

    with gas.Lab(record=path) as lab:
        alice = lab.join("alice")
        alice.client.on_tag("A", interrupt)
        alice.server.add_tag("A")
        with pytest.raises(KeyboardInterrupt):
            lab.step()
    again = replay(path, [])
    assert again.same
    assert again.cut_at


def test_the_zeros_that_a_power_cut_leaves_are_a_cut(path, events):
    last = list(FrameReader(path))[-1].offset
    path.write_bytes(path.read_bytes()[:last] + bytes(4096))
    assert replay(path, game).cut_at


def test_one_wrong_bit_anywhere_is_damage_and_never_a_cut(path, events):
    whole, choose = path.read_bytes(), random.Random(0)
    prefixes = [frame.offset + step for frame in FrameReader(path) for step in range(12)]
    for at in [*range(len(HEADER)), *prefixes, *choose.sample(range(len(whole)), 200)]:
        path.write_bytes(whole[:at] + bytes([whole[at] ^ 1 << choose.randrange(8)]) + whole[at + 1 :])
        with pytest.raises(gas.FileError, match=r"damaged at byte \d+|not a recording|version"):
            replay(path, game)


def test_a_missing_frame_is_damage(path, events):
    whole, starts = path.read_bytes(), sorted({frame.offset for frame in FrameReader(path)})
    path.write_bytes(whole[: starts[2]] + whole[starts[3] :])
    with pytest.raises(gas.FileError, match=f"damaged at byte {starts[2]}"):
        replay(path, game)


def mutated(value, choose):
    if isinstance(value, tuple) and value and choose.random() < 0.9:
        at = choose.randrange(len(value))
        return (
            *value[:at],
            *[mutated(value[at], choose)] * choose.choice([0, 1, 1, 1, 1, 2]),
            *value[at + 1 :],
        )
    if isinstance(value, dict) and value and choose.random() < 0.9:
        key = choose.choice(list(value))
        return {**value, key: mutated(value[key], choose)}
    odd = [
        None,
        True,
        -1,
        0,
        1,
        7,
        36,
        2**63,
        0.5,
        float("nan"),
        "",
        "__class__",
        b"\xff",
        (),
        {},
        ((),),
        {1: 2},
    ]
    return choose.choice(odd)


@pytest.mark.parametrize("seed", range(4))
def test_well_sealed_nonsense_is_refused_or_reported_and_never_crashes(path, events, seed):
    original, choose, catalog = tuple(read_frames(path)), random.Random(seed), gas.Catalog(game)
    outcomes = set()
    for _ in range(200):
        values = mutated(original, choose)
        write_frames(path, values if isinstance(values, tuple) else [values])
        try:
            outcomes.add(replay(path, catalog, timeout=5).same)
        except gas.FileError as error:
            outcomes.add("hung" if "timeout" in error.cause else "refused")
    assert outcomes == {True, False, "refused"}


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda data: b"", "it is empty"),
        (lambda data: b"duration = 2.0\n", "not a recording"),
        (lambda data: data[:5], "ends at byte 5, inside its header"),
        (lambda data: MAGIC + b"\0\3" + data[len(HEADER) :], "version 3, and this gas reads up to 2"),
        (lambda data: data.replace(b"\r\n", b"\n"), "changed as text"),
        (lambda data: data.decode("latin-1").encode(), "changed as text"),
        (lambda data: data + b"\n", "more after the end"),
        (lambda data: data + data, "damaged at byte"),
    ],
)
def test_a_file_that_cannot_be_replayed_is_named_with_the_cause(path, events, spoil, words):
    path.write_bytes(spoil(path.read_bytes()))
    with pytest.raises(gas.FileError, match=words) as raised:
        replay(path, game)
    assert raised.value.path == str(path)


def test_what_is_no_file_is_refused(tmp_path):
    for path, words in ((tmp_path, "a folder"), (tmp_path / "absent", "cannot be read")):
        with pytest.raises(gas.FileError, match=words):
            replay(path, [])


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="there are no named pipes here")
def test_a_pipe_is_refused_and_not_waited_for(path):
    os.mkfifo(path)
    for use in (lambda: replay(path, []), lambda: gas.Lab(record=path)):
        with pytest.raises(gas.FileError, match="a device or a pipe"):
            use()


def test_another_kind_of_run_asks_for_a_newer_gas(path):
    write_frames(path, [("orchestra", (), {})])
    with pytest.raises(gas.FileError, match=r"kind 'orchestra'.*upgrade"):
        replay(path, [])


@pytest.mark.parametrize(
    ("more", "words"),
    [
        ([ticks(2**60)], "at most 1,000,000 ticks"),
        ([ticks(600_000)] * 2, "at most 1,000,000 ticks"),
        ([call("lab", "join")] * 100 + [ticks(900_000)], "ticks of all machines"),
        ([call("lab", "join")] * 1000, "actors on all machines"),
        ([("ticks", 1, (), (), None, 2**40)], "at most 1,000,000 events"),
        ([call("lab", "__init__")], "has no action '__init__'"),
    ],
)
def test_a_recording_beyond_the_limits_is_refused_before_it_runs(path, events, more, words):
    write_frames(path, [read_frames(path)[0], *more])
    with pytest.raises(gas.FileError, match=words):
        playback.open_recording(path)


def test_a_frame_cannot_claim_more_than_its_limit(path):
    length = struct.pack(">I", 2**31)
    path.write_bytes(HEADER + length + struct.pack(">II", zlib.crc32(length), 0))
    with pytest.raises(gas.FileError, match="the limit is 4,194,304"):
        replay(path, [])


def test_a_slow_replay_stops_at_its_timeout(path, events):
    write_frames(path, [read_frames(path)[0], ticks(1_000_000)])
    with pytest.raises(gas.FileError, match="its timeout"):
        replay(path, [], timeout=0.02)


def test_messages_cannot_pile_up_without_end(path, monkeypatch):
    with gas.Lab(record=path) as lab:
        alice = lab.join("alice")
        alice.up.hold()
        alice.client.press("fire")
        lab.run(3)
    monkeypatch.setattr(playback, "MAX_BYTES_ON_THE_WAY", 1000)
    with pytest.raises(gas.FileError, match="on their way"):
        replay(path, [])


def test_a_run_that_outgrows_the_limits_says_so_and_leaves_a_file_that_replays(path, monkeypatch):
    monkeypatch.setitem(steps.LIMITS, "ticks", 150)
    with gas.Lab(record=path) as lab, pytest.raises(gas.FileError, match="at most 150 ticks"):
        lab.run(5)
    assert replay(path, []).lab.time == 2


def test_recording_replaces_a_recording_or_an_empty_file_and_nothing_else(path):
    path.touch()
    gas.Lab(record=path).close()
    gas.Lab(record=path).close()
    path.write_text("duration = 2\n")
    with pytest.raises(gas.FileError, match="left alone"):
        gas.Lab(record=path)
    assert path.read_text() == "duration = 2\n"


def test_bad_settings_leave_an_earlier_recording_alone(path, events):
    with pytest.raises(gas.UsageError):
        gas.Lab(tick_rate=0, record=path)
    assert replay(path, game).trace.events == events


@pytest.mark.parametrize(
    ("name", "words"), [("absent/run.gasrec", "folder does not exist"), (".", "a folder")]
)
def test_a_path_that_cannot_be_written_is_a_clear_error(tmp_path, name, words):
    with pytest.raises(gas.FileError, match=f"cannot be written: .*{words}"):
        gas.Lab(record=tmp_path / name)


@pytest.mark.parametrize(
    "frame",
    [
        ("note", float("nan"), "text"),
        ("note", 1.0, b"text"),
        ("failure", 1.0, "text", "game.py"),
        ("failure", 1.0, "text", "game.py", -1),
        ("finding", 1.0, "text", "game.py", 1, "flicker", "server", None),
        ("finding", 1.0, "text", "game.py", 1, "flicker"),
        ("remark", 1.0, "text"),
    ],
)
def test_a_malformed_report_is_damage(path, events, frame):
    *frames, end = read_frames(path)
    write_frames(path, [*frames, frame, end])
    with pytest.raises(gas.FileError, match="damaged at byte"):
        replay(path, game)
