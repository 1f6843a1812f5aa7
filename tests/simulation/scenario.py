"""One seed: a storm of faults, a calm in which all must settle, and an end that leaves nothing behind."""

import logging
import sys
import traceback
from collections import Counter
from contextlib import contextmanager
from dataclasses import dataclass, field

from tests.simulation.chains import ChainScenario, is_about_chains
from tests.simulation.deployment import Deployment, is_injected
from tests.simulation.holds import HoldScenario, is_about_holds
from tests.simulation.leaps import LeapScenario, is_about_leaps
from tests.simulation.machine import seeds
from tests.simulation.machine.crowd import CrowdScenario
from tests.simulation.moving import Move
from tests.simulation.oracle import ending
from tests.simulation.oracle.model import OPEN, Setup, Speaker
from tests.simulation.oracle.oracle import Oracle
from tests.simulation.oracle.schedules import STARTS
from tests.simulation.people import People
from tests.simulation.talk import reply_when_completed
from tests.simulation.targets import Targets
from tests.simulation.world import DAY, HOUR, MINUTE, Violation, World
from wakeful.domain.lifecycle.invariants import BrokenInvariant

# How many tasks a seed begins with, and how many things then happen unprompted, with the share of each size.
# Most races need one task and little time, so most seeds are small.
SIZES = {(1, 3): 9, (1, 6): 5, (2, 5): 5, (4, 14): 1}
# The share of seeds in which several runs also come due together, so that they have to take turns.
CROWDED = 0.08
# Of the other seeds whose webhook has a limit, the share in which runs race for its permits.
RACED = 0.4
# The longest wait in the storm is some 17 minutes, and runs may queue behind one another.
CALM_SECONDS = 3 * HOUR
# A rule that was left behind goes when it next rings. The furthest is the expiry of a request, in a week.
DRAIN_SECONDS = 8 * DAY
TRACE_LINES = 60


@dataclass
class Result:
    seed: int
    seen: Counter
    promise: str | None = None
    failure: str | None = None
    # The task that the failure is about.
    about: str = ""
    trace: list = field(default_factory=list)

    def report(self):
        """The end of the trace: all that the calls did which touched the task."""
        calls = {line.split()[2] for line in self.trace if self.about in line and "/p" in line.split()[2]}
        lines = [
            line for line in self.trace if self.about in line or line.split()[2] in calls or "is down" in line
        ]
        repeat = f"Repeat it, with the whole trace: python -m tests.simulation --seed {self.seed}"
        return "\n".join([*lines[-TRACE_LINES:], f"Seed {self.seed} breaks {self.failure}", repeat])


def simulate(seed, *, trace=False):
    world = World(seed, STARTS)
    result = Result(seed, world.seen)
    try:
        with _own_errors_fail():
            world.run(_scenario(seed, world).play)
    except Violation as violation:
        result.promise, result.failure, result.about = violation.promise, str(violation), violation.about
    except Exception:
        result.promise, result.failure = "no error", f"no error: {traceback.format_exc()}"
    if trace or result.failure:
        result.trace = world.trace()
    return result


def _scenario(seed, world):
    if is_about_leaps(seed):
        return LeapScenario(world)
    if is_about_holds(seed):
        return HoldScenario(world)
    if is_about_chains(seed):
        return ChainScenario(world)
    if seeds.is_about_a_crowd(seed):
        return CrowdScenario(world)
    if seeds.is_one_machine(seed):
        return seeds.with_races(Scenario(world, seeds.small_machine))
    return Scenario(world)


