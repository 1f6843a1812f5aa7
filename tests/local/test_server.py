import importlib.util
import stat

import pytest

from tests.support.server import START
from wakeful.local.errors import CannotStart
from wakeful.local.folder import default_folder

HOURLY = {"title": "Tea", "intent": "Make tea.", "schedule": {"kind": "interval", "everySeconds": 3600}}


@pytest.mark.parametrize(("jump", "hours"), [(False, ["07", "08", "09"]), (True, ["09"])])
def test_the_clock_stops_at_each_slot_unless_it_jumps(wakeful, receiver, jump, hours):
    wakeful.host("PUT", "/v1/targets/default", {"kind": "webhook", "url": receiver.url})
    wakeful.tool("create_task", **HOURLY)
    assert wakeful.advance("2027-03-01T09:00:00Z", jump=jump)["now"] == "2027-03-01T09:00:00Z"
    assert [run["firedAt"] for run in receiver.bodies] == [f"2027-03-01T{hour}:00:00Z" for hour in hours]


def test_a_bad_move_names_its_field_and_leaves_the_clock(wakeful_sqlite):
    for body, field in [
        ([], "body"),
        ({}, "to"),
        ({"to": "soon"}, "to"),
        ({"to": "2027-03-01T05:59:59Z"}, "to"),
        ({"to": START, "jump": "yes"}, "jump"),
        ({"to": START, "by": 5}, "body"),
    ]:
        status, _, answer = wakeful_sqlite.request("POST", "/dev/clock", body)
        assert (status, answer["error"].partition(":")[0], answer["now"]) == (400, field, START)
    assert wakeful_sqlite.request("POST", "/dev/clock", {"to": START}, key="wrong").status == 401


def test_dev_routes_do_not_exist_without_their_flags(serve):
    server = serve(clock=None)
    for method, path in [("POST", "/dev/clock"), ("GET", "/dev/aws"), ("GET", "/dev/other")]:
        status, _, answer = server.request(method, path)
        assert (status, answer["code"]) == (404, "not_found")


def test_moto_says_where_its_resources_are(serve):
    server = serve(backend="moto")
    assert server.host("GET", "/dev/aws").keys() >= {
        "endpoint",
        "region",
        "table",
        "scheduleGroup",
        "queueUrl",
    }
    assert server.request("GET", "/dev/aws", key=None).status == 401


def test_the_key_and_the_tasks_outlive_a_restart(serve, tmp_path):
    first = serve(data=tmp_path / "new", host_key=None)
    task = first.tool("create_task", **HOURLY)
    assert {stat.S_IMODE(file.stat().st_mode) for file in first.data.iterdir()} == {0o600}
    assert first.key not in repr(first.running)
    first.stop()
    second = serve(data=first.data, host_key=None)
    assert second.key == first.key
    assert second.tool("get_task", taskId=task["taskId"])["title"] == "Tea"


def test_a_key_in_the_environment_is_used_and_not_kept(serve, monkeypatch):
    monkeypatch.setenv("WAKEFUL_HOST_KEY", "from-the-environment")
    server = serve(host_key=None)
    assert server.key == "from-the-environment"
    assert server.tool("list_my_tasks")["count"] == 0
    assert not (server.data / "host-key").exists()
    monkeypatch.setenv("WAKEFUL_HOST_KEY", "geheimer schlüssel")
    with pytest.raises(CannotStart, match="WAKEFUL_HOST_KEY") as raised:
        serve(host_key=None)
    assert "geheim" not in str(raised.value)


def test_runs_report_to_the_public_url(serve, receiver):
    server = serve(public_url="https://wakeful.example/base/")
    server.host("PUT", "/v1/targets/default", {"kind": "webhook", "url": receiver.url})
    server.tool("create_task", **HOURLY)
    server.advance(seconds=3600)
    assert receiver.bodies[0]["report"]["url"].startswith("https://wakeful.example/base/v1/runs/")


def test_a_start_that_cannot_work_says_why_and_frees_the_folder(serve, tmp_path, monkeypatch):
    first = serve()
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    for options, message in [
        ({"data": first.data}, "another `wakeful serve` is using"),
        ({"data": first.data / "lock"}, "--data: cannot use"),
        ({"port": int(first.url.rpartition(":")[2])}, "--port: .* is in use"),
        ({"port": 70_000}, "--port: 70000"),
        ({"public_url": "wakeful.example"}, "--public-url"),
        ({"backend": "moto"}, r"pip install .*\[moto\]"),
    ]:
        with pytest.raises(CannotStart, match=message):
            serve(**{"data": tmp_path} | options)
    assert first.host("GET", "/health")["now"] == serve(data=tmp_path).host("GET", "/health")["now"]


def test_the_default_folder_follows_the_environment(monkeypatch, tmp_path):
    monkeypatch.delenv("XDG_DATA_HOME", raising=False)
    for variable, below in [
        ("HOME", ".local/share/wakeful"),
        ("XDG_DATA_HOME", "wakeful"),
        ("WAKEFUL_DATA", ""),
    ]:
        monkeypatch.setenv(variable, str(tmp_path))
        assert default_folder() == tmp_path / below


def test_an_uptime_monitor_may_ask_with_head(wakeful):
    answered = wakeful.request("HEAD", "/health", key=None)
    assert (answered.status, answered.json) == (200, b"")
