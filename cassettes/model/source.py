"""The real thing that a recording came from."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Source:
    """The real thing that answered, and where it ran. What could not be learnt is None."""

    name: str | None = None
    version: str | None = None
    #: For a call over the network, the host that answered. `host` is then the machine that called it.
    server: str | None = None
    target: str | None = None
    host: str | None = None
    os: str | None = None
    container: str | None = None
    executable: str | None = None
    sha256: str | None = None
    commit: str | None = None
    #: The id of the container's image, if its engine gave one.
    image: str | None = None

    @property
    def label(self) -> str:
        """The short form that reports use: "hermes 1.4.2 on jarvis"."""
        if self.server:
            return self.server if self.name in (None, self.server) else f"{self.name} at {self.server}"
        program = " ".join(filter(None, (self.name or "an unknown source", self.version)))
        machine = self.host or self.target
        return f"{program} on {machine}" if machine else program
