"""How many calls the dispatcher may claim, which bounds those that a crash repeats."""

from types import SimpleNamespace

import pytest

from wakeful.local.dispatch.pace import LEAST_ROOM, MAX_UNSETTLED, QUICK_SECONDS, Pace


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
