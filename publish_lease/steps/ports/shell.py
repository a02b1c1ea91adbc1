"""What a command may ask of the machine, to run a program of the user's."""

from collections.abc import Iterable, Mapping
from contextlib import AbstractContextManager
from typing import Protocol


class Child(Protocol):
    """A program that has not started yet, and then all that it starts."""

    def start(self, lease_id: str) -> None: ...

    def wait(self, seconds: float) -> int | None:
        """Its exit status, or None if it is still running after so long."""

    def stragglers(self) -> list[str]:
        """The processes that it has left running."""

    def stop(self) -> list[str]:
        """End it, and all that it started. Return the processes that would not end."""


class Folder(Protocol):
    @property
    def path(self) -> str: ...

    def write(self, path: str, chunks: Iterable[bytes], *, executable: bool, modified: int) -> None:
        """Make one file, and the folders above it. `modified` is in seconds since 1970."""


class Shell(Protocol):
    def check(self, command: str) -> None:
        """Refuse a `deploy-command` that cannot run here, before a lease is taken for it."""

    def temporary_folder(self) -> AbstractContextManager[Folder]:
        """An empty folder, which is deleted afterwards."""

    def prepare(self, command: str, variables: Mapping[str, str]) -> Child:
        """The command will get the job's environment, less our tokens, and these variables."""
