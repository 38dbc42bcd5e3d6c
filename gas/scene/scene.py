"""One machine's level, and the things and pawns in it."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from itertools import takewhile
from typing import Any, TypeAlias, TypeVar

from gas._base.clock import FLICKS
from gas._base.errors import UsageError, check_choice, finite, suggest
from gas._core.abilities.ability import Ability
from gas._core.listeners import Subscription
from gas._core.observers import recordable
from gas._core.system import AbilitySystem
from gas._definitions.attributes import AttributeSet
from gas._world import World
from gas.scene.entities import Body, Build, Entity, Hinge
from gas.scene.level import Level, Loose, Placed, Platform
from gas.scene.pawns import Pawn
from gas.scene.places import AvatarPlace
from gas.scene.poses import RigidPose
from gas.scene.queries import Contact, actors_near, first_contact, is_blocked
from gas.scene.ragdolls import Bone, Ragdoll, Ragdolls
from gas.scene.routes import Route
from gas.scene.shapes import CHANNELS, Ball, Box, Capsule, Channel, Round, Shape
from gas.scene.solids import Bounds, Solid
from gas.scene.state import SceneState, Venue
from gas.scene.things import Thing, checked, checked_channels
from gas.scene.vectors import UNROTATED, ZERO, Rotation, Vec3, rotation, wrap

T = TypeVar("T")
_Boxes: TypeAlias = Mapping[Thing, Bounds]


class Scene:
    """One machine's current level, with its things, pawns and collision queries. `Scene.of(actor)` returns it.

    Only the authority spawns, moves and travels. Queries work on every machine. Lengths are in centimetres.
    """

    def __init__(self, state: SceneState) -> None:
        self.world = state.runtime.world
        self.tick = state.timing.tick / FLICKS
        """Seconds in a tick."""
        self._state, self._entities, self._runtime = state, state.entities, state.runtime
        self._parts: dict[object, Any] = {}
        self._level_actor: AbilitySystem | None = None
        self._static_boxes: dict[Channel, tuple[int, _Boxes]] = {}

    @staticmethod
    def of(subject: AbilitySystem | World) -> Scene:
        """Return the scene of a world, or of an actor's world. Raise `UsageError` if its `space` is not `Levels`."""
        world = subject.world if isinstance(subject, AbilitySystem) else subject
        scene = getattr(world._runtime.geometry.scene, "scene", None)
        if not isinstance(scene, Scene):
            raise UsageError("this world has no level; give it a gas.scene.Levels as its `space`")
        return scene

    @property
    def level(self) -> Level:
        """The level that is being played."""
        return self._entities.level

    @property
    def level_actor(self) -> AbilitySystem:
        """The actor named `level`. Every client has it, so it can carry a cue that belongs to nobody."""
        if self._level_actor is None or not self._level_actor.alive:
            self._level_actor = next(it for it in self.world.actors if it.has_attributes(Venue))
        return self._level_actor

    @property
    def things(self) -> tuple[Thing, ...]:
        """Every thing in the scene on this machine, pawns included."""
        return tuple([entity.front for entity in self._entities.by_id.values()])

    @property
    def pawns(self) -> tuple[Pawn, ...]:
        """Every pawn in the scene on this machine, whether or not anyone possesses it."""
        return tuple([pawn.front for pawn in self._state.pawns()])

    def thing(self, actor: AbilitySystem | None) -> Thing | None:
        """Return an actor's thing, or the pawn that it possesses, or None."""
        entity = self._state.entity_of(actor)
        return None if entity is None else entity.front

    def pawn(self, actor: AbilitySystem | None) -> Pawn | None:
        """Return the pawn that an actor possesses or is, or None."""
        entity = self._state.entity_of(actor)
        return entity.front if entity is not None and entity.build.pawn else None

    def corrections(self, actor: AbilitySystem) -> int:
        """Return how many times the server has corrected this machine's prediction of an actor's moves."""
        return self._state.movers[actor].corrections if actor in self._state.movers else 0

    def rewind_for(self, actor: AbilitySystem, most: float = 0.3) -> float:
        """On the server, return how many seconds old the pawns on a player's screen were, for the running command.

        Pass it as a query's `rewind`. `most` bounds the part that the connection adds. The 0.1 s by which every
        client draws others behind is on top.
        """
        return self._state.timing.rewind_for(actor._actor, most)

    def index_sight(self) -> None:
        """Build what `Level.could_see` needs, for all the game's levels. Otherwise its first call in each is slow."""
        for level in self._state.levels.by_name.values():
            _ = level._occlusion

    @property
    def misses_state(self) -> bool:
        """On a client, whether state and cues are known to be held up, as when a lost message has to be resent.

        Poses go by datagram, and each report of them says when the server last sent state.
        """
        return self._state.runtime.misses_state

    def part(self, kind: Callable[[Scene], T]) -> T:
        """Return this machine's one instance of a service, such as its bullets. The first call makes it: `kind(scene)`.

        A world's save holds what the part's `saved_state()` gives: None, or an attrs instance with a method
        `restore(scene)`. A load calls each present part's `after_load()`, and then those. Both are optional.
        """
        part: T = self._parts[kind] if kind in self._parts else self._part(kind)
        return part

    @recordable("scene")
    def _part(self, kind: Callable[[Scene], T]) -> T:
        with self._runtime.within(None):  # its listeners must outlive the ability that asks first
            self._parts[kind] = part = kind(self)
        return part

    @recordable("scene")
    def on_tick(self, callback: Callable[[], object]) -> Subscription:
        """Call `callback()` at each tick of this machine's clock, after the scene has moved everything."""
        return Subscription(self._runtime, self._state.tick_listeners, callback)

    @recordable("scene")
    def on_level(self, callback: Callable[[Level], object]) -> Subscription:
        """Call `callback(level)` when the match moves to another level. It runs on every machine."""
        return Subscription(self._runtime, self._state.level_listeners, callback)

    def ragdoll(self, bones: Sequence[Bone], velocity: Vec3 = ZERO) -> Ragdoll:
        """Make a jointed body of 1 to 31 bones, and let it fall on this machine alone."""
        self._state.ragdolls = self._state.ragdolls or Ragdolls(self._entities)
        return self._state.ragdolls.add(bones, checked("a velocity", velocity))

    @recordable("scene")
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
        """On the authority, make an actor with its shape's centre at `at`, and return its thing.

        With a `mass` in kilograms it is a rigid body, and with a `hinge` too, a door. With a `route` it is a
        platform. `blocks` lists the channels that it stops. `placed` is the level's entry that it comes from.
        """
        if not isinstance(shape, Shape | None) or (mass and route):
            raise UsageError(
                f"{name} needs a Box, Ramp, Ball or Capsule, and cannot have both a mass and a route"
            )
        entries = enumerate(self._entities.placed if placed else ())
        index = next((number for number, it in entries if it is placed), None)
        build = Build(shape, surface, wrap(finite("a yaw", yaw)), mass, hinge, index)
        pose, timing = RigidPose(checked("a place", at), rotation(yaw)), self._state.timing
        rest = (timing.clock.now // timing.tick, pose.packed())
        body = Body(build=build, blocks=checked_channels(blocks), rest=rest)
        actor = self.world.spawn(name, [body, *attributes], abilities)
        entity = self._entities.by_id.get(actor.id)  # None if a listener has despawned it already
        thing: Thing = entity.front if entity else Thing(Entity(self._entities, actor))
        if route is not None:
            thing.follow(route)
        return thing

    @recordable("scene")
    def restart(self, actor: AbilitySystem, at: Vec3 | None = None, yaw: float | None = None) -> Pawn:
        """On the authority, give an actor a new pawn, at `at` or at a spawn point. Its old pawn is despawned."""
        if self._runtime.retraced_spawns is not None and (present := self.pawn(actor)) is not None:
            return present
        pawn: Pawn = self._state.restart(actor, at, yaw).front
        return pawn

    @recordable("scene")
    def replace_pawn(self, actor: AbilitySystem) -> Pawn:
        """On the authority, give an actor a new pawn that has the old one's place, facing and velocity."""
        self._entities.require_authority("restart a player")
        place = AvatarPlace.of(self._state, actor) if actor in self._state.movers else None
        pawn: Pawn = self.restart(actor)
        if place is not None and self._runtime.retraced_spawns is None:
            place.put(self._state, actor)
        return pawn

    @recordable("scene")
    def possess(self, actor: AbilitySystem, pawn: Pawn | None) -> None:
        """On the authority, let an actor drive this pawn, or none. A pawn that is left lands, and stays."""
        if self._runtime.retraced_spawns is None:
            self._state.possess(actor, None if pawn is None else pawn._entity)

    @recordable("scene")
    def travel(self, level: str, *, keep: Collection[AbilitySystem] = ()) -> None:
        """On the authority, move the match to the level of this name.

        Players, avatars and the actors in `keep` stay, and all else despawns. `keep` cannot hold a thing.
        """
        self._entities.require_authority("travel")
        if level not in self._state.levels.by_name:
            raise UsageError(f"there is no level {level!r}{suggest(str(level), self._state.levels.by_name)}")
        if placed := [actor.name for actor in keep if actor.id in self._entities.by_id]:
            raise UsageError(
                f"{placed[0]} has a place in this level, so it cannot be kept; spawn another there"
            )
        if self._runtime.retraced_spawns is None:
            self._runtime.call("travel", self._travel, level, keep)
        self._runtime.settle()

    def _travel(self, level: str, keep: Collection[AbilitySystem]) -> None:
        self._runtime.geometry.begin()
        state, current = self._state, self.level_actor
        for actor in self.world.actors:
            is_player = actor in state.possessed or actor._actor.peer is not None
            if not (is_player or actor is current or actor in keep):
                actor.despawn()
        current.set(Venue.level, (level, state.travels + 1))
        state.sync(current)
        populate(self, state)
        for actor in tuple(state.possessed):
            state.restart(actor)

    # Queries. In `ignore`, a player stands for the pawn that it possesses.

    def trace(
        self,
        start: Vec3,
        end: Vec3,
        channel: Channel = "shot",
        *,
        ignore: Collection[AbilitySystem | None] = (),
        rewind: float = 0.0,
        among: Iterable[Thing | Solid] | None = None,
    ) -> Contact | None:
        """Return the first contact on a line, or None. A player in `ignore` stands for its pawn.

        On the server, `rewind` puts things where they were that many seconds ago, as the first in `ignore` saw them.

        With `among`, only those things and solids of the level are looked at, as a broad phase picked them.
        """
        return first_contact(self._entities, None, start, end, channel, ignore, rewind, _inside(among))

    def sweep(
        self,
        shape: Round,
        start: Vec3,
        end: Vec3,
        channel: Channel = "shot",
        *,
        ignore: Collection[AbilitySystem | None] = (),
        rewind: float = 0.0,
        among: Iterable[Thing | Solid] | None = None,
    ) -> Contact | None:
        """Return the first contact of a ball or an upright capsule whose centre goes along a line, or None.

        The other arguments are those of `trace`.
        """
        if not isinstance(shape, Ball | Capsule):
            raise UsageError(f"only a Ball or a Capsule can be swept, not {shape!r}")
        return first_contact(self._entities, shape, start, end, channel, ignore, rewind, _inside(among))

    def overlaps(
        self,
        shape: Shape,
        at: Vec3,
        channel: Channel = "move",
        *,
        ignore: Collection[AbilitySystem | None] = (),
        rotation: Rotation = UNROTATED,
    ) -> bool:
        """Return whether a shape with its centre at `at` would be inside anything that blocks the channel."""
        check_choice("a channel", channel, CHANNELS)
        return is_blocked(self._entities, Solid(shape, at, rotation), channel, ignore)

    def near(self, centre: Vec3, radius: float) -> list[AbilitySystem]:
        """Return the actors whose things have their centres within a radius.

        A pawn counts from its feet to its head.
        """
        return actors_near(self._entities, centre, radius)

    def boxes(self, channel: Channel, rewind: float = 0.0, *, least: float = 0.0) -> tuple[_Boxes, _Boxes]:
        """Return the bounds of the things at rest, and those of the others, for a game's own broad phase.

        The first is the very same mapping for as long as it holds, so what is made from it can be kept. If no
        query will rewind by less than `least`, pawns' boxes leave out where they have been since.
        """
        grid = self._entities.grid
        if self._static_boxes.get(channel, (-1,))[0] != grid.version:
            self._static_boxes[channel] = (grid.version, _boxes(grid.static, channel, 0.0, 0.0))
        return self._static_boxes[channel][1], _boxes(grid.dynamic, channel, rewind, least)


def populate(scene: Scene, state: SceneState) -> None:
    """On the authority, spawn the platforms, bodies and actors that the level's file lists."""

    def spawn(it: Platform | Loose, **more: Any) -> None:
        scene.spawn(it.name, it.at, Box(it.size), yaw=it.yaw, surface=it.surface, blocks=it.blocks, **more)

    file = scene.level._file
    for platform in file.platform:
        spawn(platform, route=Route((platform.at, *platform.to), platform.speed, platform.wait, loop=True))
    for body in file.body:
        spawn(body, mass=body.mass)
    actors, older, state.built = state.runtime.actors, set(state.runtime.actors), {}
    for placed in state.entities.placed:
        state.runtime.call(placed.kind, state.levels.spawners[placed.kind], scene, placed, placed.settings)
        ids = list(takewhile(lambda id: id not in older, reversed(actors)))  # they need not count up
        state.built[placed.name] = tuple((id, actors[id].name) for id in reversed(ids))
        older.update(ids)


def _inside(among: Iterable[Thing | Solid] | None) -> list[Entity | Solid] | None:
    return None if among is None else [it if isinstance(it, Solid) else it._entity for it in among]


def _boxes(entities: Iterable[Entity], channel: Channel, rewind: float, least: float) -> _Boxes:
    return {it.front: box for it in entities if (box := it.bounds(channel, rewind, least)) is not None}
