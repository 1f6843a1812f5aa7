"""Short ways to make a task, read every page of a list, and expect a refusal."""

from wakeful.api.http import STATUS

DAILY = {"kind": "cron", "cron": "0 8 * * *", "timezone": "UTC"}
SOON = {"kind": "delay", "delay": "10m"}
TICKETS = {"title": "Tickets", "intent": "Summarise my open tickets.", "schedule": DAILY}


def create(server, **args):
    return server.tool("create_task", **TICKETS | args)["taskId"]


def pages(server, tool, field, **args):
    found, cursor = [], None
    while not found or cursor:
        page = server.tool(tool, cursor=cursor, **args)
        found.append(page[field])
        cursor = page["cursor"]
    return found


def refused(answered, code, *words):
    body = answered.json
    assert (answered.status, body.get("code")) == (STATUS[code], code), body
    assert body["ok"] is False
    assert body["now"].endswith("Z")
    for word in words:
        assert word in body["error"]
    return body
