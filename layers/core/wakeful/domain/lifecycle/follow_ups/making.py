"""Which run may make a follow-up, what that takes from the run's task, and how it is counted."""

from collections.abc import Collection

from pydantic.alias_generators import to_camel

from wakeful.domain.access import Act, not_for_a_run, refusal
from wakeful.domain.base.errors import Refusal
from wakeful.domain.lifecycle.change import Change, Facts, add_inbox_item, permissions_of
from wakeful.domain.lifecycle.follow_ups.binding import follow_ups_left, is_cut_off, slot_of
from wakeful.domain.people.permissions import Permissions, narrowed
from wakeful.domain.people.person import Caller
from wakeful.domain.task.follow_ups import MAX_FOLLOW_UPS, FollowUps, Maker
from wakeful.domain.task.record import Task
from wakeful.domain.task.run import run_id
from wakeful.domain.task.spec import LABELS, NO_OPTIONS, Options

# The options that the run chooses, and those that come from its task. Any other is refused, so a new
# option is closed to runs until it is named here.
_CHOSEN = frozenset(
    {"title", "intent", "handler", "args", "until", "skills"}
    | {"dedicated_room", "busy_policy", "max_late_seconds", "max_runs"}
)
_INHERITED = LABELS | {
    "target",
    "approval",
    "approvers",
    "may",
    "connectors",
    "model_tier",
    "max_steps",
    "notifiers",
    "urgent",
    "budget",
}
# The counts live on the task item. Only the slots with an open follow-up have one, so this is seldom met.
MAX_SLOTS_COUNTED = 500


def require_to_follow_up(caller: Caller, task: Task, facts: Facts) -> None:
    """Refuse unless the caller is this task's unfinished run, and that has the permission `schedule`."""
    is_own = task.owner in caller.person.ids and refusal(caller, Act.READ, task) is None
    if not is_own or permissions_of(task, facts).schedule != "allow":
        raise not_for_a_run()
    if task.run is None or task.run_id != caller.run_id or task.run.must_ask or is_cut_off(task, facts):
        raise Refusal("forbidden", "Wakeful-Run: only a run that is under way may schedule a follow-up.")


def require_room_for_one(task: Task, facts: Facts) -> None:
    """Refuse a follow-up of a slot that has had all of its own."""
    if follow_ups_left(task, facts) <= 0:
        raise Refusal(
            "limit",
            f"At most {MAX_FOLLOW_UPS} follow-ups may descend from one slot, and this run may make no more. "
            "Do the work now, or say in your result what is left.",
        )


def options_of_follow_up(given: Options, parent: Options) -> tuple[Options, list[str]]:
    """Return a follow-up's options, and a warning for those that the run asked for and does not get.

    The run may narrow the approval, the permissions and the connectors, and widen nothing.
    """
    stated = given.given()
    if closed := [to_camel(name) for name in stated.keys() - _CHOSEN - _INHERITED if stated[name]]:
        raise Refusal("forbidden", f"{min(closed)}: a follow-up cannot have this. Leave it out.")
    connectors = parent.connectors
    if given.connectors is not None:
        connectors = tuple(each for each in given.connectors if connectors is None or each in connectors)
    options = NO_OPTIONS.evolve(
        **{name: getattr(given, name) for name in _CHOSEN},
        **{name: getattr(parent, name) for name in _INHERITED},
    )
    options = options.evolve(
        approval=given.approval if given.needs_approval else parent.approval,
        may=narrowed(parent.may, given.may),
        connectors=connectors,
        # The budget in force is always the present one of the chain's first task.
        budget=None,
    )
    refused = [
        to_camel(name)
        for name, value in stated.items()
        if name in _INHERITED and not _holds(value, getattr(options, name))
    ]
    warning = f"A follow-up takes these from its task, so yours were not used: {', '.join(refused)}."
    return options, [warning] if refused else []


def _holds(asked: object, got: object) -> bool:
    """Say whether an option came out as it was asked for. Of permissions, only the stated ones count."""
    if isinstance(asked, Permissions) and isinstance(got, Permissions):
        return got.under(asked) == got
    return asked == got or (got is None and asked in ("never", False))


def as_follow_up(new: Task, parent: Task, inherited: dict[str, object]) -> Task:
    """Bind a new task to the run that makes it, and give it the `inherited` options."""
    if not new.is_one_shot:
        raise Refusal("forbidden", 'schedule: a run may schedule only a one-shot, such as "in 2 hours".')
    return new.evolve(
        options=new.options.evolve(**inherited),
        owner=parent.owner,
        tier=parent.tier,
        editor_tier=parent.editor_tier,
        # A run that follows a peer's words cannot reach the creator's connections through a follow-up.
        set_by_peers=("intent",) if parent.set_by_peers else (),
        made_in_private=parent.made_in_private,
        makers=(*parent.makers, Maker(task_id=parent.id, number=parent.current.number)),
    )


def mark_as_maker(task: Task) -> Change:
    """Note that the task has follow-ups. It is always written, so that a run which has ended makes none."""
    return Change(task.evolve(follow_ups=task.follow_ups or FollowUps()))


def count_follow_up(first: Task, facts: Facts, parent: Task, still_open: Collection[int]) -> Change:
    """Count a follow-up of `parent`'s run on the chain's first task, and tell the person of the last one.

    `still_open` are the slots that have an open follow-up. The others can make no more, and are forgotten.
    """
    slot, kept = slot_of(parent), first.follow_ups or FollowUps()
    running = first.run.number if first.run else None
    counts = {each: count for each, count in kept.counts if each in still_open or each in (slot, running)}
    counts[slot] = counts.get(slot, 0) + 1
    if len(counts) > MAX_SLOTS_COUNTED:
        raise Refusal("limit", f"{MAX_SLOTS_COUNTED} runs of this task have follow-ups that are still open.")
    first = first.evolve(follow_ups=kept.evolve(counts=tuple(counts.items())))
    if counts[slot] < MAX_FOLLOW_UPS:
        return Change(first)
    text = (
        f"One run of this task has led to {MAX_FOLLOW_UPS} follow-ups, which is the limit, so it can "
        "schedule no more. Cancelling the task also ends those that are still to come."
    )
    return add_inbox_item(first, facts, "notice", text, run_id=run_id(first.id, slot))
