"""The inside of a `Scene`. It gives actors their entities, pawns and movers, and runs the ticks.

All that lasts is in replicated fields: `Venue` names the level, a `Body` makes a thing, and an `Avatar` possesses a
pawn. The core calls `sync` whenever an actor's fields may have changed, so the same code builds the server's scene
and a client's, whenever that client joins.
"""

from __future__ import annotations

from gas._base.clock import FLICKS
from gas._base.errors import UsageError, finite
from gas._core.listeners import Listeners
from gas._core.runtime import Runtime
from gas._core.system import AbilitySystem
from gas._definitions.attributes import AttributeSet, Replicated
from gas._movement.scheduler import MoveScheduler
from gas._movement.timing import Timing
from gas.scene.avatar import Avatar
from gas.scene.entities import Body, Build, Entities, Entity
from gas.scene.level import LevelSet
from gas.scene.motion import FALLING, Motion
from gas.scene.mover import CapsuleMover
from gas.scene.pawn_entity import PawnEntity
from gas.scene.pawns import Pawn
from gas.scene.physics import Physics, Rigid
from gas.scene.poses import PawnPose
from gas.scene.ragdolls import Ragdolls
from gas.scene.shapes import Capsule
from gas.scene.things import Thing, checked
from gas.scene.unpossessed import abandoned, settle_pawns
from gas.scene.vectors import ZERO, Vec3, wrap


class Venue(AttributeSet):
    """The current level, on the one actor named `level`. Handshakes and recordings hold this class's name."""

    level: Replicated[tuple[str, int]] = Replicated(("", 0), transient=True)
    """Its name, and how many times the match has travelled."""


