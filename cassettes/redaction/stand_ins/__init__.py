"""Stand-ins: the made-up values that code gets on replay in the place of secrets.

A cassette holds placeholders, and the form of each secret. Stand-ins are made from those when it is played,
so no scanner finds one in the file.
"""
