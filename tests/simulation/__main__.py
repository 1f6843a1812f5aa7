"""Runs seeds of the simulation, and prints the trace of the first that fails."""

import argparse
import gc
import os
import sys
import time
from collections import Counter
from multiprocessing import Pool

from tests.simulation.scenario import simulate

PROGRESS_EVERY = 1000


def _timed(seed):
    began = time.process_time()
    return simulate(seed), time.process_time() - began


def _positive(text):
    if not text.isdigit() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"must be a whole number of at least 1, not {text!r}")
    return int(text)


def run_one(seed):
    result = simulate(seed, trace=True)
    print(*result.trace, sep="\n")
    print(f"Seed {seed} breaks {result.failure}" if result.failure else f"Seed {seed} passes.")
    return bool(result.failure)


def run_many(seeds, jobs, *, show_counts):
    seen, failed, cpu_seconds = Counter(), [], 0
    with Pool(jobs, initializer=gc.freeze) as pool:
        for done, (result, seconds) in enumerate(pool.imap(_timed, seeds, chunksize=10), 1):
            seen += result.seen
            cpu_seconds += seconds
            if result.failure:
                brief = f"Seed {result.seed} breaks {result.failure.splitlines()[0]}"
                print(brief if failed else result.report(), flush=True)
                failed.append(result.seed)
            if done % PROGRESS_EVERY == 0 and done < len(seeds):
                print(f"{done:,} seeds, {len(failed)} failed", file=sys.stderr, flush=True)
    if show_counts:
        print(*(f"{number:>10,}  {name}" for name, number in sorted(seen.items())), sep="\n")
    each_ms = 1000 * cpu_seconds / len(seeds)
    print(f"{len(seeds) - len(failed):,} of {len(seeds):,} seeds pass, at {each_ms:.0f} ms of CPU each.")
    return bool(failed)


def main(argv=None):
    parser = argparse.ArgumentParser(prog="python -m tests.simulation", description=__doc__)
    parser.add_argument("--seeds", type=_positive, default=200, help="how many to run (200)")
    parser.add_argument("--first", type=int, default=0, help="the first of them (0)")
    parser.add_argument("--seed", type=int, help="run only this one, and print its whole trace")
    parser.add_argument("--jobs", type=_positive, default=os.cpu_count(), help="processes (one a core)")
    parser.add_argument("--counts", action="store_true", help="say how often each fault and ending came up")
    given = parser.parse_args(argv)
    if given.seed is not None:
        return int(run_one(given.seed))
    return int(run_many(range(given.first, given.first + given.seeds), given.jobs, show_counts=given.counts))


if __name__ == "__main__":
    sys.exit(main())
