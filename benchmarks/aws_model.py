"""A million daily tasks on AWS, a tenth of them due at 08:00. Arithmetic on measured fires and quotas."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from benchmarks import aws_cost
from benchmarks.aws_cost import GB, MONTH_SECONDS, Measured

TASKS = 1_000_000
DUE_TOGETHER = TASKS // 10
# Scheduler rings anywhere in the minute after a rule's time. At worst the whole burst comes at its end.
RING_SPREAD_SECONDS = 60
# A task's pointers, its share of its person's items, and its entry in the index. An estimate.
BESIDE_A_TASK_BYTES = 800


@dataclass(frozen=True)
class Quotas:
    """AWS's defaults in a large region."""

    rings_a_second: float = 1_000
    concurrency: float = 1_000
    # What a new on-demand table takes. It grows to twice its busiest half hour, or can be warmed in advance.
    write_units_a_second: float = 4_000


WARM_TABLE = Quotas(write_units_a_second=40_000)
CASES = {
    "a new table, a 100 ms webhook": (Quotas(), 0.1),
    "a warm table, a 100 ms webhook": (WARM_TABLE, 0.1),
    "a warm table, a 30 s webhook": (WARM_TABLE, 30),
    "a new account, a 100 ms webhook": (replace(Quotas(), concurrency=10), 0.1),
}


def burst(count: int, runs_a_second: Mapping[str, float]) -> dict[str, Any]:
    binds = min(runs_a_second, key=runs_a_second.__getitem__)
    rate = runs_a_second[binds]
    return {"binds": binds, "runs_a_second": rate, "last_start_seconds": RING_SPREAD_SECONDS + count / rate}


def _allowed(measured: Measured, quotas: Quotas, webhook_seconds: float) -> dict[str, float]:
    fire = measured.fire
    return {
        "Scheduler's rings": quotas.rings_a_second,
        "Lambda's concurrency": quotas.concurrency / fire.seconds(webhook_seconds),
        # The index has an allowance of its own, and less to write.
        "DynamoDB's write units": quotas.write_units_a_second / (fire.write_units - fire.index_write_units),
    }


def _bill(measured: Measured, webhook_seconds: float) -> dict[str, float]:
    fires = TASKS * MONTH_SECONDS / 86_400
    tasks_gb = TASKS * (measured.task_bytes + aws_cost.ITEM_OVERHEAD_BYTES + BESIDE_A_TASK_BYTES) / GB
    return {
        **{name: fires * each for name, each in measured.fire.dollars(webhook_seconds).items() if each},
        "storage": fires * measured.history_dollars + tasks_gb * aws_cost.STORED_GB_MONTH,
        "idle": sum(measured.idle_dollars.values()),
    }


def model(measured: Measured | None = None) -> dict[str, dict[str, Any]]:
    """By case: the quota that `binds`, `runs_a_second`, `last_start_seconds`, and `month` in dollars."""
    measured = measured or aws_cost.measure()
    figures = {}
    for case, (quotas, webhook_seconds) in CASES.items():
        bill = _bill(measured, webhook_seconds)
        drained = burst(DUE_TOGETHER, _allowed(measured, quotas, webhook_seconds))
        figures[case] = drained | {"month": sum(bill.values()), "month_parts": bill}
    return figures


if __name__ == "__main__":
    from pprint import pp

    pp(model())
