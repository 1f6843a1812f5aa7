"""The kinds of target. Each has only the fields that belong to it, and one without a default is required."""

from collections.abc import Mapping
from dataclasses import field
from typing import Any

from wakeful.domain.base.frozen import frozen
from wakeful.domain.registry.agent_models import Models, Price

DEFAULT_TIMEOUT_SECONDS = 30
MAX_TIMEOUT_SECONDS = 600


@frozen
class Webhook:
    """An address to which each run is posted, with a signature."""

    url: str
    timeout_seconds: int = DEFAULT_TIMEOUT_SECONDS


@frozen
class LambdaFunction:
    """A Lambda function that is invoked with each run."""

    arn: str
    timeout_seconds: int = DEFAULT_TIMEOUT_SECONDS


@frozen
class Pull:
    """Workers that come and ask for their runs. Wakeful never calls them."""


@frozen
class Command:
    """A program that `wakeful serve --config` starts for each run. Only that process knows which."""

    people: tuple[str, ...]
    missing: bool = False


@frozen
class BuiltInAgent:
    """Wakeful's own agent. `base_url` and `api_key` are each one value, or one for each provider."""

    models: Models
    base_url: str | Mapping[Any, str] | None = None
    api_key: str | Mapping[Any, str] | None = field(default=None, repr=False)
    prices: Mapping[str, Price] | None = None
    max_output_tokens: int | None = None
    web: bool = False
    web_search: bool = False
    allow: tuple[str, ...] = ()
    timeout_seconds: int = MAX_TIMEOUT_SECONDS

    def api_key_for(self, provider: str) -> str | None:
        return _of_provider(self.api_key, provider)

    def base_url_for(self, provider: str) -> str | None:
        # If Bedrock is one of several providers, a single address is meant for the others, and must not
        # be sent requests that are signed with AWS credentials.
        if provider == "bedrock" and len(self.models.providers) > 1 and isinstance(self.base_url, str):
            return None
        return _of_provider(self.base_url, provider)


def _of_provider(setting: str | Mapping[Any, str] | None, provider: str) -> str | None:
    return setting.get(provider) if isinstance(setting, Mapping) else setting


TargetKind = Webhook | LambdaFunction | Pull | BuiltInAgent | Command

KINDS: Mapping[str, type[TargetKind]] = {
    "webhook": Webhook,
    "lambda": LambdaFunction,
    "pull": Pull,
    "agent": BuiltInAgent,
    "command": Command,
}
