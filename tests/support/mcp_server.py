"""A real MCP server."""

import sys

import anyio
from mcp.server.mcpserver import Context, MCPServer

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


print("shop is open", file=sys.stderr)
server.run()
