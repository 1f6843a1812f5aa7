"""What a run may spend, what it is charged, and the gate that skips it when the money is gone."""

from typing import TYPE_CHECKING, Literal

from wakeful.domain.base.money import micros, month_of, usd
from wakeful.domain.lifecycle.change import Change, Facts, add_inbox_item, set_fields
from wakeful.domain.lifecycle.endings import abandon_run, end_run
from wakeful.domain.lifecycle.follow_ups.binding import first_of_chain
from wakeful.domain.task.record import Spend, Task
from wakeful.domain.task.run import Ending
from wakeful.domain.task.spec import Budget

if TYPE_CHECKING:
    from wakeful.domain.lifecycle.outcome import Outcome

OVER_BUDGET = "over_budget"

# The task's month, its creator's month, and the one run.
SpendLimit = Literal["task", "person", "run"]


def budget_of(task: Task, facts: Facts) -> Budget | None:
    """Return the budget that is in force for the task."""
    own = first_of_chain(task, facts).options.budget
    if facts.target is None or facts.target.kind != "agent":
        return own
    # With the built-in agent Wakeful itself spends the money, so the deployment's default fills in any
    # limit that the task leaves out.
    return facts.settings.default_budget.under(own) if own else facts.settings.default_budget


def spent_this_month(task: Task, month: str) -> int:
    spend = task.spend
    if spend is None:
        return 0
    if spend.month == month:
        return spend.micros
    return spend.before[1] if spend.before and spend.before[0] == month else 0


def charge(task: Task, facts: Facts, cost: int) -> Change:
    """Add a cost, in millionths of a dollar, to what the task and its creator have spent this month."""
    if not cost:
        return Change(task)
    month, old = month_of(facts.now), task.spend
    before = old and (old.before if old.month == month else (old.month, old.micros))
    spend = Spend(month=month, micros=spent_this_month(task, month) + cost, before=before)
    # A task that spends is running again, so the person is told again the next time that it is skipped.
    return Change(task.evolve(spend=spend, told_over_budget=None), spent_micros=cost)


def warnings_for_no_cost(task: Task, facts: Facts, outcome: "Outcome") -> tuple[str, ...]:
    """Warn if a worker has done a run that has a budget, and has not said what it cost."""
    is_done = outcome.kind in ("delivered", "skipped", "stop")
    has_cost = outcome.cost_usd is not None or task.current.cost_micros is not None
    if not is_done or has_cost or facts.target is None or not facts.target.is_pulled:
        return ()
    if not micros_left(task, facts):
        return ()
    return ("the run reported no costUsd, so no budget has counted it.",)


def micros_left(task: Task, facts: Facts) -> dict[SpendLimit, int]:
    """Return what the task's run may still spend under each limit that applies to it."""
    budget = budget_of(task, facts)
    if budget is None and facts.settings.usd_per_person_per_month is None:
        return {}
    payer = first_of_chain(task, facts)
    limits: dict[SpendLimit, tuple[float | None, int]] = {
        "task": (budget.usd_per_month if budget else None, spent_this_month(payer, month_of(facts.now))),
        "person": (facts.settings.usd_per_person_per_month, facts.person_spent),
        "run": (budget.usd_per_run if budget else None, task.current.cost_micros or 0),
    }
    return {name: micros(most) - spent for name, (most, spent) in limits.items() if most is not None}


def usd_left(task: Task, facts: Facts) -> float | None:
    """Return what the run may still spend under its tightest limit, or None if no limit applies."""
    left = micros_left(task, facts)
    return usd(max(min(left.values()), 0)) if left else None


def budget_gate(task: Task, facts: Facts) -> Change | None:
    """Skip the run if its task's or its creator's month is spent, and fail it if its own budget is.

    The person is told once a month, and not for each run that is skipped.
    """
    # A plain reminder costs nothing.
    if facts.target is None:
        return None
    spent = next((name for name, left in micros_left(task, facts).items() if left <= 0), None)
    if spent is None:
        return None
    if spent == "run":
        return end_run(task, facts, Ending.FAILED, f"{OVER_BUDGET}: the run has spent its usdPerRun")
    change, month = Change(task), month_of(facts.now)
    if task.told_over_budget != month:
        whose = "This task's budget" if spent == "task" else "Your budget for all tasks"
        text = f"{whose} for {month} is spent. Runs are skipped until it is raised, or next month (UTC)."
        change = add_inbox_item(task, facts, "notice", text, run_id=task.run_id)
        change = change.then(set_fields, told_over_budget=month)
    return change.then(abandon_run, facts, Ending.SKIPPED, OVER_BUDGET)
