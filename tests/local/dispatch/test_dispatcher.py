"""The dispatcher of a real server, against receivers that hang and a store that goes away."""

import sqlite3
import threading
import time
from collections import Counter
from contextlib import closing, suppress
from datetime import timedelta
from itertools import count, pairwise

import pytest

from tests.support.receiver import PATIENCE_SECONDS
from tests.support.sockets import eventually
from wakeful.local import sqlite
from wakeful.local.dispatch import dispatcher
from wakeful.local.dispatch.pace import LEAST_ROOM, MAX_UNSETTLED, Pace
from wakeful.service.pages import PAGE_SIZE
from wakeful.service.ports.store import Put, Unavailable
from wakeful.service.storage import keys
from wakeful.service.tasks.commit import find_task

numbers = count()
DONE = {"kind": "delivered", "summary": "Done.", "costUsd": 0.5}


@pytest.fixture(autouse=True)
def quick_retries(monkeypatch):
    monkeypatch.setattr(dispatcher, "RETRY_SECONDS", 0.01)


@pytest.fixture
def gate():
    """An answer that keeps every call open until `gate.set()`."""

    class Gate(threading.Event):
        def __call__(self, request):
            self.wait(PATIENCE_SECONDS * 2)
            return DONE

    gate = Gate()
    yield gate
    gate.set()


def start(serve, receiver, **options):
    server = serve(**options)
    server.host("PUT", "/v1/settings", {"maxTasksPerPerson": 10_000})
    server.host("PUT", "/v1/targets/default", {"kind": "webhook", "url": receiver.url})
    receiver.default = DONE
    return server


def create(server, times=1, who="ana", delay="60s", **options):
    task = {"intent": "Go.", "schedule": {"kind": "delay", "delay": delay}, **options}
    return [
        server.tool("create_task", who, title=f"T{next(numbers)}", **task)["taskId"] for _ in range(times)
    ]


def move(server, seconds):
    """Move the clock and have the due work start, without waiting for its calls."""
    server.ports.clock.set(server.now() + timedelta(seconds=seconds))
    thread = threading.Thread(target=drain, args=(server,), daemon=True)
    thread.start()
    return thread


def drain(server):
    # A stop ends it in this way.
    with suppress(Unavailable):
        server.backend.drain()


def endings(server, task_ids, who="ana"):
    runs = (run for each in task_ids for run in server.tool("list_task_runs", who, taskId=each)["runs"])
    return Counter((run["status"], run["attempts"]) for run in runs)


def threads_of_wakeful():
    return sum(thread.name.startswith("wakeful") for thread in threading.enumerate())


def test_450_open_calls_hold_no_thread_and_delay_neither_a_reminder_nor_another_target(
    serve, receiver, outside, gate
):
    server = start(serve, receiver)
    server.host("PUT", "/v1/targets/other", {"kind": "webhook", "url": outside.url})
    server.host("PUT", "/v1/notifiers/default", {"kind": "webhook", "url": outside.url, "shared": True})
    receiver.default = gate
    slow = create(server, 450, notifiers=[])
    create(server, who="bob", delay="61s", target="inbox")
    create(server, who="bob", delay="61s", target="other", notifiers=[])
    before = threads_of_wakeful()

    move(server, 60)
    receiver.wait_for(450)
    assert threads_of_wakeful() <= before
    drained = move(server, 1)
    assert {body.get("kind", "run") for body in (each.json for each in outside.wait_for(2))} == {
        "result",
        "run",
    }

    gate.set()
    drained.join()
    assert endings(server, slow[:20]) == {("delivered", 1): 20}
    assert len(receiver.requests) == 450


def test_hanging_pushes_do_not_delay_a_run(serve, receiver, outside, gate):
    server = start(serve, receiver, max_calls=40)
    server.host("PUT", "/v1/notifiers/default", {"kind": "webhook", "url": outside.url, "shared": True})
    outside.default = gate
    create(server, 60, target="inbox")
    create(server, who="bob", delay="61s")
    move(server, 60)
    outside.wait_for(20)
    move(server, 1)
    assert receiver.wait_for(1, timeout=10)[0].json["principal"]["id"] == "bob"


