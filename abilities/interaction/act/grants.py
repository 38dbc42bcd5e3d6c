"""Lends a player the abilities of the options that are in her reach."""

from __future__ import annotations

from abilities.interaction.act.deeds import GRANT_SOURCE, Deed
from abilities.interaction.profiling import timed
from abilities.interaction.target.interactable import Interactable, Option, Query
from abilities.interaction.user import UserState
from gas.scene import Scene


class Grants:
    """Reach is wider than a target's range, so a grant is on her machine by the time that she can use it."""

    def __init__(self, state: UserState) -> None:
        self._state = state
        self._user = state.user
        self._scene = Scene.of(self._user)
        self._lent: dict[type[Deed], None] = {}

    def open(self) -> None:
        """A save brings back what she had been lent, of which this knows nothing."""
        for ability in self._user.abilities:
            if issubclass(ability, Deed) and ability not in self._lent:
                self._user.revoke(ability, source=GRANT_SOURCE)

    @timed("grant")
    def refresh(self) -> None:
        wanted = self._in_reach()
        for ability in wanted:
            self._lend(ability)
        for ability in tuple(self._lent):
            if ability not in wanted and not self._user.is_active(ability, source=GRANT_SOURCE):
                self._take_back(ability)

    def ensure(self, query: Query, option: Option) -> None:
        """Make the grant for a request that is in range, which may have come before the next refresh."""
        if option.ability is not None and option.runs_on == "target":
            query.target.give(option.ability, source=GRANT_SOURCE)
        elif option.ability is not None:
            self._lend(option.ability)

    def close(self) -> None:
        for ability in tuple(self._lent):
            self._take_back(ability)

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

    def _lend(self, ability: type[Deed]) -> None:
        if ability not in self._lent or ability not in self._user.abilities:
            self._lent[ability] = None
            self._user.give(ability, source=GRANT_SOURCE)

    def _take_back(self, ability: type[Deed]) -> None:
        del self._lent[ability]
        self._user.revoke(ability, source=GRANT_SOURCE)
