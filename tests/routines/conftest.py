import pytest

from tests.support.receiver import Receiver
from tests.support.tasks import put_target


@pytest.fixture
def outside():
    """A second address beside the target's: a page, a precheck or a notifier."""
    outside = Receiver()
    yield outside
    outside.close()


@pytest.fixture
def server(wakeful_sqlite, receiver):
    """On SQLite, with `receiver` as the default target."""
    put_target(wakeful_sqlite, kind="webhook", url=receiver.url)
    return wakeful_sqlite


@pytest.fixture
def either(wakeful, receiver):
    """The same on each backend."""
    put_target(wakeful, kind="webhook", url=receiver.url)
    return wakeful
