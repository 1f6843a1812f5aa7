"""`maxConcurrent` bounds the calls and leases that are open, with no item that every run writes."""

from random import Random

import pytest

from tests.support.stepped import DONE, URL, Stepped
from tests.support.tasks import DUE, ONCE, at, claim, create, put_target, report, try_report
from wakeful.domain.base.endpoint import Reply
from wakeful.domain.base.instants import from_epoch
from wakeful.domain.registry.permits import COUNTERS, free_permits
from wakeful.service import wake
from wakeful.service.ports.store import Add, Conflict, Put
from wakeful.service.storage import keys
from wakeful.service.storage.transactions import carry_out
from wakeful.service.tasks.commit import find_task

TAKE_BACK = {
    "cancel": lambda server, task: task.call("cancel_task"),
    "erase": lambda server, task: server.host("DELETE", "/v1/people/ana"),
    "rekey": lambda server, task: server.host(
        "POST", "/v1/continuations/rekey", {"token": "a", "newToken": "b"}
    ),
    "end of thread": lambda server, task: server.host("POST", "/v1/continuations/cancel", {"token": "a"}),
    "edit": lambda server, task: task.call("update_task", intent="Something else.", target="inbox"),
    "pause": lambda server, task: task.call("pause_task"),
}


@pytest.fixture
def server():
    server = Stepped()
    put_target(server, kind="webhook", url=URL, maxConcurrent=1, timeoutSeconds=60, leaseSeconds=3600)
    return server


@pytest.fixture
def first(server):
    """Ana's task. Ben's is due a second after it."""
    create(server, {"kind": "once", "at": at(seconds=1)}, who="ben")
    return create(server, ONCE, continuationToken="a")


def open_call(server, task):
    server.advance(at(seconds=-1))
    server.clock.set(server.clock.now().replace(hour=7, minute=0, second=0))
    return wake.claim(server.ports, keys.task(task.id))


def permits_taken(server):
    return sum(item.total for item in server.store.range(keys.queue("default"), "seats"))


@pytest.mark.parametrize("how", TAKE_BACK)
def test_a_permit_is_kept_until_its_call_ends(server, first, how):
    call = open_call(server, first)
    TAKE_BACK[how](server, first)
    server.advance(seconds=59)
    assert server.sent == []

    wake.settle(server.ports, call, DONE, 60)
    server.advance()
    assert (len(server.sent), permits_taken(server)) == (2 if how == "rekey" else 1, 0)


@pytest.mark.parametrize("how", ["cancel", "erase", "rekey"])
def test_a_kept_permit_comes_free_if_its_caller_has_crashed(server, first, how):
    open_call(server, first)
    TAKE_BACK[how](server, first)
    server.advance(seconds=89)
    assert server.sent == []

    server.advance(seconds=1)
    assert (bool(server.sent), permits_taken(server)) == (True, 0)


@pytest.mark.parametrize("end", ["outcome", "heartbeat", "silence"])
@pytest.mark.parametrize("how", ["cancel", "erase", "rekey"])
def test_a_permit_is_kept_until_its_lease_ends(server, first, how, end):
    server.reply = lambda: Reply(202)
    server.advance(DUE)
    server.reply = lambda: DONE
    TAKE_BACK[how](server, first)
    server.advance(seconds=3000)
    (run,) = server.sent

    if end == "silence":
        server.advance(seconds=600)
    else:
        for _ in range(2):
            try_report(server, run, end, {"kind": "delivered"} if end == "outcome" else None)
    server.advance()
    assert (len(server.sent) > 1, permits_taken(server)) == (True, 0)


def test_a_call_that_is_accepted_after_a_cancel_keeps_the_permit_for_its_lease(server, first):
    call = open_call(server, first)
    first.call("cancel_task")
    wake.settle(server.ports, call, Reply(202), 60)
    server.advance(seconds=3599)
    assert server.sent == []

    server.advance(seconds=1)
    assert len(server.sent) == 1


def test_a_late_outcome_of_an_earlier_call_leaves_the_permit_to_the_call_that_is_open(server):
    task = create(server, ONCE)
    hung = open_call(server, task)
    server.advance(seconds=90)
    retry_at = from_epoch(server.store.get([hung.key])[hung.key].wake_at)
    server.clock.set(retry_at)
    repeated = wake.claim(server.ports, hung.key)

    wake.settle(server.ports, hung, DONE, 60)
    assert (task.history(), permits_taken(server)) == (["delivered"], 1)

    wake.settle(server.ports, repeated, DONE, 60)
    assert permits_taken(server) == 0


@pytest.mark.parametrize("how", ["cancel", "rekey"])
def test_an_answer_is_stored_when_its_run_is_taken_back_between_two_of_its_reads(
    server, first, how, monkeypatch
):
    call = open_call(server, first)
    # The edit makes the answer's first try lose its race, so the second reads the task again.
    first.call("update_task", title="Renamed")
    get, kept = server.store.get, keys.kept_permit(first.id, 1)

    def get_after_taking_back(wanted):
        if kept in wanted:
            monkeypatch.undo()
            TAKE_BACK[how](server, first)
        return get(wanted)

    monkeypatch.setattr(server.store, "get", get_after_taking_back)
    wake.settle(server.ports, call, Reply(200, b'{"kind": "delivered", "costUsd": 0.5}'), 60)

    assert find_task(server.ports, first.id).spend.micros == 500_000
    assert permits_taken(server) == 0


