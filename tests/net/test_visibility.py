"""Who is told of which actor, and what of it."""

import math
import random

import attrs
import pytest

import gas
from gas.lab import recording
from gas.net import Game, replication
from gas.scene import Scene
from tests.net.virtual import VirtualNetwork
from tests.release.test_binary_formats import walking_game


class Vitals(gas.AttributeSet):
    health = gas.Attribute(100)
    mana = gas.Attribute(100, min=0)
    threat = gas.Attribute(0)
    foe = gas.Replicated(None)


def adds(name, attribute, amount, duration=None, **settings):
    return gas.Effect(name, duration, modifiers=[gas.Modifier(attribute, "add", amount)], **settings)


stab = adds("stab", Vitals.health, -10, cues="Cue.Stab")
poison = gas.Effect("poison", 30, granted_tags="State.Poisoned", cues="Cue.Poison")


class Blast(gas.Ability):
    cost = adds("blast cost", Vitals.mana, -10)
    cooldown = gas.Effect("blast cooldown", 5, granted_tags="Cooldown.Blast")

    async def activate(self):
        self.commit()
        for actor in (await self.wait_target(gas.Sphere(radius=10))).actors:
            actor.apply(stab)


RULES = gas.Visibility(
    radius=30,
    hidden_by="State.Hidden",
    revealed_by="State.Revealed",
    team_only=[Vitals.mana, "Cooldown"],
    server_only=[Vitals.threat, "Marked"],
)


def parts(x, side=""):
    return [Vitals, gas.Placement(position=(x, 0)), gas.Team(side=side)]


@pytest.fixture
def lab():
    lab = gas.Lab(rtt=0.1, visibility=RULES)
    lab.join("ann", parts(0, "red"), [Blast])
    lab.join("ben", parts(5, "blue"), [Blast])
    yield lab
    lab.settle()
    assert lab.check() == []


@pytest.fixture
def ann(lab):
    return lab.players["ann"]


@pytest.fixture
def ben(lab):
    return lab.players["ben"]


def move(lab, actor, x):
    actor.server.set(gas.Placement.position, (x, 0))
    lab.settle()


def cues(lab, player):
    events = lab.trace.select(machine=player.name)
    return [(it.kind, it.name, *it.detail) for it in events if it.kind.startswith("cue.")]


def test_an_actor_comes_into_view_at_the_radius_and_leaves_past_the_margin(lab, ann):
    orc, seen = lab.spawn("orc", parts(40)), []
    for x in (30.1, 30, 33, 33.1, 31, 29):
        move(lab, orc, x)
        seen.append(ann.sees(orc))
    for x in (-5, -1):
        move(lab, ann, x)
        seen.append(ann.sees(orc))
    assert seen == [False, True, True, False, False, True, False, True]


def test_a_team_shares_what_it_sees_and_an_actor_with_no_place_is_seen_by_all(lab, ann, ben):
    ward, orc, score = lab.spawn("ward", parts(500, "red")), lab.spawn("orc", parts(510)), lab.spawn("score")
    assert [[it.sees(actor) for actor in (ward, orc, score)] for it in (ann, ben)] == [[1, 1, 1], [0, 0, 1]]
    ward.server.despawn()
    lab.settle()
    assert (ann.sees(orc), orc.seen_by(ann).alive, ward.seen_by(ann).alive) == (False, True, False)


def test_a_player_with_no_team_sees_by_all_its_actors():
    def on_join(player):
        for x in (0, 100):
            player.spawn(attributes=[gas.Placement(position=(x, 0))])

    lab = gas.Lab(game=Game(gas.Catalog(Vitals), on_join, visibility=RULES))
    ann = lab.join("ann")
    assert [ann.sees(lab.spawn("orc", parts(x))) for x in (10, 50, 110)] == [True, False, True]


def test_tags_hide_and_reveal_in_that_ticks_message():
    lab = gas.Lab(visibility=RULES)
    ann, ben, cy = (
        lab.join(name, parts(0, side)) for name, side in zip("abc", ["red", "blue", "red"], strict=True)
    )
    seen = []
    for change in (
        lambda: ann.server.add_tag("State.Hidden.Smoke"),
        lambda: ann.server.add_tag("State.Revealed"),
        lambda: ann.server.remove_tag("State.Revealed"),
        lambda: ann.server.set(gas.Team.side, "blue"),
    ):
        change()
        lab.step()
        seen.append((ben.sees(ann), cy.sees(ann)))
    assert seen == [(False, True), (True, True), (False, True), (True, False)]


