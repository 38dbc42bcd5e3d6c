"""The saved-move loop. An actor with an `Avatar` has a mover on the server, and one on its owner's machine.

Both run a move at each tick of her timeline, before anything else that is due then. So both see the same
input, attributes and tags, and come to the same place. The server tells her where it has got to, and if
her saved move for that tick differs, she starts from the server's and makes her later moves again.
"""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Collection, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from gas._base.clock import FLICKS
from gas._prediction import messages
from gas._prediction.client.predictor import Predictor
from gas._prediction.server.timeline import Timeline
from gas.scene.avatar import Avatar
from gas.scene.collider import Collider
from gas.scene.level import Volume
from gas.scene.motion import FLYING, WALKING, Intent, Motion, Move, Path, Steering
from gas.scene.pawns import Pawn
from gas.scene.poses import motion_in, motion_out
from gas.scene.solids import Bounds, Solid
from gas.scene.vectors import ZERO, Vec3, add, length, scale, sub, wrap
from gas.scene.venue import spawn_point
from gas.scene.volumes import Consequences, holding
from gas.scene.walking import advance

if TYPE_CHECKING:
    from gas._core.system import AbilitySystem
    from gas.scene.scene import Scene

SAVED = 4 * FLICKS
"""How far back a client keeps the moves that the server has not spoken of."""
_SNAP = 250.0
"""A correction larger than this is not eased."""


class Saved(NamedTuple):
    move: Move
    result: Motion | None
    """None if she had no pawn to move."""


class Word(NamedTuple):
    """The server's motion of one pawn at one time."""

    time: int
    pawn: int
    placing: int
    """It counts possessions and teleports, and is negative if the last one turned her view."""
    sent: int
    """On the world's clock. It orders the words, since a timeline that is re-based can go back."""
    motion: Motion


