"""One function from a motion and a move to the next motion. The server and the owner run it, and so does a replay."""

from __future__ import annotations

import math

from gas._base.clock import FLICKS
from gas._movement.paths import FOLLOW, Path, next_path
from gas.scene.bumping import obstacles
from gas.scene.entities import Entities, Entity, ThingSolid
from gas.scene.motion import FALLING, FLYING, FOLLOWING, WALKING, Handling, Motion, Move, Stance
from gas.scene.sliding import Slider, deflected
from gas.scene.solids import Bounds, Touch
from gas.scene.vectors import (
    ZERO,
    Vec3,
    add,
    angles_of,
    direction,
    dot,
    length,
    scale,
    step,
    sub,
    turn,
    unit,
    vec3,
)


def advance(
    motion: Motion, move: Move, handling: Handling, entities: Entities, pawn: Entity | None
) -> Motion:
    """The motion one tick later. It only reads `entities`, and does not collide with `pawn`, which is its own."""
    intent, seconds, last_tick = move.intent, entities.timing.tick / FLICKS, move.time - entities.timing.tick
    level, platform = entities.level.colliders["move"], entities.platform_position
    if intent.frozen:
        mode = WALKING if motion.mode == FOLLOWING else motion.mode
        return motion._replace(velocity=ZERO, path=None, elapsed=0.0, mode=mode)
    path, elapsed = next_path(motion.path, motion.elapsed, move.path, move.stop)
    along = ZERO if path is None else sub(vec3(path.at(elapsed + seconds)), vec3(path.at(elapsed)))
    if path is not None and path is move.path:
        shift = sub(platform(motion.base, last_tick), platform(path.base, last_tick))
        motion = motion._replace(position=add(motion.position, shift), base=path.base)
    before, base_now = platform(motion.base, last_tick), platform(motion.base, move.time)
    feet = start = add(motion.position, before)
    carried = sub(base_now, before)
    reach = _reach(feet, add(carried, along), motion, move, handling, seconds)
    nearby = obstacles(entities, reach, pawn, add(feet, carried), move)
    wish = wish_of(move)
    if wish == ZERO and not (nearby or motion.base) and _is_idle(motion, move):
        return motion._replace(elapsed=0.0) if motion.elapsed else motion

    body = Slider(level, nearby, handling, motion.half_height)
    if motion.mode == FLYING and not intent.flying and body.fits(feet):
        motion = motion._replace(mode=FALLING, velocity=ZERO)
    if intent.flying or motion.mode == FLYING:
        return _fly(feet, motion, move, seconds)

    feet = body.push_out(body.carry(feet, carried) if carried != ZERO else feet)
    half_height, eye, eye_goal = _take_stance(body, feet, motion, intent.stance, seconds)
    if half_height != motion.half_height:
        body = Slider(level, nearby, handling, half_height)

    floor: Touch | None = None
    if path is not None and path.gravity:
        feet, velocity, floor, is_blocked = _go_with_gravity(body, feet, along, motion, move, seconds)
        elapsed = 0.0 if is_blocked else elapsed + seconds
        if is_blocked or path.is_over(elapsed):
            x, y, up = ZERO if is_blocked or path.exit is None else path.exit
            path, velocity, floor = None, (x, y, up or velocity[2]), None if up > 0 else floor
    elif path is not None:
        feet, is_blocked = _go_along(body, feet, along, path)
        elapsed = 0.0 if is_blocked else elapsed + seconds
        if not (is_blocked or path.is_over(elapsed)):
            feet = body.keep_clear(feet, otherwise=start)
            velocity = scale(sub(sub(feet, carried), start), 1 / seconds)
            pose = (motion.yaw, half_height, eye, eye_goal)
            return Motion(sub(feet, base_now), velocity, *pose, FOLLOWING, motion.base, path, elapsed)
        velocity = ZERO if is_blocked or path.exit is None else vec3(path.exit)
        path = None
        if velocity[2] <= 0:
            feet, floor = body.settle(feet, handling.step_height)
    elif motion.path is not None and motion.mode == FALLING:  # it has been stopped in a fall
        feet, velocity, floor = _fall(body, feet, (0.0, 0.0, motion.velocity[2]), wish, intent.speed, seconds)
    elif motion.path is not None:  # it has been stopped
        velocity, (feet, floor) = ZERO, body.settle(feet, handling.step_height)
    elif motion.mode == WALKING and move.launch is None:
        velocity, offset = _on_foot(motion.velocity, wish, intent.speed, handling, seconds)
        if (floor := body.open_floor(feet, add(feet, offset))) is not None:
            feet = start = floor.point
        else:
            feet = body.walk(feet, offset)
            velocity = body.keeping_up(velocity)
            feet, floor = body.settle(feet, handling.step_height)
    else:
        launched = add(motion.velocity, move.launch or ZERO)
        feet, velocity, floor = _fall(body, feet, launched, wish, intent.speed, seconds)

    if feet != start or motion.mode != WALKING:
        feet = body.keep_clear(feet, otherwise=start)
    base = floor.solid.owner.base if floor is not None and isinstance(floor.solid, ThingSolid) else 0
    now = platform(base, move.time)
    if base != motion.base:
        gained = sub(carried, sub(now, platform(base, last_tick)))
        velocity = step(velocity, gained, 1 / seconds)
    if floor is not None:
        velocity = (velocity[0], velocity[1], 0.0)
    facing = move.steering.yaw if intent.faces_view else angles_of(wish)[0] if wish != ZERO else motion.yaw
    yaw = motion.yaw if path else turn(motion.yaw, facing, handling.turn_rate * seconds)
    mode = WALKING if floor else FALLING
    return Motion(sub(feet, now), velocity, yaw, half_height, eye, eye_goal, mode, base, path, elapsed)


