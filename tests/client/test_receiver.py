import json
import threading
from datetime import UTC, datetime, timedelta
from queue import Queue
from wsgiref.simple_server import make_server

import pytest
from standardwebhooks import Webhook

from tests.support.receiver import PATIENCE_SECONDS
from tests.support.tasks import RETRY_SECONDS, fired
from wakeful.client import ACCEPTED, BadSignature, Client, Lease, Receiver, verify

SECRET, OTHER = "whsec_" + "A" * 32, "whsec_" + "B" * 32
BODY = b'{"runId": "r"}'


def signed(message_id="m1", secret=SECRET, age=0):
    at = datetime.now(UTC) - timedelta(seconds=age)
    return {
        "Webhook-Id": message_id,
        "Webhook-Timestamp": str(int(at.timestamp())),
        "Webhook-Signature": Webhook(secret).sign(message_id, at, BODY.decode()),
    }


@pytest.mark.parametrize(
    ("how", "changed", "body"),
    [
        ({"secret": OTHER}, {}, BODY),
        ({"age": 900}, {}, BODY),
        ({"age": -900}, {}, BODY),
        ({}, {}, BODY + b" "),
        ({}, {"Webhook-Id": "m2"}, BODY),
        ({}, {"Webhook-Signature": ""}, BODY),
        ({}, {"Webhook-Signature": "v1,é", "Webhook-Timestamp": "soon"}, BODY),
    ],
)
def test_what_is_not_signed_starts_no_work(how, changed, body):
    headers, runs = signed(**how) | changed, []
    with pytest.raises(BadSignature):
        verify(SECRET, headers, body)
    assert (Receiver(SECRET, runs.append).handle(headers, body).status, runs) == (401, [])


def test_either_of_two_secrets_verifies_and_an_empty_one_is_refused():
    assert verify([OTHER, SECRET], signed(), BODY) == {"runId": "r"}
    for empty in ("", "whsec_", []):
        with pytest.raises(ValueError, match="secret: "):
            Receiver(empty, print)


def test_a_repeat_gets_503_during_the_work_and_then_the_first_answer():
    during = []

    def work(run):
        during.append(receiver.handle(signed(), BODY).status)
        return {"summary": "Done.", "memory": len(during)}

    receiver = Receiver(SECRET, work)
    first = receiver.handle(signed(), BODY)
    assert json.loads(first.body) == {"kind": "delivered", "summary": "Done.", "memory": 1}
    assert (receiver.handle(signed(), BODY), during) == (first, [503])


def test_a_failed_request_is_forgotten_and_a_202_is_finished_under_a_lease(wakeful_sqlite):
    runs = Queue()

    def work(run):
        runs.put(run)
        if run["attempt"] == 1:
            raise RuntimeError("broken")
        return ACCEPTED

    client = Client(wakeful_sqlite.url, wakeful_sqlite.key)
    with make_server("127.0.0.1", 0, None) as server:
        target = client.targets.put("default", kind="webhook", url=f"http://127.0.0.1:{server.server_port}")
        server.set_app(Receiver(target["secret"], work))
        client.targets.rotate("default")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        task = fired(wakeful_sqlite)
        wakeful_sqlite.advance(seconds=RETRY_SECONDS)
        server.shutdown()
    first, second = runs.get_nowait(), runs.get_nowait()
    assert (first["generation"], task.history()) == (second["generation"], ["running"])

    with Lease(second, heartbeat_seconds=0.02) as lease:
        task.call("cancel_task")
        assert lease.fenced.wait(PATIENCE_SECONDS)
        assert lease.report("Too late.")["applied"] is False
