"""A user's place at a target. Every machine has it, so it must tell nothing of a user who is out of view."""

from __future__ import annotations

import attrs

import gas


@attrs.frozen(kw_only=True)
class UseSlot:
    """One user's place at a target that is in use: who it is, with which option, and since when."""

    _user: gas.AbilitySystem | None
    option: str
    """The name of the option in use."""
    _required: tuple[str, ...]
    """The target's `required_tags`."""
    joined: float
    """When the user joined, in seconds of the server's time."""
    use_number: int = 0
    """A number that tells this use from the target's others."""
    _matched: tuple[str, ...] | None = attrs.field(default=None, init=False, eq=False)
    """Only the server has it, since a field that `__init__` does not take is not sent."""

    def __attrs_post_init__(self) -> None:
        if self._user is not None and self._user.is_authority:
            object.__setattr__(self, "_matched", self.matched)

    @property
    def user(self) -> gas.AbilitySystem | None:
        """The actor that is using the target, or None on a client that is not told of that actor."""
        return self._user if self._user is not None and self._user.in_view else None

    @property
    def matched(self) -> tuple[str, ...]:
        """Those of the target's `required_tags` that the user had. A client has those that it sees on the user."""
        if self._matched is not None:
            return self._matched
        return () if self.user is None else tuple(filter(self.user.has_tag, self._required))
