"""`make demo`: three tasks fire through the Lambda handlers on moto, while three days pass in seconds."""

import argparse
import json
import os
import shlex
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

import urllib3

from wakeful.local.server import Options, Running, start

ZONE = "America/New_York"
# A Friday. On Sunday, New York's clocks go forward.
START = datetime(2027, 3, 12, 7, 30, tzinfo=ZoneInfo(ZONE))
DAYS = 3

TASKS = [
    {"title": "Tea", "intent": "Your tea is ready.", "schedule": {"kind": "delay", "delay": "4m"}},
    {
        "title": "Tickets",
        "intent": "Summarise my open tickets.",
        "schedule": {"kind": "cron", "cron": "0 8 * * *"},
        "target": "helpdesk",
    },
    {"title": "Call", "intent": "Call Grandma.", "schedule": {"kind": "once", "at": "2027-03-14T17:00:00"}},
]


class Agent(BaseHTTPRequestHandler):
    """Stands in for your agent, which would check the signature and give `run["prompt"]` to a model."""

    def do_POST(self) -> None:
        run = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        print(f"  {local(run['firedAt'])}  the agent is woken for {run['runId']}: {run['intent']}")
        summary = f"{7 - 2 * run['fireCount']} tickets are open."
        outcome = json.dumps({"kind": "delivered", "summary": summary}).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(outcome)))
        self.end_headers()
        self.wfile.write(outcome)

    def log_message(self, format: str, *args: Any) -> None:
        """The demo prints its own lines."""


@contextmanager
def agent_url() -> Iterator[str]:
    with ThreadingHTTPServer(("127.0.0.1", 0), Agent) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()


def local(instant: str) -> str:
    return datetime.fromisoformat(instant).astimezone(ZoneInfo(ZONE)).strftime("%a %d %b %H:%M %Z")


def show(wakeful: Running, agent: str) -> str:
    """Gives a token of Ana's."""

    def call(method: str, path: str, body: object) -> Any:
        headers = {
            "Authorization": f"Bearer {wakeful.key}",
            "Wakeful-Principal": "ana",
            "Wakeful-Timezone": ZONE,
        }
        # Moving the clock answers only when all that was due is done, which takes a slow machine a while.
        answer = urllib3.request(method, wakeful.url + path, json=body, headers=headers, timeout=180).json()
        if not answer["ok"]:
            raise SystemExit(f"{method} {path} failed: {answer['error']}")
        return answer

    def tool(name: str, **arguments: object) -> Any:
        return call("POST", f"/v1/tools/{name}", arguments)

    call("PUT", "/v1/targets/helpdesk", {"kind": "webhook", "url": agent})
    print(f"\nIt is {local(START.isoformat())}. Ana's assistant calls create_task:")
    for task in TASKS:
        created = tool("create_task", **task)
        print(f"  {created['title']:<8} {created['schedule']}")

    print(f"\n{DAYS} days pass, and the clocks change. Scheduler and SQS ring the Lambda handlers:")
    call("POST", "/dev/clock", {"to": (START + timedelta(days=DAYS)).isoformat()})

    print("\nAna's inbox:")
    for item in reversed(tool("read_inbox")["items"]):
        print(f"  {local(item['at'])}  {item['title']:<8} {item['text']}")

    print("\nAna's tasks:")
    for task in tool("list_my_tasks", status=["active", "completed"])["tasks"]:
        next_run = f", next on {local(task['nextRunAt'])}" if task["nextRunAt"] else ""
        print(f"  {task['title']:<8} {task['status']}{next_run}")
    return str(call("POST", "/v1/people/ana/tokens", {})["token"])


def wait_for_ctrl_c() -> None:
    threading.Event().wait()


def keep_serving(link: str) -> None:
    with suppress(KeyboardInterrupt):
        print(f"\nAna's console, with the clock standing still. Ctrl-C ends the demo.\n  {link}", flush=True)
        wait_for_ctrl_c()


def say_how_to_open_the_console() -> None:
    print("\nTo see these tasks in the web console, run:")
    print(f"  {shlex.join([os.path.relpath(sys.executable), sys.argv[0]])} --console")
    print("For tasks of your own, `wakeful serve` prints a link that opens the console and signs you in.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--console", action="store_true", help="keep running, and print a link to the console"
    )
    arguments = parser.parse_args()
    print("Building template.yaml on moto, an AWS emulator. No AWS account is used.")
    with tempfile.TemporaryDirectory() as data, agent_url() as agent:
        wakeful = start(Options(backend="moto", data=Path(data), port=0, clock=START))
        try:
            token = show(wakeful, agent)
            if arguments.console:
                keep_serving(f"{wakeful.url}/#token={token}")
            else:
                say_how_to_open_the_console()
        finally:
            wakeful.stop()


if __name__ == "__main__":
    main()
