"""Only what is new counts: telling a new fault from one that is public already."""

from collections.abc import Callable, Collection

from msgspec.structs import replace

from ..posts.routes import HOME, is_page
from ..site.gate_memory import GateMemory
from .facts import Facts
from .finding import MARK_OF_PATH, Finding, Kind, Topic, mark_of
from .home import home_links

# A missing stylesheet is "gone" beside a site that has it, and "not there" beside one that has not.
_OTHER_WORDING = {Kind.NOT_LOADED: Kind.NOT_THERE, Kind.NOT_THERE: Kind.NOT_LOADED}


def unconfirmed(facts: Facts, found: Collection[Finding]) -> list[Finding]:
    """The suspicions that only an old file can settle."""
    change, remembered = facts.change, _remembered(facts)
    return [
        finding
        for finding in found
        if finding.was_in_old and finding.may_refuse and finding.mark not in remembered
        if change.old.get(finding.path, "") not in ("", change.files[finding.path])
    ]


def only_new(
    facts: Facts, found: Collection[Finding], read_old: Callable[[str], bytes]
) -> list[Finding]:
    public = _remembered(facts)
    public.update(f.mark for f in found if f.was_in_old and _is_plainly_old(facts, f))
    for finding in unconfirmed(facts, found):
        had_it = finding.was_in_old
        if had_it and finding.mark not in public and had_it(read_old(finding.path)):
            public.add(finding.mark)
    return [f for f in found if f.may_refuse and not (f.was_in_old and f.mark in public)]


def despite_outside_push(
    facts: Facts, new: Collection[Finding], published: Facts, also_new: Collection[Finding]
) -> list[Finding]:
    """The findings that stand when someone else has pushed since the last publication.

    `new` compares the build with the branch, and `also_new` with that publication. A finding must
    be in both, so that going back to the publication is never refused.
    """
    twice, is_repair = set(map(_subject, also_new)), _is_repair(facts, published)
    kinds_too = {finding.kind for finding in also_new}
    # These are guesses from what the public site is like, and a broken site is no guide.
    guesses = (Kind.STRAY, Kind.LEFTOVER, *([] if facts.site_base else [Kind.WRONG_BASE]))
    return [
        replace(f, only_warns=True) if is_repair and f.kind in guesses else f
        for f in new
        if _subject(f) in twice
        or _OTHER_WORDING.get(f.kind) in kinds_too
        or (f.kind is Kind.OTHERS and not is_repair)
    ]


def _subject(finding: Finding) -> tuple[Topic, str, bool]:
    return finding.kind.topic, finding.path, finding.only_warns


def _is_repair(facts: Facts, published: Facts) -> bool:
    """Whether the outside push removed a file that the build has, or changed most of the pages."""
    before, now = published.change.old, facts.change.old
    if any(path in before and path not in now for path in facts.change.files):
        return True
    pages = [page for page in before if is_page(page) and before[page]]
    return 2 * sum(now.get(page) != before[page] for page in pages) > max(len(pages), 2)


def to_remember(facts: Facts, found: Collection[Finding]) -> GateMemory:
    """Today's suspicions, and earlier ones about what was not looked at again."""
    marks = {finding.mark for finding in found if finding.was_in_old}
    read = {*facts.change.fresh, HOME, "robots.txt"}
    if earlier := _remembered(facts):
        replaced = set(map(mark_of, read - {source.path for source in facts.pages.sources}))
        earlier = {mark for mark in earlier if mark[:MARK_OF_PATH] not in replaced}
    if earlier:
        drafts = [s.path for s in facts.pages.sources if s.draft or s.is_locked]
        unread = facts.change.files.keys() - read
        kept = set(map(mark_of, (*unread, *drafts)))
        earlier -= {Finding(kind=Kind.DRAFT_PAGE, path="", source=path).mark for path in drafts}
        marks.update(mark for mark in earlier if mark[:MARK_OF_PATH] in kept)
    home = facts.change.read(HOME) if HOME in facts.change.files else b""
    # Links to the old base still count as alive this time. Next time they must not look new.
    has_new_base = facts.previous.memory and not facts.bases.issuperset(facts.previous.memory.bases)
    due = (post.path for post in facts.living if post.is_post and post.day <= facts.today)
    return GateMemory(
        has_looked=True,
        bases=tuple(sorted(facts.bases)),
        marks=tuple(sorted(marks)),
        pageless=tuple(sorted(mark_of(path) for path in due if path not in facts.pages.routes)),
        dead=None if has_new_base else facts.dead.marks,
        home_links=tuple(home_links(facts, home)),
    )


def _remembered(facts: Facts) -> set[str]:
    return set(facts.previous.memory.marks if facts.previous.memory else ())


def _is_plainly_old(facts: Facts, finding: Finding) -> bool:
    old = facts.change.old.get(finding.path)
    is_unchanged = old == facts.change.files[finding.path]
    if facts.previous.memory is None:  # the first look, when nothing can say what a host served
        return is_unchanged or old == ""
    # An unchanged page is still new as a draft's page, since then its source has changed.
    return is_unchanged and finding.kind not in (Kind.DRAFT_PAGE, Kind.UNLISTED_DRAFT)
