"""How models and programs find the tools."""

from wakeful.api import mcp
from wakeful.api.routing import Auth, Call, Route
from wakeful.api.schemas import ToolSet
from wakeful.api.schemas_by_provider import Format, tools_for
from wakeful.domain.values import Input, Json
from wakeful.service.registry import whole_catalog


class ToolsQuery(Input):
    format: Format = "mcp"
    set: ToolSet = "full"


def _list_tools(call: Call) -> Json:
    query = call.query(ToolsQuery)
    return {"tools": tools_for(query.format, whole_catalog(call.ports), query.set)}


ROUTES = (
    Route(
        "GET", "/v1/tools", Auth.KEY, "The tools, as a provider takes them.", _list_tools, query=ToolsQuery
    ),
    Route("POST", "/mcp", Auth.PERSON, "MCP, as stateless Streamable HTTP.", mcp.post),
    Route("GET", "/mcp", Auth.NONE, "Answers 405: there is no stream.", mcp.not_allowed),
    Route("DELETE", "/mcp", Auth.NONE, "Answers 405: there is no session.", mcp.not_allowed),
)
