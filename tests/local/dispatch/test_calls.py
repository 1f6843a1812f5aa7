"""The calls that hold a thread, on a machine that can start no more threads."""

import threading
from concurrent.futures import Future
from queue import SimpleQueue
from types import SimpleNamespace

import pytest

from tests.support.receiver import PATIENCE_SECONDS
from wakeful.domain.base.endpoint import Reply
from wakeful.local.dispatch.calls import OpenCalls


@pytest.mark.parametrize("claimed_late", [False, True])
def test_a_call_that_gets_no_thread_is_answered_once_and_never_made(monkeypatch, claimed_late):
    made, asked, answers = [], [], SimpleQueue()
    # The later calls end only if each has a thread of its own.
    side_by_side = threading.Barrier(3, timeout=PATIENCE_SECONDS)

    def send(endpoint, message_id, payload):
        made.append(message_id)
        side_by_side.wait()
        return Reply(200)

    def ask_for_claim(call):
        asked.append(call.message_id)
        (may_go := Future()).set_result(True)
        return may_go

    def answers_to(names):
        calls.start(
            SimpleNamespace(senders={"agent": SimpleNamespace(send=send)}),
            [SimpleNamespace(kind="agent", endpoint=None, message_id=name, payload=b"") for name in names],
            lambda call, reply: answers.put((call.message_id, reply)),
            ask_for_claim if claimed_late else None,
        )
        return dict(answers.get(timeout=PATIENCE_SECONDS) for _ in names)

    def refuse(thread):
        raise RuntimeError("can't start new thread")

    calls = OpenCalls()
    try:
        with monkeypatch.context() as patch:
            patch.setattr(threading.Thread, "start", refuse)
            refused = answers_to("abc")
        later = answers_to("xyz")
    finally:
        calls.close()

    assert {name: reply.may_have_arrived for name, reply in refused.items()} == dict.fromkeys("abc", False)
    assert "thread" in refused["a"].error
    assert later == dict.fromkeys("xyz", Reply(200))
    assert (sorted(made), sorted(asked)) == (list("xyz"), list("xyz") if claimed_late else [])
    assert answers.empty()
