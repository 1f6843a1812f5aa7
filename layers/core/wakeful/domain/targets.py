"""Targets: what executes a run."""

from datetime import datetime
from typing import Annotated, ClassVar, Literal

from pydantic import Field, StringConstraints

from wakeful.domain.fields import NUMBER, Url, trimmed
from wakeful.domain.people import Tier
from wakeful.domain.registered import Registered
from wakeful.domain.reply import Endpoint
from wakeful.domain.spec import Named

INBOX = "inbox"
DEFAULT = "default"
DEFAULT_TIMEOUT_SECONDS = 30
MAX_TIMEOUT_SECONDS = 600
MAX_LEASE_SECONDS = 86_400

_ARN = r"^arn:aws[a-z-]*:lambda:[a-z0-9-]+:[0-9]{12}:function:[A-Za-z0-9_-]{1,64}(:[A-Za-z0-9_$-]{1,128})?$"


class Target(Registered):
    collection: ClassVar = "targets"
    noun: ClassVar = "target"
    kinds: ClassVar = {
        "webhook": (frozenset({"url"}), frozenset({"timeout_seconds"})),
        "lambda": (frozenset({"arn"}), frozenset({"timeout_seconds"})),
        "pull": (frozenset(), frozenset()),
    }

    kind: Literal["webhook", "lambda", "pull"] = Field(description="webhook, lambda or pull.")
    url: Url | None = None
    arn: Annotated[str, StringConstraints(pattern=_ARN)] | None = None
    timeout_seconds: Annotated[int, Field(ge=1, le=MAX_TIMEOUT_SECONDS), NUMBER] | None = None
    description: Annotated[str, trimmed(500)] | None = None
    handlers: Annotated[tuple[Named, ...], Field(max_length=100)] = ()
    min_tier: Tier = "member"
    lease_seconds: Annotated[int, Field(ge=1, le=MAX_LEASE_SECONDS), NUMBER] = 900
    max_attempts: Annotated[int, Field(ge=1, le=100), NUMBER] = 8
    max_concurrent: Annotated[int, Field(ge=1, le=100_000), NUMBER] | None = None
    paused: bool = False

    @property
    def call_seconds(self) -> int:
        return self.timeout_seconds or DEFAULT_TIMEOUT_SECONDS

    def endpoint(self, now: datetime) -> Endpoint:
        address = self.url or self.arn
        assert address, "a pull target is never called"
        return Endpoint(address, self.call_seconds, self.secrets(now))
