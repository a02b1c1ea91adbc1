"""Pairing sources with the pages that share a name with them. No page goes to two sources."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from .routes import name_key, page_name
from .source import Source

# Above this many pages of one name, a source looks only at those that share a clue with it.
FEW = 16
_LISTINGS = {"tag", "tags", "category", "categories", "author", "authors", "series", "page"}


class Fit(NamedTuple):
    """How well a page's folders suit a source. A greater one is better."""

    locale: int  # -1 in another locale's folder, 1 in its own
    shared: int  # folders, and parts of the date


class Place(NamedTuple):
    """Where a source or a page lies."""

    folders: tuple[str, ...]
    dates: tuple[tuple[int, ...], ...]  # a year, perhaps with its month and day

    @classmethod
    def of_page(cls, page: str) -> "Place":
        folder = posixpath.dirname(page_name(page))
        numbers = tuple(map(int, re.findall("[0-9]{1,8}", folder)))
        dates = (numbers[at : at + 3] for at, number in enumerate(numbers) if number > 1900)
        return cls(_keys(folder), tuple(dates))

    @classmethod
    def of_source(cls, source: Source) -> "Place":
        folder = posixpath.dirname(re.sub(r"(?i)/(_?index|readme)$", "", source.logical_id))
        return cls(_keys(folder), tuple(day.timetuple()[:3] for day in source.dates))

    def clues(self) -> Iterator[tuple[object, ...]]:
        yield from (self.folders[start:] for start in range(len(self.folders)))
        yield from ((folder,) for folder in self.folders)
        yield from (date[:parts] for date in self.dates for parts in (1, 2, 3))


class Matcher:
    def __init__(self, sources: Iterable[Source]) -> None:
        self._locales = {name_key(source.identity.locale) for source in sources} - {""}

    def fit(self, source: Source, page: str) -> Fit:
        return self._fit(source, Place.of_source(source), Place.of_page(page))

    def pair(
        self,
        sources: Iterable[tuple[Source, Sequence[str]]],
        pages: Mapping[str, Collection[str]],
        match_score: Callable[[Source, str, Fit], tuple[int, ...] | None],
    ) -> dict[str, str]:
        """Each source's page, given the keys that each source looks for and the pages of each key.

        The best fits are settled first, and then the pairs with the highest `match_score`. A score
        of None rules a pair out.
        """
        by_clue: dict[str, dict[tuple[object, ...], list[str]]] = {}
        offers = []
        for source, keys in sources:
            here = Place.of_source(source)
            for rank, key in enumerate(keys):
                found = pages.get(key, ())
                if len(found) > FEW:
                    by_clue[key] = by_clue.get(key) or self._by_clue(found)
                    locales = {name_key(source.identity.locale), ""}
                    clues = [(locale, *clue) for clue in (*here.clues(), ()) for locale in locales]
                    groups = (by_clue[key].get(clue, ()) for clue in clues)
                    found = {page for group in groups if len(group) <= FEW for page in group}
                for page in found:
                    there = Place.of_page(page)
                    fit = self._fit(source, here, there)
                    strange = set(there.folders).difference(here.folders)
                    if strange & _LISTINGS or (score := match_score(source, page, fit)) is None:
                        continue
                    is_exact = posixpath.basename(page_name(page)) in source.names
                    offers.append((fit, score, -rank, -len(strange), is_exact, source.path, page))
        paired: dict[str, str] = {}
        taken = set()
        for *_, path, page in sorted(offers, reverse=True):
            if path not in paired and page not in taken:
                paired[path] = page
                taken.add(page)
        return paired

    def _by_clue(self, pages: Iterable[str]) -> dict[tuple[object, ...], list[str]]:
        index = defaultdict(list)
        for page in pages:
            place = Place.of_page(page)
            locale = next((folder for folder in place.folders if folder in self._locales), "")
            place = place._replace(folders=tuple(f for f in place.folders if f != locale))
            for clue in {*place.clues(), ()}:
                index[locale, *clue].append(page)
        return index

    def _fit(self, source: Source, here: Place, there: Place) -> Fit:
        locales = self._locales.intersection(there.folders)
        by_locale = 1 if name_key(source.identity.locale) in locales else -1 if locales else 0
        own = {*here.folders, *map(name_key, source.identity.categories)}
        by_date = (_agreement(one, other) for one in here.dates for other in there.dates)
        in_order = _agreement(here.folders[::-1], there.folders[::-1])
        shared = len(own.intersection(there.folders)) + in_order + max(by_date, default=0)
        return Fit(by_locale, shared)


def _agreement(one: Sequence[object], other: Sequence[object]) -> int:
    """For how many items two sequences begin alike."""
    unlike = (at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(unlike, min(len(one), len(other)))


def _keys(folder: str) -> tuple[str, ...]:
    return tuple(name_key(name) for name in folder.split("/") if name)
