"""The deployment's settings."""

from typing import Annotated

from pydantic import Field

from wakeful.domain.fields import NUMBER, Zone
from wakeful.domain.schedule import Limits
from wakeful.domain.values import Input


class Settings(Input):
    max_tasks_per_person: Annotated[int, Field(ge=1, le=10_000), NUMBER] = 50
    min_interval_seconds: Annotated[int, Field(ge=60, le=366 * 86_400), NUMBER] = 300
    max_ahead_days: Annotated[int, Field(ge=1, le=36_600), NUMBER] = 366
    timezone: Zone | None = None
    paused: bool = False

    @property
    def limits(self) -> Limits:
        return Limits(self.min_interval_seconds, self.max_ahead_days, self.timezone)
