"""What a request gives back: something truthy, or a refusal that says why."""

from __future__ import annotations

from typing import Literal, TypeAlias

from gas._definitions.tag import Tag

Reason: TypeAlias = Literal[
    "despawned",
    "not_authority",
    "not_granted",
    "net_policy",
    "already_active",
    "cooldown",
    "cost",
    "blocked_tags",
    "required_tags",
    "blocked_by_ability",
    "blocked_by_effect",
    "can_activate",
    "too_many_keys",
    "too_many_commands",
    "reconnecting",
    "not_active",
    "uncancellable",
    "missing_attribute",
    "immune",
    "apply_if",
    "remove_if",
    "chance",
    "check",
    "overflow",
]


class Result:
    """The answer to a request. It is truthy unless it is a `Refusal`."""

    __slots__ = ()

    @property
    def reason(self) -> Reason | None:
        """Why the request was refused, or None if it was not."""
        return None

    @property
    def tags(self) -> tuple[Tag, ...]:
        """The tags at fault in a refusal."""
        return ()


class Refusal(Result):
    """The falsy result of a request that was refused, with its `reason` and the `tags` at fault."""

    __slots__ = ("_reason", "_tags", "detail")

    def __init__(self, reason: Reason, tags: tuple[Tag, ...] = (), detail: str = "") -> None:
        self._reason = reason
        self._tags = tags
        self.detail = detail
        """More about the reason, in words. It may be empty."""

    @property
    def reason(self) -> Reason:
        """Why the request was refused, such as `cooldown` or `blocked_tags`."""
        return self._reason

    @property
    def tags(self) -> tuple[Tag, ...]:
        return self._tags

    def __bool__(self) -> bool:
        """Return False, so that `if actor.activate(...)` tests for success."""
        return False

    def __str__(self) -> str:
        detail = self.detail or ", ".join(self._tags)
        return f"{self._reason}: {detail}" if detail else self._reason

    def __repr__(self) -> str:
        return f"<refused, {self}>"


class _Accepted(Result):
    __slots__ = ("_text",)

    def __init__(self, text: str) -> None:
        self._text = text

    def __repr__(self) -> str:
        return f"<{self._text}>"


DONE: Result = _Accepted("done")
LEFT_TO_SERVER: Result = _Accepted("left to the server")
"""The truthy result of a write that a client does not predict. The server makes it, and the outcome replicates."""
