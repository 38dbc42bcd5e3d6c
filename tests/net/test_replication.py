import enum
import pickle
import struct

import attrs
import pytest

import gas
from tests.game import Fireball, Vitals, change, doing, haste, history, names, tag_history, verdicts

MODES = ["full", "mixed", "minimal"]


def sent_to(player):
    return b"".join(message.data for message in player.down.messages)


@pytest.mark.parametrize(("mode", "hers", "theirs"), [("full", 1, 1), ("mixed", 1, 0), ("minimal", 1, 0)])
def test_the_mode_decides_who_is_sent_effects_and_everyone_gets_the_rest(lab, mode, hers, theirs):
    alice, bob = lab.join("alice", [Vitals], replication=mode), lab.join("bob")

    alice.server.apply(haste)
    lab.settle()

    for player, stacks in ((alice, hers), (bob, theirs)):
        seen = alice.seen_by(player)
        assert (seen.stacks(haste), b"haste" in sent_to(player)) == (stacks, bool(stacks))
        assert seen.remaining(haste) == pytest.approx(3 * stacks, abs=0.05)
        assert (seen[Vitals.speed], seen.base(Vitals.speed)) == (550, 500)
        assert seen.has_tag("State.Hasted")
        assert names(lab, player.name, "cue.add") == ["Cue.Haste"]


def test_players_are_mixed_and_the_servers_own_actors_minimal(lab):
    alice, slime = lab.join("alice"), lab.spawn("slime")
    assert (alice.client.replication, slime.seen_by(alice).replication) == ("mixed", "minimal")


@pytest.mark.parametrize("mode", MODES)
def test_an_owner_only_attribute_is_never_sent_to_anyone_else(lab, mode):
    alice, bob = lab.join("alice", [Vitals], replication=mode), lab.join("bob")

    alice.server.set_base(Vitals.gold, 0x7A7B)
    alice.server.apply(change(Vitals.gold, 0x7C7D, duration=5, name="loan"))
    lab.settle()
    late = lab.join("carol")

    assert alice.client[Vitals.gold] == 0x7A7B + 0x7C7D
    for player in (bob, late):
        assert not any(secret in sent_to(player) for secret in (b"gold", b"\x7a\x7b", b"\x7c\x7d"))
        with pytest.raises(gas.UsageError, match="owner-only"):
            alice.seen_by(player)[Vitals.gold]


def test_a_meta_attribute_is_never_sent(lab):
    class Armored(Vitals):
        damage = gas.Attribute(0, meta=True)

        def after_execute(self, executed):
            self.owner.add_base(Vitals.health, -self.damage)

    alice = lab.join("alice", [Armored])
    alice.server.apply(change(Armored.damage, 25, name="hit"))
    lab.settle()

    assert (alice.client[Vitals.health], alice.client[Armored.damage]) == (75, 0)
    assert b"damage" not in sent_to(alice)


def test_a_clamp_holds_on_every_machine_and_in_every_callback(lab):
    alice, bob = lab.join("alice", [Vitals(speed=600)]), lab.join("bob")
    heard = [history(system, Vitals.speed) for system in (alice.server, alice.client, alice.seen_by(bob))]

    boost = alice.server.apply(change(Vitals.speed, 900, duration=gas.INFINITE))
    lab.settle()
    alice.server.remove(boost)
    lab.settle()

    assert heard == [[1000, 600]] * 3


def test_an_idle_game_sends_nothing_either_way(lab):
    alice = lab.join("alice", [Vitals], [Fireball])
    lab.spawn("slime", [Vitals]).server.apply(change(Vitals.speed, 5, duration=100))
    alice.client.activate(Fireball)
    lab.run(5)
    before = (alice.up.bytes_sent, alice.down.bytes_sent)

    lab.run(10)

    assert (alice.up.bytes_sent, alice.down.bytes_sent) == before


def test_a_tick_makes_one_message_which_holds_only_what_changed(lab):
    alice = lab.join("alice")
    slimes = [lab.spawn(f"slime {number}", [Vitals]) for number in range(20)]
    slimes[-1].server.set_base(Vitals.mana, 1)  # so that the name has been sent
    lab.settle()
    before = len(alice.down.messages)

    for slime in slimes[:2]:
        for value in range(50):
            slime.server.set_base(Vitals.mana, value)
    slimes[2].server.set_base(Vitals.mana, 100)
    lab.settle()

    (message,) = alice.down.messages[before:]
    assert len(message.fields[3:]) == 2
    assert len(message.data) < 25


