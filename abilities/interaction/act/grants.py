"""On the server, grants a user the deeds of the options in reach, and revokes them out of reach."""

from __future__ import annotations

from abilities.interaction.act.deeds import GRANT_SOURCE, Deed
from abilities.interaction.profiling import timed
from abilities.interaction.target.interactable import Interactable, Option, Query
from abilities.interaction.user import UserState
from gas.scene import Scene


class Grants:
    """`reach` is wider than a target's `range`, so a grant has replicated by the time that it is needed."""

    def __init__(self, state: UserState) -> None:
        self._state = state
        self._user = state.user
        self._scene = Scene.of(self._user)
        self._granted: dict[type[Deed], None] = {}

    def open(self) -> None:
        """Take over the grants that a loaded save brought back, so that the next refresh can revoke them."""
        self._granted.update((it, None) for it in self._user.abilities if issubclass(it, Deed))

    @timed("grant")
    def refresh(self) -> None:
        """Grant what is in reach and revoke the rest, except a deed that is still running."""
        wanted = self._in_reach()
        for ability in wanted:
            self._grant(ability)
        for ability in tuple(self._granted):
            if ability not in wanted and not self._user.is_active(ability, source=GRANT_SOURCE):
                self._revoke(ability)

    def ensure(self, query: Query, option: Option) -> None:
        """Grant a request's deed now, since the request may have come before the next refresh."""
        if option.ability is not None and option.runs_on == "target":
            query.target.give(option.ability, source=GRANT_SOURCE)
        elif option.ability is not None:
            self._grant(option.ability)

    def close(self) -> None:
        for ability in tuple(self._granted):
            self._revoke(ability)

    def _in_reach(self) -> dict[type[Deed], None]:
        user, pawn = self._user, self._scene.pawn(self._user)
        if pawn is None:
            return {}
        options: list[Option] = []
        for actor in self._scene.near(pawn.eye, self._state.settings.reach):
            if (target := actor.attributes(Interactable)) is not None:
                fixed = type(target).options_for is Interactable.options_for
                options += target.options if fixed else target.options_for(target.query(user, pawn))
        return {each.ability: None for each in options if each.ability and each.runs_on == "user"}

    def _grant(self, ability: type[Deed]) -> None:
        if ability not in self._granted or ability not in self._user.abilities:
            self._granted[ability] = None
            self._user.give(ability, source=GRANT_SOURCE)

    def _revoke(self, ability: type[Deed]) -> None:
        del self._granted[ability]
        self._user.revoke(ability, source=GRANT_SOURCE)
