"""What the three agents share: a help desk's clock, ids and database."""

import datetime
import os
import sqlite3
import uuid
from dataclasses import dataclass, field

URL = os.environ["MODEL_URL"]
CUSTOMER = os.environ.get("CUSTOMER", "ada")
CLIENT = {"base_url": URL, "api_key": "none", "max_retries": 0}


def today():
    return f"Today is {datetime.date.today():%A, %d %B %Y}. It is {datetime.datetime.now().isoformat()}."


def new_ticket():
    return str(uuid.uuid4())


def stamp(ticket):
    """What a tool that is not recorded answers. It runs on replay too."""
    return f"{ticket} filed as {uuid.uuid4().hex} at {datetime.datetime.now(datetime.UTC):%Y-%m-%d %H:%M:%S}"


def database(question):
    """What a recorded tool asks. A replay must never get here."""
    if not os.environ.get("DATABASE_IS_UP"):
        os._exit(70)  # A framework would catch an exception.
    return f"row for {question}"


@dataclass
class Desk:
    customer: str = CUSTOMER
    connection: sqlite3.Connection = field(default_factory=lambda: sqlite3.connect(":memory:"))
    session: str = field(default_factory=new_ticket)
    asked: list = field(default_factory=list)

    def look_up(self, what):
        self.asked.append(what)
        return database(f"{what} of {self.customer}")