class Mover:
    def __init__(self, scene: Scene, system: AbilitySystem, avatar: Avatar) -> None:
        self.system = system
        self.avatar = avatar
        self.pawn: Pawn | None = None
        self.controls = self.steering = Steering()
        """As the player gave them, and as they cross the wire."""
        self.launch: Vec3 | None = None
        self.path: Path | None = None
        self.accelerating = False
        self.ease = ZERO
        self.corrections = 0
        self.quiet = 0
        """On the server, for how many reports nothing has happened that her pawn could have felt."""
        self._scene = scene
        self._stance = avatar.standing
        self._time = self._placing = self._ran = 0
        self._beat = scene.world._clock.now // scene._tick * scene._tick
        """The last tick that has been run, with a pawn or without."""
        self._saved: deque[Saved] = deque(maxlen=SAVED // scene._tick)
        self._word: Word | None = None
        self._word_time = self._word_sent = -1
        self._moving = self._held = False
        self.consequences = Consequences(system, scene._levels._effects)

    @property
    def view(self) -> tuple[float, float]:
        return self.steering.yaw, self._allowed(self.steering.pitch)

    def _allowed(self, pitch: float) -> float:
        return max(self._stance.least_pitch, min(self._stance.most_pitch, pitch))

    def steer(self, changes: Mapping[str, float]) -> None:
        forward, right, yaw, pitch = self.controls._replace(**changes)
        stick = (max(-1.0, min(1.0, part)) for part in (forward, right))
        self.controls = Steering(next(stick), next(stick), wrap(yaw), self._allowed(pitch))
        packed = self.controls.packed()
        if (steering := Steering.unpacked(packed)) != self.steering:
            self.steering = steering
            if isinstance(self.system._actor.peer, Predictor):
                self.system._actor.peer.steer(self.system._actor, packed)

    def obey(self, packed: int) -> None:
        self.controls = self.steering = Steering.unpacked(packed)

    def possess(self, pawn: Pawn | None) -> None:
        old, self.pawn, self.launch, self.path = self.pawn, pawn, None, None
        self._stance, self.accelerating, self.ease = self.avatar.standing, False, ZERO
        if old is not None and old._mover is self:
            old._mover = None
            if not self.system.is_authority:
                old._motion = None
                old._start()
        if self.system.is_authority:
            if self.system.alive:
                self.consequences.change((), ())
            if pawn is not None:
                pawn._mover = self
                self.begin(turn=True)
        else:
            self.consequences.forget()

    def begin(self, turn: bool) -> None:
        """On the server, hold the pawn until the tick at which its owner will hear of it."""
        assert self.pawn is not None
        self._time = self._scene.world._clock.now // self._scene._tick * self._scene._tick
        self._held = True
        self._placing = (abs(self._placing) + 1) * (-1 if turn else 1)
        self.launch = self.path = None
        if not self.system.is_local:
            self.system.set(Avatar._last_word, self.word())
        elif turn:
            self.steer({"yaw": self.pawn.yaw, "pitch": 0.0})

    def run(self, time: int) -> None:
        """Make the move that ends at this time."""
        predicting = not self.system.is_authority
        if predicting:
            self.reconcile()
        pawn, self._beat = self.pawn, time
        if pawn is None or pawn._motion is None or (time <= self._time and (predicting or self._held)):
            if predicting:
                self._saved.append(Saved(Move(time, self.steering, Intent()), None))
            return
        move, before = (
            Move(time, self.steering, self.avatar.intent(pawn), self.launch, self.path),
            pawn._motion,
        )
        self.launch, self.path, self._held = None, None, False
        motion = advance(before, move, self.avatar.handling, self, self._scene._tick)
        self._time, self.accelerating = time, not move.intent.frozen and any(move.steering[:2])
        if motion.half_height == move.intent.stance.half_height:
            self._stance = move.intent.stance
        pawn._take(motion)
        if self.system.is_local:
            self._ease(before, motion)
        if predicting:
            self._save(move, before, motion)
        elif motion != before or self.accelerating:
            self._note_progress(pawn, motion)
        volumes = self._volumes_met(before, motion, time)
        self._publish(volumes, self.avatar.doing(pawn))

    # What a move meets

    @property
    def level(self) -> Collider:
        return self._scene.level._colliders["move"]

    def nearby(self, bounds: Bounds, time: int) -> Sequence[Solid]:
        return self._scene._solids_within(bounds, "move", time, self.pawn)

    def platform(self, base: int, time: int) -> Vec3:
        return self._scene._platform(base, time) if base > 0 else ZERO

    # The server's side

    def word(self) -> tuple[object, ...]:
        assert self.pawn is not None
        assert self.pawn._motion is not None
        return (
            self._time // self._scene._tick,
            self.pawn.actor.id,
            self._placing,
            (self._scene.world._clock.now - self._time) // self._scene._tick,
            *motion_out(self.pawn._motion),
        )

    def notice_commands(self) -> None:
        """Any command may have moved her pawn on her machine, even if it did not here."""
        assert isinstance(self.system._actor.peer, Timeline)
        if self._ran != self.system._actor.peer.ran:
            self._ran, self.quiet = self.system._actor.peer.ran, 0

    def _note_progress(self, pawn: Pawn, motion: Motion) -> None:
        self.quiet = 0
        if motion.mode != FLYING and not motion.base and motion.position[2] < self._scene.level._abyss:
            start = spawn_point(self._scene, self.avatar.start)
            pawn.teleport(start.at, start.yaw)

    # The owner's side

    def hear(self, fields: Sequence[Any]) -> None:
        (time, pawn, placing, age, *motion), tick = fields, self._scene._tick
        word = Word(int(time) * tick, int(pawn), int(placing), int(time + age) * tick, motion_in(*motion))
        newer = (abs(word.placing), word.sent) > (abs(self._placing), self._word_sent)
        if newer and self.pawn is not None and word.pawn == self.pawn.actor.id:
            self._word, self._word_time, self._word_sent = word, word.time, word.sent
            if word.placing != self._placing:
                self.reconcile()

    def reconcile(self) -> None:
        word, pawn, saved = self._word, self.pawn, self._saved
        if word is None or pawn is None:
            return
        placed = word.placing != self._placing
        if word.time > self._time and not placed:
            return  # she has yet to make that move
        self._word = None
        guess = next((it.result for it in reversed(saved) if it.move.time == word.time and it.result), None)
        if placed:
            self._placing, self.ease, pawn._mover = word.placing, ZERO, self
            self._replay(pawn, word)
            if word.placing < 0:
                self.steer({"yaw": word.motion.yaw, "pitch": 0.0})
        elif guess is None or not self._agree(guess, word.motion):
            drawn = pawn.drawn
            self._replay(pawn, word)
            self.ease = sub(drawn, pawn.position) if math.dist(drawn, pawn.position) <= _SNAP else ZERO
            self.corrections += 1
            self._moving = True  # the replay may have gone wrong again, so even at rest she asks once more
            error = math.dist(
                self._in_the_world(guess or word.motion, word.time),
                self._in_the_world(word.motion, word.time),
            )
            self.system._actor.runtime.emit("move.correct", self.system._actor, "", distance=round(error, 1))

    def _agree(self, guess: Motion, truth: Motion) -> bool:
        return (
            max(0, guess.base) == max(0, truth.base)
            and math.dist(guess.position, truth.position) <= self.avatar.handling.tolerance
            and abs(guess.half_height - truth.half_height) < 0.01
            and (guess.path is None) == (truth.path is None)
        )

    def _in_the_world(self, motion: Motion, time: int) -> Vec3:
        return add(motion.position, self.platform(motion.base, time))

    def _replay(self, pawn: Pawn, word: Word) -> None:
        """Only `advance` runs, on what was saved, so no cue, notify or ability can fire again."""
        tick, motion, saved = self._scene._tick, word.motion, {it.move.time: it for it in self._saved}
        while self._saved and self._saved[-1].move.time >= word.time:
            self._saved.pop()
        answered = saved[word.time].move if word.time in saved else Move(word.time, Steering(), Intent())
        self._saved.append(Saved(answered, motion))
        pawn._take(motion)
        self._time = word.time
        for time in range(max(word.time, self._beat - SAVED) + tick, self._beat + 1, tick):
            # Before she heard of her actor she saved nothing, and the server moved it with no input.
            move, result = saved.get(time) or (Move(time, Steering(), Intent()), None)
            if result is None:
                move = move._replace(intent=self.avatar.intent(pawn))
            motion = advance(motion, move, self.avatar.handling, self, tick)
            self._saved.append(Saved(move, motion))
            self._time = time
        pawn._take(motion)

    def _save(self, move: Move, before: Motion, motion: Motion) -> None:
        self._saved.append(Saved(move, motion))
        moving, self._moving = self._moving, motion.position != before.position
        if moving and not self._moving and isinstance(self.system._actor.peer, Predictor):
            self.system._actor.peer.send(
                messages.Sync()
            )  # so that the server says where she has come to rest

    # Both sides

    def _ease(self, before: Motion, motion: Motion) -> None:
        """What is drawn closes on the capsule. A step up or down is eased as a correction is."""
        x, y, z = self.ease
        if before.mode == motion.mode == WALKING and before.base == motion.base:
            east, north, rise = sub(motion.position, before.position)
            z -= math.copysign(max(0.0, abs(rise) - math.hypot(east, north)), rise)
        fade = math.exp(-self._scene.tick / self.avatar.handling.smoothing)
        self.ease = scale((x, y, z), fade) if length((x, y, z)) > 0.01 else ZERO

    def _volumes_met(self, before: Motion, motion: Motion, time: int) -> tuple[Volume, ...]:
        if not (volumes := self._scene.level.volumes):
            return ()
        start, end = self._in_the_world(before, time), self._in_the_world(motion, time)
        return holding(volumes, start, end, motion.half_height * 2)

    def _publish(self, volumes: tuple[Volume, ...], tags: Collection[str]) -> None:
        consequences, system = self.consequences, self.system
        if volumes == consequences.volumes and tags == consequences.tags:
            return
        runtime = system._actor.runtime
        key = None if system._actor.peer is None else system._actor.peer.open_moment(system._actor)
        if key is not None or runtime.authority:
            with runtime.under(key):
                runtime.call("a move", consequences.change, volumes, tags)
