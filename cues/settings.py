"""The rig's file. `data/rig.toml` says what each key means."""

from __future__ import annotations

import functools
from typing import Final, Literal, TypeAlias, get_args

import attrs

from cues.clips import KeyedClip, Pose, as_pose
from cues.cycles import Cardinal, Cycle, CycleShape, Direction, Gait, Turns, cycle
from cues.skeleton import Skeleton
from gas import Curve
from gas.files import FieldError, check_tag, number
from gas.scene.vectors import ZERO, Vec3

StanceName: TypeAlias = Literal["stand", "crouch", "prone"]
STANCES: Final[tuple[StanceName, ...]] = get_args(StanceName)
NEEDED_CLIPS: Final = ("jump", "fall", "land", "stop", "vault", "climb")


def _seconds() -> float:
    seconds: float = number(least=0.001, most=60)
    return seconds


@attrs.frozen(kw_only=True)
class Stance:
    pose: KeyedClip
    gaits: dict[str, Gait]
    turns: Turns | None = None
    volume: float = number(1.0, 0, 1)

    def __attrs_post_init__(self) -> None:
        if not self.gaits:
            raise FieldError("gaits", "a stance needs a gait")

    @functools.cached_property
    def rest(self) -> Pose:
        return as_pose(self.pose.clip.at(0))

    @property
    def feet(self) -> tuple[Vec3, Vec3]:
        return self.rest.foot_l, self.rest.foot_r


@attrs.frozen(kw_only=True)
class LocomotionSettings:
    blend: float = _seconds()
    stance_blend: float = _seconds()
    least_speed: float = number(least=0, most=1000, above=True)
    jump_speed: float = number(least=0, most=10_000)
    hard_landing: float = number(least=1, most=10_000)
    forward_within: float = number(least=0, most=180)
    backward_beyond: float = number(least=0, most=180)
    hysteresis: float = number(least=0, most=45)
    gait_hysteresis: float = number(least=0, most=1000)
    heading_rate: float = number(least=0, most=1000, above=True)
    teleport: float = number(least=0, most=1e6)
    shape: CycleShape
    cardinals: dict[str, Cardinal]

    def __attrs_post_init__(self) -> None:
        if self.forward_within > self.backward_beyond:
            raise FieldError(
                "forward_within", f"this cannot be above backward_beyond, which is {self.backward_beyond:g}"
            )
        if set(self.cardinals) != set(get_args(Direction)):
            raise FieldError("cardinals", f"these must be {', '.join(get_args(Direction))}")


@attrs.frozen(kw_only=True)
class TurnSettings:
    threshold: float = number(least=1, most=180)
    most_lag: float = number(least=1, most=179)
    recovery: float = number(least=1, most=100_000)
    blend: float = _seconds()

    def __attrs_post_init__(self) -> None:
        if self.threshold >= self.most_lag:
            raise FieldError("threshold", f"this must be below most_lag, which is {self.most_lag:g}")


@attrs.frozen(kw_only=True)
class AimSettings:
    most_twist: float = number(least=0, most=180)
    spine_share: float = number(least=0, most=1)
    chest_share: float = number(least=0, most=1)
    elbow_flare: tuple[float, float] = number(least=0, most=80)
    lowered: Vec3 = number(least=-180, most=180)
    blend: float = _seconds()
    flashlight: Vec3 = number(least=-100, most=100)
    guard: Vec3 = number((30.0, 8.0, -20.0), -100, 100)
    head_slack: float = number(3.0, 0, 1000)


@attrs.frozen(kw_only=True)
class Layer:
    """A way to hold a weapon. A weapon's origin is its grip, and its barrel points along +X."""

    grip: Vec3 | None = number(None, -100, 100)
    twist: float = number(0.0, -90, 90)
    left_hand: Vec3 | None = number(None, -200, 200)
    muzzle: Vec3 = number(ZERO, -500, 500)
    hip: Vec3 = number(ZERO, -100, 100)
    angles: Vec3 = number(ZERO, -180, 180)
    sight: float | None = number(None, 0, 100)
    sight_distance: float = number(30.0, 0, 100)
    thrown: bool = False
    """A file may have this key, but the weapon's `ammunition.thrown` decides."""


