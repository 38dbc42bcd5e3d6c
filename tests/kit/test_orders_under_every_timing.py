"""The order of commits and cues in each of the kit's features, under every timing of a stun, a death and a swap.

Alice uses the feature and Bob watches. The interruption comes at each tick from a round trip before she starts
until all is over on every machine. The orders are pinned in `golden/`, and each `check_` holds in every run.
The weapons, the kick and the death are the kit's own with shorter times, since each tick of them is one more run.
"""

from collections import Counter
from pathlib import Path
from typing import NamedTuple

import attrs
import pytest

import gas
from abilities import shooter
from abilities.death import Death
from abilities.interaction import INTERACTION_ABILITIES, Interactable, Interactor, InteractorSettings
from abilities.inventory import Inventory
from abilities.kick import Kick
from abilities.locomotion import Character, Sprint
from abilities.locomotion.gaits import CatchBreath
from abilities.weapons import WEAPONS, Loadout, WeaponTags, armed
from attributes import Mobility, Tags, Vitals
from effects import Damage, deal_damage
from tests.kit.weapons.firing_range import all_rounds, steady, tap

RTT = 0.1
TICK = 1 / 60
LEVELS = shooter.levels(Path(__file__).with_name("orders.toml"))
KINDS = [
    "ability.commit",
    "ability.end",
    "ability.cancel",
    "ability.fail",
    "cue",
    "key.confirm",
    "key.reject",
]
LOADED, SPARE = 3, 2
"""The rounds that each weapon has in its magazine and in reserve, at the start of a life."""


def quick(name, **reload):
    weapon = WEAPONS[name]
    return steady(
        weapon,
        name,
        equip_time=0.1,
        fire=attrs.evolve(weapon.fire, rate=600, bullets=1),
        ammunition=attrs.evolve(weapon.ammunition, magazine=LOADED + SPARE, automatic_reload=False, **reload),
        damage=Damage(1),
        wall_avoidance=None,
    )


class Armory(Loadout):
    weapons = (
        quick("pistol", reload_time=0.2, rounds_in_at=0.1),
        quick("rifle", reload_time=0.2, rounds_in_at=0.1),
        quick("shotgun", reload_time=0.1, rounds_in_at=0.05),
    )


class QuickKick(Kick):
    settings = attrs.evolve(
        Kick.settings, cooldown=0.2, damage=Damage(1), montage=gas.Montage("kick", 0.2, {"contact": 0.1})
    )


class QuickDeath(Death):
    settings = attrs.evolve(Death.settings, wait=0.15, corpse_time=0.05)


stun = gas.Effect("stun", duration=0.15, granted_tags=Tags.STUNNED, cues="Cue.Stunned")

NOT_HER_DOING = {"Cue.Stunned", Tags.DAMAGE_CUE, Tags.DEATH_CUE, "Cue.Impact.Blood"}
"""The cues of what is done to Alice, and of a bullet that was already in flight."""
PAID_BY = {
    WeaponTags.FIRE_CUE: ["Fire", "FireAutomatic"],
    WeaponTags.LOADED_CUE: ["ReloadMagazine", "ReloadShells"],
    "Cue.Kick.Swing": ["QuickKick"],
    Tags.DEATH_CUE: ["QuickDeath"],
}
"""The abilities whose commit each of these cues stands for."""


class Feature(NamedTuple):
    input: str | None
    """What Alice presses. With none, Bob kills her."""
    seconds: float
    """From its start to its end, on one machine."""
    held: bool = False
    weapon: str = "pistol"
    option: str = ""
    """Of the station."""

    def span(self, rtt):
        """A round trip before it, and one after for the news, which a bullet's flight can delay by a tick."""
        return rtt + self.seconds + rtt + TICK


FEATURES = {
    "fire": Feature("fire", 0),
    "fire_automatic": Feature("fire", 0.15, held=True, weapon="rifle"),
    "reload": Feature("reload", 0.2),
    "reload_shells": Feature("reload", 0.2, weapon="shotgun"),
    "kick": Feature("kick", 0.2),
    "death": Feature(None, 0.2),
    "interact": Feature("interact", 0.1, option="Press"),
    "interact_hold": Feature("interact", 0.15, option="Hold"),
    "sprint": Feature("sprint", 0.2, held=True),
}
INTERRUPTIONS = {
    "stun": lambda alice, bob: alice.server.apply(stun),
    "death": lambda alice, bob: deal_damage(alice.server, 1000, bob.server),
    "swap": lambda alice, bob: tap(alice, "swap"),
}


@pytest.mark.gas_explore(rtt=RTT, kinds=KINDS, golden=True, space=LEVELS)
@pytest.mark.parametrize("interruption", INTERRUPTIONS)
@pytest.mark.parametrize("feature", FEATURES)
def test_order(lab, feature, interruption):
    play(lab, FEATURES[feature], INTERRUPTIONS[interruption], RTT)


@pytest.mark.gas_lab(rtt=RTT, space=LEVELS)
@pytest.mark.parametrize("feature", FEATURES)
def test_the_range_covers_the_whole_feature(lab, feature):
    play(lab, FEATURES[feature], lambda alice, bob: None, RTT)
    times = [it.time for it in lab.trace if it.time and it.kind.startswith(("ability", "cue"))]
    assert times[0] == pytest.approx(RTT)
    assert times[-1] < FEATURES[feature].span(RTT) + TICK / 2


