"""Servers whose runs go to `receiver`."""

import pytest

from tests.support.tasks import put_target


@pytest.fixture
def server(wakeful_sqlite, receiver):
    """On SQLite, with `receiver` as the default target."""
    put_target(wakeful_sqlite, kind="webhook", url=receiver.url)
    return wakeful_sqlite


@pytest.fixture
def both(wakeful, receiver):
    """The same on each backend."""
    put_target(wakeful, kind="webhook", url=receiver.url)
    return wakeful