def test_an_actor_comes_back_as_the_same_object_with_its_present_state(lab, ann, ben):
    copy, heard = ann.seen_by(ben), []
    for name in ("on_spawn", "on_despawn", "on_leave_view", "on_enter_view"):
        getattr(ben.world, name)(lambda actor, name=name: heard.append((name, actor.in_view)))
    copy.on_change(Vitals.health, lambda old, new: heard.append(new))
    ann.server.apply(poison)
    lab.settle()
    ann.server.add_tag("State.Hidden")
    for _ in range(2):
        ann.server.apply(stab)
        lab.settle()
    assert (copy.alive, copy[Vitals.health], copy in ben.world.actors) == (True, 100, False)

    ann.server.remove_tag("State.Hidden")
    lab.settle()

    assert heard == [("on_leave_view", False), ("on_enter_view", True), 80]
    assert copy in ben.world.actors
    assert cues(lab, ben) == [
        ("cue.add", "Cue.Poison"),
        ("cue.remove", "Cue.Poison"),
        ("cue.add", "Cue.Poison", "present"),
    ]


def test_secrets_follow_the_team(lab, ann, ben):
    ann.client.activate(Blast)
    ann.server.add_tag("Marked.ForDeath")
    lab.settle()
    copy, heard = ann.seen_by(ben), []
    assert (ann.client[Vitals.mana], ann.client.tags) == (90, ("Cooldown.Blast",))
    with pytest.raises(gas.UsageError, match=r"Vitals\.threat is a secret"):
        ann.client[Vitals.threat]

    for side in ("red", "blue", "red"):
        ben.server.set(gas.Team.side, side)
        lab.settle()
        if side == "red":
            copy.on_change(Vitals.mana, lambda old, new: heard.append(new))
            assert (copy[Vitals.mana], copy.tags, copy.stacks(Blast.cooldown)) == (90, ("Cooldown.Blast",), 1)
        else:
            assert (copy.tags, copy.effects()) == ((), [])
            with pytest.raises(gas.UsageError, match=r"Vitals\.mana is a secret"):
                copy[Vitals.mana]
    assert heard == []


def test_an_owner_gets_only_the_open_part_of_an_effect(lab, ann):
    modifiers = [
        gas.Modifier(Vitals.threat, "add", gas.SetByCaller("threat")),
        gas.Modifier(Vitals.health, "add", gas.FromAttribute(Vitals.threat)),
    ]
    ann.server.apply(
        gas.Effect("rage", 9, modifiers=modifiers, granted_tags=["Marked", "Angry"]), None, 1, {"threat": 7}
    )
    ann.server.apply(gas.Effect("mark", 9, granted_tags="Marked"))
    lab.settle()
    (rage,) = ann.client.effects()
    assert (ann.client[Vitals.health], ann.client.tags, dict(rage.spec.set_by_caller)) == (
        107,
        ("Angry",),
        {},
    )


def test_an_ability_that_touches_a_secret_is_predicted_without_it(lab, ann):
    class Taunt(gas.Ability):
        cost = gas.Effect(
            "taunt cost", modifiers=[gas.Modifier(it, "add", -1) for it in (Vitals.threat, Vitals.mana)]
        )
        blocked_tags = "Marked"

    ann.server.set_base(Vitals.threat, 5)
    ann.server.give(Taunt)
    lab.settle()
    ann.client.activate(Taunt)
    assert ann.client[Vitals.mana] == 99
    lab.settle()
    ann.server.add_tag("Marked")
    ann.client.on_reject((rejections := []).append)
    ann.client.activate(Taunt)
    lab.settle()
    assert (ann.server[Vitals.threat], [it.detail for it in rejections]) == (4, [""])


@attrs.frozen(kw_only=True)
class Ambush(gas.Context):
    leader: gas.AbilitySystem


def test_harm_from_a_hidden_attacker_has_no_attacker_until_it_is_seen():
    handlers, played = gas.CueHandlers(), []
    handlers.on("Cue.Stab")(played.append)
    lab = gas.Lab(visibility=RULES, cues=handlers)
    ben, rogue = lab.join("ben", parts(0)), lab.spawn("rogue", parts(99))
    for effect in (stab, poison):
        ben.server.apply(effect, rogue.server, context=Ambush(leader=rogue.server))
    ben.server.set(Vitals.foe, rogue.server)
    lab.settle()

    (cue,), (active,) = played, ben.client.effects()
    assert (cue.source, cue.context.instigator, ben.client[Vitals.foe]) == (None, None, None)
    assert (cue.context.leader.name, active.source.name, ben.client[Vitals.health]) == (
        "unknown",
        "unknown",
        90,
    )

    move(lab, rogue, 1)
    assert ben.client[Vitals.foe] is active.source is rogue.seen_by(ben)


