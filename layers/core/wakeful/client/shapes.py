"""The types of arguments and answers. Both are plain dicts, and answers keep the API's spelling.

`api.answers` describes the same answers for OpenAPI, by the domain's models. These are JSON as it arrives,
and import neither those nor pydantic. A test holds the two to the same fields.
"""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, NotRequired, TypedDict

Json = dict[str, Any]
Status = Literal["active", "paused", "failed", "completed", "cancelled"]


class TaskArguments(TypedDict, total=False):
    title: str
    intent: str
    schedule: str | Mapping[str, Any]
    template: str
    approval: Literal["never", "before-action"]
    target: str
    handler: str
    args: Mapping[str, Any]
    dedicated_room: Literal["auto", "yes", "no"]
    purpose: str
    continuation_token: str
    metadata: Mapping[str, Any]
    until: str
    busy_policy: Literal["queue", "skip"]
    max_late_seconds: int
    notifiers: Sequence[str]
    max_runs: int
    precheck: Mapping[str, Any]
    events: Sequence[str]
    may: Mapping[str, Any]
    budget: Mapping[str, float]
    skills: Sequence[str]
    connectors: Sequence[str]
    model_tier: Literal["fast", "balanced", "reasoning"]
    max_steps: int
    request_id: str


class TaskFilter(TypedDict, total=False):
    status: Sequence[Status]
    query: str
    purpose: str
    continuation_token: str
    limit: int


class PreferenceArguments(TypedDict, total=False):
    timezone: str
    language: str
    agent_name: str
    user_name: str
    tone: str
    formality: str
    custom_instructions: str
    clear: Sequence[str]


class Summary(TypedDict):
    taskId: str
    title: str
    status: Status
    schedule: str
    nextRunAt: str | None
    nextRunLocal: str | None
    createdBy: Json
    approval: str
    awaitingApprovalSince: NotRequired[str]
    approvalId: NotRequired[str]


class Updated(Summary):
    warnings: list[str]


class Created(Updated):
    note: str
    existing: NotRequired[bool]


class Task(Summary):
    intent: str | None
    spec: Json
    timezone: str
    channelId: str | None
    createdAt: str
    fireCount: int
    lastRunAt: str | None
    lastResult: Json | None
    consecutiveFailures: int
    changes: list[Json]
    purpose: NotRequired[str | None]
    continuationToken: NotRequired[str | None]
    metadata: NotRequired[Json | None]


class Preview(TypedDict):
    nextRuns: list[str]
    nextRunsLocal: list[str]
    schedule: str
    problems: list[str]
    warnings: list[str]
    note: str


class Started(TypedDict):
    taskId: str
    runId: str
    existing: NotRequired[bool]


class Resolved(TypedDict):
    taskId: str
    runId: str
    outcome: str


class HistoryEntry(TypedDict):
    runId: str
    status: str
    reason: str | None
    trigger: str
    scheduledFor: str
    startedAt: str | None
    endedAt: str | None
    attempts: int
    attemptLog: list[Json]
    summary: str | None
    costUsd: float | None
    usage: Json | None
    count: int


class InboxItem(TypedDict):
    id: str
    kind: Literal["result", "approval", "question", "resolved", "notice"]
    taskId: str | None
    runId: str | None
    approvalId: str | None
    title: str
    text: str
    at: str
    read: bool
    channelId: str | None
    room: Json | None
    nextSteps: list[str]
    suggestedRoutine: Any
    purpose: str | None
    continuationToken: str | None
    metadata: Json | None
    push: NotRequired[Json]
    pushes: NotRequired[dict[str, Json]]


class TaskPage(TypedDict):
    tasks: list[Summary]
    count: int
    cursor: str | None
    warnings: NotRequired[list[str]]


class RunPage(TypedDict):
    runs: list[HistoryEntry]
    cursor: str | None


class InboxPage(TypedDict):
    items: list[InboxItem]
    cursor: str | None


class Run(TypedDict):
    """A descriptor."""

    protocolVersion: int
    runId: str
    taskId: str
    fireCount: int
    generation: int
    attempt: int
    trigger: Literal["schedule", "manual", "event"]
    scheduledFor: str
    firedAt: str
    timezone: str
    title: str
    intent: str | None
    prompt: str
    principal: Json
    channelId: str | None
    room: Json | None
    previous: Json | None
    memory: Any
    permissions: Json
    report: Json
    handler: NotRequired[str]
    args: NotRequired[Json]
    purpose: NotRequired[str]
    continuationToken: NotRequired[str]
    metadata: NotRequired[Json]
    approval: NotRequired[Json]
    events: NotRequired[list[Json]]
    finding: NotRequired[Any]
    preferences: NotRequired[Json]
    budget: NotRequired[Json]
    target: NotRequired[str]
    until: NotRequired[str]
    dedicatedRoom: NotRequired[str]
    busyPolicy: NotRequired[str]
    maxLateSeconds: NotRequired[int]
    maxRuns: NotRequired[int]
    notifiers: NotRequired[list[str]]
    precheck: NotRequired[Json]
    eventCount: NotRequired[int]
    may: NotRequired[Json]
    skills: NotRequired[list[str]]
    skillTexts: NotRequired[list[Json]]
    connectors: NotRequired[list[str]]
    connections: NotRequired[list[Json]]
    modelTier: NotRequired[str]
    maxSteps: NotRequired[int]


class Outcome(TypedDict, total=False):
    kind: Literal["delivered", "skipped", "stop", "failed", "retry", "busy", "ask"]
    summary: str
    reason: str
    error: str
    acted: Literal["yes", "maybe"]
    memory: Any
    nextSteps: Sequence[str]
    suggestedRoutine: Any
    reschedule: Json
    delayMs: float
    question: str
    proposal: bool
    state: Any
    costUsd: float
    usage: Json
