"""Finding the public post that a new one nearly copies, without comparing every pair.

A few runs of words are picked from each new post, and the public posts are searched for those in
one pass. Only the posts that have most of them are compared in full.
"""

import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from itertools import pairwise
from typing import NamedTuple

from .tree import SourceTree

RUN = 5  # words
LEAST_SHARE = 0.3
FEWEST_RUNS = 20  # a shorter post has too few words to tell
_PICKED = 24  # at the least share, all of them miss once in 5,000 times
_MOST_HOLDERS = 16  # a run that more posts have is from a template
_MOST_COMPARED = 3

_WORD_BYTES = bytes(range(128, 256)) + b"0123456789abcdefghijklmnopqrstuvwxyz"
_SPACED = bytes(c if c in _WORD_BYTES else ord(" ") for c in bytes(range(256)).lower())
_OTHER_BYTES = bytes(c for c in range(256) if _SPACED[c] == ord(" "))
# Chinese, Japanese and Thai put no space between words, so each character counts as a word.
_UNSPACED = re.compile(rb"[\xe3-\xe9][\x80-\xbf]{2}|\xe0[\xb8\xb9][\x80-\xbf]")

Run = tuple[bytes, ...]


class NearCopy(NamedTuple):
    path: str
    original: str
    share: float  # of the new post's runs


def near_copies(
    new: Collection[str], public: Collection[str], tree: SourceTree
) -> Iterator[NearCopy]:
    """`new` and `public` are the sources of posts in one locale."""
    picked = {path: _pick(_runs(tree.body(path).encode())) for path in new if public}
    wanted = set().union(*picked.values())
    holders: dict[Run, list[str]] = defaultdict(list)
    for path in sorted(public, reverse=True) if wanted else ():  # by name, the latest is often last
        for run in _found(wanted, tree.read(path)):
            if len(holders[run]) < _MOST_HOLDERS:
                holders[run].append(path)
    for path, runs in picked.items():
        votes = Counter(holder for run in runs for holder in holders[run])
        own = set(_runs(tree.body(path).encode())) if votes else set()
        shares = [
            (len(own.intersection(_runs(tree.body(other).encode()))) / len(own), other)
            for other, _ in votes.most_common(_MOST_COMPARED)
        ]
        share, original = max(shares, default=(0, ""))
        if share >= LEAST_SHARE:
            yield NearCopy(path, original, share)


def _runs(text: bytes) -> Iterator[Run]:
    spaced = text if text.isascii() else _UNSPACED.sub(rb" \g<0> ", text)
    words = spaced.translate(_SPACED).split()
    return zip(*(words[start:] for start in range(RUN)), strict=False)


def _pick(runs: Iterator[Run]) -> list[Run]:
    """One run from each part of the post. A hash chooses it, so no pattern of edits hits all."""
    each = list(dict.fromkeys(runs))
    cuts = [len(each) * part // _PICKED for part in range(_PICKED + 1)]
    parts = (each[start:end] for start, end in pairwise(cuts) if start < end)
    picked = [min(part, key=lambda run: zlib.crc32(b"".join(run))) for part in parts]
    return picked if len(each) >= FEWEST_RUNS else []


def _found(wanted: set[Run], source: bytes) -> Collection[Run]:
    """For one or two new posts, a search for each run is quicker than splitting into words."""
    if len(wanted) > 2 * _PICKED:
        return wanted.intersection(_runs(source))
    letters = source.translate(_SPACED, _OTHER_BYTES)
    return [run for run in wanted if b"".join(run) in letters]