def test_a_client_cannot_name_a_hidden_actor_and_its_area_spell_hits_one():
    lab = gas.Lab(visibility=RULES, sendable={"Event.Point": None})
    ann, rogue, targets = lab.join("ann", parts(0), [Blast]), lab.spawn("rogue", parts(1)), []
    ann.server.on_event("Event.Point", lambda event: targets.append(event.target))
    for _ in range(2):
        ann.client.send_event("Event.Point", target=rogue.seen_by(ann))
        lab.settle()
        rogue.server.add_tag("State.Hidden")
        lab.settle()
    ann.client.aim = (0, 0)
    ann.client.activate(Blast)
    lab.settle()
    assert (targets, rogue.server[Vitals.health]) == ([rogue.server, None], 90)


def test_an_actor_that_lives_for_less_than_a_tick_is_told_only_to_those_who_see_it(lab, ann):
    spawned = []
    ann.world.on_spawn(lambda actor: spawned.append(actor.name))
    for name, x, tag in [("near", 1, "Loud"), ("far", 99, "Loud"), ("hidden", 1, "State.Hidden")]:
        actor = lab.server.world.spawn(name, parts(x))
        actor.add_tag(tag)
        actor.despawn()
    lab.settle()
    assert spawned == ["near"]


def test_a_rule_of_the_games_own_is_asked_at_every_tick():
    walls = set()
    lab = gas.Lab(visibility=gas.Visibility(radius=30, rule=lambda viewer, actor: viewer.name not in walls))
    ann, orc = lab.join("ann", parts(0, "red")), lab.spawn("orc", parts(1))
    lab.spawn("ward", parts(2, "red"))
    seen = []
    for name in ("ann", "ward"):
        walls.add(name)
        lab.step()
        seen.append(ann.sees(orc))
    assert seen == [True, False]


def test_a_rule_that_raises_tells_nothing():
    lab = gas.Lab(visibility=gas.Visibility(rule=lambda viewer, actor: 1 / 0))
    ann = lab.join("ann")
    orc = lab.spawn("orc", wait=False)
    with pytest.raises(ZeroDivisionError):
        lab.step()
    assert not ann.sees(orc)


def test_a_player_who_comes_back_is_told_what_it_sees_now(lab, ann, ben):
    orc = lab.spawn("orc", parts(99))
    lab.drop(ann)
    ben.server.add_tag("State.Hidden")
    move(lab, orc, 1)
    lab.resume(ann)
    assert (ann.sees(orc), ann.sees(ben), ben.seen_by(ann).alive) == (True, False, True)


@pytest.mark.parametrize("rules", [None, gas.Visibility(radius=500)])
def test_a_join_is_spread_over_ticks_nearest_first(rules, monkeypatch):
    monkeypatch.setattr(replication, "_JOINING_PER_TICK", 80)
    lab = gas.Lab(visibility=rules)
    far, *_, near = [lab.spawn(f"orc {x}", parts(x), wait=False) for x in range(50, 0, -1)]
    near.server.set(Vitals.foe, far.server)
    ann, counts = lab.join("ann", parts(0), wait=False), []
    while not ann._client.joined:
        lab.step()
        places = sorted(it[gas.Placement.position][0] for it in ann.world.actors)
        assert places == list(range(len(places)))
        counts.append(len(places))
    assert counts[-6:] == [10, 20, 30, 40, 50, 51]
    assert near.seen_by(ann)[Vitals.foe] is far.seen_by(ann)


def test_a_long_join_over_the_real_transport_is_no_timeout(monkeypatch):
    monkeypatch.setattr(replication, "_JOINING_PER_TICK", 8)
    game, net = Game(gas.Catalog(Vitals), lambda player: player.spawn()), VirtualNetwork(rtt=0.1)
    host = net.host(game, timeout=1)
    for _ in range(300):
        host.server.world.spawn("orc")
    assert len(net.join(host, game).world.actors) == 301


