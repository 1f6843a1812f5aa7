"""Messages to /mcp that the official client does not send: older revisions, and mistakes."""

import pytest

from tests.support.calls import refused

VERSION = "MCP-Protocol-Version"
NOTIFICATION = {"jsonrpc": "2.0", "method": "notifications/initialized"}
LISTING = {VERSION: "2026-07-28", "Mcp-Method": "tools/list"}
CALLING = {VERSION: "2026-07-28", "Mcp-Method": "tools/call"}


def older(method, **params):
    return {"jsonrpc": "2.0", "id": 7, "method": method, "params": params}


def current(method, version="2026-07-28", **params):
    meta = {"protocolVersion": version, "clientCapabilities": {}}
    return older(method, **params, _meta={f"io.modelcontextprotocol/{k}": v for k, v in meta.items()})


def post(server, message, headers=None, **options):
    return server.request("POST", "/mcp", message, {"Wakeful-Principal": "ana"} | (headers or {}), **options)


@pytest.mark.parametrize(
    ("asked", "agreed"),
    [
        *((each, each) for each in ("2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25")),
        ("2031-01-01", "2025-11-25"),
    ],
)
def test_a_handshake_agrees_on_a_revision_and_keeps_no_session(wakeful_sqlite, asked, agreed):
    hello = post(wakeful_sqlite, older("initialize", protocolVersion=asked))
    assert hello.json["result"]["protocolVersion"] == agreed
    assert "Mcp-Session-Id" not in hello.headers

    noted = post(wakeful_sqlite, NOTIFICATION, {VERSION: agreed})
    assert (noted.status, noted.json) == (202, b"")
    called = post(wakeful_sqlite, older("tools/call", name="list_my_tasks"), {VERSION: agreed})
    assert called.json["result"]["structuredContent"]["tasks"] == []


def test_a_batch_answers_each_request_and_no_notification(wakeful_sqlite):
    answers = post(wakeful_sqlite, [older("ping"), NOTIFICATION, older("nothing") | {"id": 8}]).json

    assert [(each["id"], "error" in each) for each in answers] == [(7, False), (8, True)]
    assert post(wakeful_sqlite, [NOTIFICATION]).status == 202


FAULTS = {
    "no envelope": ({"id": 7, "method": "ping"}, {}, 400, -32600),
    "an id that is a list": (older("ping") | {"id": [1]}, {}, 400, -32600),
    "params that are a list": (older("ping") | {"params": [1]}, {}, 400, -32600),
    "an empty batch": ([], {}, 400, -32600),
    "a long batch": ([older("ping")] * 21, {}, 400, -32600),
    "a batch after they were dropped": ([older("ping")], {VERSION: "2025-06-18"}, 400, -32600),
    "an unknown method, older": (older("resources/list"), {}, 200, -32601),
    "an unknown method, current": (current("ping"), LISTING | {"Mcp-Method": "ping"}, 404, -32601),
    "no tool's name": (older("tools/call"), {}, 200, -32602),
    "a cursor": (older("tools/list", cursor="2"), {}, 200, -32602),
    "the current revision without _meta": (older("tools/list"), LISTING, 400, -32602),
    "no version header": (current("tools/list"), {"Mcp-Method": "tools/list"}, 400, -32020),
    "another method in the header": (current("tools/list"), CALLING, 400, -32020),
    "another tool in the header": (current("tools/call", name="a"), CALLING | {"Mcp-Name": "b"}, 400, -32020),
    "an unknown revision": (current("tools/list", "2031"), LISTING | {VERSION: "2031"}, 400, -32022),
}


def test_a_faulty_message_gets_the_protocols_error(wakeful_sqlite):
    answers = {
        case: post(wakeful_sqlite, message, headers) for case, (message, headers, *_) in FAULTS.items()
    }

    found = {case: (each.status, each.json["error"]["code"]) for case, each in answers.items()}
    assert found == {case: row[2:] for case, row in FAULTS.items()}
    assert "2026-07-28" in answers["an unknown revision"].json["error"]["data"]["supported"]


@pytest.mark.parametrize(
    ("arguments", "ok"), [(None, True), ('{"limit": 1}', True), ([1], False), (7, False)]
)
def test_arguments_that_are_no_object_are_read_or_refused_as_a_tool_error(wakeful_sqlite, arguments, ok):
    result = post(wakeful_sqlite, older("tools/call", name="list_my_tasks", arguments=arguments)).json[
        "result"
    ]

    assert result["isError"] is not ok


def test_only_a_known_speaker_may_post(wakeful_sqlite):
    server, ping = wakeful_sqlite, older("ping")
    issued = server.host("POST", "/v1/people/bo/tokens")

    refused(post(server, ping, key=None), "unauthorized")
    refused(server.request("POST", "/mcp", ping), "invalid", "Wakeful-Principal")
    refused(post(server, ping, key=issued["token"]), "forbidden", "Wakeful-Principal")
    assert server.request("POST", "/mcp", ping, key=issued["token"]).status == 200
    server.host("DELETE", f"/v1/tokens/{issued['id']}")
    refused(server.request("POST", "/mcp", ping, key=issued["token"]), "unauthorized")


def test_a_page_of_another_origin_may_not_post(wakeful_sqlite):
    refused(
        post(wakeful_sqlite, older("ping"), {"Origin": "http://localhost.example"}), "forbidden", "Origin"
    )
    assert post(wakeful_sqlite, older("ping"), {"Origin": "http://localhost:6274"}).status == 200


@pytest.mark.parametrize("method", ["GET", "DELETE"])
def test_there_is_no_stream_and_no_session_to_end(wakeful_sqlite, method):
    answered = wakeful_sqlite.request(method, "/mcp")

    assert (answered.status, answered.headers["Allow"]) == (405, "POST")
