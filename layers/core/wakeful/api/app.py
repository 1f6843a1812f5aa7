"""One request in, one response out. It keeps no state, so any number of threads may call it."""

import logging
import traceback
from collections.abc import Mapping

from wakeful.api import auth
from wakeful.api.http import MAX_BODY_BYTES, Request, Response, failure, success
from wakeful.api.routes import ROUTES
from wakeful.api.routing import Auth, Call, Route, Router
from wakeful.domain.errors import Refusal
from wakeful.service.ports import Ports
from wakeful.service.report_tokens import generation_of
from wakeful.service.store import Unavailable

log = logging.getLogger(__name__)

_ROUTER = Router(ROUTES)


def handle(ports: Ports, request: Request) -> Response:
    try:
        route, path = _ROUTER.find(request.method, request.path)
        call = _admitted(ports, request, route, path)
        if len(request.body) > MAX_BODY_BYTES:
            raise Refusal("too_large", f"body: is {len(request.body):,} bytes, and may be at most 256 KB.")
        answer = route.run(call)
        return answer if isinstance(answer, Response) else success(answer, ports.clock.now())
    except Refusal as refusal:
        return failure(refusal, ports.clock.now())
    except Unavailable as error:
        log.error("the store is unavailable", extra={"reason": str(error)})
        message = "Wakeful cannot reach its store just now. Try again shortly."
    except Exception as error:
        # An exception's own text may quote the request, so only its type and place are logged.
        where = "".join(traceback.format_tb(error.__traceback__))
        log.error("a request failed", extra={"reason": type(error).__name__, "where": where})
        message = "Wakeful met an error of its own, and has logged it. Try again shortly."
    ports.metric("Errors", 1)
    return failure(Refusal("unavailable", message, retry_after_seconds=5), ports.clock.now())


def _admitted(ports: Ports, request: Request, route: Route, path: Mapping[str, str]) -> Call:
    if route.auth is Auth.PERSON:
        return Call(ports, request, path, speaker=auth.identify(ports, request))
    if route.auth is Auth.REPORT:
        generation = generation_of(ports, auth.bearer(request), path["runId"])
        if generation is not None:
            return Call(ports, request, path, generation=generation)
    if route.auth is not Auth.NONE:
        auth.require_host(ports, request)
    return Call(ports, request, path)
