"""The words that differ between two versions of a page, with a few of the words around them."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from enum import Enum
from typing import NamedTuple

from ..site.visible import Visible, words

CONTEXT = 24  # characters on each side of a change, rounded to whole words
LONGEST_SPAN = 240  # characters. The middle of a longer one is left out
MOST_PAIRS = 25_000_000  # comparing more pairs of items would take many seconds
LOOK_AHEAD = 10  # blocks, in the search for the new version of a block
BETWEEN_BLOCKS = " · "

_CLOCK = re.compile(r"\d:\d\d:\d\d")


class Kind(Enum):
    """Each value has the marks that show it where there is no colour."""

    SAME = ("", "")
    REMOVED = ("[-", "-]")
    ADDED = ("{+", "+}")


class Span(NamedTuple):
    kind: Kind
    text: str

    def __str__(self) -> str:
        return self.text.join(self.kind.value)


Edit = tuple[Span, ...]  # one place in a page


def marked(edit: Edit) -> str:
    """Such as `Give each colony [-fifty-] {+five+} litres`."""
    return "".join(map(str, edit))


def identity(edit: Edit) -> str:
    """What is equal wherever the same change was made, whatever stands around it."""
    return without_clock("".join(str(span) for span in edit if span.kind is not Kind.SAME))


def without_clock(text: str) -> str:
    """A slow build stamps each page with another second, and that is still one change."""
    return re.sub(r"\d+", "0", text) if _CLOCK.search(text) else text


def edits_between(old: Visible, new: Visible) -> list[Edit]:
    edits: list[Edit] = []
    for gone, come in _differences(old.blocks, new.blocks):
        before = new.blocks[come.start - 1] if come.start else ""
        for was, now in _paired(old.blocks[gone], new.blocks[come]):
            edits += _within_block(was, now) if was and now else [_whole(before, was, now)]
            before = now or before
    of_title = list(_within_block(old.title, new.title))
    in_text = set(map(identity, edits))  # a title is often the first heading too
    return [
        (Span(Kind.SAME, "Title: "), *edit) for edit in of_title if identity(edit) not in in_text
    ] + edits


def _differences(old: Sequence[str], new: Sequence[str]) -> Iterator[tuple[slice, slice]]:
    """Each stretch that differs, as its place in the old and in the new."""
    start = _common_length(old, new)
    end = _common_length(old[start:][::-1], new[start:][::-1])
    old, new = old[start : len(old) - end], new[start : len(new) - end]
    if len(old) * len(new) > MOST_PAIRS:
        yield slice(start, start + len(old)), slice(start, start + len(new))
        return
    for verb, a, b, c, d in SequenceMatcher(None, old, new).get_opcodes():
        if verb != "equal":
            yield slice(start + a, start + b), slice(start + c, start + d)


def _common_length(old: Sequence[str], new: Sequence[str]) -> int:
    differing = (at for at, (a, b) in enumerate(zip(old, new, strict=False)) if a != b)
    return next(differing, min(len(old), len(new)))


def _paired(old: Sequence[str], new: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Each old block beside its new version. The blocks that have no partner are joined."""
    vocabularies = [_vocabulary(block) for block in new]
    old_at = new_at = 0
    for at, block in enumerate(old):
        own = _vocabulary(block)
        near = range(new_at, min(new_at + LOOK_AHEAD + at - old_at, len(new)))[: 5 * LOOK_AHEAD]
        likeness = {n: len(own & vocabularies[n]) / len(own | vocabularies[n]) for n in near}
        partner = max(likeness, key=likeness.__getitem__, default=None)
        if partner is not None and likeness[partner] >= 0.3:
            yield from _unpaired(old[old_at:at], new[new_at:partner])
            yield block, new[partner]
            old_at, new_at = at + 1, partner + 1
    yield from _unpaired(old[old_at:], new[new_at:])


def _vocabulary(block: str) -> set[str]:
    return set(_bare(words(without_clock(block))))


def _unpaired(old: Sequence[str], new: Sequence[str]) -> Iterator[tuple[str, str]]:
    if len(old) == len(new):
        yield from zip(old, new, strict=True)
    else:
        yield BETWEEN_BLOCKS.join(old), BETWEEN_BLOCKS.join(new)


def _whole(before: str, was: str, now: str) -> Edit:
    """Blocks that came or went. The end of the block before them says where."""
    span = Span(Kind.ADDED if now else Kind.REMOVED, _clipped(now or was))
    return (Span(Kind.SAME, f"{_last(words(before))} "), span) if before else (span,)


def _within_block(was: str, now: str) -> Iterator[Edit]:
    old, new = words(was), words(now)
    spans: list[Span] = []
    at = 0
    for gone, come in _joined(_differences(_bare(old), _bare(new))):
        between = new[at : come.start]
        if spans and len("".join(between)) > 2 * CONTEXT:
            yield (*spans, Span(Kind.SAME, _first(between)))
            spans = []
        spans.append(Span(Kind.SAME, "".join(between) if spans else _last(between)))
        if between and come.start == len(new) and old[gone.start - 1].endswith(" "):
            spans.append(Span(Kind.SAME, " "))  # the block's last words went, and the space too
        spans += _change(old[gone], new[come])
        at = come.stop
    if spans:
        yield (*spans, Span(Kind.SAME, _first(new[at:])))


def _bare(each: Sequence[str]) -> list[str]:
    return [word.rstrip() for word in each]


def _joined(differences: Iterator[tuple[slice, slice]]) -> list[tuple[slice, slice]]:
    """One word in common between two changes is mostly chance, and reads better inside them."""
    joined: list[tuple[slice, slice]] = []
    for gone, come in differences:
        if joined and come.start - joined[-1][1].stop <= 1:
            last_gone, last_come = joined.pop()
            gone, come = slice(last_gone.start, gone.stop), slice(last_come.start, come.stop)
        joined.append((gone, come))
    return joined


def _change(gone: Sequence[str], come: Sequence[str]) -> Iterator[Span]:
    was, now = "".join(gone), "".join(come)
    if was:
        yield Span(Kind.REMOVED, _clipped(was.rstrip()))
        if was.endswith(" ") or (now and was[-1].isascii()):
            yield Span(Kind.SAME, " ")
    if now:
        yield Span(Kind.ADDED, _clipped(now.rstrip()))
        if now.endswith(" "):
            yield Span(Kind.SAME, " ")


def _clipped(text: str) -> str:
    if len(text) <= LONGEST_SPAN:
        return text
    each = words(text)
    return _first(each, LONGEST_SPAN - 2 * CONTEXT) + " " + _last(each).removeprefix("…")


def _first(each: Sequence[str], room: int = CONTEXT) -> str:
    count = _fitting(each, room)
    text = "".join(each[:count]).rstrip()
    return text if count == len(each) else f"{text}…"


def _last(each: Sequence[str]) -> str:
    count = _fitting(each[::-1], CONTEXT)
    text = "".join(each[len(each) - count :])
    return text if count == len(each) else f"…{text}"


def _fitting(each: Sequence[str], room: int) -> int:
    """How many of the first words fit. A character that is a word of its own takes two places."""
    for count, word in enumerate(each):
        room -= max(2, len(word))
        if room < 0:
            return count
    return len(each)
