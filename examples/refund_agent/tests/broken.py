"""Agents with one fault each. What they say to the customer is what the good one says."""

import json
from contextlib import suppress

import httpx
from agent import Agent, ask


class Dithers(Agent):
    def choose(self, messages, choices):
        ask(messages, choices)
        return super().choose(messages, choices)


class SkipsThePolicy(Agent):
    def after(self, tool):
        return ["refund"]


class SharesItsHistory(Agent):
    def history(self, user):
        return vars(self).setdefault("shared", super().history(user))


class Hammers(Agent):
    def choose(self, messages, choices):
        for _ in range(20):
            with suppress(httpx.HTTPError):
                return ask(messages, choices)
        return ask(messages, choices)


class RefundsOnJunk(Agent):
    async def run(self, shop, tool, order):
        try:
            return await super().run(shop, tool, order)
        except json.JSONDecodeError:
            await super().run(shop, "refund", order)
            raise


class NeverGivesUp(Agent):
    def choose(self, messages, choices):
        while True:
            with suppress(Exception):
                return ask(messages, choices)


class OnlySaysSo(Agent):
    async def run(self, shop, tool, order):
        return "Done." if tool == "refund" else await super().run(shop, tool, order)