def _go_along(body: Slider, feet: Vec3, offset: Vec3, path: Path) -> tuple[Vec3, bool]:
    """One move's share of a path. It gives the place, and whether a wall has ended the path."""
    if path.kind == FOLLOW:
        # The path was clear when it was found, but a door may have closed since.
        return body.slide(feet, offset)[0], False
    strides = max(1, math.ceil(length(offset) / body.handling.radius))
    stride = scale(offset, 1 / strides)
    for _ in range(strides):
        if stride[2]:
            end = body.slide(feet, stride)[0]
        else:  # it keeps to stairs and slopes
            end = body.settle(body.walk(feet, stride), body.handling.step_height)[0]
        if dot(sub(end, feet), stride) < dot(stride, stride) / 2:
            return end, True
        feet = end
    return feet, False


def _go_with_gravity(
    body: Slider, feet: Vec3, offset: Vec3, motion: Motion, move: Move, seconds: float
) -> tuple[Vec3, Vec3, Touch | None, bool]:
    """As `_go_along`, but it walks while it has a floor and then falls. It gives the velocity and the floor too."""
    strides = max(1, math.ceil(length(offset) / body.handling.radius))
    (x, y, z), (east, north, _) = scale(offset, 1 / strides), scale(offset, 1 / seconds)
    up = (move.launch or ZERO)[2] + (0.0 if motion.mode == WALKING else motion.velocity[2])
    is_on_foot, floor = motion.mode == WALKING and up <= 0 and z <= 0, None
    for _ in range(strides):
        if is_on_foot:
            end, floor = body.settle(body.walk(feet, (x, y, 0.0)), body.handling.step_height)
        else:
            body.walls = []
            rise = z * strides / seconds
            end, velocity, floor = _fall(body, feet, (east, north, up + rise), ZERO, 0.0, seconds / strides)
            up = velocity[2] - rise
        is_on_foot, up = floor is not None, up if floor is None else 0.0
        if (end[0] - feet[0]) * x + (end[1] - feet[1]) * y < (x * x + y * y) / 2:
            return end, (0.0, 0.0, up), floor, True
        feet = end
    return feet, (east, north, up), floor, False


def wish_of(move: Move) -> Vec3:
    """The stick, turned by the view. Its length is at most 1."""
    forward, right, yaw, _ = move.steering
    if not (forward or right):
        return ZERO
    x, y, _ = direction(yaw)
    return (x * forward + y * right, y * forward - x * right, 0.0)


def _is_idle(motion: Motion, move: Move) -> bool:
    intent = move.intent
    return (
        motion.mode == WALKING
        and motion.velocity == ZERO
        and not (move.launch or move.path or motion.path or intent.flying)
        and (motion.half_height, motion.eye) == (intent.stance.half_height, intent.stance.eye)
        and (not intent.faces_view or motion.yaw == move.steering.yaw)
    )


