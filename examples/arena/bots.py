"""A player made of code. She sees what her machine shows, and acts only by `steer`, `press` and `release`.

So the same bot plays on the server, or on a client with prediction.
"""

from __future__ import annotations

import math
from random import Random

import attrs

import gas
from abilities.interaction import Door, Interactor, Pickup
from abilities.inventory import Inventory
from abilities.weapons import Loadout, Weapon
from attributes import Mobility, Tags
from gas.files import number
from gas.scene import Ball, Pawn, Scene
from gas.scene.vectors import UP, Vec3, angles_of, direction, lerp, step, sub, turn, wrap

from .match import Match

# From how near to how far she likes each weapon.
_RANGES = {
    "melee": (0, 130),
    "flamethrower": (100, 550),
    "shotgun": (0, 900),
    "pistol": (200, 2000),
    "rifle": (200, 6000),
    "grenade": (900, 1600),
    "rocket launcher": (1100, 3000),
}
_FEELER = Ball(30)


@attrs.frozen(kw_only=True)
class Skill:
    thinking: float = number(0.2, 0.01, 5)
    """Seconds between her decisions."""
    reaction: float = number(0.8, 0, 5)
    """Seconds from seeing someone to shooting."""
    turn_rate: float = number(240.0, 1, 3600)
    error: float = number(3.5, 0, 45)
    """How many degrees her aim wanders."""
    sight: float = number(2600.0, 0, 100_000)
    distance: float = number(700.0, 0, 100_000)
    """How near she likes to fight."""


