"""The targets of the rows that are measured on one machine, and the figures in words."""

from collections.abc import Iterator
from statistics import median
from typing import NamedTuple

# By contender, the figures of each round.
Rounds = dict[str, list[dict]]


class Line(NamedTuple):
    """What was measured. A line without a target only informs."""

    figure: str
    target: str | None = None
    met: bool | None = None


def burst(rounds: Rounds) -> Iterator[Line]:
    yield _medians("runs a second", rounds, "runs", "{:.0f}")
    yield _ratio("runs", rounds, "runs", "APScheduler", least=1)
    yield _ratio("runs, the further aim", rounds, "runs", "APScheduler", least=1.3)
    if "DBOS" in rounds:
        yield _ratio("runs", rounds, "runs", "DBOS", least=3)
    yield _medians("creates a second", rounds, "creates", "{:.0f}")
    yield _ratio("creates", rounds, "creates", "APScheduler", least=0.76)
    if "release" in rounds:
        yield _ratio("creates", rounds, "creates", "release", least=1)


def slow(rounds: Rounds) -> Iterator[Line]:
    yield from _held(rounds)
    yield _ratio("last start", rounds, "last_start", "APScheduler", most=1.75)
    yield _ratio("the other run", rounds, "other_lateness", "APScheduler", most=0.2, theirs="last_start")
    most = max(each["megabytes"] for each in rounds["Wakeful"])
    yield Line(f"peak memory: {most:.0f} MB in the worst round", "at most 170 MB", most <= 170)


def growth(figures: dict) -> Iterator[Line]:
    yield from _held(figures["larger"])
    larger, smaller = figures["larger"]["Wakeful"], figures["smaller"]
    count, fewer = larger[0]["count"], smaller[0]["count"]
    once = min(each["delivered_once"] for each in larger)
    figure = f"{once:,} of {count:,} arrived once, and are delivered in history, in the worst round"
    yield Line(figure, "each", once == count)
    for words, field, form in ("last start", "last_start", "{:.2f} s"), ("memory", "megabytes", "{:.0f} MB"):
        ratios = [more[field] / less[field] for more, less in zip(larger, smaller, strict=True)]
        before, times = form.format(median(each[field] for each in smaller)), median(ratios)
        spread = f"rounds: {min(ratios):.2f} to {max(ratios):.2f}"
        figure = f"{words}: {times:.2f} x the {before} of {fewer:,} runs ({spread})"
        yield Line(figure, f"at most {count / fewer:.2f} x, as the count", times <= count / fewer)


def killed(rounds: Rounds) -> Iterator[Line]:
    def worst(field: str, name: str = "Wakeful") -> int:
        return max(each[field] for each in rounds[name])

    def total(field: str) -> int:
        return sum(each[field] for each in rounds["Wakeful"])

    for name, each in rounds.items():
        lost, repeated = (", ".join(str(one[field]) for one in each) for field in ("lost", "repeated"))
        yield Line(f"{name}, of {each[0]['count']:,} in each round: lost {lost}; repeated {repeated}")
    yield Line(
        f"of {total('approved')} approved runs, {total('approved_open')} were open at a kill,"
        f" and {total('unknown')} ended unknown, {total('unknown_unsent')} of them unsent"
    )
    yield Line(f"{total('lost')} lost", "none", not total("lost"))
    repeated = f"{worst('repeated')} repeated in the worst round"
    yield Line(repeated, "at most 128", worst("repeated") <= 128)
    if "DBOS" in rounds:
        yield Line(repeated, "fewer than DBOS", worst("repeated") < worst("repeated", "DBOS"))
    twice = total("approved_twice")
    # A kill that met no approved call has not tried the promise.
    target = "none, with some open at a kill"
    yield Line(f"{twice} approved runs sent twice", target, not twice and total("approved_open") > 0)


def stopped(figures: dict) -> Iterator[Line]:
    count, once, status = figures["count"], figures["delivered_once"], figures["exit_status"]
    yield Line(f"{figures['open']:,} calls open at SIGTERM", f"{count:,}", figures["open"] == count)
    after, due, delivered = figures["started_after"], figures["latecomers"], figures["latecomers_delivered"]
    figure = f"{after} started after it; of {due} that came due, {delivered} ran after the next start"
    yield Line(figure, "none; all", not after and delivered == due)
    yield Line(f"{once:,} answers recorded, and their runs not sent again", "each", once == count)
    ending = "still running" if status is None else f"exit status {status}"
    yield Line(f"{ending}, {figures['exit_seconds']:.1f} s after the answers", "exit status 0", status == 0)


def lateness(late: dict[str, float]) -> Iterator[Line]:
    figure = ", ".join(f"{name} {ms:.1f} ms" for name, ms in late.items())
    yield Line(figure, "p99 under 50 ms", late["p99"] < 50)


def scale(figures: dict[str, float]) -> Iterator[Line]:
    for work in ("create", "list", "fire"):
        yield Line(f"{work}: {figures[work]:.2f} x", "within 1.2 x", figures[work] <= 1.2)
    yield Line(f"{figures['megabytes']:.0f} MB", "under 150 MB", figures["megabytes"] < 150)


def _held(rounds: Rounds) -> Iterator[Line]:
    first = rounds["Wakeful"][0]
    yield Line(f"{first['count']:,} runs, each held {first['hold_seconds']:g} s")
    yield _medians("last start", rounds, "last_start", "{:.2f} s")
    yield _medians("the other run's lateness", rounds, "other_lateness", "{:.3f} s")
    yield _medians("peak memory", rounds, "megabytes", "{:.0f} MB")
    yield _medians("CPU until the last start", rounds, "cpu_seconds", "{:.2f} s")
    yield _medians("the receiver's CPU meanwhile", rounds, "receiver_cpu_seconds", "{:.2f} s")


def _medians(words: str, rounds: Rounds, field: str, form: str) -> Line:
    each = (f"{name} {form.format(median(one[field] for one in own))}" for name, own in rounds.items())
    return Line(f"{words}: {', '.join(each)}")


def _ratio(
    words: str,
    rounds: Rounds,
    field: str,
    peer: str,
    *,
    least: float | None = None,
    most: float | None = None,
    theirs: str | None = None,
) -> Line:
    """Hold the median of the rounds' ratios to one bound. `theirs` is the peer's field, if it differs."""
    pairs = zip(rounds["Wakeful"], rounds[peer], strict=True)
    ratios = [ours[field] / other[theirs or field] for ours, other in pairs]
    of = f"{peer}'s {theirs.replace('_', ' ')}" if theirs else peer
    figure = f"{words}: {median(ratios):.2f} x {of} (rounds: {min(ratios):.2f} to {max(ratios):.2f})"
    if least is not None:
        return Line(figure, f"at least {least} x", median(ratios) >= least)
    return Line(figure, f"at most {most} x", median(ratios) <= most)
