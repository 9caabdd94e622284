"""How a secret's placeholder is spelt. Every pattern for one is made of these parts."""

NAME = r"[\w.-]+"
#: Its group is the secret's name.
SECRET = rf"<secret:({NAME})>"
#: It follows a secret that was encoded. Its group is the encoding.
ENCODED = r"<encoded:([\w.-]{1,120})>"
#: Either of those, without groups.
EITHER = rf"<(?:secret|encoded):{NAME}>"


def spell(name: str, encoding: str = "") -> str:
    """Return the placeholder for a secret."""
    return f"<secret:{name}><encoded:{encoding}>" if encoding else f"<secret:{name}>"
