"""The rows that set Wakeful on SQLite beside its peers."""

import math
import statistics
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.contenders import CONTENDERS, Contender, Wakeful
from benchmarks.receiver import Receiver

ROUNDS = 5
BURST = 1_000
KILLED_BURST = 600
LONE_TASKS = 200
# Slower than any contender creates, so that all tasks exist before they are due.
SLOWEST_CREATES = 80


@contextmanager
def started(kind: type[Contender], delay_seconds: float = 0) -> Iterator[tuple[Contender, Receiver]]:
    with (
        TemporaryDirectory() as folder,
        Receiver(delay_seconds) as receiver,
        kind(Path(folder), receiver.url) as contender,
    ):
        yield contender, receiver


def due_together(contender: Contender, count: int) -> tuple[int, float]:
    """Creates them. Gives their instant, once it has come, and the creates a second."""
    at = math.ceil(time.time() + 1 + count / SLOWEST_CREATES)
    seconds = contender.create(count, at)
    if time.time() > at:
        raise RuntimeError(
            f"{contender.name} was still creating when the tasks were due. Is the machine busy?"
        )
    time.sleep(at - time.time())
    return at, count / seconds


def runs_a_second(receiver: Receiver, at: int, count: int, earlier: int = 0) -> float:
    if receiver.wait_for(earlier + count) < earlier + count:
        raise RuntimeError("not every task arrived")
    return count / (max(arrival.at for arrival in receiver.arrivals()) - at)


def burst() -> dict[str, dict[str, list[float]]]:
    """The contenders take turns, so that a slow minute of the machine is shared among them."""
    figures: dict[str, dict[str, list[float]]] = {"runs": {}, "creates": {}}
    for _ in range(ROUNDS):
        for kind in CONTENDERS:
            with started(kind) as (contender, receiver):
                at, creates = due_together(contender, BURST)
                figures["creates"].setdefault(kind.name, []).append(creates)
                figures["runs"].setdefault(kind.name, []).append(runs_a_second(receiver, at, BURST))
    return figures


def killed() -> dict[str, dict[str, int]]:
    figures = {}
    for kind in CONTENDERS:
        with started(kind, delay_seconds=0.05) as (contender, receiver):
            due_together(contender, KILLED_BURST)
            receiver.wait_for(KILLED_BURST // 3, every=0.005)
            contender.kill()
            contender.start()
            receiver.wait_for(KILLED_BURST, quiet_seconds=10)
            time.sleep(2)
            ids = [arrival.id for arrival in receiver.arrivals()]
            figures[kind.name] = {"lost": KILLED_BURST - len(set(ids)), "repeated": len(ids) - len(set(ids))}
    return figures


def lateness() -> dict[str, float]:
    """Milliseconds from a slot to its request's arrival, with one task due each second."""
    with started(Wakeful) as (wakeful, receiver):
        first = math.ceil(time.time()) + 5
        for number in range(LONE_TASKS):
            wakeful.create(1, first + number)
        time.sleep(first + LONE_TASKS - time.time())
        late = [1000 * (each.at - first - number) for number, each in enumerate(receiver.arrivals())]
    if len(late) != LONE_TASKS:
        raise RuntimeError(f"{len(late)} of {LONE_TASKS} tasks arrived")
    p99 = statistics.quantiles(late, n=100, method="inclusive")[-1]
    return {"p50": statistics.median(late), "p99": p99, "max": max(late)}
