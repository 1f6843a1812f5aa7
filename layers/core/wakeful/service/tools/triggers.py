"""What a create or an update has to check and to write for the options `after` and `hook`."""

from dataclasses import field

from typing_extensions import TypedDict

from wakeful.domain.access import Act, refusal, require
from wakeful.domain.base.errors import Refusal, shown
from wakeful.domain.base.frozen import frozen
from wakeful.domain.base.text import Loss
from wakeful.domain.lifecycle.edits.log import with_new_hook_noted
from wakeful.domain.lifecycle.triggers.chains import require_no_circle
from wakeful.domain.people.person import Caller
from wakeful.domain.task.record import Task
from wakeful.domain.task.spec import Options
from wakeful.service.ports.ports import Ports
from wakeful.service.ports.store import Item, Put, Write
from wakeful.service.storage import keys
from wakeful.service.storage.records import decode_or_skip, get_item
from wakeful.service.storage.transactions import version_of
from wakeful.service.tasks.commit import find_item
from wakeful.service.tasks.followers import enlisting, leaving

HOOK_NOT_SHOWN_AGAIN = (
    "hookUrl was in the first answer only, and still works. If it is lost, call update_task with "
    "hook: true, which replaces it."
)
_OLD_HOOK_ENDS = Loss("The task's earlier hookUrl stops working.")


class HookShown(TypedDict, total=False):
    """The address of a hook that this call has made. It is a secret, and is shown only this once."""

    hookUrl: str


@frozen
class TriggerPlan:
    """A task with its triggers set up, and what has to be committed and answered with it."""

    task: Task
    writes: list[Write] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    shown: HookShown = field(default_factory=lambda: HookShown())


def plan_triggers(
    ports: Ports, caller: Caller, before: Task | None, task: Task, given: Options
) -> TriggerPlan:
    """Check and set up the triggers of a task that is being made, or changed from `before`.

    `given` is what the call itself said. Nothing is stored.
    """
    writes = _chain_writes(ports, caller, before, task)
    gets_hook = task.options.hook and (given.hook or before is None or not before.options.hook)
    if not gets_hook:
        return TriggerPlan(task, writes)
    # Imported here, so that the cold start of a create without a hook does not pay for it.
    from wakeful.service.delivery.hooks import new_hook

    # Setting it again leaves the options as they are, so no check of an edit has seen it.
    require(caller, Act.DIRECT, before)
    hook, url = new_hook(ports, ports.base_url or caller.base_url)
    warnings: list[str] = [_OLD_HOOK_ENDS] if task.hook is not None else []
    if before is not None and before.options.hook:
        task = with_new_hook_noted(before, task, ports.clock.now(), caller.person.id)
    return TriggerPlan(task.evolve(hook=hook), writes, warnings, {"hookUrl": url})


def _chain_writes(ports: Ports, caller: Caller, before: Task | None, task: Task) -> list[Write]:
    """Return the writes that move a task from the list of its old leader to that of its new one."""
    if task.options.after == (before.options.after if before else None):
        return []
    require(caller, Act.DIRECT, before)
    leader_id, old_leader_id = task.options.leader_id, before.options.leader_id if before else None
    writes: list[Write] = []
    if old_leader_id not in (None, leader_id):
        writes += leaving(find_item(ports, str(old_leader_id)), task.id)
    if leader_id is None:
        return writes
    if before is not None:
        # Two edits could each close half of a circle. Both write this item, so one has to look again.
        key = keys.chain_edits(caller.person.id)
        writes.append(Put(key, "", version_of(get_item(ports.store, key))))
    leader_item = _leader_for(ports, caller, task, leader_id)
    require_no_circle(task.id, leader_id, lambda task_id: decode_or_skip(Task, find_item(ports, task_id)))
    return [*writes, enlisting(ports, leader_item, task)]


def _leader_for(ports: Ports, caller: Caller, task: Task, leader_id: str) -> Item:
    """Read the task that another is to run after, and refuse one that it may not follow."""
    item = find_item(ports, leader_id)
    leader = decode_or_skip(Task, item)
    if item is None or leader is None or refusal(caller, Act.READ, leader) is not None:
        raise Refusal(
            "not_found", f"after: there is no task {shown(leader_id)}. list_my_tasks gives the ids."
        )
    if not {task.owner, leader.owner} <= set(caller.person.ids):
        raise Refusal("forbidden", "after: only the creator of both tasks may run one after the other.")
    if not leader.is_live:
        raise Refusal("conflict", f"after: {leader.id} is {leader.status}, and has no run to come.")
    return item
