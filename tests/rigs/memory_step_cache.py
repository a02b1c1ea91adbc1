"""The cache between steps, in memory. Given a `random.Random`, it is not to be relied on."""

from collections import defaultdict


class MemoryStepCache:
    def __init__(self, random=None):
        self._random = random
        self.copies = defaultdict(lambda: [b""])

    def write(self, name, data):
        self.copies[name].append(data)

    def read(self, name):
        data, random = self.copies[name][-1], self._random
        if not (data and random and random.random() < 0.3):
            return data
        at = random.randrange(len(data))
        garbled = data[:at] + bytes([data[at] ^ 1 << random.randrange(8)]) + data[at + 1 :]
        return random.choice([b"", data[:at], garbled, random.choice(self.copies[name])])