@attrs.frozen(kw_only=True)
class ArmsSettings:
    field_of_view: float = number(least=1, most=170)
    shoulders: Vec3 = number(least=-100, most=100)
    twist: float = number(least=-90, most=90)
    free_hand: Vec3 = number(least=-100, most=100)
    aiming_bob: float = number(least=0, most=1)
    lift_pitch: float = number(least=0, most=1)
    flashlight: Vec3 = number(least=-100, most=100)


@attrs.frozen(kw_only=True)
class CameraSettings:
    field_of_view: float = number(least=1, most=170)
    aim_blend: float = _seconds()
    radius: float = number(least=0, most=100, above=True)
    follow_rate: float = number(least=0, most=1000, above=True)
    shake_frequencies: Vec3 = number(least=0, most=1000)
    shake_decay: float = number(least=0, most=1000, above=True)
    most_shake: float = number(least=0, most=45)


@attrs.frozen(kw_only=True)
class DetailSettings:
    interval: Curve
    behind: float = number(least=0, most=1e6)


@attrs.frozen(kw_only=True)
class EffectSettings:
    step_interval: float = number(least=0, most=10)
    flash: float = _seconds()
    tracer: float = number(least=0, most=10)
    tracer_joins: float = number(least=1, most=100_000)
    floor_reach: float = number(least=1, most=1000)
    impacts: tuple[str, ...]
    sounds: dict[str, str]
    impact_keys: frozenset[str] = attrs.field(init=False)
    sounds_by_key: dict[str, str] = attrs.field(init=False)

    def __attrs_post_init__(self) -> None:
        object.__setattr__(
            self, "impact_keys", frozenset(check_tag("impacts", tag).key for tag in self.impacts)
        )
        object.__setattr__(
            self, "sounds_by_key", {check_tag("sounds", tag).key: it for tag, it in self.sounds.items()}
        )


@attrs.frozen(kw_only=True, eq=False)
class RigFile:
    skeleton: Skeleton
    locomotion: LocomotionSettings
    turning: TurnSettings
    aim: AimSettings
    arms: ArmsSettings
    camera: CameraSettings
    detail: DetailSettings
    effects: EffectSettings
    stances: dict[str, Stance]
    layers: dict[str, Layer]
    default_layer: str
    clips: dict[str, KeyedClip]
    montages: dict[str, str]

    def __attrs_post_init__(self) -> None:
        if set(self.stances) != set(STANCES):
            raise FieldError("stances", f"these must be {', '.join(STANCES)}")
        if self.stances["prone"].turns is not None:
            raise FieldError("stances", "a prone figure does not turn in place; remove prone.turns")
        for field, given, needed in ("layers", self.layers, ["unarmed"]), ("clips", self.clips, NEEDED_CLIPS):
            for name in needed:
                if name not in given:
                    raise FieldError(field, f"{name!r} is missing")
        for field, kind, known, named in (
            ("default_layer", "layer", self.layers, [self.default_layer]),
            ("montages", "clip", self.clips, list(self.montages.values())),
        ):
            for name in named:
                if name not in known:
                    raise FieldError(field, f"there is no {kind} {name!r}; choose from {', '.join(known)}")

    @functools.cached_property
    def cycles(self) -> dict[tuple[str, str, str], Cycle]:
        """By stance, gait and direction."""
        return {
            (stance_name, gait_name, direction): cycle(gait, cardinal, self.locomotion.shape, stance.feet)
            for stance_name, stance in self.stances.items()
            for gait_name, gait in stance.gaits.items()
            for direction, cardinal in self.locomotion.cardinals.items()
        }

    def clip_for(self, montage: str) -> KeyedClip | None:
        name = montage.casefold()
        return next(
            (self.clips[clip] for word, clip in self.montages.items() if word.casefold() in name), None
        )
