"""Short ways to make a task, follow it and report on its runs, all over HTTP."""

from datetime import datetime, timedelta
from urllib.parse import urlsplit

DUE = "2027-03-01T07:00:00Z"
DAILY = {"kind": "cron", "cron": "0 7 * * *", "timezone": "UTC"}
HOURLY = {"kind": "cron", "cron": "0 * * * *", "timezone": "UTC"}
ONCE = {"kind": "once", "at": DUE, "timezone": "UTC"}
INTENT = "Summarise my open tickets."
# The first backoff, with all of its jitter.
RETRY_SECONDS = 66


def at(**offset):
    """An instant so long after `DUE`, as Wakeful writes it."""
    return (datetime.fromisoformat(DUE) + timedelta(**offset)).strftime("%Y-%m-%dT%H:%M:%SZ")


def seconds_between(earlier, later):
    return (datetime.fromisoformat(later) - datetime.fromisoformat(earlier)).total_seconds()


def put_target(server, name="default", **fields):
    return server.host("PUT", f"/v1/targets/{name}", fields)


def claim(server, name="default", **fields):
    return server.host("POST", f"/v1/targets/{name}/claim", fields)["run"]


def try_report(server, run, what, body=None):
    """Posts to `outcome` or `heartbeat` as the worker that was given the descriptor `run`."""
    report = run["report"]
    return server.request("POST", f"{urlsplit(report['url']).path}/{what}", body, key=report["token"])


def report(server, run, kind="delivered", **fields):
    """Gives "applied", or the reason why the outcome was not."""
    return verdict(try_report(server, run, "outcome", {"kind": kind, **fields}))


def verdict(answered):
    assert (answered.status, answered.json["ok"]) == (200, True), answered.json
    return "applied" if answered.json["applied"] else answered.json["reason"]


def refusal(answered):
    return answered.status, answered.json.get("code")


def claims(receiver):
    """Each request's claim, numbered as they first appear: [0, 0, 1] is a repeat and then a new claim."""
    ids = [request.headers["webhook-id"] for request in receiver.requests]
    pairs = [(body["runId"], body["generation"]) for body in receiver.bodies]
    numbers = [list(dict.fromkeys(ids)).index(each) for each in ids]
    assert numbers == [list(dict.fromkeys(pairs)).index(each) for each in pairs], "one webhook-id a claim"
    return numbers


def create(server, schedule=DAILY, *, who="ana", headers=None, **options):
    text = {} if "handler" in options else {"intent": INTENT}
    arguments = {"title": "Tickets", "schedule": schedule, **text, **options}
    return Followed(server, server.tool("create_task", who, headers, **arguments)["taskId"], who)


def fired(server, schedule=DAILY, **options):
    """A task whose first slot has just come."""
    task = create(server, schedule, **options)
    server.advance(DUE)
    return task


class Followed:
    """One task, as its creator sees it."""

    def __init__(self, server, task_id, who="ana"):
        self.server, self.id, self.who = server, task_id, who

    def call(self, tool, **args):
        return self.server.tool(tool, self.who, taskId=self.id, **args)

    def try_call(self, tool, **args):
        return self.server.try_tool(tool, self.who, taskId=self.id, **args)

    def get(self):
        return self.call("get_task")

    def status(self):
        return self.get()["status"]

    def runs(self):
        """Oldest first."""
        return self.call("list_task_runs", limit=200)["runs"][::-1]

    def history(self):
        return [run["status"] for run in self.runs()]

    def inbox(self, kind=None):
        """Oldest first."""
        items = self.server.tool("read_inbox", self.who, unreadOnly=False)["items"][::-1]
        return [item for item in items if item["taskId"] == self.id and kind in (None, item["kind"])]

    def told(self):
        return [item["kind"] for item in self.inbox()]

    def answer(self, outcome="approved", **args):
        """Answers the request that waits, by its id, and does what is then due."""
        approval_id = self.get()["approvalId"]
        answer = self.call("resolve_task_approval", outcome=outcome, approvalId=approval_id, **args)
        self.server.advance()
        return answer
