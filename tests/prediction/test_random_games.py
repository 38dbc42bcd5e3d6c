"""Random abilities, effects and server-side changes over random networks. Each seed is a whole game."""

import os
from collections import Counter
from random import Random

import pytest

import gas

SEEDS = range(int(os.environ.get("GAS_TEST_SEEDS", "60")))
TAGS = ["State.A", "State.A.Deep", "State.B", "State.C"]
TIMES = [0.05, 0.1, 0.25, 1 / 3, 0.5, 0.77, 1.0]


class Stats(gas.AttributeSet):
    most = gas.Attribute(100, min=1)
    health = gas.Attribute(100, min=0, max=most)
    mana = gas.Attribute(200, min=0)
    speed = gas.Attribute(500, min=0, max=900)
    shots = gas.Replicated(0)


NUMBERS = [Stats.most, Stats.health, Stats.mana, Stats.speed]


class Game:
    """A set of definitions drawn from a seed. `calm` leaves out all that a client cannot predict."""

    def __init__(self, random, calm):
        self.random = random
        self.calm = calm
        self.effects = []
        self.abilities = []
        for number in range(8):
            self.effects.append(self.effect(number))
        self.lasting = [effect for effect in self.effects if effect.duration is not None]
        for number in range(5):
            self.abilities.append(self.ability(number))

    def some(self, choices, chance=0.3):
        return [self.random.choice(choices)] if choices and self.random.random() < chance else []

    def modifier(self):
        pick = self.random.choice
        op = pick(["add", "add", "multiply", "compound", "add_final", "override"])
        amount = pick([0.5, 1.1, 1.5]) if op in ("multiply", "compound") else pick([-20, -7.5, 5, 30])
        if self.random.random() < 0.1:
            return gas.Modifier(
                Stats.speed, "add", gas.FromAttribute(Stats.mana, of="target", coefficient=0.1)
            )
        return gas.Modifier(pick(NUMBERS), op, amount, target_tags=self.some(TAGS, 0.1) or None)

    def effect(self, number):
        random, some = self.random, self.some
        fields = {
            "modifiers": [self.modifier() for _ in range(random.randrange(3))],
            "cues": some(["Cue.Shared", f"Cue.Effect{number}"], 0.6),
            "removes": some(TAGS, 0.1) or None,
            "on_apply": some(self.effects, 0.1),
        }
        if number < 2 or random.random() < 0.7:
            fields |= {"duration": random.choice(TIMES), "granted_tags": some(TAGS[:3], 0.6)}
            fields |= {"active_if": gas.none_of("State.C") if random.random() < 0.2 else None}
            fields |= {"remove_if": some(["State.C"], 0.1) or None}
            if random.random() < 0.25:
                fields |= {"period": random.choice(TIMES), "predictable": self.calm or random.random() < 0.5}
            if random.random() < 0.4:
                fields["stacking"] = gas.Stacking(
                    limit=random.randint(1, 3),
                    refresh=random.random() < 0.7,
                    expiry=random.choice(["clear", "one"]),
                    deny_overflow=random.random() < 0.3,
                )
            if not self.calm:
                fields["on_expire"] = some(self.effects, 0.1)
        return gas.Effect(f"effect {number}", **fields)

    def action(self, number):
        pick = self.random.choice
        effect, lasting, tag = pick(self.effects), pick(self.lasting), pick(TAGS)
        other = pick(self.abilities) if self.abilities else None
        cue = f"Cue.Ability{number}.{pick('XY')}"
        actions = [
            lambda it: it.cue(cue),
            lambda it: it.cue(cue),
            lambda it: it.owner.apply(effect),
            lambda it: it.owner.apply(effect),
            lambda it: it.owner.remove(lasting),
            lambda it: it.owner.remove(lasting, 1),
            lambda it: it.hold(tag),
            lambda it: it.hold(lasting),
            lambda it: it.hold_cue("Cue.Held"),
            lambda it: it.owner.add_tag(tag),
            lambda it: it.owner.remove_tag(tag),
            lambda it: it.owner.set(Stats.shots, it.owner[Stats.shots] + it.random.randrange(9)),
            lambda it: it.owner.adjust(lasting, remaining=0.3),
            lambda it: it.owner.send_event("Event.Poke"),
            lambda it: other and it.owner.activate(other),
            lambda it: other and it.owner.cancel(other),
        ]
        if not self.calm:
            actions += [
                lambda it: it.is_authority and it.owner.apply(effect),
                lambda it: it.is_authority or it.cue(cue),
                lambda it: it.is_authority and it.owner[Stats.shots] % 2 and it.reject("odd"),
                lambda it: it.is_authority and it.reject("never", cancel=False),
                lambda it: it.owner.world.actors[0].apply(effect),
            ]
        return pick(actions)

    def ability(self, number):
        random, some = self.random, self.some
        first = [self.action(number) for _ in range(random.randrange(4))]
        pauses = ["time", "time", "release"] + ([] if self.calm else ["event", "bare"])
        later = [
            (random.choice(pauses), random.choice(TIMES), [self.action(number) for _ in range(2)])
            for _ in range(random.randrange(3))
        ]
        last = [] if self.calm else some([self.action(number)])

        async def activate(self):
            try:
                self.commit()
                for action in first:
                    action(self)
                for pause, seconds, actions in later:
                    if pause == "release":
                        await self.timeout(seconds, self.wait_release())
                    elif pause == "event":
                        await self.timeout(seconds, self.wait_event("Event.Poke"))
                    else:
                        await self.wait(seconds)
                    if pause == "bare":
                        actions[0](self)
                        continue
                    async with self.prediction_window():
                        for action in actions:
                            action(self)
            finally:
                for action in last:
                    action(self)

        cooldown = gas.Effect(f"cooldown {number}", random.choice(TIMES), granted_tags=f"Cooldown.N{number}")
        fields = {
            "activate": activate,
            "input": f"button {number}",
            "tags": f"Ability.N{number}",
            "owned_tags": some(TAGS),
            "blocked_tags": some(TAGS),
            "cancels": some([f"Ability.N{other}" for other in range(5)]),
            "cost": gas.Effect(
                f"cost {number}", modifiers=[gas.Modifier(Stats.mana, "add", -random.randrange(9))]
            ),
            "cooldown": cooldown,
            "charges": random.choice([1, 1, 2]),
            "repeat": random.random() < 0.2,
            "triggers": some(["Event.Poke", gas.Trigger("State.B", "gained")], 0 if self.calm else 0.2),
            "instancing": random.choice(["per_actor", "per_actor", "per_activation"]),
            "net": "predicted"
            if self.calm
            else random.choice(["predicted"] * 4 + ["server", "server_initiated"]),
        }
        return type(f"Ability{number}", (gas.Ability,), fields)

    def play(self, lab, players, steps=40):
        random, pick = self.random, self.random.choice
        for _ in range(steps):
            player, ability, effect, tag = pick(players), pick(self.abilities), pick(self.effects), pick(TAGS)
            client, server = player.client, player.server
            moves = [(client.activate, ability), (client.cancel, ability)]
            moves += [(client.press, ability.input), (client.release, ability.input)] * 2
            if not self.calm:
                moves += [(server.apply, effect), (server.remove, effect), (server.add_tag, tag)]
                moves += [(server.remove_tag, tag), (server.cancel, ability), (server.activate, ability)]
                moves += [(server.send_event, "Event.Poke"), (server.add_base, Stats.mana, -60)]
                moves += [
                    pick([(server.revoke, ability), (server.give, ability), (lab.outage, random.random())])
                ]
            action, *arguments = pick(moves)
            action(*arguments)
            lab.run(pick([0, 0, 0.02, 0.05, 0.1, 0.3]))
        for player in players:
            for ability in self.abilities:
                player.client.release(ability.input)


