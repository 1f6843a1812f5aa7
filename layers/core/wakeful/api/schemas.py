"""The tools as a model is shown them: plain JSON Schema, with only what this deployment can use."""

from collections.abc import Mapping
from functools import cache
from typing import Any, Literal

from pydantic.alias_generators import to_camel

from wakeful.api.tools import TOOLS, Tool
from wakeful.domain.base.frozen import frozen
from wakeful.domain.base.values import Json
from wakeful.domain.task.spec import OPTION_RULES, CreateTask, TaskSpec

ToolSet = Literal["full", "core"]

# A model is shown these arguments before the others.
_FIRST = ("taskId", "title", "intent", "schedule")
# The choices and fields of these arguments are repeated in each tool. Of the others, only the type is.
_OFTEN_USED = ("schedule", "approval")
# Descriptions for fields whose name is not enough, or whose own description is written for refusals.
_HINTS = {
    "requestId": "Unique. Reuse only to retry.",
    "count": "How many next runs.",
    "cursor": "From the page before.",
    "outcome": "For a question: approved, with note.",
    "startAt": "ISO 8601",
    "endAt": "Inclusive, ISO 8601",
    "skipDates": "YYYY-MM-DD",
    "skipHolidays": 'E.g. "US", "DE-BY"',
    # These names say enough, and each byte is paid for on every turn.
    **dict.fromkeys(("taskId", "title", "everySeconds", "paused", "template", "approvalId"), ""),
}
# Lengths and patterns are left to refusals: they are rarely met, and paid for on every turn.
_KEPT = ("type", "enum", "required")
_BOUNDS = ("minimum", "maximum")
# A higher bound guards the store, and tells a model nothing.
_MAX_TELLING_BOUND = 1000
_DESCRIBED_IN = "create_task"


@frozen
class Offer:
    """One tool as a model is shown it."""

    tool: Tool[Any]
    description: str
    schema: Json


def offers(
    features: frozenset[str], tool_set: ToolSet = "full", *, repeat_fields: bool = False
) -> list[Offer]:
    """List the tools of a set. With `repeat_fields`, each tool spells out the fields of every object."""
    hidden = _hidden_arguments(features)
    tools = (tool for tool in TOOLS.values() if tool_set == "full" or tool.core)
    return [_offer(tool, hidden, repeat_fields) for tool in tools]


def _hidden_arguments(features: frozenset[str]) -> set[str]:
    """Name the arguments, and fields of arguments, that a deployment with these features hides."""
    hidden = set() if "templates" in features else {"template"}
    for name, rules in OPTION_RULES.items():
        if rules.offered != "always" and (rules.offered == "never" or rules.offered not in features):
            hidden.add(to_camel(name))
        for field, feature in rules.fields_offered:
            if feature not in features:
                hidden.add(f"{to_camel(name)}.{field}")
    return hidden


def _offer(tool: Tool[Any], hidden: set[str], repeat_fields: bool) -> Offer:
    schema, description = _without(_schema_of(tool.name), hidden), tool.description
    if tool.arguments is CreateTask and "template" in hidden:
        schema["required"] = ["title", *(["intent"] if "handler" in hidden else [])]
    if issubclass(tool.arguments, TaskSpec) and tool.name != _DESCRIBED_IN:
        # Three tools take a task's arguments, and only one describes them or needs a `requestId`.
        shared = _schema_of(_DESCRIBED_IN)["properties"]
        schema["properties"] = {
            name: _bare(each, whole=repeat_fields or name in _OFTEN_USED) if name in shared else each
            for name, each in schema["properties"].items()
            if name != "requestId"
        }
        description += f" Arguments as in {_DESCRIBED_IN}."
    return Offer(tool, description, schema)


@cache
def _schema_of(name: str) -> Json:
    """Return the whole schema of a tool's arguments. It is shared between calls, so never change it."""
    schema = TOOLS[name].arguments.model_json_schema()
    plain: Json = {"properties": {}} | _plain(schema, schema.get("$defs", {}))
    return {key: plain[key] for key in ("type", "properties", "required") if key in plain}


def _plain(node: Json, definitions: Mapping[str, Json], name: str = "") -> Json:
    """Inline references, and keep only a union's first type, as some providers refuse both."""
    outer = {key: value for key, value in node.items() if key not in ("$ref", "anyOf")}
    if "anyOf" in node:
        first = next(each for each in node["anyOf"] if each.get("type") != "null")
        return _plain(first | outer, definitions, name)
    if "$ref" in node:
        # A class's docstring is written for programmers.
        inner = definitions[node["$ref"].rpartition("/")[2]] | {"description": ""}
        return _plain(inner | outer, definitions, name)

    plain = {key: node[key] for key in _KEPT if node.get(key)}
    plain |= {key: node[key] for key in _BOUNDS if 1 < node.get(key, 0) <= _MAX_TELLING_BOUND}
    words = [_HINTS.get(name, node.get("description"))]
    if isinstance(default := node.get("default"), int):
        words.append(f"Default {str(default).lower()}.")
    if any(words):
        plain["description"] = " ".join(filter(None, words))
    if "items" in node:
        plain["items"] = _plain(node["items"], definitions)
    if "properties" in node:
        plain["properties"] = {
            key: _plain(each, definitions, key) for key, each in node["properties"].items()
        }
    for values in (node.get("additionalProperties"), *node.get("patternProperties", {}).values()):
        if isinstance(values, dict):
            plain["additionalProperties"] = _plain(values, definitions)
    return plain


def _without(schema: Json, hidden: set[str], prefix: str = "") -> Json:
    """Remove the hidden fields from a schema, and put the most important ones first."""
    if "properties" not in schema:
        return schema
    fields = schema["properties"]
    # A model tends to write fields in the order in which it is shown them.
    names = sorted(fields, key=lambda name: name not in _FIRST)
    shown = (name for name in names if prefix + name not in hidden)
    return schema | {"properties": {name: _without(fields[name], hidden, f"{name}.") for name in shown}}


def _bare(schema: Json, *, whole: bool) -> Json:
    """Strip a field's schema of its descriptions, and unless `whole` of its choices and fields too."""
    kept = ("type", "items", "enum", "required", "additionalProperties") if whole else ("type", "items")
    bare = {key: schema[key] for key in kept if key in schema}
    if whole and "properties" in schema:
        bare["properties"] = {name: _bare(each, whole=True) for name, each in schema["properties"].items()}
    return bare
