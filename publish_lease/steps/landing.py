"""What a command that is cancelled can still say of its push to a site."""

from collections.abc import Callable, Mapping
from typing import Any

from msgspec import UNSET

from ..git.remote import Move
from ..model.status import Advice, Status
from ..model.text import short
from ..store.write import Write
from .request import Lease
from .result import PublishResult, Result


class Landing:
    def __init__(self) -> None:
        self._in_doubt: tuple[Mapping[str, Move], Result] | None = None

    def cut_short(self, lease: Lease, write: Write[Any], moves: Mapping[str, Move]) -> Result:
        """The push was sent, and its answer did not come in time."""
        self._in_doubt = moves, pushed(lease, write)
        return Result(
            result=Status.CANCELLED,
            message=f"A push for {lease.target} was on its way, and may have landed:"
            f" {write.subject}.",
            lease_id=lease.id,
            advice=(Advice("To see whether it did", "status"),),
        )

    def settle(self, refs: Mapping[str, str], landed: Callable[[Result], None]) -> None:
        """The read that frees the lease also shows that push, if it has landed."""
        if self._in_doubt:
            moves, result = self._in_doubt
            if any(
                old != new and new and refs.get(ref) == new for ref, (old, new) in moves.items()
            ):
                self._in_doubt = None
                landed(result)


def pushed(lease: Lease, write: Write[Any]) -> Result:
    names = (getattr(record, "publication_id", None) for record in (write.files or {}).values())
    commit = write.deploy.commit if write.deploy else None
    where = f"to {lease.target} as {short(commit)}" if commit else f"for {lease.target}"
    return PublishResult(
        result=Status.CANCELLED,
        message=f"A push {where} has landed: {write.subject}.",
        lease_id=lease.id,
        deploy=commit is not None,
        publication_id=next(filter(None, names), UNSET),
    )
