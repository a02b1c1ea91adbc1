"""Virtual time, in which many processes run one at a time, in an order that only a seed decides."""

import heapq
from itertools import count

from greenlet import getcurrent, greenlet


class Scheduler:
    def __init__(self):
        self.now = 0.0
        self._agenda = []
        self._order = count()
        self._main = getcurrent()

    def at(self, delay, action):
        """Do something later. It must not sleep."""
        heapq.heappush(self._agenda, (self.now + delay, next(self._order), action))

    def spawn(self, delay, routine):
        self.at(delay, greenlet(routine, self._main).switch)

    def sleep(self, seconds):
        self.at(seconds, getcurrent().switch)
        self._main.switch()

    def run(self, until):
        """Return whether everything came to an end in time."""
        while self._agenda and self.now < until:
            self.now, _, action = heapq.heappop(self._agenda)
            action()
        return not self._agenda
