"""Settings of the whole process that make a burst cheaper. Only `wakeful serve` applies them."""

import ctypes
import gc
import os
import platform
import random
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from wakeful.domain.lifecycle.outcome import Outcome
from wakeful.domain.task.inbox_item import InboxItem
from wakeful.domain.task.record import Result, Task
from wakeful.domain.task.run import Entry, Run, Try

# The garbage collector's thresholds. Python's first, 700, would look for cycles several times in each run,
# and a run makes next to none. A higher one would let failed calls and refused requests keep their bodies for
# too long. The three together are more objects than 12,000 open calls hold, so that those are not all gone
# through again and again while they are being opened.
COLLECTION_THRESHOLDS = (5_000, 10, 30)
# The number of `mallopt`'s option in glibc's malloc.h.
M_ARENA_MAX = -8


@contextmanager
def tuned_start() -> Iterator[None]:
    """Tune the process for a server that is started inside the block.

    Threads that are started in it keep to one processor. Commands that are started later do not.
    """
    _share_one_heap()
    with ExitStack() as undo:
        # A sandbox may forbid this, which costs only speed.
        with suppress(OSError):
            _pin_to_one_processor(undo)
        yield
    # Pydantic would build these at the first run, which would be some 30 ms late.
    for model in (Task, Run, Try, Result, Entry, InboxItem, Outcome):
        model.model_rebuild()
    gc.freeze()
    gc.set_threshold(*COLLECTION_THRESHOLDS)


def _share_one_heap() -> None:
    """Make all threads use one heap. glibc would use many, and each slowly gathers free space of its own."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(M_ARENA_MAX, 1)


def _pin_to_one_processor(undo: ExitStack) -> None:
    """Keep this thread, and those that it starts, on one processor.

    The threads share one interpreter lock, and handing it to another processor leaves the caches behind.
    """
    if sys.platform == "linux":
        allowed = sorted(os.sched_getaffinity(0))
        # It is picked at random, so that several servers on one machine tend to differ.
        os.sched_setaffinity(0, {random.choice(allowed)})
        undo.callback(os.sched_setaffinity, 0, allowed)
        if os.sched_getscheduler(0) == os.SCHED_OTHER:
            # A thread that wakes then does not push aside one that is in a short call to SQLite.
            os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
            undo.callback(os.sched_setscheduler, 0, os.SCHED_OTHER, os.sched_param(0))