def test_a_default_is_not_sent_and_a_value_can_return_to_it(lab):
    class Boss(Vitals):
        mana = gas.Attribute(500, min=0)

    alice, boss = lab.join("alice"), lab.spawn("boss", [Boss])
    assert b"Vitals.mana" not in sent_to(alice)
    for mana in (500, 100, 500):
        boss.server.set_base(Vitals.mana, mana)
        lab.settle()
        assert boss.seen_by(alice)[Vitals.mana] == mana


def test_a_message_is_applied_whole_before_any_callback_runs(lab):
    alice, slime = lab.join("alice", [Vitals]), lab.spawn("slime", [Vitals])
    seen = []
    alice.client.on_change(
        Vitals.health,
        lambda old, new: seen.append(
            (
                alice.client[Vitals.mana],
                alice.client.has_tag("State.Hurt"),
                slime.seen_by(alice)[Vitals.health],
            )
        ),
    )

    alice.server.set_base(Vitals.health, 1)
    alice.server.set_base(Vitals.mana, 2)
    alice.server.add_tag("State.Hurt")
    slime.server.set_base(Vitals.health, 3)
    lab.settle()

    assert seen == [(2, True, 3)]


def test_a_late_joiner_finds_a_running_cue_present_and_hears_no_past_one_shot():
    phases = []
    handlers = gas.CueHandlers({"Cue": lambda cue: phases.append((cue.tag, cue.phase))})
    lab = gas.Lab(rtt=0.2, cues=handlers)
    slime = lab.spawn("slime", [Vitals])
    slime.server.apply(gas.Effect("burn", 10, cues="Cue.Burn"))
    lab.run(4)

    bob = lab.join("bob", wait=False)
    lab.run(5 / 60)
    slime.server.apply(change(Vitals.health, -40, cues="Cue.Hit"))  # in the very tick in which he arrives
    lab.run(7)

    assert slime.seen_by(bob)[Vitals.health] == 60
    assert phases == [("Cue.Burn", "present"), ("Cue.Burn", "remove")]
    assert lab.trace.select(machine="bob", kind="cue.remove")[0].time == pytest.approx(10.1, abs=0.02)


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("predicted", [True, False])
@pytest.mark.parametrize("owner", ["host", "alice"])
def test_host_owner_and_observer_each_get_one_add_and_one_remove(mode, predicted, owner):
    lab = gas.Lab(rtt=0.2, host="host")
    quicken = doing(lambda it: it.owner.apply(haste))
    players = {
        name: lab.join(name, [Vitals], [quicken], replication=mode) for name in ("host", "alice", "bob")
    }

    if predicted:
        players[owner].client.activate(quicken)
    else:
        players[owner].server.apply(haste)
    lab.run(4)

    for machine in ("server", "alice", "bob"):
        heard = [event.kind for event in lab.trace.select(machine=machine, name="Cue.Haste")]
        assert heard == ["cue.add", "cue.remove"]


@pytest.mark.parametrize("gap", [0, 0.05])
@pytest.mark.parametrize("seed", range(5))
def test_a_brief_cue_is_added_and_then_removed_on_a_link_that_reorders(seed, gap):
    lab = gas.Lab(rtt=0.1, jitter=0.05, reordering=0.5, loss=0.2, seed=seed)
    alice = lab.join("alice", [Vitals])
    lab.join("bob")

    alice.server.apply(haste)
    lab.run(gap)
    alice.server.remove(haste)
    lab.settle()

    for machine in ("alice", "bob"):
        heard = [event.kind for event in lab.trace.select(machine=machine, name="Cue.Haste")]
        assert heard == ["cue.add", "cue.remove"]


def test_no_cue_is_lost_however_many_a_tick_has(lab):
    alice = lab.join("alice", [Vitals])
    for number in range(500):
        alice.server.apply(gas.Effect(f"spark {number}", cues=f"Cue.Spark{number}"))
    lab.settle()
    assert names(lab, "alice", "cue.execute") == [f"Cue.Spark{number}" for number in range(500)]


def test_a_clients_own_tags_add_to_the_servers_count(lab):
    alice = lab.join("alice")
    for _ in range(5):
        alice.client.add_tag("State.Marked")
    alice.server.add_tag("State.Marked")
    lab.settle()
    assert (alice.client.tag_count("State.Marked"), alice.server.tag_count("State.Marked")) == (6, 1)

    alice.server.remove_tag("State.Marked")
    lab.settle()
    assert (alice.client.tag_count("State.Marked"), alice.server.tag_count("State.Marked")) == (5, 0)


