"""The kick ability."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path

import attrs

import gas
from attributes import Tags
from effects import Damage, DamageContext, deal_damage
from gas.files import FieldError, load, number
from gas.scene import Ball, Contact, Scene
from gas.scene.vectors import Vec3, direction, scale, step

KICKED = "Event.Kicked"
"""The server sends this to the actor that was struck, with a `DamageContext`."""


@attrs.frozen(kw_only=True)
class KickSettings:
    """The settings of `Kick`, in centimetres, degrees and seconds. The kit's are in `kick.toml`."""

    reach: float = number(least=0, most=1000, above=True)
    """How far from the eye the kick is swept."""
    radius: float = number(least=0, most=200, above=True)
    """The radius of the ball that is swept."""
    least_pitch: float = number(least=-90, most=0)
    """How far down a kick can aim."""
    most_pitch: float = number(least=0, most=90)
    """How far up a kick can aim."""
    cooldown: float = number(least=0, most=3600, above=True)
    max_rewind: float = number(least=0, most=0.5)
    """The bound on lag compensation, in seconds."""
    impulse: float = number(least=0, most=1e7)
    """The push on a door or a loose body, in kg cm/s."""
    body_multiplier: float = number(least=0, most=1000)
    """Scales the impulse on a loose body."""
    damage: Damage
    montage: gas.Montage
    """The swing. The kick lands at its notify `contact`."""

    def __attrs_post_init__(self) -> None:
        if "contact" not in self.montage.notifies:
            raise FieldError("montage", "it needs a notify named 'contact'")


class Kick(gas.Ability):
    """The ability that kicks along the view, on the input `kick`. It damages actors, and pushes doors and bodies.

    The client predicts the swing and the cues, and the server does the rest. To change the numbers, subclass it and
    set `settings`.
    """

    settings: KickSettings = load(Path(__file__).with_name("kick.toml"), KickSettings)

    input = "kick"
    tags = "Ability.Kick"
    blocked_tags = (
        Tags.FALLING,
        Tags.CROUCHED,
        Tags.PRONE,
        Tags.VAULTING,
        Tags.CLIMBING,
        Tags.GRABBING,
        Tags.RELOADING,
        Tags.DEAD,
    )
    cancelled_by = Tags.STUNNED
    cooldown = gas.Effect("kick cooldown", duration=gas.SetByCaller("cooldown"), granted_tags="Cooldown.Kick")

    def set_by_caller(self) -> Mapping[str, float]:
        """Give the cooldown its length from `settings`."""
        return {"cooldown": self.settings.cooldown}

    async def activate(self) -> None:
        """Play the montage, and at its notify `contact` strike the first thing along the view."""
        settings, scene = self.settings, Scene.of(self.owner)
        if (pawn := scene.pawn(self.owner)) is None:
            return
        # Fixed now, so that nothing which moves the view during the montage shifts the kick.
        origin, (yaw, pitch) = pawn.eye, pawn.view
        heading = direction(yaw, min(max(pitch, settings.least_pitch), settings.most_pitch))

        self.commit()
        playing = self.play(settings.montage)
        self.cue("Cue.Kick.Swing")

        await playing.notify("contact")
        rewind = scene.rewind_for(self.owner, settings.max_rewind) if self.is_authority else 0.0
        end = step(origin, heading, settings.reach)
        contact = scene.sweep(Ball(settings.radius), origin, end, "shot", ignore=[self.owner], rewind=rewind)
        if contact is not None:
            self.cue(
                "Cue.Kick.Impact", location=contact.point, normal=contact.normal, surface=contact.surface
            )
            # With a new pawn the kicker is somewhere else, perhaps in another level.
            if self.is_authority and scene.pawn(self.owner) is pawn:
                self._strike(scene, contact, heading)
        await playing

    def _strike(self, scene: Scene, contact: Contact, heading: Vec3) -> None:
        settings, struck = self.settings, contact.actor
        if struck is None:
            return
        if (thing := scene.thing(struck)) is not None and thing.mass:
            strength = settings.impulse * (1 if thing.hinge else settings.body_multiplier)
            thing.push(scale(heading, strength), contact.point)
        blow = DamageContext(causer="kick", hit=contact.hit, distance=contact.distance, direction=heading)
        struck.send_event(KICKED, blow, source=self.owner)
        deal_damage(struck, settings.damage, self.owner, blow)
