"""Picking up a loose body, carrying it, and dropping or throwing it."""

from __future__ import annotations

from pathlib import Path

import attrs

import gas
from attributes import Tags
from gas.files import load, number
from gas.scene import Channel, Pawn, Scene, Thing
from gas.scene.vectors import length, step, sub, unit

HELD = "State.Held"
"""A body has this while someone holds it."""
NOT_GRABBABLE = "State.NotGrabbable"  # gas: ignore[never_granted]
"""Give this to a body that nobody may pick up."""

held = gas.Effect("held", duration=gas.INFINITE, granted_tags=HELD)
lifted = gas.Effect("lifted", duration=gas.INFINITE)
"""Unlike `held`, it is in a save, so that a load can put the body down as it was."""


@attrs.frozen(kw_only=True)
class BeforeLifting(gas.Context):
    """The context of `lifted`."""

    blocks: tuple[Channel, ...]
    weightless: bool


@attrs.frozen(kw_only=True)
class GrabSettings:
    """The settings of `Grab`, in centimetres and seconds. The kit's are in `grab.toml`."""

    range: float = number(least=0, most=10_000, above=True)
    """How far from the eye a body can be picked up."""
    most_mass: float = number(least=0, above=True)
    """The heaviest body that can be picked up, in kilograms."""
    hold_distance: float = number(least=0, most=10_000, above=True)
    """How far ahead of the eye a body is held."""
    response: float = number(least=0, most=30, above=True)
    """Its speed towards that point, on top of its holder's, in cm/s for each centimetre that it is off."""
    most_speed: float = number(least=0, most=10_000, above=True)
    """The fastest that a held body follows that point."""
    break_distance: float = number(least=0, most=10_000, above=True)
    break_time: float = number(least=0, most=60)
    """The body is dropped when it has been further than `break_distance` from that point for this long."""
    throw_speed: float = number(least=0, most=10_000)
    """The speed that a throw adds to the thrower's own."""


class Grab(gas.Ability):
    """The ability that picks up a loose body on the input `grab`. A second press drops it, and `throw` throws it.

    The client predicts that the hands are full, and only the server moves the body. To change the numbers, subclass
    it and set `settings`.
    """

    settings: GrabSettings = load(Path(__file__).with_name("grab.toml"), GrabSettings)

    input = "grab"
    tags = "Ability.Tool.Grab"
    owned_tags = Tags.GRABBING
    cancelled_by = (Tags.DEAD, Tags.STUNNED, Tags.VAULTING, Tags.CLIMBING)

    def can_activate(self) -> bool:
        """Require a loose body in the middle of the view that is near enough, light enough and free to be held."""
        return self._within_reach() is not None

    async def activate(self) -> None:
        """Carry the body until the player drops or throws it."""
        self.commit()
        found = self._within_reach() if self.is_authority else None
        if found is None:
            await self._let_go()
            return
        pawn, body = found
        before = BeforeLifting(blocks=body.blocks, weightless=body.weightless)
        try:
            body.actor.apply(lifted, source=self.owner, context=before)
            self.hold_on([body.actor], held)
            # The client sees the body late, and would be corrected for walking into it.
            body.set_blocks(channel for channel in before.blocks if channel != "move")
            body.weightless = True
            self._carry(pawn, body)
            if await self._let_go():
                body.velocity = step(pawn.world_velocity, pawn.forward, self.settings.throw_speed)
        finally:
            _put_down(body, before)

    def after_load(self) -> None:
        """Put down any body that the owner was carrying when it was saved."""
        for body in Scene.of(self.owner).things:
            for active in body.actor.effects(lifted) if body.mass else ():
                if active.source is self.owner and isinstance(active.spec.context, BeforeLifting):
                    _put_down(body, active.spec.context)

    async def _let_go(self) -> bool:
        """Wait until the player drops or throws the body. True for a throw."""
        thrown = (await self.race(self.wait_press(), self.wait_press("throw"))).position == 1
        if thrown:
            self.cue("Cue.Grab.Throw")
        return thrown

    def _within_reach(self) -> tuple[Pawn, Thing] | None:
        scene = Scene.of(self.owner)
        if (pawn := scene.pawn(self.owner)) is None:
            return None
        reach = step(pawn.eye, pawn.forward, self.settings.range)
        seen = scene.trace(pawn.eye, reach, "shot", ignore=[self.owner])
        body = scene.thing(seen.actor) if seen else None
        if body is None or body.hinge is not None or not 0 < body.mass <= self.settings.most_mass:
            return None
        return None if body.actor.has_tag(gas.any_of(HELD, NOT_GRABBABLE)) else (pawn, body)

    def _carry(self, pawn: Pawn, body: Thing) -> None:
        """The body is steered and not placed, so walls still stop it."""
        settings, scene = self.settings, Scene.of(self.owner)
        stuck = 0.0

        def steer() -> None:
            nonlocal stuck
            # This code sees a platform on the holder's timeline, and the body is in the world's present.
            eye = step(pawn.eye, sub(pawn.world_velocity, pawn.velocity), scene.world.time - self.time)
            gap = sub(step(eye, pawn.forward, settings.hold_distance), body.position)
            stuck = stuck + scene.tick if length(gap) > settings.break_distance else 0.0
            if stuck > settings.break_time or not body.actor.alive or pawn.controller is not self.owner:
                self.owner.cancel(type(self))
            else:
                closing = min(length(gap) * settings.response, settings.most_speed)
                body.velocity = step(pawn.world_velocity, unit(gap), closing)

        scene.on_tick(steer)


def _put_down(body: Thing, before: BeforeLifting) -> None:
    if body.actor.alive:
        body.set_blocks(before.blocks)
        body.weightless = before.weightless
        body.actor.remove(lifted)
