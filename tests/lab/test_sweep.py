"""Each figure of a sweep, against a case worked out by hand."""

import msgpack
import pytest

from gas.lab import scenario
from gas.lab.sweep import Grid, sweep
from gas.net import wire

GAME = """
import gas

class Vitals(gas.AttributeSet):
    mana = gas.Attribute(100)

def spending(amount):
    return gas.Effect(f"spend {amount}", modifiers=[gas.Modifier(Vitals.mana, "add", -amount)])

drain, dear, cheap = spending(10), spending(40), spending(20)
stun = gas.Effect("stun", duration=5, granted_tags=["State.Stunned"])

class Cast(gas.Ability):
    blocked_tags = ["State.Stunned"]
    cost = spending(30)

    async def activate(self):
        self.commit()

class Remote(gas.Ability):
    net = "server"
    input = "remote"

    async def activate(self):
        self.cue("Cue.Boom")

class Windup(gas.Ability):
    net = "server"

    async def activate(self):
        await self.wait(0.25)
        self.cue("Cue.Boom")

class Order(gas.Ability):
    net = "server"

    async def activate(self):
        self.owner.activate(Windup)
        await self.wait(0.4)

class Charge(gas.Ability):
    net = "server"
    input = "charge"

    async def activate(self):
        await self.wait_release()
        await self.wait(0.1)
        self.owner.apply(drain)

class Haggle(gas.Ability):
    async def activate(self):
        self.owner.apply(dear if self.owner.has_tag("State.Cursed") else cheap)
"""
CAST = """
load = ["game.py"]
duration = 1.0
{top}
[players.alice]
attributes = ["Vitals"]
abilities = ["Cast", "Remote", "Windup", "Order", "Charge", "Haggle"]
{alice}
"""
ON_SERVER = 'machine = "server"\n'


@pytest.fixture
def swept(tmp_path):
    def swept(*steps, top="", alice="", rtt=(0.2,), loss=(0,), seeds=1):
        text = CAST.format(top=top, alice=alice)
        text += "".join(f'[[step]]\nat = {at}\nplayer = "alice"\n{action}\n' for at, action in steps)
        (tmp_path / "game.py").write_text(GAME)
        (tmp_path / "cast.toml").write_text(text)
        cells = sweep(scenario.read(tmp_path / "cast.toml"), Grid(rtt=rtt, loss=loss, seeds=seeds))
        return cells if len(cells) > 1 else cells[0]

    return swept


def test_a_predicted_cast_is_seen_at_once_and_judged_a_round_trip_later(swept):
    cells = swept((0.5, 'activate = "Cast"'), rtt=(0.4, 0, 0.2))
    assert [cell.feedback for cell in cells] == [0, 0, 0]
    assert [cell.verdict for cell in cells] == pytest.approx([1 / 60, 0.2, 0.4])
    assert {(cell.inputs, cell.rejections, cell.corrections, cell.failed) for cell in cells} == {(1, 0, 0, 0)}


@pytest.mark.parametrize("action", ['activate = "Remote"', 'press = "remote"'])
def test_a_servers_ability_is_seen_a_round_trip_later_and_other_news_is_not_its_feedback(swept, action):
    cell = swept((0.5, action), (0.5, ON_SERVER + 'apply = "drain"'))
    assert cell.feedback == pytest.approx(0.2)
    assert cell.verdict is None


@pytest.mark.parametrize("ability", ["Windup", "Order"])
def test_an_unrelated_change_during_a_windup_is_not_its_feedback(swept, ability):
    cell = swept((0.1, f'activate = "{ability}"'), (0.3, ON_SERVER + 'apply = "drain"'))
    assert cell.feedback == pytest.approx(0.45)


@pytest.mark.parametrize("ticks", [-1, 0, 1])
def test_an_unrelated_change_in_the_tick_that_starts_an_ability_is_not_its_feedback(swept, ticks):
    cell = swept((0.1, 'activate = "Windup"'), (0.2 + ticks / 60, ON_SERVER + 'apply = "drain"'))
    assert cell.feedback == pytest.approx(0.45)


