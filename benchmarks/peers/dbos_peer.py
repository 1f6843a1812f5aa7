"""DBOS on SQLite: a delayed workflow of one step, on a queue that is polled ten times as often as usual."""

import sys
import time

from dbos import DBOS, SetEnqueueOptions, SetWorkflowID

from benchmarks.peers import INTENT, deliver, take_orders

DBOS(config={"name": "bench", "system_database_url": f"sqlite:///{sys.argv[1]}/dbos.db"})
send = DBOS.step()(deliver)


@DBOS.workflow()
def run(job: str, intent: str) -> int:
    return send(job, intent)


def create(job: str, at: int) -> None:
    with SetWorkflowID(job), SetEnqueueOptions(delay_seconds=max(at - time.time(), 0)):
        queue.enqueue(run, job, INTENT)


DBOS.launch()
queue = DBOS.register_queue("jobs", polling_interval_sec=0.1)
take_orders(create)