def test_at_the_limit_runs_wait_and_none_fails_and_another_person_still_has_room(serve, receiver, gate):
    server = start(serve, receiver, max_calls=40)
    receiver.default = gate
    waiting = create(server, 100)
    create(server, who="bob", delay="61s")
    move(server, 60)
    receiver.wait_for(20)
    drained = move(server, 1)
    assert receiver.wait_for(21)[20].json["principal"]["id"] == "bob"

    sent = {body["taskId"] for body in receiver.bodies}
    cancelled = next(each for each in waiting if each not in sent)
    server.tool("cancel_task", taskId=cancelled)
    assert len(receiver.requests) == 21
    gate.set()
    drained.join()
    waiting.remove(cancelled)
    assert endings(server, waiting) == {("delivered", 1): 99}
    assert len(receiver.requests) == 100


def test_no_more_of_a_burst_is_claimed_until_its_quick_calls_are_settled(serve, receiver, gate, monkeypatch):
    # Every call counts as quick, however slow this machine is.
    monkeypatch.setattr("wakeful.local.dispatch.pace.QUICK_SECONDS", 3600)
    rooms, room = [], Pace.room
    monkeypatch.setattr(Pace, "room", lambda self: rooms.append(room(self)) or rooms[-1])
    server = start(serve, receiver)
    create(server, delay="1s")
    burst = create(server, MAX_UNSETTLED + 30)
    server.advance(seconds=1)

    receiver.default = gate
    drained = move(server, 60)
    # Twice, so that the dispatcher has had a whole turn without room.
    eventually(lambda: rooms.count(0) >= 2)
    claimed = sum(find_task(server.ports, each).run is not None for each in burst)
    assert MAX_UNSETTLED - LEAST_ROOM < claimed <= MAX_UNSETTLED

    gate.set()
    drained.join(PATIENCE_SECONDS)
    assert endings(server, burst) == {("delivered", 1): len(burst)}


def test_a_cancel_makes_no_room_at_a_target_while_the_call_is_open(serve, receiver, gate):
    server = start(serve, receiver)
    # With the default timeout, the kept permit would run out just as the second task comes due.
    limits = {"maxConcurrent": 1, "timeoutSeconds": 300}
    server.host("PUT", "/v1/targets/default", {"kind": "webhook", "url": receiver.url, **limits})
    receiver.default = gate
    [first] = create(server)
    move(server, 60)
    receiver.wait_for(1)
    server.tool("cancel_task", taskId=first)
    [second] = create(server)
    drained = move(server, 60)
    eventually(lambda: endings(server, [second]))
    assert endings(server, [second]) == {("queued", 0): 1}

    gate.set()
    drained.join()
    assert endings(server, [second]) == {("delivered", 1): 1}


def test_runs_are_claimed_and_settled_in_pages_and_an_approved_one_is_claimed_alone(serve, receiver):
    server = start(serve, receiver)
    store, claims = server.ports.store, []
    commit_each = store.commit_each

    def noting(commits):
        running = [
            w for each in commits for w in each if isinstance(w, Put) and '"phase":"running"' in w.body
        ]
        claims.extend([len(running)] if running else [])
        return commit_each(commits)

    store.commit_each = noting
    create(server, 2 * PAGE_SIZE)
    approved = create(server, 5, approval="before-action")
    server.advance(seconds=60)
    assert sum(claims) == 2 * PAGE_SIZE
    assert len(claims) <= 3

    claims.clear()
    for each in approved:
        server.tool("resolve_task_approval", taskId=each, outcome="approved")
    server.advance()
    assert claims == [1] * 5
    assert len({each.client_port for each in receiver.requests[-5:]}) == 5
    assert endings(server, approved) == {("delivered", 1): 5}


