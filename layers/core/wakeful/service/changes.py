"""The tools that change a task."""

from collections.abc import Callable

from wakeful.domain import approval, commands, views
from wakeful.domain.access import Act, require
from wakeful.domain.change import Change, Facts
from wakeful.domain.drafts import edited
from wakeful.domain.instants import epoch
from wakeful.domain.people import Caller
from wakeful.domain.quotas import HOUR_SECONDS, ManualRuns
from wakeful.domain.spec import DIRECTION, TaskSpec
from wakeful.domain.task import Task
from wakeful.domain.values import Json
from wakeful.service import keys
from wakeful.service.commits import until_committed, version_of
from wakeful.service.creation import drafted, expanded
from wakeful.service.ports import Ports
from wakeful.service.records import decode_or_skip, encode
from wakeful.service.repeats import Earlier, Receipt, fingerprint_of, request_key
from wakeful.service.store import Put
from wakeful.service.tasks import apply, commit, load

StatusCommand = Callable[[Task, Facts, str, str | None], Change]


def change_status(
    ports: Ports, caller: Caller, task_id: str, command: StatusCommand, act: Act, reason: str | None
) -> Json:
    def decide(task: Task, facts: Facts) -> Change:
        require(caller, act, task)
        return command(task, facts, caller.person.id, reason)

    loaded, _ = apply(ports, task_id, decide)
    return views.summary(loaded.task, loaded.facts.creator)


def update_task(ports: Ports, caller: Caller, task_id: str, spec: TaskSpec, clear: tuple[str, ...]) -> Json:
    warnings: list[str] = []
    spec = expanded(ports, spec)

    def decide(task: Task, facts: Facts) -> Change:
        require(caller, Act.CHANGE, task)
        task.require("update")
        options = edited(task.options, spec, clear)
        if options.differs(task.options, DIRECTION):
            require(caller, Act.DIRECT, task)
        made, _ = drafted(ports, caller, options, spec, facts.now, task)
        warnings[:] = made.warnings
        return commands.update(task, facts, caller.person, made.options, made.schedule)

    loaded, _ = apply(ports, task_id, decide)
    if loaded.task.status in ("paused", "failed"):
        warnings.append(f"The task is {loaded.task.status}, and will not run until you call resume_task.")
    return views.summary(loaded.task, loaded.facts.creator) | {"warnings": warnings}


def run_task_now(ports: Ports, caller: Caller, task_id: str, request_id: str | None) -> Json:
    fingerprint = fingerprint_of(caller, "run_task_now", {"taskId": task_id})
    keyed = request_key(caller, request_id)

    def attempt() -> Json:
        # The task first: a run that an equal call starts meanwhile is then also found as a repeat.
        loaded = load(ports, task_id)
        require(caller, Act.DIRECT, loaded.task)
        request = Earlier(keyed, ports.store.get([keyed]).get(keyed), ports.clock.now()) if keyed else None
        if request and (receipt := request.same_call(fingerprint)):
            return {"taskId": task_id, "runId": receipt.run_id, "existing": True}
        change = commands.run_now(loaded.task, loaded.facts, caller.person.id)
        receipt = Receipt(fingerprint=fingerprint, task_id=task_id, run_id=change.task.run_id)
        commit(
            ports,
            loaded,
            change,
            [_one_more(ports, caller, loaded.facts), *([request.write(receipt)] if request else [])],
        )
        return {"taskId": task_id, "runId": receipt.run_id}

    return until_committed(attempt)


def _one_more(ports: Ports, caller: Caller, facts: Facts) -> Put:
    key = keys.manual_runs(caller.person.id)
    item = ports.store.get([key]).get(key)
    so_far = decode_or_skip(ManualRuns, item) or ManualRuns()
    counted = so_far.plus_one(facts.now, facts.settings.max_manual_runs_per_hour)
    return Put(key, encode(counted), version_of(item), expires_at=epoch(facts.now) + 2 * HOUR_SECONDS)


def resolve_approval(
    ports: Ports, caller: Caller, task_id: str, outcome: str, note: str | None, approval_id: str | None
) -> Json:
    def decide(task: Task, facts: Facts) -> Change:
        require(caller, Act.DIRECT, task)
        return approval.resolve(
            task,
            facts,
            by=caller.person.id,
            approved=outcome == "approved",
            note=note,
            approval_id=approval_id,
        )

    _, change = apply(ports, task_id, decide)
    return {"taskId": task_id, "runId": change.inbox[0].run_id, "outcome": outcome}
