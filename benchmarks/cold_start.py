"""The output of `sam build` under Lambda's runtime client, from the process's start to its first answer.

The measure is the process's CPU time. A cold start is little else, and moto's own slowness stays out of it.
"""

import json
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

from benchmarks.aws_calls import Steady, steady_tasks
from tests.support.sam_build import Build
from tests.support.server import HOST_KEY
from wakeful.api.http import Request
from wakeful.domain.values import Json
from wakeful.local.moto.events import http_event

ROUNDS = 11
BARE = Path(__file__).parent / "bare_handler"


def cold_start(rounds: int = ROUNDS, build: Build | None = None) -> dict[str, dict[str, float]]:
    """For the layer `as built` and `compiled`: the least milliseconds as `<case>_ms`, ratios as `<case>`.

    Lambda cannot write bytecode, so a function has only what was shipped. Both sides use the one layer.
    """
    build = build or Build().make()
    with steady_tasks(2 * rounds) as steady:
        rings = iter(steady.rings())
        as_built = _figures(build, steady, rings, rounds)
        build.compile("CoreLayer")
        compiled = _figures(build, steady, rings, rounds)
        steady.receiver.wait_for(4 * rounds, timeout=0)
    return {"as built": as_built, "compiled": compiled}


def _figures(build: Build, steady: Steady, rings: Iterator[Json], rounds: int) -> dict[str, float]:
    api, fire = steady.stack.functions["api"], steady.stack.functions["fire"]
    taken: dict[str, list[float]] = {}
    for _ in range(rounds):
        ring = next(rings)
        schedule = {"kind": "cron", "cron": "0 8 * * 1-5", "timezone": "Europe/Berlin"}
        create = {"title": ring["rule"], "intent": "Report.", "schedule": schedule}
        for case, function, code, event in [
            ("bare", api, BARE, {"key": "none"}),
            ("api", api, None, _tool_call("list_my_tasks", {})),
            ("api_create", api, None, _tool_call("create_task", create)),
            ("fire", fire, None, ring),
        ]:
            with build.runtime(function, code) as runtime:
                failed, result = runtime.invoke(event)
                taken.setdefault(case, []).append(runtime.cpu_ms)
                if failed or (isinstance(result, dict) and result["statusCode"] != 200):
                    raise RuntimeError(f"{case} answered {result}")
    # Whatever else runs on the machine only ever adds to a time.
    least = {case: min(each) for case, each in taken.items()}
    ratios = {case: ms / least["bare"] for case, ms in least.items() if case != "bare"}
    return ratios | {f"{case}_ms": ms for case, ms in least.items()}


def _tool_call(name: str, arguments: Json) -> Json:
    headers = {"authorization": f"Bearer {HOST_KEY}", "wakeful-principal": "p00"}
    body = json.dumps(arguments).encode()
    request = Request(
        method="POST", path=f"/v1/tools/{name}", headers=headers, body=body, base_url="http://127.0.0.1"
    )
    return http_event(request, datetime.now(UTC))


if __name__ == "__main__":
    from pprint import pp

    pp(cold_start())
