"""Time and chance, in one object that a simulation can replace."""

import os
import random
import time
from datetime import UTC, datetime


class Clock:
    def now(self) -> datetime:
        """This machine's idea of the time. Records use the server's (rule 10)."""
        return datetime.now(UTC)

    def monotonic(self) -> float:
        return time.monotonic()

    def sleep(self, seconds: float) -> None:
        time.sleep(seconds)

    def jitter(self) -> float:
        """A number from 0 to 1."""
        return random.random()

    def new_id(self) -> str:
        return os.urandom(8).hex()

    def back_off(self, failures: int, deadline: float, at_least: float = 0) -> None:
        """Rule 2: exponential, with jitter, and never past the deadline."""
        pause = max(at_least, min(0.25 * 2 ** min(failures, 8), 10) * self.jitter())
        self.sleep(max(0.0, min(pause, deadline - self.monotonic())))