def test_a_loose_tag_added_in_a_window_is_replaced_by_the_servers(lab):
    mark = doing(lambda it: it.owner.add_tag("State.Marked"))
    alice = lab.join("alice", abilities=[mark])
    counts = tag_history(alice.client, "State.Marked")

    alice.client.activate(mark)
    lab.settle()
    alice.server.remove_tag("State.Marked")
    lab.settle()

    assert counts == [1, 0]


def test_the_server_can_keep_a_loose_tag_to_itself(lab):
    alice = lab.join("alice")
    alice.server.add_tag("Suspect", replicate=False)
    lab.settle()
    assert (alice.server.has_tag("Suspect"), b"Suspect" in sent_to(alice)) == (True, False)


def test_a_name_is_sent_once_and_is_a_number_after_that(lab):
    alice = lab.join("alice", [Vitals])
    for _ in range(3):
        alice.server.apply(haste)
        lab.settle()
    assert sent_to(alice).count(b"haste") == 1


def test_equal_definitions_are_one_and_different_ones_cannot_share_a_name(lab):
    alice = lab.join("alice", [Vitals])
    alice.server.apply(gas.Effect("ward", 5))
    lab.settle()
    assert alice.client.stacks(gas.Effect("ward", 5)) == 1

    with pytest.raises(gas.DefinitionError, match="two different effect definitions are named 'ward'"):
        alice.server.apply(gas.Effect("ward", 6))
    assert gas.Lab().spawn("another game").server.apply(gas.Effect("ward", 6))


def test_an_ability_crosses_the_wire_under_the_name_that_it_sets(lab):
    class Renamed(gas.Ability):
        name = "Blink"

    alice = lab.join("alice", abilities=[Renamed])
    alice.client.activate(Renamed)
    lab.settle()
    assert names(lab, "server", "ability.activate") == ["Blink"]
    assert b"Renamed" not in sent_to(alice)


class Element(enum.Enum):
    FIRE = 1
    ICE = 2


@attrs.frozen
class Wound:
    element: Element
    by: gas.AbilitySystem
    at: tuple[float, float]


@attrs.frozen(kw_only=True)
class ShotContext(gas.Context):
    wound: Wound


def test_a_games_own_context_reaches_every_machine_with_its_types_and_actors():
    seen = []
    lab = gas.Lab(rtt=0.2, cues=gas.CueHandlers({"Cue.Shot": seen.append}))
    alice, bob = lab.join("alice", [Vitals]), lab.join("bob")

    context = ShotContext(wound=Wound(Element.ICE, bob.server, (1.5, 2.0)))
    alice.server.apply(gas.Effect("shot", 5, cues="Cue.Shot"), bob.server, context=context)
    lab.settle()

    assert [cue.context.wound for cue in seen] == [
        Wound(Element.ICE, bob.seen_by(player), (1.5, 2.0)) for player in (alice, bob)
    ]
    (active,) = alice.client.effects()
    assert active.spec.context_as(ShotContext).instigator is bob.seen_by(alice)


def test_a_sendable_event_takes_its_typed_payload_to_the_server():
    lab = gas.Lab(rtt=0.2, sendable={"Event.Wound": Wound})
    alice, bob = lab.join("alice"), lab.join("bob")
    heard = []
    alice.server.on_event("Event", lambda event: heard.append(event.payload_as(Wound)))

    alice.client.send_event("Event.Wound", Wound(Element.FIRE, bob.seen_by(alice), (0.0, 1.0)))
    lab.settle()

    assert heard == [Wound(Element.FIRE, bob.server, (0.0, 1.0))]


def test_what_cannot_be_sent_is_refused_to_its_caller_and_never_pickled(lab, monkeypatch):
    monkeypatch.delattr(pickle, "dumps")
    alice = lab.join("alice", [Vitals])
    with pytest.raises(gas.UsageError, match="cannot be sent"):
        alice.server.apply(haste, context=gas.Context(causer=object()))
    assert alice.server.effects() == []


def test_a_starting_value_that_is_not_in_the_catalog_is_refused_at_the_spawn():
    class Chest(gas.AttributeSet):
        held = gas.Replicated(None)

    @attrs.frozen
    class Gem:
        carats: int = 1

    server = gas.net.Server(gas.net.Game(gas.Catalog(Chest)), seed=0)
    with pytest.raises(gas.DefinitionError, match="'Gem' is not in the game's catalog"):
        server.world.spawn("chest", [Chest(held=Gem())])
    server.tick()
    assert server.world.actors == ()
    assert "Gem" in gas.Catalog(Chest(held=Gem())).names("type")


