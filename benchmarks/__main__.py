"""`python -m benchmarks [ROW ...]` measures the rows of docs/performance.md, each beside its target."""

import argparse
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median

from benchmarks import local, scale

# What was measured, the target in words, and whether it is met.
Line = tuple[str, str, bool]


def _burst(plot: Path | None) -> Iterator[Line]:
    figures = local.burst()
    if plot:
        from benchmarks.plot import draw

        draw(figures, plot)
    for work, targets in ("runs", {"APScheduler": 1, "DBOS": 3}), ("creates", {"APScheduler": 1}):
        rates = figures[work]
        print(f"{work} a second:", ", ".join(f"{name} {median(each):.0f}" for name, each in rates.items()))
        for peer, least in targets.items():
            ratios = [ours / theirs for ours, theirs in zip(rates["Wakeful"], rates[peer], strict=True)]
            figure = f"{work}: {median(ratios):.2f} x {peer} (rounds: {min(ratios):.2f} to {max(ratios):.2f})"
            yield figure, f"at least {least} x", median(ratios) >= least


def _killed() -> Iterator[Line]:
    figures = local.killed()
    ours, words = (
        figures["Wakeful"],
        (f"{name} loses {n['lost']}, repeats {n['repeated']}" for name, n in figures.items()),
    )
    met = ours["lost"] == 0 and ours["repeated"] < figures["DBOS"]["repeated"]
    yield "; ".join(words), "none lost, fewer repeats than DBOS", met


def _lateness() -> Iterator[Line]:
    late = local.lateness()
    yield ", ".join(f"{name} {ms:.1f} ms" for name, ms in late.items()), "p99 under 50 ms", late["p99"] < 50


def _scale() -> Iterator[Line]:
    figures = scale.scale()
    megabytes = figures.pop("megabytes")
    yield from ((f"{work}: {ratio:.2f} x", "within 1.2 x", ratio <= 1.2) for work, ratio in figures.items())
    yield f"{megabytes:.0f} MB", "under 150 MB", megabytes < 150


def _aws() -> Iterator[Line]:
    from benchmarks import aws_calls, aws_cost, aws_model

    calls, measured = aws_calls.steady_fire(), aws_cost.measure()
    cost = aws_cost.cost(measured)
    for case, model in aws_model.model(measured).items():
        last, month = model["last_start_seconds"], model["month"]
        print(f"A million tasks, {case}: {model['binds']}, last start {last:.0f} s, ${month:.0f} a month")
    met = calls["calls"] <= 5 and not calls["scheduler"]
    yield f"{calls['calls']} calls, {calls['scheduler']} to Scheduler", "at most 5, and none", met
    yield f"${cost['per_million']:.2f} a million", "at most $12", cost["per_million"] <= 12
    yield f"${cost['idle_month']:.2f} a month when idle", "at most $1", cost["idle_month"] <= 1


def _cold_start() -> Iterator[Line]:
    if not (shutil.which("sam") and shutil.which("python3.13")):
        print("Not measured: it needs sam and python3.13 on PATH.")
        return
    from benchmarks.cold_start import cold_start

    for layer, figures in cold_start(counted=False).items():
        for case in ("api", "api_create", "fire"):
            figure = (
                f"{case}, layer {layer}: {figures[case]:.2f} x the bare {figures['bare_ms']:.0f} ms of CPU"
            )
            yield figure, "at most 1.25 x", figures[case] <= 1.25


def main() -> None:
    rows: dict[str, Callable[[], Iterator[Line]]] = {
        "burst": lambda: _burst(given.plot),
        "killed": _killed,
        "lateness": _lateness,
        "scale": _scale,
        "aws": _aws,
        "cold-start": _cold_start,
    }
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"of {', '.join(rows)} (all)")
    parser.add_argument("--plot", type=Path, metavar="FILE", help="draw the rounds of burst")
    given = parser.parse_args()
    if unknown := set(given.rows) - rows.keys():
        parser.error(f"there is no row {min(unknown)}. There are: {', '.join(rows)}")
    for name in given.rows or rows:
        print(f"\n{name}", flush=True)
        for figure, target, met in rows[name]():
            print(f"  {'met   ' if met else 'MISSED'}  {figure}  [{target}]", flush=True)


main()
