"""Logs and metrics, through Powertools. Outside Lambda, logging is left to the process that hosts us."""

import logging
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache, wraps
from typing import TypeVar

from aws_lambda_powertools import Logger
from aws_lambda_powertools.metrics import EphemeralMetrics, MetricUnit
from aws_lambda_powertools.utilities.typing import LambdaContext

from wakeful.domain.values import Json

NAMESPACE = "Wakeful"

Result = TypeVar("Result")
Handler = Callable[[Json, LambdaContext], Result]

logger = logging.getLogger(__name__)

# Powertools' `Metrics` shares its values among all instances, so each invocation has a set of its own.
_metrics: ContextVar[EphemeralMetrics | None] = ContextVar("metrics", default=None)


@cache
def _json_logger() -> Logger:
    # The service names the stdlib logger, which makes this the parent of every logger in the package.
    return Logger(service="wakeful", utc=True)


def metric(name: str, value: float) -> None:
    if (metrics := _metrics.get()) is not None:
        metrics.add_metric(name, MetricUnit.Seconds if name.endswith("Seconds") else MetricUnit.Count, value)


@contextmanager
def reported() -> Iterator[None]:
    """Log and count an error on its way out."""
    try:
        yield
    except Exception:
        logger.exception("The invocation failed")
        metric("Errors", 1)
        raise


@contextmanager
def _invocation(context: LambdaContext) -> Iterator[None]:
    if "AWS_LAMBDA_FUNCTION_NAME" not in os.environ:
        yield
        return
    # One dimension, the stack: each set of dimensions is billed as a metric of its own.
    metrics = EphemeralMetrics(namespace=NAMESPACE, service=os.environ["WAKEFUL_STACK"])
    token = _metrics.set(metrics)
    _json_logger().thread_safe_append_keys(
        function_name=context.function_name, function_request_id=context.aws_request_id
    )
    try:
        yield
    finally:
        _json_logger().thread_safe_clear_keys()
        _metrics.reset(token)
        if metrics.metric_set:
            metrics.flush_metrics()


def observed(handler: Handler[Result]) -> Handler[Result]:
    """Tag a handler's log lines and publish its metrics. The event is never logged: it may hold a key."""

    @wraps(handler)
    def observe(event: Json, context: LambdaContext) -> Result:
        with _invocation(context), reported():
            return handler(event, context)

    return observe