def test_an_actor_that_can_no_longer_be_sent_stops_neither_the_tick_nor_the_others(lab):
    alice, slime = lab.join("alice", [Vitals]), lab.spawn("slime", [Vitals])
    causers = []
    alice.server.apply(haste, context=gas.Context(causer=causers))
    causers.append(object())
    slime.server.set_base(Vitals.mana, 5)
    with pytest.raises(gas.UsageError, match="cannot be sent"):
        lab.step()
    alice.server.remove(haste)
    lab.settle()
    assert slime.seen_by(alice)[Vitals.mana] == 5


def test_a_replicated_field_is_predicted_undone_and_seen_by_others(lab):
    def fire(ability):
        ability.owner.set(Vitals.ammo, ability.owner[Vitals.ammo] - 1)
        ability.plain = getattr(ability, "plain", 0) + 1
        plain.append(ability.plain)

    plain, shoot = [], doing(fire)
    alice, bob = lab.join("alice", [Vitals], [shoot]), lab.join("bob")
    ammo = history(alice.client, Vitals.ammo)

    alice.client.activate(shoot)
    lab.settle()
    alice.server.add_tag("State.Stunned")
    alice.client.activate(shoot)
    lab.settle()

    assert (ammo, verdicts(lab)) == ([29, 28, 29], ["confirm", "blocked_tags"])
    assert alice.seen_by(bob)[Vitals.ammo] == 29
    assert plain == [1, 1, 2]  # the client's, the server's, and the client's again: never shared or undone


def test_a_replicated_field_refuses_a_mutable_value(lab):
    with pytest.raises(gas.UsageError, match="immutable"):
        lab.spawn("crate", [Vitals]).server.set(Vitals.ammo, [1])


def test_attribute_sets_that_come_and_go_replicate(lab):
    alice = lab.join("alice")
    alice.server.add_attributes(Vitals(mana=7))
    lab.settle()
    assert alice.client[Vitals.mana] == 7

    alice.server.remove_attributes(Vitals)
    lab.settle()
    assert not alice.client.has_attributes(Vitals)


def test_every_machine_hears_once_of_each_set_that_an_actor_gains(lab):
    class Belt(gas.AttributeSet):
        potions = gas.Replicated(0)

    alice = lab.join("alice")
    heard = {lab.server.world: [], alice.world: []}
    for world, log in heard.items():
        world.on_spawn(lambda actor, log=log: log.append(actor.name))
        world.on_attributes(lambda home, log=log: log.append((type(home), getattr(home, "potions", None))))
    slime = lab.spawn("slime", [Vitals]).server
    slime.add_attributes(Belt(potions=3))
    lab.settle()
    slime.set(Belt.potions, 2)
    slime.remove_attributes(Vitals)
    lab.settle()
    assert list(heard.values()) == [["slime", (Vitals, None), (Belt, 3)]] * 2


def test_a_despawn_reaches_every_machine_with_the_last_values_and_ends_the_cues(lab):
    alice, slime = lab.join("alice"), lab.spawn("slime", [Vitals])
    slime.server.apply(haste)
    lab.settle()

    slime.server.set_base(Vitals.health, 0)
    slime.server.despawn()
    lab.settle()

    seen = slime.seen_by(alice)
    assert (seen.alive, seen[Vitals.health], seen.tags) == (False, 0, ())
    assert names(lab, "alice", "cue.remove") == ["Cue.Haste"]
    assert alice.world.actors == (alice.client,)


def test_a_listen_host_predicts_nothing_and_shows_cues_where_a_dedicated_server_does_not():
    def handled(host):
        shown = []
        lab = gas.Lab(rtt=0.2, host=host, cues=gas.CueHandlers({"Cue.Fireball.Cast": shown.append}))
        alice = lab.join("alice", [Vitals], [Fireball])
        alice.client.activate(Fireball)
        lab.run(1)
        assert names(lab, "server", "cue.execute") == ["Cue.Fireball.Cast", "Cue.Fireball.Release"]
        return [cue.target.is_authority for cue in shown], len(lab.trace.select(kind="key.open"))

    assert handled(host="alice") == ([True], 0)
    assert handled(host=None) == ([False], 4)


def test_two_games_in_one_process_may_each_have_their_own_effect_of_one_name():
    labs = [gas.Lab(rtt=0.2), gas.Lab(rtt=0.2)]
    players = [lab.join("alice", [Vitals]) for lab in labs]

    for lab, alice, amount in zip(labs, players, (10, 20), strict=True):
        alice.server.apply(change(Vitals.speed, amount, name="boost", duration=5))
        lab.settle()

    assert [alice.client[Vitals.speed] for alice in players] == [510, 520]