def test_an_approved_run_that_finds_no_connection_is_tried_again(serve, receiver):
    server = start(serve, receiver)
    [task_id] = create(server, approval="before-action")
    server.advance(seconds=60)
    receiver.stop()
    server.tool("resolve_task_approval", taskId=task_id, outcome="approved")
    server.advance()
    [run] = server.tool("list_task_runs", taskId=task_id)["runs"]
    assert run["status"] == "queued"
    assert "No connection" in run["attemptLog"][-1]["error"]

    receiver.start()
    server.advance(seconds=120)
    assert (endings(server, [task_id]), len(receiver.requests)) == ({("delivered", 1): 1}, 1)


@pytest.mark.parametrize("written", [True, False])
@pytest.mark.parametrize("connects", [True, False])
def test_an_approved_run_whose_claim_the_store_does_not_confirm_is_sent_later(
    serve, receiver, connects, written
):
    server = start(serve, receiver)
    [task_id] = create(server, approval="before-action")
    server.advance(seconds=60)
    commit, failed = server.ports.store.commit, threading.Event()

    def failing_at_the_first_claim(writes):
        if failed.is_set() or not any(isinstance(w, Put) and '"phase":"running"' in w.body for w in writes):
            return commit(writes)
        if written:
            commit(writes)
        failed.set()
        raise Unavailable("the disk gave no answer")

    server.ports.store.commit = failing_at_the_first_claim
    if not connects:
        receiver.stop()
    server.tool("resolve_task_approval", taskId=task_id, outcome="approved")
    drain(server)
    assert failed.is_set()

    if not connects:
        receiver.start()
    server.advance(seconds=900)
    assert (endings(server, [task_id]), len(receiver.requests)) == ({("delivered", 1): 1}, 1)


def test_an_approved_run_that_is_paused_while_it_connects_is_not_sent(serve, receiver):
    server = start(serve, receiver)
    [task_id] = create(server, approval="before-action")
    server.advance(seconds=60)
    sender = server.ports.senders["webhook"].on_loop
    send = sender.send

    async def paused_meanwhile(*arguments):
        server.tool("pause_task", taskId=task_id)
        return await send(*arguments)

    sender.send = paused_meanwhile
    server.tool("resolve_task_approval", taskId=task_id, outcome="approved")
    server.advance()
    assert (endings(server, [task_id]), receiver.requests) == ({("cancelled", 0): 1}, [])


def test_an_approved_run_whose_person_is_disabled_while_it_connects_is_not_sent(serve, receiver):
    server = start(serve, receiver)
    # A server's first claim stores a signing key, and that alone has an approved run planned again.
    create(server, who="bob")
    [task_id] = create(server, approval="before-action")
    server.advance(seconds=60)
    sender = server.ports.senders["webhook"].on_loop
    send = sender.send

    async def disabled_meanwhile(*arguments):
        server.host("PUT", "/v1/people/ana", {"disabled": True})
        return await send(*arguments)

    sender.send = disabled_meanwhile
    server.tool("resolve_task_approval", taskId=task_id, outcome="approved")
    server.advance()
    assert [body["principal"]["id"] for body in receiver.bodies] == ["bob"]


