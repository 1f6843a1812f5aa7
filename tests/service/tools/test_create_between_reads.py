"""A create whose one read is no snapshot, as on DynamoDB: another commits between its receipts and counts."""

import pytest

from tests.support.calls import TICKETS, refused
from tests.support.scripted import Scripted
from wakeful.service.storage import keys

OPEN_COUNT = keys.open_count(keys.person("ana"))


@pytest.fixture
def overtaken(monkeypatch):
    """Makes a create with `arguments`, and lets a rival take the last place in the middle of its read."""
    server = Scripted()
    server.host("PUT", "/v1/settings", {"maxTasksPerPerson": 1})
    get = server.ports.store.get

    def overtaken(arguments, rival, rivals_headers=None):
        def torn_get(wanted):
            found = get(wanted)
            if OPEN_COUNT in wanted:
                monkeypatch.undo()
                server.tool("create_task", headers=rivals_headers, **rival)
                found |= get([OPEN_COUNT])
            return found

        monkeypatch.setattr(server.ports.store, "get", torn_get)
        return server.try_tool("create_task", **arguments)

    return overtaken


def test_an_equal_create_is_a_repeat(overtaken):
    assert overtaken(TICKETS, TICKETS).json["existing"] is True


def test_a_create_under_the_same_key_is_a_repeat_also_from_another_zone(overtaken):
    keyed = TICKETS | {"requestId": "k"}
    assert overtaken(keyed, keyed, {"Wakeful-Timezone": "Asia/Tokyo"}).json.get("existing") is True


def test_other_arguments_under_the_same_key_are_refused_for_that(overtaken):
    keyed = TICKETS | {"requestId": "k"}
    refused(overtaken(keyed, keyed | {"title": "Other"}), "key_reused")


def test_an_unrelated_create_is_over_the_quota(overtaken):
    refused(overtaken(TICKETS, TICKETS | {"title": "Other"}), "limit", "maxTasksPerPerson")
