"""Spreading an API's daily quota over the day."""

from dataclasses import dataclass, replace

from cqa_engine.records import DAY

# Other programs at the same address share the quota.
RESERVED_SHARE = 0.1
# Requests that may follow each other quickly after a pause, so that a new follow shows something at once.
BURST = 6


@dataclass(frozen=True)
class Budget:
    ready_at: float = 0  # No request may start before.
    remaining: int | None = None
    maximum: int | None = None

    def after_request(self, now: float) -> "Budget":
        """A request counts whether or not it is answered."""
        if self.remaining is None or self.maximum is None:
            return self
        # Never faster than an even spread, which stays within the quota at whatever hour that is renewed.
        gap = DAY / (self.maximum * (1 - RESERVED_SHARE))
        if (spare := self.remaining - self.maximum * RESERVED_SHARE) > 1:
            gap = max(gap, _until_midnight(now) / spare)
        return replace(self, ready_at=max(self.ready_at, now - BURST * gap) + gap)

    def with_quota(self, remaining: int, maximum: int, now: float) -> "Budget":
        """At the reserve, requests stop for the day."""
        budget = replace(self, remaining=remaining, maximum=maximum)
        return budget.waiting(now + _until_midnight(now) + 60) if remaining <= maximum * RESERVED_SHARE else budget

    def waiting(self, until: float) -> "Budget":
        return replace(self, ready_at=max(self.ready_at, until))


def _until_midnight(now: float) -> float:
    return DAY - now % DAY
