"""What one interactor has counted on one machine."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Literal

from abilities.interaction.request.reasons import Reason


@dataclass(kw_only=True)
class InteractorStatistics:
    """Counts of one user's requests and rejections on one machine, from `Interactor.statistics`.

    The owner counts the fields up to `latency`, and the server the rest. A listen host's own player has both.
    """

    # On the owner
    requests: int = 0
    rejections: Counter[Reason] = field(default_factory=Counter)
    """The rejections by reason, including those that the owner refused without sending."""
    hold_mismatches: int = 0
    pending_serial: int | None = None
    phase: Literal["idle", "sent", "acknowledged"] = "idle"
    latency: float = 0
    """Seconds from the last resolved request's press to its resolution."""

    # On the server
    server_requests: int = 0
    server_rejections: Counter[Reason] = field(default_factory=Counter)
    dropped: int = 0
    """Requests that named another player's pawn."""
    violations: int = 0
    """Requests that found the server's bucket empty."""
    origin_divergence: float = 0
    """Centimetres between the eye that the last request claimed and the server's."""
    direction_divergence: float = 0
    """The same for the view, in degrees."""
