"""Settling, checking and drawing a lab in which things move."""

import math

import pytest

import gas
from gas._base.trace import TraceEvent
from gas.lab.page.arrows import arrows_of
from gas.lab.page.content import content_of
from gas.lab.page.rows import rows_of
from gas.lab.timeline import draw_timeline
from gas.scene import Scene
from gas.scene.entities import Entity
from gas.scene.mover import CapsuleMover
from gas.scene.pawn_entity import PawnEntity
from tests.lab.yard import Walker, reloading, walker


@pytest.fixture
def meet(yard_levels):
    def meet(start="west", abilities=(), **network):
        lab = gas.Lab(space=yard_levels, **({"rtt": 0.2} | network))
        alice = lab.join("alice", [Walker(start=start)], abilities, sets=[walker])
        return lab, alice, lab.join("bob")

    return meet


def thing(actor):
    return Scene.of(actor).thing(actor)


def test_settle_waits_for_steering_that_has_not_been_sent(meet):
    lab, alice, _ = meet()
    lab.settle()
    alice.client.steer(yaw=90)
    lab.settle()
    assert thing(alice.server).view[0] == pytest.approx(90, abs=0.1)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("how", ["place", "teleport"])
def test_settle_waits_until_every_machine_shows_where_the_server_put_things(meet, how, seed):
    lab, alice, bob = meet(loss=0.3, seed=seed)
    crate = lab.actor("crate")
    lab.run(3)
    getattr(thing(alice.server), how)((0, 200, 0))
    thing(crate.server).place((900, 900, 40))
    lab.settle()
    for player in (alice, bob):
        assert math.dist(thing(alice.seen_by(player)).position, (0, 200, 0)) < 1
        assert math.dist(thing(crate.seen_by(player)).position, (900, 900, 40)) < 2


def test_settle_does_not_wait_for_a_pawn_or_a_platform_to_stop(meet):
    lab, alice, bob = meet()
    alice.client.steer(forward=-1, yaw=90)
    lab.run(0.3)
    before, there = lab.time, thing(alice.server).position
    lab.settle()
    assert lab.time - before < 0.6
    assert thing(alice.seen_by(bob)).position[1] <= there[1] + 1


def test_a_lab_that_cannot_settle_names_the_motion_that_was_not_seen(meet):
    lab, alice, bob = meet()
    alice.client.steer(forward=1)
    lab.run(0.3)
    bob.down.hold(lambda message: not message.reliable)
    with pytest.raises(gas.lab.LabTimeout, match="bob has not seen alice move"):
        lab.settle(timeout=0.6)


@pytest.mark.parametrize("start", ["west", "deck"])
@pytest.mark.parametrize("network", [{}, {"rtt": 0.5, "loss": 0.2, "jitter": 0.05}])
def test_the_checker_is_silent_at_every_moment_of_right_moves_and_montages(meet, start, network):
    lab, alice, _ = meet(start, **network)
    for tick in range(300):
        if tick in (0, 20 if start == "deck" else 100):
            alice.client.steer(forward=0 if tick else 1)
        if tick in (30, 200):
            alice.client.press("reload")
            alice.client.release("reload")
        if tick == 150:
            thing(alice.server).launch((0, 30, 200))
            thing(lab.actor("crate").server).push((9000, 0, 0))
        lab.step()
        assert lab.check() == []


@pytest.mark.parametrize(
    ("deaf", "method", "found"),
    [
        (CapsuleMover, "receive", ("alice", "alice")),
        (PawnEntity, "receive", ("bob", "alice")),
        (Entity, "receive", ("alice", "crate")),
    ],
)
def test_a_thing_that_stays_elsewhere_on_a_client_is_a_disagreement(meet, monkeypatch, deaf, method, found):
    lab, alice, _ = meet()
    monkeypatch.setattr(deaf, method, lambda *arguments, **keywords: None)
    thing(alice.server).place((0, 200, 0))
    thing(lab.actor("crate").server).place((900, 900, 40))
    lab.run(1)
    finding = lab.check()[0]
    assert (finding.kind, finding.machine, finding.actor) == ("disagreement", *found)
    assert ("and at [0, 200, 0] on the server" in finding.message) == (finding.actor == "alice")


