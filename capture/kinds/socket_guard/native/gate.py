"""Put a Python check in front of a C function, on x86-64 Linux, without risking a deadlock.

A plain ctypes callback waits for the GIL for ever. If a library holds the GIL while it waits for one of its
own threads, a callback in that thread hangs the process. So a thread that Python does not know runs the check
in a new thread, and fails the call if no answer comes. That wait must work without the GIL, hence the machine
code. It also makes the real call, so that its blocking, its `errno` and its signals are the library's own.
"""

import ctypes
import mmap
import struct
from collections.abc import Callable
from io import FileIO

_REFUSE = -1
_Callback = ctypes.CFUNCTYPE(ctypes.c_long, ctypes.c_void_p)

#: The process's global symbols. Calls through it keep the GIL.
libc = ctypes.PyDLL(None)
_mprotect = ctypes.PYFUNCTYPE(ctypes.c_int, ctypes.c_size_t, ctypes.c_size_t, ctypes.c_int)(
    ("mprotect", libc)
)

# rbx points at a `_Table`. The stack has a deadline, a thread, its result, and then the six arguments.
_CODE = (
    "53 48bb{table}"  # push rbx; mov rbx, table
    "4151 4150 51 52 56 57"  # push r9, r8, rcx, rdx, rsi, rdi
    "4883ec20"  # sub rsp, 32
    "ff5308"  # call [thread_state]
    "4885c0 740a"  # test rax, rax; jz foreign
    "488d7c2420 ff5310"  # lea rdi, [arguments]; call [check]
    "eb43"  # jmp decide
    "488d7c2410 31f6"  # foreign: lea rdi, [thread]; xor esi, esi
    "488b5310 488d4c2420"  # mov rdx, [check]; lea rcx, [arguments]
    "ff5318"  # call [create_thread]
    "85c0 7549"  # test eax, eax; jnz refuse
    "31ff ff5320"  # xor edi, edi; call [time]
    "4883c003 48890424"  # add rax, 3; mov [deadline], rax
    "488364240800"  # and [deadline + 8], 0
    "488b7c2410"  # mov rdi, [thread]
    "488d742418 4889e2"  # lea rsi, [result]; mov rdx, rsp
    "ff5328"  # call [join_thread]
    "85c0 751e"  # test eax, eax; jnz late
    "488b442418"  # mov rax, [result]
    "4883f8ff 7417"  # decide: cmp rax, -1; je refuse
    "4c8b1b 4883c420"  # mov r11, [real]; add rsp, 32
    "5f 5e 5a 59 4158 4159 5b"  # pop rdi, rsi, rdx, rcx, r8, r9, rbx
    "41ffe3"  # jmp r11
    "c6433801"  # late: mov [is_late], 1
    "ff5330 c7000d000000"  # refuse: call [errno]; mov [rax], EACCES
    "4883c450 5b"  # add rsp, 80; pop rbx
    "4883c8ff c3"  # or rax, -1; ret
)
_HELPERS = {
    "thread_state": "PyGILState_GetThisThreadState",
    "create_thread": "pthread_create",
    "time": "time",
    "join_thread": "pthread_timedjoin_np",
    "errno": "__errno_location",
}


class _Table(ctypes.Structure):
    _fields_ = [
        (name, ctypes.c_size_t)
        for name in (
            "real",
            "thread_state",
            "check",
            "create_thread",
            "time",
            "join_thread",
            "errno",
            "is_late",
        )
    ]


def address_of(function: str) -> int:
    """Return the address of a C function. Raises `AttributeError` if there is none."""
    return ctypes.cast(getattr(libc, function), ctypes.c_void_p).value or 0


def read_memory(address: int, size: int) -> bytes:
    """Read this process's memory. A bad address is an `OSError`, where ctypes would crash."""
    with FileIO("/proc/self/mem") as memory:  # not `open`, which tests often mock
        memory.seek(address)
        return memory.read(size)


class Gate:
    """A stand-in for a C function. It must never be freed, since native code may keep its address."""

    def __init__(self, function: str, allows: Callable[..., bool], on_late: Callable[[], None]) -> None:
        """`allows` gets six arguments as integers. `on_late` follows a call that failed without the GIL."""
        self._allows, self._on_late = allows, on_late
        self._callback = _Callback(self._check)
        self._table = _Table(
            real=address_of(function),
            check=ctypes.cast(self._callback, ctypes.c_void_p).value,
            **{field: address_of(name) for field, name in _HELPERS.items()},
        )
        code = bytes.fromhex(_CODE.format(table=struct.pack("P", ctypes.addressof(self._table)).hex()))
        self._page = mmap.mmap(-1, mmap.PAGESIZE, mmap.MAP_PRIVATE)
        self._page.write(code)
        #: What to call in place of the function.
        self.address = ctypes.addressof(ctypes.c_char.from_buffer(self._page))
        protect(self.address, mmap.PROT_READ | mmap.PROT_EXEC)
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(self))  # so that it outlasts the interpreter's clean-up

    def _check(self, arguments: int) -> int:
        if self._table.is_late:  # The caller has gone, and its arguments with it.
            self._table.is_late = 0
            self._on_late()
            return _REFUSE
        try:
            return 0 if self._allows(*struct.unpack("6P", read_memory(arguments, 48))) else _REFUSE
        except (OSError, OverflowError, ValueError, struct.error):  # The real function rejects bad arguments.
            return 0


def protect(page: int, protection: int) -> None:
    """Set the protection of the page at an address."""
    if _mprotect(page, mmap.PAGESIZE, protection):
        raise OSError(f"mprotect failed at {page:#x}")
