"""What one machine remembers of one pawn from frame to frame."""

from __future__ import annotations

import math

from abilities.tools import Tools
from abilities.weapons import Loadout, Weapon
from attributes import Corpse
from cues.animation import AnimationState, animate, evaluate
from cues.blending import Stack, fade
from cues.body import pose_body
from cues.clips import Pose
from cues.corpses import FallenBody
from cues.detail import carried, is_behind, is_stale, pose_interval
from cues.footsteps import footfall
from cues.frame import Camera, Figure, Held, Sound
from cues.holding import Hold, blend_holds
from cues.reading import layer_named, motion_of
from cues.settings import Layer, RigFile
from cues.skeleton import BONES
from cues.transforms import Transform
from gas import AbilitySystem
from gas.scene import Pawn, Posture, Scene
from gas.scene.vectors import UP, Vec3, add, lerp, step, sub

_ALL, _NONE = frozenset(BONES), frozenset[str]()
_HEAD, _HAND, *_FEET = map(BONES.index, ("head", "hand_r", "foot_l", "foot_r"))
_GOLDEN = (math.sqrt(5) - 1) / 2


class PawnAnimator:
    """The fields without a value here have one after the first `advance`."""

    figure: Figure
    state: AnimationState
    pose: Pose
    hold: Hold
    layer: Layer
    eye: Vec3
    """As drawn, so with the smoothing of corrections."""

    def __init__(self, rig: RigFile, pawn: Pawn) -> None:
        self.pawn = pawn
        self.weapon: Weapon | None = None
        self.lift, self._in_hand = 0.0, False
        self.fired: Weapon | None = None
        self.since_shot = math.inf
        self.fallen: FallenBody | None = None
        self._rig, self._scene = rig, Scene.of(pawn.actor)
        self._player: AbilitySystem | None = None
        self._last_weapon: Weapon | None = None
        self._layer_name = ""
        self._holds: Stack[Hold] = ()
        self._since_step = math.inf
        self._ticks = [(-math.inf, pawn.drawn, 0.0)]
        self._feet = pawn.drawn
        self._begun = self._just_fired = False
        self._unposed = 0.0
        self._pose_due = pawn.actor.id * _GOLDEN % 1
        """The figure is posed when this reaches 1. Pawns start at different values, to spread the work."""

    def fire(self, weapon: Weapon) -> None:
        self.fired, self._just_fired = weapon, True

    def advance(
        self, seconds: float, between: float, local: AbilitySystem | None, camera: Camera | None
    ) -> Sound | None:
        """Bring `figure` up to date. Gives the footstep that it has made, if any."""
        self._player = self.pawn.controller or self._player
        self.since_shot, self._just_fired = 0.0 if self._just_fired else self.since_shot + seconds, False
        corpse = self.pawn.actor.attributes(Corpse)
        if corpse is not None and corpse.ragdoll:
            was_found_dead = not self._begun
            if was_found_dead:
                self._animate(0.0, self._place(between), self.pawn.posture, owned=False)
            self._fall(local is not None and self._player is local, was_found_dead)
            return None
        self.remove()

        owned = local is not None and self.pawn.controller is local
        before, feet = self._feet, self._place(between)
        interval = 0.0 if owned else pose_interval(self._rig.detail, camera, feet)
        self._unposed += seconds
        self._pose_due += seconds / interval if interval > seconds else 1
        posture = self.pawn.posture
        if (
            self._begun
            and self._pose_due < 1
            and (
                not is_stale(self.state.locomotion.before, posture, self.pawn.view)
                or is_behind(self._rig.detail, camera, feet)
            )
        ):
            self.figure = carried(self.figure, sub(feet, before))
            return None
        seconds, self._unposed, self._pose_due = self._unposed, 0.0, self._pose_due % 1
        self._animate(seconds, feet, posture, owned)
        return self._footstep(seconds)

    def held(self, grip: Transform, hand: Transform) -> Held | None:
        if self.weapon is None or not self._in_hand:
            return None
        if self.hold.right < 1:  # the hand is still on its way up
            grip = Transform(hand.position, grip.rotation)
        return Held(self.weapon.name, self._layer_name, grip, grip.point(self.layer.muzzle))

    def remove(self) -> None:
        if self.fallen is not None:
            self.fallen.remove()
            self.fallen = None

    def _animate(self, seconds: float, feet: Vec3, posture: Posture | None, owned: bool) -> None:
        rig, pawn = self._rig, self.pawn
        player = pawn.controller or pawn.actor
        state = self.state if self._begun else None
        motion = motion_of(
            pawn, feet, posture, self._fire_montage(), state.locomotion.before if state else None
        )
        self.state = animate(rig, state, motion, seconds)
        self.pose, self._begun = evaluate(rig, self.state), True
        self._take_weapon(player, seconds)

        wall = self.weapon.wall_avoidance if self.weapon else None
        bones, grip = pose_body(rig, self.state, self.pose, self.hold, self.lift, wall.pitch if wall else 0.0)
        tools = player.attributes(Tools)
        self.figure = Figure(
            pawn.actor.id,
            pawn,
            self._player,
            owned,
            bones,
            visible=_ALL if not owned else _NONE if motion.stance == "prone" else rig.skeleton.seen_by_owner,
            shadow_copy=owned,
            weapon=self.held(grip, bones[_HAND]),
            flashlight=bones[_HEAD].attach(rig.aim.flashlight) if tools and tools.flashlight else None,
            ragdoll=False,
        )

    def _fall(self, is_local: bool, at_once: bool) -> None:
        if self.fallen is None:
            # The dead stop at once, so its own velocity is the last that was drawn.
            platform = sub(self.pawn.world_velocity, self.pawn.velocity)
            velocity = add(self.state.locomotion.before.velocity, platform)
            self.fallen = FallenBody(self._rig.skeleton, self.pawn, self.figure.bones, velocity)
            if at_once:
                self.fallen.settle()
        self.figure = Figure(
            self.pawn.actor.id,
            self.pawn,
            self._player,
            is_local,
            self.fallen.bones,
            _ALL,
            shadow_copy=False,
            weapon=None,
            flashlight=None,
            ragdoll=True,
        )

    def _place(self, between: float) -> Vec3:
        """Put the feet and the eye on the way from the tick before to the newest."""
        pawn, now = self.pawn, self._scene.world.time
        feet, eye = pawn.drawn, pawn.eye[2] - pawn.position[2]
        older = self._ticks[0 if self._ticks[-1][0] == now else -1]
        self._ticks = [older, (now, feet, eye)]
        back = (1 - between) * self._scene.tick / (now - older[0])
        if math.dist(feet, older[1]) > self._rig.locomotion.teleport:
            back = 0.0
        self._feet = lerp(feet, older[1], back)
        self.eye = step(self._feet, UP, eye + (older[2] - eye) * back)
        return self._feet

    def _fire_montage(self) -> tuple[str, float] | None:
        if self.fired is None or self.since_shot >= self.fired.cosmetics.fire_montage_length:
            return None
        looks = self.fired.cosmetics
        return (
            (looks.fire_montage, self.since_shot / looks.fire_montage_length) if looks.fire_montage else None
        )

    def _take_weapon(self, player: AbilitySystem, seconds: float) -> None:
        loadout = player.attributes(Loadout)
        self.weapon = weapon = loadout.weapon if loadout else None
        self.lift = loadout.lift if loadout and weapon else 0.0
        self._in_hand = loadout is not None and loadout.in_hand
        self._last_weapon = last = weapon or self._last_weapon
        if last is None:
            self._layer_name = "unarmed"
        else:
            self._layer_name = (last.layers.equipped if weapon else last.layers.unequipped).pick(
                player.has_tag
            )
        sockets = (weapon.layers.left_hand, weapon.layers.muzzle) if weapon else (None, None)
        self.layer, hold = layer_named(self._rig, self._layer_name, *sockets)
        self._holds = fade(self._holds, hold, seconds / self._rig.aim.blend)
        self.hold = blend_holds(self._holds)

    def _footstep(self, seconds: float) -> Sound | None:
        settings = self._rig.effects
        self._since_step += seconds
        kind = footfall(self.state.notifies, self._since_step, settings.step_interval)
        if kind is None:
            return None
        self._since_step = 0.0
        foot = min((self.figure.bones[index].position for index in _FEET), key=lambda it: it[2])
        above, below = step(foot, UP, settings.floor_reach), step(foot, UP, -settings.floor_reach)
        floor = self._scene.trace(above, below, "move", ignore=[self.pawn.actor])
        on_floor = floor is not None and self._scene.pawn(floor.actor) is None
        surface = floor.surface if floor and on_floor else self.pawn.floor_surface
        volume = min(self._rig.stances[it.what].volume for it in self.state.locomotion.stances)
        return Sound(f"{kind}.{surface or 'default'}", None if self.figure.is_local else foot, volume)
