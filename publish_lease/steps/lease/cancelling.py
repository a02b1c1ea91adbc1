"""A command that is cancelled gives up the lease that it took or asked for (rule 13)."""

from collections.abc import Callable

from msgspec.structs import replace

from ...model.target import Target
from ..context import Context
from ..request import Lease
from ..result import Result
from .ending import give_up
from .supervising import StillRunning


def giving_up_if_cancelled(
    context: Context, target: Target | None, command: Callable[[Context], Result]
) -> Result:
    """It goes around the whole command, since a signal can also come between two of its steps."""
    ours: Lease | None = None

    def remember(lease_id: str | None) -> None:
        nonlocal ours
        ours = Lease(target=target, id=lease_id) if target and lease_id else None
        context.remember(lease_id)

    try:
        return command(replace(context, remember=remember))
    except Exception:
        raise  # a failure is for the step that met it
    except BaseException as cancellation:
        may_still_deploy = isinstance(cancellation.__context__, StillRunning)
        if (
            ours
            and not may_still_deploy
            and (not context.store.possible_writes or give_up(context, ours, cancellation))
        ):
            context.remember(None)
        raise
