"""What a caller may say about a task. One model serves create, preview, update, templates and `spec`.

Each option is declared here once, with its type and its `OptionRules`. Access, approvals, the tool schemas,
OpenAPI and the client's types all follow from that. CONTRIBUTING.md has the recipe for a new one.
"""

from collections.abc import Iterable
from typing import Annotated, Any, Literal

from pydantic import ConfigDict, Field, StringConstraints

from wakeful.domain.base.instants import YEAR_SECONDS
from wakeful.domain.base.text import at_most_kb
from wakeful.domain.base.values import Input, Json, Value
from wakeful.domain.fields import NUMBER, Name, ThreadToken, trimmed
from wakeful.domain.people.permissions import Permissions
from wakeful.domain.schedule import ScheduleInput
from wakeful.domain.task.option_rules import Editor, OptionRules, declared_rules
from wakeful.domain.task.triggers import After, EventMode

DEFAULT_MAX_LATE_SECONDS = 43_200

Named = Annotated[str, trimmed(64)]
RequestId = Annotated[str, trimmed(256)]
EventName = Annotated[
    str, StringConstraints(strip_whitespace=True, pattern=r"^[A-Za-z0-9][A-Za-z0-9_.:/-]{0,99}$")
]

# The built-in target. A task that has it is a plain reminder: its intent is the result.
INBOX = "inbox"
# The event by which Wakeful reports errors to the tasks of an owner.
ERROR_EVENT = "wakeful.error"


class Budget(Input):
    """The most that a task may spend, in one run and in one UTC month."""

    usd_per_run: Annotated[float, Field(ge=0.000001, le=5), NUMBER] | None = None
    usd_per_month: Annotated[float, Field(ge=0.000001, le=200), NUMBER] | None = None


class PrecheckUse(Input):
    """The registered precheck that a task uses, and what the task passes to it."""

    name: Name = Field(description="From list_task_options.")
    args: Annotated[Json, at_most_kb(4)] | None = Field(
        None, description="Watch: url, css/select/feed, below."
    )
    script: Annotated[str, at_most_kb(16)] | None = None

    @property
    def wakes_once_for_each(self) -> bool:
        """Whether this, as a watch, wakes once for a feed's entry or a limit, even if the run then skips."""
        args = self.args or {}
        return bool(args.get("feed")) or args.get("below") is not None or args.get("above") is not None


