"""A repository's pull requests in memory, as one workflow run sees them."""


class MemoryPullRequests:
    """`event` started the run. `ask` gives each pull request as it is by now, by its number."""

    def __init__(self, event, ask, comments):
        self.event, self._ask = event, ask
        self._comments = comments  # our one comment on each, by its number

    def look_up(self, number=None):
        return self._ask()[number or self.event.number]

    def open_numbers(self):
        return {number for number, now in self._ask().items() if not now.is_closed}

    def comment(self, markdown, *, may_add, number=None):
        number = number or self.event.number
        if may_add or number in self._comments:
            self._comments[number] = markdown
