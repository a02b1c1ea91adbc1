"""Git objects: their encodings, and a cache of those that have been fetched or made."""

import hashlib
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import partial
from itertools import takewhile
from typing import IO, NamedTuple

from dulwich import objects as git

from .scratch import scratch_file, writing_scratch

COMMIT, TREE, BLOB, TAG = 1, 2, 3, 4
FOLDER, FILE, EXECUTABLE, SYMLINK, SUBMODULE = 0o040000, 0o100644, 0o100755, 0o120000, 0o160000

LARGEST_OBJECT = 50_000_000  # no document or page is larger
CHUNK = 1024 * 1024
MEMORY_BUDGET = 8_000_000
IDENTITY = b"publish-lease <publish-lease@publish-lease.invalid>"  # an address that nobody can own
_TYPE_NAMES = {COMMIT: b"commit", TREE: b"tree", BLOB: b"blob", TAG: b"tag"}

Entry = tuple[int, str]  # a mode and an object id


class Commit(NamedTuple):
    tree: str
    parents: tuple[str, ...]


class Note(NamedTuple):
    """What a commit says for people to read."""

    author: str
    at: datetime | None
    message: str


class Outgoing(NamedTuple):
    """An object to push. Its bytes are asked for only as they are sent."""

    kind: int
    size: int
    chunks: Callable[[], Iterable[bytes]]
    base: tuple[str, bytes] | None = None  # the id and bytes of a similar one that the remote has


def hasher(kind: int, size: int) -> "hashlib._Hash":
    return hashlib.sha1(b"%s %d\0" % (_TYPE_NAMES[kind], size), usedforsecurity=False)


def object_id(kind: int, data: bytes) -> str:
    digest = hasher(kind, len(data))
    digest.update(data)
    return digest.hexdigest()


def parse_tree(data: bytes) -> dict[str, Entry]:
    return {
        name.decode(errors="surrogateescape"): (mode, sha.decode())
        for name, mode, sha in git.parse_tree(data, 20)
    }


def encode_tree(entries: Mapping[str, Entry]) -> bytes:
    named = {
        name.encode(errors="surrogateescape"): (mode, git.ObjectID(sha.encode()))
        for name, (mode, sha) in entries.items()
    }
    return b"".join(git.serialize_tree(git.sorted_tree_items(named, False)))


def parse_commit(data: bytes) -> Commit:
    """Only the links are read, so an odd date or encoding in someone's commit does no harm."""
    tree, *parents = (line[-40:].decode() for line in takewhile(_is_link, data.split(b"\n")))
    return Commit(tree, tuple(parents))


def parse_note(data: bytes) -> Note:
    header, _, message = data.decode(errors="replace").partition("\n\n")
    match = re.search(r"^author ([^<\n]*)<.*>(?: ([0-9]{1,10}) )?", header, re.MULTILINE)
    at = datetime.fromtimestamp(int(match[2]), UTC) if match and match[2] else None
    return Note(match[1].strip() if match else "", at, message)


def _is_link(line: bytes) -> bool:
    return line.startswith((b"tree ", b"parent "))


def encode_commit(
    tree: str, parents: Sequence[str], message: str, at: datetime, author: str | None = None
) -> bytes:
    commit = git.Commit()
    commit.tree = git.ObjectID(tree.encode())
    commit.parents = [git.ObjectID(parent.encode()) for parent in parents]
    commit.author = commit.committer = author.encode(errors="replace") if author else IDENTITY
    commit.author_time = commit.commit_time = int(at.timestamp())
    commit.author_timezone = commit.commit_timezone = 0
    commit.message = message.encode(errors="replace")
    return commit.as_raw_string()


class ObjectCache:
    """Objects by id. Past a small budget they go to a temporary file, whatever a server sends."""

    def __init__(self, *, keeps_any_size: bool = False) -> None:
        self._keeps_any_size = keeps_any_size
        # The kind, the size, and the bytes, or their place in the file, or nothing if too large.
        self._objects: dict[str, tuple[int, int, bytes | int | None]] = {}
        self._in_memory = 0
        self._file: IO[bytes] | None = None

    def __contains__(self, sha: str) -> bool:
        return sha in self._objects

    def kind(self, sha: str) -> int:
        return self._objects[sha][0]

    def size(self, sha: str) -> int:
        return self._objects[sha][1]

    def read(self, sha: str) -> bytes | None:
        """The object's bytes, or None if it was too large to keep."""
        _, size, place = self._objects[sha]
        if not isinstance(place, int):
            return place
        assert self._file
        self._file.seek(place)
        return self._file.read(size)

    def outgoing(self, sha: str) -> Outgoing:
        return Outgoing(self.kind(sha), self.size(sha), partial(self._chunks, sha))

    def _chunks(self, sha: str) -> Iterator[bytes]:
        _, size, place = self._objects[sha]
        if not isinstance(place, int):
            yield place or b""
            return
        assert self._file
        for start in range(0, size, CHUNK):
            self._file.seek(place + start)
            yield self._file.read(min(CHUNK, size - start))

    def add(self, kind: int, data: bytes) -> str:
        return self.add_stream(kind, len(data), iter([data]))

    def add_stream(self, kind: int, size: int, chunks: Iterator[bytes]) -> str:
        digest = hasher(kind, size)
        place: bytes | int | None = None
        if self._in_memory + size <= MEMORY_BUDGET:
            place = b"".join(chunks)
            digest.update(place)
            self._in_memory += size
        else:
            file = self._spill() if size <= LARGEST_OBJECT or self._keeps_any_size else None
            place = file.seek(0, 2) if file else None
            for chunk in chunks:
                digest.update(chunk)
                if file:
                    with writing_scratch():
                        file.write(chunk)
                        file.flush()
        sha = digest.hexdigest()
        self._objects.setdefault(sha, (kind, size, place))
        return sha

    @contextmanager
    def temporarily(self) -> Iterator[None]:
        """What is added inside this block is forgotten after it, and its space is freed."""
        count, in_memory = len(self._objects), self._in_memory
        end = self._file.seek(0, 2) if self._file else 0
        try:
            yield
        finally:
            while len(self._objects) > count:
                self._objects.popitem()
            self._in_memory = in_memory
            if self._file:
                self._file.truncate(end)

    def _spill(self) -> IO[bytes]:
        self._file = self._file or scratch_file()  # it lasts as long as the process
        return self._file
