"""How a projectile flies and what it does where it lands: the `[projectile]` table of a weapon file."""

from __future__ import annotations

import functools
import hashlib
import json
from typing import Final

import attrs

from gas.files import FieldError, check_names, check_tag, look_up, number

DIGEST_BYTES: Final = 3


@attrs.frozen(kw_only=True)
class Blast:
    """A projectile's explosion.

    It deals the damage in place of the hit: all within `inner_radius`, and none at `radius`.
    """

    radius: float = number(least=0, most=10_000, above=True)
    inner_radius: float = number(0.0, 0)
    impulse: float = number(0.0, 0, 1e9)
    """On loose bodies, in kg cm/s. It falls off as the damage does."""
    knockback: float = number(0.0, 0, 10_000)
    """The speed that it gives a character, in cm/s. It falls off likewise."""
    self_damage: float = number(1.0, 0, 100)
    """Scales the damage to its own shooter."""
    cue: str = "Cue.Explosion"
    fuse: float | None = number(None, 0, above=True)
    """It goes off this many seconds after the launch, if it has not already."""

    def __attrs_post_init__(self) -> None:
        check_tag("cue", self.cue)
        if self.inner_radius > self.radius:
            raise FieldError("inner_radius", f"this must be at most the radius, {self.radius:g}")

    def strength_at(self, distance: float) -> float:
        """Return the share of the full blast that reaches this many centimetres from its centre, from 0 to 1."""
        if distance <= self.inner_radius:
            return 1.0
        return (self.radius - distance) / (self.radius - self.inner_radius) if distance < self.radius else 0.0


@attrs.frozen(kw_only=True)
class Bounce:
    """How a projectile, such as a grenade, bounces off what it meets."""

    restitution: float = number(0.4, 0, 1)
    """The share of its speed into a surface that it keeps."""
    friction: float = number(0.3, 0, 1)
    """The share of its speed along a surface that it loses."""
    rest_speed: float = number(40.0, 0)
    """Slower than this it bounces in silence, and comes to rest on a floor."""


@attrs.frozen(kw_only=True)
class Projectile:
    """A bullet, rocket, grenade, flame or blade. Lengths are in centimetres, and times in seconds."""

    speed: float = number(least=0, most=1e7, above=True)
    inherit: float | None = number(None, 0, 1)
    """The share of its shooter's velocity that it starts with. By default a grenade has all of it, and others none."""
    drag_per_metre: float = number(0.0, 0, 100)
    """It slows by this times the square of its speed in metres a second."""
    gravity_scale: float = number(1.0, -100, 100)
    substep: float = number(1 / 60, 0.001, 0.05)
    """The seconds that each straight piece of its path covers."""
    range: float = number(50_000.0, 0, 1e7, above=True)
    """It ends after flying this far, measured along its path."""
    lifetime: float = number(3.0, 0, 120, above=True)
    """It ends after flying this long."""
    radius: float = number(0.0, 0, 500)
    """The radius of the ball that is swept. At 0 it is a line."""
    pierce: int = number(0, 0, 1000)
    """How many characters it damages and passes through, before the one that stops it."""
    max_rewind: float = number(0.3, 0, 0.5)
    """The most of a shooter's lag that is made up for. Zero switches lag compensation off."""
    tracer: str = "bullet"
    """What a renderer should draw, if anything."""
    impacts: dict[str, str] = attrs.field(factory=dict, hash=False)
    """The cue for each surface, and under `default` for the rest."""
    blast: Blast | None = None
    bounce: Bounce | None = None

    def __attrs_post_init__(self) -> None:
        check_names("impacts", self.impacts, ["default"])
        for tag in self.impacts.values():
            check_tag("impacts", tag)
        if 0 < self.radius < 0.1:
            raise FieldError("radius", f"this must be 0, or at least 0.1, not {self.radius:g}")
        if self.pierce and (self.blast or self.bounce):
            raise FieldError("pierce", "a projectile with a blast or a bounce cannot pierce")
        if self.fuse is not None and self.fuse > self.lifetime:
            raise FieldError("lifetime", f"this must be at least the blast's fuse, {self.fuse:g}")
        if _known.setdefault(digest(self), self) != self:
            raise FieldError("speed", "another projectile has the same digest; change any value slightly")

    @property
    def fuse(self) -> float | None:
        """The seconds after its launch at which its blast goes off, or None if it has no fuse."""
        return None if self.blast is None else self.blast.fuse

    @property
    def inherited_share(self) -> float:
        """The share of its shooter's velocity that it starts with: `inherit`, or by default all for a grenade."""
        return float(bool(self.blast and self.bounce)) if self.inherit is None else self.inherit

    @property
    def is_plain(self) -> bool:
        """Whether it is a line that just ends at a wall."""
        return not (self.radius or self.blast or self.bounce)

    def impact_cue(self, surface: str | None) -> str | None:
        """Return the tag of the cue for hitting a surface, or else the default one, or None."""
        return look_up(self.impacts, surface) or look_up(self.impacts, "default")


_known: dict[bytes, Projectile] = {}
"""Every projectile defined in this process. A digest follows from the values, so no game can disturb another."""


@functools.cache
def digest(projectile: Projectile) -> bytes:
    """A name for the wire, on which all machines that have loaded the same values agree."""
    values = attrs.asdict(projectile, value_serializer=lambda _, __, it: float(it) if type(it) is int else it)
    return hashlib.blake2s(json.dumps(values, sort_keys=True).encode(), digest_size=DIGEST_BYTES).digest()


def projectile_with(digest: bytes) -> Projectile | None:
    return _known.get(digest)