class SceneState:
    def __init__(self, runtime: Runtime, levels: LevelSet, tick: int) -> None:
        self.runtime, self.levels, self.timing = runtime, levels, Timing(runtime, tick)
        self.entities = Entities(self.timing, levels, self._update_obstacle)
        self.travels = 0
        self.possessed: dict[AbilitySystem, PawnEntity | None] = {}
        """Each actor that has an `Avatar`, and its pawn."""
        self.movers: dict[AbilitySystem, CapsuleMover] = self.entities.movers
        self.built: dict[str, tuple[tuple[int, str], ...]] = {}
        """On the authority, for each entry of the level, the id and name of each actor that its builder spawned."""
        self.spawned_on_level: tuple[tuple[int, str], ...] = ()
        """Likewise for the listeners of `on_level`."""
        self.ragdolls: Ragdolls | None = None
        self.tick_listeners, self.level_listeners = Listeners(), Listeners()
        self._physics: Physics | None = None
        self._scheduler = MoveScheduler(self.timing, self.entities.refresh_active, self._end_tick)

    def entity_of(self, actor: AbilitySystem | None) -> Entity | None:
        """An actor's own, or the pawn that it possesses."""
        return None if actor is None else self.entities.by_id.get(actor.id) or self.possessed.get(actor)

    def pawn_of(self, actor: AbilitySystem | None) -> PawnEntity | None:
        entity = self.entity_of(actor)
        return entity if isinstance(entity, PawnEntity) else None

    def pawns(self) -> list[PawnEntity]:
        return [it for it in self.entities.grid.dynamic if isinstance(it, PawnEntity)]

    # Possession

    def restart(self, actor: AbilitySystem, at: Vec3 | None = None, yaw: float | None = None) -> PawnEntity:
        self.entities.require_authority("restart a player")
        avatar, old = self._avatar_of(actor), self.possessed.get(actor)
        start = self.entities.spawn_point(avatar.start, but=old)
        feet = start.at if at is None else checked("a place", at)
        facing = wrap(start.yaw if yaw is None else finite("a yaw", yaw))
        radius, stance = avatar.handling.radius, avatar.standing
        standing = (stance.half_height, stance.eye)
        build = Build(Capsule(radius, stance.half_height), avatar.surface, pawn=standing)
        pose = PawnPose(feet, facing, facing, 0.0, stance.half_height, stance.eye, 0.0, True, False, 0, 0)
        body = Body(build=build, rest=(self.timing.clock.now // self.timing.tick, pose.packed(standing)))
        pawn = self.pawn_of(self.runtime.world.spawn(f"{actor.name}'s pawn", [body]))
        assert pawn is not None
        pawn.motion = Motion(feet, ZERO, facing, stance.half_height, stance.eye, stance.eye)
        pawn.show(pose, ZERO)
        self.possess(actor, pawn)
        if old is not None:
            old.actor.despawn()
        return pawn

    def possess(self, actor: AbilitySystem, pawn: PawnEntity | None) -> None:
        self.entities.require_authority("change possession")
        self._avatar_of(actor)
        if pawn is not None and self.entities.by_id.get(pawn.id) is not pawn:
            raise UsageError(f"{pawn.actor.name} is despawned, or of another machine")
        if pawn is not None and pawn.controller is not None and pawn.controller is not actor:
            self.possess(pawn.controller, None)
        self._link(actor, pawn)
        actor.set(Avatar.pawn, None if pawn is None else pawn.actor)

    def _link(self, actor: AbilitySystem, pawn: PawnEntity | None) -> None:
        old, self.possessed[actor] = self.possessed[actor], pawn
        if old is pawn:
            return
        if old is not None and old.controller is actor:
            old.set_controller(None)
        if pawn is not None:
            pawn.set_controller(actor)
            pawn.make_hitboxes = type(self._avatar_of(actor)).hitboxes
            pawn.show(pawn.pawn_pose, pawn.velocity)  # to measure the new hitboxes
        if actor in self.movers:
            self.movers[actor].possess(pawn)
        if old is not None and old.actor.alive and actor.is_authority and old.motion is not None:
            old.handling = self.movers[actor].avatar.handling
            old.set_motion(abandoned(old.motion))
            self.entities.mark_at_rest(old)

    def _avatar_of(self, actor: AbilitySystem) -> Avatar:
        avatar = actor.attributes(Avatar)
        if avatar is None or actor not in self.possessed:
            raise UsageError(
                f"{actor.name} cannot have a pawn; it must be alive, and have a gas.scene.Avatar set"
            )
        return avatar

    # Keeping up with the actors

    def sync(self, actor: AbilitySystem) -> None:
        inside = actor._actor
        if inside.id in self.entities.by_id:
            self.entities.by_id[inside.id].sync()
        elif Body.build in inside.attributes.slots:
            thing = self.front_for(actor)
            thing._rigid = self.simulate(thing._entity)
            self.add(thing)
        elif Venue.level in inside.attributes.slots:
            self._enter_level(*actor[Venue.level])
            self._scheduler.start(self.timing.clock)
        elif (avatar := actor.attributes(Avatar)) is None:
            self.remove(actor)
        else:
            new = actor not in self.possessed
            if new:
                self.possessed[actor] = None
            if self.runtime.authority or inside.is_local:
                if actor not in self.movers:
                    self.movers[actor] = CapsuleMover(self.entities, inside, avatar)
                    self._scheduler.add(self.movers[actor])
                self.movers[actor].avatar = avatar
            if not self.runtime.authority:
                self._follow_server(actor, avatar)
            elif new:
                self.runtime.geometry.begin()
                self.restart(actor)

    def add(self, thing: Thing) -> None:
        self.entities.by_id[thing.actor.id] = entity = thing._entity
        self.entities.refresh(entity)

    def remove(self, actor: AbilitySystem) -> None:
        authority, entities = self.runtime.authority, self.entities
        if (entity := entities.by_id.get(actor.id)) is not None:
            entities.remove(entity)
            if riders := [pawn for pawn in self.pawns() if pawn.pawn_pose.base == actor.id]:
                positions = [*entities.last_positions.items(), (actor.id, entity.position)]
                entities.last_positions = dict(positions[-64:])
            for rider in riders:
                if authority and rider.mover is None and rider.motion is not None:
                    rider.set_motion(rider.motion._replace(position=rider.position, base=0, mode=FALLING))
            if self._physics is not None:
                self._physics.remove(entity)
            if isinstance(entity, PawnEntity) and (controller := entity.controller) is not None:
                self._link(controller, None)
                if authority:
                    controller.set(Avatar.pawn, None)
        elif actor in self.possessed:
            pawn = self.possessed[actor]
            self._link(actor, None)
            del self.possessed[actor]
            if actor in self.movers:
                self._scheduler.remove(self.movers.pop(actor))
            if pawn is not None and authority:
                pawn.actor.despawn()

    def front_for(self, actor: AbilitySystem) -> Thing:
        if actor[Body.build].pawn:
            return Pawn(PawnEntity(self.entities, actor))
        return Thing(Entity(self.entities, actor))

    def simulate(self, entity: Entity) -> Rigid | None:
        if not (entity.build.mass and self.runtime.authority):
            return None
        if self._physics is None:
            self._physics, self.entities.has_had_bodies = Physics(self.entities.level), True
            for other in self.entities.by_id.values():
                self._update_obstacle(other)
        return self._physics.add(entity)

    def _enter_level(self, name: str, travels: int) -> None:
        if (name, travels) != (self.entities.level.name, self.travels):
            self.entities.set_level(name)
            self.travels, self._physics, self.ragdolls = travels, None, None
            older = set(self.runtime.actors)
            self.level_listeners.tell(self.runtime, "on_level", self.entities.level)
            self.spawned_on_level = tuple(
                (id, it.name) for id, it in self.runtime.actors.items() if id not in older
            )

    def _follow_server(self, actor: AbilitySystem, avatar: Avatar) -> None:
        """On a client, possess the pawn that the avatar names, and take the server's last reliable report."""
        if avatar.pawn is not None and avatar.pawn.alive and avatar.pawn.id not in self.entities.by_id:
            self.sync(avatar.pawn)
        self._link(actor, self.pawn_of(avatar.pawn))
        if actor in self.movers and (report := avatar._last_word):
            self.movers[actor].receive(report)

    # Loading a world

    def start_over(self, level: str, travels: int) -> None:
        """Empty the scene, and tick in step with a clock that has been set."""
        entities = self.entities
        for entity in tuple(entities.by_id.values()):
            entities.remove(entity)
        if (level, travels) != (entities.level.name, self.travels):
            self.ragdolls = None
        entities.set_level(level)
        self.travels, self._physics, self.possessed, entities.last_positions = travels, None, {}, {}
        self.movers.clear()
        self._scheduler.start_over()

    def seat(self, actor: AbilitySystem, pawn: PawnEntity | None) -> CapsuleMover:
        """After `start_over`, give an avatar its mover and the pawn that its field names."""
        self.possessed[actor] = None
        self.movers[actor] = mover = CapsuleMover(self.entities, actor._actor, self._avatar_of(actor))
        self._scheduler.add(mover)
        self._link(actor, pawn)
        return mover

    # Ticks

    def _update_obstacle(self, entity: Entity) -> None:
        if self._physics is not None and not (entity.build.mass or entity.build.pawn):
            self._physics.show(entity, self.timing.clock.now)

    def _end_tick(self) -> None:
        if self.entities.unsettled:
            self.runtime.call("a move", settle_pawns, self.entities)
        if self._physics is not None:
            self._physics.step(self.timing.tick / FLICKS)
        if self.ragdolls is not None:
            self.ragdolls.step(self.timing.clock.now)
        self.tick_listeners.tell(self.runtime, "on_tick")
        if self.runtime.encode is None:
            self.entities.end_tick()  # a server does it later, once its players have moved too
