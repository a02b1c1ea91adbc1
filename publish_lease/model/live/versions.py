"""Knowing a version of a page again from a few short hashes, whatever a host has added to it.

A version is one string: the start of the file's blob id, then a digest of what the page loads, then
a digest of its text. A page with an e-mail address has a second text digest, with that masked. The
version of any other file is only the start of its blob id.
"""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from hashlib import sha1
from itertools import accumulate
from typing import NamedTuple

from ..site.visible import Visible, words

BLOB_DIGITS = 10
MOST_ADDED = 60  # blocks that a host may add to a page
FRESH_WORDS = 5
_PRIME, _BASE = 2**40 - 87, 1_000_003
_MASK = "masked@mail.invalid"
_MASKED = re.compile(r"\[e-?mail[ _-]?[a-z]+\]", re.IGNORECASE)  # as in [email protected]
_ADDRESS = re.compile(r"(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+", re.ASCII)
_QUOTES = re.compile(r"""['"`\u2018-\u201f«»]+""")
_DASHES = re.compile(r"[-\u2010-\u2015]+")


class Likeness(NamedTuple):
    """How much of a served page one version accounts for. The greater is the likelier."""

    blocks: int
    loads: int  # -1 if the page does not load all that the version does


def blob_id(data: bytes) -> str:
    return sha1(b"blob %d\0" % len(data) + data, usedforsecurity=False).hexdigest()


def plain(block: str, *, masking: bool = False) -> str:
    """A block without what hosts change: its spaces, its quotes and the length of its dashes."""
    block = _MASKED.sub(_MASK, unicodedata.normalize("NFKC", block))
    if "@" in block and (masking or _MASK in block):
        block = _ADDRESS.sub(_MASK, block)
    return _DASHES.sub("-", _QUOTES.sub("", "".join(block.split())))


def has_mask(page: Visible) -> bool:
    return any(map(_MASKED.search, page.blocks))


def text_of(page: Visible, *, masking: bool) -> list[str]:
    """The title, and then each block that has something to read."""
    blocks = (plain(block, masking=masking) for block in page.blocks)
    return [f"title {plain(page.title, masking=masking)}", *filter(None, blocks)]


def load_name(link: str) -> str:
    """Hosts move files to other folders and hosts, and keep their names."""
    path, _, query = link.partition("#")[0].partition("?")
    return f"{path.rpartition('/')[2]}?{query}"


def loads_of(page: Visible) -> list[str]:
    """Cloudflare keeps /cdn-cgi/ for the scripts that it adds."""
    return sorted({load_name(load.link) for load in page.loads if "/cdn-cgi/" not in load.link})


def page_version(blob: str, page: Visible) -> str:
    has_address = any("@" in block for block in (page.title, *page.blocks))
    texts = dict.fromkeys(
        _digest(text_of(page, masking=each)) for each in sorted({False, has_address})
    )
    return " ".join((blob[:BLOB_DIGITS], _digest(loads_of(page)), *texts))


def is_blob(version: str, blob: str) -> bool:
    return bool(version) and blob.startswith(version.partition(" ")[0])


def fresh_words(new: Visible, old: Visible) -> str:
    """Hashes of a few words that only the new page has."""
    changed = set(new.blocks).difference(old.blocks)
    fresh = sorted(_words_in(changed) - _words_in(old.blocks), key=lambda word: (-len(word), word))
    return " ".join(map(_word_hash, fresh[:FRESH_WORDS]))


def has_most_of(fresh: str, page: Visible) -> bool:
    wanted = set(fresh.split())
    return len(wanted.intersection(map(_word_hash, _words_in(page.blocks)))) * 2 > len(wanted)


class Reading:
    """A served page, ready to be held against versions."""

    def __init__(self, page: Visible) -> None:
        self.text = text_of(page, masking=has_mask(page))
        loads = loads_of(page)
        self.whole = Likeness(len(self.text), len(loads))
        self._text_sums, self._load_sums = _sums(self.text), _sums(loads)

    def likeness(self, version: str) -> Likeness | None:
        """None unless the page has all of that version's text, in its order."""
        _, *digests = version.split()
        for text in digests[1:]:
            if (blocks := _found(text, self._text_sums)) >= 0:
                return Likeness(blocks, _found(digests[0], self._load_sums))
        return None


def _hash(text: str) -> int:
    return int(blob_id(text.encode(errors="replace"))[:10], 16)


def _words_in(blocks: Iterable[str]) -> set[str]:
    return set(words(" ".join(blocks) + " "))


def _word_hash(word: str) -> str:
    return f"{_hash(plain(word)):010x}"[:6]


def _sums(items: Iterable[str]) -> list[int]:
    """A rolling hash of each start of the list, from the empty one to the whole."""
    terms = (_hash(item) * pow(_BASE, place, _PRIME) for place, item in enumerate(items))
    return list(accumulate(terms, lambda total, term: (total + term) % _PRIME, initial=0))


def _digest(items: Sequence[str]) -> str:
    return f"{len(items)}:{_sums(items)[-1]:x}"


def _found(digest: str, sums: Sequence[int]) -> int:
    """The length of the digest's list, if the served list is that with at most two runs added.

    Otherwise -1. A run may be a banner at the top, and another a line at the foot. To take a run of
    n items out of a rolling hash, subtract it and divide all that follows by the base, n times.
    """
    length, _, spelled = digest.partition(":")
    count, wanted = int(length), int(spelled, 16)
    added = len(sums) - 1 - count
    if not 0 <= added <= MOST_ADDED:
        return -1
    past_both = pow(_BASE, -added, _PRIME)
    for first in range(added + 1):
        past_first, heads = pow(_BASE, -first, _PRIME), set()
        for kept in range(count + 1):  # the items of the digest's list that come before a run
            heads.add((sums[kept] - sums[kept + first] * past_first) % _PRIME)
            tail = sums[kept + first] * past_first + (sums[-1] - sums[kept + added]) * past_both
            if (wanted - tail) % _PRIME in heads:
                return count
    return -1
