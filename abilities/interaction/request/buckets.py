"""A token bucket, which limits the rate of requests and presses."""


class Bucket:
    """Holds up to `burst` tokens, starts full, and gains `rate` of them a second."""

    def __init__(self, rate: float, burst: float) -> None:
        self.rate = rate
        self.burst = burst
        self._tokens = burst
        self._time = 0.0

    def take(self, now: float) -> bool:
        """Take a token if there is one. A refusal costs nothing, so a flood does not delay the next token."""
        if now > self._time:
            self._tokens = min(self.burst, self._tokens + (now - self._time) * self.rate)
            self._time = now
        if self._tokens < 1 - 1e-9:
            return False
        self._tokens -= 1
        return True
