"""Finding the public post that a new one nearly copies, without comparing every pair.

A few runs of words are picked from each new post, and the public posts are searched for those in
one pass. Only the posts that have most of them are compared in full.
"""

import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from .tree import SourceTree

RUN = 5  # words
LEAST_SHARE = 0.3
FEWEST_RUNS = 20  # a shorter post has too few words to tell
_PICKED = 20  # at the least share, all of them miss less than once in 1,000 times
_MOST_HOLDERS = 16  # of one run
_MOST_COMPARED = 8
_TEMPLATE_HOLDERS = 3
_NEARLY_ALL = 0.8

_WORD_BYTES = bytes(range(128, 256)) + b"0123456789abcdefghijklmnopqrstuvwxyz"
_SPACED = bytes(c if c in _WORD_BYTES else ord(" ") for c in bytes(range(256)).lower())
_OTHER_BYTES = bytes(c for c in range(256) if _SPACED[c] == ord(" "))
# Chinese, Japanese and Thai put no space between words, so each character counts as a word.
_UNSPACED = re.compile(rb"[\xe3-\xe9][\x80-\xbf]{2}|\xe0[\xb8\xb9][\x80-\xbf]")

# Comments, blocks of code, tags and addresses are alike in posts that have nothing else in common.
_NOT_PROSE = re.compile(r"(?s)<!--.*?(?:-->|\Z)|```.*?(?:```|\Z)|<[^<>\n]*+>|https?://[^\s)]*+")

Run = tuple[bytes, ...]


class NearCopy(NamedTuple):
    path: str
    original: str
    share: float  # of the new post's runs


def near_copies(
    new: Collection[str], public: Collection[str], tree: SourceTree
) -> Iterator[NearCopy]:
    """`new` and `public` are the sources of posts in one locale."""
    picked = {path: _pick(_prose_runs(tree.body(path))) for path in new if public}
    wanted = set().union(*picked.values())
    holders: dict[Run, list[str]] = defaultdict(list)
    find = _finder(wanted)
    for path in sorted(public, reverse=True) if wanted else ():  # by name, the latest is often last
        for run in find(tree.read(path)):
            if len(holders[run]) < _MOST_HOLDERS:
                holders[run].append(path)
    runs_of = lru_cache(maxsize=64)(lambda path: set(_prose_runs(tree.body(path))))
    for path, runs in picked.items():
        votes: dict[str, float] = defaultdict(float)
        for run in runs:
            for holder in holders[run]:
                votes[holder] += 1 / len(holders[run])  # a rare run says more
        if likeliest := sorted(votes, key=votes.__getitem__, reverse=True)[:_MOST_COMPARED]:
            own = runs_of(path)
            yield from _compare(path, own, {other: own & runs_of(other) for other in likeliest})


def _compare(path: str, own: set[Run], shared: Mapping[str, set[Run]]) -> Iterator[NearCopy]:
    """A series has a template, whose runs do not count unless they are nearly all of the post."""
    holders = Counter(run for runs in shared.values() for run in runs)
    template = {run for run, count in holders.items() if count >= _TEMPLATE_HOLDERS}
    if len(template) >= _NEARLY_ALL * len(own):
        template = set()
    original = max(shared, key=lambda other: len(shared[other] - template))
    share = len(shared[original]) / len(own)
    if min(share, len(shared[original] - template) / len(own - template)) >= LEAST_SHARE:
        yield NearCopy(path, original, share)


def _prose_runs(body: str) -> Iterator[Run]:
    return (run for part in _NOT_PROSE.split(body) for run in _runs(part.encode()))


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


def _finder(wanted: set[Run]) -> Callable[[bytes], Collection[Run]]:
    """For one or two new posts, a search for each run is quicker than splitting into words."""
    if len(wanted) > 2 * _PICKED:
        return lambda source: wanted.intersection(_runs(source))
    joined = {b"".join(run): run for run in wanted}

    def find(source: bytes) -> list[Run]:
        letters = source.translate(_SPACED, _OTHER_BYTES)
        return [joined[text] for text in filter(letters.__contains__, joined)]

    return find
