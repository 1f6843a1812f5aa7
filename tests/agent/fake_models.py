"""A scripted model on a loopback port. It speaks Chat Completions, Anthropic's Messages and Converse."""

import json
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count

TOKENS = (1000, 100)


@dataclass
class Says:
    text: str = ""
    # Pairs of a tool's name and its arguments.
    calls: list = field(default_factory=list)
    tokens: tuple | None = TOKENS
    cut_off: bool = False


@dataclass
class Fails:
    status: int
    message: str = "no"
    headers: dict = field(default_factory=dict)


def calls(tool, /, **arguments):
    return Says(calls=[(tool, arguments)])


@dataclass
class Seen:
    path: str
    headers: object
    body: dict

    @property
    def tools(self):
        return [tool["function"]["name"] for tool in self.body.get("tools", ())]

    @property
    def text(self):
        return "\n".join(str(message.get("content") or "") for message in self.body["messages"])

    @property
    def results(self):
        return [message["content"] for message in self.body["messages"] if message["role"] == "tool"]


class FakeModel(ThreadingHTTPServer):
    """A step of the script is a text, a `Says`, a `Fails`, a whole body, or a function that gives one."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.script, self.seen, self.ids = [], [], count()

    def will(self, *steps):
        self.script += steps

    def handle_error(self, request, client_address):
        """The agent hangs up on a model that is too slow."""


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.seen.append(Seen(self.path, self.headers, body))
        step = self.server.script.pop(0) if self.server.script else Fails(400, "the script has ended")
        step = step() if callable(step) else step
        if isinstance(step, Fails):
            error = {"error": {"message": step.message}, "message": step.message}
            return self._answer(step.status, error, step.headers)
        if isinstance(step, dict):
            return self._answer(200, step, {})
        step = Says(step) if isinstance(step, str) else step
        made = [(f"call_{next(self.server.ids)}", name, arguments) for name, arguments in step.calls]
        shape = _bedrock if "/converse" in self.path else _anthropic if "/messages" in self.path else _openai
        return self._answer(200, shape(step, made, body.get("model")), {})

    def _answer(self, status, value, headers):
        data = json.dumps(value).encode()
        self.send_response(status)
        for name, text in {
            "Content-Type": "application/json",
            "Content-Length": len(data),
            **headers,
        }.items():
            self.send_header(name, str(text))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *arguments):
        pass


def _openai(step, made, model):
    tool_calls = [
        {
            "id": call_id,
            "type": "function",
            "function": {"name": name, "arguments": given if isinstance(given, str) else json.dumps(given)},
        }
        for call_id, name, given in made
    ]
    message = {"role": "assistant", "content": step.text or None, "tool_calls": tool_calls or None}
    reason = "length" if step.cut_off else "tool_calls" if made else "stop"
    answer = {"id": "c", "object": "chat.completion", "created": 1, "model": model}
    if step.tokens:
        read, written = step.tokens
        answer["usage"] = {
            "prompt_tokens": read,
            "completion_tokens": written,
            "total_tokens": read + written,
        }
    return answer | {"choices": [{"index": 0, "message": message, "finish_reason": reason}]}


def _anthropic(step, made, model):
    uses = [
        {"type": "tool_use", "id": call_id, "name": name, "input": given} for call_id, name, given in made
    ]
    return {
        "id": "m",
        "type": "message",
        "role": "assistant",
        "model": model,
        "content": uses or [{"type": "text", "text": step.text}],
        "stop_reason": "tool_use" if made else "end_turn",
        "usage": {"input_tokens": step.tokens[0], "output_tokens": step.tokens[1]},
    }


def _bedrock(step, made, model):
    uses = [
        {"toolUse": {"toolUseId": call_id, "name": name, "input": given}} for call_id, name, given in made
    ]
    read, written = step.tokens
    return {
        "output": {"message": {"role": "assistant", "content": uses or [{"text": step.text}]}},
        "stopReason": "tool_use" if made else "end_turn",
        "usage": {"inputTokens": read, "outputTokens": written, "totalTokens": read + written},
        "metrics": {"latencyMs": 1},
    }
