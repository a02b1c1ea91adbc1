"""Carrying the objects that one step has read or written to the job's next step.

It is only a cache. No ref is carried, and each object is known by the hash of what is loaded, so a
lost, stale or damaged copy costs requests and nothing else.
"""

import hashlib
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Literal, Protocol

import msgspec

from ..git.objects import COMMIT, TREE, object_id
from ..git.repository import Repository
from ..model.target import Target

MOST_BYTES = 24_000_000

_Objects = list[tuple[Literal[1, 2, 3], bytes]]  # each one's kind, and its bytes


class StepCache(Protocol):
    """A place that may lose or damage what is put there, and never raises."""

    def read(self, name: str) -> bytes: ...

    def write(self, name: str, data: bytes) -> None: ...


def save(
    step_cache: StepCache, repository: Repository, target: Target, tips: Iterable[str]
) -> None:
    """These commits and what we have of their files, those nearest the root first."""
    cache, room, kept = repository.cache, MOST_BYTES, []
    pending, seen = list(tips), set()
    for sha in pending:
        if sha in seen or sha not in cache or cache.size(sha) > room:
            continue
        seen.add(sha)
        kept.append((cache.kind(sha), cache.read(sha)))
        room -= cache.size(sha) + 8
        if cache.kind(sha) == COMMIT:
            pending.append(repository.commit(sha).tree)
        elif cache.kind(sha) == TREE:
            pending += (child for _, child in repository.tree(sha).values())
    step_cache.write(_name(repository, target), msgspec.msgpack.encode(kept))


def load(
    step_cache: StepCache, repository: Repository, target: Target, refs: Mapping[str, str]
) -> None:
    """A commit counts only if it is listed, since to have one says that the remote has it."""
    with suppress(msgspec.DecodeError):
        tips = set(refs.values())
        for kind, data in msgspec.msgpack.decode(
            step_cache.read(_name(repository, target)), type=_Objects
        ):
            sha = object_id(kind, data)
            if sha not in repository.cache and (kind != COMMIT or sha in tips):
                repository.cache.add(kind, data)


def _name(repository: Repository, target: Target) -> str:
    place = f"{repository.remote.url} {target.key}"
    return hashlib.sha256(place.encode(errors="replace")).hexdigest()[:24]
