"""The table of tools. HTTP, MCP, the schemas, OpenAPI and the client's types all follow from its rows."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from functools import cache
from importlib import import_module
from typing import Any, Generic, TypeVar

from wakeful.api.http import AnswerFields
from wakeful.domain.access import Act, require
from wakeful.domain.arguments import tidy
from wakeful.domain.base.errors import Refusal, shown
from wakeful.domain.base.frozen import frozen
from wakeful.domain.base.parsing import Malformed, did_you_mean, parse
from wakeful.domain.base.values import Input, Json
from wakeful.domain.people.person import Caller
from wakeful.domain.task.spec import CreateTask
from wakeful.service.ports.ports import Ports

A = TypeVar("A", bound=Input)

_imported = cache(import_module)


@dataclass(frozen=True, slots=True, kw_only=True)
class Effects:
    """What a call of a tool can do. MCP clients are told it, and decide by it when to ask the person."""

    # It can do more than add something, and another call cannot simply undo it.
    destructive: bool
    # A second call with the same arguments changes nothing more.
    idempotent: bool
    # It reaches beyond Wakeful, by setting an agent to work at once.
    open_world: bool
    read_only: bool = False


READ_ONLY = Effects(read_only=True, destructive=False, idempotent=True, open_world=False)


@frozen
class Tool(Generic[A]):
    """One tool. No field has a default, so a row that leaves something unsaid fails at import."""

    name: str
    # What a model reads about the tool.
    description: str
    # The module of the use case, which is the function there that has the tool's name.
    module: str
    _: KW_ONLY
    # The least that a caller must be allowed, before any task is looked at.
    act: Act
    # Whether it is in the short list of `GET /v1/tools?set=core`.
    core: bool
    effects: Effects

    @property
    def run(self) -> Callable[[Ports, Caller, A], AnswerFields]:
        """Return the use case. Its annotations say what the tool takes and answers.

        It is imported on first use, so that a cold start pays only for the tool that is called.
        """
        use_case: Callable[[Ports, Caller, A], AnswerFields] = getattr(_imported(self.module), self.name)
        return use_case

    @property
    def arguments(self) -> type[A]:
        """Return the model of the tool's arguments."""
        model: type[A] = self.run.__annotations__["arguments"]
        return model

    @property
    def answer(self) -> type:
        """Return the TypedDict that the tool answers with."""
        shape: type = self.run.__annotations__["return"]
        return shape


