"""`python -m benchmarks [ROW ...]` measures the rows of docs/performance.md, each beside its target."""

import argparse
import json
import shutil
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from benchmarks import local, plot, scale, slow, stops, verdicts
from benchmarks.plan import Plan, release_python
from benchmarks.restate_server import find_server
from benchmarks.verdicts import Line

# The rows about calls in flight, which `calls` stands for.
CALLS = ("slow", "many", "tls", "burst", "killed", "stopped")
ROWS = (*CALLS, "lateness", "scale", "console", "aws", "cold-start")
PLOTS = {"burst": ("burst.png", plot.draw_burst), "slow": ("starts.png", plot.draw_starts)}
MARKS = {True: "met", False: "MISSED", None: ""}


def _aws() -> Iterator[tuple]:
    from benchmarks import aws_calls, aws_cost, aws_model, aws_slow

    calls, measured = aws_calls.steady_fire(), aws_cost.measure()
    cost = aws_cost.cost(measured)
    cases = aws_model.model(measured, aws_slow.measure())
    for case, model in cases.items():
        last, month = model["last_start_seconds"], model["month"]
        print(f"A million tasks, {case}: {model['binds']}, last start {last:.0f} s, ${month:.0f} a month")
    met = calls["calls"] <= 5 and not calls["scheduler"]
    yield f"{calls['calls']} calls, {calls['scheduler']} to Scheduler", "at most 5, and none", met
    yield f"${cost['per_million']:.2f} a million", "at most $12", cost["per_million"] <= 12
    yield f"${cost['idle_month']:.2f} a month when idle", "at most $1.25", cost["idle_month"] <= 1.25
    slow = cases[aws_model.TARGET_CASE]
    last, month = slow["last_start_seconds"], slow["month"]
    yield f"the last of 100,000 slow runs starts after {last:.0f} s", "at most 360 s", last <= 360
    yield f"${month:.0f} a month for a million slow daily tasks", "at most $750", month <= 750
    worker = sum(aws_slow.idle_worker_month().values())
    yield f"${worker:.2f} a month for an idle worker", "at most $2", worker <= 2


def _cold_start() -> Iterator[tuple]:
    if not (shutil.which("sam") and shutil.which("python3.13")):
        print("Not measured: it needs sam and python3.13 on PATH.")
        return
    from benchmarks.cold_start import cold_start

    figures = cold_start(counted=False)
    for case in ("api", "api_create", "fire"):
        figure = f"{case}: {figures[case]:.2f} x the bare {figures['bare_ms']:.0f} ms of CPU"
        yield figure, "at most 1.25 x", figures[case] <= 1.25


def _measure(row: str, plan: Plan, figures: dict[str, Any]) -> Iterable[tuple]:
    """Measure a row, add its raw figures to `figures`, and give its lines."""
    if row == "aws":
        return _aws()
    if row == "cold-start":
        return _cold_start()
    if row == "console":
        from benchmarks import console

        figures[row] = console.first_screens(plan)
        return console.verdicts(figures[row])
    rows: dict[str, tuple[Callable, Callable]] = {
        "slow": (slow.slow, verdicts.slow),
        "many": (slow.many, verdicts.growth),
        "tls": (slow.over_tls, verdicts.growth),
        "burst": (local.burst, verdicts.burst),
        "killed": (stops.killed, verdicts.killed),
        "stopped": (stops.stopped, verdicts.stopped),
        "lateness": (local.lateness, verdicts.lateness),
        "scale": (scale.scale, verdicts.scale),
    }
    measure, judge = rows[row]
    figures[row] = measure(plan)
    return judge(figures[row])


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    add = parser.add_argument
    add("rows", nargs="*", metavar="ROW", help=f"of {', '.join(ROWS)} (all); `calls` is the first six")
    add("--rounds", type=int, default=3, metavar="N", help="default: 3")
    add("--scale", type=float, default=1, metavar="FACTOR", help="multiply counts and holds, for a trial")
    add("--no-dbos", action="store_true", help="leave out DBOS, which takes longest")
    add("--restate", action="store_true", help="add Restate, default and tuned, after `make restate`")
    add("--release", type=Path, metavar="DIR", help="add another checkout of Wakeful, which has its .venv")
    add("--plots", type=Path, metavar="DIR", help="draw burst.png and starts.png there")
    add("--plot", type=Path, metavar="FILE", help="draw only the rounds of burst")
    add("--json", type=Path, metavar="FILE", help="save the raw figures")
    given = parser.parse_args()
    given.rows = [row for name in given.rows or ROWS for row in (CALLS if name == "calls" else [name])]
    if unknown := set(given.rows) - set(ROWS):
        parser.error(f"there is no row {min(unknown)}. There are: {', '.join(ROWS)}")
    if given.rounds < 1 or not 0 < given.scale <= 1:
        parser.error("--rounds must be 1 or more, and --scale above 0 and at most 1")
    if given.restate and not find_server():
        parser.error("--restate: its server is not installed. Run `make restate`")
    if given.release and not release_python(given.release).exists():
        parser.error(f"--release: there is no {release_python(given.release)}. Run `make install` there")
    if given.json and not given.json.parent.is_dir():
        parser.error(f"--json: there is no folder {given.json.parent}")
    return given


def main() -> None:
    given = _arguments()
    plan = Plan(given.rounds, given.scale, not given.no_dbos, given.restate, given.release)
    if plan.scale != 1:
        print("This is a trial at a smaller size. The targets are meant for the full one.")
    figures: dict[str, Any] = {}
    for row in given.rows:
        print(f"\n{row}", flush=True)
        began = time.monotonic()
        for each in _measure(row, plan, figures):
            figure, target, met = Line(*each)
            print(f"  {MARKS[met]:6}  {figure}" + (f"  [{target}]" if target else ""), flush=True)
        print(f"  {'':6}  The row took {time.monotonic() - began:.0f} s.", flush=True)
        # After each row, so that one that breaks off does not take the others' figures with it.
        if given.json:
            given.json.write_text(json.dumps(figures))
        if given.plots and row in PLOTS:
            given.plots.mkdir(parents=True, exist_ok=True)
            name, draw = PLOTS[row]
            draw(figures[row], given.plots / name)
        if given.plot and row == "burst":
            plot.draw_burst(figures[row], given.plot)


main()
