import json
import subprocess
import sys

from botocore.exceptions import ClientError

from wakeful.aws.telemetry import described

# In a process of its own, because Powertools takes over the package's logger for good.
TWO_AT_ONCE = """
import logging, threading, types
from wakeful.aws.telemetry import metric, observed

both_inside, one_prints = threading.Barrier(2), threading.Lock()

@observed
def handler(event, context):
    both_inside.wait()
    metric("RunLateSeconds", event["n"])
    both_inside.wait()
    one_prints.acquire()
    logging.getLogger("wakeful.service.wake").info("Ran", extra={"task_id": event["n"]})

def invoke(n):
    handler({"n": n, "key": "hush"}, types.SimpleNamespace(function_name="fire", aws_request_id=f"r{n}"))
    one_prints.release()

for n in (1, 2):
    threading.Thread(target=invoke, args=[n]).start()
"""


def test_on_lambda_each_invocation_has_its_own_log_keys_and_metrics():
    environment = {"AWS_LAMBDA_FUNCTION_NAME": "fire", "WAKEFUL_STACK": "wakeful-dev"}
    output = subprocess.check_output(
        [sys.executable, "-c", TWO_AT_ONCE], env=environment, text=True, timeout=60
    )
    lines = [json.loads(line) for line in output.splitlines()]

    logs = [(line["task_id"], line["function_request_id"]) for line in lines if "message" in line]
    metrics = [(line["service"], line["RunLateSeconds"]) for line in lines if "_aws" in line]
    assert sorted(logs) == [(1, "r1"), (2, "r2")]
    assert sorted(metrics) == [("wakeful-dev", [1]), ("wakeful-dev", [2])]
    assert "hush" not in output


def test_an_error_is_described_without_its_text_unless_it_names_a_missing_permission():
    refused = ClientError({"Error": {"Code": "ValidationException", "Message": "hush"}}, "UpdateItem")
    denied = ClientError(
        {"Error": {"Code": "AccessDeniedException", "Message": "no PassRole"}}, "CreateSchedule"
    )
    error = RuntimeError("hush")
    error.__cause__ = ExceptionGroup("hush", [refused, denied])

    assert described(error) == (
        "RuntimeError, caused by ValidationException from UpdateItem;"
        " AccessDeniedException from CreateSchedule: no PassRole"
    )