class Bot:
    def __init__(self, actor: gas.AbilitySystem, random: Random, skill: Skill | None = None) -> None:
        self._actor, self._scene = actor, Scene.of(actor)
        self._random, self._skill = random, skill or Skill()
        self._held: list[str] = []
        self._until_thought = random.uniform(0, self._skill.thinking)
        self._foe: Pawn | None = None
        self._seen_for = self._until_whim = self._detour_left = self._stuck_for = 0.0
        self._heading = self._detour = self._strafe = 0.0
        self._error = (0.0, 0.0)
        self._crouching = False
        self._destination: Vec3 | None = None
        self._search_left = 0.0

    def tick(self) -> None:
        pawn = self._scene.pawn(self._actor)
        if pawn is None or self._actor.has_tag(Tags.DEAD):
            self._foe = None
            self._hold([])
            return
        self._until_thought -= self._scene.tick
        if self._until_thought <= 0:
            self._until_thought += self._skill.thinking
            self._think(pawn)
        yaw, pitch = self._aim(pawn, self._foe) if self._foe else (self._heading, 0.0)
        most, now = self._skill.turn_rate * self._scene.tick, pawn.controls
        self._actor.steer(yaw=turn(now.yaw, yaw, most), pitch=turn(now.pitch, pitch, most))

    def _think(self, pawn: Pawn) -> None:
        skill, random = self._skill, self._random
        others = [it for it in self._scene.pawns if it is not pawn and it.controller and it.blocks]
        if is_over := bool((match := Match.within(self._scene.world)) and match.winner):
            others = []
        others.sort(key=lambda it: math.dist(it.position, pawn.position))
        foe = next((it for it in others[:3] if self._sees(pawn, it)), None)
        self._seen_for = self._seen_for + skill.thinking if foe and foe is self._foe else 0.0
        self._foe, self._error = foe, (random.gauss(0, skill.error), random.gauss(0, skill.error / 2))
        if foe is not None:
            self._fight(pawn, foe)
        elif others:
            self._hunt(pawn, others[0].position)
        elif not (
            is_over or self._actor.is_authority
        ):  # a client is told only of those whom she sees or hears
            self._search(pawn)
        else:
            self._actor.steer(forward=0, right=0)
            self._hold([])

    def _sees(self, pawn: Pawn, other: Pawn) -> bool:
        if math.dist(pawn.eye, other.eye) > self._skill.sight:
            return False
        return self._scene.trace(pawn.eye, _chest(other), "shot", ignore=[pawn.actor, other.actor]) is None

    def _aim(self, pawn: Pawn, foe: Pawn) -> tuple[float, float]:
        yaw, pitch = angles_of(sub(_chest(foe), pawn.eye))
        return yaw + self._error[0], pitch + self._error[1]

    # Fighting

    def _fight(self, pawn: Pawn, foe: Pawn) -> None:
        skill, random, loadout = self._skill, self._random, Loadout.of(self._actor)
        distance = math.dist(pawn.position, foe.position)
        self._until_whim -= skill.thinking
        if self._until_whim <= 0:
            self._until_whim = random.uniform(0.8, 2.0)
            self._strafe = random.choice((-0.7, 0.0, 0.7))
            self._crouching = not self._strafe and random.random() < 0.5
            suited = [weapon.name for weapon in loadout.carried if _suits(loadout, weapon, distance)]
            if suited and (loadout.equipped not in suited or random.random() < 0.15):
                self._tap(random.choice(suited))
        closing = 0.8 if distance > skill.distance else -0.6 if distance < skill.distance / 3 else 0.0
        self._actor.steer(forward=closing * bool(self._strafe), right=self._strafe)
        self._heading = pawn.view[0]

        on_target = abs(wrap(self._aim(pawn, foe)[0] - pawn.view[0])) < 10
        wanted = {
            "fire": on_target and self._seen_for >= skill.reaction and random.random() < 0.7,
            "aim": distance > skill.distance,
            "crouch": self._crouching,
        }
        for ability in loadout.weapon.abilities if loadout.weapon else ():
            if ability.input not in (None, "reload", *wanted):  # a second mode of fire, now and then
                wanted[str(ability.input)] = wanted["fire"] and random.random() < 0.15
        if loadout.weapon is not None and loadout.weapon.fire.mode != "automatic":
            self._hold([name for name in self._held if name != "fire"])
        self._hold([name for name, down in wanted.items() if down])
        if distance < 130:
            self._tap("kick")

    # Getting about

    def _search(self, pawn: Pawn) -> None:
        self._search_left -= self._skill.thinking
        if (
            self._destination is None
            or self._search_left <= 0
            or math.dist(self._destination, pawn.position) < 300
        ):
            self._destination, self._search_left = self._random.choice(self._scene.level.spawns).at, 10.0
        self._hunt(pawn, self._destination)

    def _hunt(self, pawn: Pawn, goal: Vec3) -> None:
        skill, actor, loadout = self._skill, self._actor, Loadout.of(self._actor)
        self._detour_left -= skill.thinking
        wanted = self._detour if self._detour_left > 0 else angles_of(sub(goal, pawn.position))[0]
        ways = (wanted + swerve for swerve in (0, 40, -40, 80, -80))
        self._heading = next((way for way in ways if self._is_clear(pawn, way)), wanted)
        if self._heading != wanted and self._detour_left <= 0 and (corner := self._way_round(pawn, goal)):
            self._heading = self._detour = angles_of(sub(corner, pawn.eye))[0]
            self._detour_left = math.dist(corner, pawn.eye) / Mobility.move_speed.default
        elif abs(wrap(self._heading - wanted)) > 60:  # follow the wall for a while
            self._detour, self._detour_left = self._heading, self._random.uniform(0.6, 1.6)

        stuck = math.hypot(*pawn.velocity[:2]) < 100 and pawn.accelerating and not pawn.path
        self._stuck_for = self._stuck_for + skill.thinking if stuck else 0.0
        target = Interactor.of(actor).prompt.target
        door = target.attributes(Door) if target else None
        if (door and not door.is_open) or (target and target.has_attributes(Pickup)):
            self._tap("interact")
        if self._stuck_for > 0.7:
            self._detour, self._detour_left = self._random.uniform(-180, 180), self._random.uniform(1, 2.5)
            self._stuck_for = 0.0
        elif stuck:
            self._tap("jump")

        actor.steer(forward=1, right=0)
        self._hold(["sprint"] if math.dist(goal, pawn.position) > skill.sight else [])
        stock = loadout.weapon.ammunition if loadout.weapon else None
        if stock and min(stock.magazine - loadout.rounds, loadout.reserve) > loadout.rounds:
            self._tap("reload")

    def _way_round(self, pawn: Pawn, goal: Vec3) -> Vec3 | None:
        """Of some places that she can walk straight to, the best one from which the goal is in sight."""
        scene, eye, target = self._scene, pawn.eye, step(goal, UP, pawn.eye[2] - pawn.position[2])
        places = []
        for way in map(direction, range(0, 360, 20)):
            wall = scene.sweep(_FEELER, eye, step(eye, way, 2000), "move", ignore=[self._actor])
            room = 2000 if wall is None else round(math.dist(eye, wall.point)) - 100
            places += [step(eye, way, far) for far in range(400, room, 400)]
        places.sort(key=lambda it: math.dist(eye, it) + math.dist(it, target))
        pawns = [it.actor for it in scene.pawns]
        return next((it for it in places if scene.trace(it, target, "move", ignore=pawns) is None), None)

    def _is_clear(self, pawn: Pawn, yaw: float) -> bool:
        """At head height, so that she runs at a low wall and vaults it."""
        ahead = step(pawn.eye, direction(yaw), 250)
        contact = self._scene.sweep(_FEELER, pawn.eye, ahead, "move", ignore=[self._actor])
        return contact is None or bool(contact.actor and contact.actor.has_attributes(Door))

    # Her keyboard

    def _hold(self, wanted: list[str]) -> None:
        for name in self._held:
            if name not in wanted:
                self._actor.release(name)
        for name in wanted:
            if name not in self._held:
                self._actor.press(name)
        self._held = wanted

    def _tap(self, name: str) -> None:
        self._actor.press(name)
        self._actor.release(name)


def _chest(pawn: Pawn) -> Vec3:
    return lerp(step(pawn.position, UP, 10), pawn.eye, 0.75)


def _suits(loadout: Loadout, weapon: Weapon, distance: float) -> bool:
    nearest, farthest = _RANGES.get(weapon.name, (0, math.inf))
    rounds = loadout.magazines.get(weapon.name, 0) + Inventory.of(loadout.owner).count(weapon.ammo_item)
    return nearest <= distance <= farthest and (weapon.ammunition is None or rounds > 0)
