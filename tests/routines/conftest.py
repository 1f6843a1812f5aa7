import pytest

from tests.support.receiver import Receiver


@pytest.fixture
def outside():
    """A second address beside the target's: a page, a precheck or a notifier."""
    outside = Receiver()
    yield outside
    outside.close()
