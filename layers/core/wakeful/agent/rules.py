"""Which calls may be made, and what a person is shown of one that is held."""

import json
from typing import Literal

from wakeful.domain.permissions import Permissions
from wakeful.domain.values import Json

Verdict = Literal["call", "hold", "forbid"]


def verdict(permissions: Permissions, connector: str, *, read_only: bool) -> Verdict:
    if not permissions.allows_connector(connector):
        return "forbid"
    if read_only or permissions.outbound == "allow":
        return "call"
    # Holding a call is a proposal, so a run that may make none cannot have the tool.
    return "hold" if permissions.outbound == "ask" and permissions.propose != "never" else "forbid"


def held_text(connector: str, tool: str, arguments: Json) -> str:
    """No word of it is the model's, but for the arguments, in which no character is hidden."""
    shown = json.dumps(arguments, indent=2, ensure_ascii=False)
    text = f"Call {json.dumps(tool)} of the connector {connector}, with exactly these arguments?\n\n{shown}"
    return "".join(each if each.isprintable() or each == "\n" else json.dumps(each)[1:-1] for each in text)
