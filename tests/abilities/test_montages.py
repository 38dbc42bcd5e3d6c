import pytest

import gas

SWING = gas.Montage(
    "swing", 1.0, notifies={"hit": 0.4, "recover": 0.8}, sections={"wind up": 0, "strike": 0.3, "rest": 0.6}
)


class Swing(gas.Ability):
    blocked_tags = ["Stunned"]

    async def activate(self):
        playing = self.play(SWING)
        await playing.notify("hit")
        self.cue("Cue.Hit")
        await playing


def position(actor):
    playing = gas.Animation.playing(actor)
    return playing and pytest.approx(playing.position)


def swinging(**options):
    lab = gas.Lab(rtt=0.2, **options)
    alice, bob = lab.join("alice", [gas.Animation], [Swing]), lab.join("bob")
    lab.restart_clock()
    return lab, alice, bob


def times(lab, machine, kind):
    return [round(event.time, 3) for event in lab.trace.select(machine=machine, kind=kind)]


def test_it_starts_at_once_for_the_owner_and_its_notify_fires_on_both_sides():
    lab, alice, _ = swinging()
    alice.client.activate(Swing)
    assert gas.Animation.playing(alice.client) == ("swing", 0, 1)
    lab.run(1.5)
    arrived = times(lab, "server", "montage.play")[0]
    assert times(lab, "alice", "montage.play") == [0]
    assert times(lab, "alice", "montage.notify") == times(lab, "alice", "cue.execute") == [0.4]
    assert times(lab, "server", "montage.notify") == [pytest.approx(arrived + 0.4, abs=1e-3)]
    assert times(lab, "alice", "ability.end") == [1]
    assert position(alice.client) is None
    assert lab.check() == []


@pytest.mark.parametrize("host", [None, "alice", "bob"])
def test_others_see_it_from_its_start_and_in_step_with_its_cues(host):
    lab, alice, bob = swinging(host=host)
    alice.client.activate(Swing)
    while not times(lab, bob.machine, "cue.execute"):
        lab.step()
    assert gas.Animation.playing(alice.seen_by(bob)).position == pytest.approx(0.4, abs=0.02)


def test_one_who_joins_halfway_is_in_step():
    lab, alice, bob = swinging()
    alice.client.activate(Swing)
    lab.run(0.2)
    late = lab.join("late")
    assert gas.Animation.playing(alice.seen_by(late)).position == position(alice.seen_by(bob))
    assert gas.Animation.playing(alice.seen_by(late)).position > 0.3


def test_a_rejection_stops_it_and_nobody_else_saw_it():
    lab, alice, _ = swinging()
    alice.server.add_tag("Stunned")
    alice.client.activate(Swing)
    lab.run(0.3)
    assert position(alice.client) is None
    assert times(lab, "bob", "montage.play") == []


def test_a_cancel_stops_it_at_once_for_her_and_then_for_everyone():
    lab, alice, bob = swinging()
    alice.client.activate(Swing)
    lab.run(0.3)
    alice.client.cancel(Swing)
    assert position(alice.client) is None
    lab.run(0.3)
    assert position(alice.client) is position(alice.seen_by(bob)) is None
    assert not lab.trace.select(kind="montage.notify")
    assert len(times(lab, "alice", "montage.play")) == len(times(lab, "alice", "montage.stop")) == 1


def test_it_stops_when_its_ability_ends_first():
    class Feint(gas.Ability):
        async def activate(self):
            self.play(SWING)
            await self.wait(0.3)

    lab, alice, bob = swinging()
    alice.server.give(Feint)
    lab.settle()
    alice.client.activate(Feint)
    lab.run(0.3)
    for _ in range(20):
        assert position(alice.client) is None
        lab.step()
    assert position(alice.seen_by(bob)) is None


def test_a_loop_of_plays_is_predicted_throughout():
    class Flurry(gas.Ability):
        async def activate(self):
            for _ in range(3):
                await self.play(SWING, section="strike", rate=2).notify("hit")

    lab, alice, _ = swinging(loss=0.05)
    alice.server.give(Flurry)
    lab.settle()
    lab.restart_clock()
    alice.client.activate(Flurry)
    assert position(alice.client) == 0.3
    lab.run(1)
    assert times(lab, "alice", "montage.play") == [0, 0.05, 0.1]
    assert len(times(lab, "server", "montage.notify")) == 3
    assert lab.check() == []


def test_one_that_starts_outside_any_window_still_shows_at_once_for_its_owner():
    class Dance(gas.Ability):
        async def activate(self):
            for _ in range(3):
                await self.play(SWING, rate=2)

    lab, alice, _ = swinging()
    alice.server.give(Dance)
    lab.settle()
    alice.client.activate(Dance)
    for tick in range(70):
        assert position(alice.client) == tick % 30 / 30
        lab.step()
    alice.client.cancel(Dance)
    for _ in range(30):
        assert position(alice.client) is None
        lab.step()


def test_a_section_ends_where_the_next_begins():
    assert [SWING.span(it) for it in (None, "strike", "rest")] == [(0, 1), (0.3, 0.6), (0.6, 1)]


@pytest.mark.parametrize(
    ("sets", "section", "notify", "message"),
    [
        ([], None, "hit", "give it the set gas.Animation"),
        ([gas.Animation], "strik", "hit", "no section 'strik'; did you mean 'strike'"),
        ([gas.Animation], "rest", "hit", "this part of 'swing' has no notify 'hit'"),
    ],
)
def test_a_mistake_is_named(sets, section, notify, message):
    class Wrong(gas.Ability):
        async def activate(self):
            await self.play(SWING, section=section).notify(notify)

    with pytest.raises(gas.UsageError, match=message):
        gas.World().spawn("hero", sets, [Wrong]).activate(Wrong)


def test_a_notify_beyond_the_end_is_refused():
    with pytest.raises(gas.DefinitionError, match="'hit' is at 2 s, and the montage lasts 1"):
        gas.Montage("swing", 1, notifies={"hit": 2})


@pytest.mark.parametrize(("patience", "ends"), [(0.3, 0.3), (0.5, 0.4)])
def test_a_notify_can_be_given_a_timeout_like_any_task(patience, ends):
    class Hurried(gas.Ability):
        async def activate(self):
            await self.timeout(patience, self.play(SWING).notify("hit"))
            self.cue("Cue.Done")

    lab = gas.Lab(rtt=0.2)
    alice = lab.join("alice", [gas.Animation], [Hurried])
    alice.client.activate(Hurried)
    lab.run(1.5)
    for machine in ("alice", "server"):
        (start,), (end,) = times(lab, machine, "ability.activate"), times(lab, machine, "ability.end")
        assert (end - start, len(times(lab, machine, "cue.execute"))) == (pytest.approx(ends, abs=0.02), 1)
    assert (lab.trace.select(kind="key.reject"), lab.check()) == ([], [])
