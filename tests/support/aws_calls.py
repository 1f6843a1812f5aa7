"""Records the AWS calls of the functions on moto. As a plugin, it holds every test's to the policies."""

from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple
from unittest.mock import patch

import pytest
from botocore.client import BaseClient

from wakeful.local.moto.functions import Function


class Call(NamedTuple):
    function: str
    service: str
    operation: str
    parameters: dict


@contextmanager
def recorded_calls(after_each=lambda call: None):
    """Yields a list that grows. Calls that a test makes itself, outside any function, are left out."""
    calls, running = [], ContextVar("function", default=None)
    invoke, make_call = Function.invoke, BaseClient._make_api_call

    def as_function(name, work, *arguments):
        token = running.set(name)
        try:
            return work(*arguments)
        finally:
            running.reset(token)

    def invoking(function, event):
        return as_function(function.code.name, invoke, function, event)

    def calling(client, operation, parameters):
        if running.get() is None:
            return make_call(client, operation, parameters)
        calls.append(
            call := Call(running.get(), client.meta.service_model.service_name, operation, parameters)
        )
        try:
            return make_call(client, operation, parameters)
        finally:
            as_function(None, after_each, call)

    with patch.object(Function, "invoke", invoking), patch.object(BaseClient, "_make_api_call", calling):
        yield calls


@pytest.fixture(autouse=True)
def aws_calls():
    with recorded_calls() as calls:
        yield calls
    if calls:
        from tests.support.policies import denied

        assert denied(calls) == [], "template.yaml does not allow these"
