"""What one interactor has counted on one machine."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Literal

from abilities.interaction.request.reasons import Reason


@dataclass(kw_only=True)
class InteractorStatistics:
    """Each field is counted on one side only. A listen host's own player has both."""

    # Where she plays
    requests: int = 0
    rejections: Counter[Reason] = field(default_factory=Counter)
    """Her own refusals too."""
    hold_mismatches: int = 0
    pending_serial: int | None = None
    phase: Literal["idle", "sent", "acknowledged"] = "idle"
    latency: float = 0
    """Seconds from the last resolved request's press to its resolution."""

    # On the server
    server_requests: int = 0
    server_rejections: Counter[Reason] = field(default_factory=Counter)
    dropped: int = 0
    """Requests for a pawn that is another's."""
    violations: int = 0
    """Requests that found the server's bucket empty."""
    origin_divergence: float = 0
    """From where her last request said that her eye was to where the server had it."""
    direction_divergence: float = 0
    """The same for her view, in degrees."""