def test_a_pawn_is_seen_as_its_controller_is_and_its_poses_follow():
    game = attrs.evolve(walking_game(), visibility=gas.Visibility(radius=600, hidden_by="State.Hidden"))
    lab = gas.Lab(game=game, rtt=0.1)
    ann, ben = lab.join("ann"), lab.join("ben")
    pawn = Scene.of(ann.server).pawn(ann.server)
    ann.server.add_tag("State.Hidden")
    lab.run(2)
    assert (ben.sees(ann), ben.sees(pawn.actor), len(Scene.of(ben.world).pawns)) == (False, False, 1)

    before = ben.down.bytes_sent
    ann.client.steer(forward=0.2)
    lab.run(1)
    assert ben.down.bytes_sent - before < 50

    ann.server.remove_tag("State.Hidden")
    ann.client.steer(forward=0)
    lab.run(1)
    assert Scene.of(ben.world).pawn(ann.seen_by(ben)).position == pytest.approx(pawn.position, abs=1)

    ann.client.steer(forward=1, yaw=180)
    lab.run(3)
    assert math.dist(pawn.position, Scene.of(ben.server).pawn(ben.server).position) > 700
    assert (ben.sees(ann), ben.sees(pawn.actor), lab.check()) == (False, False, [])


def test_a_lab_with_rules_is_recorded_and_replayed(tmp_path):
    with gas.Lab(visibility=RULES, record=tmp_path / "run.gasrec") as lab:
        lab.join("ben", parts(0))
        move(lab, lab.spawn("orc", parts(1)), 99)
    replayed = recording.replay(tmp_path / "run.gasrec", [Vitals, RULES])
    assert (replayed.same, "view.leave" in [it.kind for it in replayed.trace]) == (True, True)


@pytest.mark.parametrize("seed", range(10))
def test_clients_agree_with_the_rules_whatever_moves_hides_and_changes_side(seed):
    dice, lab = random.Random(seed), gas.Lab(rtt=0.1, loss=0.05, seed=seed, visibility=RULES)
    players = [
        lab.join(name, parts(20 * n, dice.choice(["red", ""])), [Blast]) for n, name in enumerate("abcd")
    ]
    world = lab.server.world
    steps = [
        lambda it: it.set(gas.Placement.position, (dice.randrange(120), 0)),
        lambda it: it.set(gas.Team.side, dice.choice(["red", "blue", ""])),
        lambda it: dice.choice([it.add_tag, it.remove_tag])(dice.choice(["State.Hidden", "State.Revealed"])),
        lambda it: it.apply(dice.choice([stab, poison, Blast.cooldown]), source=dice.choice(world.actors)),
        lambda it: it.set(Vitals.foe, dice.choice(world.actors)),
        lambda it: world.spawn("orc", parts(dice.randrange(120)), replication=dice.choice(["full", "mixed"])),
        lambda it: it.name == "orc" and it.despawn(),
    ]
    for _ in range(15):
        away = dice.choice(players) if dice.random() < 0.3 else None
        if away:
            lab.drop(away)
        for _ in range(12):
            dice.choice(steps)(dice.choice(world.actors))
            lab.run(dice.choice([0, 0, 0.02]))
        if away:
            lab.resume(away)
        lab.settle()
        assert lab.check() == []


class Limited(gas.AttributeSet):
    most = gas.Attribute(9)
    value = gas.Attribute(1, max=most)


@pytest.mark.parametrize(
    "settings",
    [
        {"radius": 0},
        {"radius": "far"},
        {"margin": -1},
        {"rule": 3},
        {"team_only": [3]},
        {"server_only": Limited.most},
    ],
)
def test_bad_rules_are_refused(settings):
    with pytest.raises(gas.DefinitionError):
        gas.Visibility(**settings)


class Probe(gas.Ability):
    async def activate(self):
        for actor in (await self.wait_target(gas.Sphere(radius=1, range=20))).actors:
            actor.add_tag("State.Struck")


@pytest.mark.parametrize(("aim", "is_hit"), [((5, 0), False), ((10, 0), True)])
def test_an_aim_meets_a_hidden_actor_where_it_is_now(aim, is_hit):
    lab = gas.Lab(rtt=0.2, visibility=gas.Visibility(hidden_by="Hidden"))
    ben, orc = lab.join("ben", [gas.Placement], [Probe]), lab.spawn("orc", [gas.Placement(position=(5, 0))])
    orc.server.add_tag("Hidden")
    lab.run(1)
    orc.server.set(gas.Placement.position, (10, 0))
    lab.run(0.3)
    ben.client.aim = aim
    ben.client.activate(Probe)
    lab.settle()
    assert orc.server.has_tag("State.Struck") == is_hit


