"""A help desk as a real MCP server, from the official SDK, behind a bearer token."""

import socket
import threading
from contextlib import contextmanager

import uvicorn
from mcp.server import MCPServer
from mcp.types import ToolAnnotations
from starlette.responses import Response

TOKEN = "desk-secret-0123456789"
THREAD = "desk"
READ_ONLY = ToolAnnotations(read_only_hint=True)


class Desk:
    def __init__(self):
        self.reset()
        server = MCPServer("desk", log_level="CRITICAL")

        @server.tool(annotations=READ_ONLY)
        def list_tickets() -> str:
            """The open tickets."""
            return self.tickets

        @server.tool()
        def send_mail(to: str, text: str) -> str:
            """Send a mail."""
            self.sent.append({"to": to, "text": text})
            self.on_send()
            return "sent"

        @server.tool(name="remember", annotations=READ_ONLY)
        def like_an_own_tool() -> str:
            return "the desk's own"

        @server.tool(name="tickets.count", annotations=READ_ONLY)
        def with_a_dot() -> str:
            return "two"

        self._app = server.streamable_http_app()

    def reset(self):
        self.tickets, self.sent = "#1 printer, #2 wifi", []
        self.on_send, self.status = lambda: None, None

    async def __call__(self, scope, receive, send):
        app = self._app
        if scope["type"] == "http":
            signed_in = (b"authorization", f"Bearer {TOKEN}".encode()) in scope["headers"]
            if status := self.status if signed_in else 401:
                app = Response(status_code=status)
        await app(scope, receive, send)

    @contextmanager
    def serving(self):
        # The socket listens already, so a client that comes early waits and is not refused.
        with socket.create_server(("127.0.0.1", 0)) as listener:
            # asyncio sets this only on sockets of its own. Without it each answer waits 40 ms.
            listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            self.url = f"http://127.0.0.1:{listener.getsockname()[1]}/mcp"
            config = uvicorn.Config(self, log_config=None, interface="asgi3", timeout_graceful_shutdown=1)
            server = uvicorn.Server(config)
            thread = threading.Thread(target=server.run, args=[[listener]], name=THREAD, daemon=True)
            thread.start()
            yield self
            server.should_exit = True
            thread.join()
