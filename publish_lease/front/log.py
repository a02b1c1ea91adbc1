"""Printing, so that no text from outside becomes a command and no secret shows (rules 31, 32)."""

import re
from contextlib import suppress
from typing import TextIO

from ..model.text import printable

SHORTEST_SECRET = 6  # to hide anything shorter would only garble the text


class Log:
    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self._secrets: list[str] = []

    def hide(self, secret: str | None) -> None:
        if secret and len(secret) >= SHORTEST_SECRET:
            self._secrets.append(secret)

    def scrubbed(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, "***")
        return text

    def safe(self, text: str) -> str:
        return inert(self.scrubbed(text))

    def say(self, text: str) -> None:
        self.write(self.safe(text))

    def write(self, line: str) -> None:
        """A reader that has gone away must not keep a lease from being released."""
        with suppress(OSError):
            print(
                line.encode(self._stream.encoding, "backslashreplace").decode(
                    self._stream.encoding
                ),
                file=self._stream,
                flush=True,
            )


def inert(text: str) -> str:
    """A runner obeys `::` at the start of a line, and `##[` anywhere. A terminal obeys controls."""
    lines = (re.sub(r"^(\s*):(?=:)", r"\1: ", printable(line)) for line in text.split("\n"))
    return "\n".join(lines).replace("##[", "## [")