@pytest.mark.parametrize(
    ("seconds_later", "aim", "is_hit"),
    [(0, (5, 0), True), (0, (10, 0), False), (0.2, (5, 0), False), (0.2, (10, 0), True)],
)
def test_an_actor_that_has_just_hidden_is_met_where_the_client_still_showed_it(seconds_later, aim, is_hit):
    lab = gas.Lab(rtt=0.2, visibility=gas.Visibility(hidden_by="Hidden"))
    ben, orc = lab.join("ben", [gas.Placement], [Probe]), lab.spawn("orc", [gas.Placement(position=(5, 0))])
    lab.run(1)
    orc.server.add_tag("Hidden")
    orc.server.set(gas.Placement.position, (10, 0))
    lab.run(seconds_later)
    ben.client.aim = aim
    ben.client.activate(Probe)
    lab.settle()
    assert orc.server.has_tag("State.Struck") == is_hit


class Doors(gas.SightRule):
    """It hides whoever has `Vitals`, from the viewers that are shut in."""

    def __init__(self):
        self.shut, self.asked, self.news = set(), [], []

    def __call__(self, viewer, actor):
        self.asked.append((viewer.name, actor.name))
        return viewer.name not in self.shut

    def covers(self, actor):
        return actor.has_attributes(Vitals)

    def changed(self, world, actors):
        news, self.news = self.news, []
        return news


@pytest.mark.parametrize("radius", [None, 30])
def test_a_sight_rule_is_asked_only_about_what_it_says_has_changed(radius):
    lab = gas.Lab(visibility=gas.Visibility(radius=radius, rule=(rule := Doors())))
    ann, ben = lab.join("ann", parts(0, "red")), lab.join("ben", parts(0, "red"))
    orc, imp, rock = (
        lab.spawn("orc", parts(1)),
        lab.spawn("imp", parts(1)),
        lab.spawn("rock", [gas.Placement]),
    )
    assert sorted(rule.asked) == [("ann", "imp"), ("ann", "orc"), ("ben", "imp"), ("ben", "orc")]

    def asked_after(*news):
        rule.asked, rule.news = [], news
        lab.run(0.1)
        return rule.asked

    rule.shut = {"ann", "ben"}
    assert asked_after() == []
    assert asked_after((ann.server, orc.server)) == [("ann", "orc")]
    assert ann.sees(orc)
    assert asked_after(ben.server) == [("ben", "orc"), ("ben", "imp")]
    assert (ann.sees(orc), ben.sees(imp), ann.sees(rock)) == (False, True, True)
    ann.server.despawn()
    lab.step()
    assert not ben.sees(imp)


def test_what_a_sight_rule_does_not_cover_is_sent_to_a_player_with_no_actor():
    lab = gas.Lab(visibility=gas.Visibility(rule=Doors()))
    ann, _, _ = lab.join("ann"), lab.spawn("rock"), lab.spawn("orc", [Vitals])
    ann.server.despawn()
    lab.settle()
    assert [it.name for it in ann.world.actors] == ["rock"]


def test_when_a_sight_rule_fails_to_say_what_changed_every_pair_is_asked_again():
    lab = gas.Lab(visibility=gas.Visibility(rule=(rule := Doors())))
    ann, orc = lab.join("ann"), lab.spawn("orc", [Vitals])
    rule.shut, rule.news = {"ann"}, None
    with pytest.raises(TypeError):
        lab.step()
    lab.step()
    assert not ann.sees(orc)


def test_a_cue_just_before_hiding_is_seen_and_one_just_after_is_not():
    class Vanish(gas.Ability):
        async def activate(self):
            self.cue("Cue.Smoke")
            self.owner.add_tag("State.Hidden")
            self.cue("Cue.Sneak")

    lab = gas.Lab(rtt=0.1, visibility=gas.Visibility(hidden_by="State.Hidden"))
    alice, bob = lab.join("alice", abilities=[Vanish]), lab.join("bob")
    alice.client.activate(Vanish)
    lab.settle()
    assert [it.name for it in lab.trace.select(machine="bob", kind="cue.execute")] == ["Cue.Smoke"]
    assert (bob.sees(alice), lab.check()) == (False, [])
