from pathlib import Path

import attrs
import pytest

import gas
from abilities import shooter
from abilities.classes import choose_class, class_of
from abilities.death import Death, restart
from abilities.death.respawning import AwaitOwner, Respawn, ResumeInput
from abilities.inventory import Inventory
from abilities.tools import Tools
from abilities.weapons import WEAPONS, Loadout, load_weapon
from abilities.weapons.weapon import DATA
from attributes import Mobility, Tags, Vitals
from effects import deal_damage
from gas.net import Client, Server
from gas.scene import Box, Scene
from tests.kit.damage.yard import pawn_of

YARD = Path(__file__).with_name("yard.toml")
INPUTS = [
    "fire",
    "aim",
    "reload",
    "swap",
    "drop",
    "kick",
    "grab",
    "flashlight",
    "night_vision",
    "totem",
    "interact",
]

pytestmark = pytest.mark.gas_lab(space=shooter.levels(YARD))


def belongings(actor):
    loadout = Loadout.of(actor)
    return (
        Inventory.of(actor).items,
        loadout.magazines,
        loadout.weapon.name,
        set(actor.abilities) - {Respawn, AwaitOwner, ResumeInput},
    )


def tap(actor, name):
    actor.press(name)
    actor.release(name)


@pytest.mark.gas_networks("average", host="alice")
def test_two_players_fight_die_and_respawn_with_the_starting_items(lab):
    alice, bob = (
        lab.join(name, **shooter.outfit(start=at))
        for name, at in [("alice", "alice"), ("bob", "facing alice")]
    )
    lab.run(0.6)
    at_first = belongings(alice.client)
    for winner, loser in [(alice, bob), (bob, alice)]:
        for name in ("flashlight", "swap"):
            tap(loser.client, name)
        lab.run(0.6)
        tap(loser.client, "fire")
        lab.run(0.3)
        assert 0 < winner.server[Vitals.health] < 100
        winner.client.press("fire")
        lab.run(1)
        winner.client.release("fire")
        assert loser.seen_by(winner).has_tag(Tags.DEAD)
        assert Inventory.of(loser.server).items == {}

        lab.run(Death.settings.wait + 0.5)
        assert belongings(loser.client) == belongings(loser.server) == at_first
        assert (loser.client[Vitals.health], loser.client[Tools.flashlight]) == (100, False)
        winner.server.set_base(Vitals.health, 100)


def test_nothing_that_she_presses_between_death_and_her_new_pawn_does_anything(lab):
    alice = lab.join("alice", **shooter.outfit())
    lab.run(0.6)
    deal_damage(alice.server, 1000)
    lab.run(Death.settings.wait)
    assert pawn_of(alice.server) is None
    started = []
    alice.server.on_ability(None, lambda change: started.append(change) if change.kind == "commit" else None)
    for name in [*INPUTS, "jump", "crouch", "sprint"]:
        tap(alice.server, name)
    assert started == []


def test_a_change_of_class_brings_its_numbers_and_its_items_alone(lab):
    alice = lab.join("alice", **shooter.outfit())
    lab.run(0.6)
    alice.client.press("fire")
    lab.run(0.3)
    alice.client.release("fire")
    choose_class(alice.server, "heavy")
    lab.run(1.5)
    me = alice.client
    assert (me[Vitals.health], me[Vitals.armor], me[Mobility.move_speed]) == (150, 60, 510)
    assert [weapon.name for weapon in Loadout.of(me).carried] == ["rocket launcher", "flamethrower", "melee"]
    tap(me, "fire")
    lab.run(0.3)
    assert Loadout.of(alice.server).rounds + Loadout.of(alice.server).reserve == 9


class Wire:
    backlog = 0

    def __init__(self):
        self.sent = []

    def send(self, data, reliable):
        self.sent.append(data)

    def deliver(self, receiver):
        while self.sent:
            receiver.receive(self.sent.pop(0))


def connect(game, clients_game=None):
    """A real server and client, which know only what is in the game's catalog."""
    errors, up, down = [], Wire(), Wire()
    server = Server(game, seed=0, on_error=errors.append)
    player, client = server.connect(down), Client("alice", up, clients_game or game)

    def run(seconds):
        for _ in range(round(seconds * 60)):
            client.flush()
            up.deliver(player)
            server.tick()
            down.deliver(client)
            client.tick()

    run(0.6)
    return client, player, run, errors


