"""The one thing that a renderer calls."""

from __future__ import annotations

import math

import gas
from abilities.ballistics import Bullet, Bullets
from abilities.weapons import weapon_of
from cues.combat import FIRE, SHAKE, Unshown, impact_of, sound_of, tracer_of
from cues.frame import Arms, Camera, Flash, Frame, Held, Impact, Sound, Tracer
from cues.puppet import Puppet
from cues.rig import RIG, Rig
from cues.transforms import Transform
from cues.viewpoint import Viewpoint
from gas.scene import Pawn, Scene
from gas.scene.vectors import ZERO, Vec3, sub


class Presenter:
    """Shows one machine's world to a player, or with no camera if it is given just the world.

    A machine has one, since each cue is shown once. Its world needs `cues.handlers()`.
    """

    def __init__(self, viewer: gas.AbilitySystem | gas.World, rig: Rig = RIG) -> None:
        if not hasattr(rig, "_file"):
            raise gas.UsageError(f"a presenter takes a rig from `cues.load_rig`, not {rig!r}")
        self._scene, self._rig = Scene.of(viewer), rig._file
        self._player = viewer if isinstance(viewer, gas.AbilitySystem) else None
        self._puppets: dict[Pawn, Puppet] = {}
        self._viewpoint: Viewpoint | None = None
        self._camera: Camera | None = None
        self._unshown = self._scene.part(Unshown)
        self._unshown.cues.clear()

    def frame(self, seconds: float, between: float = 1.0) -> Frame:
        """All that there is to draw, `seconds` after the last frame.

        A renderer whose frames do not keep step with the ticks passes as `between` the part of a tick that has
        gone by since the last, and figures are drawn that far from the tick before to it.
        """
        if not 0 <= seconds < math.inf or not 0 <= between <= 1:
            raise gas.UsageError(
                f"a frame takes 0 or more seconds, and `between` from 0 to 1, not {seconds:g} and {between:g}"
            )
        self._find_pawns()
        impacts, sounds, shaken_by = self._take_cues()
        for puppet in self._puppets.values():
            if footstep := puppet.advance(seconds, between, self._player, self._camera):
                sounds.append(footstep)
        arms = self._view(seconds, shaken_by)
        figures = tuple(puppet.figure for puppet in self._puppets.values())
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
        known = self._puppets
        self._puppets = {pawn: known.get(pawn) or Puppet(self._rig, pawn) for pawn in self._scene.pawns}
        for pawn, puppet in known.items():
            if pawn not in self._puppets:
                puppet.remove()

    def _puppet_of(self, actor: gas.AbilitySystem | None) -> Puppet | None:
        pawn = self._scene.pawn(actor)
        return None if pawn is None else self._puppets.get(pawn)

    def _take_cues(self) -> tuple[list[Impact], list[Sound], float]:
        settings, shaken_by = self._rig.effects, 0.0
        impacts: list[Impact] = []
        sounds: list[Sound] = []
        for cue in self._unshown.take():
            puppet, own = self._puppet_of(cue.target), cue.target is self._player
            source = None if own or puppet is None else puppet.pawn.eye
            if cue.tag.matches(SHAKE):
                shaken_by += cue.magnitude * own
            elif cue.tag.matches(FIRE):
                if puppet and (weapon := weapon_of(cue)):
                    puppet.fire(weapon)
                    if weapon.cosmetics.sound:
                        sounds.append(Sound(weapon.cosmetics.sound, source))
            else:
                if impact := impact_of(settings, cue):
                    impacts.append(impact)
                if (own or puppet or cue.location) and (sound := sound_of(settings, cue, impact, source)):
                    sounds.append(sound)
        return impacts, sounds, shaken_by

    def _view(self, seconds: float, shaken_by: float) -> Arms | None:
        """A player with no pawn goes on watching her corpse, or else keeps her last view."""
        puppet, viewpoint = self._puppet_of(self._player), self._viewpoint
        if puppet is not None and (viewpoint is None or viewpoint.puppet is not puppet):
            self._viewpoint = viewpoint = Viewpoint(self._rig, puppet)
        if viewpoint is None or (puppet is None and viewpoint.puppet.fallen is None):
            return None
        self._camera, arms = viewpoint.advance(seconds, shaken_by)
        return arms

    def _flashes(self, arms: Arms | None) -> tuple[Flash, ...]:
        flashes = []
        for puppet in self._puppets.values():
            strength, held = 1 - puppet.since_shot / self._rig.effects.flash, _seen(puppet, arms)
            if strength > 0 and held and puppet.fired and (name := puppet.fired.cosmetics.flash):
                muzzle = Transform(held.muzzle, held.transform.rotation)
                flashes.append(Flash(name, muzzle, strength, puppet.figure.is_local))
        return tuple(flashes)

    def _tracers(self, arms: Arms | None) -> tuple[Tracer, ...]:
        def to_muzzle(bullet: Bullet) -> Vec3:
            puppet = self._puppet_of(bullet.shooter)
            if puppet is None or puppet.weapon is None or (held := _seen(puppet, arms)) is None:
                return ZERO
            return sub(held.muzzle, puppet.weapon.muzzle.position(puppet.eye, puppet.pawn.forward))

        bullets = Bullets.of(self._scene).in_flight()
        return tuple([tracer_of(self._rig.effects, it, to_muzzle) for it in bullets if it.projectile.tracer])


def _seen(puppet: Puppet, arms: Arms | None) -> Held | None:
    """Of a pawn's two weapons, the one that this camera sees."""
    return arms.weapon if arms and puppet.figure.is_local else puppet.figure.weapon
