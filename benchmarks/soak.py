"""Mixed calls, a flaky target and SIGKILL in real time. Then every slot must be in history.

The kills come in the first half. Memory is watched in the second, while one process lives on.
"""

import argparse
import json
import random
import statistics
import sys
import threading
import time
from collections import Counter
from contextlib import suppress
from datetime import datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from tempfile import TemporaryDirectory

import urllib3

from benchmarks.contenders import INTENT, PEOPLE, Refused, Wakeful

EVERY_SECONDS = 60
RECURRING = 600
# Pausing takes slots away, so these are checked only for a history without holes.
PAUSED_AT_TIMES = 60
CALLS_A_SECOND = 30
SECONDS_BETWEEN_KILLS = (5, 25)
# Of the second half's last quarter over its second.
MAX_GROWTH = 1.05


class FlakyTarget(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    seen: Counter[str] = Counter()  # noqa: RUF012

    def handle(self) -> None:
        with suppress(ConnectionError, ValueError):
            super().handle()

    def do_POST(self) -> None:
        run = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.seen[run["runId"]] += 1
        time.sleep(random.expovariate(5))
        [status] = random.choices([200, 202, 429, 500, 503, None], [70, 10, 4, 6, 6, 4])
        if status is None:
            raise ConnectionAbortedError
        if status == 202:
            threading.Timer(random.uniform(0, 10), report, [run["report"]]).start()
        self.send_response(status)
        self.send_header("Content-Length", "0")
        self.end_headers()

    def log_message(self, *arguments: object) -> None:
        """Thousands of requests are expected."""


def report(to: dict[str, str]) -> None:
    """Tried once, so some are lost while the server is down, and their leases expire."""
    with suppress(urllib3.exceptions.HTTPError):
        headers = {"Authorization": f"Bearer {to['token']}"}
        urllib3.request(
            "POST", f"{to['url']}/outcome", json={"kind": "delivered"}, headers=headers, retries=False
        )


class Soak:
    def __init__(self, wakeful: Wakeful) -> None:
        self.wakeful = wakeful
        # By task id: its owner, first slot, and the seconds between slots, if it has more.
        self.tasks: dict[str, tuple[str, float, int | None]] = {}
        self.calls: Counter[str] = Counter()

    def tool(self, name: str, who: str, **arguments: object) -> dict:
        return self.wakeful.call("POST", f"/v1/tools/{name}", arguments, who)

    def create(self, schedule: dict[str, object]) -> str:
        who = f"person-{random.randrange(PEOPLE)}"
        task = self.tool(
            "create_task", who, title=f"Task {len(self.tasks)}", intent=INTENT, schedule=schedule
        )
        self.tasks[task["taskId"]] = who, instant(task["nextRunAt"]), schedule.get("everySeconds")
        return task["taskId"]

    def one_call(self, recurring: list[str]) -> None:
        [name] = random.choices(
            [
                "create_task",
                "get_task",
                "list_task_runs",
                "update_task",
                "run_task_now",
                "pause_task",
                "resume_task",
                "list_my_tasks",
                "read_inbox",
            ],
            [3, 3, 2, 2, 1, 1, 2, 2, 2],
        )
        task_id = random.choice(
            recurring[: PAUSED_AT_TIMES if name in ("pause_task", "resume_task") else None]
        )
        arguments = {
            "update_task": {"taskId": task_id, "title": f"Title {random.random()}"},
            "list_my_tasks": {},
            "read_inbox": {"markRead": True},
        }.get(name, {"taskId": task_id})
        try:
            if name == "create_task":
                self.create({"kind": "delay", "delay": random.randint(1, 90)})
            else:
                self.tool(name, self.tasks[task_id][0], **arguments)
            self.calls["ok"] += 1
        except Refused as refused:
            self.calls[refused.code] += 1

    def pages(self, name: str, field: str, who: str, **arguments: object) -> list[dict]:
        rows, cursor = [], None
        while (page := self.tool(name, who, cursor=cursor, **arguments))["cursor"]:
            rows, cursor = rows + page[field], page["cursor"]
        return rows + page[field]

    def audit(self, uncounted: list[str]) -> tuple[Counter[str], list[str]]:
        """Ends each task, and holds its history against its slots, the target's log and the inbox."""
        endings: Counter[str] = Counter()
        faults, delivered = [], Counter()
        for task_id, (who, first, every) in self.tasks.items():
            with suppress(Refused):
                self.tool("cancel_task", who, taskId=task_id)
            task = self.tool("get_task", who, taskId=task_id)
            runs = self.pages("list_task_runs", "runs", who, taskId=task_id)
            end = instant(task["changes"][-1]["at"] if task["status"] == "cancelled" else task["now"])
            slots = 0 if end < first else (end - first) // every + 1 if every else 1
            recorded = sum(run["count"] for run in runs if run["trigger"] == "schedule")
            if len(runs) != task["fireCount"] or (recorded != slots and task_id not in uncounted):
                faults.append(f"{task_id}: {slots} slots, {recorded} in history, {len(runs)} entries")
            for run in runs:
                endings[run["status"]] += run["count"]
                delivered[run["runId"]] += run["status"] == "delivered"
        faults += [f"{run}: delivered, but never sent" for run in +delivered if run not in FlakyTarget.seen]
        faults += [f"{run}: sent, but not in history" for run in FlakyTarget.seen if run not in delivered]
        results = Counter(
            item["runId"]
            for number in range(PEOPLE)
            for item in self.pages("read_inbox", "items", f"person-{number}", unreadOnly=False)
            if item["kind"] == "result"
        )
        faults += [f"{run}: not once in the inbox" for run in (results - delivered) + (delivered - results)]
        return endings, faults


def instant(text: str) -> float:
    return datetime.fromisoformat(text).timestamp()


def soak(wakeful: Wakeful, seconds: float) -> bool:
    wakeful.call("PUT", "/v1/settings", {"minIntervalSeconds": EVERY_SECONDS})
    wakeful.call("PUT", "/v1/targets/default", {"leaseSeconds": 20, "maxAttempts": 100})
    run, began = Soak(wakeful), time.time()
    schedule = {"kind": "interval", "everySeconds": EVERY_SECONDS}
    recurring = [run.create(schedule | {"startAt": int(began) + n % EVERY_SECONDS}) for n in range(RECURRING)]
    kills, kill_at, megabytes = 0, began + random.uniform(*SECONDS_BETWEEN_KILLS), []
    while (now := time.time()) < began + seconds:
        if now > began + seconds / 2:
            megabytes.append(wakeful.megabytes())
        elif now > kill_at:
            wakeful.kill()
            wakeful.start()
            kills, kill_at = kills + 1, time.time() + random.uniform(*SECONDS_BETWEEN_KILLS)
        run.one_call(recurring)
        time.sleep(1 / CALLS_A_SECOND)

    endings, faults = run.audit(recurring[:PAUSED_AT_TIMES])
    size = len(megabytes) // 4
    quarters = [statistics.median(megabytes[n * size : (n + 1) * size]) for n in range(4)]
    if quarters[-1] > MAX_GROWTH * quarters[1]:
        faults.append("memory grew")
    if run.calls["unavailable"]:
        faults.append("the server met errors of its own")
    print(f"{len(run.tasks):,} tasks, {kills} kills, {FlakyTarget.seen.total():,} requests to the target")
    print(f"Calls: {dict(run.calls)}\nHistory: {dict(endings)}")
    print("Memory in the four quarters of the second half:", ", ".join(f"{each:.1f} MB" for each in quarters))
    print(*faults[:20] or ["Every slot is accounted for."], sep="\n")
    return not faults


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=10)
    minutes = parser.parse_args().minutes
    target = ThreadingHTTPServer(("127.0.0.1", 0), FlakyTarget, bind_and_activate=False)
    target.request_queue_size = 1024
    target.server_bind()
    target.server_activate()
    threading.Thread(target=target.serve_forever, daemon=True).start()
    with (
        TemporaryDirectory() as data,
        Wakeful(Path(data), f"http://127.0.0.1:{target.server_port}") as server,
    ):
        sys.exit(not soak(server, 60 * minutes))