class Scenario:
    def __init__(self, world, deployment=Deployment):
        pick = world.random.choice
        setup = Setup(
            lease_seconds=pick((120, 300)),
            max_attempts=pick((2, 3, 8)),
            max_concurrent={"hook": pick((None, None, 1, 2)), "pull": pick((None, 1))},
            max_tasks=pick((2, 50)),
            usd_per_person=pick((None, None, None, 1.0)),
            pushes=world.chance(0.3),
        )
        world.note("with {} and {}", world.weather, setup)
        self.world, self.oracle = world, Oracle(world, setup)
        self.deployment = deployment(world, self.oracle)
        self.people = People(world, self.oracle, self.deployment)
        self.targets = Targets(world, self.oracle, self.deployment, self.people.meddle)
        self.deployment.senders.update(webhook=self.targets, watch=self.targets)
        self.deployment.store.rival = lambda task_id: world.spawn(0, self.people.meddle, task_id)
        self.deployment.store.on_write = Move(world, self.deployment).written
        self.oracle.on_request = self.people.asked
        self.oracle.on_completed = lambda task: reply_when_completed(world, self.people, task)

    def play(self):
        self.people.set_up()
        self.world.spawn(0, self.deployment.sweep_each_minute)
        self.world.spawn(0, self.targets.keep_pulling)
        self._storm()
        self._calm()
        self._end()

    def _storm(self):
        world, pick = self.world, self.world.random.choice
        tasks, acts = world.pick(SIZES)
        for _ in range(tasks):
            world.spawn(0, self.people.create)
        if world.chance(CROWDED):
            world.spawn(0, self.people.crowd)
        elif self.oracle.setup.max_concurrent["hook"] and world.chance(RACED):
            world.spawn(0, self.people.race)
        outage_at = world.random.randrange(4 * acts) if world.weather.sweeper else None
        for number in range(acts):
            world.sleep(pick((0, 5, 100, 200, 400, 700)))
            if number == outage_at:
                seconds = pick((5, 20 * MINUTE, 2 * HOUR, 13 * HOUR, 8 * DAY))
                self.deployment.outage(seconds, restart=world.chance(0.5))
            world.spawn(0, self.people.act)
        world.sleep(MINUTE)

    def _calm(self):
        world, oracle = self.world, self.oracle
        world.note("the faults stop")
        world.stormy, since = False, world.now
        numbers = {task.id: task.next_number for task in oracle.tasks.values()}
        while (left := list(ending.unfinished(oracle, since, numbers))) or self.people.holding:
            if world.now > since + CALM_SECONDS:
                raise Violation("nothing is stuck", ": ".join(left[0]), left[0][0])
            for task in list(oracle.tasks.values()):
                if task.run and task.run.request:
                    self.people.answer(task, task.run.request)
            world.sleep(2 * MINUTE)
        ending.check_counters(oracle, self._stored())

    def _end(self):
        world, oracle, deployment = self.world, self.oracle, self.deployment
        world.note("every task is cancelled")
        oracle.closing, since, bells = True, world.now, deployment.bells
        while True:
            # A server that crashed in the storm's last moment may still be down.
            unheard = []
            for task in [task for task in oracle.tasks.values() if task.status in OPEN or task.run]:
                reply = self.people.tool("cancel_task", Speaker(task.owner), task)
                if reply is None and task.owner not in oracle.leaving:
                    unheard.append(task.id)
            world.sleep(max(20 * MINUTE, world.now - since))
            due = [each.key.partition for each in deployment.store.memory.due(2**62)]
            if not (left := [*bells.rules, *due, *["a message"] * bells.messages, *world.calls, *unheard]):
                break
            if world.now > since + DRAIN_SECONDS:
                raise Violation("nothing lives on", f"a week after the last task: {left}")

        ending.check_counters(oracle, self._stored())
        ending.check_nothing_is_left(oracle, self._stored())
        ending.check_pushes(oracle, self.targets.pushed, self.targets.push_tried)
        if tasks := [task for task in oracle.tasks.values() if not task.erased]:
            task = world.random.choice(tasks)
            reply = self.people.tool("list_task_runs", Speaker(task.owner), task, {"limit": 200})
            ending.check_history(task, reply["runs"])

    def _stored(self):
        return self.deployment.store.memory.scan(limit=10**6)


class _OwnErrors(logging.Handler):
    """The product survives its own exceptions, and logs them while it handles them."""

    def emit(self, record):
        error = sys.exception()
        if isinstance(error, BrokenInvariant):
            raise Violation("invariants", str(error))
        if isinstance(error, Exception) and not is_injected(error) and not hasattr(error, "code"):
            raise Violation("no error", f"{record.getMessage()}\n{traceback.format_exc()}")


@contextmanager
def _own_errors_fail():
    log = logging.getLogger("wakeful")
    before = log.handlers, log.propagate, log.level
    log.handlers, log.propagate = [_OwnErrors()], False
    log.setLevel(logging.ERROR)
    try:
        yield
    finally:
        log.handlers, log.propagate, level = before
        log.setLevel(level)
