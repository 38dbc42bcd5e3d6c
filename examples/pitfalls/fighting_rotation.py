"""Observers run the rotation logic and fight the replicated value. Here `intent` never runs for an observer."""

from gas.scene import Avatar, Intent, Pawn


class Sentry(Avatar):
    def intent(self, pawn: Pawn) -> Intent:
        return Intent(faces_view=self.owner.has_tag("State.Alert"))  # gas: ignore[never_granted]

    def doing(self, pawn: Pawn) -> tuple[str, ...]:
        return ("Facing.North",) if abs(pawn.yaw - 90) < 1 else ()