def _reach(
    feet: Vec3, carried: Vec3, motion: Motion, move: Move, handling: Handling, seconds: float
) -> Bounds:
    speed = length(motion.velocity) + length(move.launch or ZERO) + handling.acceleration * seconds
    gone = speed * seconds + length(carried) + (50.0 if motion.path or move.path else 5.0)
    wide, step_height = handling.radius + gone, handling.step_height + gone
    tall = 2 * max(motion.half_height, move.intent.stance.half_height)
    x, y, z = feet
    return (x - wide, y - wide, z - step_height), (x + wide, y + wide, z + tall + step_height)


def _fly(feet: Vec3, motion: Motion, move: Move, seconds: float) -> Motion:
    """Along the view, through anything."""
    forward, right, yaw, pitch = move.steering
    heading = step(scale(direction(yaw, pitch), forward), direction(yaw - 90), right)
    velocity = scale(heading, move.intent.speed)
    flown = step(feet, velocity, seconds)
    return Motion(flown, velocity, yaw, motion.half_height, motion.eye, motion.eye_goal, FLYING)


def _take_stance(
    body: Slider, feet: Vec3, motion: Motion, stance: Stance, seconds: float
) -> tuple[float, float, float]:
    """The half height, the eye, and where the eye is going. The capsule grows only if there is room."""
    half_height, eye_goal = motion.half_height, motion.eye_goal
    growth = 2 * (stance.half_height - half_height)
    if growth < 1e-3 or body.advance(feet, (0.0, 0.0, growth))[2] is None:
        half_height, eye_goal = stance.half_height, stance.eye
    glide = body.handling.eye_speed * seconds
    return half_height, max(motion.eye - glide, min(motion.eye + glide, eye_goal)), eye_goal


def _on_foot(
    velocity: Vec3, wish: Vec3, speed: float, handling: Handling, seconds: float
) -> tuple[Vec3, Vec3]:
    """The new velocity, and how far it goes. Braking is solved exactly, so it is the same at any tick rate."""
    pace, limit = length(velocity), speed * length(wish)
    if limit and pace:
        grip = 1 - math.exp(-handling.friction * seconds)
        velocity = step(velocity, sub(scale(unit(wish), pace), velocity), grip)
    if length(velocity) > limit:
        slower, distance = _brake(length(velocity), limit, handling, seconds)
        return scale(unit(velocity), slower), scale(unit(velocity), distance)
    faster = _within(step(velocity, unit(wish), handling.acceleration * seconds), limit)
    return faster, scale(add(velocity, faster), seconds / 2)


def _brake(pace: float, least: float, handling: Handling, seconds: float) -> tuple[float, float]:
    """dv/dt = -friction x v - braking, until the speed is down to `least`."""
    friction, offset = handling.friction, handling.braking / handling.friction
    until = math.log((pace + offset) / (least + offset)) / friction
    braked = min(seconds, until)
    slower = least if until <= seconds else (pace + offset) * math.exp(-friction * braked) - offset
    return slower, (pace - slower) / friction - offset * braked + least * (seconds - braked)


def _fall(
    body: Slider, feet: Vec3, velocity: Vec3, wish: Vec3, speed: float, seconds: float
) -> tuple[Vec3, Vec3, Touch | None]:
    handling, level = body.handling, (velocity[0], velocity[1], 0.0)
    steered = step(level, wish, handling.acceleration * handling.air_control * seconds)
    x, y, _ = _within(steered, max(speed, length(level)))
    faster = (x, y, max(-handling.fall_speed, velocity[2] - handling.gravity * seconds))
    offset = scale(add(velocity, faster), seconds / 2)
    lower, floor = body.slide(feet, offset)
    if floor is not None:
        lower = body.walk(lower, (feet[0] + offset[0] - lower[0], feet[1] + offset[1] - lower[1], 0.0))
        lower, floor = body.settle(lower, handling.step_height)
    elif len(body.walls) > 1 and offset[2] < 0 and feet[2] - lower[2] < 0.05:
        lower, floor = body.settle(lower, 0.0)
    return lower, deflected(faster, body.walls), floor


def _within(velocity: Vec3, most: float) -> Vec3:
    return scale(unit(velocity), most) if length(velocity) > most else velocity
