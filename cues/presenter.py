"""The one thing that a renderer calls."""

from __future__ import annotations

import math

import gas
from abilities.ballistics import Bullet, Bullets
from abilities.weapons import weapon_of
from cues.animator import PawnAnimator
from cues.combat import FIRE, SHAKE, PendingCues, impact_of, sound_of, tracer_of
from cues.frame import Arms, Camera, Flash, Frame, Held, Impact, Sound, Tracer
from cues.rig import RIG, Rig, file_of
from cues.transforms import Transform
from cues.viewpoint import Viewpoint
from gas.scene import Pawn, Scene
from gas.scene.vectors import ZERO, Vec3, sub


class Presenter:
    """Works out what a player sees and hears in each frame, for any renderer. Given just a world, it has no camera.

    A machine has one, since each cue is shown once. Its world needs `cues.handlers()`.
    """

    def __init__(self, viewer: gas.AbilitySystem | gas.World, rig: Rig = RIG) -> None:
        self._rig, self._scene = file_of(rig), Scene.of(viewer)
        self._player = viewer if isinstance(viewer, gas.AbilitySystem) else None
        self._animators: dict[Pawn, PawnAnimator] = {}
        self._viewpoint: Viewpoint | None = None
        self._camera: Camera | None = None
        self._pending = self._scene.part(PendingCues)
        self._pending.cues.clear()

    def frame(self, seconds: float, between: float = 1.0) -> Frame:
        """Return all that there is to draw and play, `seconds` after the last frame.

        A renderer whose frames do not keep step with the ticks passes as `between` the part of a tick that has
        gone by since the last, and figures are drawn that far from the tick before to it.
        """
        if not 0 <= seconds < math.inf or not 0 <= between <= 1:
            raise gas.UsageError(
                f"a frame takes 0 or more seconds, and `between` from 0 to 1, not {seconds:g} and {between:g}"
            )
        self._find_pawns()
        impacts, sounds, shaken_by = self._take_cues()
        for animator in self._animators.values():
            if footstep := animator.advance(seconds, between, self._player, self._camera):
                sounds.append(footstep)
        arms = self._view(seconds, shaken_by)
        figures = tuple(animator.figure for animator in self._animators.values())
        return Frame(
            self._camera,
            figures,
            arms,
            self._flashes(arms),
            self._tracers(arms),
            tuple(impacts),
            tuple(sounds),
        )

    def _find_pawns(self) -> None:
        known = self._animators
        self._animators = {
            pawn: known.get(pawn) or PawnAnimator(self._rig, pawn) for pawn in self._scene.pawns
        }
        for pawn, animator in known.items():
            if pawn not in self._animators:
                animator.remove()

    def _animator_of(self, actor: gas.AbilitySystem | None) -> PawnAnimator | None:
        pawn = self._scene.pawn(actor)
        return None if pawn is None else self._animators.get(pawn)

    def _take_cues(self) -> tuple[list[Impact], list[Sound], float]:
        settings, shaken_by = self._rig.effects, 0.0
        impacts: list[Impact] = []
        sounds: list[Sound] = []
        for cue in self._pending.take():
            animator, own = self._animator_of(cue.target), cue.target is self._player
            source = None if own or animator is None else animator.pawn.eye
            if cue.tag.matches(SHAKE):
                shaken_by += cue.magnitude * own
            elif cue.tag.matches(FIRE):
                if animator and (weapon := weapon_of(cue)):
                    animator.fire(weapon)
                    if weapon.cosmetics.sound:
                        sounds.append(Sound(weapon.cosmetics.sound, source))
            else:
                if impact := impact_of(settings, cue):
                    impacts.append(impact)
                if (own or animator or cue.location) and (sound := sound_of(settings, cue, impact, source)):
                    sounds.append(sound)
        return impacts, sounds, shaken_by

    def _view(self, seconds: float, shaken_by: float) -> Arms | None:
        """A player with no pawn goes on watching the corpse, or else keeps the last view."""
        animator, viewpoint = self._animator_of(self._player), self._viewpoint
        if animator is not None and (viewpoint is None or viewpoint.animator is not animator):
            self._viewpoint = viewpoint = Viewpoint(self._rig, animator)
        if viewpoint is None or (animator is None and viewpoint.animator.fallen is None):
            return None
        self._camera, arms = viewpoint.advance(seconds, shaken_by)
        return arms

    def _flashes(self, arms: Arms | None) -> tuple[Flash, ...]:
        flashes = []
        for animator in self._animators.values():
            strength, held = 1 - animator.since_shot / self._rig.effects.flash, _seen(animator, arms)
            if strength > 0 and held and animator.fired and (name := animator.fired.cosmetics.flash):
                muzzle = Transform(held.muzzle, held.transform.rotation)
                flashes.append(Flash(name, muzzle, strength, animator.figure.is_local))
        return tuple(flashes)

    def _tracers(self, arms: Arms | None) -> tuple[Tracer, ...]:
        def to_muzzle(bullet: Bullet) -> Vec3:
            animator = self._animator_of(bullet.shooter)
            if animator is None or animator.weapon is None or (held := _seen(animator, arms)) is None:
                return ZERO
            return sub(held.muzzle, animator.weapon.muzzle.position(animator.eye, animator.pawn.forward))

        bullets = Bullets.of(self._scene).in_flight()
        return tuple([tracer_of(self._rig.effects, it, to_muzzle) for it in bullets if it.projectile.tracer])


def _seen(animator: PawnAnimator, arms: Arms | None) -> Held | None:
    """Of a pawn's two weapons, the one that this camera sees."""
    return arms.weapon if arms and animator.figure.is_local else animator.figure.weapon
