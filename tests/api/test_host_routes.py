"""Settings and targets, as the host keeps them."""

from tests.support.calls import TICKETS, create, refused


def test_omitted_settings_stay_and_null_restores_the_default(wakeful):
    defaults = {"maxTasksPerPerson": 50, "minIntervalSeconds": 300, "maxAheadDays": 366}
    assert wakeful.host("GET", "/v1/settings").items() >= defaults.items()
    wakeful.host("PUT", "/v1/settings", {"minIntervalSeconds": 60, "maxAheadDays": 2})
    wakeful.host("PUT", "/v1/settings", {"maxAheadDays": None})
    assert wakeful.host("GET", "/v1/settings").items() >= (defaults | {"minIntervalSeconds": 60}).items()


def test_settings_bound_schedules(wakeful_sqlite):
    server = wakeful_sqlite
    often, far = {"kind": "interval", "everySeconds": 60}, {"kind": "delay", "delay": "3d"}
    refused(server.try_tool("create_task", **TICKETS | {"schedule": often}), "invalid", "schedule")
    create(server, schedule=far)
    server.host("PUT", "/v1/settings", {"minIntervalSeconds": 60, "maxAheadDays": 2})
    create(server, schedule=often)
    refused(server.try_tool("preview_task", **TICKETS | {"schedule": far}), "invalid", "schedule")


def test_a_bad_setting_is_named_and_nothing_changes(wakeful_sqlite):
    before = wakeful_sqlite.host("GET", "/v1/settings")
    bad = {"maxTasksPerPerson": 10_001, "minIntervalSeconds": 59, "timezone": "PST", "colour": "red"}
    for name, value in bad.items():
        refused(
            wakeful_sqlite.request("PUT", "/v1/settings", {"maxAheadDays": 5, name: value}), "invalid", name
        )
    assert wakeful_sqlite.host("GET", "/v1/settings") == before


def test_the_life_of_a_target(wakeful, receiver):
    path = "/v1/targets/main"
    secret = wakeful.host("PUT", path, {"kind": "webhook", "url": receiver.url})["secret"]
    changed = wakeful.host("PUT", path, {"timeoutSeconds": 5})
    assert (changed["url"], changed["leaseSeconds"], changed["maxAttempts"]) == (receiver.url, 900, 8)
    assert wakeful.host("GET", path) == changed
    listed = wakeful.host("GET", "/v1/targets")["targets"]
    assert [target["name"] for target in listed] == ["main"]
    assert secret not in str([changed, listed])
    assert wakeful.host("PUT", path, listed[0]) == changed
    assert wakeful.host("POST", f"{path}/rotate")["secret"] != secret

    task_id = create(wakeful, target="main")
    wakeful.tool("pause_task", taskId=task_id)
    refused(wakeful.request("DELETE", path), "conflict", task_id)
    wakeful.tool("cancel_task", taskId=task_id)
    wakeful.host("DELETE", path)
    for method, suffix in [("GET", ""), ("DELETE", ""), ("POST", "/rotate"), ("POST", "/claim")]:
        refused(wakeful.request(method, path + suffix), "not_found", "main")


def test_a_target_may_change_its_kind(wakeful_sqlite, receiver):
    server, path, webhook = wakeful_sqlite, "/v1/targets/main", {"kind": "webhook", "url": receiver.url}
    first = server.host("PUT", path, webhook | {"timeoutSeconds": 5, "maxAttempts": 2})
    pull = server.host("PUT", path, {"kind": "pull"})
    assert (pull.get("url"), pull["maxAttempts"]) == (None, 2)
    refused(server.request("POST", f"{path}/rotate"), "conflict")
    assert server.host("PUT", path, webhook)["secret"] != first["secret"]


def test_a_bad_target_is_refused_by_field(wakeful_sqlite, receiver):
    webhook = {"kind": "webhook", "url": receiver.url}
    for name, body, field in [
        ("main", {}, "kind"),
        ("main", {"kind": "pigeon"}, "kind"),
        ("main", {"kind": "webhook"}, "url"),
        ("main", webhook | {"url": "not an address"}, "url"),
        ("main", webhook | {"timeoutSeconds": 601}, "timeoutSeconds"),
        ("main", webhook | {"maxConcurrent": -1}, "maxConcurrent"),
        ("main", webhook | {"signing": {"secret": "mine"}}, "signing"),
        ("main", webhook | {"kind": "pull"}, "url"),
        ("main", {"kind": "lambda", "arn": "my-function"}, "arn"),
        ("inbox", webhook, "name"),
        ("two%20words", webhook, "name"),
    ]:
        refused(wakeful_sqlite.request("PUT", f"/v1/targets/{name}", body), "invalid", field)
    assert wakeful_sqlite.host("GET", "/v1/targets")["targets"] == []


def test_a_target_for_admins_is_not_open_to_a_member(wakeful_sqlite):
    wakeful_sqlite.host("PUT", "/v1/targets/ops", {"kind": "pull", "minTier": "admin"})
    refused(wakeful_sqlite.try_tool("create_task", target="ops", **TICKETS), "forbidden", "target", "inbox")


def test_what_a_get_answers_can_be_put_back(wakeful_sqlite):
    wakeful_sqlite.host("PUT", "/v1/targets/main", {"kind": "pull"})
    for path in ("/v1/targets/main", "/v1/settings"):
        answer = wakeful_sqlite.host("GET", path)
        assert wakeful_sqlite.host("PUT", path, answer) == answer
