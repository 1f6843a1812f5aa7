"""boto3 clients, each made on first use: loading a service's model is much of a cold start."""

import threading
from functools import cache
from typing import Any

import boto3
from botocore.config import Config

# botocore's own 60 seconds would outlast the gateway's 30. Three sends of this length fit.
_PROMPT = Config(
    connect_timeout=2,
    read_timeout=6,
    retries={"mode": "standard", "total_max_attempts": 3},
    tcp_keepalive=True,
    # One for each thread of the moto backend.
    max_pool_connections=64,
)

# Clients are thread-safe, but the session that makes them is not.
_lock = threading.RLock()


@cache
def _session() -> Any:
    return boto3.Session()


def create(service: str, config: Config, region: str | None = None) -> Any:
    with _lock:
        return _session().client(service, region_name=region, config=_PROMPT.merge(config))


@cache
def _shared(service: str) -> Any:
    return create(service, _PROMPT)


def shared(service: str) -> Any:
    with _lock:
        return _shared(service)


def reset() -> None:
    with _lock:
        _shared.cache_clear()
        _session.cache_clear()
