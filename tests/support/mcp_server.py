"""A real MCP server."""

import socket
import sys

import anyio
from mcp.server.mcpserver import Context, MCPServer
from mcp.types import ElicitRequest, ElicitRequestFormParams, InputRequiredResult
from pydantic import BaseModel

server = MCPServer("shop")
stock = {"apples": 3}


@server.tool()
def add(a: int, b: int) -> int:
    return a + b


@server.tool()
def sell(item: str) -> int:
    stock[item] -= 1
    return stock[item]


@server.tool()
async def slow(name: str, seconds: float, context: Context) -> str:
    await context.report_progress(1, 2, f"{name} is half done")
    await anyio.sleep(seconds)
    return f"{name} is done"


class Reply(BaseModel):
    word: str


@server.tool()
async def ask_twice(context: Context) -> str | InputRequiredResult:
    if context.protocol_version < "2026":
        return " ".join([(await context.elicit("Word?", Reply)).data.word for _ in range(2)])
    words = (context.request_state or "").split()
    words += (each.content["word"] for each in (context.input_responses or {}).values())
    if len(words) == 2:
        return " ".join(words)
    form = ElicitRequestFormParams(message="Word?", requested_schema=Reply.model_json_schema())
    return InputRequiredResult(
        input_requests={"q": ElicitRequest(params=form)}, request_state=" ".join(words)
    )


@server.tool()
async def restock(context: Context) -> str:
    await context.notify_resource_updated("shop://stock")
    return "done"


if sys.argv[1:]:  # `sse` or `json`: how it answers over streamable HTTP
    import uvicorn

    listener = socket.create_server(("127.0.0.1", 0))
    print(listener.getsockname()[1], flush=True)
    app = server.streamable_http_app(json_response=sys.argv[1] == "json")
    uvicorn.Server(uvicorn.Config(app, log_level="error")).run([listener])
else:
    print("shop is open", file=sys.stderr)
    server.run()
