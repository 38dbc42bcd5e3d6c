"""The shooter's rule of visibility: a player is told of the enemies that it could see or hear before more news comes.

A client draws its own pawn a round trip ahead of the server's, and everyone else in the past. So it is the *eye* that
must be foreseen, and a *body* need only be where it is. Each has a region, a little larger than it needs, and the
level says whether one region could see another.

A pair that is hidden is judged again only when the eye or the body leaves its region. One that is seen stays so until
the viewer's next review, and a little longer, so that nothing flickers.
"""

from __future__ import annotations

import math
import zlib
from collections.abc import Iterable
from typing import Final

import attrs
import numpy as np

import gas
from abilities.ballistics import Bullets, Projectile
from attributes import Corpse
from gas.files import number
from gas.scene import Avatar, Pawn, Region, Scene
from gas.scene.vectors import ZERO, Vec3, add, length, step, unit

_TURN: Final = 0.05
"""Seconds between two looks at the regions. A pawn that is new or has teleported does not wait for one."""
_REVIEW: Final = 0.5
"""Seconds between two looks at all that a player is told of."""
_LINGER: Final = 0.25
"""Seconds for which an enemy is still sent after that. A client draws it 0.1 s in the past."""
_SHOT_HEARD: Final = 1.0
_SLACK: Final = 100.0
"""How far a pawn can go before it needs new regions."""
_LIMBS: Final = 40.0
"""How far beyond its hitboxes a figure and its weapon are drawn."""
_SPRAWL: Final = 150.0
"""How far a ragdoll can lie from its pawn."""
_NOWHERE: Final = Region(ZERO, (0.0, 0.0), 0.0, 0.0, 0.0)


@attrs.frozen(kw_only=True)
class Senses(gas.SightRule):
    """A `rule` for `gas.Visibility`. It covers characters and their pawns, and only the level's solids hide them."""

    footsteps: float = number(1500.0, 0, 1e9)
    """An enemy this near is heard, through any wall."""
    gunfire: float = number(6000.0, 0, 1e9)
    """An enemy this near is heard for a second after each shot."""
    max_ping: float = number(0.3, 0, 1)
    """The longest round trip that is allowed for, in seconds. A client that feigns a longer one learns no more."""
    margin: float = number(0.0, 0, 10_000)
    """How much farther the camera can get than running would take the eye, as in a dash or a third-person view."""

    def __call__(self, viewer: gas.AbilitySystem, actor: gas.AbilitySystem) -> bool:
        """Return whether the viewer sees or hears the actor, or soon could. Only a server knows."""
        perception = Scene.of(viewer).part(Perception)
        if perception.time != viewer.world.time:  # it is part of another rule, so `changed` is not called
            perception.update(self)
        return perception.is_sent(viewer, actor) or not self.covers(actor)

    def prepare(self, world: gas.World) -> None:
        """Index every level, so that neither the first look nor a change of level stalls a tick."""
        Scene.of(world).index_sight()

    def covers(self, actor: gas.AbilitySystem) -> bool:
        """Return whether the actor is a character or a pawn."""
        return Scene.of(actor).pawn(actor) is not None or actor.has_attributes(Avatar)

    def changed(self, world: gas.World, actors: Iterable[gas.AbilitySystem]) -> Iterable[gas.SightChange]:
        """Judge all the pairs that are due, and return those whose answer has changed."""
        perception = Scene.of(world).part(Perception)
        perception.update(self)
        return perception.take_changes()


