"""What a route is, what its function is given, and how the route of a request is found."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import field
from enum import Enum, auto
from inspect import get_annotations
from typing import Literal, TypeVar, get_args

from pydantic import BaseModel

from wakeful.api.http import AnswerFields, Request, Response
from wakeful.domain.base.errors import Refusal, invalid, shown
from wakeful.domain.base.frozen import frozen
from wakeful.domain.base.parsing import parse
from wakeful.domain.base.text import MAX_DEPTH, read_json
from wakeful.domain.base.values import Input, Json
from wakeful.domain.people.person import Caller
from wakeful.domain.registry.base import Registered
from wakeful.service.ports.ports import Ports

M = TypeVar("M", bound=BaseModel)


class Paged(Input):
    """The query of a route that answers in pages."""

    cursor: str | None = None


class Auth(Enum):
    """Which keys open a route."""

    NONE = auto()
    HOST = auto()
    # A host key or a person's token, whoever is speaking.
    KEY = auto()
    # A host key with the headers that say who is speaking, or a person's token.
    PERSON = auto()
    # The report token of the run in the path, or a host key.
    REPORT = auto()


@frozen
class Call:
    """A request whose key has been checked."""

    ports: Ports
    request: Request
    path: Mapping[str, str]
    speaker: Caller | None = None
    # The claim that a report token is for.
    generation: int | None = None

    @property
    def caller(self) -> Caller:
        """Return who is speaking."""
        assert self.speaker is not None, "only a route with Auth.PERSON has a caller"
        return self.speaker

    def json(self, max_depth: int = MAX_DEPTH) -> Json:
        """Return the body as a JSON object. An empty body counts as an empty object."""
        value = read_json(self.request.body, max_depth=max_depth) if self.request.body.strip() else {}
        if not isinstance(value, dict):
            raise invalid("body", "must be a JSON object, such as {}.")
        return value

    def body(self, model: type[M]) -> M:
        """Parse the body into this model."""
        return parse(model, self.json())

    def query(self, model: type[M]) -> M:
        """Parse the query into this model. A parameter without a value counts as not given."""
        return parse(model, {name: value for name, value in self.request.query.items() if value})


class Raw(Enum):
    """What a route sends when its function makes the whole `Response`. Most values are media types."""

    HTML = "text/html"
    ANY_FILE = "*/*"
    JSON = "application/json"
    JSON_RPC = "JSON-RPC"
    ONLY_REFUSALS = "only refusals"


@frozen
class ThingAnswer:
    """The answer of a route for registered things: one as it is read or written, or a list of them.

    One function serves every collection, so its annotation cannot say which model it answers with.
    """

    kind: type[Registered]
    form: Literal["Read", "Written", "List"]


@frozen
class Route:
    """One row of the route table."""

    method: str
    path: str
    auth: Auth
    summary: str
    # Its return annotation is the answer that /openapi.json describes. `ok` and `now` are added to it.
    run: Callable[[Call], AnswerFields | Response]
    body: type[BaseModel] | None = field(default=None, kw_only=True)
    # False keeps the body unnamed in /openapi.json, as released, because generated clients use names.
    body_is_named: bool = field(default=True, kw_only=True)
    query: type[BaseModel] | None = field(default=None, kw_only=True)
    # Given only where the return annotation of `run` cannot say what is answered.
    sends: type | Raw | ThingAnswer | None = field(default=None, kw_only=True)
    # The status of a success.
    status: int = field(default=200, kw_only=True)
    # Whether an OAuth access token opens it, as its person's token would.
    takes_oauth: bool = field(default=False, kw_only=True)

    @property
    def answer(self) -> object:
        """Return what the route answers with: a TypedDict, a `Dumped` model, or the value of `sends`."""
        answer = self.sends or get_annotations(self.run)["return"]
        # A function that answers `Fields | Response` wraps those same fields, in order to add a `wait`.
        return get_args(answer)[0] if Response in get_args(answer) else answer


class Router:
    """Finds the route of a request among some routes."""

    def __init__(self, routes: Iterable[Route]) -> None:
        self._by_length: dict[int, list[tuple[list[str], Route]]] = {}
        for route in routes:
            parts = route.path.split("/")
            self._by_length.setdefault(len(parts), []).append((parts, route))

    def find(self, method: str, path: str) -> tuple[Route, dict[str, str]]:
        """Return the route and the values of its path's parameters. HEAD is served as GET."""
        given = (path.removesuffix("/") or "/").split("/")
        other_methods = []
        for parts, route in self._by_length.get(len(given), ()):
            if (values := _parameters(parts, given)) is not None:
                if route.method == ("GET" if method == "HEAD" else method):
                    return route, values
                other_methods.append(route.method)
        hint = f" It takes {' and '.join(other_methods)}." if other_methods else ""
        raise Refusal("not_found", f"There is no route {method[:20]} {shown(path)}.{hint}")


def _parameters(parts: list[str], given: list[str]) -> dict[str, str] | None:
    """Return the values of the parameters among a route's parts, or None if the path is not that route's."""
    values = {}
    for part, value in zip(parts, given, strict=True):
        if part.startswith("{") and value:
            values[part[1:-1]] = value
        elif part != value:
            return None
    return values
