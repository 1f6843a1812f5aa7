"""Claims the runs of a pull target, and gives each to a command."""

import os
import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from wakeful.cli.execution import execute
from wakeful.cli.terminal import warn
from wakeful.client import (
    Client,
    Conflict,
    Lease,
    NotFound,
    Outcome,
    RateLimited,
    Run,
    Unavailable,
    WakefulError,
)
from wakeful.client.connecting import is_loopback
from wakeful.client.shapes import Json

# A cancelled run's command is killed at the next heartbeat.
HEARTBEAT_SECONDS = 5.0
# A stop waits for the claim that is out. On AWS each claim is also a request that is paid for.
WAIT_SECONDS, REMOTE_WAIT_SECONDS = 1, 20
LONGEST_PAUSE_SECONDS = 10


def register_target(client: Client, name: str) -> None:
    """Changing another kind of target would take its address and secret, and the runs of its tasks."""
    try:
        kind = client.targets.get(name)["kind"]
    except NotFound:
        client.targets.put(name, kind="pull")
        return
    if kind != "pull":
        raise Conflict(
            f"The target {name} is of kind {kind}, and a command needs kind pull. To change it, "
            f"`wakeful apply` this: targets: {{{name}: {{kind: pull}}}}"
        )


@dataclass
class Worker:
    client: Client
    target: str
    command: str | Sequence[str]
    on_end: Callable[[Json], None]
    concurrency: int
    timeout_seconds: float
    until_idle: bool = False
    environment: Mapping[str, str] = field(default_factory=dict, repr=False)
    # For a worker inside the server, which must not stop because the target is changed or deleted.
    outlasts_target: bool = False
    # Take no more runs. And: kill the commands, whose runs go out again when their leases end.
    stopping: threading.Event = field(default_factory=threading.Event)
    aborting: threading.Event = field(default_factory=threading.Event)

    def work(self) -> None:
        """Returns once it is stopped and its commands have ended. Raises what no retry can mend."""
        free = threading.Semaphore(self.concurrency)
        try:
            while free.acquire() and (run := self._next_run()):
                threading.Thread(target=self._handle, args=(run, free), daemon=True).start()
        finally:
            for _ in range(self.concurrency - 1):
                free.acquire()

    def _next_run(self) -> Run | None:
        wait = WAIT_SECONDS if is_loopback(self.client.url) else REMOTE_WAIT_SECONDS
        failures = 0
        while not self.stopping.is_set():
            try:
                run = self.client.claim(self.target, 0 if self.until_idle else wait)
            except (Unavailable, RateLimited, Conflict, NotFound) as error:
                if self.until_idle or not (
                    self.outlasts_target or isinstance(error, Unavailable | RateLimited)
                ):
                    raise
                if not failures:
                    warn(f"{error} Trying again until it answers.")
                self.stopping.wait(min(2**failures, LONGEST_PAUSE_SECONDS))
                failures += 1
                continue
            if run or self.until_idle:
                return run
            failures = 0
        return None

    def _handle(self, run: Run, free: threading.Semaphore) -> None:
        ended: Json = {"runId": run["runId"], "outcome": "killed", "applied": False}
        try:
            with Lease(run, heartbeat_seconds=HEARTBEAT_SECONDS, url=self.client.url) as lease:
                if outcome := self._outcome(run, lease):
                    ended["outcome"] = outcome["kind"]
                    ended["applied"] = lease.report(outcome)["applied"]
        except WakefulError as error:
            warn(f"{run['runId']}: the outcome was not reported. {error}")
        finally:
            try:
                self.on_end(ended)
            finally:
                free.release()

    def _outcome(self, run: Run, lease: Lease) -> Outcome | None:
        # With these, `wakeful` and `wakeful mcp` in the command speak as this run.
        speaker = {"WAKEFUL_RUN": run["runId"], "WAKEFUL_PRINCIPAL": run["principal"]["id"]}
        environment = {**os.environ, **self.environment, "WAKEFUL_URL": self.client.url, **speaker}
        try:
            return execute(
                self.command,
                run["prompt"],
                environment,
                self.timeout_seconds,
                lambda: lease.fenced.is_set() or self.aborting.is_set(),
            )
        except (OSError, ValueError) as error:
            return {"kind": "failed", "error": f"The command did not start: {error}."}


def described(ended: Json) -> str:
    unrecorded = "" if ended["applied"] or ended["outcome"] == "killed" else " (not recorded)"
    return f"{ended['runId']} {ended['outcome']}{unrecorded}"
