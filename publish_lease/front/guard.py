"""Whatever happens to a command, it ends in one result: also on a signal, or a bug."""

import errno
import os
import signal
import threading
from collections.abc import Callable

from msgspec.structs import replace

from ..model.status import Invalid, Refusal, Status
from ..steps.result import Result, refused
from .log import Log
from .signals import Interrupted, Signals


def guarded(work: Callable[[], Result], report: Callable[[Result], None], log: Log) -> int:
    """Do the work, report its result once, and return the exit status."""
    reporting = threading.Lock()

    def finish(result: Result) -> int:
        reporting.acquire()  # and never release, so that only one result is reported
        report(result)
        return result.exit_code

    signals = Signals(
        is_too_late=reporting.locked,
        out_of_time=lambda number: os._exit(finish(_cancelled(number, log))),
    )
    try:
        signals.listen()
        result = _result_of(work)
        # A library that a signal has cut short can fail as it unwinds. That is no bug of ours.
        if signals.first and result.result is Status.ERROR:
            raise Interrupted
        return finish(result)
    except Interrupted:
        return finish(_cancelled(signals.first, log))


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
