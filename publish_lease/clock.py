"""Time and chance, in one object that a simulation can replace."""

import os
import random
import sys
import time
from collections.abc import Iterator
from datetime import UTC, datetime

WIDEST_WINDOW = 20
LONGEST_PAUSE_ON_WINDOWS = 0.25


def pauses(seconds: float) -> Iterator[float]:
    """A wait, in parts. On Windows a signal's handler runs only between them."""
    while sys.platform == "win32" and seconds > LONGEST_PAUSE_ON_WINDOWS:
        yield LONGEST_PAUSE_ON_WINDOWS
        seconds -= LONGEST_PAUSE_ON_WINDOWS
    yield seconds


class Clock:
    def now(self) -> datetime:
        """This machine's idea of the time. Records use the server's (rule 10)."""
        return datetime.now(UTC)

    def monotonic(self) -> float:
        return time.monotonic()

    def sleep(self, seconds: float) -> None:
        for pause in pauses(seconds):
            time.sleep(pause)

    def jitter(self) -> float:
        """A number from 0 to 1."""
        return random.random()

    def new_id(self) -> str:
        return os.urandom(8).hex()

    def back_off(self, window: float, deadline: float, at_least: float = 0) -> None:
        """Sleep until a random moment in the window, and never past the deadline (rule 2)."""
        pause = max(at_least, min(window, WIDEST_WINDOW) * self.jitter())
        self.sleep(max(0.0, min(pause, deadline - self.monotonic())))
