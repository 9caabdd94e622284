"""Functions with no import of fieldtape."""

import asyncio
import dataclasses
import datetime as dt
import enum
import functools
import subprocess
import sys
from collections import Counter, namedtuple
from decimal import Decimal
from typing import Generic, TypeVar
from zoneinfo import ZoneInfo

import pydantic

T = TypeVar("T")
calls = []
Point = namedtuple("Point", "x y")


class State(enum.Enum):
    PAID = "paid"


@dataclasses.dataclass(frozen=True, slots=True)
class Line:
    price: Decimal
    state: State


class Order(pydantic.BaseModel):
    number: int = pydantic.Field(alias="orderNumber")
    lines: list[Line]
    note: str = "none"
    link: pydantic.HttpUrl | None = None
    _visits: int = 0


class NoSuchOrder(LookupError):
    def __init__(self, number, *, hint):
        super().__init__(f"no order {number}")
        self.hint = hint


class Page(pydantic.BaseModel, Generic[T]):
    items: list[T]


def hidden():
    order = Order(orderNumber=1, lines=[], link="https://example.com/1")
    order._visits = 7
    return order, Page[int](items=[1]), Counter("aab")


VALUES = {
    "plain": [None, True, 1, 1.0, float("inf"), "é\n\udcff", {"$class": 1}, {1: (2, 3)}, {4}, 10**30],
    "bytes": [b"text", b"\xff\0"],
    "dates": [
        dt.date(2026, 1, 2),
        dt.datetime(2026, 1, 2, 3, tzinfo=ZoneInfo("Europe/Oslo")),
        dt.timedelta(1, 2),
    ],
    "hidden": hidden(),
    "classes": [Point(1, 2), Order(orderNumber=7, lines=[Line(Decimal("1.10"), State.PAID)])],
    "a socket": {"rows": [sys.stdin.__class__]},
}


def lookup(name, detail=False, parse=int, **more):
    calls.append(name)
    if name == "file":
        open("/no/such/file")  # noqa: SIM115
    if name not in VALUES:
        raise NoSuchOrder(name, hint="ask again")
    return VALUES[name]


async def lookup_later(name):
    await asyncio.sleep(10 * (name == "slow"))
    return lookup(name)


@functools.cache
def cached(name):
    return lookup(name)


def counter():
    count = 0

    def step(connection=None):
        nonlocal count
        count += 1
        return count, subprocess.check_output(["echo", "inside"])

    return step


step = counter()
TOOLS = {"lookup": lookup}


class Client:
    def find(self, name):
        return lookup(name)