@pytest.mark.parametrize("approval", ["never", "before-action"])
def test_an_answer_is_kept_for_as_long_as_the_database_is_locked(serve, receiver, monkeypatch, approval):
    monkeypatch.setattr(sqlite, "BUSY_SECONDS", 0.001)
    server = start(serve, receiver)
    [task_id] = create(server, approval=approval)
    if approval != "never":
        server.advance(seconds=60)
        server.tool("resolve_task_approval", taskId=task_id, outcome="approved")
    held, refusals = receiver.hold(DONE), threading.Semaphore(0)
    drained = move(server, 60)
    held.wait()

    commit_each = server.ports.store.commit_each

    def counting(commits):
        try:
            return commit_each(commits)
        except Unavailable:
            refusals.release()
            raise

    server.ports.store.commit_each = counting
    with closing(sqlite3.connect(server.data / "wakeful.db")) as other:
        other.execute("BEGIN IMMEDIATE")
        held.release()
        assert all(refusals.acquire(timeout=PATIENCE_SECONDS) for _ in range(10))
        # The lease of the call runs out meanwhile.
        move(server, 900)
        assert all(refusals.acquire(timeout=PATIENCE_SECONDS) for _ in range(10))
    drained.join()
    [run] = server.tool("list_task_runs", taskId=task_id)["runs"]
    assert (run["status"], run["costUsd"], len(receiver.requests)) == ("delivered", 0.5, 1)


def test_a_store_that_refuses_at_once_is_not_offered_kept_answers_without_a_pause(serve, receiver, gate):
    server = start(serve, receiver)
    receiver.default = gate
    task_ids = create(server, 8)
    drained = move(server, 60)
    receiver.wait_for(8)
    store, offers, has_room = server.ports.store, [], threading.Event()
    commit_each = store.commit_each

    def full_disk(commits):
        if len(offers) == 14:
            has_room.set()
            return commit_each(commits)
        offers.append(time.monotonic())
        raise Unavailable("the disk is full")

    store.commit_each = full_disk
    gate.set()
    assert has_room.wait(PATIENCE_SECONDS)
    drained.join()
    # An answer's first offer does not wait, and there are at most eight of those.
    pauses = [later - earlier for earlier, later in pairwise(offers)]
    assert sum(pause >= dispatcher.REFUSED_SECONDS for pause in pauses) >= 5
    assert endings(server, task_ids) == {("delivered", 1): 8}


def test_a_damaged_task_and_an_edit_during_the_call_cost_the_rest_of_the_page_nothing(serve, receiver, gate):
    server = start(serve, receiver)
    receiver.default = gate
    damaged, edited, *others = create(server, 10)
    [item] = server.ports.store.get([keys.task(damaged)]).values()
    server.ports.store.commit([Put(item.key, "{", wake_at=item.wake_at)])
    drained = move(server, 60)
    receiver.wait_for(9)
    server.tool("update_task", taskId=edited, title="Another title")
    gate.set()
    drained.join()
    assert endings(server, [edited, *others]) == {("delivered", 1): 9}


def test_a_stop_starts_no_more_and_records_each_answer(serve, receiver, gate):
    server = start(serve, receiver, max_calls=40)
    receiver.default = gate
    task_ids = create(server, 50)
    drained = move(server, 60)
    receiver.wait_for(20)
    stopping = threading.Thread(target=server.stop)
    stopping.start()
    drained.join()
    gate.set()
    stopping.join()
    assert len(receiver.requests) == 20

    again = serve(data=server.data, clock="2027-03-01T06:01:00Z")
    again.advance()
    assert (endings(again, task_ids), len(receiver.requests)) == ({("delivered", 1): 50}, 50)


def test_pushes_that_get_no_thread_are_sent_later_and_only_once(serve, receiver, outside, monkeypatch):
    server = start(serve, receiver)
    address = outside.url.replace("http", "json", 1)
    server.host("PUT", "/v1/notifiers/default", {"kind": "apprise", "url": address, "shared": True})
    create(server, 3, target="inbox")
    start_thread = threading.Thread.start

    def refuse_those_of_calls(thread):
        if thread.name.startswith("wakeful-call"):
            raise RuntimeError("can't start new thread")
        start_thread(thread)

    with monkeypatch.context() as patch:
        patch.setattr(threading.Thread, "start", refuse_those_of_calls)
        drained = move(server, 60)
        drained.join(PATIENCE_SECONDS)
    assert (drained.is_alive(), outside.requests) == (False, [])

    server.advance(seconds=3600)
    assert len({request.body for request in outside.requests}) == len(outside.requests) == 3