class Options(Value):
    """All of a task's arguments except its schedule. None means that the option was not given."""

    title: Annotated[
        Annotated[str, trimmed(120)] | None,
        OptionRules(editor=Editor.PEER, voids_approval=False, personal_text=True, offered="always"),
    ] = Field(None, description="Short name.")
    intent: Annotated[
        Annotated[str, trimmed(8000)] | None,
        OptionRules(editor=Editor.TRUSTED_PEER, voids_approval=True, personal_text=True, offered="always"),
    ] = Field(None, description="What to do, complete in itself: the run will not see this conversation.")
    approval: Annotated[
        Literal["never", "before-action"] | None,
        OptionRules(editor=Editor.TRUSTED_PEER, voids_approval=False, personal_text=False, offered="always"),
    ] = Field(None, description="before-action: ask the person before each run.")
    approvers: Annotated[
        Literal["creator", "channel"] | None,
        OptionRules(editor=Editor.DIRECTOR, voids_approval=False, personal_text=False, offered="targets"),
    ] = Field(None, description="Who may answer.")
    target: Annotated[
        Named | None,
        OptionRules(editor=Editor.TRUSTED_PEER, voids_approval=True, personal_text=False, offered="targets"),
    ] = Field(None, description="What runs it. inbox: a plain reminder.")
    handler: Annotated[
        Named | None,
        OptionRules(editor=Editor.TRUSTED_PEER, voids_approval=True, personal_text=False, offered="handlers"),
    ] = Field(None, description="In place of intent: a handler of the target.")
    args: Annotated[
        Annotated[Json, at_most_kb(16)] | None,
        OptionRules(editor=Editor.TRUSTED_PEER, voids_approval=True, personal_text=True, offered="handlers"),
    ] = Field(None, description="The handler's JSON.")
    dedicated_room: Annotated[
        Literal["auto", "yes", "no"] | None,
        OptionRules(editor=Editor.PEER, voids_approval=False, personal_text=False, offered="always"),
    ] = Field(None, description="Results in a room of their own.")
    purpose: Annotated[
        Annotated[str, trimmed(240)] | None,
        OptionRules(editor=Editor.TRUSTED_PEER, voids_approval=False, personal_text=True, offered="never"),
    ] = None
    continuation_token: Annotated[
        ThreadToken | None,
        OptionRules(editor=Editor.DIRECTOR, voids_approval=False, personal_text=True, offered="never"),
    ] = None
    metadata: Annotated[
        Annotated[Json, at_most_kb(4)] | None,
        OptionRules(editor=Editor.TRUSTED_PEER, voids_approval=False, personal_text=True, offered="never"),
    ] = None
    until: Annotated[
        Annotated[str, trimmed(1000)] | None,
        OptionRules(editor=Editor.TRUSTED_PEER, voids_approval=True, personal_text=True, offered="targets"),
    ] = Field(None, description="Stop condition, in words.")
    busy_policy: Annotated[
        Literal["queue", "skip"] | None,
        OptionRules(editor=Editor.PEER, voids_approval=False, personal_text=False, offered="targets"),
    ] = Field(None, description="If the conversation is in use.")
    max_late_seconds: Annotated[
        Annotated[int, Field(ge=300, le=YEAR_SECONDS), NUMBER] | None,
        OptionRules(editor=Editor.PEER, voids_approval=False, personal_text=False, offered="always"),
    ] = Field(None, description="How late a run may still start.")
    notifiers: Annotated[
        Annotated[tuple[Named, ...], Field(max_length=5)] | None,
        OptionRules(
            editor=Editor.TRUSTED_PEER, voids_approval=False, personal_text=False, offered="notifiers"
        ),
    ] = Field(None, description="Where results are pushed.")
    max_runs: Annotated[
        Annotated[int, Field(ge=1, le=1_000_000), NUMBER] | None,
        OptionRules(editor=Editor.PEER, voids_approval=False, personal_text=False, offered="always"),
    ] = Field(None, description="Complete after this many runs.")
    urgent: Annotated[
        bool | None,
        OptionRules(editor=Editor.TRUSTED_PEER, voids_approval=False, personal_text=False, offered="targets"),
    ] = Field(None, description="Ignores away and quiet hours.")
    precheck: Annotated[
        PrecheckUse | None,
        OptionRules(
            editor=Editor.TRUSTED_PEER,
            voids_approval=True,
            personal_text=True,
            offered="prechecks",
            fields_offered=(("script", "scripts"),),
        ),
    ] = Field(None, description="Run only if this finds something to do.")
    events: Annotated[
        Annotated[tuple[EventName, ...], Field(max_length=10)] | None,
        OptionRules(editor=Editor.DIRECTOR, voids_approval=False, personal_text=False, offered="always"),
    ] = Field(None, description="Also run on these events.")
    after: Annotated[
        After | None,
        OptionRules(editor=Editor.DIRECTOR, voids_approval=False, personal_text=False, offered="always"),
    ] = Field(None, description="Run after that task's runs.")
    hook: Annotated[
        bool | None,
        OptionRules(editor=Editor.DIRECTOR, voids_approval=False, personal_text=False, offered="always"),
    ] = Field(None, description="Get a URL that starts it.")
    when: Annotated[
        Annotated[str, trimmed(2000)] | None,
        OptionRules(editor=Editor.DIRECTOR, voids_approval=False, personal_text=True, offered="always"),
    ] = Field(None, description="JMESPath filter on event payloads.")
    event_mode: Annotated[
        EventMode | None,
        OptionRules(editor=Editor.DIRECTOR, voids_approval=False, personal_text=False, offered="always"),
    ] = None
    may: Annotated[
        Permissions | None,
        OptionRules(
            editor=Editor.TRUSTED_PEER,
            voids_approval=True,
            personal_text=False,
            offered="targets",
            fields_offered=(("connectors", "connections"), ("schedule", "follow-ups")),
            merges=True,
        ),
    ] = Field(None, description="Narrows what runs may do.")
    budget: Annotated[
        Budget | None,
        OptionRules(
            editor=Editor.TRUSTED_PEER,
            voids_approval=False,
            personal_text=False,
            offered="targets",
            merges=True,
        ),
    ] = None
    skills: Annotated[
        Annotated[tuple[Name, ...], Field(max_length=8)] | None,
        OptionRules(editor=Editor.TRUSTED_PEER, voids_approval=True, personal_text=False, offered="skills"),
    ] = None
    connectors: Annotated[
        Annotated[tuple[Name, ...], Field(max_length=8)] | None,
        OptionRules(
            editor=Editor.TRUSTED_PEER, voids_approval=True, personal_text=False, offered="connections"
        ),
    ] = Field(None, description="Use only these. Omit for all.")
    model_tier: Annotated[
        Literal["fast", "balanced", "reasoning"] | None,
        OptionRules(editor=Editor.TRUSTED_PEER, voids_approval=True, personal_text=False, offered="targets"),
    ] = None
    max_steps: Annotated[
        Annotated[int, Field(ge=1, le=40), NUMBER] | None,
        OptionRules(editor=Editor.TRUSTED_PEER, voids_approval=True, personal_text=False, offered="targets"),
    ] = None

    @property
    def needs_approval(self) -> bool:
        return self.approval == "before-action"

    @property
    def has_triggers(self) -> bool:
        """Whether events can start the task: by their name, from its hook, or from another task's runs."""
        return bool(self.events or self.hook or self.after)

    @property
    def leader_id(self) -> str | None:
        """The id of the task that this one runs after."""
        return self.after.task_id if self.after else None

    @property
    def late_limit_seconds(self) -> int:
        return self.max_late_seconds or DEFAULT_MAX_LATE_SECONDS

    def given(self) -> dict[str, Any]:
        """Return the options that have a value, without the further fields of a subclass."""
        fields = vars(self)
        return {name: value for name in OPTION_RULES if (value := fields[name]) is not None}

    def differs(self, other: "Options", names: Iterable[str]) -> bool:
        """Say whether any of the named options has another value in `other`."""
        return any(getattr(self, name) != getattr(other, name) for name in names)


class TaskSpec(Options):
    """A task as a caller describes it: its options, its schedule, and a template to start from."""

    model_config = ConfigDict(extra="forbid")

    schedule: ScheduleInput | None = None
    template: Name | None = Field(None, description="Start from this template's arguments.")


class CreateTask(TaskSpec):
    """The arguments of `create_task`."""

    paused: bool | None = Field(None, description="Make it switched off.")
    request_id: RequestId | None = None


# Built without validation, so that importing this module builds no validator.
NO_OPTIONS = Options.model_construct()
OPTION_RULES = declared_rules(Options)
# The host's own marks on a task. They go out with each run and inbox item, and are in no tool's schema.
LABELS = frozenset(name for name, rules in OPTION_RULES.items() if rules.offered == "never")
# The options that say what a run would do. An approval holds for one value of these.
VOID_APPROVAL = frozenset(name for name, rules in OPTION_RULES.items() if rules.voids_approval)
