import importlib
import inspect
import os
import subprocess
import sys
from collections import Counter

import pytest

from tests.simulation import guards
from tests.simulation.removals import GUARDS
from tests.simulation.scenario import simulate

# 327 is the first seed in which a revision is sent. In 29818, workers that lose a race store a queue's round.
QUICK_SEEDS = (*range(200), 327, 29818)
FAULTS = ["crash", "delay", "error", "lose", "outage", "repeat", "resend", "rival", "stall", "switch"]
ENDINGS = ["cancelled", "declined", "delivered", "failed", "missed", "skipped", "stopped", "unknown"]
PAGES = ("claims", "settles")
MUST_COME_UP = {
    *(f"fault: {name}" for name in (*FAULTS, "index lag")),
    *(f"entry: {name}" for name in (*ENDINGS, "skipped over_budget", "skipped precheck")),
    *(f"ring: {name}" for name in ("standing", "one_shot", "message", "sweep")),
    *(f"target: {name}" for name in ("200", "202", "refused", "timeout", "pulled")),
    *(f"outcome: {name}" for name in ("taken", "duplicate", "stale_generation")),
    *(f"clock: {name}" for name in ("ahead", "behind", "steps back")),
    *(f"machine: crash {when} a page of {what}" for when in ("before", "after") for what in PAGES),
    *(f"machine: lost a race in a page of {what}" for what in PAGES),
    *(f"machine: {name}" for name in ("at the limit", "call resumed", "claim refused after connecting")),
    *(f"triggers: {name}" for name in ("wakeful.hook", "wakeful.run", "events in order")),
    *(f"called by: {name}" for name in ("fire", "retry", "slow")),
    "crowd: waited for a turn",
    "fault: store away",
    "deleted a task",
    *(f"entry: skipped {name}" for name in ("snoozed", "skipped_by_person", "away")),
    "a pause ran out",
    "erased a task",
    "event given",
    "lost a race",
    "moved: task",
    "pushed",
    "sent a revision",
    "sent input",
    "sent input of a completed task",
}


@pytest.mark.slow
def test_the_promises_hold_under_every_kind_of_fault():
    seen = Counter()
    for seed in QUICK_SEEDS:
        result = simulate(seed)
        if result.failure:
            pytest.fail(result.report(), pytrace=False)
        seen += result.seen

    assert MUST_COME_UP - set(seen) == set()


@pytest.mark.parametrize("seed", [7, 41], ids=["on AWS", "on one machine"])
def test_a_seed_repeats_in_another_process(seed):
    command = [sys.executable, "-m", "tests.simulation", "--seed", str(seed)]
    environment = os.environ | {"PYTHONHASHSEED": "1"}
    done = subprocess.run(
        command, cwd=guards.ROOT, env=environment, capture_output=True, text=True, check=True
    )

    assert done.stdout.splitlines() == [*simulate(seed, trace=True).trace, f"Seed {seed} passes."]


@pytest.mark.parametrize("guard", GUARDS.values(), ids=GUARDS)
def test_each_guard_can_still_be_removed(guard):
    source = inspect.getsource(importlib.import_module(guard.module))

    patched = guard.removed_from(source)

    assert patched != source
    compile(patched, guard.module, "exec")


@pytest.mark.slow
def test_a_removed_guard_is_caught_with_its_seed(capsys):
    assert guards.main(["version-check", "--seeds", "50"]) == 0
    assert " breaks " in capsys.readouterr().out
