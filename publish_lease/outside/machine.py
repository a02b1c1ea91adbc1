"""This machine's identity, and whether a process on it is gone (rule 11)."""

import hashlib
import os
import socket
import sys
from contextlib import suppress

from ..model.observations import Liveness
from ..model.owner import Process
from ..model.text import printable


def machine_id() -> str:
    """A hash that two processes share only if a process id means the same to both."""
    parts = [socket.gethostname().encode(errors="replace"), *_identity()]
    return hashlib.sha256(b"\0".join([b"publish-lease", *parts])).hexdigest()[:24]


def can_prove() -> bool:
    """A host name alone proves nothing: many a laptop is called MacBook-Pro.local."""
    return sys.platform != "win32" and bool(_identity())


def _identity() -> list[bytes]:
    if sys.platform == "darwin":
        return _mac_identity()
    parts = []
    with suppress(OSError), open("/etc/machine-id", "rb") as file:
        parts.append(file.read())
    with suppress(OSError):
        parts.append(os.readlink(b"/proc/self/ns/pid"))
    return parts


def _mac_identity() -> list[bytes]:
    """The hardware's UUID, from gethostuuid(2)."""
    import ctypes

    uuid, one_second = ctypes.create_string_buffer(16), (ctypes.c_long * 2)(1, 0)
    has_failed = ctypes.CDLL(None).gethostuuid(uuid, one_second)
    return [] if has_failed or not any(uuid.raw) else [uuid.raw]


def is_gone(machine: str | None, process: Process) -> Liveness:
    """A process id that has been used again counts as alive: that errs on the safe side."""
    if machine != machine_id() or not can_prove():
        return Liveness(detail="it ran on another machine, where its process cannot be seen")
    if _is_running(process.pid):
        return Liveness(detail=f"its process {process.pid} is still running")
    if _is_group_running(process.group):
        return Liveness(detail=f"its command's process group {process.group} is still running")
    from . import processes  # slow to load

    if left := processes.living(process):
        return Liveness(
            detail=f"its command's {printable(processes.name(left[0]))} is still running"
        )
    return Liveness(
        detail=f"process {process.pid} and group {process.group} are gone", proven_by="process"
    )


def _is_running(pid: int) -> bool:
    import psutil

    try:
        return psutil.pid_exists(pid) and psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.Error:  # hidden from this user, or gone just now
        return psutil.pid_exists(pid)


def _is_group_running(group: int) -> bool:
    if sys.platform == "win32":
        return True  # nothing there can tell
    import psutil

    try:
        os.killpg(group, 0)
    except ProcessLookupError:
        return False
    except (PermissionError, OverflowError):
        return True
    members = []
    for pid in psutil.pids():
        with suppress(OSError):
            if os.getpgid(pid) == group:
                members.append(pid)
    return not members or any(map(_is_running, members))
