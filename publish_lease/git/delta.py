"""Describing an object by how it differs from one that the remote has, in git's delta format."""

from collections.abc import Iterable
from io import BytesIO
from itertools import accumulate

from .objects import TREE

LONGEST_COPY = 0xFFFF
LONGEST_INSERT = 0x7F
SHORTEST_COPY = 8  # the instruction itself takes up to seven bytes
STRIDE = 512  # bytes that are compared at once


def make_delta(base: bytes, data: bytes, kind: int) -> bytes:
    """Match whole lines, or whole entries of a tree, so that the time is linear in the size.

    dulwich's own compares byte by byte, which is too slow for a manifest.
    """
    ending = b"\0" if kind == TREE else b"\n"
    # A manifest's lines, if they were kept, would take several times its size.
    places = accumulate(map(len, _pieces(base, kind)), initial=0)
    starts = dict(zip(map(hash, _pieces(base, kind)), places, strict=False))
    delta = bytearray(_size(len(base)) + _size(len(data)))
    written = at = 0  # places in `data`: how far the delta reaches, and the next piece
    start = end = 0  # in `base`: the stretch that equals what lies just before `at`
    while at < len(data):
        piece = data[at : at + STRIDE]
        if not base.startswith(piece, end):
            piece = data[at : data.find(ending, at) + 1 or len(data)]
        if not base.startswith(piece, end):
            if end - start >= SHORTEST_COPY:
                delta += _insert(data[written : at - (end - start)]) + _copy(start, end)
                written = at
            start = end = starts.get(hash(piece), len(base))
        if base.startswith(piece, end):
            end += len(piece)
        at += len(piece)
    return bytes(delta + _insert(data[written : at - (end - start)]) + _copy(start, end))


def _pieces(data: bytes, kind: int) -> Iterable[bytes]:
    return (entry + b"\0" for entry in data.split(b"\0")) if kind == TREE else BytesIO(data)


def _copy(start: int, end: int) -> bytes:
    """0xBF announces four bytes of offset and two of length."""
    return b"".join(
        b"\xbf" + at.to_bytes(4, "little") + min(end - at, LONGEST_COPY).to_bytes(2, "little")
        for at in range(start, end, LONGEST_COPY)
    )


def _insert(data: bytes) -> bytes:
    parts = (data[at : at + LONGEST_INSERT] for at in range(0, len(data), LONGEST_INSERT))
    return b"".join(bytes([len(part)]) + part for part in parts)


def _size(number: int) -> bytes:
    rest = number >> 7
    return bytes([number & 0x7F | 0x80]) + _size(rest) if rest else bytes([number])