def test_a_run_that_lost_its_permit_while_it_could_not_be_read_waits_for_another(server, first):
    server.reply = lambda: Reply(202)
    put_target(server, paused=True, leaseSeconds=7200)
    server.advance(at(seconds=5))
    put_target(server, paused=False)
    for key in (keys.queue_resume("default"), keys.queue_signal("default")):
        wake.wake(server.ports, key)
    admitted = server.store.get([keys.task(first.id)])[keys.task(first.id)]
    server.store.commit([Put(admitted.key, "{not JSON", wake_at=admitted.wake_at)])
    server.advance()
    server.store.commit([Put(admitted.key, admitted.body, wake_at=admitted.wake_at)])
    server.advance()
    assert (len(server.sent), first.history()) == (1, ["queued"])

    report(server, server.sent[0])
    server.advance()
    assert (first.history(), permits_taken(server)) == (["running"], 1)


def test_erasing_a_task_that_cannot_be_read_gives_its_permit_back(server, first):
    server.reply = lambda: Reply(202)
    server.advance(at(seconds=5))
    server.store.commit([Put(keys.task(first.id), "{not JSON")])
    server.host("DELETE", "/v1/people/ana")
    server.advance()

    assert len(server.sent) == 2


@pytest.mark.parametrize("end", ["outcome", "cancel"])
def test_a_permit_that_the_release_gave_out_counts_until_it_is_given_back(server, first, end):
    server.reply = lambda: Reply(202)
    server.advance(DUE)
    moved = [Add(keys.permit_counter("default", 0), -1), Add(keys.other_permits("default"), 1)]
    server.store.commit([*moved, Put(keys.permit(first.id, "default"), "")])
    if end == "cancel":
        first.call("cancel_task")
    server.advance(seconds=60)
    (run,) = server.sent

    report(server, run)
    server.advance()
    assert (len(server.sent), permits_taken(server)) == (2, 1)


@pytest.mark.parametrize("target", [{"maxConcurrent": 8}, {"paused": True}, {"kind": "pull", "url": None}])
def test_no_item_is_in_the_transactions_of_all_runs(server, target):
    put_target(server, **{"maxConcurrent": None, **target})
    server.reply = lambda: Reply(202)
    for n in range(40):
        create(server, title=f"Task {n}")
    server.store.commits.clear()
    server.advance(DUE)
    put_target(server, paused=False)
    server.advance()
    if "kind" in target:
        server.sent += iter(lambda: claim(server), None)
    for run in server.sent:
        report(server, run, "skipped")
        server.advance()

    writers = {}
    for commit in server.store.commits:
        for task in (key for key in commit if key.sort == "task"):
            for key in commit:
                writers.setdefault(key, set()).add(task)
    shared = {key: len(tasks) for key, tasks in writers.items() if len(tasks) > 1}
    assert len(server.sent) == 40
    assert all(key.sort.startswith(keys.PERMIT_COUNTER) and count < 20 for key, count in shared.items())


@pytest.mark.parametrize(("limit", "least_claimed"), [(1, 1), (5, 5), (100, 26), (1000, 32)])
def test_claims_that_were_planned_from_one_snapshot_keep_to_the_limit(server, limit, least_claimed):
    put_target(server, maxConcurrent=limit)
    task_keys = [keys.task(create(server, title=f"Task {n}").id) for n in range(32)]
    server.clock.set(server.clock.now().replace(hour=7))
    plans = [wake.plan_wake(server.ports, item, 900) for item in server.store.get(task_keys).values()]

    claimed = 0
    for plan in plans:
        try:
            carry_out(server.ports, plan)
            claimed += 1
        except Conflict:
            pass
    assert least_claimed <= claimed <= limit


@pytest.mark.parametrize("seed", range(30))
def test_the_counters_offer_exactly_what_is_left_of_the_limit(seed):
    random = Random(seed)
    counts = {n: random.randrange(4) for n in random.sample(range(COUNTERS), random.randrange(COUNTERS))}
    limit, elsewhere = random.choice((1, 7, 64, 65, 150, 100_000)), random.randrange(3)

    room = sum(ceiling - counts.get(n, 0) for n, ceiling in free_permits(limit, counts, elsewhere))

    assert room == max(limit - elsewhere - sum(counts.values()), 0)


def test_the_timers_hear_of_each_run_that_joins_each_permit_that_comes_free_and_each_change(server, first):
    def heard():
        names = {keys.name_in(each.key) for each in server.alarms if keys.kind_of(each.key) == "line"}
        server.alarms.clear()
        return names

    call = open_call(server, first)
    heard()
    for act in (
        lambda: server.advance(seconds=1),
        lambda: wake.settle(server.ports, call, DONE, 60),
        lambda: put_target(server, maxConcurrent=2),
    ):
        act()
        assert heard() == {"default"}
