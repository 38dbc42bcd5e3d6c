"""What only the local player has: a camera, and the first-person rig."""

from __future__ import annotations

from abilities.weapons.sway_settings import SwaySettings
from attributes import Corpse, Tags
from cues.animator import PawnAnimator
from cues.arms import pose_arms
from cues.blending import Stack, ease, fade, smooth, weight_of
from cues.camera import Shake, blend_modes, looking_at, shake, shaken, watching_from, zoomed
from cues.frame import Arms, Camera, Mode
from cues.settings import RigFile
from cues.skeleton import BONES
from cues.sway import NO_OFFSET, Offset, SwayState, sway
from cues.transforms import Transform
from gas.scene import Ball, Scene
from gas.scene.vectors import UP, Vec3, lerp, rotation, scale, step, sub, unit

_STILL = SwaySettings()


class Viewpoint:
    """It lasts as long as one pawn, so a respawn is a cut and not a flight across the level."""

    def __init__(self, rig: RigFile, animator: PawnAnimator) -> None:
        self.animator = animator
        self._rig = rig
        self._modes: Stack[Mode] = ()
        self._views: dict[Mode, Camera] = {}
        """The last view of each mode. At a death, the first-person ones stay where they were."""
        self._sway = SwayState()
        self._shake = Shake()
        self._body: Vec3 | None = None

    def advance(self, seconds: float, shaken_by: float) -> tuple[Camera, Arms | None]:
        arms = None
        if self.animator.fallen is None:
            arms = self._look(seconds)
        else:
            self._watch(seconds)
        settings = self._rig.camera
        self._shake = shake(settings, self._shake, shaken_by, seconds)
        return shaken(settings, blend_modes(self._modes, self._views), self._shake), arms

    def _look(self, seconds: float) -> Arms:
        rig, animator, pawn, weapon = self._rig, self.animator, self.animator.pawn, self.animator.weapon
        mode: Mode = "aiming" if (pawn.controller or pawn.actor).has_tag(Tags.AIMING) else "first person"
        self._modes = fade(self._modes, mode, seconds / rig.camera.aim_blend)
        aiming = smooth(weight_of(self._modes, "aiming"))

        self._sway, swayed = sway(
            weapon.sway if weapon else _STILL, self._sway, pawn.view, pawn.velocity, seconds, aiming
        )
        lift = NO_OFFSET
        if wall := weapon and weapon.wall_avoidance:
            pitch = wall.pitch * rig.arms.lift_pitch * animator.lift
            lift = Offset(scale(wall.offset, animator.lift), (0.0, pitch, 0.0))
        pivot = Transform(animator.eye, rotation(*pawn.view))
        bones, grip, eye, flashlight = pose_arms(
            rig,
            pivot,
            animator.pose,
            animator.hold,
            hand_ik=animator.state.hand_ik,
            aiming=aiming,
            sway=swayed,
            lift=lift,
        )

        wide, zoom = rig.camera.field_of_view, weapon.aim.zoom if weapon and weapon.aim else 1.0
        self._views["first person"] = Camera(*eye, wide, "first person")
        self._views["aiming"] = Camera(*eye, zoomed(wide, zoom), "aiming")
        lit = flashlight if animator.figure.flashlight else None
        return Arms(pivot, bones, animator.held(grip, bones[-1]), lit, rig.arms.field_of_view)

    def _watch(self, seconds: float) -> None:
        animator, settings = self.animator, self._rig.camera
        watching = animator.pawn.actor[Corpse.camera]
        chest = animator.figure.bones[BONES.index("chest")].position
        self._body = body = lerp(self._body or chest, chest, ease(seconds, settings.follow_rate))

        start = step(body, UP, 2 * settings.radius)  # clear of the floor that the body lies on
        position = watching_from(watching, body, animator.state.locomotion.before.view[0])
        if wall := Scene.of(animator.pawn.actor).sweep(Ball(settings.radius), start, position, "sight"):
            position = step(start, unit(sub(position, start)), wall.distance)
        self._views["death"] = Camera(position, looking_at(position, body), settings.field_of_view, "death")
        self._modes = fade(self._modes, "death", seconds / watching.blend if watching.blend else 1.0)
