"""How many calls the dispatcher may claim, which bounds those that a crash repeats."""

import threading
from types import SimpleNamespace

import pytest

from tests.local.dispatch.test_dispatcher import DONE, create, endings, move, start
from tests.support.receiver import PATIENCE_SECONDS
from tests.support.sockets import eventually
from wakeful.local.dispatch.pace import LEAST_ROOM, MAX_UNSETTLED, QUICK_SECONDS, Pace
from wakeful.service.tasks.commit import find_task


@pytest.fixture
def clock():
    return SimpleNamespace(now=0.0)


@pytest.fixture
def pace(clock):
    return Pace(SimpleNamespace(monotonic=lambda: clock.now))


def started(pace, receiver, count):
    calls = [SimpleNamespace(key=(receiver, number), receiver=receiver) for number in range(count)]
    for call in calls:
        pace.started(call)
    return calls


def test_calls_to_a_quick_receiver_use_up_the_room_until_they_are_settled(pace):
    first, *_ = started(pace, "quick", MAX_UNSETTLED - LEAST_ROOM + 1)
    pace.answered(first)
    assert pace.room() == 0

    pace.ended(first.key)
    assert pace.room() == LEAST_ROOM


def test_calls_to_a_receiver_that_has_not_answered_take_no_room(pace):
    started(pace, "slow", 3000)
    pace.answered(*started(pace, "quick", 1))
    assert pace.room() == MAX_UNSETTLED - 1


def test_calls_that_hang_at_a_quick_receiver_give_their_room_back(pace, clock):
    first, *_ = started(pace, "quick", MAX_UNSETTLED)
    pace.answered(first)
    clock.now += QUICK_SECONDS + 0.01
    assert pace.room() == MAX_UNSETTLED


def test_a_server_claims_no_more_of_a_burst_until_its_quick_calls_are_settled(serve, receiver, monkeypatch):
    # Every call counts as quick, however slow this machine is.
    monkeypatch.setattr("wakeful.local.dispatch.pace.QUICK_SECONDS", 3600)
    rooms, room, may_answer = [], Pace.room, threading.Event()
    monkeypatch.setattr(Pace, "room", lambda self: rooms.append(room(self)) or rooms[-1])
    server = start(serve, receiver)
    create(server, delay="1s")
    burst = create(server, MAX_UNSETTLED + 30)
    server.advance(seconds=1)

    receiver.default = lambda request: may_answer.wait(PATIENCE_SECONDS) and DONE
    moving = move(server, 60)
    try:
        # Twice, so that the dispatcher has had a whole turn without room.
        eventually(lambda: rooms.count(0) >= 2)
        claimed = sum(find_task(server.ports, each).run is not None for each in burst)
        assert MAX_UNSETTLED - LEAST_ROOM < claimed <= MAX_UNSETTLED
    finally:
        may_answer.set()
    moving.join(PATIENCE_SECONDS)
    assert endings(server, burst) == {("delivered", 1): len(burst)}
