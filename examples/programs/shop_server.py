"""An MCP server with one tool."""

from mcp.server.mcpserver import MCPServer

server = MCPServer("shop")


@server.tool()
def price(item: str) -> int:
    """What an item costs, in cents."""
    return {"apple": 40, "pear": 55}[item]


server.run()
