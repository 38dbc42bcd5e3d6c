"""One machine's level, and the things and pawns in it."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

from gas._base.clock import FLICKS
from gas._base.errors import UsageError, finite, suggest
from gas._core.abilities.ability import Ability
from gas._core.listeners import Listeners, Subscription
from gas._core.system import AbilitySystem
from gas._core.world import World
from gas._definitions.attributes import AttributeSet
from gas._prediction.server.timeline import Timeline
from gas.scene import venue
from gas.scene.avatar import Avatar
from gas.scene.beats import Beats
from gas.scene.grid import Grid
from gas.scene.level import Level, Placed
from gas.scene.motion import Motion
from gas.scene.mover import Mover
from gas.scene.pawns import Pawn
from gas.scene.physics import Physics
from gas.scene.poses import PawnPose, RigidPose
from gas.scene.queries import Queries
from gas.scene.ragdolls import Bone, Ragdoll, Ragdolls
from gas.scene.routes import Route
from gas.scene.shapes import CHANNELS, Capsule, Channel, Shape
from gas.scene.things import Body, Build, Hinge, Thing, checked, checked_channels
from gas.scene.vectors import ZERO, Vec3, rotation, wrap

if TYPE_CHECKING:
    from gas.scene.levels import Levels

T = TypeVar("T")

REPORTS = 20
"""How many times a second the server sends the poses of what moves. Others are drawn two reports behind."""


class Scene(Queries):
    """`Scene.of(actor)` gives it. What spawns, moves or travels is for the authority; queries work everywhere."""

    def __init__(self, world: World, levels: Levels, tick: int) -> None:
        self.world = world
        self.level: Level = next(iter(levels))
        self.tick = tick / FLICKS
        """Seconds in a tick."""
        self._levels = levels
        self._tick = tick
        self._interval = max(1, round(FLICKS / REPORTS / tick)) * tick
        self._delay = 2 * self._interval
        self._visit = 0
        self._things = {}
        self._grid = Grid()
        self._gone = {}
        self._still_boxes = {}
        self._watched: dict[Thing, None] = {}
        """Those that each tick brings up to date."""
        self._stirred: dict[Thing, int] = {}
        """On the authority, those that have moved, each with the number of reports since it did."""
        self._possessed: dict[AbilitySystem, Pawn | None] = {}
        self._movers: dict[AbilitySystem, Mover] = {}
        self._beats = Beats(world._runtime, tick, self._start_tick, self._end_tick)
        self._physics: Physics | None = None
        self._ragdolls: Ragdolls | None = None
        self._parts: dict[object, Any] = {}
        self._ticked, self._travelled = Listeners(), Listeners()

    @staticmethod
    def of(subject: AbilitySystem | World) -> Scene:
        world = subject.world if isinstance(subject, AbilitySystem) else subject
        scene = getattr(world._runtime.geometry.scene, "scene", None)
        if not isinstance(scene, Scene):
            raise UsageError("this world has no level; give it a gas.scene.Levels as its `space`")
        return scene

    @property
    def things(self) -> tuple[Thing, ...]:
        return tuple(self._things.values())

    @property
    def pawns(self) -> tuple[Pawn, ...]:
        return tuple(thing for thing in self._grid.roaming if isinstance(thing, Pawn))

    def thing(self, actor: AbilitySystem | None) -> Thing | None:
        """An actor's thing, or the pawn that it possesses."""
        return None if actor is None else self._things.get(actor.id) or self._possessed.get(actor)

    def pawn(self, actor: AbilitySystem | None) -> Pawn | None:
        thing = self.thing(actor)
        return thing if isinstance(thing, Pawn) else None

    def corrections(self, actor: AbilitySystem) -> int:
        """How often this machine's prediction of an actor's moves has been corrected."""
        return self._movers[actor].corrections if actor in self._movers else 0

    def rewind_for(self, actor: AbilitySystem, most: float = 0.2) -> float:
        """On the server, how old the pawns on a player's screen were when she gave the command that is running.

        `most` bounds the part that her connection adds. The delay at which everyone draws others is on top.
        """
        if not isinstance(actor._actor.peer, Timeline):
            return 0.0
        return (
            min(most, (self.world._clock.now - actor._actor.peer.clock.now) / FLICKS) + self._delay / FLICKS
        )

    def part(self, kind: Callable[[Scene], T]) -> T:
        """This machine's one instance of a service, such as its bullets. The first call makes it."""
        if kind not in self._parts:
            with self.world._runtime.within(None):  # its listeners must outlive the ability that asks first
                self._parts[kind] = kind(self)
        part: T = self._parts[kind]
        return part

    def on_tick(self, callback: Callable[[], object]) -> Subscription:
        """Call back at each tick of this machine's clock, after it has moved and drawn everything."""
        return Subscription(self.world._runtime, self._ticked, callback)

    def on_level(self, callback: Callable[[Level], object]) -> Subscription:
        return Subscription(self.world._runtime, self._travelled, callback)

    def ragdoll(self, bones: Sequence[Bone], velocity: Vec3 = ZERO) -> Ragdoll:
        """Let a jointed body fall, on this machine alone."""
        self._ragdolls = self._ragdolls or Ragdolls(self)
        return self._ragdolls.add(bones, checked("a velocity", velocity))

    def spawn(
        self,
        name: str,
        at: Vec3,
        shape: Shape | None = None,
        *,
        yaw: float = 0.0,
        surface: str = "default",
        blocks: Iterable[Channel] = CHANNELS,
        mass: float = 0.0,
        hinge: Hinge | None = None,
        route: Route | None = None,
        placed: Placed | None = None,
        attributes: Iterable[AttributeSet | type[AttributeSet]] = (),
        abilities: Iterable[type[Ability]] = (),
    ) -> Thing:
        """Make an actor with its shape's centre here. With a `mass` it is a rigid body."""
        if not isinstance(shape, Shape | None) or (mass and route):
            raise UsageError(
                f"{name} needs a Box, Ramp, Ball or Capsule, and cannot have both a mass and a route"
            )
        index = (
            next((number for number, it in enumerate(self._placed()) if it is placed), None)
            if placed
            else None
        )
        build = Build(shape, surface, wrap(finite("a yaw", yaw)), mass, hinge, index)
        rest = (
            self.world._clock.now // self._tick,
            RigidPose(checked("a place", at), rotation(yaw)).packed(),
        )
        body = Body(build=build, blocks=checked_channels(blocks), rest=rest)
        actor = self.world.spawn(name, [body, *attributes], abilities)
        thing = self._things.get(actor.id) or Thing(self, actor)
        if route is not None:
            thing.follow(route)
        return thing

    def restart(self, actor: AbilitySystem, at: Vec3 | None = None, yaw: float | None = None) -> Pawn:
        """Give an actor a new pawn, here or at a spawn point. The one that it possesses is despawned."""
        self._require_authority("restart a player")
        avatar, old = self._avatar_of(actor), self._possessed.get(actor)
        start = venue.spawn_point(self, avatar.start, but=old)
        feet = start.at if at is None else checked("a place", at)
        facing = wrap(start.yaw if yaw is None else finite("a yaw", yaw))
        radius, stance = avatar.handling.radius, avatar.standing
        standing = (stance.half_height, stance.eye)
        build = Build(Capsule(radius, stance.half_height), avatar.surface, pawn=standing)
        pose = PawnPose(feet, facing, facing, 0.0, stance.half_height, stance.eye, 0.0, True, False, 0, 0)
        body = Body(build=build, rest=(self.world._clock.now // self._tick, pose.packed(standing)))
        pawn = self.pawn(self.world.spawn(f"{actor.name}'s pawn", [body]))
        assert pawn is not None
        pawn._motion = Motion(feet, ZERO, facing, stance.half_height, stance.eye, stance.eye)
        pawn._show_pawn(pose, ZERO)
        self.possess(actor, pawn)
        if old is not None:
            old.actor.despawn()
        return pawn

    def possess(self, actor: AbilitySystem, pawn: Pawn | None) -> None:
        """Let an actor's input and abilities drive this pawn, or none. A pawn that is left stays as it is."""
        self._require_authority("change possession")
        self._avatar_of(actor)
        if pawn is not None and self._things.get(pawn.actor.id) is not pawn:
            raise UsageError(f"{pawn.actor.name} is despawned, or of another machine")
        if pawn is not None and pawn.controller not in (None, actor):
            assert pawn.controller is not None
            self.possess(pawn.controller, None)
        self._link(actor, pawn)
        actor.set(Avatar.pawn, None if pawn is None else pawn.actor)

    def travel(self, level: str, *, keep: Collection[AbilitySystem] = ()) -> None:
        """Move the match to another level. Players, avatars and the actors in `keep` stay, and all else despawns."""
        self._require_authority("travel")
        if level not in self._levels._levels:
            raise UsageError(f"there is no level {level!r}{suggest(str(level), self._levels._levels)}")
        if placed := [actor.name for actor in keep if actor.id in self._things]:
            raise UsageError(
                f"{placed[0]} has a place in this level, so it cannot be kept; spawn another there"
            )
        self.world._runtime.call("travel", venue.travel, self, level, keep)
        self.world._runtime.settle()

    # Levels

    def _arrive(self, level: str, visit: int) -> None:
        if (level, visit) != (self.level.name, self._visit):
            self.level, self._visit = self._levels._levels[level], visit
            self._physics = self._ragdolls = None
            self._travelled.tell(self.world._runtime, "on_level", self.level)

    def _placed(self) -> tuple[Placed, ...]:
        return self._levels._actors[self.level.name]

    # Keeping up with the actors

    def _sync(self, actor: AbilitySystem) -> None:
        authority = self.world._runtime.authority
        if actor.id in self._things:
            self._things[actor.id]._sync()
        elif Body.build in actor._slots:
            self._add(Pawn(self, actor) if actor[Body.build].pawn else Thing(self, actor))
        elif venue.Venue.level in actor._slots:
            self._arrive(*actor[venue.Venue.level])
            self._beats.start(self.world._clock)
        elif (avatar := actor.attributes(Avatar)) is None:
            self._leave(actor)
        else:
            new = actor not in self._possessed
            if new:
                self._possessed[actor] = None
            if authority or actor.is_local:
                if actor not in self._movers:
                    self._movers[actor] = Mover(self, actor, avatar)
                    self._beats.add(self._movers[actor])
                self._movers[actor].avatar = avatar
            if not authority:
                self._follow(actor, avatar)
            elif new:
                self.world._runtime.geometry.begin()
                self.restart(actor)

    def _follow(self, actor: AbilitySystem, avatar: Avatar) -> None:
        if avatar.pawn is not None and avatar.pawn.alive and avatar.pawn.id not in self._things:
            self._sync(avatar.pawn)
        self._link(actor, self.pawn(avatar.pawn))
        if actor in self._movers and avatar._last_word:
            self._movers[actor].hear(avatar._last_word)

    def _link(self, actor: AbilitySystem, pawn: Pawn | None) -> None:
        old, self._possessed[actor] = self._possessed[actor], pawn
        if old is pawn:
            return
        if old is not None and old.controller is actor:
            old.controller = None
        if pawn is not None:
            pawn.controller, pawn._kind = actor, type(self._avatar_of(actor))
            pawn._show_pawn(pawn._state, pawn._velocity)  # the hitboxes are that avatar's
        if actor in self._movers:
            self._movers[actor].possess(pawn)
        if old is not None and old.actor.alive and actor.is_authority and old._motion is not None:
            old._take(old._motion._replace(velocity=ZERO))
            self._rest(old)

    def _add(self, thing: Thing) -> None:
        self._things[thing.actor.id] = thing
        if thing.mass and self.world._runtime.authority:
            if self._physics is None:
                self._physics = Physics(self.level)
                for other in self._things.values():
                    self._obstruct(other)
            thing._rigid = self._physics.add(thing)
        self._watch(thing)

    def _leave(self, actor: AbilitySystem) -> None:
        authority = self.world._runtime.authority
        if (thing := self._things.pop(actor.id, None)) is not None:
            for book in (self._watched, self._stirred):
                book.pop(thing, None)
            self._grid.remove(thing)
            if riders := [pawn for pawn in self.pawns if pawn._state.base == actor.id]:
                self._gone = dict([*self._gone.items(), (actor.id, thing.position)][-64:])
            for rider in riders:
                if authority and rider._mover is None and rider._motion is not None:
                    rider._take(rider._motion._replace(position=rider.position, base=0))
            if self._physics is not None:
                self._physics.remove(thing)
            if isinstance(thing, Pawn) and (controller := thing.controller) is not None:
                self._link(controller, None)
                if authority:
                    controller.set(Avatar.pawn, None)
        elif actor in self._possessed:
            pawn = self._possessed[actor]
            self._link(actor, None)
            del self._possessed[actor]
            if actor in self._movers:
                self._beats.remove(self._movers.pop(actor))
            if pawn is not None and authority:
                pawn.actor.despawn()

    def _watch(self, thing: Thing) -> None:
        """Something about it has changed. If it is not on the move, it settles here and now."""
        if thing._draw(self.world._clock.now):
            self._watched[thing] = None
            self._grid.rouse(thing)
        else:
            self._watched.pop(thing, None)
            self._grid.rest(thing)
        self._obstruct(thing)

    def _obstruct(self, thing: Thing) -> None:
        if self._physics is not None and not (thing.mass or thing._build.pawn):
            self._physics.show(thing, self.world._clock.now)

    def _stir(self, thing: Thing) -> None:
        if thing.actor.alive:
            self._stirred[thing] = 0
            if thing not in self._watched:
                self._watch(thing)

    def _rest(self, thing: Thing) -> None:
        self._stirred.pop(thing, None)
        thing._write(Body.rest, (self.world._clock.now // self._tick, thing._packed()))

    # Ticks

    def _start_tick(self) -> None:
        for thing in tuple(self._watched):
            self._watch(thing)

    def _end_tick(self) -> None:
        if self._physics is not None:
            self._physics.step(self.tick)
        if self._ragdolls is not None:
            self._ragdolls.step(self.world._clock.now)
        self._ticked.tell(self.world._runtime, "on_tick")
        if self.world._runtime.encode is None:
            self._record()  # a server does it once its players have moved too

    def _record(self) -> list[Thing]:
        """End the authority's tick: remember where things are, and give the things that are due to be reported."""
        now = self.world._clock.now
        for thing in self._stirred:
            thing._remember(now)
        if now % self._interval:
            return []
        for thing, quiet in tuple(self._stirred.items()):
            self._stirred[thing] = quiet + 1
            if quiet == 2:
                self._rest(thing)
        return list(self._stirred)

    def _avatar_of(self, actor: AbilitySystem) -> Avatar:
        avatar = actor.attributes(Avatar)
        if avatar is None or actor not in self._possessed:
            raise UsageError(
                f"{actor.name} cannot have a pawn; it must be alive, and have a gas.scene.Avatar set"
            )
        return avatar

    def _require_authority(self, what: str) -> None:
        if not self.world._runtime.authority:
            raise UsageError(f"only the authority can {what}; check `is_authority` first")