def stop_everything(lab, players, game):
    """Abilities can keep each other going for ever, and then the network is never quiet."""
    for player in players:
        for ability in game.abilities:
            player.server.revoke(ability)
    lab.run(6)
    lab.settle()


def view(system):
    return [system[it] for it in [*NUMBERS, Stats.shots]], [
        (tag, system.tag_count(tag)) for tag in system.tags
    ]


def cues(lab, machine, actor, kind):
    return Counter(event.name for event in lab.trace.select(machine=machine, actor=actor.name, kind=kind))


@pytest.mark.parametrize("seed", SEEDS)
def test_once_the_network_is_quiet_every_machine_agrees(seed):
    random = Random(seed)
    game = Game(random, calm=False)
    lab = gas.Lab(
        rtt=random.choice([0, 0.05, 0.2, 0.6]),
        jitter=random.choice([0, 0.03, 0.1]),
        loss=random.choice([0, 0.05, 0.3]),
        duplication=random.choice([0, 0.2]),
        reordering=random.choice([0, 0.2]),
        host=random.choice([None, None, "alice"]),
        seed=seed,
    )
    mode = random.choice(["mixed", "mixed", "full", "minimal"])
    players = [lab.join(name, [Stats], game.abilities, replication=mode) for name in ("alice", "bob")]

    game.play(lab, players)
    lab.set_network("perfect")
    stop_everything(lab, players, game)

    for actor in players:
        played = cues(lab, "server", actor, "cue.execute")
        for player in players:
            assert view(actor.seen_by(player)) == view(actor.server)
            assert actor.seen_by(player).effects() == []
            assert cues(lab, player.machine, actor, "cue.add") == cues(
                lab, player.machine, actor, "cue.remove"
            )
            seen = cues(lab, player.machine, actor, "cue.execute")
            if player is actor:
                assert seen >= played
            else:
                assert seen == played
                assert cues(lab, player.machine, actor, "cue.add") == cues(lab, "server", actor, "cue.add")
    for machine in {"server", *(player.machine for player in players)}:
        kinds = Counter(event.kind for event in lab.trace.select(machine=machine))
        assert kinds["ability.activate"] == kinds["ability.end"] + kinds["ability.cancel"]
        assert kinds["effect.apply"] == kinds["effect.remove"]
    assert [it for it in lab.check() if "fault in gas" in it.message or it.kind == "disagreement"] == []
    assert_one_verdict_for_each_key(lab)
    assert_no_cue_twice_for_one_key(lab)


