"""The three things that a git remote must do, and how they fail."""

from collections.abc import Collection, Mapping, Sequence
from datetime import datetime
from enum import Enum
from typing import NamedTuple, Protocol

from ..model.status import Refusal, Status
from .objects import ObjectCache, Outgoing

NO_OBJECT = "0" * 40  # a move to this deletes the ref


class Listing(NamedTuple):
    """Refs and their tips. It is not a snapshot (rule 4)."""

    refs: Mapping[str, str]
    date: datetime | None
    may_be_a_forge: bool = False  # it is a server's, and no folder's


class Move(NamedTuple):
    old: str | None
    new: str


class Extent(Enum):
    """How much of what a wanted object refers to is needed. A server may send more."""

    COMMITS = "tree:0"  # and, of any other object, only itself
    TREES = "blob:none"
    EVERYTHING = None


class NoAnswer(Exception):
    """The request may or may not have had its effect. Trying again may help."""

    def __init__(self, cause: str, *, retry_after: float = 0, nobody_there: bool = False) -> None:
        super().__init__(cause)
        self.retry_after = retry_after
        self.nobody_there = nobody_there  # as when the address is mistyped


class NoAccess(Refusal):
    """HTTP 401, 403 or 404. A token that is seconds old can get these too (rule 6)."""

    def __init__(self, message: str) -> None:
        super().__init__(Status.DENIED, message)


class NotThere(Exception):
    """The remote does not have a wanted object."""


class Remote(Protocol):
    """Each method makes one attempt. A refusal by the remote raises `Refusal`."""

    @property
    def url(self) -> str: ...

    def list_refs(self, *, to_write: bool, timeout: float, only: Sequence[str] = ()) -> Listing:
        """With `only`, refs that start with none of these prefixes may be left out."""

    def fetch(
        self,
        wants: Collection[str],
        depth: int | None,
        extent: Extent,
        into: ObjectCache,
        timeout: float,
    ) -> None: ...

    def push(
        self, moves: Mapping[str, Move], objects: Sequence[Outgoing], timeout: float
    ) -> str | None:
        """Make every move, each only from its `old`, or none. Return the words of a rejection."""