class _Figure:
    """One pawn under one controller, and the regions in which it was last judged."""

    def __init__(self, scene: Scene, pawn: Pawn, side: str) -> None:
        self._scene, self.pawn, self.player = scene, pawn, pawn.controller
        avatar = self.player and self.player.attributes(Avatar)
        self._handling = (avatar or Avatar).handling
        self.is_viewer = self.player is not None and (bool(side) or not self.player.is_local)
        """Nobody is sent what a bot on the server sees, unless it has teammates."""
        self.eye = self.body = _NOWHERE
        self.is_dead = False
        self._feet = pawn.position
        self._ground = self._feet[2]
        self._stance = (0.0, 0)
        """The heights of its capsule and its eye."""
        self._climb = self._speed = self._expires = 0.0

    def follow(self) -> bool:
        """Call it at each tick. It says whether the pawn has teleported."""
        last, speed = self._feet, self._speed
        self._feet, self._speed = self.pawn.position, length(self.pawn.velocity)
        if has_teleported := math.dist(self._feet, last) > 60 + 0.3 * max(speed, self._speed):
            self.eye = self.body = _NOWHERE
            self._ground = self._feet[2]
        return has_teleported

    def take_stock(self) -> None:
        """Call it before renewing the regions."""
        pawn, height, self._climb = self.pawn, self._feet[2], 0.0
        if (
            pawn.grounded and height != self._ground
        ):  # on a slope or stairs, of which its velocity says nothing
            rate = (height - pawn.position_before(0.1)[2]) / 0.1
            self._ground, self._climb = height, max(-self._speed, min(self._speed, rate))
        if not (self.is_dead or pawn.blocks) and pawn.actor.has_attributes(Corpse):
            self.is_dead, self.eye, self.body = True, _NOWHERE, _NOWHERE

    def renew_body(self, now: float) -> bool:
        """Give it a new region if it has left the last, and say whether it had."""
        pawn, body, (x, y, z) = self.pawn, self.body, self._feet
        stance = (2 * pawn.half_height, round(pawn.eye[2] - z))
        is_inside = (
            math.dist((x, y), body.axis) < _SLACK and body.low <= z and z + max(stance) + 20 < body.high
        )
        if is_inside and stance == self._stance and now < self._expires:
            return False
        centre, passes_walls = (x, y, z + pawn.half_height), pawn.flying
        self._stance, self._expires = stance, math.inf
        if min(stance) < 2.5 * pawn.radius and not self.is_dead:
            # The legs of one who lies down can stick through a wall, whenever it turns.
            passes_walls, self._expires = passes_walls or self._sticks_through_a_wall(centre), now + _TURN
        bounds = pawn.bounds("sight")
        wide = _SPRAWL if bounds is None else (bounds[1][0] - bounds[0][0]) / 2
        low, high = self._floor_for(z), z + max(stance) + _LIMBS
        self.body = Region(centre, self._ahead_of(x, y), wide + _LIMBS + _SLACK, low, high, passes_walls)
        return True

    def _sticks_through_a_wall(self, centre: Vec3) -> bool:
        _, shape, (x, y, _), *_ = max(self.pawn.hitboxes, key=lambda it: math.hypot(*it.offset[:2]))
        tip = step(add(centre, (x, y, 0.0)), unit((x, y, 0.0)), shape.half_height)
        return self._scene.trace(centre, tip, "sight", ignore=[self.pawn.actor]) is not None

    def renew_eye(self, senses: Senses) -> bool:
        """Likewise, for all that the eye can reach in a round trip and 0.1 s more, which covers a turn and jitter."""
        assert self.player is not None
        pawn, eye, handling = self.pawn, self.eye, self._handling
        (x, y, z), (east, north, up), spare = pawn.eye, pawn.velocity, senses.margin
        seconds = self._scene.rewind_for(self.player, senses.max_ping) or 0.1
        if self.is_dead:
            camera = pawn.actor[Corpse.camera]
            spare += max(camera.distance, camera.height) + _SPRAWL
        # It cannot turn or stop at once, so it goes on as it was for about this long.
        committed = -math.expm1(-handling.friction * seconds) / handling.friction
        axis = (x + east * committed, y + north * committed)
        far = math.hypot(east, north) * (seconds - committed) + handling.acceleration * seconds**2 / 2
        far = max(far, math.dist(axis, (x, y))) + spare
        high = z + max(handling.jump_speed, up, self._climb) * seconds + spare
        low = min(self._feet[2], z + min(up, self._climb) * seconds)
        is_inside = math.dist(axis, eye.axis) + far <= eye.radius
        if is_inside and eye.low <= low and high <= eye.high and eye.passes_walls == pawn.flying:
            return False
        high += _LIMBS if up or self._climb else 10.0
        self.eye = Region(
            (x, y, z), self._ahead_of(*axis), far + _SLACK, self._floor_for(low), high, pawn.flying
        )
        return True

    def _ahead_of(self, x: float, y: float) -> tuple[float, float]:
        """A region lasts longer if a runner starts at the back of it."""
        (east, north, _), seconds = self.pawn.velocity, min(0.15, 0.8 * _SLACK / (self._speed or 1))
        return (x + east * seconds, y + north * seconds)

    def _floor_for(self, height: float) -> float:
        """A region is quicker to judge if it does not go under the ground, so only one that is sinking has slack."""
        return self._ground if height >= self._ground and self._climb >= 0 else height - _SLACK / 2


