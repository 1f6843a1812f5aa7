import os
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from wakeful.local import tuning


def placement():
    return os.sched_getaffinity(0), os.sched_getscheduler(0)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux places threads")
def test_the_servers_threads_keep_to_one_processor_and_later_commands_do_not(monkeypatch):
    monkeypatch.setattr(tuning.gc, "freeze", lambda: None)
    monkeypatch.setattr(tuning.gc, "set_threshold", lambda *thresholds: None)
    monkeypatch.setattr(tuning, "_share_one_heap", lambda: None)
    before = placement()
    with tuning.tuned_start(), ThreadPoolExecutor(1) as started_inside:
        processors, _ = started_inside.submit(placement).result()

    assert (len(processors), processors <= before[0]) == (1, True)
    assert placement() == before