def assert_one_verdict_for_each_key(lab):
    stories = {}
    for event in lab.trace:
        if event.kind.startswith("key."):
            stories.setdefault(event.key, {}).setdefault(event.machine, []).append(event.kind)
    for key, story in stories.items():
        assert story["server"] in (["key.open", "key.confirm"], ["key.open", "key.reject"])
        assert story[key.partition(":")[0]] == story["server"]


def assert_no_cue_twice_for_one_key(lab):
    """An owner sees the server's cues and her own wrong guesses, which the verdicts list, and no more."""
    for player in lab.players.values():
        mine, servers = (
            Counter(
                it.name
                for it in lab.trace.select(machine=machine, kind="cue.execute")
                if "Ability" in it.name
            )
            for machine in (player.machine, "server")
        )
        events = lab.trace.select(machine=player.machine)
        guesses = Counter(name for event in events for name in event.detail.get("owner_only", ()))
        assert mine <= servers + guesses


@pytest.mark.parametrize("seed", SEEDS)
def test_left_in_peace_a_client_lives_exactly_what_the_server_later_does(seed):
    random = Random(seed)
    game = Game(random, calm=True)
    lab = gas.Lab(rtt=random.choice([0, 0.1, 0.3]), jitter=random.choice([0, 0.03]), seed=seed)
    alice = lab.join("alice", [Stats], game.abilities)

    game.play(lab, [alice])
    lab.run(12)

    def story(machine):
        told = lab.trace.select(machine=machine)
        return [
            (event.kind, event.name, event.detail.get("new"))
            for event in told
            if not event.kind.startswith("key.") and event.kind != "ability.fail"
        ]

    assert story("alice") == story("server")
    assert lab.check() == []
