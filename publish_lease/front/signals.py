"""Turning a signal into an exception, so that a cancelled command cleans up on its way out."""

import _thread
import signal
import sys
import threading
import time
from collections.abc import Callable
from types import FrameType

SECONDS_TO_END = 9.0  # a runner, and `docker stop`, kill after ten
SECONDS_BETWEEN_REPEATS = 0.05


class Interrupted(BaseException):
    """Not an Exception, so that only code which means to clean up catches it."""


class Signals:
    """A handler runs wherever the program happens to be. In some places, such as a finalizer,
    Python drops what it raises and goes on. So the first signal is repeated until the process ends.
    """

    def __init__(self, is_too_late: Callable[[], bool], out_of_time: Callable[[int], None]) -> None:
        self._is_too_late, self._out_of_time = is_too_late, out_of_time
        self.first = 0

    def listen(self) -> None:
        sys.unraisablehook = _show_unless_interrupted
        # As PID 1 of a container, a process without handlers would ignore these and wait on.
        numbers = [signal.SIGINT, signal.SIGTERM]
        if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) is not signal.SIG_IGN:
            numbers.append(signal.SIGHUP)
        if hasattr(signal, "SIGBREAK"):  # Windows has it where others have SIGTERM
            numbers.append(signal.SIGBREAK)
        for number in numbers:
            signal.signal(number, self._on_signal)

    def _on_signal(self, number: int, _: FrameType | None) -> None:
        if _is_cleaning_up() or self._is_too_late():
            return  # neither a repeat nor a runner's second signal may cut the clean-up short
        try:
            raise Interrupted
        finally:  # which counts as clean-up, so the next signal cannot stop the thread's start
            if not self.first:
                self.first = number
                threading.Thread(target=self._repeat, daemon=True).start()

    def _repeat(self) -> None:
        deadline = time.monotonic() + SECONDS_TO_END
        while time.monotonic() < deadline:
            time.sleep(SECONDS_BETWEEN_REPEATS)
            _signal_main_thread(signal.Signals(self.first))
        self._out_of_time(self.first)


def _is_cleaning_up() -> bool:
    """Whether `Interrupted` is being handled, or an error that came up while it was."""
    error = sys.exception()
    while error is not None and not isinstance(error, Interrupted):
        error = error.__context__
    return error is not None


def _signal_main_thread(number: signal.Signals) -> None:
    if sys.platform == "win32":
        _thread.interrupt_main(number)
    elif main := threading.main_thread().ident:
        signal.pthread_kill(main, number)  # only a real signal ends a sleep or a read


def _show_unless_interrupted(dropped: "sys.UnraisableHookArgs") -> None:
    if dropped.exc_type is not Interrupted:
        sys.__unraisablehook__(dropped)
