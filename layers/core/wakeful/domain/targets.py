"""Targets: what executes a run."""

from datetime import datetime
from typing import Annotated, ClassVar, Literal

from pydantic import Field, StringConstraints

from wakeful.domain.fields import NUMBER, Url, trimmed
from wakeful.domain.people import Tier
from wakeful.domain.registered import Registered
from wakeful.domain.reply import Endpoint
from wakeful.domain.spec import Named
from wakeful.domain.values import Input

INBOX = "inbox"
DEFAULT = "default"
DEFAULT_TIMEOUT_SECONDS = 30
MAX_TIMEOUT_SECONDS = 600
MAX_LEASE_SECONDS = 86_400

_ARN = r"^arn:aws[a-z-]*:lambda:[a-z0-9-]+:[0-9]{12}:function:[A-Za-z0-9_-]{1,64}(:[A-Za-z0-9_$-]{1,128})?$"

ModelName = Annotated[str, StringConstraints(pattern=r"^(bedrock|anthropic|openai):[!-~]{1,200}$")]
# Tried in order.
ModelChoice = ModelName | Annotated[tuple[ModelName, ...], Field(min_length=1, max_length=5)]
UsdPerMillion = Annotated[float, Field(ge=0, le=100_000), NUMBER]


class Models(Input):
    fast: ModelChoice | None = None
    balanced: ModelChoice = Field(description="Such as 'anthropic:MODEL', 'bedrock:MODEL' or 'openai:MODEL'.")
    reasoning: ModelChoice | None = None

    def for_tier(self, tier: str | None) -> tuple[str, ...]:
        choice = {"fast": self.fast, "reasoning": self.reasoning}.get(tier or "") or self.balanced
        return (choice,) if isinstance(choice, str) else choice


class Price(Input):
    input: UsdPerMillion = Field(description="Dollars for a million input tokens.")
    output: UsdPerMillion = Field(description="Dollars for a million output tokens.")


class Target(Registered):
    collection: ClassVar = "targets"
    noun: ClassVar = "target"
    kinds: ClassVar = {
        "webhook": (frozenset({"url"}), frozenset({"timeout_seconds"})),
        "lambda": (frozenset({"arn"}), frozenset({"timeout_seconds"})),
        "pull": (frozenset(), frozenset()),
        "agent": (frozenset({"models"}), frozenset({"base_url", "api_key", "prices", "timeout_seconds"})),
    }

    kind: Literal["webhook", "lambda", "pull", "agent"] = Field(description="webhook, lambda, pull or agent.")
    url: Url | None = None
    arn: Annotated[str, StringConstraints(pattern=_ARN)] | None = None
    models: Models | None = None
    base_url: Url | None = None
    api_key: (
        Annotated[str, StringConstraints(strip_whitespace=True, pattern=r"^[!-~]+$", max_length=4096)] | None
    ) = Field(None, repr=False)
    # By the model's name, with or without its provider.
    prices: Annotated[dict[str, Price], Field(max_length=20)] | None = None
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
        return self.timeout_seconds or (
            MAX_TIMEOUT_SECONDS if self.kind == "agent" else DEFAULT_TIMEOUT_SECONDS
        )

    @property
    def secret_fields(self) -> tuple[str, ...]:
        return ("apiKey",)

    def endpoint(self, now: datetime) -> Endpoint:
        assert self.kind != "pull", "a pull target is never called"
        return Endpoint(self.url or self.arn or self.name, self.call_seconds, self.secrets(now))
