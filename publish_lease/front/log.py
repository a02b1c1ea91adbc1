"""Printing, so that no text from outside becomes a command and no secret shows (rules 31, 32)."""

import re
import sys
from collections.abc import Iterable
from contextlib import suppress
from typing import TextIO

from msgspec.structs import replace

from ..model.status import Advice
from ..model.text import printable
from ..steps.result import Result
from .advice import AdviceScope, command_line

SHORTEST_SECRET = 6  # to hide anything shorter would only garble the text


class Log:
    def __init__(self, stream: TextIO | None = None) -> None:
        self._stream = stream or sys.stderr
        self._secrets: list[str] = []
        self.place = AdviceScope()
        self.warnings: list[str] = []
        self.target: str | None = None
        self.so_far: Result | None = None  # what has landed, in case the command is cancelled

    def landed(self, result: Result) -> None:
        self.so_far = result

    def completed(self, result: Result) -> Result:
        """The result, with the keys that the front fills in."""
        result = replace(result, warnings=tuple(map(self.safe, self.warnings)))
        return replace(result, target=self.target) if self.target else result

    def hide(self, secret: str | None) -> None:
        if secret and len(secret) >= SHORTEST_SECRET:
            self._secrets.append(secret)

    def scrubbed(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, "***")
        return text

    def safe(self, text: str) -> str:
        return inert(self.scrubbed(text))

    def spelled(self, advice: Advice) -> str:
        return f"  {advice.purpose}:  {command_line(advice, self.place)}"

    def with_advice(self, text: str, advice: Iterable[Advice]) -> str:
        return "\n".join([text, *map(self.spelled, advice)])

    def say(self, text: str, *advice: Advice) -> None:
        self.write(self.safe(self.with_advice(text, advice)))

    def warn(self, text: str, *advice: Advice) -> None:
        warning = self.with_advice(text, advice)
        if warning not in self.warnings:
            self.warnings.append(warning)
            self.write_warning(self.safe(warning))

    def write_warning(self, text: str) -> None:
        self.write(self.marked_as_warning(text))

    def marked_as_warning(self, text: str) -> str:
        return f"warning: {text}"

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
