"""Measuring the memory that only the garbage collector would free."""

import gc
import tracemalloc


def bytes_kept_by(call, times):
    """Measure without the garbage collector, which a server runs only once in hundreds of calls."""
    # The first call imports and builds what later ones share.
    call()
    gc.disable()
    tracemalloc.start()
    try:
        for _ in range(times):
            call()
        return tracemalloc.get_traced_memory()[0]
    finally:
        tracemalloc.stop()
        gc.enable()
