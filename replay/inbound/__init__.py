"""Inbound messages on their way to the code under test."""