@pytest.mark.parametrize("mode", MODES)
def test_nobody_else_sees_what_abilities_a_player_has(lab, mode):
    ambush = doing(lambda it: it.cue("Cue.Rustle"), "Ambush")
    alice, bob = lab.join("alice", abilities=[ambush], replication=mode), lab.join("bob")

    alice.client.activate(ambush)
    lab.settle()

    assert (alice.client.abilities, alice.seen_by(bob).abilities) == ((ambush,), ())
    assert names(lab, "bob", "cue.execute") == ["Cue.Rustle"]


def test_a_cue_handler_that_raises_on_a_client_disturbs_neither_her_prediction_nor_her_connection(caplog):
    lab = gas.Lab(rtt=0.2, cues=gas.CueHandlers({"Cue": lambda cue: 1 / 0}))
    alice, bob = lab.join("alice", [Vitals], [Fireball]), lab.join("bob")

    assert alice.client.activate(Fireball)
    lab.run(1)

    assert (verdicts(lab), alice.left, bob.left) == (["confirm", "confirm"], None, None)
    assert alice.client[Vitals.speed] == alice.seen_by(bob)[Vitals.speed] == 550
    assert "ZeroDivisionError" in caplog.text


def test_the_owners_data_reaches_the_server_with_its_types_and_the_servers_own_actors():
    class Strike(gas.Ability):
        async def activate(self):
            victim = self.owner.world.actors[0]
            given.append(await self.from_owner(Wound, lambda: Wound(Element.ICE, victim, (1.5, 2.0))))

    given, lab = [], gas.Lab(rtt=0.2, catalog=gas.Catalog(Wound))
    slime, alice = lab.spawn("slime"), lab.join("alice", abilities=[Strike])

    alice.client.activate(Strike)
    lab.settle()

    assert given == [Wound(Element.ICE, it, (1.5, 2.0)) for it in (slime.seen_by(alice), slime.server)]


@pytest.mark.parametrize("mode", MODES)
def test_what_an_effect_captured_of_an_owner_only_attribute_is_sent_to_nobody_else(lab, mode):
    secret = 1234.56789
    gold = gas.FromAttribute(Vitals.gold, snapshot=True, coefficient=0)
    envy = gas.Effect("envy", duration=5, modifiers=[gas.Modifier(Vitals.speed, "add", gold)])
    interest = gas.FromAttribute(Vitals.mana, coefficient=secret)
    loan = gas.Effect("loan", duration=5, modifiers=[gas.Modifier(Vitals.gold, "add", interest)])
    alice = lab.join("alice", [Vitals(gold=secret)], replication=mode)
    bob = lab.join("bob", [Vitals], replication=mode)

    bob.server.apply(envy, source=alice.server)
    alice.server.apply(loan)
    lab.settle()

    assert struct.pack(">d", secret) in sent_to(alice)
    assert struct.pack(">d", secret) not in sent_to(bob)
    assert struct.pack(">d", secret * 100) not in sent_to(bob)


def test_a_clients_own_tag_neither_inhibits_nor_removes_the_servers_effects(lab):
    calm = change(Vitals.speed, 10, name="calm", duration=5, active_if=gas.none_of("State.Menu"))
    ward = change(Vitals.speed, 1, name="ward", duration=5, remove_if="State.Menu")
    alice = lab.join("alice", [Vitals])
    alice.server.apply(calm)
    alice.server.apply(ward)
    lab.settle()

    alice.client.add_tag("State.Menu")

    assert alice.client[Vitals.speed] == 511


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("host", [None, "alice", "bob"])
def test_what_one_player_does_to_another_is_cued_once_on_each_machine(host, mode):
    slow = change(Vitals.speed, -100, duration=1, cues="Cue.Slow")
    hit = change(Vitals.health, -5, cues="Cue.Hit")

    def strike(ability):
        [victim] = [actor for actor in ability.owner.world.actors if actor.name == "bob"]
        victim.apply(slow)
        victim.apply(hit)
        ability.cue("Cue.Mark", target=victim)

    ability = doing(strike)
    lab = gas.Lab(rtt=0.2, loss=0.2, host=host, seed=3)
    alice = lab.join("alice", [Vitals], [ability], replication=mode)
    bob = lab.join("bob", [Vitals], replication=mode)

    alice.client.activate(ability)
    lab.run(3)
    lab.settle()

    for machine in ("server", alice.machine, bob.machine):
        assert sorted(names(lab, machine, "cue.execute")) == ["Cue.Hit", "Cue.Mark"]
        assert names(lab, machine, "cue.add") == names(lab, machine, "cue.remove") == ["Cue.Slow"]