def test_a_release_is_answered_by_what_it_wakes_and_not_by_a_like_change_before_that(swept):
    cell = swept(
        (0.1, 'press = "charge"'), (0.3, 'release = "charge"'), (0.45, ON_SERVER + 'apply = "drain"')
    )
    assert (cell.unanswered, cell.feedback, cell.worst_feedback) == pytest.approx((0, 0.4, 0.5))


def test_the_mean_and_the_worst_are_over_all_inputs(swept):
    cell = swept(
        (0.1, 'activate = "Cast"'), (0.1, 'activate = "Remote"'), (0.15, 'activate = "Remote"'), seeds=2
    )
    assert (cell.inputs, cell.feedback, cell.worst_feedback) == pytest.approx((3, 0.4 / 3, 0.2))


def test_a_cast_is_rejected_only_where_the_stun_is_still_on_its_way(swept):
    near, far = swept((0.4, ON_SERVER + 'apply = "stun"'), (0.5, 'activate = "Cast"'), rtt=(0.1, 0.3))
    assert (near.rejections, near.corrections, near.unanswered, near.feedback) == (0, 0, 1, None)
    assert (far.rejections, far.corrections, far.unanswered, far.feedback) == (1, 1, 0, 0)


def test_a_confirmed_guess_at_the_wrong_price_is_a_correction(swept):
    cell = swept(
        (0.4, ON_SERVER + 'add_tag = "State.Cursed"\nreplicate = false'), (0.5, 'activate = "Haggle"')
    )
    assert (cell.rejections, cell.corrections) == (0, 1)


@pytest.mark.parametrize("at", [0.55, 0.59, 0.6])
def test_a_drain_that_meets_a_right_guess_is_no_correction(swept, at):
    assert swept((0.5, 'activate = "Cast"'), (at - 1 / 60, ON_SERVER + 'apply = "drain"')).corrections == 0


def test_a_verdict_that_comes_after_the_end_still_counts(swept):
    cell = swept((0.9, ON_SERVER + 'apply = "stun"'), (0.9, 'activate = "Cast"'), rtt=(0.4,))
    assert (cell.rejections, cell.verdict) == pytest.approx((1, 0.4))


def test_bytes_count_each_attempt_and_none_of_the_set_up(swept):
    drain = (0.5, ON_SERVER + 'apply = "drain"')
    idle, once, twice = (
        swept(rtt=(0,)),
        swept(drain, rtt=(0,)),
        swept((0.4, 'drop = "down"'), drain, rtt=(0,)),
    )
    assert (idle.bytes_up, idle.bytes_down) == (0, 0)
    assert twice.bytes_down == 2 * once.bytes_down > 0


def test_bytes_up_are_those_of_the_datagrams(swept):
    start = [2**28, 1, 1, 1, "Cast", 1, False]
    datagram = msgpack.packb([wire.INPUT, 2**28, 1, start])
    assert swept((0.5, 'activate = "Cast"'), rtt=(0,)).bytes_up == len(datagram)


def test_the_grid_replaces_a_players_own_latency_and_loss(swept):
    own = 'network = { preset = "bad", jitter = 0, up = { latency = 1, loss = 0.5 } }'
    assert swept((0.5, 'activate = "Cast"'), alice=own, seeds=3).worst_verdict == pytest.approx(0.2)


def test_loss_delays_verdicts_and_not_feedback_and_a_sweep_repeats(swept):
    clean, lossy = swept((0.5, 'activate = "Cast"'), loss=(0, 0.5), seeds=4)
    assert lossy.feedback == 0
    assert lossy.verdict > clean.verdict
    assert swept((0.5, 'activate = "Cast"'), loss=(0.5,), seeds=4) == lossy


def test_a_hosts_inputs_are_not_counted(swept):
    assert swept((0.5, 'activate = "Cast"'), top='host = "alice"').inputs == 0


def test_an_answer_that_is_held_for_good_has_no_delay(swept):
    cell = swept((0.4, 'hold = "down"'), (0.5, 'activate = "Cast"'))
    assert (cell.feedback, cell.verdict, cell.crash) == (0, None, None)
