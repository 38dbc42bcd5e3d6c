"""What a player may not know makes no difference to the bytes that the player is sent."""

import random

import pytest

import gas
from gas._core.effects.spec import Spec
from gas._state.codec import pack
from gas.lab import assert_no_leak
from gas.net import items, ranges, replication, secrets, sight
from gas.net import server as serving
from gas.net.aliases import template_of
from tests.net.test_visibility import RULES, Blast, Vitals, adds, parts, poison, stab

drain = adds("drain", Vitals.mana, gas.SetByCaller("amount"), cues="Cue.Drain")
mark = gas.Effect("mark", 0.3, granted_tags="Marked.ForDeath")
taunt = adds("taunt", Vitals.threat, gas.SetByCaller("amount"), 0.3)
glow = gas.Effect("glow", 0.2, granted_tags="State.Glowing", cues="Cue.Glow")


def story(seed):
    """Ben watches a guard, and is stabbed from the dark. The secret seeds all that he may not know."""

    def play(secret):
        shown, hidden = random.Random(seed), random.Random(f"{seed} {secret}")
        lab = gas.Lab(rtt=0.1, loss=0.05, seed=seed, visibility=RULES)
        world = lab.server.world
        ben, ann = lab.join("ben", parts(0, "blue"), [Blast]), lab.join("ann", parts(200, "red"), [Blast])
        guard = world.spawn("guard", parts(25, "red"), replication="full")
        scout = world.spawn("scout", parts(90, "red"), replication="full")
        lurker = world.spawn("lurker", parts(20, "red"), replication="full")
        lurker.add_tag("State.Hidden")
        ann.client.aim, ben.client.aim = (200, 0), (0, 0)

        def unseen():
            return hidden.choice([ann.server, scout, lurker])

        def amount():
            return {"amount": -hidden.randrange(1, 5)}

        open_steps = [
            lambda: ben.client.activate(Blast),
            lambda: guard.apply(glow),
            lambda: ben.server.apply(stab, source=unseen(), context=gas.Context()),
            lambda: ben.server.apply(poison, source=unseen()),
            lambda: guard.apply(drain, set_by_caller=amount()),
            lambda: guard.cue(f"Cue.Shout{shown.randrange(9)}"),
            lambda: world.spawn("imp", parts(shown.randrange(20))).despawn(after=0.3),
            lambda: guard.set(gas.Placement.position, (shown.randrange(20, 40), 0)),
        ]
        secret_steps = [
            lambda: ann.client.activate(Blast),
            lambda: unseen().apply(hidden.choice([stab, poison, glow])),
            lambda: unseen().cue(f"Cue.Whisper{hidden.randrange(9)}"),
            lambda: scout.set(gas.Placement.position, (hidden.randrange(34, 90), 0)),
            lambda: world.spawn("ward", parts(99)).despawn(after=hidden.random()),
            lambda: guard.apply(hidden.choice([Blast.cooldown, mark])),
            lambda: guard.add_base(Vitals.mana, -1),
            lambda: hidden.choice([guard, ben.server]).apply(taunt, set_by_caller=amount()),
            lambda: ben.server.apply(mark),
            lambda: ben.server.add_tag("Marked"),
            lambda: guard.cue("Cooldown.Ready"),
        ]
        for _ in range(40):
            for _ in range(hidden.randrange(3)):
                hidden.choice(secret_steps)()
            shown.choice(open_steps)()
            lab.run(0.05)
        lab.run(2)
        assert lab.check() == []
        return lab

    return play


@pytest.mark.parametrize("seed", range(12))
def test_nothing_leaks(seed):
    assert_no_leak(story(seed), "ben", 1, 2)


def censor_only(**kept):
    def init(self, audience, given, real=secrets.Censor.__init__):
        real(self, audience, given._replace(**kept))

    return (secrets.Censor, "__init__", init)


def with_serials(self, state, serials, real=secrets.Censor._censor_effects):
    self._free = [it for it in state.effects if it not in self._sent]
    return real(self, state, serials)


