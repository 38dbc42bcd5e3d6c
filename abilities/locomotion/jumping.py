"""The jump press, and the vault or the climb that it may turn into."""

import gas
from abilities.locomotion.character import CLIMB, VAULT, movement_of
from abilities.locomotion.ledges import find_path
from attributes import Tags
from gas.scene import Scene

_EVENTS = {VAULT: "Event.Move.Vault", CLIMB: "Event.Move.Climb"}


class Jump(gas.Ability):
    """The ability that jumps on the input `jump`, or starts `Vault` or `Climb` if there is a ledge ahead."""

    input = "jump"
    tags = ["Ability.Move.Jump"]
    blocked_tags = [Tags.DEAD, Tags.STUNNED, Tags.PRONE]

    def can_activate(self) -> bool:
        """Require a pawn that is on the ground or at a ledge, and is neither flying nor following a path."""
        pawn = Scene.of(self.owner).pawn(self.owner)
        if pawn is None or pawn.path or pawn.flying:
            return False
        return pawn.grounded or find_path(pawn, movement_of(self.owner)) is not None

    async def activate(self) -> None:
        """Start a vault or a climb if there is a ledge ahead, and otherwise jump."""
        pawn, movement = Scene.of(self.owner).pawn(self.owner), movement_of(self.owner)
        if pawn is None:
            return
        self.commit()
        if (path := find_path(pawn, movement)) is not None:
            self.owner.send_event(_EVENTS[path.kind], path.points, target=path.on)
        if pawn.grounded and not pawn.path:
            pawn.jump()


class _Traverse(gas.Ability):
    """Only a jump press starts it, so the server works the path out for itself."""

    blocked_tags = [Tags.DEAD]

    async def _follow(self, kind: str, seconds: float) -> None:
        scene = Scene.of(self.owner)
        if (pawn := scene.pawn(self.owner)) is not None and self.event is not None:
            self.commit()
            pawn.follow_path(kind, self.payload_as(tuple), seconds, on=scene.thing(self.event.target))
            await self.wait(seconds)


class Vault(_Traverse):
    """The ability that carries a character over a low obstacle. Only `Jump` starts it."""

    triggers = [_EVENTS[VAULT]]
    tags = ["Ability.Move.Vault"]

    async def activate(self) -> None:
        """Follow the path that `Jump` found, in the movement file's `vault_time`."""
        await self._follow(VAULT, movement_of(self.owner).traversal.vault_time)


class Climb(_Traverse):
    """The ability that carries a character up onto a ledge. Only `Jump` starts it."""

    triggers = [_EVENTS[CLIMB]]
    tags = ["Ability.Move.Climb"]

    async def activate(self) -> None:
        """Follow the path that `Jump` found, in the movement file's `climb_time`."""
        await self._follow(CLIMB, movement_of(self.owner).traversal.climb_time)
