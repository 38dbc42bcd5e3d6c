import pytest

from gas.net.ticker import Ticker


def test_any_frame_rate_gives_the_same_number_of_ticks():
    for frames in (7, 60, 144):
        ticker = Ticker(60, 0.0)
        assert sum(ticker.due(frame / frames + 1e-9) for frame in range(1, 10 * frames + 1)) == 600


def test_a_long_stall_is_not_all_caught_up():
    assert Ticker(60, 0.0).due(100.0) == 120


@pytest.mark.parametrize(("drift", "start"), [(1.01, 0), (0.99, 0), (1, 200), (1, -200)])
def test_a_client_keeps_in_step_with_the_server_though_some_messages_are_late(drift, start):
    ticker, ticks = Ticker(60, 0.0), start
    for server_tick in range(1, 3600):
        ticks += ticker.due(server_tick / 60 * drift)
        ticker.note_lead(ticks - server_tick + (20 if server_tick % 7 == 0 else 0))
    assert abs(ticks - server_tick) <= 4
