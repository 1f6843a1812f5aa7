"""Reading an answer leaves no cycle, in which its megabyte would stay until a server's rare collection."""

from tests.support.memory import bytes_kept_by
from wakeful.domain.base.json_fields import JsonFields
from wakeful.domain.base.lenient import read_leniently
from wakeful.domain.lifecycle.outcome import Outcome


def test_a_field_that_is_dropped_is_freed_without_the_garbage_collector():
    def call():
        read = read_leniently(Outcome, {"kind": "delivered"}, JsonFields({"data": "x" * 900_000}))
        assert [fault.field for fault in read.faults] == ["data"]

    assert bytes_kept_by(call, times=1) < 500_000
