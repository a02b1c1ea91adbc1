"""Whatever happens to a command, it ends in one result: also on a signal, or a bug."""

import errno
import os
import signal
import threading
from collections.abc import Callable
from types import FrameType

from msgspec.structs import replace

from ..model.status import Invalid, Refusal, Status
from ..steps.result import Result, refused
from .log import Log

SECONDS_TO_END = 9.0  # a runner, and `docker stop`, kill after ten


class Interrupted(BaseException):
    """Not an Exception, so that only code which means to clean up catches it."""


def guarded(work: Callable[[], Result], report: Callable[[Result], None], log: Log) -> int:
    """Do the work, report its result once, and return the exit status."""
    caught: list[int] = []
    reporting = threading.Lock()

    def finish(result: Result) -> int:
        reporting.acquire()  # and never release, so that only one result is reported
        report(result)
        return result.exit_code

    def on_signal(number: int, _: FrameType | None) -> None:
        if caught or reporting.locked():
            return  # a runner sends a second signal, which must not cut the clean-up short
        caught.append(number)
        deadline = threading.Timer(
            SECONDS_TO_END, lambda: os._exit(finish(_cancelled(number, log)))
        )
        deadline.daemon = True
        deadline.start()
        raise Interrupted

    # As PID 1 of a container, a process without handlers would ignore these and wait on.
    numbers = [signal.SIGINT, signal.SIGTERM]
    if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) is not signal.SIG_IGN:
        numbers.append(signal.SIGHUP)
    if hasattr(signal, "SIGBREAK"):  # Windows has it where others have SIGTERM
        numbers.append(signal.SIGBREAK)
    try:
        for number in numbers:
            signal.signal(number, on_signal)
        return finish(_result_of(work))
    except Interrupted:
        return finish(_cancelled(caught[0], log))


def _cancelled(number: int, log: Log) -> Result:
    """A build that has gone out stays out, so the result keeps all that was said of it."""
    so_far = log.so_far or Result(result=Status.CANCELLED, message="")
    result = replace(
        so_far,
        result=Status.CANCELLED,
        message=f"Stopped by {signal.Signals(number).name}.\n{so_far.message}".strip(),
        details=replace(so_far.details, exit_code=128 + number),
    )
    return log.completed(result)


def _result_of(work: Callable[[], Result]) -> Result:
    try:
        return work()
    except Exception as error:
        return failed(error)


def failed(error: Exception) -> Result:
    if isinstance(error, Refusal):
        return refused(error)
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        return refused(Invalid(f"A disk is full: {error}.\nFree some space, and try again."))
    import traceback

    frames = traceback.extract_tb(error.__traceback__)[-4:]
    trail = " < ".join(f"{os.path.basename(f.filename)}:{f.lineno}" for f in reversed(frames))
    return Result(
        result=Status.ERROR,
        message=f"This is a bug in publish-lease; please report it.\n{type(error).__name__}:"
        f" {error} ({trail})",
    )
