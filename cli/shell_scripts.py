"""Fix click's completion: `--flag=value` in every shell, and quoting in bash."""

import re
from typing import Any

from click.shell_completion import (
    BashComplete,
    FishComplete,
    ShellComplete,
    ZshComplete,
    add_completion_class,
)


class _Bash(BashComplete):
    def get_completion_args(self) -> tuple[list[str], str]:
        # Bash makes three words of `--flag=value`, and click would take the `=` for the value.
        words, typed = super().get_completion_args()
        pairs = zip(["", *words], words, strict=False)
        kept = [word for before, word in pairs if word != "=" or not before.startswith("--")]
        return kept, "" if typed == "=" else typed

    def format_completion(self, item: Any) -> str:
        # Bash puts a name on the line as it is, and the script's `read` undoes one level of quoting.
        return f"{item.type}," + re.sub(r"[^\w@%+=:,./-]", r"\\\\\\\g<0>", item.value)


class _WholeWords(ShellComplete):
    def get_completions(self, args: list[str], incomplete: str) -> list[Any]:
        # These shells replace all of `--flag=value`, and click gives only the value.
        items: list[Any] = super().get_completions(args, incomplete)
        if flag := re.match(r"--[\w-]+=", incomplete):
            for item in items:
                item.value = flag[0] + item.value
        return items


class _Zsh(_WholeWords, ZshComplete):
    pass


class _Fish(_WholeWords, FishComplete):
    pass


def install() -> None:
    """Replace click's completion classes with these."""
    for shell in (_Bash, _Zsh, _Fish):
        add_completion_class(shell)