def with_magnitude(self, tag, phase, target, magnitude):
    return gas.Cue(tag, phase, target, self.source, magnitude)


def sharing_numbers(self, peer, is_joining, real=replication.Replicator.add_viewer):
    real(self, peer, is_joining)
    self.viewers[peer].aliases._names = next(iter(self.viewers.values())).aliases._names


def with_ids(self, known):
    data = self.data
    for actor, (_, blank, *_) in self.mentions:
        data = (
            data
            if actor in known
            else data.replace(template_of(pack(blank)), pack(actor.id).replace(b"%", b"%%"))
        )
    return data


def never_hidden(self, subject, rules, real=sight.Sight._read):
    real(self, subject, rules)
    subject.is_hidden = False


LEAKS = {
    "a hidden actor": (sight.Sight, "_read", never_hidden),
    "a far actor": (ranges, "distance", lambda one, other: 0),
    "an attacker": (items.Item, "for_one_who_knows", with_ids),
    "an attribute": censor_only(members=frozenset()),
    "a tag": censor_only(tags=frozenset()),
    "an effect": (secrets.Censor, "_effect", lambda self, record: record),
    "a cue": (replication, "is_secret", lambda tag, secrets: False),
    "a cue's magnitude": (Spec, "_cue", with_magnitude),
    "the count of effects": (secrets.Censor, "_censor_effects", with_serials),
    "the count of names": (replication.Replicator, "add_viewer", sharing_numbers),
    "the count of actors": (serving, "UncountableIds", lambda runtime, key: runtime.actors.choose_id),
}


@pytest.mark.parametrize("leak", LEAKS)
def test_a_planted_leak_is_caught(leak, monkeypatch):
    monkeypatch.setattr(*LEAKS[leak])
    monkeypatch.setattr(gas.Lab, "check", lambda self: [])
    with pytest.raises(AssertionError, match="ben can tell two secrets apart"):
        [assert_no_leak(story(seed), "ben", 1, 2) for seed in range(4)]


@pytest.mark.parametrize("leak", ["a hidden actor", "a far actor"])
def test_the_checker_finds_an_actor_that_a_client_may_not_know(leak, monkeypatch):
    monkeypatch.setattr(*LEAKS[leak])
    with pytest.raises(AssertionError, match="ben is told of"):
        story(0)(1)


def test_a_games_own_leak_is_shown_with_its_cause():
    def play(code):
        lab = gas.Lab(visibility=RULES)
        lab.join("ben", parts(0))
        lab.spawn("door", parts(1)).server.cue("Cue.Click", magnitude=code)
        lab.run(1)
        return lab

    with pytest.raises(
        AssertionError, match=r"With 7, the player is sent .*\n +door: play Cue.Click \(magnitude 7\)"
    ):
        assert_no_leak(play, "ben", 4, 4, 7)
    codes = iter(range(1, 9))
    with pytest.raises(gas.UsageError, match="not deterministic"):
        assert_no_leak(lambda _: play(next(codes)), "ben", 1, 2)
    with pytest.raises(gas.UsageError, match="remote player named 'bob'"):
        assert_no_leak(play, "bob", 1, 2)


def test_a_field_that_goes_from_one_hidden_actor_to_another_is_no_news():
    class Mind(gas.AttributeSet):
        foe = gas.Replicated(None)

    def play(second):
        lab = gas.Lab(rtt=0.1, visibility=RULES)
        ben, world = lab.join("ben", parts(0, "blue")), lab.server.world
        near, *far = (world.spawn(f"imp {x}", parts(x)) for x in (5, 200, 300))
        guard = world.spawn("guard", [*parts(10), Mind(foe=far[0])])
        for foe in (far[0], far[second], near):
            guard.set(Mind.foe, foe)
            lab.run(0.5)
        assert [it[Mind.foe].name for it in ben.world.actors if it.name == "guard"] == [near.name]
        return lab

    assert_no_leak(play, "ben", 0, 1)
