"""Time, chance and concurrency. Actors are greenlets, so one seed fixes every interleaving."""

import heapq
from collections import Counter
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import lru_cache
from random import Random

from greenlet import getcurrent, greenlet

MINUTE, HOUR, DAY = 60, 3600, 86_400
# A seed takes some hundreds. Far more means that something goes round in a circle.
MAX_STEPS = 50_000


class Violation(BaseException):
    """A broken promise. It is no Exception, so that the product's own error handling cannot swallow it."""

    def __init__(self, promise, text, about=""):
        super().__init__(f"{promise}: {text}")
        self.promise, self.about = promise, about


class Crash(BaseException):
    """The process died here."""


def instant(seconds):
    return datetime.fromtimestamp(seconds, UTC)


def iso(seconds):
    return seconds and instant(seconds).strftime("%Y-%m-%dT%H:%M:%SZ")


@lru_cache(maxsize=4096)
def epoch(text):
    return text and int(datetime.fromisoformat(text).timestamp())


@dataclass(frozen=True)
class Weather:
    """The chance of each fault. Each seed draws its own mix, so that no fault always masks another."""

    switch: float = 0
    rival: float = 0
    stall: float = 0
    crash: float = 0
    error: float = 0
    resend: float = 0
    lose: float = 0
    repeat: float = 0
    delay: float = 0
    index_lag_seconds: int = 0
    skew_seconds: int = 0
    # Without a sweeper nothing is lost or held up, and the doorbells alone must be on time.
    sweeper: bool = True

    @classmethod
    def draw(cls, random):
        pick = random.choice
        races = {
            "switch": pick((0.05, 0.3)),
            "rival": pick((0.05, 0.15, 0.25)),
            "resend": pick((0, 0.3, 0.8)),
            "repeat": pick((0, 0.1, 0.3)),
        }
        if random.random() < 0.15:
            return cls(**races, skew_seconds=pick((0, 2)), sweeper=False)
        return cls(
            **races,
            stall=pick((0, 0.01, 0.04)),
            crash=pick((0, 0.01, 0.03)),
            error=pick((0, 0.01, 0.03)),
            lose=pick((0, 0.1, 0.5)),
            delay=pick((0, 0.2)),
            index_lag_seconds=pick((0, 5, 200)),
            skew_seconds=pick((0, 3, 40)),
        )


@dataclass(eq=False)
class Call:
    """One invocation of a function: a request, a ring or a sweep."""

    name: str
    began: int
    # What the request asks for, if it is one.
    ask: object = None
    # The claim that it has committed, and whether a target was then given it.
    claim: object = None
    sent: bool = False
    # What a target or a precheck has said, which the call's next commit of the task applies.
    answer: object = None
    commits: int = 0
    # It crashed, or the store failed it, so it may leave its work half done.
    faulted: bool = False
    # One of its commits was refused, because another call had written first.
    lost_race: bool = False
    # It dies at its next step.
    doomed: bool = False
    # Nothing else runs beside it.
    alone: bool = False
    # It is part of a server, which has no timeout.
    on_server: bool = False
    # The queue whose runs it lets out, if it is a worker's claim or the wake of a queue's signal.
    serves: str | None = None


class World:
    def __init__(self, seed, starts):
        self.seed = seed
        self.random = Random(seed)
        self.start = self.now = self.random.choice(starts) + self.random.randrange(HOUR)
        self.weather = Weather.draw(self.random)
        self.stormy = True
        # How far the clocks of all processes are from the true time, in seconds.
        self.leap = 0
        # In the storm, the store cannot be reached before this time.
        self.store_back_at = 0
        self.seen = Counter()
        self.steps = 0
        self._trace = []
        self._agenda = []
        self._actors = {}
        self._main = getcurrent()

    def chance(self, probability):
        return self.random.random() < probability

    def fault(self, name):
        if self.stormy and self.random.random() < getattr(self.weather, name):
            self.seen[f"fault: {name}"] += 1
            return True
        return False

    def pick(self, weights):
        return self.random.choices(list(weights), weights.values())[0]

    @property
    def call(self):
        return self._actors.get(getcurrent())

    @call.setter
    def call(self, call):
        self._actors[getcurrent()] = call

    @property
    def calls(self):
        return [call for call in self._actors.values() if call]

    def spawn(self, delay, function, *args):
        def act():
            self._actors[actor] = None
            try:
                function(*args)
            finally:
                del self._actors[actor]

        actor = greenlet(act, self._main)
        self._plan(delay, actor)

    def sleep(self, seconds):
        """Even after 0 seconds, whatever else is due now may have run."""
        self._plan(seconds, getcurrent())
        self._main.switch()

    def let_others_go_first(self):
        """Waits until all else that is due now has run."""
        self.steps += 1
        heapq.heappush(self._agenda, (self.now, 1.0, self.steps, getcurrent()))
        self._main.switch()

    def _plan(self, delay, actor):
        self.steps += 1
        heapq.heappush(self._agenda, (self.now + max(delay, 0), self.random.random(), self.steps, actor))

    def run(self, director):
        """Until `director` returns."""
        done = []
        self.spawn(0, lambda: done.append(director()))
        try:
            while not done:
                at, _, _, actor = heapq.heappop(self._agenda)
                self.now = max(self.now, at)
                actor.switch()
                if self.steps > MAX_STEPS:
                    raise Violation("nothing lives on", f"still busy after {MAX_STEPS} steps")
        finally:
            for actor in list(self._actors):
                actor.throw()

    def note(self, text, *args):
        """`args` are formatted only if the trace is read."""
        call = self.call
        self._trace.append((self.now, call.name if call else "", text, args))

    def trace(self):
        return [
            f"{instant(at):%m-%d %H:%M:%S}  {who:<12} {text.format(*args)}"
            for at, who, text, args in self._trace
        ]
