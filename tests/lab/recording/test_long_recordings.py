import random
import tracemalloc
import zlib

import attrs
import pytest

import gas
from gas._state.codec import pack
from gas.lab.recorder import steps
from gas.lab.recorder.frames import FrameReader, FrameWriter
from gas.lab.recording import RecordedServer, playback, replay


class Score(gas.AttributeSet):
    points = gas.Attribute(0)


def score(server):
    server.world.actors[0].set_base(Score.points, server.world.random.random())


GAME = gas.net.Game(gas.Catalog(Score), on_start=lambda it: it.world.spawn("board", [Score]), on_tick=score)


def record(path, ticks):
    server = RecordedServer(GAME, path, seed=1)
    for _ in range(ticks):
        server.tick()
    return server


def test_no_limit_stops_a_real_run(path, monkeypatch):
    monkeypatch.setattr(steps, "LIMITS", dict.fromkeys(steps.LIMITS, 2000))
    record(path, 6000).close()
    again = replay(path, GAME)
    assert (again.same, again.cut_at, again.time, len(again.trace)) == (True, None, 100, 6000)


def test_neither_recording_nor_replaying_takes_more_memory_for_longer(path):
    def peak(ticks):
        tracemalloc.start()
        try:
            record(path, ticks).close()
            assert playback.play(playback.open_recording(path), [GAME], keep=100).same
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    short = peak(1000)
    assert peak(6000) < short + 100_000


def test_a_difference_is_counted_from_the_start_though_early_events_are_left_out(path):
    record(path, 1000).close()
    changed = attrs.evolve(GAME, on_tick=lambda server: server.ticks != 901 and score(server))
    again = playback.play(playback.open_recording(path), [changed], keep=100)
    assert (again.difference.index, again.difference.recorded.time) == (900, 901 / 60)
    assert 750 < again.left_out <= 800


def test_the_default_timeout_grows_with_the_recording(path, monkeypatch):
    record(path, 600).close()
    monkeypatch.setattr(playback, "TIMEOUT", 1e-9)
    assert replay(path, GAME).same


@pytest.mark.parametrize("to_a_file", [False, True])
def test_a_run_can_be_saved_again_and_again(path, tmp_path, to_a_file):
    server = record(tmp_path / "own.gasrec" if to_a_file else None, 0)
    for ticks in (100, 200):
        for _ in range(100):
            server.tick()
        server.save(path)
        again = replay(path, GAME)
        assert (again.same, again.cut_at, len(again.trace)) == (True, None, ticks)
    server.close()


@pytest.mark.parametrize(
    ("block", "words"),
    [
        (zlib.compress(bytes(2**24)), "inflates to more than"),
        (zlib.compress(b"\x90")[:-2], "does not end"),
        (zlib.compress(b"\x90") + b"more", "does not end"),
        (zlib.compress(b"\x01"), "expected tuple"),
        (b"plain", "not zlib"),
    ],
    ids=range(5),
)
def test_a_bad_block_is_damage(path, block, words):
    writer = FrameWriter(path)
    writer.write_block(block)
    writer.close()
    with pytest.raises(gas.FileError, match=f"damaged at byte 13.*{words}"):
        replay(path, GAME)


@pytest.mark.parametrize("data", [bytes(60_000), random.Random(0).randbytes(60_000)], ids=["zeros", "noise"])
def test_what_compresses_very_well_or_not_at_all_is_read_back(path, data):
    writer = FrameWriter(path)
    writer.write(*[pack(data)] * 100)
    writer.close()
    assert [frame.value for frame in FrameReader(path)] == [data] * 100
