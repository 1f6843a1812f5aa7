"""The rows in which the receiver holds each call, as an agent does."""

import time
from collections import Counter
from functools import partial

from benchmarks.contenders import Contender, Task, Wakeful
from benchmarks.plan import Kind, Plan
from benchmarks.receiver import Receiver
from benchmarks.staging import staged, starts

RUNS, HOLD_SECONDS = 3_000, 10
MANY_RUNS, MANY_HOLD_SECONDS = 10_000, 30
# The growth over TLS is measured from this count.
FEW_RUNS = 1_000
# How long nothing may happen, beyond the time for which a call is held, before the rest count as lost.
QUIET_SECONDS = 30


def slow(plan: Plan) -> dict[str, list[dict]]:
    count, hold = plan.count(RUNS), plan.seconds(HOLD_SECONDS)
    return plan.in_turns(plan.contenders(slow_calls=True), lambda kind: held(kind, count, hold))


def many(plan: Plan) -> dict:
    smaller = plan.count(RUNS), plan.seconds(HOLD_SECONDS)
    return _growth(plan, smaller, (plan.count(MANY_RUNS), plan.seconds(MANY_HOLD_SECONDS)), tls=False)


def over_tls(plan: Plan) -> dict:
    hold = plan.seconds(HOLD_SECONDS)
    return _growth(plan, (plan.count(FEW_RUNS), hold), (plan.count(RUNS), hold), tls=True)


def _growth(plan: Plan, smaller: tuple[int, float], larger: tuple[int, float], *, tls: bool) -> dict:
    """Measure Wakeful at two sizes in each round, and each peer once at the larger.

    A size is a count of runs, and the seconds for which each is held.
    """
    turns = {
        "smaller": partial(held, Wakeful, *smaller, tls),
        "larger": partial(held, Wakeful, *larger, tls, audit=True),
    }
    own = plan.in_turns(turns, lambda turn: turn())
    kinds = plan.contenders(slow_calls=True, threads_will_do=False)
    peers = {name: [held(kind, *larger, tls)] for name, kind in kinds.items() if kind is not Wakeful}
    return {"smaller": own["smaller"], "larger": {"Wakeful": own["larger"], **peers}}


def held(kind: Kind, count: int, hold_seconds: float, tls: bool = False, audit: bool = False) -> dict:
    """Measure a burst of held calls, and one run that is due a second later at another receiver."""
    quiet_seconds = hold_seconds + QUIET_SECONDS
    with (
        Receiver() as other,
        staged(
            kind, count, hold_seconds, tls=tls, add_more=lambda each, at: each.create(1, at + 1, other.url)
        ) as (contender, receiver, at, _),
    ):
        idle_megabytes, cpu, receiver_cpu = contender.megabytes(), contender.cpu_seconds(), receiver.counts()
        counts = receiver.wait_until(lambda counts: counts.runs >= count, quiet_seconds)
        figures = {
            "count": count,
            "hold_seconds": hold_seconds,
            "cpu_seconds": contender.cpu_seconds() - cpu,
            "receiver_cpu_seconds": counts.cpu_seconds - receiver_cpu.cpu_seconds,
        }
        if counts.runs < count or not other.wait_for(1, quiet_seconds):
            raise contender.failure(f"started {counts.runs} of {count} runs, and {other.counts().runs} other")
        # Only Wakeful's memory has a target, so no time is spent on waiting for a peer's answers.
        if isinstance(contender, Wakeful):
            receiver.wait_until(lambda counts: not counts.open, quiet_seconds)
            _wait_until_at_rest(contender)
        each_start = starts(receiver, at)
        figures |= {
            "last_start": each_start[-1],
            "other_lateness": starts(other, at + 1)[0],
            "idle_megabytes": idle_megabytes,
            "megabytes": contender.most_megabytes(),
            "starts": each_start,
        }
        if audit and isinstance(contender, Wakeful):
            figures["delivered_once"] = delivered_once(contender, contender.due_at(at), receiver)
        return figures


def delivered_once(wakeful: Wakeful, tasks: list[Task], receiver: Receiver) -> int:
    """Count the tasks with one run in history, which was delivered at its first attempt and arrived once."""
    histories = wakeful.histories(tasks)
    arrived = Counter(arrival.run_id for arrival in receiver.arrivals())
    return sum(
        [(run["status"], run["attempts"], arrived[run["runId"]]) for run in runs] == [("delivered", 1, 1)]
        for runs in histories
    )


def _wait_until_at_rest(contender: Contender) -> None:
    """Wait until it uses less than a tenth of a processor, which it does when every answer is recorded."""
    step, deadline = 0.3, time.monotonic() + QUIET_SECONDS
    while time.monotonic() < deadline:
        before = contender.cpu_seconds()
        time.sleep(step)
        if contender.cpu_seconds() - before < step / 10:
            return
