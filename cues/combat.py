"""Cue handlers, and what the cues of a fight look and sound like."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator

import gas
from abilities.ballistics import Bullet, fly_tracers
from abilities.weapons import WeaponTags
from cues.frame import Impact, Sound, Tracer
from cues.settings import EffectSettings
from gas.scene import Scene
from gas.scene.vectors import UP, Vec3, length, step, vec3

MOST_PENDING = 1024
FIRE, SHAKE = gas.Tag(WeaponTags.FIRE_CUE), gas.Tag(WeaponTags.SHAKE_CUE)


class PendingCues:
    """A machine's one-shot cues since its last frame. If it draws none, the oldest are forgotten."""

    recorded_as = "cues.combat:Unshown"

    def __init__(self, _: Scene) -> None:
        self.cues: deque[gas.Cue] = deque(maxlen=MOST_PENDING)

    def take(self) -> Iterator[gas.Cue]:
        while self.cues:
            yield self.cues.popleft()


def handlers() -> gas.CueHandlers:
    """Return the kit's cue handlers, for the `cues` of a world, a lab or a game. A `Presenter` needs them.

    They take the tag `Cue`. One that a game adds for a tag below it replaces them there, unless it returns
    `gas.PASS_TO_PARENT`.
    """
    return gas.CueHandlers({"Cue": _keep})


def _keep(cue: gas.Cue) -> None:
    if cue.phase == "execute":
        Scene.of(cue.target).part(PendingCues).cues.append(cue)
        if cue.tag.matches(FIRE):
            fly_tracers(cue)


def impact_of(settings: EffectSettings, cue: gas.Cue) -> Impact | None:
    if cue.location is None or settings.impact_keys.isdisjoint(cue.tag.path):
        return None
    hit = cue.context.hit if cue.context else None
    normal = vec3(cue.normal) if cue.normal else UP
    return Impact(
        str(cue.tag), vec3(cue.location), normal, cue.surface, hit.actor if hit else None, cue.magnitude
    )


def sound_of(
    settings: EffectSettings, cue: gas.Cue, impact: Impact | None, source: Vec3 | None
) -> Sound | None:
    """`source` is where the cue's target is, for a cue that has no place of its own."""
    name = next((settings.sounds_by_key[key] for key in cue.tag.path if key in settings.sounds_by_key), None)
    if name is None and impact is not None:
        name = f"impact.{impact.surface or 'default'}"
    return Sound(name, source if cue.location is None else vec3(cue.location)) if name else None


def tracer_of(settings: EffectSettings, bullet: Bullet, to_muzzle: Callable[[Bullet], Vec3]) -> Tracer:
    """It leaves the muzzle that is drawn, and closes on the bullet's path.

    `to_muzzle` gives the way from the bullet's start to that muzzle. Most bullets are too far on to need it.
    """
    head, flown, speed = bullet.position, bullet.distance, length(bullet.velocity)
    trail = min(flown, speed * settings.tracer)
    tail = step(head, bullet.velocity, -trail / speed) if speed else head
    if flown - trail < settings.tracer_joins:
        aside = to_muzzle(bullet)
        tail = step(tail, aside, 1 - (flown - trail) / settings.tracer_joins)
        head = step(head, aside, max(0.0, 1 - flown / settings.tracer_joins))
    return Tracer(bullet.projectile.tracer, tail, head)
