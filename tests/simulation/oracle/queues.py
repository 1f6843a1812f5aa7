"""What a target has open, and whose turn it is in a queue."""

from collections import Counter
from dataclasses import dataclass, field

from tests.simulation.world import epoch

TURNS = "turns"
# The rest of one round, and the part of the next that comes before a person's own turn.
MOST_TURNS_AHEAD = 2


@dataclass
class Open:
    """A call or a lease that a target has, whatever has become of the run."""

    claim: object
    # When Wakeful may take it to be over without having heard so.
    until: int
    leased: bool


class OpenWork:
    """Follows each target from its own side, so that a run which Wakeful has forgotten still counts."""

    def __init__(self, world, setup):
        self._world, self._setup, self._open = world, setup, {}

    def claimed(self, task, claim, stored_run):
        target = claim.text[1]
        self._open[claim.run_id, claim.generation] = Open(claim, epoch(stored_run["dueAt"]), target == "pull")
        if most := self._setup.max_concurrent[target]:
            now = self._world.now + self._world.weather.skew_seconds
            count = sum(each.claim.text[1] == target and each.until > now for each in self._open.values())
            task.expect(count <= most, "maxConcurrent", f"{count} calls and leases are open at {target}")

    def answered(self, claim, *, accepted):
        """The target has answered a call."""
        found = self._open.get((claim.run_id, claim.generation))
        if found and found.claim == claim:
            found.leased = accepted
            lease_end = self._world.now - self._world.weather.skew_seconds + self._setup.lease_seconds
            # If Wakeful crashes before it has stored the 202, it knows only of the call.
            found.until = min(found.until, lease_end) if accepted else 0

    def reports(self, claim, what):
        """A worker has finished, or sends a heartbeat, whose answer may tell it to stop."""
        found = self._open.get((claim.run_id, claim.generation))
        if found and (what == "outcome" or found.leased):
            found.until = 0

    def restart(self):
        """The calls of a lone server have died with it."""
        self._open = {key: each for key, each in self._open.items() if each.leased}


@dataclass
class Waiting:
    queue: str
    number: int
    owner: str
    place: tuple
    since: int
    # How many turns each other person has had while this run was the oldest of its own person.
    passed_by: Counter = field(default_factory=Counter)


class Queues:
    """Checks each run that is let out of a queue against those that stay."""

    def __init__(self, world):
        self._world, self._waiting = world, {}
        # By queue: the calls that have let a run out and are still going, and when the last ended.
        self._serving, self._served_until = {}, {}

    def follow(self, task, commit):
        run, was = commit.run, self._waiting.get(task.id)
        if was and (run.get("line"), run.get("number")) == (was.queue, was.number):
            return
        if was:
            del self._waiting[task.id]
            if commit.call.serves == was.queue:
                self._let_out(task, was, commit.call)
        if "line" in run:
            place = epoch(run["scheduledFor"]), run["tick"]
            self._waiting[task.id] = Waiting(run["line"], run["number"], task.owner, place, self._world.now)

    def forget(self, task):
        self._waiting.pop(task.id, None)

    def ended(self, call):
        if call.serves is None:
            return
        serving = self._serving.setdefault(call.serves, set())
        # A call that lost its run to another still stores the round, as it saw it.
        if call.faulted or call.lost_race or serving - {call.name}:
            self._start_afresh(call.serves)
        serving.discard(call.name)
        self._served_until[call.serves] = self._world.now

    def _let_out(self, task, run, call):
        serving = self._serving.setdefault(run.queue, set())
        serving.add(call.name)
        others = [
            each for each in self._waiting.values() if each.queue == run.queue and each.since < call.began
        ]
        older = [each for each in others if each.owner == run.owner and each.place < run.place]
        task.expect(not older, TURNS, "it leaves its queue before an older run of the same person")
        self._world.seen["turn among several people"] += any(each.owner != run.owner for each in others)

        # Calls that overlap or fail may lose count of the round, which gives someone a turn early.
        overlapped = self._served_until.get(run.queue, 0) >= call.began and self._world.stormy
        if len(serving) > 1 or overlapped:
            self._start_afresh(run.queue)
            return
        for each in others:
            if each.owner == run.owner:
                each.passed_by.clear()
            else:
                each.passed_by[run.owner] += 1
                fair = each.passed_by[run.owner] <= MOST_TURNS_AHEAD
                task.expect(fair, TURNS, f"{run.owner} has a third turn while {each.owner} waits")

    def _start_afresh(self, queue):
        for each in self._waiting.values():
            if each.queue == queue:
                each.passed_by.clear()
