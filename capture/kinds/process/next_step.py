"""Tell whether the code that is making a `Popen` will only send it some input and wait, as `run` does.

Then the input is known and nothing can look at the running child, so a replay needs no process and no thread.
`communicate` counts if it is the very next call. Any instruction that is not listed here rules that out.
"""

import dis
import subprocess
from functools import lru_cache
from types import CodeType, FrameType
from typing import Any

_WITHOUT_EFFECT = ("NOP", "PRECALL", "PUSH_NULL", "EXTENDED_ARG", "BEFORE_WITH", "NOT_TAKEN")
#: How Python 3.14 enters a `with` block.
_ENTERING = ("COPY", "LOAD_SPECIAL", "SWAP", "SWAP", "LOAD_SPECIAL", "CALL")
_LOCALS = ("LOAD_FAST", "LOAD_FAST_CHECK", "LOAD_FAST_BORROW")
_CONSTANTS = ("LOAD_CONST", "LOAD_SMALL_INT")


def whole_input(popen: Any, caller: FrameType) -> bytes | None:
    """Return what the caller will send to a pipe, or None if it may do more than send that and wait."""
    code = caller.f_code
    if caller.f_globals is subprocess.__dict__:
        if code.co_name == "run":
            return _encoded(popen, caller.f_locals["input"] if popen.stdin else None)
        return b"" if code.co_name == "call" and not popen.stdin else None
    if "communicate" not in code.co_names or getattr(popen.communicate, "__module__", "") != "subprocess":
        return None
    if (given := _input_of_next_call(code, caller.f_lasti)) is None:
        return None
    data = caller.f_locals.get(given[1], ...) if given[0] else given[1]
    return (
        _encoded(popen, data) if data is None or type(data) is (str if popen.text_mode else bytes) else None
    )


def _encoded(popen: Any, data: Any) -> bytes:
    if not data or not popen.stdin:
        return b""
    return (
        data.encode(popen.stdin.encoding, popen.stdin.errors) if popen.text_mode else bytes(memoryview(data))
    )


@lru_cache(256)
def _input_of_next_call(code: CodeType, position: int) -> tuple[bool, Any] | None:
    """Return whether the input is a local variable, and its name or else its value."""
    steps: list[dis.Instruction] = []
    for step in dis.get_instructions(code):
        if step.offset <= position or step.opname in _WITHOUT_EFFECT:
            continue
        if step.opname == "JUMP_FORWARD":
            position = step.argval - 1
            continue
        steps.append(step)
        if tuple(each.opname for each in steps) == _ENTERING:
            steps.clear()
        elif step.opname.startswith("CALL"):
            break
    name = None
    if len(steps) > 2 and steps[0].opname == "STORE_FAST" and steps[1].opname in _LOCALS:
        if (name := steps[0].argval) != steps[1].argval:
            return None
        del steps[:2]
    if (
        len(steps) < 2
        or steps[0].opname not in ("LOAD_METHOD", "LOAD_ATTR")
        or steps[0].argval != "communicate"
    ):
        return None
    _, *loads, call = steps
    keywords: tuple[str, ...] = ()
    if loads and (call.opname == "CALL_KW" or loads[-1].opname == "KW_NAMES"):
        keywords = code.co_consts[loads.pop().arg or 0]
    are_plain = all(load.opname in (*_LOCALS, *_CONSTANTS) for load in loads)
    if call.opname not in ("CALL", "CALL_KW") or call.arg != len(loads) or not are_plain:
        return None
    names = (*("input", "timeout")[: len(loads) - len(keywords)], *keywords)
    load = dict(zip(names, loads, strict=False)).get("input")
    if load is None:
        return False, None
    return None if load.opname in _LOCALS and load.argval == name else (load.opname in _LOCALS, load.argval)
