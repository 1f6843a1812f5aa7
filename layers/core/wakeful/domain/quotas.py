"""How often a person may start runs by hand."""

from datetime import datetime

from pydantic import Field

from wakeful.domain.errors import Refusal
from wakeful.domain.instants import epoch
from wakeful.domain.values import Value

HOUR_SECONDS = 3600


class ManualRuns(Value):
    # How many were started in each second of the last hour.
    starts: dict[int, int] = Field(default_factory=dict)

    def plus_one(self, now: datetime, most: int) -> "ManualRuns":
        second = epoch(now)
        recent = {at: count for at, count in self.starts.items() if at > second - HOUR_SECONDS}
        if sum(recent.values()) >= most:
            wait = min(recent) + HOUR_SECONDS - second
            raise Refusal(
                "rate_limited",
                f"This person has started {most} runs by hand in the last hour, which is the limit "
                f"(maxManualRunsPerHour). Try again in {wait} seconds.",
                retry_after_seconds=wait,
            )
        return ManualRuns(starts=recent | {second: recent.get(second, 0) + 1})
