"""Every number of the presentation, as its file has it."""

from __future__ import annotations

import functools
from os import PathLike
from pathlib import Path
from typing import Final, Literal, TypeAlias, get_args

import attrs

from cues.clips import KeyedClip, Pose, as_pose
from cues.cycles import Cardinal, Cycle, CycleShape, Direction, Gait, Turns, cycle
from cues.skeleton import Skeleton
from gas import Curve, GasError, Tag
from gas.files import FieldError, load, number
from gas.scene.vectors import ZERO, Vec3

StanceName: TypeAlias = Literal["stand", "crouch", "prone"]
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
    """Of its footsteps."""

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
    """Slower than this, a figure stands."""
    jump_speed: float = number(least=0, most=10_000)
    """To leave the ground upwards this fast is to jump."""
    hard_landing: float = number(least=1, most=10_000)
    """The speed of a fall that plays all of the landing's dip."""
    forward_within: float = number(least=0, most=180)
    backward_beyond: float = number(least=0, most=180)
    """Degrees from the facing. Between the two, a figure goes sideways."""
    hysteresis: float = number(least=0, most=45)
    """By how many degrees a cycle is kept beyond its sector."""
    gait_hysteresis: float = number(least=0, most=1000)
    heading_rate: float = number(least=0, most=1000, above=True)
    teleport: float = number(least=0, most=1e6)
    """A figure that goes further than this from one frame to the next is not drawn on the way."""
    shape: CycleShape
    cardinals: dict[str, Cardinal]

    def __attrs_post_init__(self) -> None:
        if set(self.cardinals) != set(get_args(Direction)):
            raise FieldError("cardinals", f"these must be {', '.join(get_args(Direction))}")


@attrs.frozen(kw_only=True)
class TurnSettings:
    threshold: float = number(least=1, most=180)
    most_lag: float = number(least=1, most=179)
    recovery: float = number(least=1, most=100_000)
    """Degrees a second at which the lag goes, once the figure may not have one."""
    blend: float = _seconds()


@attrs.frozen(kw_only=True)
class AimSettings:
    most_twist: float = number(least=0, most=180)
    """A body that faces further than this from its view is drawn turned towards it."""
    spine_share: float = number(least=0, most=1)
    """Of the bend between pelvis and chest."""
    chest_share: float = number(least=0, most=1)
    """Of the aim's pitch. The shoulders take the rest."""
    elbow_flare: tuple[float, float] = number(least=0, most=80)
    """Upright, and lying down."""
    lowered: Vec3 = number(least=-180, most=180)
    """The angles of a weapon that is out of the way."""
    blend: float = _seconds()
    """Of a montage, of a change of layer, and of IK."""
    flashlight: Vec3 = number(least=-100, most=100)
    """From the neck, along the view."""


@attrs.frozen(kw_only=True)
class Layer:
    """A way to hold a weapon. A weapon's origin is its grip, and its barrel points along +X."""

    grip: Vec3 | None = number(None, -100, 100)
    """From the neck, along the aim. Without one, both hands are free."""
    twist: float = number(0.0, -90, 90)
    """The chest's yaw from the aim."""
    left_hand: Vec3 | None = number(None, -200, 200)
    muzzle: Vec3 = number(ZERO, -500, 500)
    hip: Vec3 = number(ZERO, -100, 100)
    """The grip in first person, from the eye."""
    angles: Vec3 = number(ZERO, -180, 180)
    """Of something that is not pointed, such as a blade."""
    sight: float | None = number(None, 0, 100)
    """The height above the grip of the line that the eye aims along."""
    sight_distance: float = number(30.0, 0, 100)
    thrown: bool = False
    """The weapon is its own round, so the hand is empty from a throw until the next is loaded."""


@attrs.frozen(kw_only=True)
class ArmsSettings:
    field_of_view: float = number(least=1, most=170)
    shoulders: Vec3 = number(least=-100, most=100)
    """How far they are moved from the body's, to bring the hands into view."""
    twist: float = number(least=-90, most=90)
    free_hand: Vec3 = number(least=-100, most=100)
    """Where an empty left hand waits, from the eye. The right mirrors it."""
    aiming_bob: float = number(least=0, most=1)
    """The part of the head bob that is left while aiming."""
    lift_pitch: float = number(least=0, most=1)
    """The part of a weapon's pitch at a wall that its owner sees."""
    flashlight: Vec3 = number(least=-100, most=100)


@attrs.frozen(kw_only=True)
class CameraSettings:
    field_of_view: float = number(least=1, most=170)
    """Horizontal."""
    aim_blend: float = _seconds()
    radius: float = number(least=0, most=100, above=True)
    """The death camera keeps this far from walls."""
    follow_rate: float = number(least=0, most=1000, above=True)
    """How quickly it follows the body, per second."""
    shake_frequencies: Vec3 = number(least=0, most=1000)
    """Of yaw, pitch and roll, in Hz."""
    shake_decay: float = number(least=0, most=1000, above=True)
    most_shake: float = number(least=0, most=45)


@attrs.frozen(kw_only=True)
class DetailSettings:
    interval: Curve
    """From a figure's distance, as it looks in a view of 90 degrees, to the seconds between its poses."""
    behind: float = number(least=0, most=1e6)
    """A figure this far behind the camera counts as the most distant."""


@attrs.frozen(kw_only=True)
class EffectSettings:
    step_interval: float = number(least=0, most=10)
    """Plants that are closer than this count once."""
    flash: float = _seconds()
    tracer: float = number(least=0, most=10)
    """A tracer is as long as its bullet flies in this time."""
    tracer_joins: float = number(least=1, most=100_000)
    """It starts at the muzzle, and is on the bullet's path after this distance."""
    floor_reach: float = number(least=1, most=1000)
    """How far above and below a foot its floor is looked for."""
    impacts: tuple[str, ...]
    """A cue at or below one of these tags is an impact."""
    sounds: dict[str, str]
    """By the tag of a cue, or of a parent."""
    impact_keys: frozenset[str] = attrs.field(init=False)
    sounds_by_key: dict[str, str] = attrs.field(init=False)

    def __attrs_post_init__(self) -> None:
        object.__setattr__(self, "impact_keys", frozenset(_key("impacts", tag) for tag in self.impacts))
        object.__setattr__(
            self, "sounds_by_key", {_key("sounds", tag): it for tag, it in self.sounds.items()}
        )


def _key(field: str, tag: str) -> str:
    try:
        return Tag(tag).key
    except GasError as error:
        raise FieldError(field, str(error)) from None


@attrs.frozen(kw_only=True, eq=False)
class Rig:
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
    """For a weapon that names a layer which is not here."""
    clips: dict[str, KeyedClip]
    montages: dict[str, str]
    """A montage plays the clip of the first of these words that is in its name."""

    def __attrs_post_init__(self) -> None:
        for field, given, needed in (
            ("stances", self.stances, get_args(StanceName)),
            ("layers", self.layers, ["unarmed", self.default_layer]),
            ("clips", self.clips, [*NEEDED_CLIPS, *self.montages.values()]),
        ):
            for name in needed:
                if name not in given:
                    raise FieldError(field, f"{name!r} is missing")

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
        return next((self.clips[clip] for word, clip in self.montages.items() if word in name), None)


def load_rig(path: str | PathLike[str]) -> Rig:
    """Read a game's own copy of `cues/data/rig.toml`."""
    return load(path, Rig)


RIG: Final = load_rig(Path(__file__).with_name("data") / "rig.toml")
