import json
from pathlib import Path

FILE = json.loads((Path(__file__).parents[1] / "cases" / "model-arguments.json").read_text(encoding="utf-8"))
HEADERS = {"Wakeful-Timezone": FILE["timezone"]}


def fits(case, answered):
    if "refused" not in case:
        return answered.json.get("nextRuns", [None])[0] == case["nextRun"]
    is_invalid = (answered.status, answered.json.get("code")) == (400, "invalid")
    return is_invalid and case["refused"] in answered.json["error"].lower()


def test_every_case_is_previewed_or_refused_with_its_cause(serve):
    wakeful = serve(clock=FILE["now"])

    answers = [
        (case, wakeful.try_tool("preview_task", "ana", HEADERS, **case["args"])) for case in FILE["cases"]
    ]

    assert {case["id"]: answered.json for case, answered in answers if not fits(case, answered)} == {}


def test_loose_arguments_create_and_change_a_task(serve):
    wakeful = serve(clock=FILE["now"])
    loose = {
        "name": "Tea",
        "prompt": "Make tea.",
        "when": "werktags um 16 Uhr",
        "max_runs": "3",
        "connectors": [],
    }
    task_id = wakeful.tool("create_task", "ana", HEADERS, **loose)["taskId"]

    wakeful.tool("update_task", id=task_id, schedule='{"expr": "0 17 * * *"}', title="", maxRuns=0, events=[])

    assert wakeful.tool("get_task", task_id=task_id)["spec"] == {
        "title": "Tea",
        "intent": "Make tea.",
        "target": "inbox",
        "maxRuns": 3,
        "connectors": [],
        "schedule": {"kind": "cron", "cron": "0 17 * * *", "timezone": "Europe/Berlin"},
    }
