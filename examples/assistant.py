"""A pydantic-ai assistant that schedules tasks in Wakeful, and is woken by them.

    pip install '.[agent]'
    wakeful serve &
    export WAKEFUL_KEY=$(cat ~/.local/share/wakeful/host-key) ANTHROPIC_API_KEY=...
    python examples/assistant.py anthropic:MODEL

Then type: In one minute, write me a haiku about tea.
"""

import os
import sys
import threading

from pydantic_ai import Agent, RunContext, Tool
from tzlocal import get_localzone_name

from wakeful.client import Client, Lease, Person, WakefulError

TARGET = "assistant"


def as_tool(schema: dict) -> Tool:
    def call(ctx: RunContext[Person], **arguments):
        if schema["name"] in ("preview_task", "create_task") and not arguments.get("target"):
            arguments["target"] = TARGET
        try:
            return ctx.deps.call(schema["name"], arguments)
        except WakefulError as error:
            # A refusal is written for the model, which can mend its call.
            return error.answer

    return Tool.from_schema(
        call, schema["name"], schema["description"], schema["inputSchema"], takes_ctx=True
    )


def build(client: Client, model) -> Agent:
    client.targets.put(TARGET, kind="pull", description="This assistant.")
    agent = Agent(model, deps_type=Person, tools=[as_tool(each) for each in client.tools("mcp", core=True)])

    @agent.instructions
    def context(ctx: RunContext[Person]) -> str:
        return f"You are a personal assistant who can also do work later.\n{ctx.deps.context()['text']}"

    return agent


def wake(client: Client, agent: Agent, wait_seconds: float = 20) -> str | None:
    """Do one run, if one comes due, and return what the agent said."""
    run = client.claim(TARGET, wait_seconds)
    if run is None:
        return None
    # With the run's id, the agent can read tasks and stop its own, but can schedule nothing.
    person = client.as_person(run["principal"]["id"], timezone=run["timezone"], run_id=run["runId"])
    with Lease(run) as lease:
        try:
            said = agent.run_sync(run["prompt"], deps=person).output
        except Exception as error:
            lease.report({"kind": "failed", "error": str(error)})
            return f"{run['title']} failed: {error}"
        lease.report(said)
    return said


def keep_waking(client: Client, agent: Agent) -> None:
    while True:
        try:
            if said := wake(client, agent):
                print(f"\n[woken] {said}", flush=True)
        except WakefulError as error:
            print(error, file=sys.stderr)
            threading.Event().wait(10)


def main(model: str) -> None:
    client = Client(os.environ.get("WAKEFUL_URL", "http://127.0.0.1:8787"), os.environ["WAKEFUL_KEY"])
    # One agent for each thread, because a model's connections belong to one event loop.
    threading.Thread(target=keep_waking, args=(client, build(client, model)), daemon=True).start()
    agent, me = build(client, model), client.as_person("me", timezone=get_localzone_name())
    history = []
    for line in filter(str.strip, sys.stdin):
        result = agent.run_sync(line, deps=me, message_history=history)
        history = result.all_messages()
        print(result.output, flush=True)


if __name__ == "__main__":
    main(sys.argv[1] if sys.argv[1:] else sys.exit(__doc__))
