"""Headers, bodies and errors, the same for every tool."""

import json

import pytest

from tests.support.calls import TICKETS, create, refused
from tests.support.server import START
from wakeful.api.routes.table import ROUTES
from wakeful.api.routing import Auth

ANA = {"Wakeful-Principal": "ana"}
LIST = "/v1/tools/list_my_tasks"


def test_health_needs_no_key_and_all_else_does(wakeful):
    health = wakeful.request("GET", "/health", key=None).json
    assert (health["ok"], health["now"], bool(health["version"])) == (True, START, True)
    for route in ROUTES:
        if route.auth is not Auth.NONE:
            path = route.path.replace("{", "").replace("}", "")
            refused(wakeful.request(route.method, path, headers=ANA, key="wrong"), "unauthorized")
    refused(wakeful.request("POST", LIST, {}, ANA, key=None), "unauthorized", "Bearer")


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("Wakeful-Principal", ""),
        ("Wakeful-Principal", "a" * 257),
        ("Wakeful-Principal", "%ff"),
        ("Wakeful-Principal", "a%0Ab"),
        ("Wakeful-Principal", "jörg"),
        ("Wakeful-Channel", "c" * 257),
        ("Wakeful-Visibility", "public"),
        ("Wakeful-Visibility", "shared"),
        ("Wakeful-Timezone", "Mars/Olympus"),
        ("Wakeful-Timezone", "EST"),
        ("Wakeful-Continuation", "t" * 513),
        ("Wakeful-Run", "yesterday"),
        ("Idempotency-Key", "k" * 257),
    ],
    ids=lambda text: text[:20],
)
def test_a_bad_header_is_named(wakeful_sqlite, name, value):
    refused(wakeful_sqlite.try_tool("create_task", headers={name: value}, **TICKETS), "invalid", name)


def test_any_principal_keeps_its_name_and_its_own_tasks(wakeful):
    people = ["jörg 🙂", "ü" * 256, "a", "a#b", "a%23b", "A", "a/b"]
    tasks = {who: create(wakeful, who=who) for who in people}
    for who, task_id in tasks.items():
        [task] = wakeful.tool("list_my_tasks", who=who)["tasks"]
        assert (task["taskId"], task["createdBy"]["id"]) == (task_id, who)


def test_a_bad_body_is_refused(wakeful):
    for body, code in [
        (b"{", "invalid"),
        (b"[]", "invalid"),
        (b"\xff\xfe", "invalid"),
        (b'{"limit": NaN}', "invalid"),
        (b'{"limit": 1e999}', "invalid"),
        (b'{"limit": ' + b"9" * 5000 + b"}", "invalid"),
        (json.dumps({"query": "x" * 256 * 1024}).encode(), "too_large"),
        (b'{"a":' * 33 + b"1" + b"}" * 33, "too_large"),
        (b"[" * 100_000, "too_large"),
    ]:
        refused(wakeful.request("POST", LIST, headers=ANA, body=body), code, "body")
    assert wakeful.request("POST", LIST, headers=ANA).json["tasks"] == []


def test_a_wrong_name_gets_the_right_one(wakeful_sqlite):
    refused(wakeful_sqlite.try_tool("create_tsak"), "not_found", "create_task")
    refused(wakeful_sqlite.try_tool("list_my_tasks", limt=3), "invalid", "limt", "limit")
    refused(wakeful_sqlite.request("GET", LIST), "not_found", "POST")


def test_a_person_reaches_only_their_own_tasks(wakeful):
    task_id = create(wakeful)
    wakeful.tool("run_task_now", taskId=task_id)
    wakeful.advance()
    before = wakeful.tool("get_task", taskId=task_id)

    tools = ["get_task", "pause_task", "resume_task", "cancel_task", "suggest_spec_fix", "run_task_now"]
    calls = dict.fromkeys([*tools, "list_task_runs"], ()) | {
        "update_task": {"title": "Mine"},
        "resolve_task_approval": {"outcome": "approved"},
    }
    missing = "task_tickets_00000000"
    for tool, args in calls.items():
        hidden = refused(wakeful.try_tool(tool, who="bob", taskId=task_id, **dict(args)), "not_found")
        absent = refused(wakeful.try_tool(tool, who="bob", taskId=missing, **dict(args)), "not_found")
        assert hidden["error"] == absent["error"].replace(missing, task_id)
    assert wakeful.tool("list_my_tasks", who="bob")["tasks"] == []
    assert wakeful.tool("read_inbox", who="bob")["items"] == []
    refused(wakeful.try_tool("list_my_tasks", who="bob", principal="ana"), "invalid", "principal")
    assert wakeful.tool("get_task", taskId=task_id) == before


def test_a_private_channel_shows_the_persons_tasks_of_that_channel(wakeful):
    home, work = {"Wakeful-Channel": "home"}, {"Wakeful-Channel": "work"}
    at_home, at_work, nowhere = (create(wakeful, headers=each) for each in (home, work, None))
    create(wakeful, who="bob", headers=home)

    def seen(headers):
        return {task["taskId"] for task in wakeful.tool("list_my_tasks", headers=headers)["tasks"]}

    assert (seen(home), seen(work), seen(None)) == ({at_home}, {at_work}, {at_home, at_work, nowhere})
    refused(wakeful.try_tool("cancel_task", headers=work, taskId=at_home), "not_found")
    wakeful.tool("run_task_now", headers=home, taskId=at_home)
    wakeful.advance()
    assert [item["channelId"] for item in wakeful.tool("read_inbox")["items"]] == ["home"]


def test_a_run_may_read_and_stop_its_own_task_and_nothing_else(wakeful_sqlite):
    server = wakeful_sqlite
    own, other = create(server), create(server, title="Other")
    run = {"Wakeful-Run": server.tool("run_task_now", taskId=own)["runId"]}
    for tool, args in [
        ("create_task", TICKETS),
        ("update_task", {"taskId": own, "title": "New"}),
        ("resume_task", {"taskId": own}),
        ("run_task_now", {"taskId": own}),
        ("resolve_task_approval", {"taskId": own, "outcome": "approved"}),
        ("set_preferences", {"tone": "dry"}),
        ("read_inbox", {"markRead": True}),
        ("pause_task", {"taskId": other}),
        ("cancel_task", {"taskId": other}),
    ]:
        refused(server.try_tool(tool, headers=run, **args), "forbidden")
    assert server.tool("get_task", headers=run, taskId=other)["status"] == "active"
    assert server.tool("pause_task", headers=run, taskId=own)["status"] == "paused"
    assert server.tool("cancel_task", headers=run, taskId=own)["status"] == "cancelled"
