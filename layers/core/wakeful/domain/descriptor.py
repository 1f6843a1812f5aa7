"""What a target is sent."""

import json

from wakeful.domain.access import run_tier
from wakeful.domain.change import Facts, channel_of
from wakeful.domain.instants import iso
from wakeful.domain.prompt import prompt
from wakeful.domain.settle import lease_end
from wakeful.domain.task import Task
from wakeful.domain.values import Json
from wakeful.domain.views import last_result

PROTOCOL_VERSION = 1


def message_id(task: Task) -> str:
    """The `webhook-id`: one for each claim, however often it is sent."""
    return f"{task.run_id}-g{task.current.claim}"


def descriptor(task: Task, facts: Facts, base_url: str, token: str) -> Json:
    run, creator, room = task.current, facts.creator, task.room
    fields: Json = {
        "protocolVersion": PROTOCOL_VERSION,
        "runId": task.run_id,
        "taskId": task.id,
        "fireCount": run.number,
        "generation": run.claim,
        "attempt": run.failed_attempts + 1,
        "trigger": run.trigger,
        "scheduledFor": iso(run.scheduled_for),
        "firedAt": iso(facts.now),
        "timezone": task.schedule.timezone,
        "intent": None,
        # `approval` is the answer that was given here, never the option of that name.
        **task.options.model_dump(mode="json", exclude_none=True, exclude={"approval"}),
        "principal": {"id": creator.id, "name": creator.name, "tier": run_tier(task, creator)},
        "channelId": channel_of(task, facts),
        "room": room and room.as_json(),
        "previous": last_result(task, facts.last_summary),
        "memory": task.memory,
    }
    if preferences := creator.preferences.as_sparse_json():
        fields["preferences"] = preferences
    if run.answer is not None:
        state = json.loads(facts.texts.get(run.state, "null")) if run.state else None
        fields["approval"] = run.answer.as_json() | {"state": state}
    fields["prompt"] = prompt(fields, task, facts.now)
    url = f"{base_url}/v1/runs/{task.run_id}"
    fields["report"] = {"url": url, "token": token, "leaseUntil": iso(lease_end(facts))}
    return fields
