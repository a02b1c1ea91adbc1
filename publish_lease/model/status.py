"""Every way that a command can end, and the exception that ends it early."""

from enum import StrEnum
from typing import Any


class Status(StrEnum):
    ACQUIRED = "acquired"
    RENEWED = "renewed"
    RELEASED = "released"
    HANDED_OVER = "handed-over"
    STAGED = "staged"
    PUBLISHED = "published"
    ALREADY_PUBLISHED = "already-published"
    RECONCILED = "reconciled"
    ROLLED_BACK = "rolled-back"
    REVOKED = "revoked"
    OK = "ok"

    ERROR = "error"
    INVALID = "invalid"
    BUSY = "busy"
    NO_LEASE = "no-lease"
    PAUSED = "paused"
    SUPERSEDED = "superseded"
    TARGET_MOVED = "target-moved"
    DUPLICATE = "duplicate"
    GATE_FAILED = "gate-failed"
    NOT_LIVE = "not-live"
    DENIED = "denied"
    UNREACHABLE = "unreachable"
    CORRUPT = "corrupt"
    CANCELLED = "cancelled"

    @property
    def exit_code(self) -> int:
        return _EXIT_CODES.get(self, 0)

    @property
    def is_refused_build(self) -> bool:
        """Nothing is wrong with the input or the remote: the rules do not let this build out."""
        return self.exit_code == Status.GATE_FAILED.exit_code


_EXIT_CODES = {
    Status.ERROR: 1,
    Status.INVALID: 2,
    Status.BUSY: 3,
    Status.NO_LEASE: 4,
    Status.PAUSED: 5,
    Status.SUPERSEDED: 5,
    Status.TARGET_MOVED: 5,
    Status.DUPLICATE: 5,
    Status.GATE_FAILED: 5,
    Status.NOT_LIVE: 6,
    Status.DENIED: 7,
    Status.UNREACHABLE: 7,
    Status.CORRUPT: 7,
    Status.CANCELLED: 130,  # for SIGINT; another signal gives 128 plus its own number
}


class Refusal(Exception):
    """A command will not go on. The message gives the cause and the fix.

    `facts` become fields of the command's result.
    """

    def __init__(self, status: Status, message: str, **facts: Any) -> None:
        super().__init__(message)
        self.status = status
        self.message = message
        self.facts = facts

    @property
    def cause(self) -> str:
        """The message's first line."""
        return self.message.partition("\n")[0]


class Invalid(Refusal):
    """The user's input is at fault."""

    def __init__(self, message: str) -> None:
        super().__init__(Status.INVALID, message)


class Corrupt(Refusal):
    """What is stored is at fault (rule 5)."""

    def __init__(self, message: str, *, repairable: bool = True) -> None:
        if repairable:
            message += (
                "\nNothing was overwritten. Restore it if you can; otherwise start afresh with:"
                '\n  publish-lease reconcile --target TARGET --reset --reason "..."'
            )
        super().__init__(Status.CORRUPT, message)
        self.repairable = repairable