def test_an_owner_who_runs_on_while_the_server_has_her_at_rest_is_a_disagreement(meet, monkeypatch):
    lab, alice, _ = meet()
    monkeypatch.setattr(CapsuleMover, "receive_controls", lambda *arguments: None)
    monkeypatch.setattr(CapsuleMover, "receive", lambda *arguments: None)
    alice.client.steer(forward=0.2, yaw=-60)
    lab.run(4.5)
    assert [(it.kind, it.machine) for it in lab.check()] == [("disagreement", "alice")]


class OwnerPlays(gas.Ability):
    async def activate(self):
        if self.is_local:
            self.play(reloading)
        await self.wait(0.6)


class LocalPlays(gas.Ability):
    net = "local"

    async def activate(self):
        await self.play(reloading)


class ServerPlays(gas.Ability):
    async def activate(self):
        if self.is_authority:
            self.play(reloading)
        await self.wait(0.6)


@pytest.mark.parametrize(
    ("ability", "words"),
    [
        (OwnerPlays, "in a branch that only the client runs, so nobody else sees it"),
        (LocalPlays, "a local ability never runs on the server"),
        (ServerPlays, None),
    ],
)
def test_a_montage_is_wrong_on_the_client_alone_and_right_on_the_server_alone(meet, ability, words):
    lab, alice, _ = meet(abilities=[ability])
    alice.client.activate(ability)
    lab.run(1.2)
    assert bool(lab.trace.select(machine="bob", kind="montage.play")) == (words is None)
    findings = lab.check()
    assert [it.kind for it in findings] == ["client_only"] * bool(words)
    for finding in findings:
        assert finding.message.startswith(f"{ability.name} plays the montage reloading")
        assert words in finding.message


@pytest.fixture
def busy(meet):
    lab, alice, _ = meet()
    lab.restart_clock()
    alice.client.press("reload")
    for tick in range(90):
        alice.client.steer(forward=0.2, yaw=tick)
        if tick == 25:
            alice.server.cancel("Ability.Reload")
            thing(alice.server).place((0, 200, 0))
        lab.step()
    return lab


def test_the_timeline_shows_corrections_and_montages(busy):
    text = draw_timeline(busy, width=160)
    for words in (
        "? +montage reloading",
        "? notify shell in",
        "-montage reloading",
        "~ CORRECTED by ",
        "~ corrected",
    ):
        assert words in text


def test_poses_and_a_stream_of_steering_are_no_news_on_the_page(busy):
    arrows = [it for link in busy._sim.links for it in arrows_of(busy._sim, link)]
    idle, news = ([it.words for it in arrows if (it.tone == "idle") == wanted] for wanted in (True, False))
    assert min(idle.count("poses"), idle.count("steer")) > 20
    assert sum("steer" in words for words in news) == 1
    assert len(news) < 20
    assert "unreadable" not in news


def test_the_page_leaves_out_the_fields_that_only_carry_motion(busy):
    texts = content_of(busy, ())["texts"]
    assert "Avatar.start" in texts
    assert not {"Avatar._last_word", "Avatar.pawn", "Animation._montage"} & set(texts)


def test_a_montages_span_ends_at_its_length_or_a_stop_or_the_next_montage():
    story = [(0, "play", "a"), (0.5, "notify", "n"), (2, "play", "a"), (2.5, "stop", "a")]
    story += [(3, "play", "a"), (3.2, "play", "b")]
    details = {"play": {"seconds": 1}, "notify": {"montage": "a"}, "stop": {}}
    events = [
        TraceEvent(at, "server", f"montage.{how}", "x", name, None, False, details[how])
        for at, how, name in story
    ]
    assert [(it.name, it.spans, it.marks) for it in rows_of(events, ["plain"] * 6)] == [
        ("a", [[0, -1, 1], [2, 3, 2.5], [4, -1, 3.2]], [1]),
        ("b", [[5, -1, 4.2]], []),
    ]
