"""Data, attachments, traces and progress."""

import json

import pytest

from tests.support.cast import stored
from tests.support.scripted import URL, Scripted
from tests.support.tasks import DUE, at, claim, create, fired, put_target, refusal, report, try_report

FILE = {"name": "report.pdf", "url": "https://files.test/r.pdf", "mediaType": "application/pdf"}
STEP = {"at": DUE, "kind": "tool", "name": "search", "input": {"q": "x"}, "output": "3", "costUsd": 0.01}
CARRIED = {"data": {"open": 3}, "attachments": [FILE], "trace": [STEP]}


def in_full(task, number=0):
    [run] = task.call("list_task_runs", runId=f"{task.id}-{number}")["runs"]
    return run


@pytest.mark.parametrize("kind", ["delivered", "stop", "failed", "ask", "skipped", "retry", "busy"])
def test_any_outcome_carries_them(server, kind):
    server.host("PUT", "/v1/notifiers/default", {"kind": "webhook", "url": URL})
    server.script({"kind": kind, "question": "Which?", **CARRIED})
    task = fired(server)

    assert {name: in_full(task)[name] for name in CARRIED} == CARRIED
    told = [] if kind in ("skipped", "retry", "busy") else [task.inbox()[0], server.sent[1]]
    for each in (task.runs()[0], *told):
        assert (each["data"], each["attachments"], "trace" in each) == ({"open": 3}, [FILE], False)
    assert [key.sort for key, item in stored(server).items() if "search" in item.body] == ["trace#0000000000"]


def test_those_of_earlier_outcomes_are_kept(server):
    other = {"url": "http://files.test/2"}
    steps = [{"name": str(n)} for n in range(199)]
    server.script(
        {"kind": "retry", **CARRIED, "trace": [STEP, STEP]},
        {"kind": "ask", "question": "Which?", "attachments": [other, FILE], "trace": steps},
    )
    task = fired(server)
    server.advance(at(minutes=5))
    task.answer("declined")

    run = in_full(task)
    assert (run["data"], run["attachments"], run["trace"]) == ({"open": 3}, [other, FILE], [STEP, *steps])
    assert run["warnings"] == ["trace was cut to the latest 200 steps and 64 KB."]


@pytest.mark.parametrize(
    ("given", "kept"),
    [
        ({"data": "x" * 32_769}, None),
        ({"data": "\0" * 30_000}, None),
        ({"attachments": [{"name": "a", "url": "javascript:alert(1)"}, FILE]}, [FILE]),
        ({"attachments": [{"url": "file:///etc/hosts"}, "text"]}, []),
        (
            {"attachments": [FILE | {"name": "two\nlines"}]},
            [{"url": FILE["url"], "mediaType": FILE["mediaType"]}],
        ),
        ({"attachments": [FILE] * 11}, [FILE] * 10),
        ({"trace": [{"name": "a"}] * 201}, [{"name": "a"}] * 200),
        ({"trace": [{"output": "x" * 70_000}, STEP]}, [{"output": "x" * 15_997 + "..."}, STEP]),
        ({"trace": [{"name": "a", "costUsd": -1}, 5]}, [{"name": "a"}]),
        ({"trace": "text"}, []),
    ],
    ids=range(10),
)
def test_a_bad_one_is_dropped_or_cut_with_a_warning(server, given, kept):
    [name] = given
    server.script({"kind": "delivered", **given})
    run = in_full(fired(server))
    assert (run["status"], run[name]) == ("delivered", kept)
    assert run["warnings"][0].startswith(name)


def test_a_run_is_found_only_under_its_own_task(server):
    task, other = create(server), fired(server, title="Other")
    for run_id in (f"{other.id}-0", f"{task.id}-1", "nonsense"):
        assert refusal(task.try_call("list_task_runs", runId=run_id)) == (404, "not_found")


