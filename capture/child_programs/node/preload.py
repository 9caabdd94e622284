"""Have every Node process of a program load the hooks for its HTTP, through NODE_OPTIONS."""

import json
from collections.abc import Mapping
from pathlib import Path

_ENTRY = """require("node:fs").writeFileSync({mark}, "");
require({hooks}).preload({address}, {flag}, {proxy});
"""


class Preload:
    """The file that Node is told to load. It is in a private folder, whose path needs no quotes."""

    def __init__(self, folder: Path, proxy: str) -> None:
        """`proxy` is the URL of a forward proxy that Node's own clients are not to see, if any."""
        entry, self._mark = folder / "preload.cjs", folder / "node-ran"
        #: The Unix socket that the hooks send requests to.
        self.address = str(folder / "node")
        self._flag = f"--require={entry}"
        hooks = Path(__file__).with_name("preload.js")
        values = {
            "mark": self._mark,
            "hooks": hooks,
            "address": self.address,
            "flag": self._flag,
            "proxy": proxy,
        }
        entry.write_text(_ENTRY.format_map({name: json.dumps(str(value)) for name, value in values.items()}))

    @property
    def has_run(self) -> bool:
        """Whether some Node process has loaded it."""
        return self._mark.exists()

    def variables(self, given: Mapping[str, str]) -> dict[str, str]:
        """Return the variables to set. npm's weekly look for a new version would be a call of the program."""
        options = f"{self._flag} {given.get('NODE_OPTIONS', '')}".strip()
        return {"NODE_OPTIONS": options, "npm_config_update_notifier": "false"}

    def remove_from(self, variables: dict[str, str]) -> None:
        """Take the preload out of a command's variables, to which the hooks may have added it."""
        if self._flag in (options := variables.get("NODE_OPTIONS", "")):
            del variables["NODE_OPTIONS"]
            if rest := options.replace(self._flag, "").strip():
                variables["NODE_OPTIONS"] = rest
