from datetime import datetime

import pytest

from wakeful.api.http import Request, Response
from wakeful.aws import gateway
from wakeful.local.moto.events import http_event, http_response

NOW = datetime.fromisoformat("2027-03-01T06:00:00Z")


@pytest.mark.parametrize("body", [b"", '{"title": "Grüße"}'.encode(), b"\xff\x00"])
def test_a_request_and_its_answer_pass_the_gateway_unchanged(body):
    headers = {"wakeful-principal": "ana", "host": "127.0.0.1:8787", "x-forwarded-proto": "http"}
    request = Request("POST", "/v1/a b", headers, {"q": "a&b=ü", "empty": ""}, body, "http://127.0.0.1:8787")
    response = Response(409, body, {"Content-Type": "application/json"})

    assert gateway.request_of(http_event(request, NOW)) == request
    assert http_response(gateway.result_of(response)) == response
