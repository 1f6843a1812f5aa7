"""Reading an answer leaves no cycle, in which its megabyte would stay until a server's rare collection."""

import gc
import tracemalloc

from wakeful.domain.base.json_fields import JsonFields
from wakeful.domain.base.lenient import read_leniently
from wakeful.domain.lifecycle.outcome import Outcome


def dropped_fields():
    read = read_leniently(Outcome, {"kind": "delivered"}, JsonFields({"data": "x" * 900_000}))
    return [fault.field for fault in read.faults]


def test_a_field_that_is_dropped_is_freed_without_the_garbage_collector():
    # The first read builds the validator.
    dropped_fields()
    gc.disable()
    tracemalloc.start()
    try:
        assert dropped_fields() == ["data"]
        kept_bytes = tracemalloc.get_traced_memory()[0]
    finally:
        tracemalloc.stop()
        gc.enable()
    assert kept_bytes < 500_000