class Perception:
    """A server's table of who is sent whom: a row for each character, and a column for each pawn."""

    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self._shots: list[tuple[gas.AbilitySystem, Projectile]] = []
        self._rows: dict[gas.AbilitySystem, int] = {}
        self._columns: dict[gas.AbilitySystem, int] = {}
        """By a pawn's actor, and by its controller."""
        self._figures: dict[tuple[Pawn, gas.AbilitySystem | None, str], _Figure] = {}
        self._until = np.zeros((0, 0))
        """The time until which each is sent."""
        self._reviews = np.zeros(0)
        self._eyes: list[Region] = []
        """By row."""
        self._is_sent = self._was_sent = self._are_allies = np.zeros((0, 0), bool)
        self._repossessed: dict[gas.AbilitySystem, None] = {}
        self.time: float | None = None
        Bullets.of(scene).on_launch(lambda *shot: self._shots.append(shot))

    def is_sent(self, viewer: gas.AbilitySystem, actor: gas.AbilitySystem) -> bool:
        row, column = self._rows.get(viewer), self._columns.get(actor)
        return row is not None and column is not None and bool(self._is_sent[row, column])

    def take_changes(self) -> list[gas.SightChange]:
        changes: list[gas.SightChange] = list(self._repossessed)
        rows, columns = (self._is_sent != self._was_sent).nonzero()
        viewers, figures = list(self._rows), list(self._figures.values())
        for row, column in zip(rows.tolist(), columns.tolist(), strict=True):
            figure = figures[column]
            changes += [(viewers[row], it) for it in (figure.pawn.actor, figure.player) if it is not None]
        self._was_sent, self._repossessed = self._is_sent, {}
        return changes

    def update(self, senses: Senses) -> None:
        self.time = now = self._scene.world.time
        self._keep_up_with_pawns()
        is_turn = not round(now / self._scene.tick) % max(1, int(_TURN / self._scene.tick + 0.01))
        due = []
        for column, figure in enumerate(self._figures.values()):
            if figure.follow():
                self._until[:, column] = -math.inf  # or those who saw it go would learn where to
            if is_turn or figure.body is _NOWHERE:
                due.append((column, figure))
        if due and any(it.is_viewer for it in self._figures.values()):
            self._judge(senses, self._renew(senses, due, now))
        self._hear_shots(senses, now)
        self._is_sent = self._until > now

    def _renew(self, senses: Senses, figures: list[tuple[int, _Figure]], now: float) -> np.ndarray:
        """Bring these figures' regions up to date, and give the pairs that are affected."""
        is_affected = np.zeros(self._until.shape, bool)
        for column, figure in figures:
            figure.take_stock()
            if figure.renew_body(now):
                is_affected[:, column] = True
            if figure.is_viewer and figure.player is not None:
                row = self._rows[figure.player]
                if self._reviews[row] <= now:
                    phase = zlib.crc32(figure.player.name.encode()) / 2**32 * _REVIEW  # to spread the work
                    self._reviews[row], figure.eye = now + _REVIEW - (now + phase) % _REVIEW, _NOWHERE
                if figure.renew_eye(senses):
                    is_affected[row], self._eyes[row] = True, figure.eye
        return is_affected

    def _judge(self, senses: Senses, is_due: np.ndarray) -> None:
        held, figures = self._reviews[:, None] + _LINGER, self._figures.values()
        is_due &= self._until < held
        if not is_due.any():
            return
        bodies = [it.body for it in figures]
        apart = _least_distances(self._eyes, bodies)
        is_known = is_due & (apart <= senses.footsteps)
        is_due &= ~is_known & ~self._are_allies & (apart < math.inf)
        is_known |= self._scene.level.could_see(self._eyes, bodies, among=is_due)
        # A body that has been found stays known, or its ragdoll would fall again each time that it came into view.
        held = np.where([it.is_dead for it in figures], math.inf, held)
        self._until = np.where(is_known, held, self._until)

    def _hear_shots(self, senses: Senses, now: float) -> None:
        shots, self._shots, figures = self._shots, [], list(self._figures.values())
        loud = (shooter for shooter, projectile in shots if projectile.range > senses.footsteps)
        if columns := list({self._columns[it] for it in loud if it in self._columns}):
            apart = _least_distances(self._eyes, [figures[it].body for it in columns])
            heard_until = np.where(apart <= senses.gunfire, now + _SHOT_HEARD, -math.inf)
            self._until[:, columns] = np.maximum(self._until[:, columns], heard_until)

    def _keep_up_with_pawns(self) -> None:
        """A character keeps its row between lives, and a pawn its column from one controller to the next."""
        keys = [(it, player := it.controller, _side_of(player)) for it in self._scene.pawns]
        if keys == list(self._figures):
            return
        old, self._figures = self._figures, {}
        for key in keys:
            self._figures[key] = old.get(key) or _Figure(self._scene, key[0], key[2])
        changed = [key for key in (*old, *keys) if key not in old or key not in self._figures]
        self._repossessed |= {player: None for _, player, _ in changed if player is not None}
        players = [it for it in dict.fromkeys([*self._rows, *(key[1] for key in keys)]) if it and it.alive]
        # -1 is the row or the column that `pad` adds.
        rows = np.array([self._rows.get(it, -1) for it in players], int)
        columns = np.array([self._columns.get(pawn.actor, -1) for pawn, _, _ in keys], int)
        self._until = np.pad(self._until, (0, 1), constant_values=-math.inf)[np.ix_(rows, columns)]
        self._was_sent = np.pad(self._was_sent, (0, 1))[np.ix_(rows, columns)]
        self._reviews = np.append(self._reviews, -math.inf)[rows]
        eyes = {it.player: it.eye for it in self._figures.values()}
        self._eyes = [eyes.get(it, _NOWHERE) for it in players]
        self._rows = {player: row for row, player in enumerate(players)}
        self._columns = {
            it: n for n, (pawn, player, _) in enumerate(keys) for it in (pawn.actor, player) if it
        }
        ours, theirs = (
            np.array([_side_of(it) for it in players], str),
            np.array([key[2] for key in keys], str),
        )
        self._are_allies = (ours[:, None] == theirs) & (theirs != "")


def _least_distances(eyes: list[Region], bodies: list[Region]) -> np.ndarray:
    """How near each eye can get to each body. For an eye that is nowhere it is infinite."""
    ours, theirs = (
        np.array([(*it.axis, it.point[2]) for it in each]).reshape(-1, 3).T for each in (eyes, bodies)
    )
    reaches = np.array([-math.inf if it is _NOWHERE else it.radius + _SLACK for it in eyes])
    x, y, z = ours[:, :, None] - theirs[:, None]
    distances: np.ndarray = np.sqrt(x * x + y * y + z * z) - reaches[:, None]
    return distances


def _side_of(player: gas.AbilitySystem | None) -> str:
    team = player and player.attributes(gas.Team)
    return team.side if team else ""
