"""The jump press, and the vault or the climb that it may turn into."""

import gas
from abilities.locomotion.character import CLIMB, VAULT, movement_of
from abilities.locomotion.ledges import find_path
from attributes import Tags
from gas.scene import Scene

_EVENTS = {VAULT: "Event.Move.Vault", CLIMB: "Event.Move.Climb"}


class Jump(gas.Ability):
    """Over or onto a ledge if there is one ahead, and otherwise off the ground."""

    input = "jump"
    tags = ["Ability.Move.Jump"]
    blocked_tags = [Tags.DEAD, Tags.STUNNED, Tags.PRONE]

    def can_activate(self) -> bool:
        pawn = Scene.of(self.owner).pawn(self.owner)
        if pawn is None or pawn.path or pawn.flying:
            return False
        return pawn.grounded or find_path(pawn, movement_of(self.owner)) is not None

    async def activate(self) -> None:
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
    triggers = [_EVENTS[VAULT]]
    tags = ["Ability.Move.Vault"]

    async def activate(self) -> None:
        await self._follow(VAULT, movement_of(self.owner).traversal.vault_time)


class Climb(_Traverse):
    triggers = [_EVENTS[CLIMB]]
    tags = ["Ability.Move.Climb"]

    async def activate(self) -> None:
        await self._follow(CLIMB, movement_of(self.owner).traversal.climb_time)
