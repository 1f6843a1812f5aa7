"""A real server process is killed, or asked to stop, while it calls its target."""

import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.process import serving
from tests.support.server import START

TASKS = 600
PEOPLE = 100
DUE = "2027-03-01T07:00:00Z"
LATER = "2027-03-01T07:01:00Z"


def create(server, n):
    # A sixth is due later, so that some tasks are untouched at the kill, however fast the others go out.
    schedule = {"kind": "once", "at": DUE if n % 6 else LATER}
    return server.tool("create_task", f"p{n % PEOPLE}", title=f"Task {n}", intent="Go.", schedule=schedule)


def statuses(server, n, task):
    runs = server.tool("list_task_runs", f"p{n % PEOPLE}", taskId=task["taskId"])["runs"]
    return [run["status"] for run in runs]


def webhook_ids(requests):
    """Return the `webhook-id` of each task's request, and check that no task has two requests."""
    ids = {request.json["taskId"]: request.headers["webhook-id"] for request in requests}
    assert len(ids) == len(requests)
    return ids


def test_sigkill_loses_no_task_and_repeats_keep_their_webhook_id(tmp_path, receiver):
    receiver.default = lambda request: time.sleep(0.05)
    with serving(tmp_path, "--clock", START) as (process, server), ThreadPoolExecutor(8) as pool:
        server.host("PUT", "/v1/targets/default", {"kind": "webhook", "url": receiver.url})
        tasks = list(pool.map(lambda n: create(server, n), range(TASKS)))
        # A held call makes sure that at least one is in flight, however this thread is scheduled.
        receiver.script(*[receiver.default] * (TASKS // 3 - 1))
        in_flight = receiver.hold()
        pool.submit(server.advance, DUE)
        in_flight.wait()
        process.kill()
        process.wait()
        in_flight.release()
    before = webhook_ids(receiver.drain())

    with serving(tmp_path, "--clock", DUE) as (_, server):
        server.advance(LATER)
        assert [statuses(server, n, task) for n, task in enumerate(tasks)] == [["delivered"]] * TASKS
    after = webhook_ids(receiver.requests[len(before) :])

    assert before.keys() | after.keys() == {task["taskId"] for task in tasks}
    repeated = before.keys() & after.keys()
    assert 0 < len(repeated) <= len(before) < TASKS
    assert all(before[task_id] == after[task_id] for task_id in repeated)


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT])
def test_a_stop_signal_lets_the_call_in_flight_end(tmp_path, receiver, stop):
    with serving(tmp_path, stderr=subprocess.PIPE) as (process, server):
        server.host("PUT", "/v1/targets/default", {"kind": "webhook", "url": receiver.url})
        in_flight = receiver.hold()
        task = server.tool(
            "create_task", "p0", title="Soon", intent="Go.", schedule={"kind": "delay", "delay": 1}
        )
        in_flight.wait()
        process.send_signal(stop)
        assert any("Stopping" in line for line in process.stderr)
        assert statuses(server, 0, task) == ["running"]
        in_flight.release()
        log = process.stderr.read()
        process.wait()
        assert (task["taskId"] in log, server.key in log) == (True, False)
        assert process.returncode == 0

    with serving(tmp_path) as (_, server):
        assert statuses(server, 0, task) == ["delivered"]
    assert len(receiver.requests) == 1
