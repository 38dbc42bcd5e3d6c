"""All that travels of a shot. Each machine works out the rest."""

from __future__ import annotations

import math
import struct
import zlib
from collections.abc import Sequence
from typing import Final

import attrs

import gas
from abilities.ballistics.projectile import DIGEST_BYTES, Projectile, digest, projectile_with
from gas.scene.vectors import ZERO, Vec3, angles_of, direction, length, vec3, wrap

FIRE_CUE: Final = "Cue.Weapon.Fire"
"""The tag of the cue that `launch` plays by default. Its context is a `Launch`."""

_HEAD: Final = struct.Struct(f"<{DIGEST_BYTES}s3f")
_AIM: Final = struct.Struct("<2h")
_DELAY: Final = struct.Struct("<H")
"""In milliseconds. It follows the aims, and only if there is one."""
_CARRIED: Final = struct.Struct("<3hx")
"""In cm/s. It comes last, and only if there is one. Nothing else makes the length after the head odd."""
_YAW_STEP: Final = 180 / 32_760
_PITCH_STEP: Final = 90 / 32_760
"""Right angles are whole numbers of steps, so a level or square shot stays exactly that."""


@attrs.frozen(kw_only=True)
class Launch(gas.Context):
    """A shot's projectile, origin and directions, packed as the context of its cue.

    The server flies these rounded values too, so the paths are the same on every machine.
    """

    packed: bytes = attrs.field()
    """The values as they are sent. The layout is the wire's, and may change with that."""

    @packed.validator
    def _check(self, _: object, packed: bytes) -> None:
        if self._delay_end < _HEAD.size + _AIM.size or (packed[self._delay_end :] and self.carried == ZERO):
            raise gas.DataError(f"launch values cannot be {len(packed)} bytes long")
        if not all(map(math.isfinite, self.origin)):
            raise gas.DataError("a launch's origin must be finite")

    @classmethod
    def of(
        cls,
        projectile: Projectile,
        origin: Sequence[float],
        directions: Sequence[Vec3],
        delay: float = 0.0,
        carried: Vec3 = ZERO,
    ) -> Launch:
        """Pack a shot, with one direction for each bullet and a delay of at most 60 s. The values are rounded."""
        if len(origin) != 3 or not all(abs(part) < 1e8 for part in origin):
            raise gas.UsageError(f"a launch's origin is three finite numbers, not {origin!r}")
        if not directions or not all(0 < length(aim) < math.inf for aim in directions):
            raise gas.UsageError(f"a launch needs a finite direction for each bullet, not {directions!r}")
        if not 0 <= delay <= 60:
            raise gas.UsageError(f"a launch's delay is from 0 to 60 s, not {delay!r}")
        held = _DELAY.pack(round(delay * 1000)) if round(delay * 1000) else b""
        speeds = [max(-32_767, min(32_767, round(it))) for it in carried]
        held += _CARRIED.pack(*speeds) if any(speeds) else b""
        aims = (
            _AIM.pack(round(wrap(yaw) / _YAW_STEP), round(pitch / _PITCH_STEP))
            for yaw, pitch in map(angles_of, directions)
        )
        return cls(packed=_HEAD.pack(digest(projectile), *origin) + b"".join(aims) + held)

    @property
    def projectile(self) -> Projectile | None:
        """The projectile that was fired, or None on a machine that has not loaded it."""
        return projectile_with(self.packed[:DIGEST_BYTES])

    @property
    def origin(self) -> Vec3:
        """Where the bullets start."""
        return vec3(_HEAD.unpack_from(self.packed)[1:])

    @property
    def directions(self) -> list[Vec3]:
        """Each bullet's direction, of length 1."""
        aims = _AIM.iter_unpack(self.packed[_HEAD.size : self._aims_end])
        return [direction(yaw * _YAW_STEP, pitch * _PITCH_STEP) for yaw, pitch in aims]

    @property
    def delay(self) -> float:
        """Seconds by which the server holds the bullets back."""
        return int.from_bytes(self.packed[self._aims_end : self._delay_end], "little") / 1000

    @property
    def carried(self) -> Vec3:
        """The velocity that the bullets have from their shooter."""
        last = self.packed[self._delay_end :]
        return vec3(_CARRIED.unpack(last)) if last else ZERO

    def number_of(self, bullet: int) -> int:
        """Return the number by which every machine knows the bullet at this index."""
        return (zlib.crc32(self.packed[: self._aims_end]) + bullet) & 0xFFFF

    @property
    def _aims_end(self) -> int:
        return self._delay_end - (self._delay_end - _HEAD.size) % _AIM.size

    @property
    def _delay_end(self) -> int:
        return len(self.packed) - _CARRIED.size * ((len(self.packed) - _HEAD.size) % 2)
