from datetime import datetime

import pytest

from wakeful.domain.schedule import Limits, ScheduleInput, resolve


@pytest.fixture(scope="session")
def resolved():
    """Resolves camelCase input for someone in Berlin, by default at 11:00 on Wednesday, 10 March 2027."""

    def build(given, *, now="2027-03-10T10:00:00Z", zone="Europe/Berlin", least=60, deployment=None):
        at = datetime.fromisoformat(now) if isinstance(now, str) else now
        return resolve(ScheduleInput.model_validate(given), zone, Limits(least, 366, deployment), at)

    return build
