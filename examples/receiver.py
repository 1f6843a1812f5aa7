"""A webhook target that verifies, deduplicates, runs long work under a lease, and asks before it acts.

    pip install standardwebhooks
    WEBHOOK_SECRET=whsec_... python examples/receiver.py 9000

Replace `agent` with your own. It stands in for one: it echoes the task's text, and for an intent that
starts with "Publish" it proposes a draft first.
"""

import json
import os
import sys
import threading
import urllib.error
import urllib.request
from concurrent.futures import ThreadPoolExecutor, wait
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from standardwebhooks import Webhook, WebhookVerificationError

# Well inside the target's leaseSeconds, so that a few may be lost.
HEARTBEAT_SECONDS = 60
# Far above the largest descriptor.
MAX_BODY_BYTES = 1024 * 1024
# With a heartbeat's time between them, these outlast the default lease.
OUTCOME_TRIES = 20


def agent(run, stop):
    """Do the work and return an outcome. A real agent is given run["prompt"], and gives up on `stop`."""
    intent = run["intent"] or ""
    if not intent.startswith("Publish"):
        return {"kind": "delivered", "summary": f"Done: {intent or run['handler']}"}
    # A before-action approval has no state: it let the run start, and nobody has seen a draft yet.
    state = run.get("approval", {}).get("state")
    if state is None:
        draft = f"Draft of {run['title']}"
        return {"kind": "ask", "proposal": True, "question": f"Publish this? {draft}", "state": draft}
    return {"kind": "delivered", "summary": f"Published: {state}"}


def report(run, what, body):
    """Post a heartbeat or an outcome. Returns the HTTP status, with 503 for no answer."""
    request = urllib.request.Request(
        f"{run['report']['url']}/{what}",
        json.dumps(body).encode(),
        {"Authorization": f"Bearer {run['report']['token']}", "Content-Type": "application/json"},
    )
    try:
        with urllib.request.urlopen(request, timeout=10) as response:
            return response.status
    except urllib.error.HTTPError as error:
        return error.code
    except OSError:
        return 503


class Receiver(ThreadingHTTPServer):
    def __init__(self, port, secret, agent=agent, heartbeat_seconds=HEARTBEAT_SECONDS):
        super().__init__(("127.0.0.1", port), Handler)
        self.webhook = Webhook(secret)
        self.agent = agent
        self.heartbeat_seconds = heartbeat_seconds
        # A real receiver keeps these in a database that its instances share, and lets them expire.
        self.seen = set()
        self.lock = threading.Lock()

    def take(self, webhook_id, run):
        """Start the work, unless this claim has been taken before."""
        with self.lock:
            if webhook_id not in self.seen:
                threading.Thread(target=self.follow, args=(run,), daemon=True).start()
                self.seen.add(webhook_id)

    def follow(self, run):
        stop = threading.Event()
        with ThreadPoolExecutor(1) as pool:
            work = pool.submit(self.agent, run, stop)
            while wait([work], self.heartbeat_seconds).not_done:
                if report(run, "heartbeat", {}) == 409:
                    # Fenced: the task was cancelled, or the run has gone out again.
                    stop.set()
                    return
        error = work.exception()
        outcome = {"kind": "failed", "error": str(error)} if error else work.result()
        # Posting an outcome twice is harmless.
        for _ in range(OUTCOME_TRIES):
            if report(run, "outcome", outcome) < 500:
                return
            stop.wait(self.heartbeat_seconds)


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        try:
            length = int(self.headers.get("Content-Length", 0))
            body = self.rfile.read(min(max(length, 0), MAX_BODY_BYTES))
            # The signature is over the bytes as they came, so verify before parsing.
            run = self.server.webhook.verify(body, dict(self.headers))
        except (WebhookVerificationError, ValueError):
            return self.answer(401)
        self.server.take(self.headers["webhook-id"], run)
        # A repeat gets the same answer as the first request.
        return self.answer(202)

    def answer(self, status):
        self.send_response(status)
        self.send_header("Content-Length", "0")
        self.end_headers()


if __name__ == "__main__":
    receiver = Receiver(int(sys.argv[1]) if sys.argv[1:] else 9000, os.environ["WEBHOOK_SECRET"])
    print(f"Listening on http://127.0.0.1:{receiver.server_port}", flush=True)
    receiver.serve_forever()