def test_a_file_of_classes_can_change_the_soldier_and_give_her_a_weapon_of_the_games_own(tmp_path):
    class Armory(Loadout):
        weapons = (attrs.evolve(WEAPONS["pistol"], name="revolver"),)

    text = '[classes.soldier]\nhealth = 200\nitems = { revolver = 1, "revolver ammo" = 6 }'
    (path := tmp_path / "classes.toml").write_text(text)
    client, player, run, errors = connect(shooter.game(YARD, offered=shooter.load_classes(path, Armory)))
    (me,), (there,) = client.actors, player.actors
    tap(me, "fire")
    run(0.2)
    assert (errors, me[Vitals.health], Loadout.of(there).magazines) == ([], 200, {"revolver": 5})


@pytest.mark.parametrize(
    ("old", "new"), [("rate = 600", "rate = 900"), ("head = 2.0", "head = 3.0"), ("[1, 3.0]", "[1, 0.5]")]
)
def test_a_client_with_another_weapon_file_is_refused_when_it_joins(tmp_path, old, new):
    def game_with(text):
        (path := tmp_path / "rifle.toml").write_text(text)

        class Armory(Loadout):
            weapons = (load_weapon(path),)

        return shooter.game(YARD, definitions=[Armory])

    text = (DATA / "rifle.toml").read_text()
    assert connect(game_with(text), game_with(text + "# a comment"))[0].left is None
    assert "Armory is not the same" in connect(game_with(text), game_with(text.replace(old, new)))[1].left


def test_the_game_plays_every_feature_with_its_strict_catalog():
    client, player, run, errors = connect(shooter.game(YARD))
    (me,), (there,), scene = client.actors, player.actors, Scene.of(player.world)
    scene.pawn(there).teleport((1000, 820, 0), yaw=90)
    run(0.3)
    for name in ["kick", "sprint", "totem", "flashlight", "night_vision", "reload", "drop"]:
        tap(me, name)
        run(0.9)
    me.steer(yaw=-90)
    scene.spawn("crate", (1000, 700, 160), Box((40, 40, 40)), mass=5).weightless = True
    run(0.3)
    for name in ["grab", "throw", *["fire", "swap"] * 6]:
        tap(me, name)
        run(0.7)
        assert me.has_tag(Tags.GRABBING) is (name == "grab")
    deal_damage(there, 1000)
    run(Death.settings.wait + 0.2)
    assert choose_class(there, "scout")
    run(0.2)
    assert (errors, client.left, class_of(me), me[Vitals.health]) == ([], None, "scout", 80)


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("[classes]", "classes: this takes one or more"),
        ("[classes.medic]\nhealth = 0", "classes.medic.health: this must be at least 1"),
        ('[classes.medic]\n[classes.""]', ':2: classes."": a class\'s name is 1 to 32'),
        ("[classes.medic.items]\nkey = 1\npistol = -1", ":3: classes.medic.items.pistol: a count is"),
        ("[classes.medic.items]\nrocket_launcher = 1", ":2: .* did you mean 'rocket launcher'"),
    ],
)
def test_a_bad_file_of_classes_names_the_field_and_the_cause(tmp_path, text, fault):
    (path := tmp_path / "classes.toml").write_text(text)
    with pytest.raises(gas.FileError, match=fault):
        shooter.load_classes(path)


@pytest.mark.parametrize("dies", [False, True])
def test_a_saved_heavy_loads_respawns_as_one_and_can_become_a_scout(lab, dies):
    alice, bob = (lab.join(name, **shooter.outfit(start=name)) for name in ("alice", "bob"))
    choose_class(alice.server, "heavy")
    lab.run(0.8)
    bob.server.load(alice.server.save())
    if dies:
        deal_damage(bob.server, 1000)
        restart(bob.server)
    lab.run(0.8)
    assert belongings(bob.client) == belongings(alice.client)
    choose_class(bob.server, "scout")
    lab.run(0.8)
    assert [it.name for it in Loadout.of(bob.client).carried] == ["pistol", "shotgun", "grenade", "melee"]
    assert (bob.client[Vitals.health], bob.client[Vitals.armor]) == (80, 0)


def test_a_game_needs_a_class_to_offer():
    with pytest.raises(gas.UsageError, match="needs a class"):
        shooter.game(YARD, offered=[])