def test_the_largest_values_fit_together_on_each_backend(wakeful):
    def large(size):
        return {
            "data": ["d" * 32_760],
            "attachments": [
                {
                    "name": "\U0001f600" * 200,
                    "url": f"https://files.test/{n}{size}".ljust(2048, "u"),
                    "mediaType": '"' * 128,
                }
                for n in range(10)
            ],
            "trace": [{"output": "\0" * 50}] * size,
        }

    # The backend would otherwise race the script for the run.
    wakeful.backend.wind_down()
    # A body has 256 KB, so the control characters, which JSON spells in six bytes, come in a 200.
    server = Scripted(wakeful.ports)
    text, note = "\0" * 21_000, "\U0001f600" * 8000
    ask = {"kind": "ask", "question": text, "draft": text, "choices": ["\0" * 80] * 5, "state": text * 3}
    last = {
        "kind": "stop",
        "summary": "\0" * 32_768,
        "reason": "\0" * 4096,
        "suggestedRoutine": "\0" * 16_384,
    }
    server.script(ask | large(200), ask | large(199), last | large(198))
    task = create(server, {"kind": "manual"}, intent=note, metadata={"m": "m" * 4000})
    task.call("run_task_now", input=note)
    server.advance()
    task.answer("revise", note=note)
    task.answer(note=note)

    run = in_full(task)
    assert (run["status"], run["answers"][-1]["note"], len(run["trace"])) == ("stopped", note, 200)
    assert (run["attachments"], run["data"]) == (large(198)["attachments"], large(198)["data"])
    # Lambda's answer holds the body as a string, with all but ASCII escaped.
    for answer in (run, server.tool("read_inbox")):
        assert len(json.dumps(json.dumps(answer))) < 3_000_000


def test_they_move_with_a_deployment(server):
    server.script({"kind": "ask", "question": "Post?", "draft": "Hello.", **CARRIED})
    task = create(server)
    task.call("run_task_now", input="More.")
    server.advance()
    assert server.host("GET", "/v1/people/ana/export")["traces"] == [
        {"runId": f"{task.id}-0", "trace": [STEP]}
    ]
    exported, task.server = server.host("GET", "/v1/export"), Scripted()
    task.server.host("POST", "/v1/import", {name: exported[name] for name in ("format", "records")})

    task.answer("revise", note="Shorter.")
    assert (task.server.sent[0]["input"], task.server.sent[0]["revision"]["draft"]) == ("More.", "Hello.")
    assert {name: in_full(task)[name] for name in CARRIED} == CARRIED


def test_progress_shows_while_the_target_has_the_run(server):
    put_target(server, "jobs", kind="pull")
    task = fired(server, target="jobs")
    assert task.get()["run"] == {"runId": f"{task.id}-0", "status": "queued", "progress": None}
    run = claim(server, "jobs")

    for body, shown in [
        ({"progress": "3 of\n10"}, "3 of 10"),
        ({}, "3 of 10"),
        ([], "3 of 10"),
        ({"progress": 5}, "3 of 10"),
        ({"progress": "x" * 201}, "x" * 200),
    ]:
        assert try_report(server, run, "heartbeat", body).status == 200
        assert (server.tool("list_my_tasks")["tasks"][0]["run"]["progress"], task.runs()[0]["progress"]) == (
            shown,
            shown,
        )

    report(server, run, "retry")
    assert task.get()["run"]["progress"] is None
    server.advance(at(minutes=2))
    report(server, claim(server, "jobs"))
    assert ("run" in task.get(), len(task.runs()[0]["warnings"])) == (False, 2)


def test_progress_during_a_call_does_not_cost_its_answer(server):
    task, seen = create(server), []

    def work():
        try_report(server, server.sent[0], "heartbeat", {"progress": "half"})
        seen.append(task.get()["run"]["progress"])
        return {"summary": "Done."}

    server.script(work)
    server.advance(DUE)
    assert (seen, task.history()) == (["half"], ["delivered"])