def play(lab, feature, interrupt, rtt):
    alice, bob = join(lab, feature)
    copies = (alice.server, alice.client, alice.seen_by(bob))
    at_rest = [set(it.tags) for it in copies]

    lab.sometime(lambda: interrupt(alice, bob), within=feature.span(rtt), name="the interruption")
    lab.run(rtt)
    if feature.input is None:
        INTERRUPTIONS["death"](alice, bob)
    elif feature.option:
        Interactor.of(alice.client).use(lab.actor("station").seen_by(alice), feature.option)
    elif feature.held:
        alice.client.press(feature.input)
    else:
        tap(alice, feature.input)
    lab.run(feature.seconds)
    if feature.held:
        alice.client.release(feature.input)
    lab.run(rtt + 0.3)  # past the range, and past a death or a stun at its end
    lab.settle()

    assert [set(it.tags) for it in copies] == at_rest
    check_the_helpless_do_nothing(lab)
    check_cues(lab)
    check_accounts(lab, alice, bob)
    check_nothing_is_left(lab, alice)


def join(lab, feature):
    weapons = dict.fromkeys([feature.weapon, "pistol", "rifle"])
    items = {}
    for it in weapons:
        items |= {it: 1, f"{it} ammo": LOADED + SPARE, f"{it} spent": SPARE}
    bob = lab.join("bob", [Vitals, Mobility, Character(start="bob")], wait=False)
    alice = lab.join(
        "alice",
        [
            Vitals,
            Mobility,
            Character(start="alice"),
            Interactor(settings=InteractorSettings(cue_seconds=0.1)),
        ],
        [Sprint, CatchBreath, QuickKick, QuickDeath, *INTERACTION_ABILITIES],
        sets=[armed(items, Armory)],
    )
    if feature.input == "sprint":
        alice.client.steer(forward=1, yaw=180)
    lab.run(0.2 if feature.option else 0.05)  # a deed is predicted once it has been granted
    lab.settle()
    lab.restart_clock()
    return alice, bob


def events(lab, machine, kind, name=None):
    machine = "server" if machine == lab.host else machine
    return [it for it in lab.trace.select(machine=machine, name=name) if it.kind.startswith(kind)]


def check_the_helpless_do_nothing(lab):
    """On the server, while Alice is stunned or dead, she commits nothing, plays no cue and pays for no sprint."""
    held = set()
    for event in lab.trace.select(machine="server", actor="alice"):
        if event.kind == "tag.add":
            held.add(event.name)
        elif event.kind == "tag.remove":
            held.discard(event.name)
        if helpless := held & {Tags.STUNNED, Tags.DEAD}:
            acts = event.kind == "ability.commit" and event.name != "QuickDeath"
            shows = event.kind in ("cue.execute", "cue.add") and event.name not in NOT_HER_DOING
            pays = event.kind == "effect.execute" and event.name == "stamina drain"
            assert not any([acts, shows, pays]), f"{event.kind} {event.name} with {helpless}"


def check_cues(lab):
    """The server plays a cue for each commit. Bob gets just its cues, and Alice those and her rejected ones."""
    commits = Counter(it.name for it in events(lab, "server", "ability.commit"))
    server, alice, bob = (
        Counter(
            (it.kind, it.actor, it.name) for it in events(lab, machine, "cue") if not it.detail.get("local")
        )
        for machine in ("server", "alice", "bob")
    )
    for cue, abilities in PAID_BY.items():
        played = server["cue.execute", "alice", cue] + server["cue.add", "alice", cue]
        assert played == sum(commits[it] for it in abilities), cue
    assert bob == server

    unpaid = Counter(
        cue for it in events(lab, "alice", "key.reject") for cue in it.detail.get("owner_only", ())
    )
    for kind, actor, cue in server | alice:
        if kind != "cue.execute":
            for seen in (server, alice):
                assert seen["cue.add", actor, cue] == seen["cue.remove", actor, cue], f"{cue} is left behind"
        else:
            assert alice[kind, actor, cue] == server[kind, actor, cue] + unpaid[cue], cue


def check_accounts(lab, alice, bob):
    """Each round, wound and coin comes of something that the server committed, and the machines agree on them."""
    shots, kicks = (
        events(lab, "server", "cue.execute", it) for it in (WeaponTags.FIRE_CUE, "Cue.Kick.Impact")
    )
    wounds = len(shots) + len(kicks)
    assert [it[Vitals.health] for it in (bob.server, bob.client)] == [100 - wounds] * 2

    this_life = Counter()
    for event in events(lab, "server", "ability.commit"):
        this_life = Counter() if event.name == "QuickDeath" else this_life + Counter([event.name])
    for actor in (alice.server, alice.client):
        carried = [it.name for it in Loadout.of(actor).carried]
        spent = sum(LOADED + SPARE - all_rounds(actor, it) for it in carried)
        assert spent == this_life["Fire"] + this_life["FireAutomatic"]
        assert Loadout.of(actor).magazines == Loadout.of(alice.server).magazines
        assert Inventory.of(actor).count("coin") == this_life["DoStationAction"]
        assert (actor[Vitals.health], actor[Mobility.stamina]) == (100, 100)


def check_nothing_is_left(lab, alice):
    for actor in (alice.server, alice.client):
        assert [it for it in actor.abilities if actor.is_active(it) and not it.passive] == []
    station = Interactable.of(lab.actor("station").server)
    assert (station.state, station.slots) == ("awake", ())
    assert Interactor.of(alice.client).statistics.phase == "idle"
