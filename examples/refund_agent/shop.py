"""The agent's tools: an MCP server on the ledger `ledger.db` in the current folder."""

import json
import sqlite3
from contextlib import closing

from mcp.server.mcpserver import MCPServer

server = MCPServer("shop")


def query(sql: str, *values: object) -> dict:
    with closing(sqlite3.connect("ledger.db")) as ledger, ledger:
        ledger.row_factory = sqlite3.Row
        return dict(next(iter(ledger.execute(sql, values).fetchall()), {}))


@server.tool()
def lookup_order(order: int) -> str:
    """An order, as JSON."""
    return json.dumps(query("SELECT * FROM orders WHERE id = ?", order))


@server.tool()
def check_policy(order: int) -> str:
    """What the policy says of an order: refunds are for 30 days."""
    age = query("SELECT age_days FROM orders WHERE id = ?", order)["age_days"]
    return "The policy says: refund." if age <= 30 else "The policy says: escalate."


@server.tool()
def refund(order: int) -> str:
    """Pay an order back."""
    query("UPDATE orders SET state = 'refunded' WHERE id = ?", order)
    return "Done."


@server.tool()
def escalate(order: int) -> str:
    """Hand an order to a person."""
    query("UPDATE orders SET state = 'escalated' WHERE id = ?", order)
    return "Done."


server.run()
