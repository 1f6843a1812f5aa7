"""Answers the HTTP API."""

from aws_lambda_powertools.utilities.typing import LambdaContext

from wakeful.api.app import handle
from wakeful.aws import gateway, wiring
from wakeful.aws.telemetry import observed
from wakeful.domain.values import Json


@observed
def handler(event: Json, context: LambdaContext) -> Json:
    return gateway.result_of(handle(wiring.ports(), gateway.request_of(event)))
