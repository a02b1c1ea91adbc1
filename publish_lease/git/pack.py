"""Packs as streams, so that memory does not follow the size of a site or of one file in it."""

import hashlib
import zlib
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain

from dulwich.errors import ApplyDeltaError
from dulwich.object_format import SHA1
from dulwich.pack import (
    REF_DELTA,
    apply_delta,
    pack_header_chunks,
    pack_object_header,
    read_pack_header,
    take_msb_bytes,
)
from isal import isal_zlib

from .delta import make_delta
from .objects import BLOB, COMMIT, LARGEST_OBJECT, TAG, TREE, ObjectCache, Outgoing
from .remote import NoAnswer

CHUNK = 256 * 1024
BATCH = 4 * CHUNK
THREADS = 2


def write_pack(objects: Sequence[Outgoing], *, thin: bool) -> Iterator[bytes]:
    """A thin pack may have deltas against objects that are not in it."""
    checksum = hashlib.sha1(usedforsecurity=False)
    buffer = bytearray(b"".join(pack_header_chunks(len(objects))))
    for data in _deflated(objects, thin):
        buffer += data
        if len(buffer) >= CHUNK:
            checksum.update(buffer)
            yield bytes(buffer)
            buffer.clear()
    checksum.update(buffer)
    yield bytes(buffer) + checksum.digest()


def _deflated(objects: Sequence[Outgoing], thin: bool) -> Iterator[bytes]:
    """Small objects are deflated by other threads, a batch each, while the next ones are read."""
    with ThreadPoolExecutor(THREADS) as pool:
        started: deque[Future[bytes]] = deque()
        batch, size = [], 0
        for item in objects:
            header, chunks = _packed(item, thin)
            if item.size > BATCH:
                yield from _deflate(header, chunks)
                continue
            batch.append(_deflate(header, list(chunks)))
            if (size := size + item.size) >= BATCH:
                started.append(pool.submit(b"".join, chain(*batch)))
                batch, size = [], 0
            if len(started) > THREADS:
                yield started.popleft().result()
        yield from chain(*batch, (each.result() for each in started))


def _deflate(header: bytearray, chunks: Iterable[bytes]) -> Iterator[bytes]:
    deflate = isal_zlib.compressobj(level=1)  # over twice as quick as zlib
    yield bytes(header)
    yield from map(deflate.compress, chunks)
    yield deflate.flush()


def _packed(item: Outgoing, thin: bool) -> tuple[bytearray, Iterable[bytes]]:
    if thin and item.base:
        sha, base = item.base
        delta = make_delta(base, b"".join(item.chunks()), item.kind)
        if len(delta) < item.size / 2:
            return pack_object_header(REF_DELTA, bytes.fromhex(sha), len(delta), SHA1), [delta]
    return pack_object_header(item.kind, None, item.size, SHA1), item.chunks()


def read_pack(chunks: Iterable[bytes], into: ObjectCache) -> None:
    """Add a pack's objects. Each is known by its own hash, so the pack's checksum adds nothing."""
    stream = _Stream(iter(chunks))
    try:
        for _ in range(read_pack_header(stream.read)[1]):
            header, _ = take_msb_bytes(stream.read)
            kind = header[0] >> 4 & 7
            size = header[0] & 15 | _number(header[1:]) << 4
            if kind == REF_DELTA:
                _add_delta(stream.read(20).hex(), size, stream.inflate(size), into)
            elif kind in (COMMIT, TREE, BLOB, TAG):
                into.add_stream(kind, size, stream.inflate(size))
            else:
                raise NoAnswer(f"it sent an object of kind {kind}, which was not asked for")
    except (zlib.error, ApplyDeltaError, AssertionError, IndexError) as error:
        raise NoAnswer(f"it sent a damaged pack ({error})") from error
    stream.drain()


def _add_delta(base: str, size: int, chunks: Iterator[bytes], into: ObjectCache) -> None:
    """A delta that cannot be applied here is passed over. Asked for alone, it comes whole."""
    fits = base in into and max(size, into.size(base)) <= LARGEST_OBJECT
    source = into.read(base) if fits else None
    if source is None:
        for _ in chunks:
            pass
        return
    delta = b"".join(chunks)
    sizes = _Stream(iter([delta[:40]]))
    _, result_size = (_number(take_msb_bytes(sizes.read)[0]) for _ in range(2))
    if result_size <= LARGEST_OBJECT:
        into.add_stream(into.kind(base), result_size, iter(apply_delta(source, delta)))


def _number(septets: Sequence[int]) -> int:
    return sum((byte & 0x7F) << 7 * place for place, byte in enumerate(septets))


class _Stream:
    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks = chunks
        self._data = b""
        self._at = 0

    def read(self, size: int) -> bytes:
        data = self._some(size)
        while len(data) < size:
            data += self._some(size - len(data))
        return data

    def inflate(self, size: int) -> Iterator[bytes]:
        inflater = zlib.decompressobj()
        while not inflater.eof:
            data = inflater.unconsumed_tail or self._some(size + 64)
            chunk = inflater.decompress(data, CHUNK)
            size -= len(chunk)
            if size < 0:
                raise zlib.error("an object is longer than it says")
            yield chunk
        self._at -= len(inflater.unused_data)

    def drain(self) -> None:
        for _ in self._chunks:
            pass

    def _some(self, most: int) -> bytes:
        while self._at == len(self._data):
            chunk = next(self._chunks, None)
            if chunk is None:
                raise NoAnswer("its reply was cut short")
            self._data, self._at = chunk, 0
        data = self._data[self._at : self._at + most]
        self._at += len(data)
        return data
