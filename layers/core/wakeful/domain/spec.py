"""What a caller may say about a task. One model serves create, preview, update, templates and `spec`."""

from typing import Annotated, Any, Literal

from pydantic import ConfigDict, Field

from wakeful.domain.fields import NUMBER, ThreadToken, trimmed
from wakeful.domain.schedule import ScheduleInput
from wakeful.domain.text import at_most_kb
from wakeful.domain.values import Json, Value

DEFAULT_MAX_LATE_SECONDS = 43_200

Named = Annotated[str, trimmed(64)]
RequestId = Annotated[str, trimmed(256)]


class Options(Value):
    """All of a task's arguments but its schedule. None is "not given"."""

    title: Annotated[str, trimmed(120)] | None = Field(None, description="Short name.")
    intent: Annotated[str, trimmed(8000)] | None = Field(
        None, description="What to do, complete in itself: the run will not see this conversation."
    )
    approval: Literal["never", "before-action"] | None = Field(
        None, description="before-action: ask the person before each run."
    )
    target: Named | None = Field(None, description="What runs it. inbox: a plain reminder.")
    handler: Named | None = Field(None, description="In place of intent: a handler of the target.")
    args: Annotated[Json, at_most_kb(16)] | None = Field(None, description="The handler's JSON.")
    dedicated_room: Literal["auto", "yes", "no"] | None = None
    purpose: Annotated[str, trimmed(240)] | None = None
    continuation_token: ThreadToken | None = None
    metadata: Annotated[Json, at_most_kb(4)] | None = None
    until: Annotated[str, trimmed(1000)] | None = Field(None, description="Stop condition, in words.")
    busy_policy: Literal["queue", "skip"] | None = None
    max_late_seconds: Annotated[int, Field(ge=300, le=366 * 86_400), NUMBER] | None = None
    notifiers: Annotated[tuple[Named, ...], Field(max_length=5)] | None = None
    max_runs: Annotated[int, Field(ge=1, le=1_000_000), NUMBER] | None = Field(
        None, description="Complete after this many runs."
    )

    @property
    def needs_approval(self) -> bool:
        return self.approval == "before-action"

    @property
    def late_limit_seconds(self) -> int:
        return self.max_late_seconds or DEFAULT_MAX_LATE_SECONDS

    def given(self) -> dict[str, Any]:
        return {name: value for name in Options.model_fields if (value := getattr(self, name)) is not None}

    def differs(self, other: "Options", names: frozenset[str]) -> bool:
        return any(getattr(self, name) != getattr(other, name) for name in names)


class TaskSpec(Options):
    model_config = ConfigDict(extra="forbid")

    schedule: ScheduleInput | None = None


class CreateTask(TaskSpec):
    request_id: RequestId | None = None


# The host's own marks on a task. They go out with each run and inbox item, and models never see them.
LABELS = frozenset({"purpose", "continuation_token", "metadata"})
# What a run would do. An approval holds for one value of these.
ACTION = frozenset({"intent", "handler", "args", "target", "until"})
# What only the creator or an admin may change.
DIRECTION = ACTION | {"approval", "notifiers", "continuation_token", "metadata"}
