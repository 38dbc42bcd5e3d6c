"""Every number of interaction. Distances are in centimetres, and times in seconds."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal, TypeAlias

import attrs

from gas.files import FieldError, number, one_of, suggest, tag_list
from gas.scene import Channel, Placed
from gas.scene.vectors import ZERO, Vec3

Mode: TypeAlias = Literal["trace", "volume"]
Choice: TypeAlias = Literal[
    "nearest", "priority", "nearest then priority", "priority then nearest", "priority when close", "centre"
]

FAR = 100_000
HOUR = 3600


@attrs.frozen(kw_only=True)
class DetectionSphere:
    """A sphere in which the mode `volume` looks for targets. Lengths are in centimetres."""

    radius: float = number(500, 0, FAR, above=True)
    offset: Vec3 = number(ZERO, -FAR, FAR)
    """Its centre, from the eye: forward, left and up, turning with the view's yaw."""


@attrs.frozen(kw_only=True)
class InteractorSettings:
    """How one player finds targets and asks to use them. Distances are in centimetres, and times in seconds."""

    mode: Mode = one_of("trace", Mode)
    """`trace` finds the first thing on the line of the view. `volume` finds all in the `spheres` that are in sight."""
    interval: float = number(0.1, 0.01, 5)
    """The time between detections."""
    reach: float = number(500, 0, FAR, above=True)
    """The length of the trace, and how near a target must be for the server to grant its abilities."""
    spheres: tuple[DetectionSphere, ...] = attrs.field(default=(DetectionSphere(),), converter=tuple)
    field_of_view: float = number(90, 1, 179)
    """Degrees from the screen's left edge to its right."""
    aspect: float = number(16 / 9, 0.1, 10)
    """The screen's width divided by its height."""
    choice: Choice = one_of("centre", Choice)
    """How one of several detected targets gets the focus. `centre` takes the nearest to the middle of the view."""
    close: float = number(150, 0, FAR)
    """The threshold of the choice `priority when close`."""

    sight_channel: Channel = one_of("sight", Channel)
    """The channel of the traces that check sight, on the owner and on the server."""
    sight_length: float = number(20_000, 0, FAR, above=True)
    sight_interval: float = number(0.25, 0.01, 5)
    """How often the server repeats its sight trace during a hold."""
    grant_interval: float = number(0.2, 0.01, 5)
    """How often the server grants and revokes the abilities of the options in reach."""

    tolerance: float = number(50, 0, 1000)
    """The server allows the greater of this and `tolerance_part` of the range, beyond a target's range."""
    tolerance_part: float = number(0.1, 0, 1)
    requests_per_second: float = number(4, 0, 20, above=True)
    """The rate at which the owner may send requests, once it has used up a `burst` of them."""
    burst: int = number(3, 1, 20)
    slack: float = number(2, 1, 4)
    """The server allows this many times the owner's rate and burst."""
    presses_per_second: float = number(12, 0, 30, above=True)
    """The most that a mash counts."""
    warn_at: int = number(10, 1, 10_000)
    """The throttle violation at which the server logs its one warning."""
    timeout: float = number(2, 0.1, 60)
    """How long the owner waits for the server's answer."""
    ring: int = number(4, 1, 16)
    """How many released requests can wait for their answer."""
    cue_seconds: float = number(0.25, 0, 5)
    """How long the cue for using lasts after an instant request."""

    def __attrs_post_init__(self) -> None:
        if self.mode == "volume" and not self.spheres:
            raise FieldError("spheres", "the mode 'volume' needs at least one")


def check_capacity(slots: int | None, quorum: int | None, queue: float = 0) -> None:
    """Refuse a quorum that could never be reached. None is a number that an option leaves to its target."""
    if slots is not None and quorum is not None and quorum > slots:
        raise FieldError("quorum", f"this must be from 1 to the slots, {slots}, not {quorum}")
    if queue and (slots == 1 or quorum not in (None, 1)):
        cause = "a queue needs `slots` of 2 or more and a `quorum` of 1, as a full target turns everyone away"
        raise FieldError("queue", cause)


@attrs.frozen(kw_only=True)
class TargetSettings:
    """The settings of any interactable, in centimetres and seconds. Subclass it for a kind with numbers of its own."""

    range: float = number(200, 0, FAR, above=True)
    """How near a user must be, from the anchor to the nearest point between its feet and its eye."""
    attention: float = number(500, 0, FAR, above=True)
    """How near a user must be for the UI to point the target out."""
    priority: int = number(0, -1000, 1000)
    """Its rank when a player's `choice` among targets goes by priority."""

    anchor: str = ""
    """The name of one of the interactable's `points`, at which to draw the prompt and measure range."""
    anchor_actor: str = ""
    """Failing that, the name of another thing in the level."""
    anchor_offset: Vec3 = number(ZERO, -FAR, FAR)
    """Failing both, an offset from its own origin, which turns with it."""

    cycles: int = number(0, 0, 1_000_000)
    """How often it can be used: 1 is once, and 0 is without limit."""
    cooldown: float = number(0, 0, HOUR)
    """The rest after each use. This and `cycles` limit all its options together, and an `Option` has its own too."""
    depends_on: str = ""
    """The name of an interactable. This one is suppressed until that one is done."""

    slots: int = number(1, 1, 64)
    """How many users can use it at once."""
    quorum: int = number(1, 1, 64)
    """How many slots must be filled for progress to run."""
    required_tags: tuple[str, ...] = tag_list()
    """A user needs at least one of these."""
    excluded_tags: tuple[str, ...] = tag_list()
    """A user must have none of these."""
    drift: float = number(0, 0, FAR)
    """If above 0, a hold is cancelled when its user has moved this far."""
    queue: float = number(0, 0, HOUR)
    """If above 0, it has a queue lock, which keeps a turn for this long."""

    def __attrs_post_init__(self) -> None:
        if self.attention < self.range:
            cause = f"this must be at least the range, {self.range:g}, not {self.attention:g}"
            raise FieldError("attention", cause)
        check_capacity(self.slots, self.quorum, self.queue)

    def check_level(self, entry: Placed, entries: Sequence[Placed]) -> None:
        """Refuse a `depends_on` that is unknown or circular. `Levels` calls it.

        It may name a part of an entry, such as the button `lift top` of the entry `lift`.
        """
        names = [it.name for it in entries if it is not entry]
        wanted = self.depends_on
        if wanted and not any(f"{wanted} ".startswith(f"{name} ") for name in names):
            hint = suggest(wanted, names)
            raise FieldError("depends_on", f"no other actor of this level is named {wanted!r}{hint}")
        needs = {it.name: getattr(it.settings, "depends_on", "") for it in entries}
        for _ in entries:
            wanted = needs.get(wanted, "")
            if wanted and wanted == entry.name:
                raise FieldError(
                    "depends_on", f"{self.depends_on!r} waits for this one in turn, so neither could wake"
                )