_ROWS: tuple[Tool[Any], ...] = (
    Tool(
        "preview_task",
        "Call before create_task, show the person, and ask. With taskId, tries an edit in doubt.",
        "wakeful.service.tools.preview",
        # It stores nothing, but is of use only to someone who may create.
        act=Act.CHANGE,
        core=True,
        effects=READ_ONLY,
    ),
    Tool(
        "create_task",
        "Schedule work or a reminder, once or recurring, after preview_task and the person's yes.",
        "wakeful.service.tools.create",
        act=Act.CREATE,
        core=True,
        effects=Effects(destructive=False, idempotent=False, open_world=False),
    ),
    Tool(
        "list_my_tasks",
        "List the person's tasks, soonest first.",
        "wakeful.service.tools.read",
        act=Act.READ,
        core=True,
        effects=READ_ONLY,
    ),
    Tool(
        "get_task",
        "One task in full, with its last result.",
        "wakeful.service.tools.read",
        act=Act.READ,
        core=False,
        effects=READ_ONLY,
    ),
    Tool(
        "update_task",
        "Change a task. What is left out stays, also in schedule: give only the new time, or timezone.",
        "wakeful.service.tools.edit",
        act=Act.CHANGE,
        core=True,
        effects=Effects(destructive=True, idempotent=True, open_world=False),
    ),
    Tool(
        "snooze_task",
        "Remind or run again at until, even if completed. Keeps the schedule.",
        "wakeful.service.tools.holds",
        act=Act.CHANGE,
        core=True,
        effects=Effects(destructive=False, idempotent=False, open_world=False),
    ),
    Tool(
        "skip_task_run",
        "Skip the next run, or those of some days.",
        "wakeful.service.tools.holds",
        act=Act.CHANGE,
        core=False,
        effects=Effects(destructive=False, idempotent=False, open_world=False),
    ),
    Tool(
        "pause_task",
        "Stop a task's runs until it is resumed.",
        "wakeful.service.tools.holds",
        act=Act.STOP,
        core=False,
        effects=Effects(destructive=False, idempotent=True, open_world=False),
    ),
    Tool(
        "resume_task",
        "Start a paused or failed task again, from now.",
        "wakeful.service.tools.edit",
        act=Act.CHANGE,
        core=False,
        effects=Effects(destructive=False, idempotent=True, open_world=False),
    ),
    Tool(
        "cancel_task",
        "End a task for good.",
        "wakeful.service.tools.edit",
        act=Act.STOP,
        core=True,
        effects=Effects(destructive=True, idempotent=True, open_world=False),
    ),
    Tool(
        "delete_task",
        "Erase a task with its history and results. cancel_task keeps those.",
        "wakeful.service.admin.deletion",
        act=Act.DIRECT,
        core=False,
        effects=Effects(destructive=True, idempotent=True, open_world=False),
    ),
    Tool(
        "resolve_task_approval",
        "Pass on the person's own answer to a run that waits for approval or has asked a question.",
        "wakeful.service.tools.edit",
        act=Act.ANSWER,
        core=True,
        effects=Effects(destructive=True, idempotent=False, open_world=True),
    ),
    Tool(
        "suggest_spec_fix",
        "Why a task is failing, and how to propose a mended intent. Changes nothing.",
        "wakeful.service.tools.read",
        act=Act.READ,
        core=False,
        effects=READ_ONLY,
    ),
    Tool(
        "run_task_now",
        "Start one run now. The schedule stays as it is.",
        "wakeful.service.tools.edit",
        act=Act.DIRECT,
        core=False,
        effects=Effects(destructive=True, idempotent=False, open_world=True),
    ),
    Tool(
        "list_task_runs",
        "A task's history, newest first: what ran, and why a slot did not.",
        "wakeful.service.tools.read",
        act=Act.READ,
        core=False,
        effects=READ_ONLY,
    ),
    Tool(
        "read_inbox",
        "Results, requests and notices for the person, newest first.",
        "wakeful.service.tools.inbox",
        act=Act.READ,
        core=False,
        # It is not read-only, because it can mark items as read.
        effects=Effects(destructive=False, idempotent=False, open_world=False),
    ),
    Tool(
        "set_preferences",
        "Remember the person's zone, absence, quiet hours, and how runs should speak.",
        "wakeful.service.tools.preferences",
        act=Act.CHANGE,
        core=False,
        effects=Effects(destructive=True, idempotent=True, open_world=False),
    ),
    Tool(
        "list_task_options",
        "The targets, templates, connectors and other names that a task may use, and the limits.",
        "wakeful.service.tools.choices",
        act=Act.READ,
        core=False,
        effects=READ_ONLY,
    ),
)
TOOLS = {tool.name: tool for tool in _ROWS}


def find_tool(name: str) -> Tool[Any]:
    """Return the tool of this name, and refuse an unknown name with the nearest one."""
    if name not in TOOLS:
        hint = did_you_mean(name, list(TOOLS)) or f" The tools are: {', '.join(TOOLS)}."
        raise Refusal("not_found", f"There is no tool {shown(name)}.{hint}")
    return TOOLS[name]


def call_tool(ports: Ports, caller: Caller, tool: Tool[Any], arguments: Json) -> AnswerFields:
    """Check the caller's right, read the arguments as a model may have written them, and run the tool."""
    require(caller, tool.act)
    model = tool.arguments
    arguments = tidy(model, arguments)
    try:
        parsed = parse(model, arguments)
    except Malformed as malformed:
        if not issubclass(model, CreateTask):
            raise
        # Imported here, because only a refusal needs it.
        from wakeful.service.tools.preview import with_other_faults

        rest = parse(model, {k: v for k, v in arguments.items() if k not in malformed.fields})
        raise with_other_faults(ports, caller, malformed, malformed.fields, rest) from None
    return tool.run(ports, caller, parsed)
