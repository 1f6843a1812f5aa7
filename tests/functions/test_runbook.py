"""The runbook's two ways to restore."""

import re
import sqlite3
from contextlib import closing
from pathlib import Path

from tests.support.aws import rule_names
from tests.support.calls import create

RUNBOOK = (Path(__file__).parents[2] / "docs/runbook.md").read_text()


def statuses(server, task_id):
    return [run["status"] for run in server.tool("list_task_runs", taskId=task_id)["runs"]]


def test_items_copied_into_a_new_stack_run_and_get_their_rules_back(serve, monkeypatch):
    old = serve("moto")
    task_id, stack = create(old), old.backend.stack
    table = stack.client("dynamodb").describe_table(TableName=stack.table)["Table"]
    items = stack.client("dynamodb").scan(TableName=stack.table)["Items"]
    old.stop()

    new = serve("moto")
    stack, dynamodb = new.backend.stack, new.backend.stack.client("dynamodb")
    dynamodb.create_table(
        TableName="wakeful-restored",
        BillingMode="PAY_PER_REQUEST",
        KeySchema=table["KeySchema"],
        AttributeDefinitions=table["AttributeDefinitions"][:2],
    )
    for item in items:
        dynamodb.put_item(TableName="wakeful-restored", Item=item)
    monkeypatch.setenv("TABLE", stack.table)
    [script] = re.findall(r"```python\n(.*?)```", RUNBOOK, re.DOTALL)
    exec(re.sub(r"(?m)^   ", "", script), {})
    new.advance("2027-03-01T08:04:00Z")

    assert statuses(new, task_id) == ["delivered"]
    assert len(rule_names(stack.client("scheduler"), stack.schedule_group)) == 1


def test_a_backup_of_a_running_sqlite_server_runs_its_tasks(serve, tmp_path):
    old = serve()
    task_id = create(old)
    assert "VACUUM INTO" in RUNBOOK
    with closing(sqlite3.connect(f"file:{old.data / 'wakeful.db'}?mode=ro", uri=True)) as live:
        live.execute("VACUUM INTO ?", [str(tmp_path / "wakeful.db")])

    new = serve(data=tmp_path)
    new.advance("2027-03-01T08:00:00Z")

    assert statuses(new, task_id) == ["delivered"]
